"""The `llm` planner: a reasoning model proposes plans, dry runs check them, and a worker model runs instructions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from supplylab.agent.briefing import build_briefing
from supplylab.agent.core.errors import BadReply
from supplylab.agent.core.graph import filter_runnable
from supplylab.agent.model_clients import ModelClients
from supplylab.agent.models import Models
from supplylab.agent.plan import Plan, Step
from supplylab.agent.plan_history import list_executed_steps, prune_dependencies
from supplylab.agent.planners.llm.review import Review
from supplylab.agent.planners.registry import create_planner
from supplylab.agent.replication import simulate_replication
from supplylab.agent.tool_text import format_step
from supplylab.agent.tools import OPERATIONS
from supplylab.agent.trace import Trace
from supplylab.errors import InputError, PlannerError
from supplylab.scenarios.scenario import Scenario
from supplylab.sim.random_streams import MeanSampler
from supplylab.utils.grouping import group_by
from supplylab.utils.quantities import format_units

DEFAULT_BRIEF = "Deliver the orders on time at the least cost."
MAX_PLANS_PER_WEEK = 3
MAX_STEPS_SHOWN = 20


class Llm:
    """Planner that uses the planner model of `models`.

    `brief` overrides the scenario's brief. With `draft`, the model starts from the plan of the `auto` planner. A plan
    is rejected if it would raise the run's spending on purchasing, production and freight above `spend_limit`.
    """

    __name__ = "llm"

    def __init__(
        self,
        models: Models | None = None,
        *,
        brief: str | None = None,
        draft: bool = False,
        spend_limit: float | None = None,
    ) -> None:
        if spend_limit is not None and not spend_limit >= 0:
            raise InputError(f"`spend_limit` must be at least 0, got {spend_limit}")
        self.models, self.brief, self.draft, self.spend_limit = models or Models(), brief, draft, spend_limit
        self.attach_clients(ModelClients(self.models), Trace(), get_spend=float)  # replaced in each replication

    def attach_clients(self, clients: ModelClients, trace: Trace, get_spend: Callable[[], float]) -> None:
        """Start a replication. See `ModelPlanner.attach_clients`."""
        self._clients, self._trace, self._get_spend = clients, trace, get_spend
        self._steps: tuple[Step, ...] = ()
        self._planning_days: list[int] = []

    def get_settings(self, scenario: Scenario) -> dict[str, Any]:
        """Return the settings that the results record."""
        return {
            "brief": self.brief or scenario.brief or DEFAULT_BRIEF,
            "draft": self.draft,
            "spend_limit": self.spend_limit,
            "planner_model": self.models.planner_model,
            "worker_model": self.models.worker_model,
        }

    def plan(self, view: Scenario) -> Plan:
        """Return the plan that the model chooses for `view`, or raise `PlannerError` if it gives no valid plan."""
        budget = None if self.spend_limit is None else max(0, self.spend_limit - self._get_spend())
        active_plan = self._build_active_plan(view)
        review = Review(view, self._clients, self._trace, active_plan, budget)
        prompt = [f"Brief: {self.get_settings(view)['brief']}", build_briefing(view)]
        if budget is not None:
            prompt.append(f"Buying, making and freight may cost at most {format_units(budget)} from today.")
        if active_plan.steps:
            prompt.append(f"# steps of plan 0 not yet run\n{_format_steps(active_plan.steps)}")
        if self.draft:
            draft = _build_draft(view)
            prompt.append(f"# steps of plan 1, a draft with {len(draft.rules)} rules\n{_format_steps(draft.steps)}")
            prompt.append(review.evaluate_plan(draft))
        try:
            number, chosen = review.choose_plan("\n".join(prompt))
        except BadReply as error:
            raise PlannerError(f"the planner model gave no usable plan on day {view.today}: {error}") from None
        self._steps = chosen.steps
        self._log_plan(view.today, number, chosen)
        return self._throttle_replanning(chosen, view.today).model_copy(update={"note": self._format_note(number)})

    def _build_active_plan(self, view: Scenario) -> Plan:
        """Return the current rules and the steps that can still run."""
        days = {step.id: step.day for step in self._steps}
        failed_ids = [failure.step for failure in view.failures if days.get(failure.step) == failure.day]
        pending = (step for step in filter_runnable(self._steps, failed_ids) if (step.day or 0) >= view.today)
        return Plan(rules=view.rules, shipping_rule=view.shipping_rule, steps=prune_dependencies(pending))

    def _throttle_replanning(self, plan: Plan, today: int) -> Plan:
        """After `MAX_PLANS_PER_WEEK` plans in 7 days, defer the next review to the end of that window."""
        self._planning_days = [*(day for day in self._planning_days if day > today - 7), today]
        if len(self._planning_days) < MAX_PLANS_PER_WEEK:
            return plan
        return plan.model_copy(update={"replan_on": (), "review_day": self._planning_days[0] + 7})

    def _format_note(self, number: int) -> str:
        if not self.draft:
            return ""
        return f"The model started from a draft by auto, and {'kept' if number == 1 else 'changed'} the first one."

    def _log_plan(self, day: int, number: int, plan: Plan) -> None:
        log_entry = partial(self._trace.add_entry, day, "planner")
        by_owner = group_by(plan.steps, lambda step: step.owner)
        costs = {owner: sum(step.estimated_cost for step in steps) for owner, steps in by_owner.items()}
        breakdown = ", ".join(f"{owner} {format_units(cost)}" for owner, cost in costs.items() if cost)
        estimate = f"; its estimates add up to {format_units(sum(costs.values()))} ({breakdown})" if breakdown else ""
        log_entry("plan", f"plan {number}, shipping rule {plan.shipping_rule}{estimate}")
        for rule in plan.rules:
            log_entry("detail", f"rule: {rule.item} at {rule.site} from {rule.source}, {rule.summary}")
        for position, step in enumerate(plan.steps, 1):
            suffix = f" - {step.description}" if step.description else ""
            log_entry("detail", f"{position}. [{step.owner}] {format_step(step)}{suffix}")


def _build_draft(view: Scenario) -> Plan:
    """Return the plan that `auto` follows from today to the last day, if demand equals the forecast."""
    plan = simulate_replication(view, create_planner("auto"), MeanSampler(), journal=True).plan
    assert plan
    order_ids = {None, *(order.id for order in view.orders)}
    operations = (step for step in list_executed_steps(plan) if step.tool in OPERATIONS)
    steps = {step.id: step for step in operations if step.arguments.get("order") in order_ids}
    return Plan(rules=plan.rules, shipping_rule=plan.shipping_rule, steps=prune_dependencies(steps.values()))


def _format_steps(steps: tuple[Step, ...]) -> str:
    lines = [format_step(step) for step in steps[:MAX_STEPS_SHOWN]]
    if len(steps) > MAX_STEPS_SHOWN:
        lines.append(f"and {len(steps) - MAX_STEPS_SHOWN} more")
    return "\n".join(lines) or "none"
