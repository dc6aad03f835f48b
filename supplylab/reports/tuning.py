"""The report of `tune`: reorder rules that a buyer can enter, with the scores before and after."""

from functools import cached_property

from supplylab.agent.plan import Plan
from supplylab.agent.plan_file import format_plan
from supplylab.experiments.tune import TuningData
from supplylab.reports import run_tables, run_text
from supplylab.reports.formatting import MONEY, TEXT, UNITS, format_estimate, format_metric
from supplylab.reports.report import FileContents, Report
from supplylab.reports.table import Table
from supplylab.sim.scores import estimate_score_change

_KEY_COLUMNS = dict.fromkeys(("site", "item", "source", "mode"), TEXT)
_LEVELS = "reorder_point", "order_up_to", "quantity", "max_order", "horizon"
_RULE_COLUMNS = _KEY_COLUMNS | dict.fromkeys(_LEVELS, UNITS)
_LEVEL_ATTRIBUTES = {"reorder_point": "threshold", "level": "order_up_to", "lot": "quantity"}


class Tuning(Report, TuningData):
    """Tuned reorder rules beside the current ones."""

    @property
    def title(self) -> str:
        return f"Tuned reorder rules for {self.before.scenario.name or 'the scenario'}"

    @property
    def answer(self) -> list[str]:
        if self.rules == self.before.scenario.rules:
            return ["The search found no rules that improve on the current ones."]
        change = estimate_score_change("cost", self.before.outcomes, self.after.outcomes)
        assert change
        cost = format_metric(MONEY, change) + (", which is not significant" if change.low < 0 < change.high else "")
        before, after = (format_estimate("fill_rate", run.scores["fill_rate"]) for run in (self.before, self.after))
        return [f"The cost changes by {cost}. The fill rate goes from {before} to {after}."]

    @property
    def method_notes(self) -> list[str]:
        return run_text.build_method_notes({"today": self.before, "tuned": self.after})

    @cached_property
    def tables(self) -> dict[str, Table]:
        rules = [[getattr(rule, column) for column in _RULE_COLUMNS] for rule in self.rules]
        level_columns = {name: UNITS for level in _LEVEL_ATTRIBUTES for name in (f"{level}_today", f"new_{level}")}
        changes = [
            [*rule.key, *(getattr(side, name, None) for name in _LEVEL_ATTRIBUTES.values() for side in (old, new))]
            for old, new in self.rule_pairs
            if (rule := new or old)
        ]
        return {
            "rules": Table("Rules", _RULE_COLUMNS, rules),
            "changes": Table("Current and tuned rules", _KEY_COLUMNS | level_columns, changes),
            "scores": run_tables.build_scores_table({"today": self.before, "tuned": self.after}),
        }

    def build_files(self) -> FileContents:
        return super().build_files() | {"plan.yaml": format_plan(Plan(rules=self.rules))}
