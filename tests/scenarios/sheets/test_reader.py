"""Loading workbooks and CSV directories, including malformed ones."""

import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from supplylab.errors import InputError
from supplylab.scenarios import load, save
from supplylab.scenarios.loading import load_with_notes
from supplylab.scenarios.sheets import grids
from supplylab.utils.atomic_write import write_atomically
from tests.builders import build_scenario


def write_csv_tables(directory, encoding="utf-8", **tables):
    """Write a minimal CSV scenario into `directory`. `tables` adds or replaces files, by name."""
    defaults = {
        "settings": "setting,value\ndays,90\nstart,2027-03-01",
        "items": "id\n007\nKöln",
        "customers": "id\nann",
    }
    for name, text in (defaults | tables).items():
        (directory / f"{name}.csv").write_bytes(text.encode(encoding))
    return directory


def get_load_error(source):
    with pytest.raises(InputError) as caught:
        load(source)
    return str(caught.value)


@pytest.mark.parametrize(
    ("encoding", "orders"),
    [
        ("cp1252", "ID;Customer;ITEM;Quantity;Due\r\n1;ann;Köln;1.200,00 €;04.03.2027\r\n"),
        ("utf-8-sig", 'Report\n\nid,customer,item,quantity,due\n,,,,\n1,ann,Köln,"$1,200",4-Mar-27\nTotal,,,"1,200",'),
        ("utf-16", "id\tcustomer\titem\t quantity \tdue\t\n1\tann\tKo\u0308ln\t1 200\t2027-03-04T23:59:00+01:00\t\n"),
        ("utf-8", "sep=|\nid|customer|item|quantity|due\n1|ann| Köln |1'200|46450\n"),
        ("utf-8", 'id,customer,item,quantity,due,_why\n="1",ann,Köln,1.2E+03,20270304,because\n'),
    ],
)
def test_load_accepts_any_encoding_and_dialect(encoding, orders, tmp_path):
    (order,) = load(write_csv_tables(tmp_path, encoding, orders=orders)).orders
    assert (order.id, order.item, order.quantity, order.due) == ("1", "Köln", 1200, 3)


@pytest.mark.parametrize(
    ("row", "message", "setting", "expected"),
    [
        ("5;03/04/2027", "cell E2: '03/04/2027' can be 4 March or 3 April", "date_order;DMY", (5, 33)),
        ("1.250;9", "cell D2: '1.250' can be 1.25 or 1250", "decimal;comma", (1250, 9)),
    ],
)
def test_load_rejects_ambiguous_cell_until_setting_resolves_it(row, message, setting, expected, tmp_path):
    orders = f"id;customer;item;quantity;due\n1;ann;007;{row}"
    assert message in (error := get_load_error(write_csv_tables(tmp_path, orders=orders)))
    assert f"`{setting.split(';')[0]}`" in error
    (order,) = load(write_csv_tables(tmp_path, settings=f"setting;value\ndays;90\nstart;2027-03-01\n{setting}")).orders
    assert (order.quantity, order.due) == expected


def test_load_infers_date_order_from_same_file(tmp_path):
    orders = "id,customer,item,quantity,placed,due\n1,ann,007,1,02/03/2027,13/03/2027"
    assert load(write_csv_tables(tmp_path, orders=orders)).orders[0].placed == 1


def test_load_uses_encoding_setting(tmp_path):
    settings = "setting,value\ndays,1\nencoding,windows-1250"
    assert load(write_csv_tables(tmp_path, "cp1250", settings=settings, items="id\nŁódź")).items[0].id == "Łódź"


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"items": "id,prize\na,1"}, "cell B1: unknown column 'prize'; did you mean 'price'?"),
        ({"items": "Title\nid,price\na,1\nb,NaN"}, "row 4 (b), column price (cell B4): 'NaN' must be"),
        ({"items": "id,price\na,#N/A"}, "cell B2: '#N/A' is a formula error"),
        ({"items": "id,price,Price\na,1,2"}, "cell C1: a second column"),
        ({"items": "id,price\na,1\nc,1\nb,2,50"}, "row 4 has more cells than the header"),
        ({"items": 'id,price\n"a,1\nb,2'}, "row 2 has a quotation mark"),
        ({"items": "id\na\0b"}, "line 2 holds a NUL"),
        ({"items": "name,price\na,1"}, "items needs the column `id`"),
        ({"order": "id\n1"}, "unknown table 'order'; did you mean 'orders'?"),
        ({"settings": "setting,value\ndays,1\nDays,2"}, "cell A3: 'Days' is given twice"),
        ({"settings": "setting,value\ndays,1\nformat,2"}, "upgrade supplylab"),
    ],
)
def test_load_error_names_the_cell(tables, message, tmp_path):
    assert message in get_load_error(write_csv_tables(tmp_path, **tables))


