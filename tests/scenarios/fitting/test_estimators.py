"""Coverage of the confidence intervals, and the choice of distribution."""

import numpy as np
import pytest

from supplylab.scenarios.distributions import parse
from supplylab.scenarios.fitting.estimators import (
    estimate_mean,
    estimate_ratio,
    estimate_std_dev,
    fit_demand_distribution,
)

PATTERNS = {
    "poisson(6)": ("steady", "poisson"),
    "normal(500, 60)": ("overdispersed", "negative_binomial"),
    "negative_binomial(9, 8)": ("overdispersed", "negative_binomial"),
    "poisson(0.2)": ("intermittent", "poisson"),
    "empirical(0: 8, 40: 1, 60: 1)": ("intermittent", "empirical"),
    "uniform(19, 21)": ("steady", "normal"),
}


def is_within(interval, value):
    return interval.low <= value <= interval.high


def draw_sample(text, shape, seed=0):
    return np.round(parse(text).quantile(np.random.default_rng(seed).random(shape)))


@pytest.mark.parametrize("text", PATTERNS)
def test_mean_and_std_dev_intervals_have_95_percent_coverage(text):
    distribution, years = parse(text), draw_sample(text, (400, 365))
    assert np.mean([is_within(estimate_mean(year), distribution.mean) for year in years]) == pytest.approx(
        0.95, abs=0.035
    )
    assert np.mean([is_within(estimate_std_dev(year), distribution.sd) for year in years]) == pytest.approx(
        0.95, abs=0.04
    )


@pytest.mark.parametrize("text", PATTERNS)
def test_fit_demand_distribution_matches_sample(text):
    pattern, fitted = fit_demand_distribution(year := draw_sample(text, 365))
    assert (pattern, fitted.text.split("(")[0]) == PATTERNS[text]
    assert (fitted.mean, fitted.sd) == (pytest.approx(year.mean(), rel=1e-3), pytest.approx(year.std(), rel=0.1))


def test_ratio_interval_has_95_percent_coverage():
    forecast, noise = np.linspace(50, 150, 52), np.random.default_rng(0).gamma(9, 1 / 9, (400, 52))
    coverage = np.mean([is_within(estimate_ratio(0.4 * forecast * row, forecast), 0.4) for row in noise])
    assert coverage == pytest.approx(0.95, abs=0.035)
