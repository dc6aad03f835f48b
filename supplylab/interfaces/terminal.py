"""Terminal output. Users' text is never interpreted as markup. `rich` is imported on first use, for a fast `--help`."""

import json
import os
import re
import shlex
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from supplylab.interfaces.escaping import escape_controls, escape_standard_streams, get_raw_stream

if TYPE_CHECKING:
    from rich.console import Console

    from supplylab.reports.report import Report
    from supplylab.reports.run import Result
    from supplylab.sim.parallel.replications import ProgressCallback


def _create_console(*, to_stderr: bool = False) -> Console:
    from rich.console import Console

    stream = sys.stderr if to_stderr else sys.stdout
    width = None if stream.isatty() else 160
    return Console(file=get_raw_stream(stream), markup=False, emoji=False, highlight=False, width=width)


def print_lines(*lines: str, to_stderr: bool = False) -> None:
    """Print each of `lines` to standard output, or to standard error if `to_stderr` is true."""
    for line in lines:
        print(line, file=sys.stderr if to_stderr else sys.stdout)


def print_paragraph(text: str) -> None:
    """Print `text`, wrapped to the terminal's width or to 120 columns, whichever is less."""
    width = min(_create_console().width, 120)
    print(textwrap.fill(escape_controls(text), width, break_long_words=False, break_on_hyphens=False))


def format_command(*args: str) -> str:
    """Join `args` into a shell command. Double quotes, which every shell accepts, are used where they are safe."""
    safe = re.compile(r"[\w .,:=*+/()\[\]-]*")
    return " ".join(f'"{arg}"' if shlex.quote(arg) != arg and safe.fullmatch(arg) else shlex.quote(arg) for arg in args)


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=2))


def print_list(title: str, lines: Sequence[str]) -> None:
    """Print `lines` indented under `title`, or nothing if there are none."""
    if lines:
        print_lines("", f"{title}:", *(f"  {line}" for line in lines))


def print_table(columns: Sequence[str], rows: Sequence[Sequence[str] | None], text_columns: int = 1) -> None:
    """Print `rows` under `columns`. The first `text_columns` are left-aligned, and a row of None starts a section."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.HORIZONTALS, show_edge=False, pad_edge=False)
    for index, column in enumerate(columns):
        table.add_column(escape_controls(column), justify="left" if index < text_columns else "right", overflow="fold")
    for row in rows:
        if row is None:
            table.add_section()
        else:
            table.add_row(*map(escape_controls, row))
    _create_console().print(table)


@contextmanager
def show_progress(label: str) -> Iterator[ProgressCallback]:
    """Show a progress bar named `label` on a terminal, and yield its callback.

    Within the block, standard output goes to standard error, so that a user's planner cannot corrupt JSON output.
    """
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn(label, markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    sys.stdout.flush()
    stdout_fd = os.dup(1)
    os.dup2(2, 1)  # worker processes inherit this
    try:
        console = _create_console(to_stderr=True)
        with (
            redirect_stdout(sys.stderr),
            Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar,
            escape_standard_streams(),  # the progress bar replaces both streams with its own
        ):
            task = bar.add_task(label, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
    finally:
        os.dup2(stdout_fd, 1)
        os.close(stdout_fd)


def print_report(report: Report, tables: Sequence[str] | None = None, max_rows: int | None = 14) -> None:
    """Print the answer of `report`, the first `max_rows` of each of `tables` (default: all), and its method notes."""
    print_lines(report.title)
    for paragraph in report.answer:
        print_lines("")
        print_paragraph(paragraph)
    for name in report.tables if tables is None else tables:
        if (table := report.tables[name]).rows:
            headings, *rows = table.format_rows(max_rows)
            print_lines("", table.title)
            print_table(headings, rows, table.text_column_count)
            if omitted_count := table.count_omitted_rows(max_rows):
                print_lines(f"and {omitted_count:,} more, which --out writes")
    print_lines("", *report.method_notes)


def output_report(
    report: Report, out: Path | None, json: bool, print_text: Callable[..., None] = print_report, **arguments: Any
) -> None:
    """Print `report` as JSON or with `print_text(report, **arguments)`, and save it to the directory `out`, if any.

    It is saved even if a closed pipe aborts the printing. With `json`, the saved files are named on standard error.
    """
    try:
        if json:
            print_json(report.to_dict())
        else:
            print_text(report, **arguments)
    finally:
        saved = [] if out is None else ["", *report.save(out)]
    print_lines(*saved, to_stderr=json)


def print_results(results: Sequence[Result]) -> None:
    """Print the scores and costs of `results`, which are runs of one scenario, side by side."""
    from supplylab.reports.formatting import SCORE_NAMES, format_count, format_estimate, format_money

    scenario, count = results[0].scenario, len(results[0].outcomes)
    method = f"mean of {count:,} replications, with 95% intervals" if count > 1 else "1 replication"
    currency = f", money in {scenario.currency}" if scenario.currency else ""
    print_lines(f"{scenario.name}: {format_count(scenario.days, 'day')}, {method}{currency}", "")
    kinds = [kind for kind in results[0].costs if any(result.costs[kind] for result in results)]
    total = max(abs(result.mean("cost")) for result in results)
    rows = [
        *([label, *(format_estimate(name, r.scores[name]) for r in results)] for name, label in SCORE_NAMES.items()),
        *([f"  {kind.replace('_', ' ')}", *(format_money(r.costs[kind], total) for r in results)] for kind in kinds),
        None,
        ["Cash spent", *(format_money(result.mean("cash_spent"), total) for result in results)],
        ["Closing stock", *(format_money(result.mean("closing_stock"), total) for result in results)],
    ]
    print_table(["", *(result.planner for result in results)], rows)
    for result in results:
        print_list(f"Notes on {result.planner}", result.notes)
