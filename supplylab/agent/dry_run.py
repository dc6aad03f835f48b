"""Trial simulation of a plan on a view, and its report for a model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from supplylab.agent.change_summary import list_service_failures
from supplylab.agent.model_clients import ModelClients
from supplylab.agent.plan import Plan
from supplylab.agent.plan_executor import PlanExecutor, build_replay_source
from supplylab.agent.tool_text import format_table, quote_value
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables.work_in_progress import Failure
from supplylab.sim.random_streams import RandomSampler, is_stochastic
from supplylab.sim.scores import CASH_KINDS, Outcome, summarize_scores
from supplylab.sim.world import World

SAMPLE_COUNT = 3
MAX_ROWS_SHOWN = 5


def compute_spend(costs: Mapping[str, float]) -> float:
    """Return the cash spending in `costs`, without holding cost, which accrues under any plan."""
    return sum(costs[kind] for kind in CASH_KINDS if kind != "holding")


@dataclass(frozen=True)
class DryRun:
    """The `outcomes` of `plan` on samples of `view`. `failures` are those of the first sample."""

    plan: Plan
    view: Scenario
    outcomes: Sequence[Outcome]
    failures: Sequence[Failure]

    @classmethod
    def simulate_plan(cls, plan: Plan, view: Scenario, clients: ModelClients | None = None) -> DryRun:
        """Simulate `plan` on `SAMPLE_COUNT` samples, or on one if `view` is deterministic or a step calls a model."""
        count = SAMPLE_COUNT if is_stochastic(view) and not any(step.instruction for step in plan.steps) else 1
        worlds = [World(view, RandomSampler(0, index, is_dry_run=True), journal=not index) for index in range(count)]
        outcomes = [_replay_plan(plan, world, clients) for world in worlds]
        return cls(plan, view, outcomes, worlds[0].replan_trigger.failures[len(view.failures) :])

    @property
    def mean_spend(self) -> float:
        return fmean(compute_spend(outcome.costs) for outcome in self.outcomes)

    @property
    def scope_note(self) -> str:
        """The days and samples that the figures cover, so that they are not mistaken for the real run's scores."""
        view, count = self.view, len(self.outcomes)
        text = f"Rehearsal of days {view.today} to {view.days - 1}."
        if view.today:
            text += " Earlier costs and closed orders are not counted."
        if count > 1:
            text += (
                f" Figures are means of {count} samples of future orders, lead times and risks, not the real future."
                " Lists are of the first sample."
            )
        return text

    def __str__(self) -> str:
        """Return the scores, refused steps and late orders, in text of bounded length."""
        return "\n".join(self._iter_lines())

    def _iter_lines(self) -> Iterator[str]:
        scores = {name: score.mean for name, score in summarize_scores(self.outcomes).items() if score}
        costs = {kind: fmean(run.costs[kind] for run in self.outcomes) for kind in self.outcomes[0].costs}
        yield f"{_format_metrics(scores)} ({_format_metrics({kind: cost for kind, cost in costs.items() if cost})})"
        if rows := [{"step": row.step, "day": row.day, "reason": row.reason} for row in self.failures]:
            yield f"Refused steps:\n{format_table(rows, MAX_ROWS_SHOWN)}"
        yield from self._iter_late_order_lines("Late orders", self.outcomes[0])

    def iter_worst_sample_lines(self) -> Iterator[str]:
        """Yield the late orders of the sample with the most service failures, if the first sample has none."""
        worst = max(range(len(self.outcomes)), key=lambda index: len(self.outcomes[index].service_failures))
        if worst and not self.outcomes[0].service_failures:
            world = World(self.view, RandomSampler(0, worst, is_dry_run=True), journal=True)
            yield from self._iter_late_order_lines("Late orders in another sample", _replay_plan(self.plan, world))

    def _iter_late_order_lines(self, title: str, outcome: Outcome) -> Iterator[str]:
        if failures := list_service_failures(outcome.entries):
            order_ids = {row.id for row in self.view.orders}
            rows = [row if row["order"] in order_ids else row | {"order": "sampled"} for row in failures]
            yield f"{title}:\n{format_table(rows, MAX_ROWS_SHOWN)}"


def _replay_plan(plan: Plan, world: World, clients: ModelClients | None = None) -> Outcome:
    return world.run_simulation(PlanExecutor(world, build_replay_source(plan), clients).make_decision)


def _format_metrics(values: Mapping[str, float]) -> str:
    return ", ".join(
        f"{name} {quote_value(round(float(value), 3 if abs(value) < 100 else 0))}" for name, value in values.items()
    )
