from tests.builders import build_customer, build_inbound, build_lane, build_order, build_stock
from tests.sim.helpers import get_journal_rows, simulate_scenario, start_session


def test_lane_queue_keeps_rule_order_after_a_rule_change():
    by_truck = {
        "customers": [build_customer(site=None)],
        "lanes": [build_lane("shop", "ann", capacity=2)],
        "stock": [build_stock(9)],
    }
    orders = [build_order(1, f"o{due}", due=due, priority=9 - due) for due in range(6)]
    session = start_session(**by_truck, orders=orders)
    session.advance(1)
    session.call("set_shipping_rule", rule="earliest_due")
    shipped = get_journal_rows(session.finish(), "shipped", "day order")
    assert shipped == [(0, "o5"), (0, "o4"), (1, "o0"), (1, "o1"), (2, "o2"), (2, "o3")]


def test_ship_complete_order_keeps_the_rank_of_its_first_line():
    orders = [
        build_order(1, "first", due=0),
        build_order(2, "first", item="wheel", due=5),
        build_order(2, "second", item="wheel", due=3),
    ]
    supply = {"stock": [build_stock(1), build_stock(1, "wheel")], "inbound": [build_inbound(1, 2, item="wheel")]}
    outcome = simulate_scenario(**supply, customers=[build_customer(partial=False)], orders=orders)
    assert get_journal_rows(outcome, "shipped", "day order item") == [(2, "first", "bike"), (2, "first", "wheel")]


def test_ship_complete_order_ships_once_its_blocking_line_is_lost():
    orders = [build_order(1, due=4), build_order(1, item="wheel", due=1)]
    outcome = simulate_scenario(
        stock=[build_stock(1)], customers=[build_customer(partial=False, patience=1)], orders=orders
    )
    assert get_journal_rows(outcome, "lost", "day item") == [(2, "wheel")]
    assert get_journal_rows(outcome, "shipped", "day item") == [(3, "bike")]
