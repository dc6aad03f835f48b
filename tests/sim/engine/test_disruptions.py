import pytest

from tests.builders import (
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
    build_transfer,
)
from tests.sim.helpers import get_journal_rows, simulate_scenario, start_session

UNIT_DEMAND = {
    "days": 6,
    "demand": [build_demand(1)],
    "rules": [build_rule(order_up_to=20)],
    "stock": [build_stock(19)],
}


def test_closed_supplier_rejects_orders_and_delivers_on_reopening():
    outcome = simulate_scenario(
        **UNIT_DEMAND, offers=[build_offer(lead_time=1)], events=[build_event("acme", "closed", 2, days=2)]
    )
    assert get_journal_rows(outcome, "purchased") == [(0, 1), (1, 1), (4, 3), (5, 1)]
    assert get_journal_rows(outcome, "received") == [(1, 1), (4, 1), (5, 3)]


def test_inbound_shipment_waits_for_consecutive_closures_of_its_only_supplier():
    events = [build_event("acme", "closed", 1, days=2), build_event("acme", "closed", 3, days=2)]
    assert get_journal_rows(
        simulate_scenario(offers=[build_offer()], inbound=[build_inbound(5, 2)], events=events), "received"
    ) == [(5, 5)]


def test_closed_mode_holds_shipments_in_transit_and_queued_transfers():
    outcome = simulate_scenario(
        stock=[build_stock(9, site="depot")],
        lanes=[build_lane(lead_time=2, capacity=5)],
        transfers=[build_transfer(9)],
        events=[build_event("truck", "closed", 1, days=3)],
    )
    assert get_journal_rows(outcome, "received") == [(4, 5), (6, 4)]


def test_closed_site_receives_but_does_not_produce_or_ship():
    outcome = simulate_scenario(
        inbound=[build_inbound(2, 1)],
        lines=[build_line()],
        routings=[build_routing()],
        runs=[build_run(1)],
        orders=[build_order(3)],
        events=[build_event("shop", "closed", 0, days=3)],
    )
    assert get_journal_rows(outcome, "received") == [(1, 2), (3, 1)]
    assert get_journal_rows(outcome, "shipped") == [(3, 3)]


def test_delays_add_and_apply_by_order_day():
    events = [build_event("acme", "delay", 0, days=2, value=1), build_event("acme", "delay", 1, days=1, value=2)]
    outcome = simulate_scenario(**UNIT_DEMAND, offers=[build_offer(lead_time=1)], events=events)
    arrival_by_number = dict(get_journal_rows(outcome, "received", "number day"))
    assert [arrival_by_number[number] for number in (1, 2, 3)] == [0 + 1 + 1, 1 + 1 + 3, 2 + 1]


def test_cost_factors_multiply():
    events = [build_event("acme", "cost", 1, days=2, value=2), build_event("acme", "cost", 2, days=2, value=3)]
    outcome = simulate_scenario(**UNIT_DEMAND, offers=[build_offer(unit_cost=1)], events=events)
    assert [cost for (cost,) in get_journal_rows(outcome, "purchased", "cost")] == [1, 2, 6, 3, 1, 1]


@pytest.mark.parametrize(
    ("effect", "value", "made"),
    [
        ("closed", None, [(0, 8, 8), (2, 8, 8)]),
        ("capacity", 0.5, [(0, 8, 8), (1, 4, 4), (2, 4, 4)]),
        ("cost", 3, [(0, 8, 8), (1, 8, 24)]),
    ],
)
def test_line_event_changes_output_or_cost(effect, value, made):
    events = [build_event("bench", effect, 1, days=1, value=value)]
    outcome = simulate_scenario(
        lines=[build_line()], routings=[build_routing(unit_cost=1)], runs=[build_run(16)], events=events
    )
    assert get_journal_rows(outcome, "made", "day quantity cost") == made


@pytest.mark.parametrize(
    ("effect", "value", "received", "freight"),
    [("capacity", 0.5, [(0, 2), (1, 4)], 6), ("cost", 2, [(0, 4), (1, 2)], 10), ("delay", 3, [(1, 2), (3, 4)], 6)],
)
def test_mode_event_changes_receipts_or_freight(effect, value, received, freight):
    outcome = simulate_scenario(
        stock=[build_stock(6, site="depot")],
        lanes=[build_lane(capacity=4, unit_cost=1)],
        transfers=[build_transfer(6)],
        events=[build_event("truck", effect, 0, days=1, value=value)],
    )
    assert (get_journal_rows(outcome, "received"), outcome.costs["transport"]) == (received, freight)


def test_capacity_event_scales_weekly_supplier_capacity():
    events = [build_event("acme", "capacity", 0, days=7, value=0.5)]
    outcome = simulate_scenario(
        offers=[build_offer(weekly_capacity=10)], rules=[build_rule(order_up_to=99)], events=events
    )
    assert get_journal_rows(outcome, "purchased") == [(0, 5), (7, 10)]


@pytest.mark.parametrize("target", ["ann", "bike"])
def test_demand_event_scales_demand_but_not_firm_orders(target):
    events = [build_event(target, "demand", 1, days=1, value=3)]
    outcome = simulate_scenario(
        days=3, demand=[build_demand(2, days=3)], orders=[build_order(5, placed=1)], events=events
    )
    assert get_journal_rows(outcome, "order_placed") == [(0, 2), (1, 6), (1, 5), (2, 2)]


def test_loss_applies_once_before_arrivals_and_only_to_its_item():
    outcome = simulate_scenario(
        stock=[build_stock(10), build_stock(10, "wheel"), build_stock(10, site="depot")],
        inbound=[build_inbound(100, 2)],
        events=[build_event("shop", "loss", 2, days=3, value=0.3, item="bike")],
    )
    assert get_journal_rows(outcome, "destroyed", "day site item quantity") == [(2, "shop", "bike", 3)]


def test_loss_destroys_reserved_stock_last():
    session = start_session(
        stock=[build_stock(10)], orders=[build_order(8, due=9)], events=[build_event("shop", "loss", 1, value=0.5)]
    )
    session.call("reserve", order="o1")
    session.advance()
    (level,) = session.call("get_stock")
    assert (level["on_hand"], level["reserved"]) == (5, 5)


def test_event_is_announced_notice_days_before_its_start():
    outcome = simulate_scenario(events=[build_event("shop", "closed", 5, days=2, notice=3)])
    transitions = [(entry.day, entry.kind) for entry in outcome.journal]
    assert transitions == [(2, "event_announced"), (5, "event_began"), (7, "event_ended")]
