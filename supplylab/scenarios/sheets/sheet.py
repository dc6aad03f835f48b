"""Interpret a grid as a table: its header row, its data rows, and the parsed values of its columns."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from supplylab.scenarios.dates import infer_date_order
from supplylab.scenarios.definition import LocaleSettings
from supplylab.scenarios.problems import Problem, ScenarioError, format_input, format_truncated, format_unknown
from supplylab.scenarios.sheets.cells import CellKind, decode_serial_date, format_cell, parse_cell
from supplylab.scenarios.sheets.grids import Grid, get_column_letter

MAX_TITLE_ROWS = 30  # rows searched for the header
_TOTAL = re.compile(r"(grand ?|sub ?)?(totals?|sum|summe|gesamt)\s*:?", re.IGNORECASE)
_FORMULA_ERROR = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|#+)")


@dataclass(frozen=True)
class ImportNote:
    """A message about rows that were skipped or changed on loading. With `needs_input`, the user must complete them."""

    text: str
    needs_input: bool = False


def normalize_name(header: Any) -> str:
    """Return `header` without letter case, spacing and punctuation, for comparison with other names."""
    return re.sub(r"[\W_]+", "", format_cell(header).casefold().replace("#", "no"))


def format_row_count(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _find_header_row(grid: Grid, expected_headers: Collection[str]) -> int:
    """Return the index of the first row with the most `expected_headers`, or else with the most non-blank cells."""
    names = {normalize_name(name) for name in expected_headers}
    rows = [[cell for cell in map(normalize_name, row) if cell] for row in grid.rows[:MAX_TITLE_ROWS]] or [[]]
    match_counts = [len(names.intersection(row)) for row in rows]
    return match_counts.index(max(match_counts)) if any(match_counts) else rows.index(max(rows, key=len))


class Sheet:
    """A grid with a detected header row. `header_row` and `rows` (the data rows) are indices into `grid.rows`.

    Repeated headers and a final row of totals are skipped, and reported in `notes`.
    """

    def __init__(self, grid: Grid, expected_headers: Collection[str], notes: list[ImportNote]) -> None:
        self.grid, self._notes = grid, notes
        self.header_row = _find_header_row(grid, expected_headers)
        header = grid.rows[self.header_row] if grid.rows else []
        self.headers = [format_cell(cell) for cell in header]
        self._normalized_headers = [normalize_name(cell) for cell in header]
        self.rows: list[int] = []
        width, repeated_headers = len(header), []
        for index in range(self.header_row + 1, len(grid.rows)):
            row = grid.rows[index]
            if len(row) != width:
                self._fit_to_header(index, width)
            if row == header:
                repeated_headers.append(index + 1)
            elif "".join(map(str, row)).strip():
                self.rows.append(index)
        self.add_note(repeated_headers, "left out: a repeated header")
        if self.rows and self._is_total(self.rows[-1]):
            self.add_note([self.rows.pop() + 1], "left out: a total")

    def add_note(self, row_numbers: Sequence[int], message: str, *, needs_input: bool = False) -> None:
        """Record `message` about the one-based `row_numbers`, if there are any. `check` prints these notes."""
        if row_numbers:
            rows = f"{format_row_count(len(row_numbers))} ({format_truncated(row_numbers)})"
            self._notes.append(ImportNote(f"{self.grid}: {rows} {message}", needs_input))

    def build_error(self, message: str, row: int | None = None, column: int | None = None) -> ScenarioError:
        """Return an error for this sheet, which names the cell if the zero-based `row` and `column` are given."""
        cell = f"cell {get_column_letter(column)}{row + 1}: " if row is not None and column is not None else ""
        return ScenarioError([Problem(cell + message, str(self.grid))])

    def find_column(self, header: str) -> int:
        """Return the index of the column named `header`. Raises `ScenarioError` unless there is exactly one."""
        indices = [index for index, name in enumerate(self._normalized_headers) if name == normalize_name(header)]
        indices = [index for index in indices if self.headers[index] == header] or indices
        if not indices:
            raise self.build_error(format_unknown("column", header, list(filter(None, self.headers))))
        if len(indices) > 1:
            raise self.build_duplicate_header_error(header, indices[1])
        return indices[0]

    def build_duplicate_header_error(self, header: str, column: int) -> ScenarioError:
        return self.build_error(f"a second column is named {format_input(header)}; rename one", self.header_row, column)

    def get_cells(self, column: int, rows: Iterable[int]) -> list[Any]:
        return [self.grid.rows[row][column] for row in rows]

    def _fit_to_header(self, index: int, width: int) -> None:
        """Pad or truncate the row at `index` to `width` cells. Raises `ScenarioError` if that would drop a value."""
        row = self.grid.rows[index]
        if any(map(format_cell, row[width:])):
            cause = f"a value with {format_input(self.grid.separator)} in it needs quotation marks"
            raise self.build_error(f"row {index + 1} has more cells than the header; {cause}")
        row[:] = (row + [""] * width)[:width]

    def _is_total(self, index: int) -> bool:
        """Return whether the row at `index` is a row of totals.

        Its label is not enough, as an id may be `Total`. It must also sum a column, or have blanks and no other text.
        """
        row = self.grid.rows[index]
        texts = [format_cell(cell) for cell in row if format_cell(cell)]
        if not _TOTAL.fullmatch(texts[0]):
            return False
        for column, cell in enumerate(row):
            for convention, total in enumerate(parse_cell(cell, "number")):
                above = (parse_cell(other, "number")[convention] for other in self.get_cells(column, self.rows[:-1]))
                if isinstance(total, float) and abs(sum(v for v in above if isinstance(v, float)) - total) < 0.01:
                    return True
        return len(texts) < len(row) and not any(re.search(r"[^\W\d_]", text) for text in texts[1:])


class Column:
    """The cells of column `index` in the given `rows`, parsed as `kind`.

    A convention is an index, 0 or 1, into the result of `parse_cell`. `implied_conventions` holds those under which
    some cell parses although it does not parse under the other.
    """

    def __init__(self, sheet: Sheet, index: int, rows: Sequence[int], kind: CellKind) -> None:
        self.sheet, self.kind, self._index, self._rows = sheet, kind, index, rows
        self._cells = sheet.get_cells(index, rows)
        self._candidates = {cell: parse_cell(cell, kind) for cell in dict.fromkeys(self._cells)}
        pairs = self._candidates.values()
        self.implied_conventions = {int(pair[0] is None) for pair in pairs if pair.count(None) == 1}

    def parse_values(self, locale: LocaleSettings, all_columns: Sequence[Column], start: date | None) -> list[Any]:
        """Return the value of each cell, with None for a blank.

        An ambiguous cell is resolved by `locale`, or else by `all_columns`, which are loaded with this one.
        Raises `ScenarioError` for a formula error, and for a cell that stays ambiguous.
        """
        values, convention = {}, None
        for cell, (first, second) in self._candidates.items():
            if isinstance(first, str) and first[0] == "#" and _FORMULA_ERROR.fullmatch(first):
                raise self._build_error(cell, "is a formula error; fix the formula, or clear the cell")
            if first is None or second is None or first == second:
                values[cell] = second if first is None else first
            else:
                convention = self._infer_convention(cell, locale, all_columns) if convention is None else convention
                values[cell] = (first, second)[convention]
        if self.kind == "day":
            values = {cell: decode_serial_date(day, start) for cell, day in values.items()}
        return [values[cell] for cell in self._cells]

    def _build_error(self, cell: Any, message: str) -> ScenarioError:
        row = self._rows[self._cells.index(cell)]
        return self.sheet.build_error(f"{format_input(cell)} {message}", row, self._index)

    def _infer_convention(self, cell: Any, locale: LocaleSettings, all_columns: Sequence[Column]) -> int:
        """Return the convention that `locale` sets, or else the one that the nearest unambiguous cells imply.

        The search order is this column, this file, and files with the same separator.
        """
        grid, is_day = self.sheet.grid, self.kind == "day"
        if setting := locale.date_order if is_day else locale.decimal:
            return int(setting in ("day_first", "comma"))
        comparable = [c for c in all_columns if c.kind == self.kind and c.sheet.grid.separator == grid.separator]
        same_file = [other for other in comparable if other.sheet.grid.path == grid.path]
        default = None
        if is_day and infer_date_order(cell):
            default = 1
        elif not is_day and grid.separator == ",":
            default = 0  # locales with a decimal comma use another separator
        for columns in ([self], same_file, comparable if default is None else []):
            if implied := set().union(*(column.implied_conventions for column in columns)):
                default = implied.pop() if len(implied) == 1 else None
                break
        if default is None:
            raise self._build_ambiguity_error(cell)
        return default

    def _build_ambiguity_error(self, cell: Any) -> ScenarioError:
        if self.kind == "day":
            first, second = (f"{day.day} {day:%B}" for day in self._candidates[cell])
            setting = "`date_order` as month_first or day_first"
        else:
            first, second = map(format_input, self._candidates[cell])
            setting = "`decimal` as point or comma"
        return self._build_error(cell, f"can be {first} or {second}; give the setting {setting}")
