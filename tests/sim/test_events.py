from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supplylab.scenarios import load
from supplylab.scenarios.calendars import WorkCalendar
from supplylab.scenarios.tables import Calendar, Event
from supplylab.sim.events import ScheduledEvent, TargetEvents, Timeline
from supplylab.sim.random_streams import RandomSampler
from tests.builders import build_event, build_scenario


def test_timeline_samples_an_event_with_its_probability():
    scenario = load(build_scenario(events=[build_event("shop", "closed", 1, probability=0.25)]))
    count = sum(len(Timeline(scenario, RandomSampler(0, replication)).scheduled_events) for replication in range(1200))
    assert count == pytest.approx(300, abs=60)  # four standard errors


def test_timeline_samples_risks_only_in_a_dry_run():
    scenario = load(build_scenario(risks=[build_event("shop", "closed", 3, probability=1)]))
    assert [
        len(Timeline(scenario, RandomSampler(is_dry_run=is_dry_run)).scheduled_events) for is_dry_run in (False, True)
    ] == [0, 1]


def build_office_calendar(holidays):
    return WorkCalendar(Calendar(id="office", holidays=holidays), date(2027, 1, 8))  # day 0 is a Friday


def build_scheduled_event(effect, value, start, days, item=None):
    row = Event(target="acme", effect=effect, value=value, start=start, days=days, item=item)
    return ScheduledEvent(row, start, start + days)


@st.composite
def generate_event(draw):
    effect = draw(st.sampled_from(["closed", "delay", "capacity", "cost"]))
    value = None if effect == "closed" else draw(st.integers(0, 5) if effect == "delay" else st.floats(0, 3))
    start, days = draw(st.integers(0, 25)), draw(st.integers(1, 10))
    return build_scheduled_event(effect, value, start, days, draw(st.sampled_from([None, "bike", "wheel"])))


EVENTS = st.lists(generate_event(), max_size=6).map(TargetEvents)
CALENDARS = st.none() | st.lists(st.integers(0, 30), max_size=4).map(build_office_calendar)
DAY_RANGES = st.builds(lambda start, count: range(start, start + count), st.integers(0, 10), st.integers(1, 25))


@given(EVENTS, CALENDARS, DAY_RANGES, st.integers(0, 6))
def test_compute_arrival_days_equals_the_scalar_form(events, calendar, days, lead_days):
    expected = [events.compute_arrival_day(day, lead_days, calendar, "bike") for day in days]
    assert events.compute_arrival_days(days, lead_days, calendar, "bike").tolist() == expected


@given(EVENTS, CALENDARS, DAY_RANGES, st.sampled_from([None, "bike"]))
def test_capacity_factors_and_open_mask_equal_their_scalar_forms(events, calendar, days, item):
    expected_factors = [events.get_capacity_factor(day, calendar, item) for day in days]
    assert events.compute_capacity_factors(days, calendar, item).tolist() == expected_factors
    expected_mask = [events.is_open(day, calendar, item) for day in days]
    assert events.compute_open_mask(days, calendar, item).tolist() == expected_mask


def test_compute_arrival_day_applies_lead_time_then_delay_then_closure():
    # One working day after Friday is Monday (3). A delay of 5 days gives Saturday (8), which rolls to Monday (10).
    delay, closure = build_scheduled_event("delay", 5, 0, 1), build_scheduled_event("closed", None, 10, 2)
    calendar = build_office_calendar([])
    assert TargetEvents([delay]).compute_arrival_day(0, 1, calendar, "bike") == 10
    assert TargetEvents([delay, closure]).compute_arrival_day(0, 1, calendar, "bike") == 12
