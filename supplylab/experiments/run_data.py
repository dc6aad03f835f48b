"""The data of a run: its replications, and the statistics derived from them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle, islice
from statistics import fmean, median_low
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from supplylab.agent.model_clients import AgentLog
from supplylab.agent.plan_file import SavedPlan
from supplylab.agent.trace import TraceEntry
from supplylab.errors import InputError
from supplylab.experiments.analysis.causes import DiagnosedOrderLine
from supplylab.experiments.analysis.daily_summary import DailySummary, SummarizedOutcome
from supplylab.experiments.analysis.event_impacts import ImpactKey
from supplylab.experiments.analysis.notices import Notice, list_notices
from supplylab.experiments.analysis.root_causes import RootCauseAnalyzer
from supplylab.experiments.audit.assumptions import AssumedPenalty, find_assumed_penalties
from supplylab.scenarios import Scenario
from supplylab.scenarios.resolution import ResolvedScenario, resolve_scenario
from supplylab.scenarios.tables import Order
from supplylab.scenarios.tables.work_in_progress import Failure
from supplylab.sim.ledger import COST_KINDS, Entry
from supplylab.sim.random_streams import RandomSampler
from supplylab.sim.scores import FRACTION_SCORES, Outcome, compute_tail_mean, estimate_score, summarize_scores
from supplylab.utils.grouping import group_by
from supplylab.utils.intervals import Estimate, estimate_difference, estimate_mean

if TYPE_CHECKING:
    from supplylab.agent.core.usage_meter import Usage

_NO_JOURNAL_MESSAGE = "this run kept no journal; run it with journal=True"


class Stockout(NamedTuple):
    """The first day on which an item ends with no stock at any site, over the replications that have such a day."""

    item: str
    day: int  # the median
    earliest: int
    latest: int
    affected_fraction: float  # of all replications
    stockout_days: float  # the mean number of such days


@dataclass(frozen=True)
class RunData:
    """One scenario under one planner or plan. Whatever is not a mean over `outcomes` is the first replication's."""

    scenario: Scenario
    planner: str  # the name of the planner, or of the plan if `is_plan`
    seed: int
    outcomes: Sequence[Outcome]
    plan: SavedPlan | None  # as executed; None without a journal
    note: str  # from the planner
    failures: Sequence[Failure]
    has_final_rules: bool
    is_plan: bool
    is_static_plan: bool  # a plan with no rules and no revisions, which cannot serve later orders
    bounds: Sequence[float] = field(default=(), kw_only=True)  # the cost bound of each replication, if requested

    @cached_property
    def resolved(self) -> ResolvedScenario:
        return resolve_scenario(self.scenario)

    @cached_property
    def scores(self) -> dict[str, Estimate | None]:
        """The five scores, each a mean with its 95% interval. Service scores are None if nothing was due."""
        return summarize_scores(self.outcomes)

    @property
    def costs(self) -> dict[str, float]:
        """The mean cost of each kind."""
        return {kind: round(fmean(outcome.costs[kind] for outcome in self.outcomes), 6) for kind in COST_KINDS}

    def mean(self, figure: str) -> float:
        """Return the mean of `figure`: `cost`, `cash_spent`, `penalties`, `closing_stock` or `failed_steps`."""
        return round(fmean(getattr(outcome, figure) for outcome in self.outcomes), 6)

    @property
    def tail_means(self) -> tuple[float | None, float | None]:
        """The fill rate and the cost, each as the mean of its worst 10% of replications."""
        fill_rate = compute_tail_mean((outcome.fill_rate for outcome in self.outcomes), is_higher_worse=False)
        return fill_rate, compute_tail_mean((outcome.cost for outcome in self.outcomes), is_higher_worse=True)

    @property
    def first_outcome(self) -> Outcome:
        """The first replication, which keeps its journal. Raises `InputError` if the run kept none."""
        if self.plan is None:
            raise InputError(_NO_JOURNAL_MESSAGE)
        return self.outcomes[0]

    @property
    def journal(self) -> Sequence[Entry]:
        return self.first_outcome.journal

    @cached_property
    def period_entries(self) -> list[Entry]:
        """The journal entries up to the last day, without the run-out and the daily rows of stock and backlog."""
        return [entry for entry in self.first_outcome.entries if entry.day < self.scenario.days]

    @property
    def above_bound(self) -> Estimate | None:
        """The cost above the perfect-information lower bound, or None if no bound was requested."""
        costs = [outcome.cost for outcome in self.outcomes]
        return estimate_difference(islice(cycle(self.bounds), len(costs)), costs) if self.bounds else None

    @cached_property
    def assumed_penalties(self) -> list[AssumedPenalty]:
        """The penalties that some order would pay, and that the scenario does not give."""
        return list(find_assumed_penalties(self.resolved))

    @property
    def daily_summaries(self) -> list[DailySummary]:
        """Service, stock and work by day, for each replication. Raises `InputError` if the run kept no journal."""
        if summaries := [outcome.daily_summary for outcome in self.outcomes if isinstance(outcome, SummarizedOutcome)]:
            return summaries
        raise InputError(_NO_JOURNAL_MESSAGE)

    def diagnose_late_lines(self, order: str | None = None) -> list[DiagnosedOrderLine]:
        """Return the late or lost lines of `order` (default: of all scored orders), with their root causes."""
        return RootCauseAnalyzer(self.resolved, self.first_outcome, RandomSampler(self.seed)).diagnose_late_lines(order)

    @cached_property
    def late_lines(self) -> list[DiagnosedOrderLine]:
        return self.diagnose_late_lines()

    @property
    def event_impacts(self) -> dict[ImpactKey, tuple[float, float]]:
        """The mean count and the mean units of each impact."""
        impacts = ((key, *sizes) for summary in self.daily_summaries for key, sizes in summary.event_impacts.items())
        count, groups = len(self.outcomes), group_by(impacts, lambda row: row[0]).items()
        return {key: (sum(r[1] for r in rows) / count, sum(r[2] for r in rows) / count) for key, rows in groups}

    @cached_property
    def stockouts(self) -> list[Stockout]:
        """The items that had stock and then ran out, sorted by probability and then by day."""
        runs_by_item: dict[str, list[tuple[int, int]]] = {}
        for item, stock in (pair for summary in self.daily_summaries for pair in summary.stock.items()):
            first_stocked_day = int(np.argmax(stock > 0))
            if (offsets := np.flatnonzero(stock[first_stocked_day:] <= 0)).size:
                runs_by_item.setdefault(item, []).append((first_stocked_day + int(offsets[0]), offsets.size))
        stockouts = []
        for item, runs in runs_by_item.items():
            (days, day_counts), fraction = zip(*runs, strict=True), len(runs) / len(self.outcomes)
            stockouts.append(Stockout(item, median_low(days), min(days), max(days), fraction, fmean(day_counts)))
        return sorted(stockouts, key=lambda stockout: (-round(stockout.affected_fraction, 1), stockout.day))


