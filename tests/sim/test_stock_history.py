from tests.builders import build_lane, build_order, build_stock, build_transfer
from tests.sim.helpers import get_journal_rows, simulate_scenario

COLUMNS = "day site item quantity cost"
BIKE = [{"id": "bike", "cost": 10, "holding_cost": 1}]


def test_transfers_in_transit_form_one_holding_row_at_their_origin():
    outcome = simulate_scenario(
        days=1,
        sites=[{"id": id} for id in ("shop", "depot", "bay")],
        stock=[build_stock(5, site="depot", holding_cost=4)],
        lanes=[build_lane(lead_time=3), build_lane(destination="bay", lead_time=3)],
        transfers=[build_transfer(2), build_transfer(3, destination="bay")],
    )
    assert get_journal_rows(outcome, "holding", f"{COLUMNS} note") == [(0, "depot", "bike", 5, 20, "in transit")]


def test_backlog_is_journaled_daily():
    outcome = simulate_scenario(days=3, orders=[build_order(2), build_order(5, "o2", due=2)])
    assert get_journal_rows(outcome, "backlog", COLUMNS) == [
        (day, "shop", "bike", past_due, 0) for day, past_due in enumerate([2, 2, 7])
    ]


def test_idle_stock_has_daily_rows_and_no_cost_in_the_warmup():
    outcome = simulate_scenario(
        days=4, warmup=1, items=BIKE, stock=[build_stock(5, holding_cost=2)], orders=[build_order(5, placed=3)]
    )
    assert get_journal_rows(outcome, "holding", "day quantity cost") == [(0, 5, 0), (1, 5, 10), (2, 5, 10)]
    assert [outcome.stock_history.get_on_hand(("shop", "bike"), day) for day in range(-1, 4)] == [0, 5, 5, 5, 0]
    assert outcome.stock_history.compute_daily_stock()["bike"].tolist() == [5, 5, 5, 0]
