"""Validate raw settings and rows, collecting every error."""

from collections.abc import Iterable, Mapping
from datetime import date
from functools import lru_cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from supplylab.errors import InputError
from supplylab.scenarios.columns import Day
from supplylab.scenarios.dates import to_date
from supplylab.scenarios.definition import ROWS, LocaleSettings, Settings, Tables
from supplylab.scenarios.problems import Problem, ScenarioError, format_input, format_unknown, format_validation_error
from supplylab.scenarios.secret_columns import HiddenValue, get_secret_columns, hide_input
from supplylab.scenarios.tables import Row
from supplylab.scenarios.tables.rows import intern_fields_set
from supplylab.scenarios.validation.cross_checks import CrossChecker

_MAX_ERRORS = 1000


class RawRow(dict[str, Any]):
    """An unvalidated row with its source: `file`, and its 1-based `number` in the table or sheet."""

    __slots__ = ("column_letters", "file", "number")

    def __init__(self, values: Any, file: str | None, number: int, letters: Mapping[str, str] | None = None) -> None:
        """Normalize the keys of `values`, unless `letters` (column name to letter) marks a row read from a sheet."""
        super().__init__(normalize_keys(values) if letters is None else values)
        self.file, self.number, self.column_letters = file, number, letters


@lru_cache(maxsize=1024)
def normalize_key(name: object) -> str:
    """Convert `name` to lower snake case: `Lead Time` becomes `lead_time`."""
    return "_".join(str(name).lower().replace("-", " ").split())


def normalize_keys(values: Mapping[Any, Any]) -> dict[str, Any]:
    """Return `values` with normalized keys and without blank values, which select the default.

    A duplicate key gets a suffix, so that validation reports it as unknown.
    """
    normalized: dict[str, Any] = {}
    for name, value in values.items():
        if not (value is None or (isinstance(value, str) and not value.strip())):
            key = normalize_key(name)
            normalized[f"{key} (a second time)" if key in normalized else key] = value
    return normalized


def to_raw_rows(rows: Any, file: str | None) -> Any:
    """Convert `rows` to numbered `RawRow`s and drop empty ones. A non-table is returned for validation to reject."""
    if not isinstance(rows, Iterable) or isinstance(rows, str | Mapping):
        return rows
    numbered = (
        RawRow(row, file, number) if not isinstance(row, RawRow) and isinstance(row, Mapping) else row
        for number, row in enumerate(rows, 1)
    )
    return [row for row in numbered if row or row not in (None, {})]


def build_date_context(data: Mapping[str, Any]) -> dict[str, Any]:
    """Return the pydantic validation context that converts dates to day numbers, from the raw settings in `data`."""
    try:
        order = LocaleSettings(date_order=data.get("date_order")).date_order
        if "start" not in data:
            return {"date_order": order}
        return {"date_order": order, "start": to_date(data["start"], order)}
    except ValueError:
        return {"start": to_date("2000-01-01")}  # report the error once for `start`, not for every date


def parse_day(value: int | str | date, settings: Settings, name: str) -> int:
    """Convert a day number or a date to a day number. Raises `InputError`, which calls the value `name`."""
    context = {"start": settings.start, "date_order": settings.date_order}
    try:
        return TypeAdapter[int](Day).validate_python(value, context=context)
    except ValidationError as error:
        raise InputError(f"{name}: {format_validation_error(error.errors()[0], ())}") from None


def validate_scenario(data: Mapping[str, Any], file: str | None = None) -> dict[str, Any]:
    """Return the validated fields of `data`, or raise a `ScenarioError` that lists every error in `file`."""
    data = normalize_keys(data)
    validator = _Validator(file, build_date_context(data))
    settings = validator.validate_settings(data)
    tables: dict[str, Any] = {table: validator.validate_rows(table, data[table]) for table in ROWS if table in data}
    validator.run_cross_checks(Tables.model_construct(**tables), settings)
    if validator.problems or settings is None:
        raise ScenarioError(validator.problems)
    return {name: getattr(settings, name) for name in settings.model_fields_set} | tables


