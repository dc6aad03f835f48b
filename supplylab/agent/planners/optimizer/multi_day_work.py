"""Work that is released on one day and done over several: lots, and units or setups longer than a day."""

import copy

import numpy as np
from numpy.typing import ArrayLike

from supplylab.agent.planners.common.supply_option import SupplyOption
from supplylab.agent.planners.optimizer.flows import TIE_BREAK_COST, Flows
from supplylab.scenarios.tables import Offer, Routing
from supplylab.utils.arrays import Floats


def has_lots(option: SupplyOption) -> bool:
    """Return whether `option` is a routing or lane with a minimum or pack size above one increment."""
    return not isinstance(option.row, Offer) and max(option.min_quantity, option.pack_size) > option.increment


def is_multi_day(option: SupplyOption) -> bool:
    """Return whether a setup and the smallest run of `option` can take more than a day."""
    hours = [capacity.limits[capacity.limits > 0].min(initial=np.inf) for capacity, _ in option.capacity_usages]
    min_run_hours = option.setup_usage + option.usage * max(option.pack_size, option.min_quantity)
    return isinstance(option.row, Routing) and min_run_hours > float(min(hours)) + 1e-9


def relax_lot_sizes(option: SupplyOption) -> SupplyOption:
    """Return a copy of `option` without its minimum and pack size."""
    relaxed = copy.copy(option)
    relaxed.min_quantity, relaxed.pack_size = 0, option.increment
    return relaxed


class WorkQueue:
    """The released but unfinished units of `option`. It starts with `firm` units; `queued_columns` are end-of-day."""

    def __init__(self, flows: Flows, option: SupplyOption, limits: Floats, surcharge: ArrayLike, firm: float) -> None:
        self.option = option
        program, catalog = flows.program, flows.network.catalog
        self.work = flows.add_supply(relax_lot_sizes(option), limits + firm, surcharge)
        days = self.work.days
        self.release = flows.add_lot_columns(option, days, np.zeros(len(days)), self.work.upper_bounds, TIE_BREAK_COST)
        # The simulation works a queue as early as it can. Where `LineConstraints` does not, delay is penalized.
        is_idle_line = isinstance(option.row, Routing) and catalog.lines[option.row.line].progress is None
        self.is_order_enforced = flows.is_exact and not firm and is_idle_line
        aux_cost = 0 if self.is_order_enforced else TIE_BREAK_COST + 2 * catalog.get_holding_cost(*option.site_item)
        self.queued_columns = program.add_columns(np.zeros(flows.day_count), aux_cost=aux_cost)
        rows = program.add_balance(firm * (np.arange(flows.day_count) == 0), self.queued_columns)
        program.add_entries(rows[self.work.days], self.work.columns, self.work.scale)
        program.add_entries(rows[self.release.days], self.release.columns, -self.release.scale)
