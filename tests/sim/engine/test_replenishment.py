import pytest

from tests.builders import (
    TWO_WHEEL_BOM,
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
from tests.sim.helpers import get_journal_rows, simulate_scenario


def simulate_purchases(on_hand, terms, **columns):
    return get_journal_rows(
        simulate_scenario(stock=[build_stock(on_hand)], offers=[build_offer(**terms)], rules=[build_rule(**columns)]),
        "purchased",
    )


@pytest.mark.parametrize(
    ("on_hand", "columns", "expected"),
    [
        (5, {"reorder_point": 5, "order_up_to": 12}, [(0, 7)]),
        (6, {"reorder_point": 5, "order_up_to": 12}, []),
        (12, {"order_up_to": 12}, []),
        (2, {"reorder_point": 10, "quantity": 4}, [(0, 12)]),
        (3, {"reorder_point": 10, "quantity": 4}, [(0, 8)]),
        (0, {"order_up_to": 10, "max_order": 4}, [(0, 4), (1, 4), (2, 2)]),
        (0, {"order_up_to": 10, "max_order": 4, "review_days": 3}, [(0, 4), (3, 4), (6, 2)]),
    ],
)
def test_rule_order_quantity(on_hand, columns, expected):
    assert simulate_purchases(on_hand, {"lead_time": 5}, **columns) == expected


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ({"min_quantity": 25}, [(0, 25)]),
        ({"pack_size": 4}, [(0, 12)]),
        ({"pack_size": 4, "min_quantity": 13}, [(0, 16)]),
        ({"pack_size": 4, "weekly_capacity": 9}, [(0, 8), (7, 4)]),
        ({"min_quantity": 8, "weekly_capacity": 7}, []),
    ],
)
def test_rule_purchase_meets_the_supplier_terms(terms, expected):
    assert simulate_purchases(0, terms, order_up_to=10) == expected


def test_position_includes_open_supply_and_commitments():
    outcome = simulate_scenario(
        days=1,
        stock=[build_stock(10, "wheel")],
        inbound=[build_inbound(7, 5, item="wheel")],
        orders=[build_order(3, item="wheel", due=9)],
        bom=TWO_WHEEL_BOM,
        lines=[build_line()],
        routings=[build_routing()],
        runs=[build_run(2)],
        lanes=[build_lane("shop", "depot")],
        transfers=[build_transfer(1, "wheel", origin="shop", destination="depot")],
        offers=[build_offer(item="wheel")],
        rules=[build_rule(item="wheel", order_up_to=20)],
    )
    assert get_journal_rows(outcome, "purchased") == [(0, 20 - (10 + 7 - 3 - 2 * 2 - 1))]


def test_horizon_excludes_later_orders_and_arrivals():
    outcome = simulate_scenario(
        offers=[build_offer()],
        rules=[build_rule(order_up_to=0, horizon=2)],
        orders=[build_order(5, due=6)],
        inbound=[build_inbound(5, 9)],
    )
    assert get_journal_rows(outcome, "purchased") == [(4, 5)]


@pytest.mark.parametrize(("mode", "arrival"), [(None, 4), ("air", 1)])
def test_rule_transfer_uses_its_mode_or_the_lowest_cost_lane(mode, arrival):
    outcome = simulate_scenario(
        stock=[build_stock(5, site="depot")],
        lanes=[build_lane(mode="air", lead_time=1, unit_cost=9), build_lane(lead_time=4, unit_cost=1)],
        rules=[build_rule("depot", order_up_to=5, mode=mode)],
    )
    assert get_journal_rows(outcome, "received") == [(arrival, 5)]


def test_rules_in_a_supply_cycle_order_once_per_day():
    rules = [build_rule("depot", order_up_to=1), build_rule("shop", site="depot", order_up_to=1)]
    outcome = simulate_scenario(days=1, lanes=[build_lane(), build_lane("shop", "depot")], rules=rules)
    assert get_journal_rows(outcome, "transfer_queued", "site quantity") == [("depot", 1), ("shop", 2)]
