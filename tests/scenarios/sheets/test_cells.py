"""Parsing single cells."""

from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from supplylab.scenarios.sheets.cells import parse_cell


@given(cents=st.integers(-(10**11), 10**11), day=st.dates(date(1990, 1, 1), date(2060, 1, 1)))
def test_parse_cell_candidates_include_written_value(cents, day):
    english = f"{cents / 100:,.2f}"
    assert parse_cell(english, "number") == (cents / 100, None)
    assert parse_cell(english.translate(str.maketrans(",.", ".,")), "number") == (None, cents / 100)
    assert parse_cell(f"{day:%m/%d/%Y}", "day")[0] == parse_cell(f"{day:%d/%m/%Y} 8:30", "day")[1] == day
