"""Terms that the formulation adds under uncertainty: forecasts, safety stock tiers, and the costs of later lots."""

from dataclasses import dataclass, field

import numpy as np

from supplylab.agent.planners.common.demand_profile import DemandProfile, RoutedForecast
from supplylab.agent.planners.common.supply_option import SupplyOption
from supplylab.agent.planners.optimizer.buffers import Buffers
from supplylab.agent.planners.optimizer.flows import BufferTiers
from supplylab.inventory.lot_sizing import compute_economic_cycle
from supplylab.scenarios.catalog import SiteItem
from supplylab.scenarios.tables import Lane, Routing
from supplylab.utils.arrays import Floats
from supplylab.utils.grouping import group_by

COMPONENT_HOLDING_FRACTION = 0.5  # of component holding cost that a lot saves, as some would be bought later


@dataclass(frozen=True)
class UncertaintyTerms:
    """The additional terms of a formulation. All are empty by default."""

    forecasts: list[RoutedForecast] = field(default_factory=list)
    buffers: dict[SiteItem, BufferTiers] = field(default_factory=dict)
    lot_sizes: dict[object, float] = field(default_factory=dict)  # the economic size, by row
    surcharges: dict[SupplyOption, Floats] = field(default_factory=dict)  # fixed and holding cost per unit of a lot

    def compute_freight_surcharge(self, route: SupplyOption) -> float:
        """Return the fixed cost of `route` per unit of an average day's shipment."""
        daily = sum(forecast.departures.mean() for forecast in self.forecasts if forecast.route.row is route.row)
        return route.total_fixed_cost / max(daily, 1)


def build_uncertainty_terms(profile: DemandProfile, review_days: int) -> UncertaintyTerms:
    """Return the terms for the demand in `profile` and a review interval of `review_days`."""
    site_items = list(profile.demand)
    buffers = Buffers(profile, review_days)
    terms = UncertaintyTerms(profile.forecasts, {key: buffers.compute_tiers(key) for key in site_items})
    options = (option for site_item in site_items for option in profile.sourcing.points[site_item].options)
    lot_options = (option for option in options if option.total_fixed_cost or option.setup_usage or option.min_quantity)
    for group in group_by(lot_options, lambda o: o.row.key if isinstance(o.row, Lane) else o).values():
        _add_lot_surcharges(terms, profile, group)
    return terms


def build_safety_stock_terms(profile: DemandProfile) -> UncertaintyTerms:
    """Return only the stated safety stocks, for a scenario in which nothing is uncertain."""
    buffers = Buffers(profile, 1)
    return UncertaintyTerms(buffers={key: buffers.get_safety_stock_tiers(key) for key in profile.demand})


def _add_lot_surcharges(terms: UncertaintyTerms, profile: DemandProfile, options: list[SupplyOption]) -> None:
    """Charge later units of `options` their full lot cost, so that a lot started today fills to the economic size."""
    network = profile.network
    first = options[0]
    rates = np.array([profile.demand[option.site_item].rate for option in options]) + 1e-9
    holding = np.array([_compute_echelon_holding_cost(profile, option) for option in options])
    remaining_demand = np.sum([profile.demand[o.site_item].mean for o in options], axis=0)[::-1].cumsum()[::-1]
    rate = rates.sum()
    economic_lot = rate * compute_economic_cycle(first.total_fixed_cost, rates @ holding + 1e-12)
    lot_size = max(min(max(economic_lot, first.min_quantity), remaining_demand[0]), rate, 1e-3)
    if len(network.days) == network.horizon.day_count:  # near the end of demand, a lot is only what is left
        daily_lots = remaining_demand[np.minimum(first.arrival, len(remaining_demand) - 1)]
    else:
        daily_lots = np.full(len(remaining_demand), lot_size)
    daily_lots = daily_lots.clip(max(rate, 1e-3), lot_size)
    for option, holding_cost in zip(options, holding, strict=True):
        if not _has_dedicated_line(profile, option):
            terms.lot_sizes[option.row] = max(lot_size, 1)
            terms.surcharges[option] = first.total_fixed_cost / daily_lots + holding_cost * (daily_lots / rate - 1) / 2


def _compute_echelon_holding_cost(profile: DemandProfile, option: SupplyOption) -> float:
    holding = profile.network.catalog.get_holding_cost
    input_holding = sum(holding(*source) * quantity_per for source, quantity_per in option.inputs)
    return max(0, holding(*option.site_item) - COMPONENT_HOLDING_FRACTION * input_holding)


def _has_dedicated_line(profile: DemandProfile, option: SupplyOption) -> bool:
    if not isinstance(option.row, Routing) or option.has_daily_setup:
        return False
    return sum(other.line == option.row.line for other in profile.network.view.routings) == 1
