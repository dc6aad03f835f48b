"""Validation of a plan against the world that is to execute it."""

from supplylab.agent.plan import Plan
from supplylab.agent.tools import ToolContext
from supplylab.sim.operations.arguments import Refusal
from supplylab.sim.world import World
from supplylab.utils.grouping import group_by


def find_plan_errors(plan: Plan, world: World) -> list[str]:
    """Return a message for each step of `plan` beyond the horizon of `world`, and each invalid or duplicate rule."""
    last_day = world.scenario.days - 1
    late_steps = [step for step in plan.steps if (step.day or 0) > last_day]
    context = ToolContext(world)
    errors = []
    if late_steps and not world.scenario.has_later_demand:
        errors = [f"step {step.id!r} is on day {step.day}, after the last day, {last_day}" for step in late_steps]
    if plan.rules != world.replenishment.rows:
        for rule in plan.rules:
            try:
                context.check_rule(rule)
            except Refusal as refusal:
                errors.append(f"the rule for {rule.item} at {rule.site}: {refusal}")
    repeated = (rules[0] for rules in group_by(plan.rules, lambda rule: rule.key).values() if len(rules) > 1)
    return errors + [f"the rule for {rule.item} at {rule.site} from {rule.source} is given twice" for rule in repeated]