class _Validator:
    """Each method appends its errors to `problems`, and returns the valid part of its input."""

    def __init__(self, file: str | None, context: dict[str, Any]) -> None:
        self._file, self._context = file, context
        self.problems: list[Problem] = []
        self._raw_rows: dict[str, list[tuple[int, Any]]] = {}  # the number and raw form of each valid row
        self._invalid_rows: dict[str, list[RawRow]] = {}

    def validate_settings(self, data: dict[str, Any]) -> Settings | None:
        values = {}
        for name, value in data.items():
            if name in Settings.model_fields:
                values[name] = value
            elif name not in ROWS:
                self.problems.append(Problem(_format_unknown_name(name, value), self._file))
        try:
            return Settings.model_validate(values, context=self._context)
        except ValidationError as error:
            self.problems += list_setting_problems(error, self._file)
            return None

    def validate_rows(self, table: str, data: Any) -> tuple[Row, ...]:
        rows = to_raw_rows(data, self._file)
        if not isinstance(rows, list):
            quoted = HiddenValue() if get_secret_columns(ROWS[table]) else rows
            message = f"{format_input(quoted)} must be a list of rows, each starting with `- `"
            self.problems.append(Problem(message, self._file, table))
            return ()
        row_type, valid_rows = ROWS[table], []
        raw_rows = self._raw_rows[table] = []
        for number, raw in enumerate(rows, 1):
            try:
                valid_rows.append(intern_fields_set(row_type.model_validate(raw, context=self._context)))
                raw_rows.append((number, raw))
            except ValidationError as error:
                self._add_row_errors(table, number, raw, error)
        return tuple(valid_rows)

    def run_cross_checks(self, tables: Tables, settings: Settings | None) -> None:
        for table, index, column, message in CrossChecker(tables, settings, self._invalid_rows).find_errors():
            if table is None:
                self.problems.append(Problem(message, self._file, column=f"setting {column}"))
            else:
                number, raw = self._raw_rows[table][index]
                self.problems.append(_build_problem(message, self._file, table, number, raw, column))

    def _add_row_errors(self, table: str, number: int, raw: Any, error: ValidationError) -> None:
        for detail in error.errors():
            column = str(detail["loc"][0]) if detail["loc"] else None
            is_secret = any(column in (secret, None) for secret in get_secret_columns(ROWS[table]))  # None: whole row
            message = format_validation_error(hide_input(detail) if is_secret else detail, ROWS[table].model_fields)
            self.problems.append(_build_problem(message, self._file, table, number, raw, column))
        if len(self.problems) >= _MAX_ERRORS:
            raise ScenarioError([*self.problems, Problem("the rows after these were not checked")]) from None
        if isinstance(raw, RawRow):
            self._invalid_rows.setdefault(table, []).append(raw)


def list_setting_problems(error: ValidationError, file: str | None) -> list[Problem]:
    """Convert an `error` from validating the settings in `file` into problems."""
    return [
        Problem(format_validation_error(detail, ()), file, column=f"setting {detail['loc'][0]}")
        for detail in error.errors()
    ]


def _format_unknown_name(name: str, value: Any) -> str:
    if name == "extends":
        return "only `load` can follow `extends`"
    if isinstance(value, list):
        return format_unknown("table", name, ROWS)
    return format_unknown("setting", name, [*Settings.model_fields, "extends", *ROWS])


def _build_problem(message: str, file: str | None, table: str, number: int, raw: Any, column: str | None) -> Problem:
    if isinstance(raw, RawRow):
        file, number = raw.file or file, raw.number
        if raw.column_letters and column and column in raw.column_letters:
            column = f"{column} (cell {raw.column_letters[column]}{number})"
    values = dict(raw) if isinstance(raw, RawRow | Row) else {}
    names = [values.get(name) for name in ROWS[table].key_columns]
    label = ", ".join(name[:40] for name in names if isinstance(name, str) and name.isprintable())
    return Problem(message, file, table, number, label, column)
