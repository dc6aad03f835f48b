"""`bound`: a perfect-information lower bound on cost, on the same random numbers as a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from supplylab.experiments.arguments import validate_counts
from supplylab.scenarios import Scenario, ScenarioSource, load
from supplylab.sim.parallel.replication_count import compute_default_count
from supplylab.sim.parallel.replications import ProgressCallback, run_replications
from supplylab.sim.random_streams import RandomSampler
from supplylab.utils.intervals import Estimate, estimate_mean

_WORK_ESTIMATE = 3_000


@dataclass(frozen=True)
class BoundData:
    """`costs` has the lower bound of each replication."""

    scenario: Scenario
    seed: int
    costs: Sequence[float]

    @property
    def cost(self) -> Estimate:
        return estimate_mean(self.costs)


def compute_bound(
    scenario: ScenarioSource,
    *,
    replications: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: ProgressCallback | None = None,
) -> BoundData:
    """Compute a cost that no planner can beat, even one that knows every order, event and lead time in advance.

    The parameters are those of `run`.
    """
    validate_counts(replications=replications)
    scenario = load(scenario)
    count = replications or compute_default_count(scenario, _WORK_ESTIMATE)
    task = partial(_compute_replication_bound, scenario, seed)
    return BoundData(scenario, seed, run_replications(task, count, jobs, progress, cluster))


def _compute_replication_bound(scenario: Scenario, seed: int, replication: int) -> float:
    from supplylab.agent.planners.lower_bound import compute_lower_bound  # the solver is slow to load

    return round(compute_lower_bound(scenario, RandomSampler(seed, replication)), 6) + 0.0
