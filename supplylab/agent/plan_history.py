"""Conversion of the plans that a run executed into one plan that can be saved and replayed."""

from collections.abc import Iterable, Mapping
from itertools import zip_longest

from supplylab.agent.plan import Plan, Step
from supplylab.agent.plan_file import Revision, SavedPlan
from supplylab.agent.tools import RULE_CHANGING_TOOLS


def merge_plan_history(history: Mapping[int, Plan], note: str) -> SavedPlan:
    """Merge `history`, the plans by activation day in chronological order, into one plan with revisions.

    Steps that a later plan replaced before they had any effect are omitted.
    """
    revisions: list[Revision] = []
    for (day, plan), end in zip_longest(history.items(), list(history)[1:]):
        # A future shipment takes effect immediately, because the shipping rule skips its quantity.
        steps = prune_dependencies(
            step for step in plan.steps if step.tool and (end is None or (step.day or 0) < end or step.tool == "ship")
        )
        revision = Revision(day=day, rules=plan.rules, shipping_rule=plan.shipping_rule, steps=steps)
        if not revisions or steps or _has_effect(revisions[-1], revision):
            revisions.append(revision)
    first, rest = revisions[0], tuple(revisions[1:])
    return SavedPlan(note=note, rules=first.rules, shipping_rule=first.shipping_rule, steps=first.steps, revisions=rest)


def flatten_revisions(saved: SavedPlan, order_ids: set[str]) -> SavedPlan:
    """Return `saved` with one list of steps instead of revisions, if that is equivalent.

    Steps for orders outside `order_ids`, which were sampled from the forecast, are removed.
    """

    def filter_known_orders(steps: Iterable[Step]) -> tuple[Step, ...]:
        return prune_dependencies(
            step for step in steps if "order" not in step.arguments or step.arguments["order"] in order_ids
        )

    plans = [saved, *saved.revisions]
    steps = list_executed_steps(saved)
    has_same_rules = all((plan.rules, plan.shipping_rule) == (saved.rules, saved.shipping_rule) for plan in plans)
    if has_same_rules and len({step.id for step in steps}) == len(steps):
        return saved.model_copy(update={"steps": filter_known_orders(steps), "revisions": ()})
    first, *revisions = (plan.model_copy(update={"steps": filter_known_orders(plan.steps)}) for plan in plans)
    return saved.model_copy(update={"steps": first.steps, "revisions": tuple(revisions)})


def list_executed_steps(saved: SavedPlan) -> list[Step]:
    """Return the steps of `saved` and its revisions that were due before the next revision replaced them."""
    plans = zip_longest([saved, *saved.revisions], [revision.day for revision in saved.revisions])
    return [step for plan, end in plans for step in plan.steps if end is None or (step.day or 0) < end]


def prune_dependencies(steps: Iterable[Step]) -> tuple[Step, ...]:
    """Return `steps` without their dependencies on steps outside that collection."""
    result = list(steps)
    ids = {step.id for step in result}
    for index, step in enumerate(result):
        if not ids.issuperset(step.after):
            result[index] = step.model_copy(update={"after": tuple(id for id in step.after if id in ids)})
    return tuple(result)


def _has_effect(previous: Revision, revision: Revision) -> bool:
    """Return whether `revision`, which has no steps, changes the rules or cancels a step of `previous`."""
    if (previous.rules, previous.shipping_rule) != (revision.rules, revision.shipping_rule):
        return True
    return any((step.day or 0) >= revision.day or step.tool in RULE_CHANGING_TOOLS for step in previous.steps)
