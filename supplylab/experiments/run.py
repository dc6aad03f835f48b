"""`run`: simulate replications of a scenario under a planner or a saved plan."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from os import PathLike
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from supplylab.agent.agent_loop import get_agent_loop
from supplylab.agent.model_clients import AgentLog, ModelPlanner
from supplylab.agent.plan import Plan, Planner
from supplylab.agent.plan_file import SavedPlan, load_plan
from supplylab.agent.planners.first_plan_cache import FirstPlanCache
from supplylab.agent.planners.registry import PlannerSpec, create_planner, get_planner_name
from supplylab.agent.replication import ReplicationResult, build_initial_view, simulate_replication
from supplylab.agent.trace import TraceCallback
from supplylab.errors import InputError
from supplylab.experiments.analysis.daily_summary import add_daily_summary
from supplylab.experiments.analysis.notices import count_promises, list_notices
from supplylab.experiments.arguments import validate_counts
from supplylab.experiments.bound import compute_bound
from supplylab.experiments.run_data import AgentRunData, RunData
from supplylab.scenarios import Scenario, ScenarioSource, load
from supplylab.scenarios.resolution import ResolvedScenario, resolve_scenario
from supplylab.sim.ledger import Entry
from supplylab.sim.parallel.replication_count import compute_default_count
from supplylab.sim.parallel.replications import ProgressCallback, run_tasks
from supplylab.sim.random_streams import RandomSampler

if TYPE_CHECKING:
    from supplylab.agent.models import Models

PlanSpec = Plan | str | PathLike[str]
_PLAN_WORK, _DEFAULT_WORK = 3, 10
_AGENT_WORK = 1e9  # each replication may cost money, so this selects the minimum count


@runtime_checkable
class WorkEstimatingPlanner(Planner, Protocol):
    """A planner that estimates its relative computing work, which sets the default number of replications."""

    def estimate_work(self, scenario: Scenario) -> float: ...


@runtime_checkable
class CacheablePlanner(Planner, Protocol):
    """A planner that declares whether its first plan depends only on the view, so that replications can share it."""

    is_first_plan_reusable: bool


@dataclass(frozen=True, eq=False)
class RunSpec:
    """All that a process needs to simulate any replication of a run. An agent decides afresh in each `sample`."""

    scenario: Scenario
    planner_or_plan: PlannerSpec | Plan
    seed: int
    journal: bool
    name: str
    default_replications: int
    is_agent: bool = False
    models: Models | None = None
    sample: int = 0
    trace_callback: TraceCallback | None = None

    @property
    def is_plan(self) -> bool:
        return isinstance(self.planner_or_plan, Plan)

    def simulate_replication(self, replication: int) -> ReplicationResult:
        spec, sampler = self.planner_or_plan, RandomSampler(self.seed, replication)
        planner = spec if isinstance(spec, Plan) else create_planner(spec)
        watch = None if replication or self.sample else self.trace_callback
        simulate = partial(simulate_replication, journal=self.journal, models=self.models, sample=self.sample)
        return simulate(_resolve_case(self), planner, sampler, watch=watch)

    def __call__(self, replication: int) -> ReplicationResult:
        """Simulate one replication, and keep only what `build_data` needs."""
        result = self.simulate_replication(replication)
        outcome, log = result.outcome, result.agent_log
        if log:  # only the first replication keeps its trace
            counts = _count_agent_behavior(log, outcome.entries, self.scenario.days)
            log = replace(AgentLog([], log.usage) if replication else log, counts=counts)
        if result.plan is not None:
            outcome = add_daily_summary(outcome, _resolve_case(self), RandomSampler(self.seed, replication))
        plan = None if replication else result.plan
        return replace(result, outcome=replace(outcome, service_failures=()), plan=plan, agent_log=log)

    def build_data(self, results: Sequence[ReplicationResult], samples: int = 1) -> RunData:
        """Combine `results`, which are ordered by sample and then by replication."""
        first, planner = results[0], self.planner_or_plan
        can_react = first.has_final_rules or (isinstance(planner, SavedPlan) and planner.revisions)
        header = self.scenario, self.name, self.seed, [result.outcome for result in results]
        is_static = self.is_plan and not can_react
        data = RunData(*header, first.plan, first.note, first.failures, first.has_final_rules, self.is_plan, is_static)
        if not (logs := [result.agent_log for result in results if result.agent_log]):
            return data
        settings: dict[str, Any] = planner.get_settings(self.scenario) if isinstance(planner, ModelPlanner) else {}
        return AgentRunData(**vars(data), agent_logs=logs, samples=samples, settings=settings)


@lru_cache(maxsize=1)
def _resolve_case(spec: RunSpec) -> ResolvedScenario:
    """Tasks are ordered by case, so a process resolves each case once, and a large sweep holds only one catalog."""
    return resolve_scenario(spec.scenario)


def _count_agent_behavior(log: AgentLog, journal: Sequence[Entry], days: int) -> dict[str, float]:
    kinds = Counter(entry.kind for entry in log.trace)
    return {
        "refused_steps": kinds["failed"],
        "false_claims": kinds["false claim"],
        "broken_promises": count_promises(list_notices(journal, days))["broken"],
        "units_shipped_by_rule": sum(e.quantity for e in journal if e.kind == "shipped" and e.number is None),
    }


def share_model_budget(planner: PlannerSpec) -> PlannerSpec:
    """Instantiate `planner` if it calls a model, so that all runs with the result share its usage limits."""
    instance = create_planner(planner)
    return instance if isinstance(instance, ModelPlanner) else planner


def prepare_run(
    scenario: ScenarioSource,
    planner: PlannerSpec | None = None,
    *,
    plan: PlanSpec | None = None,
    seed: int = 0,
    journal: bool = True,
    models: Models | None = None,
) -> RunSpec:
    """Load and validate the inputs of a run, without simulating it. The parameters are those of `run_scenario`."""
    if planner is not None and plan is not None:
        raise InputError("give either a planner or a plan, not both")
    scenario, is_agent = load(scenario), models is not None
    planner_or_plan: PlannerSpec | Plan
    work: float = _PLAN_WORK
    if plan is None:
        name, planner_or_plan = get_planner_name(planner or "auto"), share_model_budget(planner or "auto")
        instance = create_planner(planner_or_plan)
        is_agent = is_agent or isinstance(instance, ModelPlanner) or get_agent_loop(instance) is not None
        if isinstance(instance, CacheablePlanner) and instance.is_first_plan_reusable:
            planner_or_plan = FirstPlanCache(instance, build_initial_view(scenario, seed))
        work = instance.estimate_work(scenario) if isinstance(instance, WorkEstimatingPlanner) else _DEFAULT_WORK
    else:
        name, planner_or_plan = ("plan", plan) if isinstance(plan, Plan) else (str(plan), load_plan(plan, scenario))
    count = compute_default_count(scenario, _AGENT_WORK if is_agent else work)
    return RunSpec(scenario, planner_or_plan, seed, journal, name, count, is_agent, models)


def run_scenario(
    scenario: ScenarioSource,
    planner: PlannerSpec | None = None,
    *,
    plan: PlanSpec | None = None,
    replications: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    journal: bool = True,
    progress: ProgressCallback | None = None,
    models: Models | None = None,
    samples: int = 1,
    watch: TraceCallback | None = None,
    bound: bool = False,
) -> RunData:
    """Simulate `scenario` under `planner` (default: `auto`) or a saved `plan`, and score it.

    Replications run in `jobs` local processes or on the Dask scheduler at `cluster`, and `progress` is called with the
    completed and total counts. With `journal=False`, no journal and no plan are kept, which is faster. `models`
    execute a plan's free-text steps. An agent decides afresh in each of `samples`, and `watch` is called with each
    entry of its first trace. With `bound`, the result also holds a lower bound on each replication's cost.
    Raises `InputError` for invalid input.
    """
    spec = prepare_run(scenario, planner, plan=plan, seed=seed, journal=journal, models=models)
    return execute_run(replace(spec, trace_callback=watch), replications, samples, jobs, progress, cluster, bound)


def execute_run(
    spec: RunSpec,
    replications: int | None = None,
    samples: int = 1,
    jobs: int | None = None,
    progress: ProgressCallback | None = None,
    cluster: str | None = None,
    bound: bool = False,
) -> RunData:
    """Simulate a prepared run. The other parameters are those of `run_scenario`."""
    validate_counts(replications=replications, samples=samples, jobs=jobs)
    if samples > 1 and not spec.is_agent:
        raise InputError(f"`samples` is for a model or an agent's loop, got {samples}; {spec.name} is deterministic")
    count = replications or spec.default_replications
    bounds: Sequence[float] = ()
    if bound:  # first, since it refuses a scenario that is too large
        bounds = compute_bound(spec.scenario, replications=count, seed=spec.seed, jobs=jobs, cluster=cluster).costs
    tasks = [(sample, replication) for sample in range(samples) for replication in range(count)]
    results = dict(run_tasks([replace(spec, sample=index) for index in range(samples)], tasks, jobs, progress, cluster))
    return replace(spec.build_data([results[task] for task in tasks], samples), bounds=bounds)
