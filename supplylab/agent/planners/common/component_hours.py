"""Hours reserved for components that are made on the same line or crew as their parent item.

Parents are planned before their components. With a backlog they would otherwise take every hour, and then wait for
components that have none.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from supplylab.agent.planners.common.planning_point import PlanningPoint
from supplylab.agent.planners.common.supply_option import Capacity, SupplyOption
from supplylab.scenarios.catalog import SiteItem
from supplylab.scenarios.tables import Lane, Routing
from supplylab.utils.arrays import Floats


class Workload(NamedTuple):
    """The hours that a component and its own components require on one line or crew."""

    hours_per_unit: float = 0
    setup_hours: float = 0


class ComponentLoad(NamedTuple):
    """A component of a routing, with its `quantity_per` parent unit and its `workload` on a shared capacity."""

    point: PlanningPoint
    quantity_per: float
    workload: Workload

    def get_unclaimed_quantity(self, day: int) -> float:
        """Return the units received by `day` that no requirement has claimed."""
        return max(0.0, float(self.point.receipts[: day + 1].sum() - self.point.requirements.sum()))


class ComponentHours:
    """Reservations on the capacities that more than one of `levels` uses."""

    def __init__(self, points: Mapping[SiteItem, PlanningPoint], levels: list[list[PlanningPoint]]) -> None:
        self._points = points
        used = ({key for point in level for o in point.options for key, _ in o.capacity_usages} for level in levels)
        levels_using = Counter(capacity for capacities in used for capacity in capacities)
        self.shared_capacities = {capacity for capacity, count in levels_using.items() if count > 1}
        self._workloads: dict[tuple[SiteItem, Capacity], Workload] = {}
        self._components: dict[SupplyOption, list[tuple[Capacity, float, list[ComponentLoad]]]] = {}
        self._material_limits: dict[PlanningPoint, Floats] = {}
        self._reserved_hours: defaultdict[PlanningPoint, list[tuple[Capacity, int, float]]] = defaultdict(list)

    def compute_max_start(self, option: SupplyOption, day: int, mode: int) -> float:
        """Return the largest run of `option` on `day` whose missing components fit in the free hours up to `day`."""
        max_quantity = math.inf
        for capacity, usage, components in self._list_shared_capacities(option):
            free = capacity.get_remaining_by_day()[: day + 1].clip(0)
            unclaimed = [(load, load.get_unclaimed_quantity(day)) for load in components]
            max_run = option.get_remaining_capacity(day)
            lacking_components = [load for load, units in unclaimed if units < max_run * load.quantity_per]
            stages = sorted((units / load.quantity_per, load.quantity_per, load.workload) for load, units in unclaimed)
            free[: max((self._find_first_start(load.point, day, mode) for load in lacking_components), default=0)] = 0
            including_run = _compute_max_units(stages, max(0, free.sum() - option.setup_usage), usage)
            before_run = _compute_max_units(stages, free[:day].sum(), 0)  # the run itself may span later days
            max_quantity = min(max_quantity, max(including_run, before_run))
        return max_quantity

    def reserve_hours(self, option: SupplyOption, day: int, quantity: float) -> None:
        """Reserve the latest free hours for the components that a run lacks. Call it before the run claims them."""
        for capacity, _, components in self._list_shared_capacities(option):
            for load in components:
                shortfall = quantity * load.quantity_per - load.get_unclaimed_quantity(day)
                hours = shortfall * load.workload.hours_per_unit + load.workload.setup_hours if shortfall > 1e-9 else 0
                for earlier_day in range(day, -1, -1):
                    if hours <= 1e-9:
                        break
                    if (reserved := min(hours, capacity.get_remaining(earlier_day))) > 0:
                        capacity.add_usage(earlier_day, reserved)
                        self._reserved_hours[load.point].append((capacity, earlier_day, reserved))
                        hours -= reserved

    def release_hours(self, point: PlanningPoint) -> None:
        """Free the hours reserved for `point`, which is about to be planned."""
        for capacity, day, hours in self._reserved_hours.pop(point, ()):
            capacity.add_usage(day, -hours)

    def _find_first_start(self, point: PlanningPoint, day: int, mode: int) -> int:
        """Return the first start day with material for more of `point` than is claimed or is received by `day`."""
        covered = max(point.requirements.sum(), point.receipts[: day + 1].sum())
        is_sufficient = self._get_material_limit(point)[mode] > covered + 1e-6
        option = point.regular_option
        return max(0, option.latest_start[is_sufficient.argmax()]) if option and is_sufficient.any() else day + 1

    def _get_material_limit(self, point: PlanningPoint) -> Floats:
        """Return the maximum cumulative supply of `point` by mode and day, ignoring shared capacities."""
        if point not in self._material_limits:
            option = point.regular_option
            if option and any(capacity in self.shared_capacities for capacity, _ in option.capacity_usages):
                started = np.full(point.available.shape, math.inf)
                for site_item, quantity_per in option.inputs:
                    started = np.minimum(started, self._get_material_limit(self._points[site_item]) / quantity_per)
                self._material_limits[point] = point.receipts.cumsum() + option.compute_arrivals(started)
            else:
                self._material_limits[point] = point.compute_max_supply()
        return self._material_limits[point]

    def _list_shared_capacities(self, option: SupplyOption) -> list[tuple[Capacity, float, list[ComponentLoad]]]:
        """Return each capacity that `option` shares with its components, with its own usage and their loads."""
        if option not in self._components:
            self._components[option] = []
            for capacity, usage in option.capacity_usages:
                if capacity not in self.shared_capacities or not isinstance(option.row, Routing):
                    continue
                loads = [ComponentLoad(self._points[k], n, self._get_workload(k, capacity)) for k, n in option.inputs]
                if loads := [load for load in loads if any(load.workload)]:
                    self._components[option].append((capacity, usage, loads))
        return self._components[option]

    def _get_workload(self, site_item: SiteItem, capacity: Capacity) -> Workload:
        """Return the smallest workload of any option, so that a component with uncontested supply reserves nothing."""
        if (site_item, capacity) not in self._workloads:
            point = self._points[site_item]
            is_transferred = point.regular_option is None or isinstance(point.regular_option.row, Lane)
            options = [] if is_transferred else [option for option in point.options if not isinstance(option.row, Lane)]
            others = self.shared_capacities - {capacity}
            uncontested = [option for option in options if others.isdisjoint(dict(option.capacity_usages))]
            on_capacity = [option for option in options if capacity in dict(option.capacity_usages)]
            workloads = (self._compute_option_workload(o, capacity) for o in uncontested + on_capacity or options)
            self._workloads[site_item, capacity] = min(workloads, default=Workload())
        return self._workloads[site_item, capacity]

    def _compute_option_workload(self, option: SupplyOption, capacity: Capacity) -> Workload:
        usages = dict(option.capacity_usages)
        per_unit, setup_hours = usages.get(capacity, 0), option.setup_usage if capacity in usages else 0
        for site_item, quantity_per in option.inputs:
            workload = self._get_workload(site_item, capacity)
            per_unit += quantity_per * workload.hours_per_unit
            setup_hours += workload.setup_hours
        return Workload(per_unit / option.yield_rate, setup_hours)


def _compute_max_units(stages: list[tuple[float, float, Workload]], hours: float, per_unit: float) -> float:
    """Return the units that fit in `hours`. Each takes `per_unit` plus the workload of every exhausted component."""
    units = 0.0
    for stockout_units, quantity_per, workload in stages:
        if hours < (stockout_units - units) * per_unit:
            break
        hours -= (stockout_units - units) * per_unit + workload.setup_hours
        if hours <= 0:
            return stockout_units
        units = stockout_units
        per_unit += quantity_per * workload.hours_per_unit
    return units + hours / per_unit if per_unit else math.inf
