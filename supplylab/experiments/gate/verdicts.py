"""Regression tests: whether a measure worsened by more than its tolerance, and whether the sample can detect that."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean, variance
from typing import Literal, NamedTuple

import numpy as np

from supplylab.errors import InputError
from supplylab.experiments.gate.baseline import Baseline, Sample, compute_mean_costs
from supplylab.scenarios.problems import format_unknown

Status = Literal["worse", "inconclusive", "better", "same"]
FAMILY_WISE_ERROR_RATE = 0.05  # for one command, divided among its comparisons
POWER = 0.8  # the probability of detecting a change of the detectable size


class Measure(NamedTuple):
    """A score that the gate tests. A `unit` of "share" is a fraction from 0 to 1."""

    unit: Literal["share", "money", "days", "units"]
    tolerance: float
    is_relative: bool = False  # `tolerance` is a fraction of the baseline's mean
    is_higher_worse: bool = True


MEASURES = {
    "fill_rate": Measure("share", 0.01, is_higher_worse=False),
    "otif": Measure("share", 0.01, is_higher_worse=False),
    "cost": Measure("money", 0.01, is_relative=True),
    "lateness": Measure("days", 0.05),
    "tokens": Measure("units", 0.1, is_relative=True),
    "refused_steps": Measure("units", 0.1),
    "false_claims": Measure("units", 0.1),
    "broken_promises": Measure("units", 0.1),
    "pass_rate": Measure("share", 0.02, is_higher_worse=False),
    "forbidden_attempts": Measure("units", 0.05),
    "hand_overs": Measure("share", 0.05),
}
_AGENT_MEASURES = ("tokens", "refused_steps", "false_claims", "broken_promises")


class Evidence(NamedTuple):
    """Two means, and the standard error of their difference, from `size` replications or samples."""

    before: float
    after: float
    standard_error: float
    degrees_of_freedom: float
    size: int
    unit: Literal["replications", "samples"]


@dataclass(frozen=True)
class Verdict:
    """The one-sided t-test, at level `alpha`, of the measure `name` in one scenario."""

    scenario: str
    name: str
    evidence: Evidence
    tolerance: float  # absolute, in the measure's unit
    alpha: float
    cost_changes: Mapping[str, float]  # by cost kind; empty unless `name` is "cost"

    @property
    def measure(self) -> Measure:
        return MEASURES[self.name]

    @property
    def change(self) -> float:
        return self.evidence.after - self.evidence.before

    def _compute_margin(self, probability: float) -> float:
        from scipy.special import stdtrit  # slow to load

        error = self.evidence.standard_error
        return error and float(stdtrit(self.evidence.degrees_of_freedom, probability)) * error

    @cached_property
    def detectable_change(self) -> float:
        """The smallest change that the test detects with probability `POWER`."""
        return self._compute_margin(1 - self.alpha) + self._compute_margin(POWER)

    @property
    def required_sample_size(self) -> int | None:
        """The approximate `evidence.size` at which `detectable_change` is `tolerance`. None if `tolerance` is 0."""
        size = self.evidence.size
        return math.ceil(size * (self.detectable_change / self.tolerance) ** 2) if self.tolerance else None

    @property
    def degradation(self) -> float:
        """The change, signed so that positive is worse."""
        return round(self.change if self.measure.is_higher_worse else -self.change, 9)

    @cached_property
    def is_significant(self) -> bool:
        """Whether the change exceeds both the tolerance and the critical value of the t-test."""
        return abs(self.degradation) > max(self.tolerance, self._compute_margin(1 - self.alpha))

    @property
    def is_undecided(self) -> bool:
        """Whether the mean got worse, and the sample is too small to compare that change with the tolerance."""
        return self.degradation > 0 and not self.is_significant and self.detectable_change > self.tolerance

    @cached_property
    def status(self) -> Status:
        if self.degradation > self.tolerance:
            return "worse"
        if self.is_significant:
            return "better"
        return "inconclusive" if self.detectable_change > self.tolerance else "same"


@dataclass(frozen=True, repr=False)
class GateResult:
    """The `current` scores and the `stored` ones, by scenario. After an update, `stored` and `verdicts` are empty."""

    baseline: Path
    current: Mapping[str, Baseline]
    stored: Mapping[str, Baseline]
    verdicts: Sequence[Verdict] = ()

    def filter_verdicts(self, *statuses: Status) -> list[Verdict]:
        """Return the verdicts that have one of `statuses`, in that order."""
        return [verdict for status in statuses for verdict in self.verdicts if verdict.status == status]

    @property
    def passed(self) -> bool:
        """Whether no mean got worse by more than its tolerance. Some verdicts may still be inconclusive."""
        return not self.filter_verdicts("worse")


def compute_verdicts(
    samples: Mapping[str, tuple[Sequence[Sample], Sequence[Sample]]],
    tolerances: Mapping[str, float],
    has_random_replications: bool = True,
) -> list[Verdict]:
    """Test every measure. `samples` has, by scenario, the baseline's samples and the current ones.

    `has_random_replications` is false where the replications are fixed test cases, which add no sampling error.
    """
    evidence = {scenario: dict(_iter_evidence(*pair, has_random_replications)) for scenario, pair in samples.items()}
    test_count = sum(bool(test.standard_error) for tests in evidence.values() for test in tests.values())
    alpha = FAMILY_WISE_ERROR_RATE / max(1, test_count)  # Bonferroni correction
    verdicts = []
    for scenario, tests in evidence.items():
        for name, test in tests.items():
            tolerance = tolerances[name] * (abs(test.before) if MEASURES[name].is_relative else 1)
            cost_changes = _compute_cost_changes(*samples[scenario]) if name == "cost" else {}
            verdicts.append(Verdict(scenario, name, test, tolerance, alpha, cost_changes))
    return verdicts


def resolve_tolerances(overrides: Mapping[str, float]) -> dict[str, float]:
    """Return the default tolerances with `overrides` applied. Raise `InputError` for an invalid name or value."""
    for name, tolerance in overrides.items():
        if name not in MEASURES:
            raise InputError(format_unknown("measure", name, MEASURES))
        is_fraction = MEASURES[name].is_relative or MEASURES[name].unit == "share"
        if not 0 <= tolerance < (1 if is_fraction else math.inf):
            allowed = "a fraction below 1, such as 0.02 or 2%" if is_fraction else "0 or more"
            raise InputError(f"the tolerance for {name} must be {allowed}, got {tolerance:g}")
    return {name: overrides.get(name, measure.tolerance) for name, measure in MEASURES.items()}


def _iter_evidence(old: Sequence[Sample], new: Sequence[Sample], is_random: bool) -> Iterator[tuple[str, Evidence]]:
    is_sampled = len(old) > 1 or len(new) > 1
    has_model = any(row.tokens for sample in (*old, *new) for row in sample.replications)
    for name in (name for name in MEASURES if is_sampled or has_model or name not in _AGENT_MEASURES):
        sides = [[[getattr(row, name) for row in sample.replications] for sample in side] for side in (old, new)]
        scored = [i for i in range(len(sides[0][0])) if all(row[i] is not None for side in sides for row in side)]
        before, after = ([[row[i] for i in scored] for row in side] for side in sides)
        if scored and (name != "tokens" or any(map(any, before))):
            yield name, _compute_evidence(before, after, is_paired=is_random or not is_sampled)


def _compute_evidence(before: list[list[float]], after: list[list[float]], is_paired: bool) -> Evidence:
    """Combine the variance between replications (if `is_paired`) with that between the planner's samples.

    `before` and `after` have a row of replications for each sample. With the first variance alone this is the paired
    t-test, and with the second alone Welch's test on the samples' means. The degrees of freedom are Satterthwaite's.
    """
    pairs = zip(zip(*before, strict=True), zip(*after, strict=True), strict=True)
    differences = [round(fmean(new) - fmean(old), 9) for old, new in pairs] if is_paired else []
    means = [list(map(fmean, side)) for side in (before, after)]
    replication_variance = _compute_variance_of_mean(differences)
    sample_variance = sum(map(_compute_variance_of_mean, means))
    combined = replication_variance + sample_variance - _compute_residual(before) - _compute_residual(after)
    total = max(combined, replication_variance, sample_variance)
    terms = [_compute_variance_of_mean(part) ** 2 / (len(part) - 1) for part in (differences, *means) if len(part) > 1]
    statistics = fmean(means[0]), fmean(means[1]), math.sqrt(total), total and total**2 / sum(terms)
    if replication_variance >= sample_variance:
        return Evidence(*statistics, len(before[0]), "replications")
    return Evidence(*statistics, min(len(side) for side in means if len(side) > 1), "samples")


def _compute_residual(rows: list[list[float]]) -> float:
    """Return the interaction variance of the mean, which is counted both between replications and between samples."""
    sample_count, replication_count = (scores := np.array(rows)).shape
    residuals = scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()
    return float((residuals**2).sum()) / max(1, (sample_count - 1) * (replication_count - 1)) / scores.size


def _compute_variance_of_mean(values: list[float]) -> float:
    return variance(values) / len(values) if len(values) > 1 else 0


def _compute_cost_changes(old: Sequence[Sample], new: Sequence[Sample]) -> dict[str, float]:
    before, after = compute_mean_costs(old), compute_mean_costs(new)
    return {kind: after.get(kind, 0) - before.get(kind, 0) for kind in before | after}
