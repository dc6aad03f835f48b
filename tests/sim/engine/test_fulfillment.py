import pytest

from tests.builders import build_customer, build_inbound, build_lane, build_order, build_stock
from tests.sim.helpers import get_journal_rows, simulate_scenario

AIR_AND_SEA = [
    build_lane("shop", "ann", "air", lead_time=1, unit_cost=4),
    build_lane("shop", "ann", "sea", lead_time=5, unit_cost=1),
]


def test_lines_ship_by_priority_due_day_placed_day_and_table_order():
    orders = [
        build_order(1, "fifth", priority=2, due=0),
        build_order(1, "third", due=5, placed=1),
        build_order(1, "fourth", due=5, placed=1),
        build_order(1, "second", due=5, placed=0),
        build_order(1, "first", due=4, placed=2),
    ]
    outcome = simulate_scenario(orders=orders, inbound=[build_inbound(2, 3), build_inbound(3, 4)])
    assert [id for (id,) in get_journal_rows(outcome, "shipped", "order")] == [
        "first",
        "second",
        "third",
        "fourth",
        "fifth",
    ]


@pytest.mark.parametrize(("due", "late_cost", "mode"), [(5, 9, "sea"), (3, 1, "sea"), (3, 2, "air")])
def test_chosen_lane_minimizes_freight_plus_late_cost(due, late_cost, mode):
    outcome = simulate_scenario(
        customers=[build_customer(site=None, late_cost=late_cost)],
        lanes=AIR_AND_SEA,
        stock=[build_stock(1)],
        orders=[build_order(1, due=due)],
    )
    assert get_journal_rows(outcome, "shipped", "day note") == [(0, mode)]


def test_lane_choice_ignores_a_shipment_cost_already_paid_today():
    outcome = simulate_scenario(
        customers=[build_customer(site=None)],
        lanes=[build_lane("shop", "ann", "van", shipment_cost=10), build_lane("shop", "ann", "post", unit_cost=2)],
        stock=[build_stock(99)],
        orders=[build_order(1, "small"), build_order(6, "large"), build_order(1, "rider")],
    )
    assert get_journal_rows(outcome, "shipped", "note cost") == [("post", 2), ("van", 10), ("van", 0)]


def test_delivery_respects_max_early():
    outcome = simulate_scenario(
        customers=[build_customer(site=None, max_early=1)],
        lanes=AIR_AND_SEA,
        stock=[build_stock(1)],
        orders=[build_order(1, due=9)],
    )
    assert (get_journal_rows(outcome, "shipped"), get_journal_rows(outcome, "delivered")) == ([(3, 1)], [(8, 1)])


def test_line_ships_from_several_sites():
    outcome = simulate_scenario(
        lanes=[build_lane("depot", "ann", unit_cost=1)],
        stock=[build_stock(2), build_stock(9, site="depot")],
        orders=[build_order(5)],
    )
    assert get_journal_rows(outcome, "shipped", "day site quantity") == [(0, "shop", 2), (0, "depot", 3)]


def test_ship_complete_order_waits_for_all_lines_without_blocking_others():
    outcome = simulate_scenario(
        customers=[build_customer(partial=False)],
        stock=[build_stock(3)],
        inbound=[build_inbound(1, 4, item="wheel")],
        orders=[build_order(2), build_order(1, item="wheel"), build_order(1, "o2")],
    )
    assert get_journal_rows(outcome, "shipped", "day order") == [(0, "o2"), (4, "o1"), (4, "o1")]
