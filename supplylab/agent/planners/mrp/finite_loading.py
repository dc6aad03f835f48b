"""Finite loading: fit a quantity into an option's capacity and inputs, as late as its due day allows."""

import math
from collections import defaultdict

from supplylab.agent.planners.common.planning_point import PlanningPoint, SupplyMode
from supplylab.agent.planners.common.sourcing import Sourcing
from supplylab.agent.planners.common.supply_option import SupplyOption
from supplylab.agent.planners.mrp.setup_cycles import SetupCycles
from supplylab.agent.planners.mrp.work_orders import RunScheduler
from supplylab.scenarios.tables import Routing

CONSOLIDATION_DAYS = 28  # the lookback for an order, setup or shipment that is already paid for
MIN_RUN_FRACTION = 0.1  # of a cycle's units; a shorter run does not justify a setup
LONG_SETUP_FRACTION = 0.1  # of a day


class Schedule:
    """The quantities to start, by option and day, in the order in which they are required."""

    def __init__(self, sourcing: Sourcing, allocation_days: int, bucket_days: int) -> None:
        """In the first `allocation_days`, a lot takes only its share of a component. Later, more can be obtained."""
        self._sourcing, self._allocation_days = sourcing, allocation_days
        self.cycles, self._run_scheduler = SetupCycles(sourcing, bucket_days), RunScheduler(sourcing)
        self.starts: defaultdict[tuple[SupplyOption, int], float] = defaultdict(float)

    def load_quantity(
        self, option: SupplyOption, due_day: int, required: float, extra: float, mode: SupplyMode, min_lot: float
    ) -> float:
        """Plan `required` units and up to `extra` more to fill the lot, and return the units that arrive by `due_day`.

        No new fixed cost is paid for less than `min_lot`. Later output of a long run is added to `point.late_receipts`.
        """
        point, latest_day = self._sourcing.points[option.site_item], option.latest_start[due_day]
        if latest_day < 0:
            return 0
        lot = required + extra
        if extra and latest_day < self._allocation_days:  # other consumers of its inputs may need them sooner
            available = self._sourcing.compute_max_start(option, latest_day, SupplyMode.FAIR_SHARE)
            if available < math.inf:
                extra = min(extra, max(0, available / self._sourcing.count_consumers(option) - required))
        target = option.compute_gross_quantity(required + extra)
        if self._is_single_run(option, latest_day):
            return self._load_run(option, due_day, required, option.compute_gross_quantity(lot), target, mode)
        paid_only = option.regular_option in self.cycles.by_option  # a separate setup would interrupt a long run
        planned, earliest_day = 0.0, max(0, latest_day - point.shelf_life)
        for day in range(self._find_consolidation_day(point, option, latest_day, target), earliest_day - 1, -1):
            if not option.is_open[day] or option.arrival[day] > due_day or (paid_only and day not in option.paid_days):
                continue
            if (input_limit := option.round_down(self._sourcing.compute_max_start(option, day, mode))) <= 0:
                break
            minimum = 0 if (option, day) in self.starts else option.min_quantity
            remaining = option.compute_gross_quantity(option.compute_net_quantity(target) - planned)
            quantity = min(max(remaining, minimum), input_limit, self._get_free_capacity(option, day))
            if quantity > 0 and quantity >= minimum and (quantity >= min_lot or day in option.paid_days):
                self._book_start(option, day, quantity)
                planned += option.compute_net_quantity(quantity)
                # Only a production run is extended into earlier days to fill its lot.
                is_extendable = isinstance(option.row, Routing) and not option.has_daily_setup
                if planned >= (option.compute_net_quantity(target) if is_extendable else required) - 1e-9:
                    break
        return planned

    def close_level(self) -> None:
        """Fix the start days of this level's multi-day runs, before their components are planned."""
        for run in self._run_scheduler.sequence_runs():
            option = self._select_overtime_option(run.option) if run.start_day >= run.latest_day - 1 else run.option
            self.starts[option, run.start_day] += run.quantity

    def can_deliver(self, option: SupplyOption, due_day: int) -> bool:
        """Return whether `option` has the capacity and inputs for one pack that arrives by `due_day`."""
        day = option.latest_start[due_day]
        has_capacity = day >= 0 and self._get_free_capacity(option, day) > 0
        return has_capacity and self._sourcing.compute_max_start(option, day) >= option.pack_size

    def _find_consolidation_day(self, point: PlanningPoint, option: SupplyOption, last_day: int, lot: float) -> int:
        """Return an earlier day with its fixed cost already paid if holding `lot` costs less, or else `last_day`."""
        if not option.total_fixed_cost:
            return last_day
        lookback_days = min(CONSOLIDATION_DAYS, point.shelf_life // 2)
        for day in range(last_day, max(-1, last_day - lookback_days), -1):
            if (last_day - day) * lot * point.holding_cost >= option.total_fixed_cost:
                break
            shares_shipment = day in option.shipment_days and option.is_open[day] and day < last_day
            has_capacity = (day in option.paid_days or shares_shipment) and self._get_free_capacity(option, day) >= lot
            if has_capacity and self._sourcing.compute_max_start(option, day) >= lot:
                return day
        return last_day

    def _get_setup_hours(self, option: SupplyOption, day: int) -> float:
        """Return the setup hours to book on `day`. Without daily setups, consecutive days count as one run."""
        if not isinstance(option.row, Routing) or not option.setup_usage or day in option.paid_days:
            return 0
        is_set_up = day == 0 and self._sourcing.network.catalog.lines[option.row.line].set_up_for == option.item
        continues_run = day - 1 in option.paid_days and not option.has_daily_setup
        return 0 if is_set_up or continues_run else option.setup_usage

    def _get_free_capacity(self, option: SupplyOption, day: int) -> float:
        if not option.capacity_usages:
            return math.inf
        return option.round_down(option.get_remaining_capacity(day, self._get_setup_hours(option, day)))

    def _book_start(self, option: SupplyOption, day: int, quantity: float) -> None:
        if option.capacity_usages:
            option.book_capacity(day, quantity, self._get_setup_hours(option, day))
        option.paid_days.add(day)
        if option.shipment_cost:
            option.shipment_days.add(day)
        self.starts[option, day] += quantity
        self._sourcing.start_supply(option, day, quantity)

    def _is_single_run(self, option: SupplyOption, day: int) -> bool:
        """Return whether to plan one multi-day run.

        Daily loading is faster, but assumes a setup on each day and cannot fit more than a day's work.
        """
        if not isinstance(option.row, Routing) or option.regular_option in self.cycles.by_option:
            return False
        hours = min(capacity.limits[day] for capacity, _ in option.capacity_usages)
        if option.setup_usage + option.usage * max(option.pack_size, option.min_quantity) > hours:
            return True
        if option.regular_option or not option.setup_usage or option.has_daily_setup:
            return False
        is_shared = not self._sourcing.component_hours.shared_capacities.isdisjoint(dict(option.capacity_usages))
        return option in self.cycles.by_option or (option.setup_usage > LONG_SETUP_FRACTION * hours and not is_shared)

    def _load_run(
        self, option: SupplyOption, due_day: int, required: float, lot: float, allocated: float, mode: SupplyMode
    ) -> float:
        """Plan one setup cycle of `lot`, and up to `allocated` units if that leaves other items their hours."""
        point, latest_day = self._sourcing.points[option.site_item], option.latest_start[due_day]
        cycle = None if option.has_daily_setup else self.cycles.by_option.get(option)
        minimum = min(lot, option.round_up(cycle.units)) if cycle else 0
        max_run = min(allocated, self.cycles.compute_max_run(point, option, latest_day))
        target = max(option.compute_gross_quantity(required), minimum, option.min_quantity, max_run)
        days = range(max(0, latest_day - point.shelf_life), latest_day + 1)
        run = self._run_scheduler.fit_run(option, days, target, minimum, mode)
        if not run or run.quantity < MIN_RUN_FRACTION * minimum:
            return 0
        self._run_scheduler.book_run(run)
        output = list(run.iter_output())
        point.late_receipts += [(day, quantity) for day, quantity in output if day > due_day]
        return sum(quantity for day, quantity in output if day <= due_day)

    def _select_overtime_option(self, option: SupplyOption) -> SupplyOption:
        """Return the overtime variant of `option` if its item is short and the premium is below a week's penalty."""
        point = self._sourcing.points[option.site_item]
        overtime = next((other for other in point.options if other.regular_option is option), option)
        premium = overtime.unit_cost - option.unit_cost
        return overtime if point.has_shortage and premium < point.compute_penalty(7, 7) else option
