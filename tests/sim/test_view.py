import pytest

from supplylab.agent.session import Session
from supplylab.scenarios import load, save
from supplylab.scenarios.distributions import build_constant, parse
from supplylab.sim.events import list_open_risks
from tests.builders import build_demand, build_event, build_offer, build_order, build_rule, build_scenario, build_stock
from tests.sim.helpers import get_journal_rows, simulate_scenario


def build_view_on_day(day, seed=0, **tables):
    session = Session(build_scenario(**tables), seed)
    if day:
        session.advance(day)
    return session.view()


def test_view_is_independent_of_the_future():
    present = {
        "offers": [build_offer(lead_time=5)],
        "rules": [build_rule(order_up_to=5)],
        "forecast": [build_demand(2)],
    }
    future = {
        "warmup": 6,
        "orders": [build_order(9, placed=3)],
        "demand": [build_demand(7, start=3)],
        "events": [build_event("acme", "closed", 5, days=3, notice=1)],
    }
    assert build_view_on_day(3, **present, **future) == build_view_on_day(3, **present)


def test_view_contains_orders_placed_before_today():
    view = build_view_on_day(
        3, stock=[build_stock(1)], orders=[build_order(4, placed=2), build_order(1, "today", placed=3)]
    )
    assert [(row.id, row.quantity, row.shipped) for row in view.orders] == [("o1", 4, 1)]
    assert [(row.day, row.quantity) for row in view.history] == [(2, 4)]


def test_view_reports_the_mean_of_a_sampled_lead_time():
    tables = {"offers": [build_offer(lead_time="uniform(2, 8)")], "rules": [build_rule(order_up_to=5)]}
    assert {build_view_on_day(1, seed, **tables).inbound[0].day for seed in range(8)} == {5}


def test_view_reveals_a_sampled_duration_only_after_the_event_ends():
    events = [build_event("shop", "closed", 1, days="uniform(3, 6)")]
    assert build_view_on_day(3, events=events).events[0].days == parse("uniform(3, 6)")
    (end_day,) = get_journal_rows(simulate_scenario(events=events), "event_ended", "day")[0]
    assert build_view_on_day(7, events=events).events[0].days == build_constant(end_day - 1)


def test_view_lists_an_uncertain_event_as_a_risk_until_announced():
    events = [build_event("shop", "closed", 5, probability=1, notice=2)]
    views = [build_view_on_day(day, events=events) for day in (2, 3)]
    assert [(len(view.risks), len(view.events)) for view in views] == [(1, 0), (0, 1)]


@pytest.mark.parametrize(("effect", "value"), [("loss", 0.5), ("closed", None)])
def test_realized_risk_is_no_longer_open(effect, value):
    risk = build_event("shop", effect, "uniform(1, 8)", value=value, probability=0.5)
    tables = {"risks": [risk], "events": [build_event("shop", effect, 3, value=value)]}
    assert [len(list_open_risks(build_view_on_day(day, **tables))) for day in (2, 3)] == [1, 0]


@pytest.mark.parametrize("day", [0, 4])
@pytest.mark.parametrize(
    "tables",
    [
        {"risks": [build_event("shop", "loss", 2, value=1, probability=0.5)]},
        {"demand": [build_demand(1)], "forecast": [], "events": [build_event("ann", "demand", 0, value=2)]},
        {"events": [build_event("shop", "closed", "uniform(11, 12)", notice=20)]},
    ],
    ids=["a past risk", "a surge with no forecast", "an event sampled to start after the end"],
)
def test_saved_view_round_trips(tmp_path, day, tables):
    view = build_view_on_day(day, name="shop", **tables)
    save(view, tmp_path / "view.yaml")
    assert load(tmp_path / "view.yaml").model_dump() == view.model_dump()
