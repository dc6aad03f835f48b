"""Lookup of built-in and user-defined planners."""

import copy
import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from supplylab.agent.plan import Plan, Planner
from supplylab.agent.planners.user_modules import import_user_module
from supplylab.agent.user_errors import format_user_frame
from supplylab.errors import InputError, PlannerError
from supplylab.scenarios.problems import format_unknown
from supplylab.scenarios.scenario import Scenario

PlannerSpec = str | Planner | type[Planner] | Callable[[Scenario], Plan]

BUILT_IN_PLANNERS = {  # import paths, so that each planner is loaded only when it is used
    "auto": "supplylab.agent.planners.auto:Auto",
    "current": "supplylab.agent.planners.current:Current",
    "mrp": "supplylab.agent.planners.mrp:Mrp",
    "optimizer": "supplylab.agent.planners.optimizer:Optimizer",
    "tuned": "supplylab.agent.planners.tuned:Tuned",
    "llm": "supplylab.agent.planners.llm:Llm",
}


@dataclass(frozen=True)
class _FunctionPlanner:
    plan: Callable[..., Plan]


def create_planner(spec: PlannerSpec) -> Planner:
    """Return a new planner for `spec` in its initial state, so that replications are independent.

    Raise `InputError` if `spec` is not a planner, and `PlannerError` if it cannot be instantiated or copied.
    """
    target: Any = _import_planner(spec) if isinstance(spec, str) else spec
    name = get_planner_name(spec)
    if not (hasattr(target, "plan") or callable(target)):
        raise InputError(f"planner {name} must be a function from the view to a Plan, or have a `plan` method")
    try:
        planner = target() if isinstance(target, type) else copy.deepcopy(target)
    except (Exception, SystemExit) as error:
        action = "made with no arguments" if isinstance(target, type) else "copied for each replication; pass its class"
        raise PlannerError(f"planner {name} could not be {action}: {error}{format_user_frame(error)}") from error
    return planner if hasattr(planner, "plan") else _FunctionPlanner(planner)


def get_planner_name(spec: PlannerSpec) -> str:
    """Return the name under which reports show `spec`."""
    return spec if isinstance(spec, str) else getattr(spec, "__name__", type(spec).__name__)


def _import_planner(spec: str) -> object:
    module, _, name = BUILT_IN_PLANNERS.get(spec.lower(), spec).rpartition(":")
    if not module:
        raise InputError(f"{format_unknown('planner', spec, BUILT_IN_PLANNERS)} (your own is written module:object)")
    import_module = importlib.import_module if spec.lower() in BUILT_IN_PLANNERS else import_user_module
    try:
        namespace = vars(import_module(module))
    except (Exception, SystemExit) as error:
        reason = f"{type(error).__name__}: {error}{format_user_frame(error)}"
        raise InputError(f"planner {spec} cannot be loaded: {reason}") from error
    if name not in namespace:
        public_names = [key for key in namespace if not key.startswith("_")]
        raise InputError(f"planner {spec}: {format_unknown('name', name, public_names)}")
    return namespace[name]
