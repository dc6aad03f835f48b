"""A table of results, defined once for the terminal, the page, files and pandas."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import takewhile
from typing import Any

from supplylab.reports.formatting import DAY, MONEY, SCORE_NAMES, TEXT, NumberFormat, format_metric, format_money
from supplylab.utils.intervals import Estimate

_HEADINGS = SCORE_NAMES | {"tail_fill_rate": "Fill rate, mean of worst 10%", "tail_cost": "Cost, mean of worst 10%"}


@dataclass(frozen=True)
class Table:
    """`columns` gives each column's name and format. A cell is text, a number, an `Estimate` or None.

    With `is_transposed`, rows are displayed side by side, which suits few rows and many columns. The first
    `label_column_count` columns name the case, and are displayed only if the rows differ in them.
    """

    title: str
    columns: Mapping[str, NumberFormat]
    rows: Sequence[Sequence[Any]]
    start: date | None = None  # the date of day 0
    is_transposed: bool = False
    label_column_count: int = 0

    def prefix_title(self, case: str) -> Table:
        return replace(self, title=f"{case}: {self.title[0].lower()}{self.title[1:]}")

    @property
    def _visible_columns(self) -> list[tuple[int, str, NumberFormat]]:
        def is_visible(index: int) -> bool:
            values = {row[index] for row in self.rows}
            return values != {None} and (index >= self.label_column_count or self.is_transposed or len(values) > 1)

        return [(index, *column) for index, column in enumerate(self.columns.items()) if is_visible(index)]

    @property
    def text_column_count(self) -> int:
        """The number of displayed columns before the first numeric one."""
        kinds = (kind for _, _, kind in self._visible_columns)
        return 1 if self.is_transposed else len(list(takewhile(lambda kind: kind in (TEXT, DAY), kinds)))

    def format_rows(self, max_rows: int | None = None) -> list[list[str]]:
        """Return the headings and the first `max_rows` rows as text, without empty columns."""
        columns = self._visible_columns
        rows = self.rows if self.is_transposed else self.rows[:max_rows]
        headings = [_format_heading(name) for _, name, _ in columns]
        lines = [headings, *([self._format_cell(kind, row[index]) for index, _, kind in columns] for row in rows)]
        return [list(line) for line in zip(*lines, strict=True)] if self.is_transposed else lines

    def count_omitted_rows(self, max_rows: int | None) -> int:
        return 0 if self.is_transposed else len(self.rows) - len(self.rows[:max_rows])

    def iter_records(self) -> Iterator[dict[str, Any]]:
        """Yield rows of plain values. An estimate `x` is followed by `x_low` and `x_high`, and a day by its date."""
        estimated = {i for row in self.rows for i, cell in enumerate(row) if isinstance(cell, Estimate)}
        for row in self.rows:
            record: dict[str, Any] = {}
            for index, ((name, kind), cell) in enumerate(zip(self.columns.items(), row, strict=True)):
                if index in estimated:
                    ends = vars(cell).values() if isinstance(cell, Estimate) else [cell] * 3
                    record |= dict(zip((name, f"{name}_low", f"{name}_high"), map(_to_plain_value, ends), strict=True))
                else:
                    record[name] = _to_plain_value(cell)
                if kind == DAY and self.start:
                    record[f"{name}_date"] = None if cell is None else str(self.start + timedelta(cell))
            yield record

    @cached_property
    def _max_money_value(self) -> float:
        """The largest amount, which decides for the whole table whether cents are shown."""
        kinds = self.columns.values()
        amounts = (cell for row in self.rows for kind, cell in zip(kinds, row, strict=True) if kind == MONEY and cell)
        return max((abs(cell.mean if isinstance(cell, Estimate) else cell) for cell in amounts), default=0)

    def _format_cell(self, kind: NumberFormat, cell: Any) -> str:
        if cell is None or isinstance(cell, str):
            return cell or ""
        if kind == TEXT:
            return f"{cell:.12g}"
        if kind == DAY:
            return f"{cell} ({self.start + timedelta(cell):%d %b})" if self.start else str(cell)
        if kind == MONEY and not isinstance(cell, Estimate):
            return format_money(cell, self._max_money_value)
        return format_metric(kind, cell)


def _format_heading(name: str) -> str:
    return _HEADINGS.get(name, name.replace("_", " ").capitalize()) if name.isidentifier() else name


def _to_plain_value(cell: Any) -> Any:
    return round(float(cell), 9) if isinstance(cell, float) else cell
