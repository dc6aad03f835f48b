"""Apply what-if changes to a scenario."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import compress
from operator import eq
from typing import Any

from pydantic import BaseModel, ValidationError

from supplylab.errors import InputError
from supplylab.scenarios.change_syntax import Cell, Change, parse_change
from supplylab.scenarios.definition import ROWS, Settings
from supplylab.scenarios.distributions import Distribution
from supplylab.scenarios.inheritance import get_column_adapter
from supplylab.scenarios.problems import InvalidValueError, ScenarioError, format_input, format_unknown
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.secret_columns import get_secret_columns
from supplylab.scenarios.tables import Row, Rule
from supplylab.utils.grouping import group_by

_FALLBACK_TABLES = {"forecast": "demand", "risks": "events"}  # planners get the fallback if the table is absent
_COUNT_COLUMNS = ("quantity", "shipped", "pack_size")  # whole, unless the row's item is fractional


def changed(scenario: Scenario, changes: Iterable[Change | str]) -> Scenario:
    """Return `scenario` with `changes` applied in order. Raises `InputError` for an invalid change or result.

    Only the final result is validated, so one change may depend on another.
    """
    parsed = [parse_change(change) if isinstance(change, str) else change for change in changes]
    for change in parsed:
        _reject_secret_columns(change)
    editor = _ScenarioEditor(scenario)
    for change in parsed:
        try:
            editor.apply_change(change)
        except InvalidValueError as error:
            raise InputError(f"the change `{change}`: {error}") from None
    try:
        return Scenario(**editor.fields) if parsed else scenario
    except ScenarioError as error:
        raise InputError(f"after {' and '.join(f'`{change}`' for change in parsed)}: {error}") from None


def _reject_secret_columns(change: Change) -> None:
    """Raise `InputError` if `change` names a secret column: reports quote changes, and errors list column values."""
    for column in get_secret_columns(ROWS.get(change.table or "", Settings)):
        if column in (change.column, *(cell.column for cell in change.cells)):
            raise InputError(f"a change cannot name the secret column {change.table}.{column}; edit the scenario")


class _ScenarioEditor:
    """A mutable copy of a scenario's fields. A table becomes a list of dicts when it is first accessed."""

    def __init__(self, scenario: Scenario) -> None:
        self.fields: dict[str, Any] = {name: getattr(scenario, name) for name in scenario.model_fields_set}
        self._context = {"start": scenario.start}
        self._fractional_items = {item.id for item in scenario.items if item.fractional}

    def apply_change(self, change: Change) -> None:
        if change.table is None:
            self._update_column(Settings, [self.fields], change)
            return
        if change.table not in ROWS:
            raise InvalidValueError(format_unknown("table", change.table, ROWS))
        row_type = ROWS[change.table]
        rows = self._get_rows(change.table)
        if change.action == "add":
            rows.append(_build_row(row_type, change.cells))
            return
        matches = self._filter_rows(change.table, rows, change.cells)
        if change.action == "remove":
            removed_ids = set(map(id, matches))
            rows[:] = [row for row in rows if id(row) not in removed_ids]
        else:
            self._update_column(row_type, matches, change)
            if row_type.is_additive and (change.column, change.action) == ("quantity", "set"):
                _zero_duplicate_quantities(row_type, matches)

    def _get_rows(self, table: str) -> list[dict[str, Any]]:
        rows = self.fields.get(table)
        if rows is None and table in _FALLBACK_TABLES:
            fallback_rows = self._get_rows(_FALLBACK_TABLES[table])
            rows = [dict(row) for row in fallback_rows if table == "forecast" or row.get("probability") is not None]
        if not isinstance(rows, list):
            rows = [row.model_dump(exclude_unset=True) for row in rows or ()]
        self.fields[table] = rows
        return rows

    def _parse_value(self, model: Any, column: str, value: Any) -> Any:
        """Return `value` as the validated scenario will hold it, so that a date matches its day and `5` matches 5.0."""
        if value in (None, ""):
            return None if model.model_fields[column].is_required() else model.model_fields[column].default
        with suppress(ValidationError):
            return get_column_adapter(model, column).validate_python(value, context=self._context)
        return value

    def _filter_rows(self, table: str, rows: list[dict[str, Any]], cells: Iterable[Cell]) -> list[dict[str, Any]]:
        """Return the `rows` that match all `cells`. A cell without a column may match any key column."""
        row_type = ROWS[table]
        if not rows:
            raise InvalidValueError(f"it matches nothing, as the table {table} has no rows")
        for cell in cells:
            columns = [_check_column(row_type, cell.column)] if cell.column else row_type.key_columns
            expected = [self._parse_value(row_type, column, cell.value) for column in columns]
            actual = [[self._parse_value(row_type, column, row.get(column)) for column in columns] for row in rows]
            is_match = (any(map(eq, values, expected, strict=True)) for values in actual)
            rows = list(compress(rows, is_match))
            if not rows:
                known = {str(value) for values in actual for value in values if cell.column or isinstance(value, str)}
                reason = format_unknown(cell.column or "id", cell.value, known)
                raise InvalidValueError(f"it matches no row of {table}: {reason}")
        return rows

    def _update_column(self, model: type[BaseModel], rows: list[dict[str, Any]], change: Change) -> None:
        column = _check_column(model, change.column or "")
        if change.action == "set":
            for row in rows:
                row[column] = change.value
            return
        factor, offset = _parse_factor_and_offset(change)
        values = [(row, self._parse_value(model, column, row.get(column))) for row in rows]
        if all(value is None for _, value in values):
            reason = f"`{column}` is left out wherever it matches, so there is nothing to work on"
            raise InvalidValueError(f"{reason}; set it with =")
        # Rounding errors carry over to an item's next row, so that 100 orders of 1 unit times 1.2 total 120.
        keeps_total = column == "quantity" and model is not Rule
        remainders: dict[str | None, float] = {}
        for row, value in values:
            if isinstance(value, Distribution):
                row[column] = _transform_distribution(value, factor, offset)
            elif isinstance(value, int | float) and not isinstance(value, bool):
                item = row.get("item")
                is_count = column in _COUNT_COLUMNS and "component" not in row and item not in self._fractional_items
                is_integer = isinstance(value, int) and isinstance(self._parse_value(model, column, "1"), int)
                exact = round(value * factor + offset + remainders.get(item, 0), 9)
                row[column] = math.floor(exact + 0.5) if is_count or is_integer else exact
                if keeps_total:
                    remainders[item] = exact - row[column]
            elif value is not None:
                raise InvalidValueError(f"`{column}` holds {format_input(value)}, which is not a number; set it with =")


