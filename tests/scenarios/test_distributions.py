import math
import pickle

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from supplylab.scenarios.distributions import SIGNATURES, build_constant, parse

UNIFORM_GRID = (np.arange(20_000) + 0.5) / 20_000


@pytest.mark.parametrize(
    ("text", "mean", "variance"),
    [
        ("2.5", 2.5, 0),
        ("poisson(5)", 5, 5),
        ("poisson(0.3)", 0.3, 0.3),
        ("normal(5, 1)", 5, 1),
        ("gamma(5, 8)", 5, 64),
        ("lognormal(4, 2)", 4, 4),
        ("Negative Binomial(3, 4)", 3, 16),
        ("uniform(0, 4)", 2, 2),
        ("triangular(0, 3, 6)", 3, 1.5),
        ("triangular(0, 0, 6)", 2, 2),
        ("empirical(1, 2, 6)", 3, 14 / 3),
        ("empirical(10: 1, 0: 3)", 2.5, 18.75),
    ],
)
def test_stated_and_sampled_mean_and_variance_match_theory(text, mean, variance):
    distribution = parse(text)
    values = distribution.quantile(UNIFORM_GRID)
    assert (distribution.mean, distribution.sd**2) == pytest.approx((mean, variance))
    assert (values.mean(), values.var()) == pytest.approx((mean, variance), rel=0.01)


def test_uniform_includes_both_bounds():
    assert set(parse("uniform(0, 4)").quantile_values) == {0, 1, 2, 3, 4}


def test_poisson_zero_probability_matches_theory():
    assert np.mean(parse("poisson(2)").quantile(UNIFORM_GRID) == 0) == pytest.approx(math.exp(-2), abs=1e-4)


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("normal(5, 8)", r"use gamma\(5, 8\)"),
        ("normal(5", "closing bracket"),
        ("normal(5)", r"normal\(mean, sd\)"),
        ("cauchy(1)", r"one of poisson\(mean\)"),
        ("soon", "must be a number"),
        ("-1", "from 0 to"),
        ("nan", "from 0 to"),
        ("uniform(4, 1)", "the lower first"),
        ("uniform(0, 1.5)", "whole numbers"),
        ("triangular(1, 9, 5)", "rising order"),
        ("negative_binomial(9, 2)", "use poisson"),
        ("gamma(0, 1)", "mean above 0"),
        ("empirical(1: 0)", "weight above 0"),
        ("empirical(1: 2, 3)", "value: weight"),
    ],
)
def test_parse_rejects_invalid_text(text, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        parse(text)


def test_parse_rejects_normal_if_truncation_shifts_mean_by_one_percent():
    # Truncation at 0 adds 0.0085 sd at two standard deviations, and 0.0293 sd at one and a half.
    assert parse("normal(2, 1)").quantile_values.min() == 0
    with pytest.raises(ValueError, match="gamma"):
        parse("normal(1.5, 1)")


@pytest.mark.parametrize("text", ["normal(3, 0)", "uniform(3, 3)", "empirical(3, 3)", "gamma(3, 1e-200)"])
def test_parse_returns_constant_for_zero_variance(text):
    assert parse(text) == build_constant(3)


def test_parse_normalizes_negative_zero():
    build_constant.cache_clear()
    assert parse("-0").text == "0"


@pytest.mark.parametrize("text", ["4", "poisson(4)"])
def test_distribution_round_trips_through_pickle(text):
    assert pickle.loads(pickle.dumps(parse(text))) == parse(text)


numbers = st.sampled_from([0, 1e-300, 1e-8, 0.5, 1, 3, 40, 1e12]) | st.floats()
calls = st.builds(
    lambda name, arguments: f"{name}({', '.join(map(str, arguments))})",
    st.sampled_from(list(SIGNATURES)),
    st.lists(numbers, min_size=1, max_size=3),
)


@settings(max_examples=150)
@given(calls | st.text("poisn(),:.-1e0 "))
@example("gamma(1e12, 1e-300)")
def test_parse_returns_finite_distribution_or_raises_value_error(text):
    try:
        distribution = parse(text)
    except ValueError as error:
        assert str(error)
        return
    low, high = distribution.quantile(np.array([0.1, 0.9]))
    assert 0 <= low <= high < math.inf
    assert parse(distribution.text) == distribution
