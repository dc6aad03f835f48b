"""Run lengths: the minimum that leaves a line time for its setups, and the maximum that its other items allow."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from supplylab.agent.planners.common.planning_point import PlanningPoint
from supplylab.agent.planners.common.sourcing import Sourcing
from supplylab.agent.planners.common.supply_option import Capacity, SupplyOption
from supplylab.scenarios.catalog import SiteItem
from supplylab.scenarios.tables import Routing
from supplylab.utils.arrays import Floats
from supplylab.utils.grouping import group_by

SETUP_FRACTION = 0.4  # of the hours that demand leaves free; the rest absorbs variability and backlog
MIN_SETUP_FRACTION = 0.08  # of all hours, where demand leaves few or none


class LineLoad(NamedTuple):
    """An item's load on a line or crew. `fraction` is this routing's share if the item has several."""

    point: PlanningPoint
    option: SupplyOption
    capacity: Capacity
    fraction: float
    units: float
    hours: float


class SetupCycle(NamedTuple):
    """The `days` of demand that a run must cover, and the `units` of an average run."""

    days: int
    units: float


class SetupCycles:
    """The setup cycles of the routings on capacity-constrained lines, and each point's claim on their hours."""

    def __init__(self, sourcing: Sourcing, bucket_days: int) -> None:
        """Keep only cycles longer than `bucket_days`, which every lot covers anyway."""
        self.by_option: dict[SupplyOption, SetupCycle] = {}
        loads, demand_days = _compute_loads(sourcing)
        tight_loads: list[LineLoad] = []
        for capacity, line_loads in group_by(loads, lambda load: load.capacity).items():
            # A long component run blocks its parent on the same line, which pays only if there is a backlog.
            is_shared = capacity in sourcing.component_hours.shared_capacities
            if len(line_loads) > 1 and (not is_shared or _has_backlog(line_loads, demand_days)):
                cycles = _compute_cycles(line_loads, capacity.limits[:demand_days].sum(), demand_days)
                if longer := {option: cycle for option, cycle in cycles.items() if cycle.days > bucket_days}:
                    self.by_option |= {o: max(cycle, self.by_option.get(o, cycle)) for o, cycle in longer.items()}
                    tight_loads += line_loads
        self.loads = group_by(tight_loads, lambda load: load.point)
        self._claims: dict[tuple[PlanningPoint, Capacity], Floats] = {}
        self._claimed = {load.capacity: np.zeros(len(sourcing.network.days)) for load in tight_loads}

    def update_claims(self, point: PlanningPoint, shortfall: Floats) -> None:
        """Record the cumulative hours that `point` will claim for its cumulative `shortfall` by day."""
        for _, option, capacity, fraction, *_ in self.loads[point]:
            units = shortfall.take(option.arrival, mode="clip").clip(0) / option.yield_rate
            hours = fraction * (units * option.usage + (units > 1e-7) * option.setup_usage)
            self._claimed[capacity] += hours - self._claims.get((point, capacity), 0)
            self._claims[point, capacity] = hours

    def compute_max_run(self, point: PlanningPoint, option: SupplyOption, day: int) -> float:
        """Return the largest run by `day` that leaves the other items their hours on that and every later day."""
        max_quantity = math.inf
        for capacity, usage in option.capacity_usages:
            if usage and (own_hours := self._claims.get((point, capacity))) is not None:
                free = capacity.get_remaining_by_day().clip(0).cumsum() - self._claimed[capacity] + own_hours
                max_quantity = min(max_quantity, (free[day:].min() - option.setup_usage) / usage)
        return option.round_down(max_quantity)


def _compute_loads(sourcing: Sourcing) -> tuple[list[LineLoad], int]:
    """Return the loads of all demand, exploded through the regular options, and the days that the demand spans."""
    dependent_demand: defaultdict[SiteItem, float] = defaultdict(float)
    loads, demand_days = [], 1
    if not any(row.setup_hours for row in sourcing.network.view.routings):
        return [], demand_days
    for point in reversed(sourcing.upstream_first):
        if independent_demand := point.requirements.sum():
            demand_days = max(demand_days, int(point.requirements.nonzero()[0][-1]) + 1)
        if not (point.regular_option and (total := float(independent_demand + dependent_demand[point.site_item]))):
            continue
        for site_item, quantity_per in point.regular_option.inputs:
            dependent_demand[site_item] += total * quantity_per / point.regular_option.yield_rate
        if isinstance(point.regular_option.row, Routing):
            routings = [o for o in point.options if isinstance(o.row, Routing) and not o.regular_option]
            for option in routings:
                units = total / option.yield_rate / len(routings)
                for capacity, usage in option.capacity_usages:
                    loads.append(LineLoad(point, option, capacity, 1 / len(routings), units, units * usage))
    return loads, demand_days


def _has_backlog(loads: list[LineLoad], demand_days: int) -> bool:
    """Return whether the backlog of `loads` is at least one day of demand."""
    backlog = sum(max(0, load.point.requirements[0] - load.point.receipts[0]) for load in loads)
    return bool(backlog and backlog >= sum(load.point.requirements.sum() for load in loads) / demand_days)


def _compute_cycles(loads: list[LineLoad], hours: float, demand_days: int) -> dict[SupplyOption, SetupCycle]:
    """Return the cycles that minimize stock: run counts proportional to the square root of run hours per setup hour."""
    setup_budget = max(SETUP_FRACTION * (hours - sum(load.hours for load in loads)), MIN_SETUP_FRACTION * hours)
    setups = {load: load.fraction * load.option.setup_usage for load in loads}
    weights = {load: math.sqrt(load.hours / setup) for load, setup in setups.items() if setup and load.hours}
    total = sum(weight * setups[load] for load, weight in weights.items())
    run_counts = {load: weight * setup_budget / total for load, weight in weights.items() if setup_budget}
    return {load.option: SetupCycle(round(demand_days / n), load.units / n) for load, n in run_counts.items()}
