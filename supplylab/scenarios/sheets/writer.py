"""Write scenario data as an editable workbook or as a directory of CSV files."""

import io
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from supplylab.errors import InputError
from supplylab.scenarios.backups import write_with_backup, write_with_backups
from supplylab.scenarios.columns import ForeignKey, get_column_markers
from supplylab.scenarios.definition import ROWS, Settings
from supplylab.scenarios.serialization import MAX_CELL_LENGTH, to_csv, truncate_cell
from supplylab.scenarios.sheets.cells import get_column_kinds
from supplylab.scenarios.sheets.reader import NO_ROWS
from supplylab.scenarios.tables import Row

_LAST_ROW = 1_048_575
# These mostly hold the state of a run in progress, so a workbook shows them only if they have values.
_STATE_TABLES = ("transfers", "shipments", "reservations", "deliveries", "history", "failures")
_STATE_COLUMNS = ("today", "last_number", "number", "step_of", "progress", "ordered_this_week")
_REFERENCED_TABLES = {kind: f"{kind}s" for kind in ("item", "site", "line", "customer", "calendar")}


def list_columns(row_type: type[Row]) -> list[str]:
    """Return the columns of `row_type`, with the required ones first and the inherited ones last."""
    fields = row_type.model_fields
    return sorted(fields, key=lambda name: (not fields[name].is_required(), name not in row_type.__annotations__))


def _extract_settings(data: dict[str, Any]) -> dict[str, Any]:
    settings = {name: value for name, value in data.items() if name not in ROWS}
    settings |= {table: NO_ROWS for table in ("forecast", "risks") if data.get(table) == []}
    if "start" in data:
        settings["start"] = date.fromisoformat(data["start"])
    return settings


def _iter_rows(data: dict[str, Any], table: str, columns: list[str]) -> Iterator[list[Any]]:
    """Return the cells of each row of `table`. Days become dates if `data` has a `start`, and a list becomes text."""
    start = _extract_settings(data).get("start")
    kinds = get_column_kinds(ROWS[table])

    def convert_cell(column: str, value: Any) -> Any:
        if isinstance(value, list):
            return "; ".join(str(convert_cell(column, entry)) for entry in value) or None
        if start and isinstance(value, int) and (kinds[column] == "day" or column == "holidays"):
            return start + timedelta(value)
        return int(value) if isinstance(value, float) and value.is_integer() else value

    return ([convert_cell(column, row.get(column)) for column in columns] for row in data.get(table, ()))


def write_csv_directory(data: dict[str, Any], directory: Path) -> Path:
    """Write `settings.csv` and a file for each non-empty table of `data` into `directory`, and return it.

    Raises `InputError` if `directory` has a file for a table that `data` lacks.
    """
    if stale := [table for table in ROWS if not data.get(table) and (directory / f"{table}.csv").exists()]:
        raise InputError(f"{directory}: its {stale[0]}.csv would be read with the scenario; choose another directory")
    files = {}
    for table in filter(data.get, ROWS):
        used = set().union(*data[table])
        columns = [column for column in list_columns(ROWS[table]) if column in used]
        files[directory / f"{table}.csv"] = to_csv(columns, _iter_rows(data, table, columns))
    files[directory / "settings.csv"] = to_csv(["setting", "value"], _extract_settings(data).items())
    write_with_backups(files, prefix="_")  # the loader ignores a file whose name starts with an underscore
    return directory


def write_workbook(data: dict[str, Any], path: Path) -> Path:
    """Write a sheet for each table of `data`, with header comments and drop-down lists, and return the path.

    Raises `InputError` if a table or a text exceeds the limits of a worksheet.
    """
    import xlsxwriter

    if too_long := [table for table in ROWS if len(data.get(table, ())) > _LAST_ROW]:
        raise InputError(f"{path}: {too_long[0]} has more rows than a sheet holds; save the scenario as CSV files")
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "yyyy-mm-dd", "in_memory": True}) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # equal data gives equal bytes, which need no backup
        _write_settings_sheet(workbook, _extract_settings(data))
        for table in ROWS:
            if data.get(table) or table not in _STATE_TABLES:
                _write_table_sheet(workbook, data, table)
    return write_with_backup(path, content.getvalue())


