"""Cleanup of exported rows, and what `check` reports about them."""

import supplylab
from supplylab.scenarios.loading import load
from tests.builders import build_inbound, build_order, build_scenario
from tests.scenarios.sheets.helpers import DEFAULT_CONSTANTS, load_export


def test_clean_rows_keeps_or_reports_every_order_row(tmp_path):
    text = "id,quantity,due\na,5,3\na,5,3\na,2,9\nb,(4),3\nid,quantity,due\nc,1,-2"
    rows, notes = load_export(tmp_path, "orders", text, constants=DEFAULT_CONSTANTS)
    assert [(row.id, row.quantity) for row in rows] == [("a", 10), ("a (2)", 2), ("c", 1)]
    for note in (
        "(3) counted again",
        "(3) added to",
        "(4) kept as a separate",
        "(5) left out: a negative",
        "(6) left out: a repeated header",
    ):
        assert note in notes


def test_clean_rows_nets_negative_stock_down_to_zero(tmp_path):
    rows, notes = load_export(
        tmp_path, "stock", "item,quantity\nbike,3-\nbike,10\nwheel,-2", constants={"site": "shop"}
    )
    assert [row.quantity for row in rows] == [0, 7, 0]
    assert "2 rows (2, 4) with negative stock" in notes


def test_distinct_mapping_adds_new_keys_and_fills_blanks(tmp_path):
    (file := tmp_path / "a.csv").write_text("Part,Price\nx,1\ny,2\nx,3\n,4")
    entries = [
        {"file": str(file), "columns": {"id": "Part", "price": "Price"}, "distinct": True},
        {"id": "y", "cost": 9},
    ]
    assert [(i.id, i.price, i.cost) for i in load({"days": 1, "items": entries}).items] == [("y", 2, 9), ("x", 1, 0)]


def test_check_reports_overdue_rows_similar_ids_and_demand_end():
    rows = {"orders": [build_order(1, due=-3), build_order(2, "o2", due=8)], "inbound": [build_inbound(4, -1)]}
    audit = supplylab.check(build_scenario(days=60, sites=[{"id": "shop"}, {"id": "SHOP"}], **rows))
    assert [line.split(".")[0] for line in audit.treated] == [
        "Already overdue: 1 order line",
        "Already late: 1 inbound row",
    ]
    assert [week.orders for week in audit.weeks[:3]] == [1, 2, 0]
    assert audit.warnings[0].startswith("Nothing is due after day 8")
    assert audit.warnings[1].startswith("'SHOP' and 'shop' are different sites")


def test_fractional_quantity_marks_item_as_fractional(tmp_path):
    rows, notes = load_export(
        tmp_path, "inbound", "item,quantity\nbike,2\nwheel,0.5", constants={"site": "shop", "day": 1}
    )
    assert [row.quantity for row in rows] == [2, 0.5]
    assert notes.endswith("fractional quantities: wheel")
