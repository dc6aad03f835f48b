"""Means and paired differences with 95% confidence intervals."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev


@dataclass(frozen=True)
class Estimate:
    """A mean and its 95% confidence interval. For a single observation, all three fields equal it."""

    mean: float
    low: float
    high: float

    @property
    def is_zero_included(self) -> bool:
        return self.low <= 0 <= self.high

    @property
    def margin(self) -> float:
        """Half the width of the interval."""
        return (self.high - self.low) / 2


def estimate_mean(values: Sequence[float], minimum: float = -math.inf, maximum: float = math.inf) -> Estimate:
    """Estimate the mean of `values` with Student's t interval, clipped to [`minimum`, `maximum`]."""
    if min(values) == max(values):
        return Estimate(values[0], values[0], values[0])
    from scipy.special import stdtrit  # slow to import, and a single replication does not need it

    mean = fmean(values)
    margin = float(stdtrit(len(values) - 1, 0.975)) * stdev(values) / math.sqrt(len(values))
    return Estimate(mean, max(minimum, mean - margin), min(maximum, mean + margin))


def estimate_difference(before: Iterable[float], after: Iterable[float]) -> Estimate:
    """Estimate the mean of `after` minus `before`, over replications paired by common random numbers."""
    return estimate_mean([round(new - old, 9) for old, new in zip(before, after, strict=True)])
