"""Build the cases of an experiment from its arguments: scenario variants, planners and the replication count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from supplylab.agent.planners.registry import PlannerSpec
from supplylab.errors import InputError
from supplylab.experiments.arguments import validate_counts
from supplylab.experiments.run import PlanSpec, RunSpec, share_model_budget
from supplylab.scenarios import Scenario
from supplylab.scenarios.change_syntax import Change, parse_change, split_whatif_name
from supplylab.scenarios.changes import changed
from supplylab.scenarios.costs import Penalties
from supplylab.scenarios.resolution import ResolvedScenario, resolve_scenario
from supplylab.scenarios.tables import Item
from supplylab.sim.random_streams import is_stochastic

Changes = str | Change | Sequence[str | Change] | Mapping[str, str | Change | Sequence[str | Change]]
PlannerArguments = dict[str, Any]  # the arguments `planner` and `plan` of `prepare_run`


@dataclass(frozen=True)
class BaseCase:
    """The case that a sweep or a stress test varies. `scenario` already includes `changes`."""

    scenario: Scenario
    changes: Sequence[Change]
    planner: str  # the name of the planner, or of the plan if `is_plan`
    is_plan: bool
    seed: int


def ensure_list(value: object) -> list[Any]:
    """Return a list or tuple as a list, and any other `value` as a list of one."""
    return list(value) if isinstance(value, list | tuple) else [value]


def get_base_planner(scenario: Scenario) -> str:
    """Return the planner that represents how the company plans today."""
    return "current" if scenario.rules else "mrp"


def choose_planner(scenario: Scenario, planner: PlannerSpec | None, plan: PlanSpec | None) -> PlannerSpec | None:
    """Return the planner that all cases share: `planner`, else None for a `plan`, else the base planner."""
    if planner is None:
        return get_base_planner(scenario) if plan is None else None
    return share_model_budget(planner)


def list_planner_arguments(
    base_planner: str, planners: Sequence[PlannerSpec], plans: Sequence[PlanSpec]
) -> list[PlannerArguments]:
    """Select each of `planners` and `plans`, preceded by `base_planner` if fewer than two are given."""
    given: list[PlannerArguments] = [{"planner": share_model_budget(planner)} for planner in planners]
    given += [{"plan": plan} for plan in plans]
    base = [{"planner": base_planner}]
    return given if len(given) > 1 or given == base else [*base, *given]


def group_changes_by_name(changes: Changes) -> dict[str, list[Change]]:
    """Parse `changes` into what-ifs. Those with the same name, or with none, form one what-if."""
    if isinstance(changes, Mapping):
        pairs = [(name, change) for name, group in changes.items() for change in ensure_list(group)]
    else:
        split = (split_whatif_name(item) if isinstance(item, str) else (None, item) for item in ensure_list(changes))
        pairs = [(name or "what-if", change) for name, change in split]
    whatifs: dict[str, list[Change]] = {}
    for name, change in pairs:
        whatifs.setdefault(name, []).append(change if isinstance(change, Change) else parse_change(str(change)))
    return whatifs


def list_changes(changes: Changes) -> list[Change]:
    """Parse `changes` into one list, ignoring their names."""
    return [change for group in group_changes_by_name(changes).values() for change in group]


def build_variants(
    scenarios: Sequence[Scenario], whatifs: Mapping[str, Sequence[Change]], *, has_single_planner: bool
) -> list[tuple[Scenario, int | None]]:
    """Return each scenario to simulate, uniquely named, with the index of the one that it is compared with.

    A single scenario with a single planner and no `whatifs` is compared with itself without its events.
    """
    names = deduplicate_labels([scenario.name or "base" for scenario in scenarios])
    variants = [(_rename_scenario(case, names[index]), 0 if index else None) for index, case in enumerate(scenarios)]
    for index, scenario in enumerate(scenarios):
        for name, changes in whatifs.items():
            label = f"{names[index]} + {name}" if len(scenarios) > 1 or name == names[0] else name
            variants.append((_rename_scenario(changed(scenario, changes), label), index))
    if len(variants) > 1 or not has_single_planner:
        base = resolve_scenario(scenarios[0])
        return [variants[0], *((copy_base_penalties(base, case), base_index) for case, base_index in variants[1:])]
    if not scenarios[0].events:
        raise InputError('there is nothing to compare; add a scenario, a --planner, or --set "demand.daily*=1.2"')
    return [(_rename_scenario(changed(scenarios[0], ["remove events"]), "no events"), None), (variants[0][0], 0)]


def copy_base_penalties(base: ResolvedScenario, case: Scenario) -> Scenario:
    """Return `case` with the penalties of `base` wherever it gives none, so that both are scored alike."""
    case_items = resolve_scenario(case).items

    def pin_penalties(item: Item) -> Item:
        own = case_items[item.id]
        shared = base.items.get(item.id, own)
        # A penalty that is already equal stays unset, so that reports still call it assumed.
        differing = (name for name in Penalties._fields if getattr(own, name) != getattr(shared, name))
        pinned = {name: getattr(shared, name) for name in differing if getattr(item, name) is None}
        return item.model_copy(update=pinned)

    return case.model_copy(update={"items": tuple(map(pin_penalties, case.items))})


def deduplicate_labels(labels: list[str]) -> list[str]:
    """Append its position, from 1, to each label that occurs more than once."""
    return [f"{label} ({index + 1})" if labels.count(label) > 1 else label for index, label in enumerate(labels)]


def _rename_scenario(scenario: Scenario, name: str) -> Scenario:
    return scenario.model_copy(update={"name": name})


def choose_replication_count(cases: Sequence[RunSpec], requested: int | None) -> int:
    """Return one count for all `cases`, so that they pair up: `requested`, or the slowest stochastic case's default."""
    validate_counts(replications=requested)
    return requested or min((case.default_replications for case in cases if is_stochastic(case.scenario)), default=1)
