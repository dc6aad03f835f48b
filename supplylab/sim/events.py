"""The days on which events are active, and their effect on a supplier, mode, line, site, customer or item."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from supplylab.scenarios.calendars import WorkCalendar, build_calendars, compute_week_factors
from supplylab.scenarios.distributions import Distribution
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables import TARGET_KINDS, Demand, Effect, Event, Supply
from supplylab.sim.random_streams import RandomSampler, Sampler
from supplylab.utils.arrays import Floats
from supplylab.utils.grouping import group_by


@dataclass(frozen=True, slots=True)
class ScheduledEvent:
    """An event whose days are sampled. It is active from `start` up to, but not including, `end`."""

    row: Event
    start: int
    end: int

    @property
    def announcement_day(self) -> int:
        return self.start - self.row.notice

    def is_end_known(self, today: int) -> bool:
        """Return whether planners know `end` on the day `today`: the duration is fixed, or the event has ended."""
        return self.row.days is None or self.row.days.is_integer or self.end <= today

    def estimate_end(self, today: int) -> int:
        """Return `end` if it is known `today`, and otherwise its expected value."""
        if self.row.days is None or self.is_end_known(today):
            return self.end
        return self.start + _estimate_duration(self.row.days, today - self.start)


def _estimate_duration(duration: Distribution, elapsed_days: int) -> int:
    """Return the mean of `duration`, given that the event is still active `elapsed_days` after its start."""
    longer = duration.quantile_values[duration.quantile_values > elapsed_days]
    return max(elapsed_days + 1, math.floor(longer.mean() + 0.5)) if longer.size else elapsed_days + 1


class TargetEvents(list[ScheduledEvent]):
    """The events on one target. Most lists are empty, which callers on the hot path test first.

    A method with `day` is the scalar form, for the engine. The method with `days` after it is the array form, for
    planners, with the same value for each day. With `item=None`, only events on all items apply.
    """

    def _list_active(self, effect: Effect, day: int, item: str | None) -> list[ScheduledEvent]:
        return [e for e in self if e.start <= day < e.end and e.row.effect == effect and e.row.item in (None, item)]

    def filter_known(self, today: int) -> TargetEvents:
        """Return the events announced by `today`, each with its estimated end."""
        announced = (event for event in self if event.announcement_day <= today)
        return TargetEvents(ScheduledEvent(event.row, event.start, event.estimate_end(today)) for event in announced)

    def find_closure(self, day: int, item: str | None) -> ScheduledEvent | None:
        """Return the first closure that is active for `item` on `day`, or None."""
        return next(iter(self._list_active("closed", day, item)), None)

    def find_open_day(self, day: int, item: str) -> int:
        """Return the first day from `day` on that has no closure for `item`."""
        while closure := self.find_closure(day, item):
            day = closure.end
        return day

    def get_factor(self, effect: Effect, day: int, item: str | None) -> float:
        """Return the product of the values of the events with `effect` that are active on `day`."""
        return math.prod(event.row.value or 0 for event in self._list_active(effect, day, item)) if self else 1

    def compute_daily_values(self, effect: Effect, days: range, item: str | None) -> Floats:
        """Return for each of `days` the total delay, or the product of the factors. A closure has the factor 0."""
        values = np.zeros(len(days)) if effect == "delay" else np.ones(len(days))
        for event in self:
            if event.row.effect == effect and event.row.item in (None, item):
                span = values[max(event.start - days.start, 0) : max(event.end - days.start, 0)]
                span[:] = span + (event.row.value or 0) if effect == "delay" else span * (event.row.value or 0)
        return values

    def is_open(self, day: int, calendar: WorkCalendar | None, item: str | None) -> bool:
        """Return whether `day` is a working day of `calendar` without a closure."""
        return not (self and self.find_closure(day, item)) and (calendar is None or bool(calendar.is_workday(day)))

    def compute_open_mask(self, days: range, calendar: WorkCalendar | None, item: str | None) -> NDArray[np.bool_]:
        """Return `is_open` for each of `days`."""
        return self.compute_daily_values("closed", days, item) * _compute_workday_mask(days, calendar) > 0

    def get_capacity_factor(self, day: int, calendar: WorkCalendar | None, item: str | None) -> float:
        """Return the factor on the capacity of `day`, which is 0 on a day off of `calendar`. Closures are ignored."""
        return self.get_factor("capacity", day, item) if calendar is None or calendar.is_workday(day) else 0

    def compute_capacity_factors(self, days: range, calendar: WorkCalendar | None, item: str | None) -> Floats:
        """Return `get_capacity_factor` for each of `days`."""
        return self.compute_daily_values("capacity", days, item) * _compute_workday_mask(days, calendar)

    def compute_due_day(self, day: int, lead_days: int, calendar: WorkCalendar | None, item: str) -> int:
        """Return the arrival day before closures. `lead_days` counts working days, and a delay calendar days."""
        delay = sum(int(event.row.value or 0) for event in self._list_active("delay", day, item))
        if calendar is None:
            return day + lead_days + delay
        return int(calendar.add_workdays(calendar.add_workdays(day, lead_days) + delay))

    def compute_arrival_day(self, day: int, lead_days: int, calendar: WorkCalendar | None, item: str) -> int:
        """Return the arrival day of a shipment that starts on `day`, after delays and closures."""
        return self.find_open_day(self.compute_due_day(day, lead_days, calendar, item), item)

    def compute_arrival_days(
        self, days: range, lead_days: int, calendar: WorkCalendar | None, item: str
    ) -> NDArray[np.int64]:
        """Return `compute_arrival_day` for each of `days`, as absolute day numbers."""
        starts = np.arange(days.start, days.stop)
        due = np.array(calendar.add_workdays(starts, lead_days)) if calendar else starts + lead_days
        if not self:
            return due
        due += self.compute_daily_values("delay", days, item).astype(int)
        due_days = calendar.add_workdays(due) if calendar else due.tolist()
        return np.array([self.find_open_day(day, item) for day in due_days])


def _compute_workday_mask(days: range, calendar: WorkCalendar | None) -> NDArray[np.bool_] | bool:
    return calendar.is_workday(np.arange(days.start, days.stop)) if calendar else True


NO_EVENTS = TargetEvents()  # one shared instance, which stays in the CPU cache


class Risk(NamedTuple):
    """A risk that can still occur: its `probability` given that it has not occurred, and its possible start days."""

    row: Event
    probability: float
    starts: Floats


def is_occurrence_of(event: Event, risk: Event) -> bool:
    """Return whether `event`, whose start is known, can be an occurrence of `risk`."""
    starts = risk.start.quantile_values
    return event.key[:-1] == risk.key[:-1] and bool(starts[0] - 1 < event.start.mean < starts[-1] + 1)


def list_open_risks(view: Scenario) -> list[Risk]:
    """Return the risks of `view` that have no matching event and whose announcement can still come."""
    risks, events = [], list(view.events)
    for row in view.risks or ():
        if occurrence := next((event for event in events if is_occurrence_of(event, row)), None):
            events.remove(occurrence)
            continue
        starts, prior = row.start.quantile_values, 1 if row.probability is None else row.probability
        future_starts = starts[starts - row.notice > view.today]
        if future_probability := prior * future_starts.size / starts.size:
            risks.append(Risk(row, future_probability / (1 - prior + future_probability), future_starts))
    return risks


class Timeline:
    """The events of one replication. One without `days` lasts until `end`; default: the end of the simulation."""

    def __init__(self, scenario: Scenario, sampler: Sampler, end: int | None = None) -> None:
        self._today, self._sampler = scenario.today, sampler
        self._end = scenario.simulation_end if end is None else end
        self.calendars = build_calendars(scenario)
        rows = [(row, row.probability, row.start.quantile_values if row.start.sd else None) for row in scenario.events]
        risks = list_open_risks(scenario) if isinstance(sampler, RandomSampler) and sampler.is_dry_run else []
        self.scheduled_events = [event for row in (*rows, *risks) if (event := self._sample_event(*row))]
        self._by_target = group_by(self.scheduled_events, lambda event: event.row.target)

    def get_events(self, kind: str, target: str) -> TargetEvents:
        """Return the events on `target`, whose `kind` is supplier, mode, line, site, customer or item."""
        events = [event for event in self._by_target.get(target, ()) if kind in TARGET_KINDS[event.row.effect]]
        return TargetEvents(events) if events else NO_EVENTS

    def get_supply_events(self, supply: Supply) -> TargetEvents:
        """Return the events on the supplier, line or mode of `supply`."""
        return self.get_events(supply.resource_kind, supply.resource_id)

    def get_site_closures(self, site: str) -> TargetEvents:
        """Return the `closed` events on `site`."""
        return TargetEvents([event for event in self.get_events("site", site) if event.row.effect == "closed"])

    def compute_demand_factors(self, row: Demand, days: range) -> Floats | float:
        """Return the factor that events and `row.by_week` apply to the order placed on each of `days`."""
        events = dict.fromkeys(self.get_events("customer", row.customer) + self.get_events("item", row.item))
        factors = TargetEvents(events).compute_daily_values("demand", days, row.item) if events else 1
        return factors * compute_week_factors(row, days)

    def _sample_event(self, row: Event, probability: float | None, starts: Floats | None) -> ScheduledEvent | None:
        """Return the days of `row` in this replication, or None if it does not occur."""
        today, duration = self._today, row.days
        if isinstance(self._sampler, RandomSampler):
            uniforms = self._sampler.sample_uniforms(("events", row.key), range(3))
            (occurrence, _), (start_level, start_rounding), (duration_level, duration_rounding) = uniforms
            if probability is not None and occurrence > probability:
                return None
            start_value = row.start.mean if starts is None else starts[int(start_level * starts.size)]
            start = math.floor(start_value + start_rounding)
            if duration and start < today and duration.sd:  # condition on the event not having ended
                elapsed_level = float(np.mean(duration.quantile_values <= today - start))
                duration_level = min(elapsed_level + duration_level * (1 - elapsed_level), 1 - 1e-12)
            days = duration and math.floor(duration.quantile(np.array([duration_level]))[0] + duration_rounding)
        elif probability not in (None, 1):
            return None
        else:
            start = row.start.rounded_mean
            days = duration and duration.rounded_mean
            if duration and not duration.is_integer:
                days = _estimate_duration(duration, today - start)
        if days is None:
            return ScheduledEvent(row, start, max(start, self._end))
        is_active = start < today and duration and not duration.is_integer
        return ScheduledEvent(row, start, max(start + days, today + 1) if is_active else start + days)