def _check_column(model: type[BaseModel], column: str) -> str:
    """Return `column`, or raise `InvalidValueError` if `model` has no such field."""
    if column in (known := model.model_fields):
        return column
    if model is Settings:
        raise InvalidValueError(f"{format_unknown('setting', column, known)}; a table's column is written table.column")
    raise InvalidValueError(format_unknown("column", column, known))


def _build_row(row_type: type[Row], cells: Iterable[Cell]) -> dict[str, Any]:
    """Build a raw row from `cells`. Those without a column fill the required columns, in order."""
    row = {cell.column: cell.value for cell in cells if cell.column}
    required = [name for name, field in row_type.model_fields.items() if field.is_required() and name not in row]
    positional = [cell.value for cell in cells if not cell.column]
    if len(positional) > len(required):
        raise InvalidValueError(f"say which column {format_input(positional[len(required)])} is for, as column=value")
    return row | dict(zip(required, positional, strict=False))


def _zero_duplicate_quantities(row_type: type[Row], rows: list[dict[str, Any]]) -> None:
    """Set `quantity` to 0 in all but the first of the additive `rows` with each key, which holds the total."""
    for _, *duplicates in group_by(rows, lambda row: tuple(map(row.get, row_type.key_columns))).values():
        for row in duplicates:
            row["quantity"] = 0


def _parse_factor_and_offset(change: Change) -> tuple[float, float]:
    """Return the factor and the offset of an arithmetic `change`. `+=20%` is the factor 1.2."""
    text = (change.value or "").strip()
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = math.nan
    if not abs(number) <= 1e12:
        raise InvalidValueError(f"{format_input(text)} must be a number, such as 1.2 or 20%")
    if change.action == "multiply":
        return number, 0
    if change.action == "decrease":
        number = -number
    return (1 + number, 0) if text.endswith("%") else (1, number)


def _transform_distribution(distribution: Distribution, factor: float, offset: float) -> str:
    """Return the text of `distribution` with its mean multiplied by `factor` and shifted by `offset`."""

    def transform_value(value: float | str) -> str:
        return f"{float(value) * factor + offset:.12g}"

    if not (distribution.sd and factor):
        return transform_value(distribution.mean)
    family, *arguments = re.split(r"\(|, ", distribution.text.removesuffix(")"))
    if family in ("normal", "gamma", "lognormal", "negative_binomial"):
        sd_factor = abs(factor) ** (0.5 if family == "negative_binomial" else 1)  # a count's variance scales linearly
        return f"{family}({transform_value(arguments[0])}, {float(arguments[1]) * sd_factor:.12g})"
    if family == "uniform" and (factor != 1 or offset % 1):  # `uniform` takes only integers
        family = "empirical"
        arguments = [f"{value:g}" for value in sorted(set(distribution.quantile_values))]
    parts = (argument.partition(":") for argument in arguments)
    return f"{family}({', '.join(transform_value(value) + colon + weight for value, colon, weight in parts)})"
