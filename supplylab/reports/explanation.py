"""The report of `explain`."""

from functools import cached_property

from supplylab.experiments.analysis.causes import group_by_cause
from supplylab.experiments.explain import ExplanationData
from supplylab.reports import run_tables, run_text
from supplylab.reports.agent_run import build_result
from supplylab.reports.charts.factories import ChartFactories
from supplylab.reports.diagnostic_text import describe_late_line
from supplylab.reports.report import Report
from supplylab.reports.run import Result
from supplylab.reports.table import Table

MAX_EXAMPLES = 3


class Explanation(Report, ExplanationData):
    """Why orders were late or lost in one replication."""

    result: Result

    @property
    def title(self) -> str:
        return self.result.title

    @property
    def answer(self) -> list[str]:
        """The causes of one order, or the main cause and then the largest order line of each of the top causes."""
        if self.order:
            return list(map(describe_late_line, self.late_lines)) or [f"{self.order} was on time and in full."]
        groups = group_by_cause(self.late_lines)[:MAX_EXAMPLES]
        examples = (describe_late_line(max(group.lines, key=lambda line: line.units)) for group in groups)
        return [*run_text.describe_main_cause(self.late_lines), *examples] or ["Nothing was late or lost."]

    @property
    def method_notes(self) -> list[str]:
        return self.result.method_notes

    @cached_property
    def tables(self) -> dict[str, Table]:
        return run_tables.build_cause_tables(self.late_lines, self.result.scenario)

    @property
    def charts(self) -> ChartFactories:
        return self.result.charts


def build_explanation(data: ExplanationData) -> Explanation:
    return Explanation.from_data(data, result=build_result(data.result))
