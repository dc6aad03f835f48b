"""Read exports of past orders, receipts and forecasts, with the header detection of `import`."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from supplylab.errors import InputError
from supplylab.scenarios.importing.detection import Export, detect_export
from supplylab.scenarios.problems import format_input, format_unknown
from supplylab.scenarios.sheets.cells import CellKind
from supplylab.scenarios.sheets.extraction import Extractor
from supplylab.scenarios.sheets.grids import read_grids
from supplylab.scenarios.sheets.mapping import read_mapping
from supplylab.scenarios.sheets.sheet import ImportNote, Sheet, normalize_name
from supplylab.scenarios.validation.rows import RawRow


class HistoryField(NamedTuple):
    """A column of a history export: the kind of its cells, and the header `roles` that supply it, best first."""

    kind: CellKind
    roles: tuple[str, ...]
    is_required: bool = True


_ITEM, _CUSTOMER = HistoryField("text", ("item",)), HistoryField("text", ("customer",), is_required=False)
FIELDS = {
    "orders": {
        "customer": _CUSTOMER,
        "item": _ITEM,
        "quantity": HistoryField("number", ("quantity", "done")),
        "day": HistoryField("day", ("placed", "date", "due")),
        "due": HistoryField("day", ("due",), is_required=False),
    },
    "receipts": {
        "supplier": HistoryField("text", ("supplier",)),
        "item": _ITEM,
        "site": HistoryField("text", ("site",), is_required=False),
        "placed": HistoryField("day", ("placed",)),
        "received": HistoryField("day", ("received", "date", "due")),
    },
    "forecasts": {
        "customer": _CUSTOMER,
        "item": _ITEM,
        "daily": HistoryField("number", ("forecast", "quantity")),
        "start": HistoryField("day", ("date",)),
    },
}
COLUMN_NAMES = sorted({field.roles[0] for fields in FIELDS.values() for field in fields.values()})
_EPOCH = date(2000, 1, 3)  # the Monday from which day numbers are counted


class HistoryReader:
    """Reads history exports into rows whose days are date ordinals. `notes` report the columns and skipped rows."""

    def __init__(self, headers: Mapping[str, str], locale: Mapping[str, Any]) -> None:
        """`headers` overrides the header for any of `COLUMN_NAMES`. `locale` holds the locale settings."""
        for name in headers:
            if name not in COLUMN_NAMES:
                raise InputError(f"--column: {format_unknown('name', name, COLUMN_NAMES)}")
        self._headers, self._locale_settings = dict(headers), dict(locale)
        self.notes: list[str] = []
        self.has_dates = False

    def read_rows(self, path: Path, history_type: str) -> list[RawRow]:
        """Return the valid rows in `path`, where `history_type` is a key of `FIELDS`.

        Raises `InputError` if a required column is missing, a cell is invalid, or no usable row is left.
        """
        fields = FIELDS[history_type]
        mapping = self._locale_settings | {"file": str(path)}
        grids = read_grids(path, read_mapping(mapping, None, history_type).encoding)
        grid = max(grids, key=lambda grid: len(grid.rows))
        if grid.is_empty:
            raise InputError(f"{grid}: is empty; export it again")
        export = detect_export(grid, self._headers)
        columns = {name: header for name, field in fields.items() if (header := export.find_header(*field.roles))}
        periods = _map_periods(export, columns, is_forecast=history_type == "forecasts")
        for name, field in fields.items():
            if field.is_required and name not in columns and not (periods.get("across") and field.kind != "text"):
                headers = ", ".join(filter(None, export.sheet.headers))
                advice = f'specify it with --column "{field.roles[0]}=HEADER"'
                raise InputError(f"{grid}: no header was recognised for `{field.roles[0]}` among {headers}; {advice}")
        mapping |= periods | {"columns": columns | periods.get("columns", {})}
        mapping |= export.build_drop_filter(finished=False)
        notes: list[ImportNote] = []
        sheet = Sheet(grid, columns.values(), notes)
        kinds: dict[str, CellKind] = {name: field.kind for name, field in fields.items()} | {"every": "number"}
        extractor = Extractor(sheet, read_mapping(mapping, None, history_type), kinds)
        rows = extractor.extract_rows(extractor.columns, _EPOCH)
        headers = ", ".join(dict.fromkeys(columns.values()))
        notes.append(ImportNote(f"{grid}: {len(sheet.rows):,} rows of {history_type}, from {headers}"))
        rows = self._filter_valid_rows(rows, fields, sheet)
        self.notes += [note.text for note in notes]
        return rows

    def _filter_valid_rows(self, rows: list[RawRow], fields: dict[str, HistoryField], sheet: Sheet) -> list[RawRow]:
        required = {name for name, field in fields.items() if field.is_required}
        sheet.add_note([row.number for row in rows if not row.keys() >= required], "left out: a required cell is blank")
        rows = [self._validate_row(row, fields, sheet) for row in rows if row.keys() >= required]
        sheet.add_note([r.number for r in rows if _is_negative(r)], "left out: a return, or received before ordered")
        if not (rows := [row for row in rows if not _is_negative(row)]):
            raise InputError(f"{sheet.grid}: has no usable rows")
        return rows

    def _validate_row(self, row: RawRow, fields: dict[str, HistoryField], sheet: Sheet) -> RawRow:
        """Check the types in `row`, and convert its days to ordinals in place."""
        for name, field in fields.items():
            value = row.get(name)
            if field.kind != "text" and value is not None:
                if not isinstance(value, (date, float) if field.kind == "day" else float):
                    cell = f"cell {(row.column_letters or {}).get(name, '')}{row.number}"
                    expected = "date" if field.kind == "day" else "number"
                    raise sheet.build_error(f"{cell}: {format_input(value)} must be a {expected}")
                self.has_dates |= isinstance(value, date)
                if field.kind == "day":
                    row[name] = value.toordinal() if isinstance(value, date) else _EPOCH.toordinal() + int(value)
        return row


def _map_periods(export: Export, columns: dict[str, str], *, is_forecast: bool) -> dict[str, Any]:
    """Return the mapping entries for weekly or monthly data: period headers, period labels or week numbers."""
    day_column, quantity_column = ("start", "daily") if is_forecast else ("day", "quantity")
    if export.period_headers and (is_forecast or day_column not in columns):
        for name in (day_column, quantity_column):
            columns.pop(name, None)
        return {"per": export.period_unit, "across": True}
    header = columns.get(day_column, "")
    name = normalize_name(header)
    if name == "week" and all(len(label) < 5 and label.isdigit() for label in export.list_distinct(header)):
        return {"columns": {day_column: {"from": header, "times": 7}}, "constants": {"every": 7}}
    return {"per": export.period_unit or "week"} if is_forecast or name in ("week", "month") else {}


def _is_negative(row: RawRow) -> bool:
    return bool(min(row.get("quantity", 0), row.get("daily", 0), row.get("received", 0) - row.get("placed", 0)) < 0)
