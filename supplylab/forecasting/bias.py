"""Estimates of forecast bias and error variance from past demand, with exponentially decaying weights."""

import numpy as np

from supplylab.utils.arrays import Floats

HALF_LIFE_WEEKS = 8  # the age at which an observation has half the weight


def sum_by_week(daily: Floats) -> Floats:
    """Sum the last axis of `daily` over weeks that end on its last day. The first week may be partial."""
    padded = np.concatenate([np.zeros((*daily.shape[:-1], -daily.shape[-1] % 7)), daily], axis=-1)
    return np.asarray(padded.reshape(*daily.shape[:-1], padded.shape[-1] // 7, 7).sum(axis=-1))


def estimate_daily_demand(demand_by_age: Floats) -> tuple[float, float]:
    """Return the weighted mean and variance of `demand_by_age`, a daily series with the most recent day first."""
    weights = 0.5 ** (np.arange(len(demand_by_age)) / (7 * HALF_LIFE_WEEKS))
    mean = np.average(demand_by_age, weights=weights)
    return mean, np.average((demand_by_age - mean) ** 2, weights=weights)


def estimate_forecast_errors(forecast: Floats, variance: Floats, actual: Floats) -> tuple[float, Floats, Floats]:
    """Return the bias factor of all series together, that of each series, and the excess variance of each series.

    `forecast`, its stated `variance` and the `actual` demand have one row per series and one column per week, oldest
    first. A bias factor multiplies the forecast. The excess variance is the squared relative weekly error that
    `variance` does not explain. Estimates are shrunk by their sampling error, so an accurate forecast is unchanged.
    """
    bias, excess_variance = np.ones(len(forecast)), np.zeros(len(forecast))
    weights = 0.5 ** (np.arange(forecast.shape[1])[::-1] / HALF_LIFE_WEEKS) * (forecast > 0)
    if not (observed := weights.any(axis=1)).any():
        return 1, bias, excess_variance
    forecast, variance, actual, weights = forecast[observed], variance[observed], actual[observed], weights[observed]
    total = (weights * forecast).sum(axis=1)
    effective_weeks = weights.sum(axis=1) ** 2 / (weights**2).sum(axis=1)
    ratio = (weights * actual).sum(axis=1) / total
    pooled_ratio = float(ratio @ total / total.sum())

    squared_errors = (weights * (actual - pooled_ratio * forecast) ** 2).sum(axis=1)
    stated = (weights * variance).sum(axis=1) * max(pooled_ratio, 1) ** 2
    scale = (weights * forecast**2).sum(axis=1)
    excess = np.maximum(0, squared_errors - stated * (1 + 4 * np.sqrt(2 / effective_weeks))) / scale
    excess = (effective_weeks * excess + 2 * np.median(excess)) / (effective_weeks + 2)

    noise = (weights**2 * (variance + excess[:, None] * forecast**2)).sum(axis=1)
    common_bias = 1 + _shrink_to_zero(np.array(pooled_ratio - 1), 6 * noise.sum() / total.sum() ** 2)
    bias[observed] = common_bias + _shrink_to_zero(ratio - common_bias, np.where(stated > 0, 6, 1) * noise / total**2)
    excess_variance[observed] = np.minimum(excess / np.maximum(bias[observed], 0.05) ** 2, 4)
    return float(common_bias), bias, excess_variance


def _shrink_to_zero(difference: Floats, noise: Floats) -> Floats:
    """Shrink `difference` toward 0. The result is 0 where its square is at most `noise`."""
    return np.asarray(difference * np.maximum(0, 1 - noise / np.maximum(difference**2, 1e-18)))
