"""Fit distributions to samples, and estimate their parameters with 95% confidence intervals."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from supplylab.scenarios.distributions import Distribution, build_constant, parse
from supplylab.utils.arrays import Floats

MAX_EMPIRICAL_VALUES = 12  # in an empirical distribution


class Interval(NamedTuple):
    """An estimate and its 95% confidence bounds, which are None if the sample is too small."""

    value: float
    low: float | None = None
    high: float | None = None


def _compute_log_interval(value: float, relative_error: float, sample_size: float) -> Interval:
    """Return Student's t interval on the log scale, as these estimates are positive and skewed."""
    if sample_size < 3 or not value:
        return Interval(value)
    factor = math.exp(min(float(special.stdtrit(sample_size - 1, 0.975)) * relative_error, 20))
    return Interval(value, value / factor, value * factor)


def estimate_mean(sample: Floats) -> Interval:
    """Estimate the mean of `sample`. Only its non-zero values count as degrees of freedom."""
    mean = float(sample.mean())
    nonzero_count = int(np.count_nonzero(sample))
    relative_error = float(sample.std(ddof=1)) / mean / math.sqrt(len(sample)) if nonzero_count > 1 else 0
    return _compute_log_interval(mean, relative_error, nonzero_count)


def estimate_std_dev(sample: Floats) -> Interval:
    """Estimate the standard deviation of `sample`.

    The standard error comes from its fourth moment. The degrees of freedom are low if a few values dominate that.
    """
    squares = (sample - sample.mean()) ** 2
    if len(sample) < 2 or not squares.any():
        return Interval(0)
    deviations = (squares - squares.mean()) ** 2
    effective_size = 1 + 2 * deviations.sum() ** 2 / (deviations**2).sum() if deviations.any() else len(sample)
    sample_size = max(float(min(len(sample), effective_size)), min(3, int(np.count_nonzero(sample))))
    relative_error = math.sqrt(deviations.sum()) / squares.sum() / 2
    return _compute_log_interval(float(sample.std(ddof=1)), relative_error, sample_size)


def estimate_ratio(actual: Floats, forecast: Floats) -> Interval:
    """Estimate the ratio of the total of `actual` to the total of `forecast`."""
    ratio = float(actual.sum() / forecast.sum())
    relative_error = math.sqrt(((actual - ratio * forecast) ** 2).sum()) / actual.sum() if ratio else 0
    return _compute_log_interval(ratio, relative_error, int(np.count_nonzero(actual)))


def trim_inactive_days(daily: Floats) -> Floats:
    """Return the part of `daily` since the item's launch or, if it was discontinued, the zeros since its last order.

    A leading or trailing run of zeros counts only if its probability at the item's order frequency is below 1e-5.
    """
    if not (order_days := np.flatnonzero(daily)).size:
        return daily
    first, last = order_days[0], order_days[-1]
    order_probability = min(len(order_days) / (last - first + 1), 0.5) if len(order_days) >= 10 else 0
    if (1 - order_probability) ** (len(daily) - 1 - last) < 1e-5:
        return daily[last + 1 :]
    return daily[first:] if (1 - order_probability) ** first < 1e-5 else daily


def fit_demand_distribution(daily: Floats) -> tuple[str, Distribution]:
    """Return the name of the demand pattern of `daily`, and the simplest distribution consistent with it."""
    mean, day_count = float(daily.mean()), len(daily)
    zero_count = int(np.sum(daily == 0))
    if not (variance := float(daily.var(ddof=1)) if day_count > 1 else 0):
        return "constant" if mean else "stopped", build_constant(mean)
    is_count, std_dev = not (daily % 1).any(), math.sqrt(variance)
    if is_count and 0.005 < special.chdtr(day_count - 1, (day_count - 1) * variance / mean) < 0.995:
        return "steady" if zero_count < day_count / 2 else "intermittent", _build_distribution("poisson", mean)
    if is_count and mean * 1.01 < variance < min(1e5 * mean, 1e10):
        zero_rate = (mean / variance) ** (mean**2 / (variance - mean))  # P(0) of the negative binomial
        if zero_count <= day_count * zero_rate + 2 * math.sqrt(day_count * zero_rate * (1 - zero_rate)):
            pattern = "overdispersed" if zero_count < day_count / 2 else "intermittent"
            return pattern, _build_distribution("negative_binomial", mean, std_dev)
    if zero_count:
        return "intermittent", _fit_empirical(daily)
    return "steady", _build_distribution("normal" if mean > 3 * std_dev else "gamma", mean, std_dev)


def fit_lead_time_distribution(lead_times: Floats) -> Distribution:
    """Fit an empirical distribution to `lead_times` (days) with up to 4 distinct values, or else a gamma."""
    if len(np.unique(lead_times)) <= 4:
        return _fit_empirical(lead_times)
    return _build_distribution("gamma", float(lead_times.mean()), float(lead_times.std(ddof=1)))


def _build_distribution(name: str, *parameters: float) -> Distribution:
    return parse(f"{name}({', '.join(f'{value:.5g}' for value in parameters)})")


def _fit_empirical(sample: Floats) -> Distribution:
    """Fit an empirical distribution. Binning preserves the mean, and finer bins at the top preserve the variance."""
    values, counts = np.unique(sample, return_counts=True)
    pairs = list(zip(values.tolist(), counts.tolist(), strict=True))
    if len(pairs) > MAX_EMPIRICAL_VALUES:
        sizes = np.sort(sample[sample > 0])
        bin_edges = np.unique((len(sizes) * (1 - np.linspace(0, 1, MAX_EMPIRICAL_VALUES) ** 2)).astype(int))
        pairs = [(0, len(sample) - len(sizes))]
        pairs += [(group.mean(), len(group)) for group in np.split(sizes, bin_edges) if len(group)]
    return parse(f"empirical({', '.join(f'{value:.5g}: {count}' for value, count in pairs if count)})")
