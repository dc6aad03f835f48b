"""Simulation of one replication under a planner, a saved plan or a user's agent loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from supplylab.agent.agent_loop import get_agent_loop, run_agent_loop
from supplylab.agent.core.errors import ModelError
from supplylab.agent.dry_run import compute_spend
from supplylab.agent.model_clients import AgentLog, ModelClients, ModelPlanner
from supplylab.agent.model_errors import translate_model_errors
from supplylab.agent.plan import Plan, Planner
from supplylab.agent.plan_executor import PlanExecutor, PlanSource, build_replay_source
from supplylab.agent.plan_file import SavedPlan
from supplylab.agent.plan_validation import find_plan_errors
from supplylab.agent.session import Session
from supplylab.agent.trace import Trace, TraceCallback
from supplylab.agent.user_errors import format_user_frame
from supplylab.errors import PlannerError, SupplylabError
from supplylab.scenarios.resolution import ResolvedScenario
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables.work_in_progress import Failure
from supplylab.sim.random_streams import RandomSampler, Sampler
from supplylab.sim.scores import Outcome
from supplylab.sim.view import build_view
from supplylab.sim.world import World

if TYPE_CHECKING:
    from supplylab.agent.models import Models


@dataclass(frozen=True)
class ReplicationResult:
    """The result of one replication.

    `plan` is the executed plan. It is kept only with the journal, which is always on for an agent. `has_final_rules` is
    whether any reorder rule was active at the end.
    """

    outcome: Outcome
    plan: SavedPlan | None
    note: str
    failures: Sequence[Failure]
    agent_log: AgentLog | None = None
    has_final_rules: bool = False


def simulate_replication(
    scenario: Scenario | ResolvedScenario,
    planner: Planner | Plan,
    sampler: Sampler,
    *,
    journal: bool = False,
    models: Models | None = None,
    sample: int = 0,
    watch: TraceCallback | None = None,
) -> ReplicationResult:
    """Simulate `scenario` under `planner` with the random numbers of `sampler`.

    `planner` may also be a plan to replay. `models` run instruction steps, unless the planner has its own. `sample` is
    the index of the independent set of model replies, and `watch` is called with each trace entry.
    """
    trace = Trace(watch)
    if loop := get_agent_loop(planner):
        session = run_agent_loop(loop, World(scenario, sampler, journal=True), trace)
        plan = session.build_saved_plan()
        log = AgentLog(trace.entries, {"agent": session.usage_log})
        return ReplicationResult(session.finish(), plan, plan.note, (), log)
    models = planner.models if isinstance(planner, ModelPlanner) else models
    clients = ModelClients(models, sample) if models else None
    world = World(scenario, sampler, journal=journal or clients is not None)
    if clients and isinstance(planner, ModelPlanner):
        planner.attach_clients(clients, trace, lambda: compute_spend(world.ledger.costs))
    source = build_replay_source(planner) if isinstance(planner, Plan) else build_planner_source(planner)
    executor = PlanExecutor(world, source, clients, trace if clients else None)
    with translate_model_errors():
        outcome = world.run_simulation(executor.make_decision)
    agent_log = clients.build_agent_log(trace) if clients else None
    failures = world.replan_trigger.failures[len(world.scenario.failures) :]
    saved_plan = executor.build_saved_plan() if world.ledger.is_journaling else None
    return ReplicationResult(outcome, saved_plan, executor.note, failures, agent_log, bool(world.replenishment.rows))


def rehearse(view: Scenario, planner: Planner | Plan, replication: int = 0, *, journal: bool = False) -> Outcome:
    """Simulate `view` under `planner`, which may also be a plan, and return the outcome.

    Orders are sampled from the view's forecast and events from its risks. `replication` selects the random numbers,
    which are independent of those of any scored run.
    """
    sampler = RandomSampler(0, replication, is_dry_run=True)
    return simulate_replication(view, planner, sampler, journal=journal).outcome


def build_initial_view(scenario: Scenario, seed: int = 0) -> Scenario:
    """Return the view that a planner gets on the first day of `scenario`."""
    world = World(scenario, RandomSampler(seed))
    world.run_to(world.day)
    return build_view(world)


def build_planner_source(planner: Planner) -> PlanSource:
    """Return a source that calls `planner` with the view, never the world, and validates the plan.

    The source raises `PlannerError` if the planner fails or its plan is invalid.
    """

    def request_plan(world: World) -> Plan:
        view = build_view(world)
        try:
            plan = planner.plan(view)
        except SupplylabError, ModelError:
            raise
        except (Exception, SystemExit) as error:
            detail = f"{type(error).__name__}: {error}{format_user_frame(error)}{_format_session_hint(error)}"
            raise PlannerError(f"the planner failed on day {world.day}: {detail}") from error
        if not isinstance(plan, Plan):
            type_name = type(plan).__name__
            raise PlannerError(f"the planner must return a supplylab.Plan, but on day {world.day} gave {type_name}")
        if plan.review_day is not None and plan.review_day <= world.day:
            raise PlannerError(f"the plan of day {world.day} must have a later `review_day` than {plan.review_day}")
        if errors := find_plan_errors(plan, world):
            raise PlannerError(f"the plan of day {world.day} cannot be used: {'; '.join(errors)}")
        return plan

    return request_plan


def _format_session_hint(error: BaseException) -> str:
    """Return a hint if `error` comes from using a view as a session, and otherwise an empty string."""
    if isinstance(error, AttributeError) and isinstance(error.obj, Scenario) and hasattr(Session, error.name or ""):
        return f". `{error.name}` belongs to a session, not a view: to get a session, name the parameter `session`"
    return ""
