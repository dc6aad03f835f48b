"""Read a scenario from a workbook or CSV directory, and read the files that its tables refer to."""

import logging
from collections.abc import Iterable
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from supplylab.errors import InputError
from supplylab.scenarios.definition import ROWS, LocaleSettings, Settings
from supplylab.scenarios.problems import Problem, ScenarioError, format_input, format_unknown
from supplylab.scenarios.sheets.cells import format_cell, get_column_kinds
from supplylab.scenarios.sheets.cleaning import (
    clean_rows,
    deduplicate_rows,
    find_fractional_items,
    mark_fractional_items,
)
from supplylab.scenarios.sheets.extraction import Extractor
from supplylab.scenarios.sheets.grids import TEXT_TABLE_SUFFIXES, Grid, read_grids
from supplylab.scenarios.sheets.mapping import Mapping, Value, read_mapping
from supplylab.scenarios.sheets.sheet import Column, ImportNote, Sheet, normalize_name
from supplylab.scenarios.sheets.source_defaults import TABLES_WITH_SOURCE, SourceIndex, fill_missing_sources
from supplylab.scenarios.validation.rows import build_date_context, list_setting_problems, normalize_key, to_raw_rows

NO_ROWS = "none"  # as the value of the setting `forecast` or `risks`: the table exists and is empty
_IGNORED_NAMES = ("about", "notes", "readme")
_INFERRED_COLUMNS = {"orders": "id", "rules": "source", "runs": "line"}  # required columns that an export may lack


