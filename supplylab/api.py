"""The public names. Each function runs an experiment and wraps its data in a report."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from functools import wraps

from supplylab.agent.models import Models
from supplylab.agent.plan import Plan, Step
from supplylab.agent.plan_file import load_plan, save_plan
from supplylab.agent.planners.llm import Llm
from supplylab.agent.replication import rehearse
from supplylab.agent.session import Session
from supplylab.errors import SupplylabError
from supplylab.experiments.bound import compute_bound
from supplylab.experiments.compare import compare_cases
from supplylab.experiments.explain import explain_run
from supplylab.experiments.gate.planner_gate import run_gate
from supplylab.experiments.preview import preview_plan
from supplylab.experiments.question import ask
from supplylab.experiments.run import run_scenario
from supplylab.experiments.stress import run_stress_test
from supplylab.experiments.sweep import run_sweep
from supplylab.experiments.tune import tune_rules
from supplylab.reports.agent_run import build_result
from supplylab.reports.audit import check
from supplylab.reports.bound import Bound
from supplylab.reports.comparison import build_comparison
from supplylab.reports.explanation import build_explanation
from supplylab.reports.gate import GateReport
from supplylab.reports.preview import build_logged_preview
from supplylab.reports.run import Result
from supplylab.reports.stress import Stress
from supplylab.reports.sweep import Sweep
from supplylab.reports.tuning import Tuning
from supplylab.scenarios import Scenario, load, save
from supplylab.scenarios.changes import changed
from supplylab.scenarios.tables import Rule
from supplylab.sim.operations.arguments import Refusal

# fmt: off
__all__ = [
    "Llm", "Models", "Plan", "Refusal", "Result", "Rule", "Scenario", "Session", "Step", "SupplylabError",
    "ask", "bound", "changed", "check", "compare", "explain", "gate", "load", "load_plan", "plan", "rehearse", "run",
    "save", "save_plan", "stress", "sweep", "tune",
]
# fmt: on


def _define_function[**P, D, R](name: str, experiment: Callable[P, D], wrap: Callable[[D], R]) -> Callable[P, R]:
    """Return the function `name`, which has the parameters and docstring of `experiment` and returns its report."""

    @wraps(experiment, assigned=["__doc__"])
    def run_experiment(*args: P.args, **kwargs: P.kwargs) -> R:
        return wrap(experiment(*args, **kwargs))

    run_experiment.__name__ = run_experiment.__qualname__ = name  # pickle finds a function by its name
    # As strings, the annotations can be inspected even where their types are imported only for type checking.
    signature = inspect.signature(experiment, annotation_format=Format.STRING)
    report_type = getattr(wrap, "__self__", None) or wrap.__annotations__["return"]
    vars(run_experiment)["__signature__"] = signature.replace(return_annotation=report_type.__name__)
    return run_experiment


run = _define_function("run", run_scenario, build_result)
plan = _define_function("plan", preview_plan, build_logged_preview)
compare = _define_function("compare", compare_cases, build_comparison)
sweep = _define_function("sweep", run_sweep, Sweep.from_data)
stress = _define_function("stress", run_stress_test, Stress.from_data)
explain = _define_function("explain", explain_run, build_explanation)
tune = _define_function("tune", tune_rules, Tuning.from_data)
bound = _define_function("bound", compute_bound, Bound.from_data)
gate = _define_function("gate", run_gate, GateReport.from_data)
