"""The report of `compare`."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from supplylab.experiments.compare import ComparisonData
from supplylab.reports import comparison_tables, comparison_text, run_tables, run_text
from supplylab.reports.agent_run import build_result
from supplylab.reports.charts.factories import ChartFactories
from supplylab.reports.formatting import format_list
from supplylab.reports.report import Report
from supplylab.reports.run import Result
from supplylab.reports.table import Table
from supplylab.sim.random_streams import is_stochastic


class Comparison(Report, ComparisonData):
    """The differences between cases. `results` has the report of each case, by label."""

    results: Mapping[str, Result]

    @property
    def title(self) -> str:
        planners = {result.planner for result in self.results.values()}
        suffix = f" under {planners.pop()}" if len(planners) == 1 else ""  # otherwise the labels name them
        return f"A comparison of {format_list(self.results, 4)}{suffix}"

    @cached_property
    def answer(self) -> list[str]:
        base, label = self.differences[0].base, self.differences[0].base_label
        caveat = comparison_text.describe_low_fill_rate(base.scores["fill_rate"], label, base.planner)
        return [*caveat, *(text for pair in self.differences for text in comparison_text.summarize_difference(pair))]

    @cached_property
    def method_notes(self) -> list[str]:
        method, *notes = run_text.build_method_notes(self.results)
        whatifs = (f"{name}: {'; '.join(map(str, changes))}" for name, changes in self.whatifs.items())
        setup = run_text.describe_common_setup(self.results.values())
        return [f"{method} {setup}", *whatifs, *self._iter_warnings(), *notes]

    @cached_property
    def tables(self) -> dict[str, Table]:
        tables = comparison_tables.build_tables(self.differences)
        label, last = list(self.results.items())[-1]
        details = run_tables.build_detail_tables(last).items()
        tables = {"differences": tables["differences"], "scores": run_tables.build_scores_table(self.results)} | tables
        tables["events"] = run_tables.build_events_table(self.results)
        return tables | {name: table.prefix_title(label) for name, table in details if name != "events"}

    @property
    def json_table_names(self) -> list[str]:
        return [name for name in self.tables if name not in ("scores", "plan", "late_orders")]

    @property
    def charts(self) -> ChartFactories:
        from supplylab.reports.charts.registry import build_run_charts

        return build_run_charts(list(self.results.values()), self.differences)

    def to_dict(self) -> dict[str, Any]:
        cases = [{"case": label, **result.to_dict()} for label, result in self.results.items()]
        return super().to_dict() | {"cases": cases}

    def _iter_warnings(self) -> Iterator[str]:
        base, *others = self.results.values()
        if self.precision and (margin := self.margin) > self.precision:
            yield f"The precision reached is {margin:.2%}, not {self.precision:.2%}; allow more with --replications."
        if len(base.outcomes) == 1 and any(is_stochastic(result.scenario) for result in self.results.values()):
            yield "One replication gives no interval, so any difference may be sampling error."
        if any(set(result.assumed_penalties) - set(base.assumed_penalties) for result in others):
            yield "Some assumed penalties are not the base case's. Give `late_cost` and `shortage_cost` to align them."


def build_comparison(data: ComparisonData) -> Comparison:
    return Comparison.from_data(data, results={label: build_result(run) for label, run in data.results.items()})
