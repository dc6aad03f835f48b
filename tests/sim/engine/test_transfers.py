from tests.builders import build_inbound, build_lane, build_stock, build_transfer
from tests.sim.helpers import get_journal_rows, simulate_scenario


def test_transfers_depart_in_fifo_order_and_skip_blocked_ones():
    outcome = simulate_scenario(
        stock=[build_stock(9, site="depot")],
        lanes=[build_lane(capacity=5, unit_cost=1, shipment_cost=10)],
        transfers=[build_transfer(1, "wheel"), build_transfer(3), build_transfer(4)],
    )
    assert get_journal_rows(outcome, "transferred", "day number quantity") == [(0, 2, 3), (0, 3, 2), (1, 3, 2)]
    assert outcome.costs["transport"] == 7 + 2 * 10


def test_partial_lot_passes_full_lots_that_wait_for_stock():
    tables = {
        "lanes": [build_lane(min_quantity=5)],
        "transfers": [build_transfer(5), build_transfer(5), build_transfer(2)],
    }
    outcome = simulate_scenario(**tables, inbound=[build_inbound(3, 2, site="depot")])
    assert get_journal_rows(outcome, "transferred", "day number quantity") == [(2, 4, 2)]
