"""The operations that reserve, ship, cancel and notify."""

import pytest

from tests.builders import (
    TWO_WHEEL_BOM,
    build_customer,
    build_event,
    build_inbound,
    build_lane,
    build_line,
    build_offer,
    build_order,
    build_routing,
    build_stock,
)
from tests.sim.helpers import get_journal_rows, get_refusal, start_session

TWO_LANES = {
    "customers": [build_customer(site=None)],
    "lanes": [
        build_lane("shop", "ann", "air", lead_time=1, unit_cost=4),
        build_lane("shop", "ann", "sea", lead_time=5, unit_cost=1),
    ],
}


def test_reserve_restricts_stock_to_its_order():
    session = start_session(stock=[build_stock(5)], orders=[build_order(5, "urgent"), build_order(3, "later", due=9)])
    session.call("reserve", order="later")
    assert get_journal_rows(session.finish(), "shipped", "day order quantity") == [(0, "urgent", 2), (2, "later", 3)]


@pytest.mark.parametrize(
    ("tool", "arguments", "expected_message"),
    [
        ("reserve", {}, "only 0 wheel at shop are on hand"),
        ("reserve", {"quantity": 1}, "say which item the quantity is for: bike, wheel"),
        ("reserve", {"item": "oil"}, "it has bike, wheel"),
        ("reserve", {"item": "bike", "quantity": 4}, "only 3 bike of o1 are open"),
        ("ship", {"order": "o11"}, "did you mean 'o1'?"),
        ("ship", {"day": 10}, "on days 0 to 9"),
        ("ship", {"day": 1}, "at most 7 days early; it can leave on day 2"),
        ("ship", {"day": 4}, "nothing can leave shop on day 4; it can on day 6"),
        ("ship", {"day": 3, "site": "depot"}, "it can be reached from shop"),
        ("ship", {"day": 3, "by": 9}, "only 0 wheel can leave on day 3; `get_shipping_options`"),
        ("ship", {"day": 3, "by": 2, "item": "bike"}, "it would arrive on day 3"),
        ("notify", {"order": "o11"}, "did you mean 'o1'?"),
    ],
)
def test_order_operations_refuse_invalid_arguments(tool, arguments, expected_message):
    session = start_session(
        stock=[build_stock(5)],
        orders=[build_order(3, due=9), build_order(1, item="wheel", due=9)],
        events=[build_event("shop", "closed", 4, days=2, notice=9)],
    )
    assert expected_message in get_refusal(session, tool, **{"order": "o1"} | arguments)


def test_ship_takes_precedence_over_shipping_rule():
    session = start_session(stock=[build_stock(3)], orders=[build_order(3), build_order(2, "routine", priority=9)])
    session.call("ship", order="routine")
    assert "already booked; `cancel` frees it" in get_refusal(session, "ship", order="routine")
    assert get_journal_rows(session.finish(), "shipped", "order quantity") == [("routine", 2), ("o1", 1)]


def test_shipping_rule_skips_booked_quantity():
    session = start_session(stock=[build_stock(5)], orders=[build_order(5)])
    session.call("ship", order="o1", quantity=2, day=4)
    assert get_journal_rows(session.finish(), "shipped") == [(0, 3), (4, 2)]


def test_ship_sends_available_stock_and_journals_shortfall():
    session = start_session(stock=[build_stock(2)], inbound=[build_inbound(3, 4)], orders=[build_order(5)])
    assert "only 2 bike can leave on day 0" in session.call("ship", order="o1")["message"]
    outcome = session.finish()
    assert (get_journal_rows(outcome, "shipped"), get_journal_rows(outcome, "short")) == ([(0, 2), (4, 3)], [(0, 3)])


@pytest.mark.parametrize(("surcharge", "day", "cost"), [(2, 5, 4), (10, 1, 8)])
def test_ship_chooses_and_prices_lane_with_announced_surcharges(surcharge, day, cost):
    events = [build_event("sea", "cost", 0, value=surcharge)]
    session = start_session(**TWO_LANES, stock=[build_stock(2)], orders=[build_order(2, due=6)], events=events)
    receipt = session.call("ship", order="o1")
    assert (receipt["day"], receipt["cost"], session.finish().cost) == (day, cost, cost)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("make", {"item": "bike", "quantity": 2}),
        ("move", {"item": "bike", "quantity": 2, "origin": "depot", "destination": "shop"}),
        ("reserve", {"order": "o1"}),
        ("ship", {"order": "o1", "day": 5}),
    ],
)
def test_cancel_reverts_unstarted_work(tool, arguments):
    session = start_session(
        bom=TWO_WHEEL_BOM,
        lines=[build_line()],
        routings=[build_routing()],
        lanes=[build_lane()],
        stock=[build_stock(2)],
        orders=[build_order(2)],
    )
    before = session.call("get_stock"), session.call("get_orders")
    (number,) = session.call(tool, **arguments)["numbers"]
    session.call("cancel", number=number)
    assert (session.call("get_stock"), session.call("get_orders")) == before
    assert session.call("get_work") == []
    assert session.finish().fill_rate == 1


