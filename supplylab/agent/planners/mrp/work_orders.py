"""Multi-day runs, which are planned and released as one work order with one setup."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from supplylab.agent.planners.common.planning_point import SupplyMode
from supplylab.agent.planners.common.sourcing import Sourcing
from supplylab.agent.planners.common.supply_option import HOURS_TOLERANCE, SupplyOption
from supplylab.utils.grouping import group_by, sum_by_key


@dataclass(eq=False)
class PlannedRun:
    """A work order for `quantity` gross units of `option`."""

    option: SupplyOption
    quantity: float
    start_day: int
    latest_day: int  # the last day on which its first units are in time
    hours: dict[int, float]  # by day, with the setup

    def iter_output(self) -> Iterator[tuple[int, float]]:
        """Yield each arrival day with the net units that arrive on it."""
        option, hours, arrived = self.option, 0.0, 0.0
        for day in sorted(self.hours):
            hours += self.hours[day]
            net_output = option.compute_net_quantity(min(self.quantity, _compute_run_quantity(option, hours)))
            yield int(option.arrival[day]), net_output - arrived
            arrived = net_output


class RunScheduler:
    """Fit, book and sequence the multi-day runs of one level at a time."""

    def __init__(self, sourcing: Sourcing) -> None:
        self._sourcing = sourcing
        self._runs: list[PlannedRun] = []

    def fit_run(
        self, option: SupplyOption, days: range, target: float, minimum: float, mode: SupplyMode
    ) -> PlannedRun | None:
        """Return the latest run of up to `target` units within `days`.

        It continues past them only to reach `minimum`.
        """
        start_day, allowed, free_hours = None, 0.0, 0.0
        for day in reversed(days):
            if hours := option.get_free_hours(day):
                input_limit = min(target, option.round_down(self._sourcing.compute_max_start(option, day, mode)))
                capacity_limit = max(minimum, _compute_run_quantity(option, free_hours))
                if input_limit < max(option.pack_size, option.min_quantity, min(allowed, capacity_limit)):
                    break  # an earlier start would have fewer inputs
                start_day, allowed, free_hours = day, input_limit, free_hours + hours
                if _compute_run_quantity(option, free_hours) >= allowed:
                    break
        if start_day is None:
            return None
        quantity = min(allowed, max(minimum, option.min_quantity, _compute_run_quantity(option, free_hours)))
        remaining_hours = option.setup_usage + quantity * option.hours_per_unit
        hours_by_day = {}
        for day in (*range(days[-1], start_day - 1, -1), *range(days.stop, len(option.is_open) if minimum else 0)):
            if hours := min(remaining_hours, option.get_free_hours(day)):
                hours_by_day[day] = hours
                if (remaining_hours := remaining_hours - hours) < HOURS_TOLERANCE:
                    break
        quantity = min(allowed, _compute_run_quantity(option, sum(hours_by_day.values())))
        is_valid = quantity and quantity >= option.min_quantity
        return PlannedRun(option, quantity, start_day, days[-1], hours_by_day) if is_valid else None

    def book_run(self, run: PlannedRun) -> None:
        """Book the hours of `run`, and claim its inputs."""
        for day, hours in run.hours.items():
            run.option.book_capacity(day, 0, hours)
            run.option.paid_days.add(day)
        self._sourcing.start_supply(run.option, run.start_day, run.quantity)
        self._runs.append(run)

    def sequence_runs(self) -> list[PlannedRun]:
        """Return the runs booked since the last call, with start days reassigned by urgency.

        A run takes the hours left free around earlier bookings. A line works its queue in order, so a run released at
        its first booked hour would delay those bookings.
        """
        runs, self._runs = sorted(self._runs, key=lambda run: run.latest_day), []
        for queue in group_by(runs, lambda run: run.option.capacity).values():
            for run in queue:
                self._sourcing.claim_inputs(run.option, run.start_day, -run.quantity)
            idle_hours = 0.0
            for day, hours in sorted(sum_by_key(pair for run in queue for pair in run.hours.items()).items()):
                idle_hours += hours
                while idle_hours > HOURS_TOLERANCE / 2 and (next_run := self._find_first_ready(queue, day)):
                    queue.remove(next_run)
                    next_run.start_day = day
                    self._sourcing.claim_inputs(next_run.option, day, next_run.quantity)
                    idle_hours -= sum(next_run.hours.values())
        return runs

    def _find_first_ready(self, runs: list[PlannedRun], day: int) -> PlannedRun | None:
        for run in runs:
            if day >= run.start_day or self._sourcing.compute_max_start(run.option, day) >= run.quantity:
                return run
        return None


def _compute_run_quantity(option: SupplyOption, hours: float) -> float:
    """Return the units that `option` can make in `hours`, which include its setup."""
    if (hours := hours - option.setup_usage) < -HOURS_TOLERANCE:
        return 0
    return option.round_down(max(hours, 0) / option.hours_per_unit) if option.hours_per_unit else math.inf
