"""Service levels and safety factors, against tables and closed forms."""

import math

import numpy as np
import pytest

from supplylab.inventory.safety_stock import (
    adjust_for_skew,
    compute_gamma_safety_factor,
    compute_safety_factor,
    compute_service_level,
    compute_stockout_probability,
)


@pytest.mark.parametrize(("shortage_cost", "holding_cost", "expected"), [(9, 1, 0.9), (0, 1, 0), (0, 0, 0), (5, 0, 1)])
def test_compute_service_level_is_the_critical_ratio(shortage_cost, holding_cost, expected):
    assert compute_service_level(shortage_cost, holding_cost) == expected


@pytest.mark.parametrize(("service_level", "expected"), [(0.9, 1.2816), (0.95, 1.6449), (0, 0), (1, 2.5758)])
def test_compute_safety_factor_is_the_normal_quantile_within_the_limits(service_level, expected):
    assert compute_safety_factor(service_level, 0.5, 0.995) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("safety_factor", "variation", "expected"), [(2, 0.5, 2.5), (2, 0, 2), (2, 9, 4), (0.5, 1, 0.5)]
)
def test_adjust_for_skew_adds_the_capped_cornish_fisher_term(safety_factor, variation, expected):
    assert adjust_for_skew(safety_factor, variation) == expected


@pytest.mark.parametrize("expected", [0, 1, 2.5])
def test_compute_gamma_safety_factor_inverts_the_exponential_loss_function(expected):
    """With a mean of one standard deviation, demand is exponential, and the shortfall at level 1 + z is exp(-1 - z)."""
    assert compute_gamma_safety_factor(math.exp(-1 - expected), 1) == pytest.approx(expected)


def test_compute_gamma_safety_factor_approaches_the_normal_factor():
    """The standard normal loss function is 0.0833 at z = 1."""
    assert compute_gamma_safety_factor(0.0833, 200) == pytest.approx(1, abs=0.01)


def test_compute_stockout_probability_approximates_the_normal_tail():
    probabilities = compute_stockout_probability(np.array([80, 100, 120]), np.array(100), np.array(20))
    assert probabilities == pytest.approx([0.8413, 0.5, 0.1587], abs=0.01)


def test_compute_stockout_probability_is_a_step_without_variance():
    assert compute_stockout_probability(np.array([99, 101]), np.array(100), np.array(0)).tolist() == [1, 0]