def test_load_keeps_customer_named_total(tmp_path):
    scenario, notes = load_with_notes(write_csv_tables(tmp_path, customers="id,late_cost\nann,2\nbob,2\nTotal,3"))
    assert (len(scenario.customers), notes) == (3, [])


def test_load_combines_file_references_with_inline_rows(tmp_path):
    save(load(build_scenario()), tmp_path / "book.xlsx")
    (tmp_path / "more.csv").write_text("id\nbell")
    (tmp_path / "a.yaml").write_text("days: 3\nsites: book.xlsx\nitems: [more.csv, {id: lamp}]")
    scenario = load(tmp_path / "a.yaml")
    assert [row.id for row in (*scenario.sites, *scenario.items)] == ["shop", "depot", "bell", "lamp"]


def test_load_rejects_oversized_and_damaged_files(tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as workbook:
        sheet = workbook.add_worksheet("items")
        sheet.write("A1", "id")
        sheet.write("XFD1048576", 1)
    assert "cells in a table" in get_load_error(tmp_path / "far.xlsx")
    (tmp_path / "cut.xlsx").write_bytes((tmp_path / "far.xlsx").read_bytes()[:900])
    assert "is damaged" in get_load_error(tmp_path / "cut.xlsx")
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet", " " * 2_000_000)
    monkeypatch.setattr(grids, "MAX_TABLE_BYTES", 1_000_000)
    assert "unpacks to more than" in get_load_error(tmp_path / "packed.xlsx")
    monkeypatch.setattr(grids, "MAX_ROWS", 10)
    assert "the limit is 10 rows" in get_load_error(write_csv_tables(tmp_path, items="id\n" * 200))
    rows = [{"customer": "ann", "item": "bike", "daily": 1, "start": day} for day in range(1100)]
    assert "`demand` would make" in get_load_error(build_scenario(days=100_000, demand=rows))


def test_locked_file_is_reported_and_output_is_kept(tmp_path, monkeypatch, caplog):
    locked, replace = save(load(build_scenario()), tmp_path / "a.xlsx"), Path.replace

    def raise_permission_error(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(
        Path,
        "replace",
        lambda source, target: (raise_permission_error if target == locked else replace)(source, target),
    )
    assert write_atomically(locked, "results").read_text() == (tmp_path / "a (2).xlsx").read_text() == "results"
    assert "a.xlsx is locked" in caplog.text
    monkeypatch.setattr(Path, "open", raise_permission_error)
    assert "if it is open in Excel, close it" in get_load_error(locked)


@pytest.mark.parametrize("text", ["", "\r\n"])
def test_load_warns_about_file_without_header(text, tmp_path, caplog):
    assert load(write_csv_tables(tmp_path, orders="id,customer,item,quantity")).orders == ()
    assert not caplog.text
    assert load(write_csv_tables(tmp_path, orders=text)).orders == ()
    assert load({"days": 1, "orders": tmp_path / "orders.csv"}).orders == ()
    assert caplog.text.count("orders.csv is empty") == 2


def test_load_error_formats_date_as_iso(tmp_path):
    orders = "id,customer,item,quantity,due\nSO1,ann,007,1,2027-03-20"
    assert "(cell E2): 2027-03-20 is a date" in get_load_error(
        write_csv_tables(tmp_path, settings="setting,value\ndays,9", orders=orders)
    )


def test_load_requires_setting_name_except_for_note_rows(tmp_path):
    assert (
        load(write_csv_tables(tmp_path, settings="setting,value,note\ndays,9,\n,,ask sales\n,,and finance")).days == 9
    )
    assert "'7' needs the name of its setting" in get_load_error(
        write_csv_tables(tmp_path, settings="setting,value\ndays,9\n,7")
    )


def test_load_reports_all_unknown_headers(tmp_path):
    first, *lines = get_load_error(
        write_csv_tables(tmp_path, items="id,prize,colour,cost,bin,owner\na,1,red,1,A1,ann")
    ).splitlines()
    assert first == "4 problems:"
    for line, cell, header in zip(lines, "BCEF", ("prize", "colour", "bin", "owner"), strict=True):
        assert f"cell {cell}1: unknown column '{header}'" in line
