"""The supply options of each planning point, the planning levels, and the earliest available supply."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from graphlib import TopologicalSorter
from typing import Any

import numpy as np

from supplylab.agent.planners.common.component_hours import ComponentHours
from supplylab.agent.planners.common.planning_point import PlanningPoint, SupplyMode
from supplylab.agent.planners.common.supply_network import SupplyNetwork
from supplylab.agent.planners.common.supply_option import SupplyOption, list_inputs
from supplylab.scenarios.catalog import SiteItem
from supplylab.scenarios.costs import compute_standard_costs
from supplylab.scenarios.tables import Lane, Offer, Routing
from supplylab.utils.arrays import Floats
from supplylab.utils.graph import find_reachable
from supplylab.utils.grouping import group_by

_MAX_SCALAR_INPUTS = 3  # up to this many inputs, a loop is faster than array operations


class Sourcing:
    """The planning points of `site_items` and of everything upstream, with queued jobs already scheduled."""

    def __init__(self, network: SupplyNetwork, site_items: Iterable[SiteItem]) -> None:
        self.network = network
        self._queued_jobs = _group_queued_jobs(network)
        roots = [*site_items, *self._queued_jobs]
        reachable = find_reachable(roots, lambda site_item: list_inputs(network.list_options(site_item)))
        self.points = {site_item: PlanningPoint(site_item, network) for site_item in reachable}

        self._row_indices = {site_item: row for row, site_item in enumerate(self.points)}
        self._input_rows: dict[SupplyOption, tuple[Any, Floats]] = {}
        self._requirements = np.zeros((len(self.points), len(network.days)))
        self._consumer_counts = np.zeros(len(self.points), dtype=int)
        self._available = np.zeros((len(self.points), len(SupplyMode), len(network.days)))
        for row, point in enumerate(self.points.values()):
            point.requirements, point.available = self._requirements[row], self._available[row]

        self._routing_counts = Counter(row.line for row in network.view.routings)
        self._standard_costs = compute_standard_costs(network.catalog)
        by_item = group_by(self.points.values(), lambda point: point.site_item[1])
        for item in network.catalog.topological_order:
            points = by_item.get(item, [])
            self._select_regular_options(points)
            self._drop_unsupplied_lanes(points)
            self._drop_circular_lanes(points)
        graph = {site_item: list_inputs(point.options) for site_item, point in self.points.items()}
        self.upstream_first = [self.points[site_item] for site_item in TopologicalSorter(graph).static_order()]
        self.levels = self._compute_levels()
        self.component_hours = ComponentHours(self.points, self.levels)
        for point in self.upstream_first:
            point.available += point.receipts.cumsum()
        for point in self.upstream_first:
            self._schedule_queued_jobs(point)
            self._add_availability(point)

    def _compute_levels(self) -> list[list[PlanningPoint]]:
        """Group the points by low-level code: each comes after all points that consume it."""
        level: defaultdict[SiteItem, int] = defaultdict(int)
        for point in reversed(self.upstream_first):
            for source in list_inputs(point.options):
                level[source] = max(level[source], level[point.site_item] + 1)
        by_level = group_by(self.upstream_first, lambda point: level[point.site_item])
        return [by_level[number] for number in sorted(by_level)]

    def compute_unit_cost(self, option: SupplyOption) -> float:
        """Return the cost of one net unit from `option`, including its inputs."""
        input_cost = sum(self.points[source].cost * quantity_per for source, quantity_per in option.inputs)
        return (option.unit_cost + input_cost) / option.yield_rate

    def find_default_route(self, customer: str, item: str, notice_days: int, late_cost: float) -> SupplyOption | None:
        """Return the cheapest route to `customer`, lateness included, preferring origins that can supply `item`."""

        def compute_route_cost(option: SupplyOption) -> tuple[bool, float]:
            has_no_supply = self.points[option.origin].available[SupplyMode.EXPEDITED, -1] <= 0
            lateness_cost = late_cost * max(0, option.lead_time.mean - notice_days)
            return bool(has_no_supply), self.compute_unit_cost(option) + lateness_cost

        return min(self.network.list_routes(customer, item), key=compute_route_cost, default=None)

    def compute_max_start(self, option: SupplyOption, day: int, mode: SupplyMode = SupplyMode.REGULAR) -> float:
        """Return the largest quantity of `option` that its inputs allow on `day`, given all later requirements."""
        if not option.inputs:
            return math.inf
        limit = self.component_hours.compute_max_start(option, day, mode)
        if len(option.inputs) <= _MAX_SCALAR_INPUTS:
            for source, quantity_per in option.inputs:
                available = self.points[source].available[mode, day:]
                limit = min(limit, available.item(available.argmin()) / quantity_per)
            return max(0.0, limit)
        rows, factors = self._get_input_rows(option)
        return max(0.0, float((self._available[rows, mode, day:] / factors[:, 0]).min(initial=limit)))

    def start_supply(self, option: SupplyOption, day: int, quantity: float) -> None:
        """Claim the inputs and component hours for `quantity` units of `option` on `day`."""
        self.component_hours.reserve_hours(option, day, quantity)
        self.claim_inputs(option, day, quantity)

    def claim_inputs(self, option: SupplyOption, day: int, quantity: float) -> None:
        """Claim the inputs for `quantity` units of `option` on `day`. A negative `quantity` releases them."""
        if len(option.inputs) <= _MAX_SCALAR_INPUTS:
            for source, quantity_per in option.inputs:
                self.points[source].add_requirement(day, quantity * quantity_per)
        else:
            rows, factors = self._get_input_rows(option)
            claimed = quantity * factors
            self._requirements[rows, day] += claimed[:, 0, 0]
            self._available[rows, :, day:] -= claimed

    def count_consumers(self, option: SupplyOption) -> int:
        """Return the largest number of options that consume any one input of `option`."""
        return int(self._consumer_counts[self._get_input_rows(option)[0]].max())

    def _get_input_rows(self, option: SupplyOption) -> tuple[Any, Floats]:
        """Return the array rows and quantities of the inputs of `option`, for vectorized access."""
        if option not in self._input_rows:
            rows = [self._row_indices[source] for source, _ in option.inputs]
            quantity_per = np.array([quantity_per for _, quantity_per in option.inputs], dtype=float).reshape(-1, 1, 1)
            self._input_rows[option] = np.array(rows) if len(rows) > 1 else slice(rows[0], rows[0] + 1), quantity_per
        return self._input_rows[option]

    def _select_regular_options(self, points: list[PlanningPoint]) -> None:
        """Set the regular option and cost of one item's `points`, cheapest first, as in Dijkstra's algorithm."""
        replenishable: set[SiteItem] = set()
        unresolved = list(points)
        while unresolved:
            candidates = [
                (self.compute_unit_cost(option), rank, index)
                for rank, point in enumerate(unresolved)
                for index, option in enumerate(point.options)
                if not isinstance(option.row, Lane) or option.origin in replenishable
            ]
            if not candidates:
                break
            cost, rank, index = min(candidates)
            point = unresolved.pop(rank)
            point.cost, point.regular_option = cost, point.options[index]
            replenishable.add(point.site_item)
        for point in unresolved:
            point.cost = self._standard_costs[point.site_item[1]]

    def _drop_unsupplied_lanes(self, points: list[PlanningPoint]) -> None:
        """Remove the lanes whose origin can never have the item."""
        unresolved = [point for point in points if not point.regular_option]
        supplied = {p.site_item for p in points if p.regular_option or p.receipts.any()}
        supplied |= {p.site_item for p in points if p.site_item in self._queued_jobs}
        for _ in unresolved:  # one iteration per point reaches the fixed point
            supplied |= {p.site_item for p in unresolved if any(option.origin in supplied for option in p.options)}
        for point in points:
            point.options = [o for o in point.options if not isinstance(o.row, Lane) or o.origin in supplied]

    def _drop_circular_lanes(self, points: list[PlanningPoint]) -> None:
        """Remove the lanes that would close a cycle. Regular lanes are kept first, then those with most stock."""

        def rank_lane(lane: tuple[PlanningPoint, SupplyOption]) -> tuple[bool, float]:
            point, option = lane
            return option is not point.regular_option, -self.points[option.origin].receipts.sum()

        lanes = [(point, option) for point in points for option in point.options if isinstance(option.row, Lane)]
        downstream: defaultdict[SiteItem, set[SiteItem]] = defaultdict(set)  # transitive closure of the kept lanes
        for point, option in sorted(lanes, key=rank_lane):
            origin = option.origin
            if origin in downstream[point.site_item]:
                point.options.remove(option)
                continue
            for site_item in [origin, *(site_item for site_item, supplied in downstream.items() if origin in supplied)]:
                downstream[site_item] |= {point.site_item, *downstream[point.site_item]}

    def _schedule_queued_jobs(self, point: PlanningPoint) -> None:
        """Schedule the queued runs and transfers of `point`.

        They are firm, and take the earliest stock and capacity.
        """
        for option, remaining, first_day in self._queued_jobs.get(point.site_item, ()):
            setup = self._get_remaining_setup(option) if first_day <= 0 else option.setup_usage
            for day in range(max(first_day, 0), len(point.requirements)):
                input_limit = min(remaining, self.compute_max_start(option, day)) if option.is_open[day] else 0
                if input_limit <= 1e-9:
                    continue
                if (quantity := min(input_limit, option.get_remaining_capacity(day, setup))) <= 1e-9:
                    # A setup that is longer than the day spans several days.
                    if setup and any(setup >= capacity.limits[day] for capacity, _ in option.capacity_usages):
                        option.book_capacity(day, 0, hours := option.get_free_hours(day))
                        setup -= hours
                    continue
                option.book_capacity(day, quantity, setup)
                self.start_supply(option, day, quantity)
                output = option.compute_net_quantity(remaining) - option.compute_net_quantity(remaining - quantity)
                point.receipts[option.arrival[day] : option.arrival[day] + 1] += output
                point.available[:, option.arrival[day] :] += output
                remaining, setup = remaining - quantity, 0
                if remaining <= 1e-9:
                    break
            else:  # it does not finish within the horizon, but still claims its inputs
                self.start_supply(option, len(point.requirements) - 1, remaining)

    def _get_remaining_setup(self, option: SupplyOption) -> float:
        """Return the setup hours left for a queued run, on which the line may already be working."""
        line = self.network.catalog.lines[option.row.resource_id] if option.setup_usage else None
        if line and line.set_up_for == option.item and not (line.daily_setup and line.progress is None):
            return max(0, -(line.progress or 0))
        return option.setup_usage

    def _add_availability(self, point: PlanningPoint) -> None:
        for option in point.options:
            premium = self.compute_unit_cost(option) - point.cost
            started = np.full(point.available.shape, math.inf)
            if option.inputs:
                rows, quantity_per = self._get_input_rows(option)
                started = np.maximum((self._available[rows] / quantity_per).min(axis=0), 0)
                self._consumer_counts[rows] += 1
            mode = SupplyMode.EXPEDITED if premium > 1e-9 else slice(None)
            routing_count = self._routing_counts[option.row.line] if isinstance(option.row, Routing) else 1
            point.available[mode] += _compute_max_deliveries(option, started, routing_count)[mode]
            premium += sum(self.points[source].expedite_premium * per_unit for source, per_unit in option.inputs)
            point.expedite_premium = max(point.expedite_premium, premium)


def _group_queued_jobs(network: SupplyNetwork) -> dict[SiteItem, list[tuple[SupplyOption, float, int]]]:
    """Return the option, quantity and first day of each queued run and transfer, by destination."""
    view = network.view
    jobs = [(network.get_job_option(run), run.quantity, run.day - view.today) for run in view.runs]
    jobs += [(network.get_job_option(transfer), transfer.quantity, 0) for transfer in view.transfers]
    return group_by(jobs, lambda job: job[0].site_item)


def _compute_max_deliveries(option: SupplyOption, started: Floats, routing_count: int) -> Floats:
    """Return the maximum cumulative output of `option` by mode and day. `started` is the limit from its inputs."""
    for capacity, usage in option.capacity_usages:
        if not usage:
            continue
        daily = np.maximum(capacity.get_remaining_by_day() - option.setup_usage, 0) * option.is_open
        if option.setup_usage + usage > capacity.limits.max():  # setups and units span days
            daily = capacity.limits * option.is_open
        if isinstance(option.row, Offer):  # weekly capacity counts once per week
            open_days = np.flatnonzero(daily)
            daily[open_days[1:][np.diff(np.array(capacity.periods)[open_days]) == 0]] = 0
        total = (daily / usage).cumsum() / [[1], [1], [routing_count]]  # by `SupplyMode`
        started = total + np.minimum(np.minimum.accumulate(started - total, axis=1), 0)
    return option.compute_arrivals(started)