@dataclass(frozen=True)
class AgentRunData(RunData):
    """A run with an agent. `outcomes` and `agent_logs` are ordered by sample, then by replication."""

    agent_logs: Sequence[AgentLog]
    samples: int
    settings: Mapping[str, Any]

    @property
    def trace(self) -> list[TraceEntry]:
        return self.agent_logs[0].trace

    @cached_property
    def notices(self) -> list[Notice]:
        return list_notices(self.first_outcome.entries, self.scenario.days)

    @cached_property
    def counts(self) -> dict[str, float]:
        """Means per replication: refused steps, false claims, broken promises, and units shipped by the rule."""
        return {name: fmean(log.counts[name] for log in self.agent_logs) for name in self.agent_logs[0].counts}

    @cached_property
    def usage(self) -> dict[str, Usage]:
        """Model usage by role, summed over all samples and replications."""
        from supplylab.agent.core.usage_meter import Usage  # slow to load

        roles = self.agent_logs[0].usage
        return {role: Usage.sum_all(call for log in self.agent_logs for call in log.usage[role]) for role in roles}

    @property
    def tokens(self) -> int:
        return sum(usage.tokens for usage in self.usage.values())

    @cached_property
    def scores(self) -> dict[str, Estimate | None]:
        """Outcomes that share a sample or a replication are not independent, so both margins add in quadrature."""
        outcomes, scores = self.outcomes, summarize_scores(self.outcomes)
        count = len(outcomes) // self.samples
        by_sample = [outcomes[start : start + count] for start in range(0, len(outcomes), count)]
        by_replication = [outcomes[start::count] for start in range(count)]
        for name, score in scores.items():
            if score and self.samples > 1:
                estimates = ((estimate_score(name, group) for group in side) for side in (by_sample, by_replication))
                margin = math.hypot(*(estimate_mean([e.mean for e in side if e]).margin for side in estimates))
                low, high = -math.inf if name == "cost" else 0, 1 if name in FRACTION_SCORES else math.inf
                scores[name] = Estimate(score.mean, max(low, score.mean - margin), min(high, score.mean + margin))
        return scores


def build_labels(runs: Sequence[RunData]) -> list[str]:
    """Return a label for each of `runs`: its planner, its scenario's name or both, whichever differ."""
    if len({run.scenario.name for run in runs}) == 1:
        return [run.planner for run in runs]
    if len({run.planner for run in runs}) == 1:
        return [run.scenario.name or "" for run in runs]
    return [f"{run.scenario.name} under {run.planner}" for run in runs]


def find_future_orders(scenario: Scenario) -> tuple[Order, ...]:
    """Return the open order lines placed during the run. Even those of the first day arrive after its plan."""
    days = range(scenario.today, scenario.days)
    return tuple(row for row in scenario.orders if row.placed_day in days and row.quantity > row.shipped)


def compute_committed_stock_cost(scenario: Scenario, outcomes: Sequence[Outcome]) -> float:
    """Return the mean part of `stock_change` for open orders, or 0 if no order is due after the last day."""
    if not any(row.placed_day < scenario.days <= row.due_day for row in scenario.orders):
        return 0
    return fmean(outcome.costs["stock_change"] - outcome.opening_stock + outcome.closing_stock for outcome in outcomes)
