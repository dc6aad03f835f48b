"""Applying mappings to exports."""

import pytest

from supplylab.errors import InputError
from tests.scenarios.sheets.helpers import DEFAULT_CONSTANTS, load_export


def test_mapping_renames_filters_converts_and_joins_columns(tmp_path):
    text = "No,Pos,Qty,Sent,Unit,Week,Plant,State,Junk\n"
    text += "7,1,3,6,Box,2,A,,x\n7,2,5,,ea,1,a,,\n8,1,?,,,,B,,\n9,1,1,,ea,1,A,Void,"
    units = {"from": "Unit", "values": {"box": 12, "ea": 1}}
    columns = {
        "id": "{No}-{Pos}",
        "quantity": {"from": "Qty", "times": units, "minus": "Sent"},
        "due": {"from": "Week", "times": 7, "minus": 7},
    }
    rows, notes = load_export(
        tmp_path,
        "orders",
        text,
        columns=columns,
        constants=DEFAULT_CONSTANTS,
        keep={"Plant": "A"},
        drop={"State": ["void"]},
    )
    assert [(row.id, row.quantity, row.due) for row in rows] == [("7-1", 30, 7), ("7-2", 5, 0)]
    assert "1 row (4) left out: Plant is not A" in notes
    assert "1 row (5) left out: State is void" in notes


@pytest.mark.parametrize(
    ("per", "headers", "periods"),
    [
        ("week", "2027-W09,CW 10", [(0, 7), (7, 7)]),
        ("week", "3/8/2027,3/15/2027", [(7, 7), (14, 7)]),
        ("week", "W52,W1", [(301, 7), (308, 7)]),
        ("month", "Jan,Dec", [(-59, 31), (275, 31)]),
        ("month", "Mar-27,April 2027", [(0, 31), (31, 30)]),
        ("month", "2027-02,03/2027", [(-28, 28), (0, 31)]),
    ],
)
def test_mapping_unpivots_period_headers(tmp_path, per, headers, periods):
    text = f"Part,{headers},Total\nbike,70,140,210"
    rows, _ = load_export(
        tmp_path, "demand", text, columns={"item": "Part"}, constants={"customer": "ann"}, per=per, across=True
    )
    assert [(row.start, row.days) for row in rows] == periods
    assert [(row.daily.mean, row.every) for row in rows] == [(70, periods[0][1]), (140, periods[1][1])]


def test_mapping_sums_repeated_periods_in_a_column(tmp_path):
    columns = {"start": "Month", "daily": "Units"}
    (row,), notes = load_export(
        tmp_path,
        "forecast",
        "Month,Units\nApr 2027,60\n2027-04-01,30",
        columns=columns,
        constants=DEFAULT_CONSTANTS,
        per="month",
    )
    assert (row.start, row.every, row.daily.mean) == (31, 30, 90)
    assert "1 row (3) added to an earlier row" in notes


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"columns": {"quantity": "Qtty"}}, "unknown column 'Qtty'; did you mean 'Qty'?"),
        ({"columns": {"quantity": "Qty", "dew": "Unit"}}, "unknown column 'dew'"),
        ({"colums": {}}, "did you mean 'columns'?"),
        ({"columns": {"due": "Qty"}}, "needs the column `quantity`; map it"),
        ({"columns": {"quantity": {"from": "Qty", "times": "Unit"}}}, "cell B2: cannot calculate with 'box'"),
        ({"columns": {"quantity": "Qty"}, "keep": {"Unit": "bxo"}}, "`keep` leaves no row"),
        ({"columns": {"quantity": "Unit"}}, r"column quantity \(cell B2\): 'box' must be a number"),
        ({"across": True, "per": "week"}, "no header names a week"),
    ],
)
def test_invalid_mapping_error_names_the_cause(tmp_path, mapping, message):
    with pytest.raises(InputError, match=message):
        load_export(tmp_path, "orders", "Qty,Unit\n1,box", constants=DEFAULT_CONSTANTS, **mapping)
