"""`explain`: the root causes of the late and lost orders of one replication."""

from collections.abc import Sequence
from dataclasses import dataclass

from supplylab.agent.planners.registry import PlannerSpec
from supplylab.errors import InputError
from supplylab.experiments.analysis.causes import DiagnosedOrderLine
from supplylab.experiments.cases import Changes, copy_base_penalties, list_changes
from supplylab.experiments.run import PlanSpec, run_scenario
from supplylab.experiments.run_data import RunData
from supplylab.scenarios import ScenarioSource, load
from supplylab.scenarios.changes import changed
from supplylab.scenarios.problems import format_unknown
from supplylab.scenarios.resolution import resolve_scenario


@dataclass(frozen=True)
class ExplanationData:
    """`late_lines` are those of `order`, or of all scored orders if it is None."""

    result: RunData
    order: str | None
    late_lines: Sequence[DiagnosedOrderLine]


def explain_run(
    scenario: ScenarioSource,
    order: str | None = None,
    changes: Changes = (),
    *,
    planner: PlannerSpec | None = None,
    plan: PlanSpec | None = None,
    seed: int = 0,
) -> ExplanationData:
    """Simulate the first replication of `seed` with `changes`, and trace `order` (default: all orders) to its causes.

    `planner` defaults to `auto`, as in `run` and `plan`. Raises `InputError` if `order` is unknown or is due after the
    last day.
    """
    base = load(scenario)
    case = copy_base_penalties(resolve_scenario(base), changed(base, list_changes(changes)))
    run = run_scenario(case, planner, plan=plan, replications=1, seed=seed)
    if order is not None:
        placed = [entry for entry in run.first_outcome.entries if entry.kind == "order_placed"]
        due_days = [entry.due or 0 for entry in placed if entry.order == order]
        due_days = due_days or [row.due_day for row in case.orders if row.id == order and row.due_day >= case.days]
        if not due_days:
            raise InputError(format_unknown("order", order, {entry.order for entry in placed}))
        if min(due_days) >= case.days:
            problem = f"{order} is due on day {min(due_days)}, after the last day ({case.days - 1})"
            raise InputError(f"{problem}; to simulate that far, add --set days={max(due_days) + 1}")
    return ExplanationData(run, order, run.diagnose_late_lines(order))
