"""Bias and error estimates, against hand arithmetic."""

import numpy as np
import pytest

from supplylab.forecasting.bias import HALF_LIFE_WEEKS, estimate_daily_demand, estimate_forecast_errors, sum_by_week

FORECAST = np.full((2, 12), 100.0)


def test_sum_by_week_ends_the_last_week_on_the_last_day():
    assert sum_by_week(np.arange(1.0, 10)).tolist() == [1 + 2, 3 + 4 + 5 + 6 + 7 + 8 + 9]


def test_estimate_daily_demand_halves_the_weight_after_one_half_life():
    """Demand of 30 has weight 2/3 and demand of 0 has weight 1/3."""
    demand_by_age = np.repeat([30.0, 0.0], 7 * HALF_LIFE_WEEKS)
    assert estimate_daily_demand(demand_by_age) == pytest.approx((20, 2 / 3 * 10**2 + 1 / 3 * 20**2))


@pytest.mark.parametrize("ratio", [0.5, 1, 2])
def test_estimate_forecast_errors_recovers_a_noiseless_bias(ratio):
    common_bias, bias, excess_variance = estimate_forecast_errors(FORECAST, 0 * FORECAST, ratio * FORECAST)
    assert [common_bias, *bias] == pytest.approx([ratio] * 3)
    assert excess_variance == pytest.approx([0, 0])


def test_estimate_forecast_errors_ignores_a_bias_within_sampling_error():
    common_bias, bias, excess_variance = estimate_forecast_errors(FORECAST, 0 * FORECAST + 20**2, FORECAST + 3)
    assert (common_bias, bias.tolist(), excess_variance.tolist()) == (1, [1, 1], [0, 0])


def test_estimate_forecast_errors_finds_unstated_variance():
    """Every week is 30% off, in opposite directions for the two series."""
    actual = FORECAST + np.outer([30, -30], [1, -1] * 6)
    _, bias, excess_variance = estimate_forecast_errors(FORECAST, 0 * FORECAST, actual)
    assert bias == pytest.approx([1, 1])
    assert excess_variance == pytest.approx([0.3**2] * 2)


@pytest.mark.parametrize("week_count", [0, 4])
def test_estimate_forecast_errors_is_neutral_without_a_past_forecast(week_count):
    zeros = np.zeros((1, week_count))
    common_bias, bias, excess_variance = estimate_forecast_errors(zeros, zeros, zeros + 50)
    assert (common_bias, bias.tolist(), excess_variance.tolist()) == (1, [1], [0])
