"""The report of `run`."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

from supplylab.agent.plan_file import format_plan
from supplylab.experiments.run_data import RunData
from supplylab.reports import run_tables, run_text
from supplylab.reports.charts.factories import ChartFactories
from supplylab.reports.report import JSON_HEADER, FileContents, Report
from supplylab.reports.table import Table
from supplylab.scenarios.serialization import to_csv
from supplylab.sim.ledger import JOURNAL_COLUMNS, get_journal_columns
from supplylab.utils.intervals import estimate_mean


class Result(Report, RunData):
    """The data of a run, with its sentences, tables, charts and files."""

    @cached_property
    def notes(self) -> list[str]:
        """The caveats that a reader of the scores needs."""
        return list(run_text.iter_notes(self))

    @property
    def title(self) -> str:
        return f"{self.scenario.name or 'The scenario'} under {self.planner}"

    @property
    def answer(self) -> list[str]:
        return run_text.summarize_run(self)

    @cached_property
    def method_notes(self) -> list[str]:
        return run_text.build_method_notes({self.planner: self})

    @cached_property
    def tables(self) -> dict[str, Table]:
        scores = {"scores": run_tables.build_scores_table({self.planner: self})}
        return scores | (run_tables.build_detail_tables(self) if self.plan else {})

    @property
    def charts(self) -> ChartFactories:
        from supplylab.reports.charts.registry import build_run_charts

        return build_run_charts([self])

    def to_dict(self) -> dict[str, Any]:
        above = self.above_bound
        return {
            **JSON_HEADER,
            "scenario": self.scenario.name,
            "planner": self.planner,
            "seed": self.seed,
            "replications": len(self.outcomes),
            "currency": self.scenario.currency,
            **{name: score and asdict(score) for name, score in self.scores.items()},
            "costs": self.costs,
            **({"bound": asdict(estimate_mean(self.bounds)), "above_bound": asdict(above)} if above else {}),
            **{metric: self.mean(metric) for metric in ("cash_spent", "closing_stock", "failed_steps")},
            "notes": self.notes,
        }

    def build_files(self) -> FileContents:
        entries = self.first_outcome.stock_history.iter_journal(self.first_outcome.entries)
        journal = to_csv(JOURNAL_COLUMNS, map(get_journal_columns, entries))
        assert self.plan
        return super().build_files() | {"plan.yaml": format_plan(self.plan), "journal.csv": journal}

    def __repr__(self) -> str:
        means = ", ".join(f"{name}={score.mean:.6g}" for name, score in self.scores.items() if score)
        return f"<Result of {self.planner}: {means}>"
