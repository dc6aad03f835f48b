"""Apply a mapping to a sheet."""

import operator
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import repeat
from typing import Any

from supplylab.scenarios.problems import format_input, format_unknown
from supplylab.scenarios.sheets.cells import CellKind, format_cell, parse_cell
from supplylab.scenarios.sheets.grids import get_column_letter
from supplylab.scenarios.sheets.mapping import PLACEHOLDER, Mapping, Value
from supplylab.scenarios.sheets.periods import find_series_start, parse_period
from supplylab.scenarios.sheets.sheet import Column, Sheet
from supplylab.scenarios.validation.rows import RawRow

_PERIOD_LOOKBACK = timedelta(62)  # how long before `start` a period without a year may begin
_OPERATIONS = {"times": operator.mul, "divided_by": operator.truediv, "plus": operator.add, "minus": operator.sub}


class Extractor:
    """Converts the rows of `sheet` by `mapping`. `kinds` has the columns that the resulting rows may have.

    The constructor only parses candidate values, so that the `columns` of all files are available to resolve
    ambiguous cells before any rows are extracted.
    """

    def __init__(self, sheet: Sheet, mapping: Mapping, kinds: dict[str, CellKind]) -> None:
        self.sheet, self.mapping, self._kinds = sheet, mapping, kinds
        for name in (*mapping.columns, *mapping.constants):
            if name not in kinds:
                raise sheet.build_error(f"in its mapping: {format_unknown('column', name, kinds)}")
        self._rows = self._filter_rows()
        inputs = [pair for name, value in mapping.columns.items() for pair in value.iter_inputs(kinds[name])]
        self._columns = {pair: Column(sheet, sheet.find_column(pair[0]), self._rows, pair[1]) for pair in inputs}
        mapped_indices = {sheet.find_column(header) for header, _ in inputs}
        self._period_columns = self._find_period_columns(mapped_indices) if mapping.across else {}
        self._day_column = next((name for name in ("start", "day", "due") if name in kinds), "")
        self._all_columns: Sequence[Column] = ()
        self._start: date | None = None

    @property
    def columns(self) -> list[Column]:
        return [*self._columns.values(), *(column for pair in self._period_columns.values() for column in pair)]

    def extract_rows(self, all_columns: Sequence[Column], start: date | None) -> list[RawRow]:
        """Return the mapped rows, given `all_columns` of the files loaded together and the scenario's `start` date."""
        self._all_columns, self._start = all_columns, start
        mapping = self.mapping
        values = {name: self._build_column(value, self._kinds[name]) for name, value in mapping.columns.items()}
        letters = {
            name: get_column_letter(self.sheet.find_column(value.source))
            for name, value in mapping.columns.items()
            if not value.is_template
        }
        file, constants = str(self.sheet.grid), mapping.constants
        records = zip(*values.values(), strict=True) if values else repeat(())
        rows = [
            RawRow(zip(values, record, strict=True), file, index + 1, letters)
            for index, record in zip(self._rows, records, strict=False)
        ]
        for name, column in values.items():
            if None in column:
                for row in rows:
                    if row[name] is None:
                        del row[name]
        if constants:
            for row in rows:
                row.update(constants | row)
        if mapping.across:
            return self._unpivot_periods(rows)
        if mapping.per:
            earliest = start and start - _PERIOD_LOOKBACK
            for row in rows:
                row.update(self._build_period_fields(row.get(self._day_column), row.number - 1, earliest))
        return rows

    def _find_period_columns(self, mapped_indices: set[int]) -> dict[int, tuple[Column, Column]]:
        """Return, by column index, the header cell and the quantities of each column that may name a period."""
        sheet, unit, pairs = self.sheet, str(self.mapping.per), {}
        for index, header in enumerate(sheet.headers):
            labels = () if index in mapped_indices else parse_cell(header, "day")
            if any(parse_period(label, unit, date.today()) for label in labels):
                label_column = Column(sheet, index, [sheet.header_row], "day")
                pairs[index] = label_column, Column(sheet, index, self._rows, "number")
        if not pairs:
            raise sheet.build_error(f"no header names a {unit}, such as 2027-W09, Mar 2027 or a date")
        return pairs

    def _filter_rows(self) -> list[int]:
        """Return the indices of the rows that pass the mapping's `keep` and `drop` filters."""
        sheet, rows = self.sheet, self.sheet.rows
        for keep, filters in ((True, self.mapping.keep), (False, self.mapping.drop)):
            for header, choices in filters.items():
                choice_texts = {format_cell(choice).casefold() for choice in choices}
                cells = sheet.get_cells(sheet.find_column(header), rows)
                is_kept = {cell: (format_cell(cell).casefold() in choice_texts) == keep for cell in set(cells)}
                if keep and rows and not any(is_kept.values()):
                    present = [format_cell(cell) for cell in is_kept]
                    raise sheet.build_error(f"`keep` leaves no row: {format_unknown(header, choices[:1], present)}")
                dropped = [row + 1 for row, cell in zip(rows, cells, strict=True) if not is_kept[cell]]
                choice_list = " or ".join(choice or "blank" for choice in choices)
                sheet.add_note(dropped, f"left out: {header} {'is not' if keep else 'is'} {choice_list}")
                rows = [row for row, cell in zip(rows, cells, strict=True) if is_kept[cell]]
        return rows

    def _parse_column(self, column: Column) -> list[Any]:
        return column.parse_values(self.mapping, self._all_columns, self._start)

    def _parse_input(self, header: str, kind: CellKind) -> list[Any]:
        return self._parse_column(self._columns[header, kind])

    def _expand_template(self, template: str) -> list[Any]:
        parts = PLACEHOLDER.split(template)  # literals at even indices, headers at odd ones
        pieces = [self._parse_input(part, "text") if index % 2 else repeat(part) for index, part in enumerate(parts)]
        return ["".join(piece or "" for piece in row) for row in zip(*pieces, strict=False)]

    def _build_column(self, value: Value, kind: CellKind) -> list[Any]:
        if value.is_template:
            results = self._expand_template(value.source)
        else:
            results = self._parse_input(value.source, value.get_source_kind(kind))
        if value.values or value.is_template or value.default is not None:
            replacements = {name.casefold(): replacement for name, replacement in (value.values or {}).items()}
            texts = {cell: replacements.get(cell.casefold(), cell) for cell in set(results) if isinstance(cell, str)}
            parsed = {cell: _parse_literal(text, kind) for cell, text in (texts | {None: value.default}).items()}
            results = [parsed.get(cell, cell) for cell in results]
        if value.days_since:
            base_dates = self._parse_input(value.days_since, "day")
            results = self._apply_operation(operator.sub, results, base_dates, value.days_since)
        for name, operation in _OPERATIONS.items():
            if isinstance(operand := getattr(value, name), Value):
                blank = 0.0 if name in ("plus", "minus") else None
                operands = [blank if other is None else other for other in self._build_column(operand, "number")]
                results = self._apply_operation(operation, results, operands, operand.source)
            elif operand is not None:
                results = self._apply_operation(operation, results, [operand] * len(results), value.source)
        return results

    def _apply_operation(self, operation: Any, lefts: list[Any], rights: list[Any], header: str) -> list[Any]:
        """Apply `operation` row by row. An error names the cell under `header`."""
        results: list[Any] = []
        for row, left, right in zip(self._rows, lefts, rights, strict=True):
            if left is None or isinstance(left, str):  # left for the column's validator to report
                results.append(left)
                continue
            try:
                operand = timedelta(right) if isinstance(left, date) and isinstance(right, float) else right
                result = operation(left, operand)
            except TypeError, ArithmeticError:
                text = "a blank" if right is None else format_input(right)
                message = f"cannot calculate with {text}; give its numeric value under `values` or `default`"
                column = None if "{" in header else self.sheet.find_column(header)
                raise self.sheet.build_error(message, row, column) from None
            results.append(float(result.days) if isinstance(result, timedelta) else result)
        return [round(result, 9) if isinstance(result, float) else result for result in results]

    def _build_period_fields(self, label: Any, row: int, earliest: date | None) -> dict[str, Any]:
        """Return the fields that assign a row to the week or month named `label`."""
        if not (period := parse_period(label, str(self.mapping.per), earliest)):
            advice = "write it as 2027-W09 or Mar 2027" if self._start else "give its year, and the setting `start`"
            message = f"{format_input(label)} does not name a {self.mapping.per}; {advice}"
            raise self.sheet.build_error(f"row {row + 1}: {message}")
        first_day, days = period
        return {self._day_column: first_day} | ({"days": days, "every": days} if "every" in self._kinds else {})

    def _unpivot_periods(self, rows: list[RawRow]) -> list[RawRow]:
        """Return a row for each non-zero quantity in the period columns."""
        quantity_column = "daily" if "daily" in self._kinds else "quantity"
        unpivoted, first_days = [], []
        labels = [self._parse_column(label)[0] for label, _ in self._period_columns.values()]
        earliest = self._start and find_series_start(labels, str(self.mapping.per), self._start)
        for label, (index, (_, quantities)) in zip(labels, self._period_columns.items(), strict=True):
            fields = self._build_period_fields(label, self.sheet.header_row, earliest)
            earliest = fields[self._day_column]
            letters = {**((rows and rows[0].column_letters) or {}), quantity_column: get_column_letter(index)}
            first_days.append(earliest)
            for row, quantity in zip(rows, self._parse_column(quantities), strict=True):
                if quantity:
                    unpivoted.append(RawRow(row | fields | {quantity_column: quantity}, row.file, row.number, letters))
        periods = f"{len(first_days)} {self.mapping.per}s, which start from {min(first_days)} to {max(first_days)}"
        self.sheet.add_note([row.number for row in rows], f"read across {periods}")
        return unpivoted


def _parse_literal(text: str | None, kind: CellKind) -> Any:
    """Parse `text` from a mapping, preferring a decimal point. An ambiguous date is left for the validator."""
    first, second = parse_cell(text, kind)
    if kind == "day" and first != second:
        return text
    return second if first is None else first