class TableReader:
    """Reads all tables of one scenario together, so that one file can resolve ambiguous cells in another.

    File references are relative to `directory`, errors name `file`, and skipped or changed rows are added to `notes`.
    """

    def __init__(self, directory: Path, file: str | None, notes: list[ImportNote]) -> None:
        self._directory, self._file, self._notes = directory, file, notes
        self._grids: dict[tuple[Path, str | None], list[Grid]] = {}
        self._settings: dict[str, Column] = {}

    def open_tables(self, path: Path) -> dict[str, Any]:
        """Return the settings of the workbook or CSV directory at `path` as text, and a grid for each table."""
        files = _list_table_files(path) if path.is_dir() else [path]
        data: dict[str, Any] = {}
        tables: dict[str, Grid] = {}
        for file in files:
            for grid in read_grids(file, self._parse_locale(data).encoding):
                _warn_if_empty(grid)
                if not (_is_table_name(grid.name) and any(format_cell(cell) for row in grid.rows for cell in row)):
                    continue
                if (name := _match_name(grid.name, [*ROWS, "settings"])) is None:
                    advice = "to have it ignored, start its name with _"
                    raise InputError(f"{grid}: {format_unknown('table', grid.name, [*ROWS, 'settings'])} ({advice})")
                if tables.setdefault(name, grid) is not grid:
                    raise InputError(f"{grid}: is a second table of {name}, after {tables[name]}")
                if name == "settings":
                    data = self._read_settings(grid)
        nonempty = {name: grid for name, grid in tables.items() if name not in data or len(grid.rows) > 1}
        return data | {name: grid for name, grid in nonempty.items() if name != "settings"}

    def read_tables(self, data: dict[str, Any], inherited: dict[str, Any]) -> dict[str, Any]:
        """Return `data` with each grid, file name and mapping replaced by its rows.

        `inherited` is the data of the scenario that this one extends.
        """
        locale = self._parse_locale(inherited | data)
        tables = {name: self._list_entries(name, data[name], locale) for name in ROWS if name in data}
        sources = [entry for entries in tables.values() for entry in entries or () if isinstance(entry, _FileSource)]
        columns = [*self._settings.values(), *(column for entry in sources for column in entry.columns)]
        data = data | {name: cell.parse_values(locale, columns, date.min)[0] for name, cell in self._settings.items()}
        start = build_date_context(inherited | data).get("start")
        for name in sorted(tables, key=lambda name: name in TABLES_WITH_SOURCE):
            if (entries := tables[name]) is not None:
                source_index = SourceIndex(inherited, data) if name in TABLES_WITH_SOURCE else None
                rows = _build_rows(name, entries, columns, start, source_index)
                if isinstance(data.pop(name), list) or rows:  # a sheet without rows counts as an omitted table
                    data[name] = rows
        if sources and isinstance(data.get("items"), list):
            data["items"] = to_raw_rows(data["items"], self._file)
            self._notes += mark_fractional_items(data["items"], [source.fractional_item_ids for source in sources])
        return data

    def _parse_locale(self, data: dict[str, Any]) -> LocaleSettings:
        try:
            return LocaleSettings(**{name: data[name] for name in LocaleSettings.model_fields if name in data})
        except ValidationError as error:
            raise ScenarioError(list_setting_problems(error, self._file)) from None

    def _read_settings(self, grid: Grid) -> dict[str, Any]:
        sheet = Sheet(grid, ("setting", "value"), self._notes)
        kinds = get_column_kinds(Settings)
        name_column, value_column = sheet.find_column("setting"), sheet.find_column("value")
        settings: dict[str, Any] = {}
        for row in sheet.rows:
            label, value = format_cell(grid.rows[row][name_column]), format_cell(grid.rows[row][value_column])
            if not label and not value:
                continue  # a row that holds only a note
            if not label:
                raise sheet.build_error(f"{format_input(value)} needs the name of its setting", row, name_column)
            if (name := _match_name(label, kinds) or normalize_key(label)) in settings:
                raise sheet.build_error(f"{format_input(label)} is given twice", row, name_column)
            if value:
                settings[name] = [] if name in ROWS and value == NO_ROWS else value
                if kinds.get(name, "text") != "text":
                    self._settings[name] = Column(sheet, value_column, [row], kinds[name])
        return settings

    def _list_entries(self, table: str, value: Any, locale: LocaleSettings) -> list[Any] | None:
        """Return the inline rows and file sources of `table` in order, or None if it refers to no file."""
        entries = value if isinstance(value, list) else [value]
        if not any(map(_is_file_reference, entries)):
            return None
        entries = [self._build_source(table, row, locale) if _is_file_reference(row) else row for row in entries]
        return list(to_raw_rows(entries, self._file))

    def _build_source(self, table: str, value: Any, locale: LocaleSettings) -> _FileSource:
        options = value if isinstance(value, dict) else {"file": str(value)}
        mapping = read_mapping(locale.model_dump() | options, self._file, table)
        grid = value if isinstance(value, Grid) else self._get_grid(mapping, table)
        _warn_if_empty(grid)
        kinds = get_column_kinds(ROWS[table])
        expected = [header for value in mapping.columns.values() for header, _ in value.iter_inputs("text")]
        sheet = Sheet(grid, expected or kinds, self._notes)
        is_export = bool(mapping.model_fields_set - {"file", "sheet", *LocaleSettings.model_fields})
        if not mapping.columns:
            mapping = mapping.model_copy(update={"columns": _map_columns_by_name(sheet, table, is_export)})
        provided = {*mapping.columns, *mapping.constants, _INFERRED_COLUMNS.get(table) if is_export else None}
        required = [name for name, field in ROWS[table].model_fields.items() if field.is_required()]
        if (missing := [name for name in required if name not in provided]) and sheet.rows and not mapping.across:
            advice = "; map it, or give a constant" if is_export else ""
            raise sheet.build_error(f"{table} needs the column `{missing[0]}`{advice}")
        source = _FileSource(sheet, mapping, kinds)
        source.is_export = is_export
        return source

    def _get_grid(self, mapping: Mapping, table: str) -> Grid:
        path = self._directory / mapping.file.replace("\\", "/")
        if (key := (path, mapping.encoding)) not in self._grids:
            self._grids[key] = [grid for grid in read_grids(*key) if grid.rows or grid.separator]
        grids = self._grids[key]
        if len(grids) == 1 and mapping.sheet is None:
            return grids[0]
        sheet_name = mapping.sheet or table
        for grid in grids:
            if normalize_name(grid.name) == normalize_name(sheet_name):
                return grid
        raise InputError(f"{path}: give the `sheet`: {format_unknown('sheet', sheet_name, [g.name for g in grids])}")


