"""Big-M values: the largest useful start quantity of each item. Tighter values make the search faster."""

import math
from collections import defaultdict

import numpy as np

from supplylab.agent.planners.common.supply_network import SupplyNetwork
from supplylab.agent.planners.common.supply_option import SupplyOption
from supplylab.scenarios.catalog import SiteItem
from supplylab.utils.arrays import Floats


def compute_upper_bounds(
    network: SupplyNetwork, supply: dict[SiteItem, list[SupplyOption]], demand: dict[str, Floats], include_surplus: bool
) -> dict[str, Floats]:
    """Return the bounds by item and arrival day. `demand` is by item and by the last day on which it can ship.

    With `include_surplus`, they also allow for moving or consuming surplus stock, which can save holding cost.
    """
    catalog = network.catalog
    day_count = len(network.days)
    lot_slack, surplus = defaultdict[str, float](float), defaultdict[str, float](float)
    survival = defaultdict[str, float](lambda: 1.0)  # the smallest fraction that survives scrap and losses
    for (site, item), options in supply.items():
        in_lots = (option for option in options if option.min_quantity or option.pack_size > option.increment)
        lot_slack[item] += sum(option.min_quantity + option.pack_size for option in in_lots)
        survival[item] *= math.prod(filter(None, network.compute_loss_factors((site, item)).values()))
        survival[item] *= min((option.yield_rate for option in options), default=1)
    if include_surplus:
        for (_, item), receipts in network.receipts.items():
            surplus[item] += receipts.sum()
        for item in catalog.topological_order:
            bom = catalog.components.get(item, ())
            surplus[item] += sum((surplus[row.component] + lot_slack[row.component]) / row.quantity for row in bom)

    dependent = defaultdict[str, Floats](lambda: np.zeros(day_count))
    upper_bounds = {}
    for item in reversed(catalog.topological_order):
        independent = np.cumsum(demand[item][::-1])[::-1] if item in demand else 0
        rounding = day_count if survival[item] < 1 else 0  # a unit a day
        gross = (independent + dependent[item] + rounding) / survival[item]
        upper_bounds[item] = np.ceil(gross + lot_slack[item] + surplus[item] - 1e-9)
        for row in catalog.components.get(item, ()):
            dependent[row.component] += row.quantity * upper_bounds[item]
    return upper_bounds
