"""`plan`: one plan for the whole horizon from what is known today, and its outcome if the forecast holds."""

from dataclasses import dataclass

from supplylab.agent.plan_file import SavedPlan
from supplylab.agent.plan_history import flatten_revisions
from supplylab.agent.planners.registry import PlannerSpec, create_planner, get_planner_name
from supplylab.agent.replication import build_initial_view, simulate_replication
from supplylab.experiments.analysis.causes import DiagnosedOrderLine, LineGroup, build_line_group
from supplylab.experiments.analysis.journal import VERBS
from supplylab.experiments.analysis.root_causes import RootCauseAnalyzer
from supplylab.experiments.run_data import find_future_orders
from supplylab.scenarios import Scenario, ScenarioSource, load
from supplylab.scenarios.resolution import resolve_scenario
from supplylab.scenarios.tables import Order
from supplylab.sim.ledger import Entry
from supplylab.sim.random_streams import MeanSampler
from supplylab.sim.scores import Outcome
from supplylab.utils.grouping import group_by

COST_KINDS_BY_SPECIALIST = {
    "purchasing": ("purchase", "ordering"),
    "production": ("production", "setup", "overtime"),
    "logistics": ("transport", "holding"),
    "customer service": ("lateness", "shortage"),
}


@dataclass(frozen=True)
class PreviewData:
    """`outcome` and `shortages` result from `plan` on the mean forecast, mean lead times and announced events."""

    scenario: Scenario
    view: Scenario  # what the planner knows on the first day
    planner: str
    plan: SavedPlan
    outcome: Outcome
    shortages: list[DiagnosedOrderLine]

    @property
    def excluded_orders(self) -> tuple[Order, ...]:
        """The order lines that are placed during the run, and so are in neither the plan nor the outcome."""
        return find_future_orders(self.scenario)

    @property
    def actions(self) -> list[Entry]:
        """The purchases, production and transfers, by steps or by rules, and the shipments for known orders."""
        order_ids = {"", *(order.id for order in self.view.orders)}
        entries = (entry for entry in self.outcome.entries if entry.day < self.view.days)
        return [entry for entry in entries if entry.kind in VERBS and entry.order in order_ids]

    @property
    def shortage_groups(self) -> list[LineGroup]:
        """The shortages by customer, item and root cause, sorted by first due day."""
        groups = group_by(self.shortages, lambda line: (line.customer, line.item, line.cause.key))
        return list(map(build_line_group, groups.values()))

    @property
    def cost_by_specialist(self) -> dict[str, float]:
        costs = self.outcome.costs
        return {name: sum(costs[kind] for kind in kinds) for name, kinds in COST_KINDS_BY_SPECIALIST.items()}


def preview_plan(scenario: ScenarioSource, planner: PlannerSpec = "auto", *, seed: int = 0) -> PreviewData:
    """Simulate `planner` on the forecast of `scenario`, and merge its decisions into one plan.

    `seed` determines which random events are announced by the first day.
    """
    scenario = load(scenario)
    resolved = resolve_scenario(view := build_initial_view(scenario, seed))
    executed_plan = simulate_replication(resolved, create_planner(planner), MeanSampler(), journal=True).plan
    assert executed_plan
    plan = flatten_revisions(executed_plan, {order.id for order in view.orders})
    outcome = simulate_replication(resolved, plan, MeanSampler(), journal=True).outcome
    shortages = RootCauseAnalyzer(resolved, outcome, MeanSampler()).diagnose_late_lines()
    return PreviewData(scenario, view, get_planner_name(planner), plan, outcome, shortages)
