"""Schedules calls to the planner: on the first day, on requested days, and after a reason to replan."""

from collections.abc import Callable, Collection, Iterable
from typing import Literal

from supplylab.scenarios.tables.work_in_progress import Failure
from supplylab.sim.engine.clock import Clock, Phase
from supplylab.sim.engine.state import RunState

ReplanReason = Literal["events", "orders", "failures"]


class ReplanTrigger:
    """Calls the decision callback in the Decide phase, at most once a day. `failures` lists failed plan steps."""

    def __init__(self, state: RunState, clock: Clock, failures: Iterable[Failure]) -> None:
        self._state, self._clock, self.failures = state, clock, list(failures)
        self.is_requested = False
        self._reasons: Collection[ReplanReason] = ()
        self._callback: Callable[[], None] = lambda: None
        self._decision_days: set[int] = set()

    def set_callback(self, callback: Callable[[], None]) -> None:
        """Set the decision callback, and schedule its first call for today."""
        self._callback = callback
        self.schedule_decision(self._state.day)

    def reset_request(self, reasons: Collection[ReplanReason]) -> None:
        """Clear `is_requested`. From now on, only `reasons` set it again."""
        self.is_requested, self._reasons = False, reasons

    def schedule_decision(self, day: int) -> None:
        """Schedule the callback for `day`, whose Decide phase must not have passed."""
        if day not in self._decision_days and day < self._state.end:
            self._decision_days.add(day)
            self._clock.call_at(day, Phase.DECIDE, lambda _: self._callback())

    def request_replan(self, reason: ReplanReason) -> None:
        """Set `is_requested` and schedule the callback for the next Decide phase, if `reason` is enabled."""
        if reason in self._reasons:
            self.is_requested, day = True, self._state.day
            self.schedule_decision(day + (self._clock.now >= day + Phase.DECIDE))

    def record_failure(self, step_id: str, reason: str) -> None:
        """Record that the plan step `step_id` failed today, and request a replan."""
        self.failures.append(Failure(step=step_id, day=self._state.day, reason=reason))
        self.request_replan("failures")
