import numpy as np
import pytest

from supplylab.forecasting.backtest import run_backtest


def test_run_backtest_sums_series_and_hides_holdout_from_fit():
    series = [np.array([[1.0, 1], [1, 1], [1, 1], [9, 9]]), np.full((4, 2), 2.0)]
    backtest = run_backtest(series, 2, fit=np.unique)
    assert backtest.actual.tolist() == [6, 6, 6, 22]
    assert (backtest.mean, backtest.low, backtest.high, backtest.covered_count) == (6, 6, 6, 1)


def test_run_backtest_interval_matches_binomial_quantiles():
    backtest = run_backtest([np.zeros((5, 100))], 1, fit=lambda daily: [0, 1])
    assert (backtest.mean, backtest.low, backtest.high) == pytest.approx((50, 42, 58), abs=1)
