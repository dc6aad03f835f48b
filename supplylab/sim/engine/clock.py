"""The SimPy environment. SimPy breaks ties by insertion order, so each phase has its own time of day."""

from collections.abc import Callable
from typing import Final

import simpy


class Phase:
    """Times of day. They are binary fractions, so that sums of times are exact."""

    DAY_START: Final = 0.0
    EVENTS: Final = 0.125
    ARRIVALS: Final = 0.25
    DECIDE: Final = 0.5
    WORK: Final = 0.75


class Clock(simpy.Environment):
    """A SimPy environment whose time unit is one day."""

    def call_at(self, day: int, phase: float, callback: Callable[[simpy.Event], None]) -> None:
        """Schedule `callback` for `phase` of `day`, after the callbacks already scheduled for that time."""
        simpy.Timeout(self, day + phase - self._now).callbacks.append(callback)
