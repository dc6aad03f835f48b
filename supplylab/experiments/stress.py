"""`stress`: close each supplier, line, site and mode in turn, and rank them by time to survive."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from os import PathLike
from typing import NamedTuple

import numpy as np

from supplylab.agent.planners.registry import PlannerSpec
from supplylab.errors import InputError
from supplylab.experiments.arguments import validate_counts
from supplylab.experiments.cases import BaseCase, Changes, choose_planner, list_changes
from supplylab.experiments.checkpoint import ReplicationScores, score_cases
from supplylab.experiments.differences import QUANTITY_TOLERANCE, find_first_impact
from supplylab.experiments.run import PlanSpec, prepare_run
from supplylab.scenarios import Scenario, ScenarioSource, load
from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.changes import changed
from supplylab.scenarios.tables import TARGET_KINDS, Event
from supplylab.scenarios.validation.rows import parse_day
from supplylab.sim.parallel.replications import ProgressCallback
from supplylab.sim.scores import estimate_score_change
from supplylab.utils.intervals import Estimate

_METRICS = "cost", "penalties", "fill_rate"


class Outage(NamedTuple):
    """The effect of closing `target`. The estimates are changes from the base case, for the temporary closure."""

    target: str
    kinds: tuple[str, ...]  # one id can name several kinds of resource, such as a supplier and a site
    time_to_survive: int | None  # median days from a permanent closure to the first service impact
    cost: Estimate
    penalties: Estimate | None
    fill_rate: Estimate | None
    affected_count: int  # replications in which service is worse than in the base case, under either closure

    @property
    def is_inconclusive(self) -> bool:
        """Whether service was worse in some replications, but the mean difference is not significant."""
        return self.time_to_survive is None and self.affected_count > 0


@dataclass(frozen=True)
class StressData(BaseCase):
    """`outages` last `days` days from the day `start`, and are sorted by time to survive, then by descending cost."""

    start: int
    days: int
    base: Sequence[ReplicationScores]
    outages: Sequence[Outage]


def run_stress_test(
    scenario: ScenarioSource,
    changes: Changes = (),
    *,
    days: int = 14,
    start: int | str | date | None = None,
    planner: PlannerSpec | None = None,
    plan: PlanSpec | None = None,
    replications: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    checkpoint_path: str | PathLike[str] | None = None,
    progress: ProgressCallback | None = None,
) -> StressData:
    """Close each supplier, line, site and mode in turn, once permanently and once for `days` days.

    `start` is a day or a date (default: the first scored day). The other parameters are those of `sweep`.
    """
    base = changed(load(scenario), base_changes := list_changes(changes))
    first_day = max(base.today, base.warmup)
    start = first_day if start is None else parse_day(start, base, "start")
    validate_counts(days=days)
    if not first_day <= start < base.days:
        dates = f" (day 0 is {base.start})" if base.start else ""
        raise InputError(f"`start` must be a day from {first_day} to {base.days - 1}{dates}, got day {start}")
    ids, target_kinds = Catalog(base).ids_by_kind, TARGET_KINDS["closed"]
    if not (targets := dict.fromkeys(target for kind in target_kinds for target in sorted(ids[kind]))):
        raise InputError("the scenario has no supplier, line, site or mode to close")
    planner = choose_planner(base, planner, plan)
    variants = [base, *(_add_closure(base, target, start, length) for target in targets for length in (None, days))]
    specs = [prepare_run(variant, planner, plan=plan, seed=seed, journal=False) for variant in variants]
    normal, *scores = score_cases(specs, planner, replications, jobs, cluster, checkpoint_path, progress, by_day=True)
    outages = []
    for target, permanent, temporary in zip(targets, scores[::2], scores[1::2], strict=True):
        shortfall = np.array([row.shortfall for row in permanent]) - [row.shortfall for row in normal]
        undelivered = np.array([row.undelivered for row in permanent]) - [row.undelivered for row in normal]
        impact = find_first_impact(shortfall, undelivered, estimate_score_change("lateness", normal, permanent))
        cost, penalties, fill_rate = (estimate_score_change(name, normal, temporary) for name in _METRICS)
        assert cost
        time_to_survive = max(0, impact.median_day - start) if impact else None
        affected_count = sum(map(_is_service_worse, normal, permanent, temporary, strict=True))
        kinds = tuple(kind for kind in target_kinds if target in ids[kind])
        outages.append(Outage(target, kinds, time_to_survive, cost, penalties, fill_rate, affected_count))
    outages.sort(key=_get_sort_key)
    return StressData(base, base_changes, specs[0].name, specs[0].is_plan, seed, start, days, normal, outages)


def _get_sort_key(outage: Outage) -> tuple[float, bool, float]:
    days = math.inf if outage.time_to_survive is None else outage.time_to_survive
    return days, not outage.is_inconclusive, -outage.cost.mean


def _is_service_worse(base: ReplicationScores, *cases: ReplicationScores) -> bool:
    """Return whether any of `cases` has a larger shortfall or more lateness than `base`, in the same replication."""
    excess = ((sum(c.shortfall) - sum(base.shortfall), (c.lateness or 0) - (base.lateness or 0)) for c in cases)
    return max(map(max, excess)) > QUANTITY_TOLERANCE


def _add_closure(scenario: Scenario, target: str, start: int, days: int | None) -> Scenario:
    event = Event.model_validate({"target": target, "effect": "closed", "start": start, "days": days})
    return scenario.model_copy(update={"events": (*scenario.events, event)})
