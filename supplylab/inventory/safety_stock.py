"""Service levels and safety factors. A safety factor is safety stock in standard deviations of demand."""

from statistics import NormalDist

import numpy as np

from supplylab.utils.arrays import Floats

LOGISTIC_STEEPNESS = 0.85  # at which the logistic distribution is closest to the normal distribution
_SAFETY_FACTOR_GRID = np.linspace(8, 0, 17)


def compute_service_level(shortage_cost: float, holding_cost: float) -> float:
    """Return the newsvendor critical ratio for a unit's `shortage_cost` and `holding_cost`; 0 if shortage is free."""
    return shortage_cost / (shortage_cost + holding_cost) if shortage_cost else 0


def compute_safety_factor(service_level: float, min_level: float, max_level: float) -> float:
    """Return the standard normal quantile of `service_level`, clamped to `min_level` and `max_level`, in (0, 1)."""
    return NormalDist().inv_cdf(min(max_level, max(min_level, service_level)))


def adjust_for_skew(safety_factor: float, variation: float) -> float:
    """Return the normal `safety_factor` with the Cornish-Fisher correction for gamma demand. It never decreases.

    Demand is non-negative, so its skew grows with `variation`, the coefficient of variation, which is capped at 2.
    """
    return safety_factor + max(0, safety_factor**2 - 1) * min(variation, 2) / 3


def compute_gamma_safety_factor(shortfall: float, mean: float) -> float:
    """Return the safety factor, from 0 to 8, at which gamma demand with this `mean` has this expected `shortfall`.

    Both are in standard deviations of demand. For lumpy demand, the thin tail of a normal would overstate service.
    """
    from scipy.special import gammaincc  # slow to import

    levels = mean + _SAFETY_FACTOR_GRID
    shortfalls = mean * gammaincc(mean**2 + 1, levels * mean) - levels * gammaincc(mean**2, levels * mean)
    return float(np.interp(shortfall, shortfalls, _SAFETY_FACTOR_GRID))


def compute_stockout_probability(levels: Floats, mean: Floats, std_dev: Floats) -> Floats:
    """Return the probability that demand with this `mean` and `std_dev` exceeds `levels`. The arrays broadcast.

    Demand is logistic, which resembles a normal distribution but has the longer tail of real demand.
    """
    return np.asarray(0.5 + 0.5 * np.tanh(LOGISTIC_STEEPNESS * ((mean - levels) / np.maximum(std_dev, 1e-9))))
