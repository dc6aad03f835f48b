"""Print an agent's trace while it runs, and the result of a run."""

import sys

from supplylab.agent.trace import TraceEntry
from supplylab.interfaces.terminal import print_lines, print_list, print_results, print_table
from supplylab.reports.agent_run import AgentResult
from supplylab.reports.run import Result

MAX_ROWS_PER_DAY, MAX_NOTICES = 80, 10
_LABELS = {"call": "calls ", "answer": "  -> ", "detail": "  ", "plan": "chose ", "rehearsed": "rehearsed "}


class TracePrinter:
    """A trace callback that prints up to `MAX_ROWS_PER_DAY` entries of each day."""

    def __init__(self) -> None:
        self._day, self._row_count = -1, 0

    def __call__(self, entry: TraceEntry) -> None:
        if entry.day != self._day:
            self._day, self._row_count = entry.day, 0
            print_lines(f"Day {entry.day}")
        self._row_count += 1
        if self._row_count <= MAX_ROWS_PER_DAY:
            speaker = "" if entry.kind in ("answer", "detail") else f"{entry.who} "
            print_lines(f"  {speaker}{_LABELS.get(entry.kind, f'{entry.kind}: ')}{entry.text}")
        elif self._row_count == MAX_ROWS_PER_DAY + 1:
            print_lines("  and more, which --out saves")
        sys.stdout.flush()


def print_run(result: Result) -> None:
    """Print the scores of `result`. For an agent, also print its notices, errors, model usage and answer."""
    if not isinstance(result, AgentResult):
        print_results([result])
        return
    print_lines("")
    print_results([result])
    for name in ("notices", "conduct", "usage"):
        if (table := result.agent_tables[name]).rows:
            headings, *rows = table.format_rows(MAX_NOTICES)
            print_lines("", f"{table.title}:")
            print_table(headings, rows, table.text_column_count)
    print_list("Answer", result.answer_to_brief)
