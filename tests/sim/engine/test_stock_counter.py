from supplylab.utils.quantities import UNIT
from tests.builders import build_stock
from tests.sim.helpers import get_journal_rows, simulate_scenario

COLUMNS = "day site item quantity cost"


def test_overflow_is_journaled_only_above_capacity():
    sites = [
        {"id": id, "capacity": capacity, "overflow_cost": 2} for id, capacity in [("shop", 0), ("depot", 2), ("bay", 2)]
    ]
    stock = [build_stock(3), build_stock(2, site="depot"), build_stock(2 + 1 / UNIT, "oil", "bay")]
    rows = get_journal_rows(simulate_scenario(days=1, sites=sites, stock=stock), "overflow", COLUMNS)
    assert rows == [(0, "shop", "", 3, 6), (0, "bay", "", 1 / UNIT, 2 / UNIT)]
