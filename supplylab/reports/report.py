"""The base class of reports: an answer in sentences, tables, charts, an HTML page and files."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import fields
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from supplylab.errors import InputError
from supplylab.reports.charts.factories import ChartFactories
from supplylab.reports.export import MAX_SHEET_ROWS, build_workbook, write_directory
from supplylab.reports.table import Table
from supplylab.scenarios.problems import format_unknown
from supplylab.scenarios.serialization import to_csv
from supplylab.utils.gc_control import pause_gc
from supplylab.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FileContents = dict[str, str | bytes]
JSON_HEADER = {"format": 1, "version": __version__}


class Presenter:
    """A mixin for a class that adds presentation to the experiment dataclass that it inherits from."""

    @classmethod
    def from_data(cls, data: Any, **overrides: Any) -> Self:
        """Return an instance with the fields of the dataclass `data`, except those in `overrides`."""
        return cls(**{field.name: getattr(data, field.name) for field in fields(data)} | overrides)


class Report(Presenter, ABC):
    """A result for people. Matplotlib and Jinja are slow to load, so they are imported on first use."""

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def answer(self) -> list[str]:
        """The conclusions, in a few paragraphs."""

    @property
    @abstractmethod
    def method_notes(self) -> list[str]:
        """The method and the assumptions."""

    @property
    @abstractmethod
    def tables(self) -> Mapping[str, Table]:
        """The tables by name, the most important first."""

    @property
    def charts(self) -> ChartFactories:
        """The functions that draw the charts, by chart name."""
        return {}

    @property
    def json_table_names(self) -> list[str]:
        """The names of the tables that belong in JSON."""
        return list(self.tables)

    def records(self, table: str | None = None) -> list[dict[str, Any]]:
        """Return the rows of `table` (default: the first) for `pandas.DataFrame`. Raises `InputError` if unknown."""
        return list(_select_by_name("table", self.tables, table).iter_records())

    def chart(self, name: str | None = None) -> Figure:
        """Draw the chart `name` (default: the first) as a Matplotlib figure. Raises `InputError` if unknown."""
        return _select_by_name("chart", self.charts, name)()

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints and `scores.json` holds."""
        header = {**JSON_HEADER, "answer": self.answer, "basis": self.method_notes}
        return header | {name: self.records(name) for name in self.json_table_names}

    def build_files(self) -> FileContents:
        """Return the content of each file that `save` writes, by relative path."""
        from supplylab.reports.charts.style import render_png, render_svg
        from supplylab.reports.html import render_page

        files: FileContents = {"scores.json": json.dumps(self.to_dict(), indent=2) + "\n"}
        images = {}
        for name, draw in self.charts.items():
            figure = draw()
            files[f"charts/{name}.png"] = render_png(figure)
            files[f"charts/{name}.svg"] = svg = render_svg(figure)
            images[name] = figure.get_suptitle(), svg
        tables = {name: table for name, table in self.tables.items() if table.rows}
        records = {name: list(islice(table.iter_records(), MAX_SHEET_ROWS + 1)) for name, table in tables.items()}
        for name, table in tables.items():
            files[f"tables/{name}.csv"] = to_csv(list(records[name][0]), map(dict.values, table.iter_records()))
        lines = [self.title, *self.answer, *self.method_notes, f"supplylab {__version__}, format 1"]
        page = render_page(self, images.values())
        return {"report.html": page, "results.xlsx": build_workbook(lines, records), **files}

    def save(self, directory: str | PathLike[str]) -> list[str]:
        """Write the page, the workbook, the charts and the tables to `directory`, and return messages for the user."""
        with pause_gc():
            return write_directory(Path(directory), self.build_files(), ("charts/*", "tables/*", "journal.csv"))

    def _repr_html_(self) -> str:
        from supplylab.reports.html import render_summary

        return render_summary(self)

    def __repr__(self) -> str:
        return "\n".join([self.title, *self.answer])


def _select_by_name[T](kind: str, choices: Mapping[str, T], name: str | None) -> T:
    if (name := name or next(iter(choices), kind)) not in choices:
        raise InputError(format_unknown(kind, name, choices))
    return choices[name]
