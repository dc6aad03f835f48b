import pytest

from tests.builders import build_customer, build_inbound, build_order, build_stock
from tests.sim.helpers import get_journal_rows, simulate_scenario, start_session


@pytest.mark.parametrize(("arrival", "lost"), [(5, []), (6, [(5, 4)])])
def test_line_is_lost_at_the_close_of_its_backorder_limit(arrival, lost):
    outcome = simulate_scenario(
        customers=[build_customer(patience=2)], orders=[build_order(4, due=3)], inbound=[build_inbound(4, arrival)]
    )
    assert get_journal_rows(outcome, "lost") == lost


def test_mark_lost_charges_shortage_and_late_cost():
    outcome = simulate_scenario(
        customers=[build_customer(patience=2)], stock=[build_stock(1)], orders=[build_order(4, due=3)]
    )
    assert (outcome.costs["shortage"], outcome.costs["lateness"], outcome.lateness) == (3 * 50, 3 * 2, 3 * 2 / 4)


def test_only_due_lines_are_lost_on_the_last_day():
    outcome = simulate_scenario(orders=[build_order(1, "due", due=9), build_order(1, "later", due=10)])
    assert get_journal_rows(outcome, "lost", "day order") == [(9, "due")]


def test_mark_lost_restores_position_and_releases_reservations_and_bookings():
    session = start_session(
        customers=[build_customer(patience=0, partial=False)], stock=[build_stock(2)], orders=[build_order(5)]
    )
    session.call("reserve", order="o1", quantity=2)
    session.call("ship", order="o1", day=4)
    session.advance()
    (level,) = session.call("get_stock")
    assert (level["position"], level["reserved"], session.call("get_work")) == (2, 0, [])


def test_line_without_a_lane_is_lost():
    assert (
        simulate_scenario(
            customers=[build_customer(site=None)], stock=[build_stock(5)], orders=[build_order(1)]
        ).delivered
        == 0
    )
