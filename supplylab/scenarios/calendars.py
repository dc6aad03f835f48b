"""Working-day calendars, and the allocation of a demand row to days."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np

from supplylab.scenarios.columns import parse_weekdays
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables import Calendar, Demand
from supplylab.utils.arrays import Floats


class WorkCalendar:
    """The calendar `row` in day numbers, with day 0 on `start`. Its methods take a day or an array of days."""

    def __init__(self, row: Calendar, start: date) -> None:
        self._start_date = np.datetime64(start)
        holidays = self._to_date(np.array(row.holidays, dtype=int))
        self._business_days = np.busdaycalendar(parse_weekdays(row.workdays), holidays)

    def is_workday(self, day: Any) -> Any:
        return np.is_busday(self._to_date(day), busdaycal=self._business_days)

    def add_workdays(self, day: Any, workday_count: int = 0) -> Any:
        """Roll `day` forward to a working day, and add `workday_count` working days."""
        end = np.busday_offset(self._to_date(day), workday_count, roll="forward", busdaycal=self._business_days)
        return (end - self._start_date).astype(int).tolist()

    def _to_date(self, day: Any) -> Any:
        return self._start_date + np.asarray(day, "timedelta64[D]")


Calendars = Mapping[str | None, WorkCalendar]


def build_calendars(scenario: Scenario) -> Calendars:
    """Return the calendars of `scenario` by id."""
    return {row.id: WorkCalendar(row, scenario.start) for row in scenario.calendars if scenario.start}


def extend_to_periods(row: Demand, days: range) -> range:
    """Extend `days` at both ends to whole periods of `row.every` days."""
    return range(days.start - (days.start - row.start) % row.every, days.stop + (row.start - days.stop) % row.every)


def compute_day_fractions(row: Demand, days: range, calendars: Calendars) -> Floats | float:
    """Return the fraction of `row.daily` on each of `days`. A period's quantity is divided among its working days."""
    if row.calendar is None:
        return 1 / row.every
    span = extend_to_periods(row, days)
    is_open = calendars[row.calendar].is_workday(np.arange(span.start, span.stop)).reshape(-1, row.every)
    if row.every > 1:
        is_open |= ~is_open.any(axis=1, keepdims=True)  # a period with no working day keeps its quantity
    fractions: Floats = (is_open / np.maximum(is_open.sum(axis=1, keepdims=True), 1)).ravel()
    return fractions[days.start - span.start :][: len(days)]


def compute_week_factors(row: Demand, days: range) -> Floats | float:
    """Return the `row.by_week` factor of the order placed on each of `days`."""
    if not row.by_week:
        return 1
    weeks = (np.arange(days.start, days.stop) + row.due_in) // 7
    return np.asarray(np.array([1, *row.by_week, 1], dtype=float).take(weeks + 1, mode="clip"))


def compute_mean_orders(row: Demand, days: range, calendars: Calendars) -> Floats:
    """Return the mean quantity that `row` orders on each of `days`, ignoring events."""
    fractions = compute_day_fractions(row, days, calendars)
    return np.full(len(days), row.daily.mean * fractions * compute_week_factors(row, days))