class _FileSource(Extractor):
    """An extractor for one file reference. With `is_export`, it has a mapping, and its rows are cleaned up."""

    is_export = False
    fractional_item_ids: frozenset[str] = frozenset()  # the items with non-integer quantities in this export


def _is_file_reference(entry: Any) -> bool:
    if isinstance(entry, str):
        return bool(Path(entry).suffix)
    return isinstance(entry, Grid | PathLike) or (isinstance(entry, dict) and ("file" in entry or "File" in entry))


def _warn_if_empty(grid: Grid) -> None:
    """Warn about a CSV file without even a header, which usually means that an export failed."""
    if grid.separator and grid.is_empty:
        logging.getLogger(__name__).warning("%s is empty, so it gives no rows. Did its export fail?", grid)


def reject_scenario_directory(directory: Path) -> None:
    """Raise `InputError` if `directory` holds a CSV scenario, which would load any CSV output as a table."""
    for file in directory.glob("*"):
        if _is_table_file(file) and normalize_name(file.stem) == "settings":
            raise InputError(
                f"{directory}: is a scenario directory (it has {file.name}), where results would be read as tables; "
                f"choose another directory, such as {directory / 'results'}"
            )


def _list_table_files(directory: Path) -> list[Path]:
    """Return the table files in `directory`. The settings come first, as they may set the encoding of the others."""
    files = [file for file in directory.iterdir() if _is_table_file(file)]
    if not files:
        raise InputError(f"{directory}: has no CSV file; a scenario needs settings.csv, and a file for each table")
    return sorted(files, key=lambda file: (normalize_name(file.stem) != "settings", file))


def _is_table_file(file: Path) -> bool:
    return file.suffix.lower() in TEXT_TABLE_SUFFIXES[:2] and _is_table_name(file.stem)


def _is_table_name(name: str) -> bool:
    """Return False if `name` is that of a lock file, a hidden file or a sheet of notes."""
    return not name.startswith(("_", ".", "~", "#")) and normalize_name(name) not in _IGNORED_NAMES


def _match_name(name: str, names: Iterable[str]) -> str | None:
    return next((candidate for candidate in names if normalize_name(candidate) == normalize_name(name)), None)


def _map_columns_by_name(sheet: Sheet, table: str, ignore_unknown: bool) -> dict[str, Value]:
    """Map each header to the column of `table` with that name. Raises `ScenarioError` with all invalid headers."""
    fields, columns = ROWS[table].model_fields, {}
    problems: list[Problem] = []
    for index, header in enumerate(sheet.headers):
        if name := _match_name(header, fields):
            if name in columns:
                problems += sheet.build_duplicate_header_error(header, index).problems
            columns[name] = Value.model_validate(header)
        elif not ignore_unknown and not header.startswith("_") and (header or any(sheet.get_cells(index, sheet.rows))):
            message = format_unknown("column", header, fields) if header else "this column has values, and no header"
            message += " (to have it ignored, start its header with _)"
            problems += sheet.build_error(message, sheet.header_row, index).problems
    if problems:
        raise ScenarioError(problems)
    return columns


def _build_rows(
    table: str, entries: list[Any], columns: list[Column], start: date | None, sources: SourceIndex | None
) -> list[Any]:
    """Return the rows of all `entries`. `distinct` sources come last, so that they add only keys that are missing."""
    rows: list[Any] = []
    for entry in sorted(entries, key=lambda entry: isinstance(entry, _FileSource) and entry.mapping.distinct):
        if not isinstance(entry, _FileSource):
            rows.append(entry)
            continue
        source_rows = entry.extract_rows(columns, start)
        if sources and entry.is_export:
            source_rows = fill_missing_sources(table, source_rows, sources, entry.sheet)
        if entry.mapping.distinct:
            source_rows = deduplicate_rows(table, source_rows, [row for row in rows if isinstance(row, dict)])
        if entry.is_export:
            source_rows = clean_rows(table, source_rows, entry.sheet)
            entry.fractional_item_ids = find_fractional_items(table, source_rows)
        rows += source_rows
    return rows
