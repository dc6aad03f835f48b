"""The operations that buy, make and move items."""

import pytest

from tests.builders import (
    TWO_WHEEL_BOM,
    build_event,
    build_lane,
    build_line,
    build_offer,
    build_routing,
    build_run,
    build_stock,
)
from tests.sim.helpers import get_journal_rows, get_refusal, start_session

PRODUCTION_TABLES = {
    "bom": TWO_WHEEL_BOM,
    "lines": [build_line()],
    "routings": [build_routing(unit_cost=2, setup_cost=5)],
}


def test_buy_returns_arrival_day_and_cost():
    session = start_session(offers=[build_offer(lead_time=3, unit_cost=2, order_cost=5)])
    receipt = session.call("buy", item="bike", quantity=4, by=3)
    outcome = session.finish()
    assert (receipt["day"], receipt["cost"], outcome.cash_spent) == (3, 13, 13)
    assert get_journal_rows(outcome, "received") == [(3, 4)]


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ({"item": "bkie"}, "did you mean 'bike'?"),
        ({"item": "oil"}, "nobody sells oil"),
        ({"site": "depot"}, "bike is sold by acme to shop, zenith to shop"),
        ({"supplier": None}, "say which supplier: acme, zenith"),
        ({"quantity": 4}, "minimum order for bike: 8 would work"),
        ({"quantity": 9}, "packs of 4 for bike: 12 would work"),
        ({"quantity": 8.5}, "whole units: 9 would work"),
        ({"quantity": 24}, "can take 20 more bike this week; the next starts on day 7"),
        ({"quantity": -1}, "`quantity` -1 must be above 0"),
        ({"by": 2}, "but on day 5; zenith can"),
        ({"quantiy": 8}, "did you mean 'quantity'?"),
    ],
)
def test_buy_refuses_invalid_arguments(arguments, expected_message):
    session = start_session(
        offers=[
            build_offer(lead_time=5, min_quantity=8, pack_size=4, weekly_capacity=22),
            build_offer(supplier="zenith"),
        ]
    )
    assert expected_message in get_refusal(
        session, "buy", **{"item": "bike", "quantity": 8, "supplier": "acme"} | arguments
    )


@pytest.mark.parametrize(("days", "expected_message"), [(4, "again on day 4"), (None, "stay closed to the end")])
def test_buy_refusal_gives_reopening_day_of_closed_supplier(days, expected_message):
    session = start_session(offers=[build_offer()], events=[build_event("acme", "closed", 0, days)])
    assert expected_message in get_refusal(session, "buy", item="bike", quantity=1)


@pytest.mark.parametrize(("notice", "day"), [(0, 3), (2, 6)])
def test_buy_arrival_day_includes_only_announced_events(notice, day):
    session = start_session(
        offers=[build_offer(lead_time=3)], events=[build_event("acme", "closed", 2, days=4, notice=notice)]
    )
    assert session.call("buy", item="bike", quantity=1)["day"] == day


def test_make_finishes_on_estimated_day():
    session = start_session(**PRODUCTION_TABLES, stock=[build_stock(99, "wheel")], runs=[build_run(6)])
    assert "cannot finish 20 by day 1: 10 can be ready then, and all by day 3" in get_refusal(
        session, "make", item="bike", quantity=20, by=1
    )
    receipt = session.call("make", item="bike", quantity=20, by=3)
    assert (receipt["day"], receipt["cost"]) == (3, 45)
    assert get_journal_rows(session.finish(), "made")[-1] == (3, 2)


def test_make_without_components_is_refused_only_with_deadline():
    session = start_session(**PRODUCTION_TABLES, stock=[build_stock(4, "wheel")])
    assert "it needs 6 more wheel at shop" in get_refusal(session, "make", item="bike", quantity=5, by=9)
    assert session.call("make", item="bike", quantity=5)["day"] is None
    assert get_journal_rows(session.finish(), "made") == [(0, 2)]


def test_make_refuses_item_without_routing():
    assert "no line makes wheel" in get_refusal(start_session(**PRODUCTION_TABLES), "make", item="wheel", quantity=1)


def test_move_respects_lane_capacity_and_stock():
    session = start_session(
        stock=[build_stock(9, site="depot")], lanes=[build_lane(lead_time=2, capacity=4, unit_cost=1)]
    )
    arguments = {"item": "bike", "origin": "depot", "destination": "shop"}
    assert "4 can be ready then, and all by day 3" in get_refusal(session, "move", **arguments, quantity=6, by=2)
    assert "depot needs 3 more" in get_refusal(session, "move", **arguments, quantity=12, by=9)
    assert "no lane runs from shop to shop; it can be reached from depot by truck" in get_refusal(
        session, "move", **arguments | {"origin": "shop"}, quantity=1
    )
    receipt = session.call("move", **arguments, quantity=6)
    assert (receipt["day"], receipt["cost"]) == (3, 6)
    assert get_journal_rows(session.finish(), "received") == [(2, 4), (3, 2)]


def test_expedite_moves_work_order_to_front():
    session = start_session(lines=[build_line()], routings=[build_routing()], runs=[build_run(8), build_run(8)])
    assert "`get_work` lists" in get_refusal(session, "expedite", number=3)
    session.call("expedite", number=2)
    assert get_journal_rows(session.finish(), "made", "day number") == [(0, 2), (1, 1)]


def test_buy_and_make_refusals_suggest_each_other():
    session = start_session(lines=[build_line()], routings=[build_routing()], offers=[build_offer(item="wheel")])
    assert get_refusal(session, "buy", item="bike", quantity=1) == "nobody sells bike; `make` it on bench"
    assert get_refusal(session, "make", item="wheel", quantity=1) == "no line makes wheel; `buy` it"
