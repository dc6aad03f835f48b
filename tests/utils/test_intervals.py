import math

import pytest

from supplylab.utils.intervals import Estimate, estimate_difference, estimate_mean


def test_estimate_mean_matches_t_table():
    estimate = estimate_mean([1, 2, 3, 4, 5])
    assert estimate.mean == 3
    assert estimate.margin == pytest.approx(2.776 * math.sqrt(2.5 / 5), rel=1e-3)  # t at 4 degrees of freedom


@pytest.mark.parametrize("values", [[7], [7, 7, 7]])
def test_estimate_mean_has_zero_width_without_variance(values):
    assert estimate_mean(values) == Estimate(7, 7, 7)


def test_estimate_mean_clips_interval_to_bounds():
    assert estimate_mean([0, 1], 0, 1) == Estimate(0.5, 0, 1)


def test_estimate_difference_pairs_observations():
    assert estimate_difference([0.1, 50.2, 900.3], [1.1, 51.2, 901.3]) == Estimate(1, 1, 1)
    assert estimate_difference([1, 2], [2, 1]).is_zero_included


def test_estimate_difference_rejects_unequal_lengths():
    with pytest.raises(ValueError):
        estimate_difference([1, 2], [1])