def test_cancel_refuses_purchase_order():
    session = start_session(offers=[build_offer(lead_time=2)])
    (number,) = session.call("buy", item="bike", quantity=1)["numbers"]
    assert "`get_work` lists what can" in get_refusal(session, "cancel", number=number)


@pytest.mark.parametrize(
    ("rule", "expected_orders"), [("priority", ["vip"]), ("earliest_due", ["soon"]), ("booked_only", [])]
)
def test_set_shipping_rule_changes_allocation_order(rule, expected_orders):
    session = start_session(
        inbound=[build_inbound(1, 2)], orders=[build_order(1, "vip", due=5), build_order(1, "soon", due=3, priority=2)]
    )
    session.advance()
    session.call("set_shipping_rule", rule=rule)
    assert [id for (id,) in get_journal_rows(session.finish(), "shipped", "order")] == expected_orders


def test_notify_fills_in_quantities_and_days():
    session = start_session(**TWO_LANES, stock=[build_stock(2)], orders=[build_order(9, due=6)])
    session.advance()
    session.call("ship", order="o1", quantity=3, mode="air", day=4)
    assert session.call("notify", order="o1", message="Sorry.")["message"] == (
        "ann was told: o1: 2 bike have left, to arrive on day 5; "
        "3 bike are booked to leave on day 4 and arrive on day 5; 4 bike have no date yet. Sorry."
    )


def test_notify_projects_arrival_of_unbooked_quantity():
    session = start_session(
        **TWO_LANES, stock=[build_stock(2)], inbound=[build_inbound(4, 2)], orders=[build_order(6, due=7)]
    )
    session.advance()
    assert session.call("notify", order="o1")["message"] == (
        "ann was told: o1: 2 bike have left, to arrive on day 5; 4 bike are expected by day 7."
    )


@pytest.mark.parametrize("message", ["It comes in one express shipment.", "No one forgot you. Have a nice day."])
def test_notify_accepts_message_without_quantity_or_date(message):
    assert message in start_session(orders=[build_order(2)]).call("notify", order="o1", message=message)["message"]


@pytest.mark.parametrize(
    "message", ["One is missing.", "One bike shipment.", "One day delivery.", "Two shipments of six."]
)
def test_notify_refuses_message_with_quantity_or_date(message):
    assert "out of the message" in get_refusal(
        start_session(orders=[build_order(2)]), "notify", order="o1", message=message
    )


@pytest.mark.parametrize(
    ("by", "expected_message"),
    [
        (9, "leaving shop by sea on day 4 would work"),
        (6, "leaving shop by air on day 5 would work"),
        (3, "`get_shipping_options` lists the lanes"),
    ],
)
def test_ship_refusal_suggests_on_time_lane(by, expected_message):
    session = start_session(
        **TWO_LANES, stock=[build_stock(2)], inbound=[build_inbound(3, 3)], orders=[build_order(5, due=6)]
    )
    session.call("reserve", order="o1", quantity=2)
    assert get_refusal(session, "ship", order="o1", by=by).endswith(
        f"only 2 bike can leave on day 0; {expected_message}"
    )


@pytest.mark.parametrize("tool", ["ship", "reserve", "notify"])
def test_refusal_distinguishes_closed_order_but_hides_future_order(tool):
    orders = [build_order(5), build_order(1, "o2", due=9), build_order(1, "o3", placed=2)]
    session = start_session(customers=[build_customer(patience=1)], stock=[build_stock(2)], orders=orders)
    session.advance(2)
    assert get_refusal(session, tool, order="o1") == "o1 is no longer open: 2 bike delivered by day 0, 3 bike lost"
    assert get_refusal(session, tool, order="o3") == get_refusal(session, tool, order="o4").replace("o4", "o3")
