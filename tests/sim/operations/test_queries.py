"""The read-only tools."""

import pytest

from supplylab.agent.tools import QUERIES
from tests.builders import (
    TWO_WHEEL_BOM,
    build_customer,
    build_demand,
    build_event,
    build_inbound,
    build_lane,
    build_line,
    build_offer,
    build_order,
    build_routing,
    build_rule,
    build_run,
    build_stock,
)
from tests.sim.helpers import get_refusal, start_session


@pytest.fixture
def session():
    return start_session(
        stock=[build_stock(5), build_stock(40, "wheel")],
        inbound=[build_inbound(4, 2, source="acme")],
        offers=[build_offer(lead_time=3, unit_cost=2, pack_size=4, weekly_capacity=10)],
        bom=TWO_WHEEL_BOM,
        lines=[build_line()],
        routings=[build_routing(0.5, setup_hours=1, lead_time=5)],
        runs=[build_run(20)],
        lanes=[build_lane(lead_time=2, unit_cost=3, shipment_cost=10)],
        orders=[build_order(1, "later", item="wheel", due=9), build_order(6, due=1)],
        demand=[build_demand(1)],
        forecast=[build_demand(2), build_demand(1, item="oil", days=1)],
        events=[build_event("truck", "closed", 0, days=2), build_event("acme", "cost", 1, value=3)],
        risks=[build_event("shop", "closed", "uniform(1, 4)", probability=0.5)],
    )


def select_columns(rows, names):
    return [tuple(row[name] for name in names.split()) for row in rows]


def test_get_orders_sorts_by_due_day(session):
    session.call("reserve", order="o1", quantity=2)
    session.call("ship", order="o1", quantity=3)
    rows = session.call("get_orders")
    assert select_columns(rows, "order open reserved booked late_cost") == [("o1", 6, 2, 3, 1), ("later", 1, 0, 0, 1)]
    assert session.call("get_orders", limit=1) == session.call("get_orders", item="bike") == rows[:1]


def test_get_stock_reports_inventory_position(session):
    rows = session.call("get_stock", site="shop")
    assert select_columns(rows, "item on_hand inbound position") == [
        ("bike", 5, 4, 5 + 4 + 20 - 6),
        ("wheel", 40, 0, -1),
    ]


def test_get_projected_stock_follows_forecast(session):
    rows = session.call("get_projected_stock", item="bike", days=6)
    shortfalls = [(0, 0, 0), (0, 0, 5), (4, 0, 3), (0, 0, 5), (0, 0, 7)]
    assert select_columns(rows, "received on_hand past_due") == [*shortfalls, (14, 5, 0)]


def test_get_item_lists_components_and_routings(session):
    details = session.call("get_item", item="bike")
    assert details["components"] == {"wheel": 2}
    assert select_columns(details["made_on"], "line site hours_per_unit setup_hours lead_time") == [
        ("bench", "shop", 0.5, 1, 5)
    ]


def test_get_offers_shows_current_price_and_remaining_capacity(session):
    assert select_columns(session.call("get_offers"), "unit_cost most_today arrival") == [(2, 8, 3)]
    session.call("buy", item="bike", quantity=4)
    session.advance()
    assert select_columns(session.call("get_offers", supplier="acme"), "unit_cost most_today arrival") == [(6, 4, 4)]


def test_get_line_hours_extends_past_last_day_only_if_ongoing(session):
    assert [row["free_hours"] for row in session.call("get_line_hours", days=12)] == [0, 5] + [8] * 10
    assert len(start_session(lines=[build_line()]).call("get_line_hours", days=12)) == 10


def test_get_shipping_options_waits_for_closed_lane(session):
    rows = session.call("get_shipping_options", destination="shop", item="bike", quantity=4)
    assert select_columns(rows, "site mode leaves arrival freight") == [("depot", "truck", 2, 4, 22)]
    assert "today is day 0" in get_refusal(session, "get_shipping_options", destination="ann", item="bike", day=-1)


def test_get_work_lists_every_kind(session):
    session.call("move", item="bike", quantity=1, origin="depot", destination="shop")
    session.call("ship", order="o1", day=1)
    session.call("reserve", order="later")
    assert select_columns(session.call("get_work"), "number kind quantity via day") == [
        (1, "inbound", 4, "acme", 2),
        (2, "run", 20, "bench", None),  # one of its 40 wheels is reserved
        (3, "transfer", 1, "truck from depot", None),
        (4, "shipment", 6, "o1", 1),
        (5, "reservation", 1, "later", None),
    ]


def test_get_work_keeps_finish_day_during_partial_arrivals():
    session = start_session(lines=[build_line()], routings=[build_routing(lead_time=2)])
    assert session.call("make", item="bike", quantity=20)["day"] == 2 + 2  # 8, 8 and 4 a day
    session.advance()
    assert select_columns(session.call("get_work"), "kind quantity day") == [("inbound", 8, 2), ("run", 12, 4)]


def test_get_work_dates_transfers_and_deliveries():
    session = start_session(
        customers=[build_customer(site=None)],
        lanes=[build_lane(lead_time=2), build_lane("shop", "ann", lead_time=3)],
        stock=[build_stock(2), build_stock(5, site="depot")],
        orders=[build_order(2)],
    )
    session.advance()
    session.call("move", item="bike", quantity=5, origin="depot", destination="shop")
    assert select_columns(session.call("get_work", item="bike"), "number kind quantity via day") == [
        (None, "delivery", 2, "o1", 3),
        (1, "transfer", 5, "truck from depot", 1 + 2),
    ]


def test_get_projected_stock_is_prefix_of_longer_projection():
    session = start_session(
        days=60, stock=[build_stock(500)], demand=[build_demand(100, every=30), build_demand(0.3, start=1)]
    )
    assert (
        session.call("get_projected_stock", item="bike", days=3)
        == (session.call("get_projected_stock", item="bike", days=60)[:3])
    )


def test_get_rules_filters_by_item():
    session = start_session(offers=[build_offer()], rules=[build_rule(order_up_to=3)])
    assert [len(session.call("get_rules", item=item)) for item in ("bike", "wheel")] == [1, 0]


def test_get_forecast_omits_past_rows(session):
    session.advance()
    assert select_columns(session.call("get_forecast"), "item daily") == [("bike", 2)]


def test_get_events_drops_ended_events_and_updates_risk_probability(session):
    assert select_columns(session.call("get_events"), "target probability") == [("truck", None), ("shop", 0.5)]
    session.advance(2)
    # Half of its days have passed: 0.25 / (0.5 + 0.25).
    assert select_columns(session.call("get_events"), "target probability") == [("acme", None), ("shop", 0.333)]


@pytest.mark.parametrize("name", QUERIES)
def test_query_changes_nothing_and_refuses_unknown_item(session, name):
    parameters = QUERIES[name].parameters.model_fields
    arguments = {key: value for key, value in {"item": "bike", "destination": "ann"}.items() if key in parameters}
    view_before = session.view()
    session.call(name, **arguments)
    assert session.view() == view_before
    if "item" in parameters:
        assert "did you mean 'bike'?" in get_refusal(session, name, **arguments | {"item": "bkie"})
