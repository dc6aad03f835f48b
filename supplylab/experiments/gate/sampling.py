"""Simulate the samples and replications that the gate compares, and more of them on request."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from supplylab.agent.replication import ReplicationResult
from supplylab.experiments.gate.baseline import SCORING_VERSION, Baseline, Sample, Scores, append_batches
from supplylab.experiments.run import RunSpec
from supplylab.sim.parallel.replications import Task

DEFAULT_SAMPLES = 5


@dataclass
class GateSampler:
    """One scenario's results so far. `requested_sample_count`, if given, is exact.

    Each of `samples` covers the first `replication_count` replications, and each of `batches` as many of the next.
    """

    run_spec: RunSpec
    replication_count: int
    run_tasks: Callable[[Sequence[RunSpec], Sequence[Task]], Iterable[tuple[Task, ReplicationResult]]]
    requested_sample_count: int | None = None
    samples: list[Sample] = field(default_factory=list)
    batches: list[Sample] = field(default_factory=list)

    def simulate_first_samples(self, stored: Sequence[Sample], update: bool) -> None:
        """Simulate the first samples. One is enough for a planner that matches `stored`, or repeats its result."""
        self._add_samples(1)
        was_random = len(stored) > 1
        if not (self.requested_sample_count or self.run_spec.is_agent or (was_random and not update)):
            if self.samples == list(stored):
                return
            self._add_samples(1)
            if not self._is_random:
                self.samples.pop()
                return
        sample_count = self.requested_sample_count or (len(stored) if was_random else DEFAULT_SAMPLES)
        self._add_samples(sample_count - len(self.samples))

    def add_batch(self) -> None:
        """Simulate the next `replication_count` replications, once."""
        self.batches.append(self._simulate_sample(0, (len(self.batches) + 1) * self.replication_count))

    def add_round(self, max_batch_count: int, requires_samples: bool) -> None:
        """Add a batch, up to `max_batch_count`. Add samples too, if `requires_samples` or none is left."""
        has_batch = len(self.batches) < max_batch_count
        if has_batch:
            self.add_batch()
        if (requires_samples or not has_batch) and self._is_random and not self.requested_sample_count:
            self._add_samples(DEFAULT_SAMPLES)

    def pair_with(self, baseline: Baseline) -> tuple[list[Sample], list[Sample]]:
        """Return the baseline's samples and these, over the same replications."""
        stored_batches = baseline.reserve[: len(self.batches)]
        return append_batches(baseline.samples, stored_batches), append_batches(self.samples, self.batches)

    def to_baseline(self, fingerprint: dict[str, str]) -> Baseline:
        """Return the results so far as the baseline entry of the scenario with `fingerprint`."""
        return Baseline(
            planner=self.run_spec.name,
            seed=self.run_spec.seed,
            scoring=SCORING_VERSION,
            scenario=fingerprint,
            samples=self.samples,
            reserve=self.batches,
        )

    @property
    def _is_random(self) -> bool:
        return any(sample != self.samples[0] for sample in self.samples)

    def _add_samples(self, count: int) -> None:
        for _ in range(count):
            self.samples.append(self._simulate_sample(len(self.samples), 0))

    def _simulate_sample(self, sample_index: int, first_replication: int) -> Sample:
        tasks = [(0, first_replication + offset) for offset in range(self.replication_count)]
        results = dict(self.run_tasks([replace(self.run_spec, sample=sample_index)], tasks))
        return _build_sample([results[task] for task in tasks])


def _build_sample(results: Sequence[ReplicationResult]) -> Sample:
    """Build a sample, rounded as in the file, so that an unchanged planner differs by exactly 0."""
    costs = {kind: sum(one.outcome.costs[kind] for one in results) / len(results) for kind in results[0].outcome.costs}
    rounded_costs = {kind: round(cost, 6) for kind, cost in costs.items() if cost}
    return Sample(costs=rounded_costs, replications=list(map(_build_scores, results)))


def _build_scores(result: ReplicationResult) -> Scores:
    values = {name: getattr(result.outcome, name) for name in ("fill_rate", "otif", "cost", "lateness")}
    values["refused_steps"] = result.outcome.failed_steps
    if log := result.agent_log:
        values |= {name: count for name, count in log.counts.items() if name in Scores.model_fields}
        values["tokens"] = sum(call.tokens for calls in log.usage.values() for call in calls)
    return Scores(**{name: round(value, 6) for name, value in values.items() if value is not None})
