"""The tables that describe runs."""

from collections.abc import Mapping, Sequence

from supplylab.experiments.analysis.causes import DiagnosedOrderLine, group_by_cause
from supplylab.experiments.analysis.journal import VERBS, get_action
from supplylab.experiments.run_data import RunData
from supplylab.reports.diagnostic_text import describe_causes, format_cause_source, format_location
from supplylab.reports.formatting import DAY, MONEY, PERCENT, SCORE_FORMATS, TEXT, UNITS
from supplylab.reports.table import Table
from supplylab.scenarios import Scenario
from supplylab.sim.ledger import COST_KINDS
from supplylab.utils.grouping import group_by

_TOTALS = "cash_spent", "penalties", "closing_stock"


def build_scores_table(runs: Mapping[str, RunData]) -> Table:
    """Build a row for each of `runs`, by label: the five scores, the cost by kind, and the means of the worst 10%."""
    kinds = [kind for kind in COST_KINDS if any(run.costs[kind] for run in runs.values())]
    columns = {"case": TEXT, **SCORE_FORMATS} | dict.fromkeys([*(f"{kind}_cost" for kind in kinds), *_TOTALS], MONEY)
    rows = [[label, *r.scores.values(), *map(r.costs.get, kinds), *map(r.mean, _TOTALS)] for label, r in runs.items()]
    if all(len(run.outcomes) > 1 for run in runs.values()):
        columns |= {"tail_fill_rate": PERCENT, "tail_cost": MONEY}
        rows = [[*row, *run.tail_means] for row, run in zip(rows, runs.values(), strict=True)]
    is_assumed = any(run.mean("penalties") and run.assumed_penalties for run in runs.values())
    return Table("Scores; penalties are assumed" if is_assumed else "Scores", columns, rows, is_transposed=True)


def build_detail_tables(run: RunData) -> dict[str, Table]:
    """Build the tables of exceptions and of the plan. `run` must have a journal."""
    suffix = " (first replication)" if len(run.outcomes) > 1 else ""
    columns = {"item": TEXT, "day": DAY, "earliest": DAY, "latest": DAY, "share_of_runs": PERCENT}
    rules = [[rule.site, rule.item, rule.source, rule.summary] for rule in (run.plan.rules if run.plan else ())]
    return build_cause_tables(run.late_lines, run.scenario, suffix) | {
        "run_outs": Table("First stockouts", columns | {"stockout_days": UNITS}, run.stockouts, run.scenario.start),
        "events": build_events_table({run.planner: run}),
        "rules": Table("The plan's reorder rules", dict.fromkeys(("site", "item", "source", "rule"), TEXT), rules),
        "plan": _build_plan_table(run, suffix),
    }


def build_cause_tables(lines: Sequence[DiagnosedOrderLine], scenario: Scenario, suffix: str = "") -> dict[str, Table]:
    """Build the tables `causes` and `late_orders` of `lines`. `suffix` ends their titles."""
    total = sum(line.units for line in lines)
    cause_columns = {"cause": TEXT, "kind": TEXT, "order_lines": UNITS, "units": UNITS, "share": PERCENT}
    causes = [
        [format_cause_source(g.cause), g.cause.kind.value, len(g.lines), g.units, g.units / total, g.lost]
        for g in group_by_cause(lines)
    ]
    order_columns = {"order": TEXT, "customer": TEXT, "item": TEXT, "due": DAY, "why": TEXT}
    order_columns |= {"units_late": UNITS, "units_lost": UNITS, "days_late": UNITS}
    orders = [
        [line.order, line.customer, line.item, line.due, describe_causes(line), line.late, line.lost, line.days_late]
        for line in sorted(lines, key=lambda line: -line.units)
    ]
    return {
        "causes": Table(f"Units late or lost, by root cause{suffix}", cause_columns | {"of_them_lost": UNITS}, causes),
        "late_orders": Table(f"Orders late or lost, largest first{suffix}", order_columns, orders, scenario.start),
    }


def build_events_table(runs: Mapping[str, RunData]) -> Table:
    """Build the table of mean event impacts in `runs`, by label."""
    rows = [
        [label, event, impact.value, item, count, units or None]
        for label, run in runs.items()
        for (event, impact, item), (count, units) in run.event_impacts.items()
    ]
    columns = {"case": TEXT, "event": TEXT, "hit": TEXT, "item": TEXT, "times": UNITS, "units": UNITS}
    return Table("Impact of each event", columns, rows, label_column_count=1)


def _build_plan_table(run: RunData, suffix: str) -> Table:
    groups = group_by((e for e in run.period_entries if e.kind in VERBS), lambda entry: (entry.day, get_action(entry)))
    rows = [
        [day, *action[:2], format_location(action), sum(e.quantity for e in entries), sum(e.cost for e in entries)]
        for (day, action), entries in groups.items()
    ]
    columns = {"day": DAY, "do": TEXT, "item": TEXT, "where": TEXT, "units": UNITS, "cost": MONEY}
    return Table(f"The plan as executed{suffix}", columns, rows, run.scenario.start)
