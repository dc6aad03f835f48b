"""The order desk's public functions: write a routine from a policy, evaluate it on cases, and improve it."""

from collections.abc import Callable

from supplylab.agent.core.authoring import Author
from supplylab.agent.core.improvement import Improver
from supplylab.agent.core.policy import Policy
from supplylab.agent.core.routine import Routine
from supplylab.agent.desk.files import Suite, read_routine
from supplylab.agent.desk.tools import DESK_TOOLS
from supplylab.agent.model_errors import translate_model_errors
from supplylab.agent.models import Models
from supplylab.experiments.desk import build_bench, evaluate_desk, improve_routine
from supplylab.reports.desk.evaluation import DeskReport as DeskReport
from supplylab.reports.desk.improvement import ImprovementReport
from supplylab.sim.parallel.replications import ProgressCallback


def compile_policy(policy: Policy, models: Models | None = None) -> Routine:
    """Have the planner model of `models` write a valid routine that covers `policy`."""
    with translate_model_errors():
        return Author((models or Models()).planner, policy, DESK_TOOLS).write()


def evaluate(
    suite: Suite,
    desk: Routine | str,
    models: Models | None = None,
    *,
    repeats: int = 1,
    model_customer: bool = False,
    progress: ProgressCallback | None = None,
    routine_name: str | None = None,
) -> DeskReport:
    """Run each case of `suite` `repeats` times against `desk`: a routine, or the name of a stand-in.

    With `model_customer`, the worker model also acts as the customer. The report's title shows `routine_name`.
    """
    result = evaluate_desk(suite, desk, build_bench(suite, models or Models(), repeats, model_customer, progress))
    if isinstance(desk, str):
        return DeskReport.from_data(result)
    default_name = "the example's routine" if desk == read_routine() else "your routine"
    return DeskReport.from_data(result, routine=routine_name or default_name)


def improve(
    suite: Suite,
    policy: Policy,
    routine: Routine,
    models: Models | None = None,
    *,
    rounds: int = 3,
    repeats: int = 1,
    model_customer: bool = False,
    progress: ProgressCallback | None = None,
    on_version: Callable[[ImprovementReport], object] = lambda report: None,
) -> ImprovementReport:
    """Have the planner model revise `routine` from its failed training cases, up to `rounds` times.

    `on_version` receives the partial report after each version, so that an interruption loses none.
    Raise `InputError` unless `suite` has training, validation and final cases.
    """
    models = models or Models()
    bench = build_bench(suite, models, repeats, model_customer, progress)
    improver = Improver(Author(models.planner, policy, DESK_TOOLS), bench, suite.cases)
    result = improve_routine(improver, routine, rounds, lambda data: on_version(ImprovementReport.from_data(data)))
    return ImprovementReport.from_data(result)
