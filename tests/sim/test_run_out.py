"""The end of a run, checked against hand calculations. A late unit costs 1 per day, and a lost unit 50."""

import pytest

import supplylab
from supplylab.scenarios import load
from supplylab.scenarios.scenario import RUN_OUT_DAYS
from tests.builders import (
    build_customer,
    build_demand,
    build_event,
    build_lane,
    build_offer,
    build_order,
    build_rule,
    build_scenario,
    build_stock,
)
from tests.sim.helpers import get_journal_rows, simulate_scenario, start_session

# Each order is bought the next morning and arrives 3 days after that, so every unit is 4 days late.
BUY_TO_ORDER = {"offers": [build_offer(lead_time=3, unit_cost=6)], "rules": [build_rule(order_up_to=0)]}


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        ({"orders": [build_order(1, due=50)]}, False),
        ({"demand": [build_demand(1, days=10)]}, False),
        ({"demand": [build_demand(1, days=10, due_in=3)]}, False),
        ({"demand": [build_demand(1, start=1, days=10)]}, True),
        ({"demand": [build_demand(1)]}, True),
        ({"demand": [build_demand(1, days=5)], "forecast": [build_demand(1)]}, True),
        ({"ongoing": True}, True),
    ],
)
def test_scenario_is_ongoing_if_a_row_passes_the_last_day(tables, expected):
    assert load(build_scenario(**tables)).is_ongoing is expected
    assert start_session(**tables).view().is_ongoing is expected
    assert f"It is {'ongoing' if expected else 'finite'}" in " ".join(supplylab.check(build_scenario(**tables)).summary)


def test_ongoing_scenario_delivers_backorders_after_the_last_day():
    outcome = simulate_scenario(**BUY_TO_ORDER, demand=[build_demand(10)])
    assert (outcome.fill_rate, outcome.delivered, outcome.lateness) == (0, 1, 4)
    # 90 units are bought in the scored days. At the close 30 are inbound and 40 are backordered.
    assert {kind: cost for kind, cost in outcome.costs.items() if cost} == {
        "purchase": 90 * 6,
        "lateness": 100 * 4,
        "stock_change": (40 - 30) * 6,
    }
    assert outcome.closing_stock == 30 * 6
    assert outcome.journal[-1].day == 13
    assert sum(entry.cost for entry in outcome.journal) == outcome.cost


def test_finite_scenario_loses_backorders_on_the_last_day():
    outcome = simulate_scenario(**BUY_TO_ORDER, demand=[build_demand(10, days=10)])
    assert (outcome.delivered, outcome.costs["shortage"]) == (0.6, 40 * 50)
    assert outcome.journal[-1].day == 9


def test_unit_lost_in_the_run_out_is_charged_shortage_but_not_stock_change():
    outcome = simulate_scenario(
        demand=[build_demand(10)], customers=[build_customer(patience=2)], offers=[build_offer(unit_cost=6)]
    )
    assert (outcome.costs["shortage"], outcome.costs["lateness"]) == (100 * 50, 100 * 2)
    assert outcome.costs["stock_change"] == 0
    assert outcome.journal[-1].day == 11


def test_run_out_is_limited_to_run_out_days():
    outcome = simulate_scenario(days=1, demand=[build_demand(10)])
    assert (outcome.delivered, outcome.lateness) == (0, RUN_OUT_DAYS)
    assert outcome.cost == 10 * (50 + RUN_OUT_DAYS)


def test_delivery_in_transit_on_the_last_day_is_charged_once():
    """Ann's 5 units leave on day 9 and arrive 2 days late, while Bob's backorder extends the run."""
    outcome = simulate_scenario(
        ongoing=True,
        customers=[build_customer(site=None), build_customer("bob", patience=6, late_cost=0, shortage_cost=0)],
        lanes=[build_lane(origin="shop", destination="ann", lead_time=2)],
        stock=[build_stock(5)],
        orders=[build_order(5, placed=9), build_order(1, "o2", customer="bob", item="wheel", due=9)],
    )
    assert (outcome.costs["lateness"], outcome.journal[-1].day) == (5 * 2, 15)


def test_run_out_charges_no_holding_or_freight():
    items = [{"id": "bike"}, {"id": "wheel", "holding_cost": 1}]
    route = {
        "customers": [build_customer(site=None)],
        "lanes": [build_lane(origin="shop", destination="ann", unit_cost=2)],
    }
    outcome = simulate_scenario(
        **BUY_TO_ORDER, **route, items=items, stock=[build_stock(1, "wheel")], demand=[build_demand(10)]
    )
    assert (outcome.costs["holding"], outcome.costs["transport"]) == (10, 60 * 2)
    assert sum(entry.cost for entry in outcome.journal) == pytest.approx(outcome.cost)


def test_event_without_duration_lasts_through_the_run_out():
    outcome = simulate_scenario(**BUY_TO_ORDER, demand=[build_demand(10)], events=[build_event("acme", "closed", 0)])
    assert outcome.delivered == 0


def test_samples_are_independent_of_the_last_day():
    tables = {"demand": [build_demand("poisson(5)")], "offers": [build_offer(lead_time="uniform(40, 60)")]}
    short, long = (simulate_scenario(days=days, rules=[build_rule(order_up_to=0)], **tables) for days in (5, 100))
    for kind in ("order_placed", "received"):
        rows = get_journal_rows(short, kind)
        assert rows[-1][0] >= 40
        assert rows == get_journal_rows(long, kind)[: len(rows)]


def test_session_continues_until_backorders_are_cleared():
    session = start_session(days=3, demand=[build_demand(1)], offers=[build_offer(lead_time=1)])
    assert "The last scored day, 2, is over" in session.answer("advance", {"days": 4})
    assert (session.today, session.finished, session.view().days) == (4, False, 5)
    session.call("buy", item="bike", quantity=3)
    assert (session.advance(100), session.finished) == (5, True)
    assert session.finish().lateness == (5 + 4 + 3) / 3


def test_event_after_the_last_day_is_valid_if_announced_before_it():
    closure = build_event("acme", "closed", 12, notice=5)
    assert load(build_scenario(**BUY_TO_ORDER, demand=[build_demand(1)], events=[closure])).events[0].notice == 5


def test_cost_so_far_includes_holding_and_excludes_stock_change():
    """Two of 20 units leave each day, so the first three days hold 18, 16 and 14, and all ten hold 90."""
    items = [{"id": "bike", "holding_cost": 1, "cost": 7}]
    session = start_session(items=items, stock=[build_stock(20)], demand=[build_demand(2)])
    assert session.answer("advance", {"days": 3}).endswith("before stock_change: 48")
    assert session.answer("advance", {"days": 7}).endswith("before stock_change: 90")
    assert session.finish().cost == 90 + 20 * 7
