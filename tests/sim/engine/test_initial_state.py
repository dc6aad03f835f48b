from tests.builders import build_inbound, build_order, build_stock
from tests.sim.helpers import get_journal_rows, simulate_scenario


def test_stock_and_inbound_rows_are_additive():
    outcome = simulate_scenario(
        stock=[build_stock(1), build_stock(2)],
        inbound=[build_inbound(3, 0), build_inbound(4, 0)],
        orders=[build_order(99)],
    )
    assert get_journal_rows(outcome, "shipped") == [(0, 10)]