def _write_cell(sheet: Any, row: int, column: int, value: Any, field_name: str) -> None:
    """Write `value`. Raises `InputError` rather than truncate text, which would change the scenario."""
    if isinstance(value, str):
        if truncate_cell(value) != value:
            raise InputError(
                f"sheet {sheet.name}, row {row + 1}: `{field_name}` exceeds the limit of {MAX_CELL_LENGTH:,} "
                "characters for a workbook cell; save the scenario as .yaml or .json"
            )
        sheet.write_string(row, column, value)  # `write` would take `{=1}` for a formula
    elif value is not None:
        sheet.write(row, column, value)


def _add_header_format(workbook: Any, required: bool) -> Any:
    return workbook.add_format({"bold": required, "bg_color": "#DDE6F0", "bottom": 1})


def _write_settings_sheet(workbook: Any, settings: dict[str, Any]) -> None:
    sheet, markers = workbook.add_worksheet("settings"), get_column_markers(Settings)
    sheet.write_row(0, 0, ["setting", "value", "note"], _add_header_format(workbook, True))
    sheet.set_column(0, 1, 18)
    sheet.set_column(2, 2, 100, workbook.add_format({"font_color": "#666666"}))
    names = dict.fromkeys(["days", *settings, *(name for name in markers if name not in _STATE_COLUMNS)])
    for row, name in enumerate(names, 1):
        note = Settings.model_fields[name].description if name in markers else "This table exists and has no rows."
        for column, value in enumerate([name, settings.get(name), str(note).replace("`", "")]):
            _write_cell(sheet, row, column, value, name)
        if dropdown := _build_dropdown(markers.get(name, [])):
            sheet.data_validation(row, 1, row, 1, dropdown)


def _write_table_sheet(workbook: Any, data: dict[str, Any], table: str) -> None:
    sheet, row_type = workbook.add_worksheet(table), ROWS[table]
    used = set().union(*data.get(table, ()))
    columns = [column for column in list_columns(row_type) if column in used or column not in _STATE_COLUMNS]
    text_format = workbook.add_format({"num_format": "@"})  # stops Excel from converting the id 007 to a number
    for index, column in enumerate(columns):
        field = row_type.model_fields[column]
        is_text = get_column_kinds(row_type)[column] == "text"
        width = max(len(column) + 3, 18 if is_text else 12)
        sheet.set_column(index, index, 60 if column == "change" else width, text_format if is_text else None)
        sheet.write(0, index, column, _add_header_format(workbook, field.is_required()))
        sheet.write_comment(0, index, _format_header_note(field), {"x_scale": 2.5, "y_scale": 1.3})
        if dropdown := _build_dropdown(get_column_markers(row_type)[column]):
            sheet.data_validation(1, index, _LAST_ROW, index, dropdown)
    sheet.freeze_panes(1, 0)
    for row, values in enumerate(_iter_rows(data, table, columns), 1):
        for index, value in enumerate(values):
            _write_cell(sheet, row, index, value, columns[index])


def _format_header_note(field: FieldInfo) -> str:
    note = str(field.description)
    if field.is_required():
        note += " Required."
    elif field.default not in (None, ()):
        note += f" Default: {field.default}."
    return note.replace("`", "")


def _build_dropdown(markers: list[Any]) -> dict[str, Any] | None:
    """Return a list validation that only warns about other values, as an id may be entered before its own row."""
    literals = [str(literal) for marker in markers if get_origin(marker) is Literal for literal in get_args(marker)]
    source: Any = ["true", "false", *literals] if bool in markers else literals
    for marker in markers:
        if isinstance(marker, ForeignKey) and marker.kind in _REFERENCED_TABLES:
            source = f"={_REFERENCED_TABLES[marker.kind]}!$A$2:$A${_LAST_ROW}"
    return {"validate": "list", "source": source, "error_type": "warning"} if source else None
