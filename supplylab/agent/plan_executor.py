"""Plan execution: request a plan when a review is due, and run each day's steps."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain, zip_longest

from pydantic import ValidationError

from supplylab.agent.core.graph import carry_out, filter_runnable, rounds
from supplylab.agent.model_clients import ModelClients
from supplylab.agent.plan import Plan, Step
from supplylab.agent.plan_file import Revision, SavedPlan
from supplylab.agent.plan_history import merge_plan_history, prune_dependencies
from supplylab.agent.plan_validation import find_plan_errors
from supplylab.agent.step_runner import PlanProgress, StepRunner, to_planned_shipment
from supplylab.agent.tools import RULE_CHANGING_TOOLS, ToolContext
from supplylab.agent.trace import Trace
from supplylab.errors import InputError
from supplylab.scenarios.tables import Rule
from supplylab.sim.operations.arguments import Refusal
from supplylab.sim.operations.rules import add_rule, remove_rules
from supplylab.sim.world import World
from supplylab.utils.grouping import group_by

PlanSource = Callable[[World], Plan]


def build_replay_source(saved: Plan) -> PlanSource:
    """Return a source that yields each revision of `saved` on its day, and never replans for another reason."""
    revisions = saved.revisions if isinstance(saved, SavedPlan) else ()
    plans = zip_longest([saved, *revisions], [revision.day for revision in revisions])

    def get_next_plan(world: World) -> Plan:
        if world.day == world.scenario.today:
            errors = dict.fromkeys(error for plan in (saved, *revisions) for error in find_plan_errors(plan, world))
            if errors:
                raise InputError(f"the plan does not fit this scenario: {'; '.join(errors)}")
        plan, end_day = next((plan, end_day) for plan, end_day in plans if end_day is None or end_day > world.day)
        # The note is dropped, because the user may have edited the plan that it describes.
        return plan.model_copy(update={"review_day": end_day, "replan_on": (), "note": ""})

    return get_next_plan


class PlanExecutor:
    """Executes plans from `source` in `world`. Instruction steps require `clients`."""

    def __init__(
        self, world: World, source: PlanSource, clients: ModelClients | None = None, trace: Trace | None = None
    ) -> None:
        self._world, self._source, self._clients, self._trace = world, source, clients, trace
        self.note = ""  # the first non-empty note of any plan
        self._review_day: int | None = None
        self._steps_by_day: dict[int, list[Step]] = {}
        self._progress = PlanProgress()
        self._plan_history: dict[int, Plan] = {}  # by activation day

    def make_decision(self) -> None:
        """Request a new plan if one is due, and run today's steps. This is the world's decision callback."""
        world = self._world
        if world.replan_trigger.is_requested or world.day in (self._review_day, world.scenario.today):
            self._activate_plan(self._source(world), world)
        if steps := self._steps_by_day.pop(world.day, None):
            rules, shipping_rule = world.replenishment.rows, world.fulfillment.rule
            runner = StepRunner(world, self._progress, self._clients, self._trace)
            carry_out(steps, runner.run_step, self._clients.concurrency if self._clients else 1)
            if world.ledger.is_journaling and any(step.instruction for step in steps):
                # Record the worker's calls instead of the instructions, so that a replay requires no model.
                pending = filter_runnable(list(chain(*self._steps_by_day.values())), self._progress.failed_ids)
                calls = prune_dependencies([*runner.executed_steps, *pending])
                self._plan_history[world.day] = Plan(rules=rules, shipping_rule=shipping_rule, steps=calls)

    def build_saved_plan(self) -> SavedPlan:
        """Return the executed plans as one plan with revisions. Requires a world that keeps a journal."""
        return merge_plan_history(self._plan_history, self.note)

    def _activate_plan(self, plan: Plan, world: World) -> None:
        steps = assign_step_days(plan.steps, plan.day if isinstance(plan, Revision) else world.day)
        if not self._clients and (step_id := next((step.id for step in steps if step.instruction), None)):
            raise InputError(f"step {step_id!r} is in words, which needs a model; choose one with --worker-model")
        if world.ledger.is_journaling:
            self._plan_history[world.day] = plan.model_copy(update={"steps": steps})
        self.note = self.note or plan.note
        world.replan_trigger.reset_request(plan.replan_on)
        self._review_day = plan.review_day
        pending = [step for step in steps if (step.day or 0) >= world.day]
        past = {(step.id, step.day) for step in steps if (step.day or 0) < world.day}
        failures = world.replan_trigger.failures if past else ()
        failed_ids = {failure.step for failure in failures if (failure.step, failure.day) in past}
        _set_rules(plan, [step for step in steps if (step.id, step.day) in past and step.id not in failed_ids], world)
        shipments = group_by((step for step in pending if step.tool == "ship"), lambda step: step.arguments["order"])
        self._progress = PlanProgress(len(pending), failed_ids, shipments)
        self._steps_by_day = group_by(pending, lambda step: step.day or 0)
        planned = {order: list(map(to_planned_shipment, group)) for order, group in shipments.items()}
        world.fulfillment.set_planned_shipments(planned)
        for day in (*self._steps_by_day, plan.review_day):
            if day is not None:
                world.replan_trigger.schedule_decision(day)


def _set_rules(plan: Plan, past_steps: list[Step], world: World) -> None:
    """Activate the rules of `plan`, as modified by `past_steps`, which count as executed."""
    rules: Sequence[Rule] = plan.rules
    shipping_rule = plan.shipping_rule
    changes = prune_dependencies(step for step in past_steps if step.tool in RULE_CHANGING_TOOLS)
    for step in sorted(chain.from_iterable(rounds(changes)), key=lambda step: step.day or 0):
        if step.tool == "set_shipping_rule":
            shipping_rule = step.arguments["rule"]
        elif step.tool == "drop_rule":
            rules = remove_rules(rules, **step.arguments)
        else:
            with suppress(ValidationError, Refusal):  # the step would have been refused too
                ToolContext(world).check_rule(rule := Rule(**step.arguments))
                rules = add_rule(rules, rule)
    world.replenishment.replace_rules(rules)
    world.fulfillment.set_rule(shipping_rule)


def assign_step_days(steps: tuple[Step, ...], default_day: int) -> tuple[Step, ...]:
    """Return `steps`, each dated no earlier than its predecessors. Undated steps get `default_day`."""
    days = {step.id: default_day if step.day is None else step.day for step in steps}
    for batch in rounds([step for step in steps if step.after]):
        for step in batch:
            days[step.id] = max(days[id] for id in (step.id, *step.after))
    return tuple(step if step.day == (day := days[step.id]) else step.model_copy(update={"day": day}) for step in steps)
