import math
from types import SimpleNamespace

import pytest

from supplylab.sim.ledger import Ledger
from supplylab.sim.scores import (
    build_outcome,
    compute_tail_mean,
    estimate_score,
    estimate_score_change,
    summarize_scores,
)
from supplylab.sim.stock_history import StockHistory
from supplylab.utils.intervals import Estimate, estimate_difference, estimate_mean
from tests.builders import build_customer, build_demand, build_inbound, build_lane, build_order, build_stock
from tests.sim.helpers import get_journal_rows, simulate_scenario

SLOW_LANE = {"customers": [build_customer(site=None)], "lanes": [build_lane("shop", "ann", lead_time=4)]}


def get_service_scores(outcome):
    return outcome.fill_rate, outcome.otif, outcome.delivered, outcome.lateness


def build_outcomes(score, *values):
    return [SimpleNamespace(**{score: value}) for value in values]


def test_service_scores_match_hand_calculation():
    # Of ten units five are on time, three are two days late, and two are lost after eight days.
    outcome = simulate_scenario(
        stock=[build_stock(5)], inbound=[build_inbound(3, 3)], orders=[build_order(4), build_order(6, "o2", due=1)]
    )
    assert get_service_scores(outcome) == (0.5, 0.5, 0.8, (3 * 2 + 2 * 8) / 10)
    assert outcome.cost == 3 * 2 + 2 * 8 + 2 * 50


def test_otif_counts_a_multi_line_order_once():
    orders = [build_order(1), build_order(1, item="wheel"), build_order(1, item="oil"), build_order(1, "o2")]
    assert simulate_scenario(stock=[build_stock(2)], orders=orders).otif == 0.5


def test_service_scores_are_none_if_nothing_is_due():
    outcome = simulate_scenario(stock=[build_stock(1)], orders=[build_order(1, due=10)])
    assert get_service_scores(outcome) == (None,) * 4
    assert summarize_scores([outcome])["fill_rate"] is None


def test_fill_rate_uses_the_arrival_day():
    assert get_service_scores(
        simulate_scenario(**SLOW_LANE, stock=[build_stock(1)], orders=[build_order(1, due=3)])
    ) == (0, 0, 1, 1)


def test_late_delivery_in_transit_is_charged_on_the_last_day():
    outcome = simulate_scenario(**SLOW_LANE, inbound=[build_inbound(2, 8)], orders=[build_order(2, due=7)])
    assert get_journal_rows(outcome, "under_way", "day cost") == [(9, 2 * 5)]
    assert get_service_scores(outcome) == (0, 0, 1, 5)


def test_warmup_is_simulated_but_not_scored():
    outcome = simulate_scenario(warmup=4, demand=[build_demand(1)], inbound=[build_inbound(10, 4)])
    assert get_service_scores(outcome) == (1, 1, 1, 0)


def test_estimate_mean_uses_the_student_t_interval():
    estimate, margin = estimate_mean([1, 2, 3, 4, 5]), 2.776445 * math.sqrt(2.5 / 5)
    assert (estimate.low, estimate.mean, estimate.high) == pytest.approx((3 - margin, 3, 3 + margin))


def test_summarize_scores_clips_a_rate_interval_to_0_and_1():
    estimate = summarize_scores(
        [simulate_scenario(stock=[build_stock(quantity)], orders=[build_order(1)]) for quantity in (0, 1)]
    )["fill_rate"]
    assert (estimate.low, estimate.mean, estimate.high) == (0, 0.5, 1)


def test_estimate_score_clips_lateness_at_0_and_does_not_clip_cost():
    margin = 12.706205 * 2
    lateness, cost = (estimate_score(score, build_outcomes(score, 1, 5, None)) for score in ("lateness", "cost"))
    assert (lateness.low, lateness.high) == pytest.approx((0, 3 + margin))
    assert (cost.low, cost.high, cost.margin) == pytest.approx((3 - margin, 3 + margin, margin))


def test_estimate_mean_of_equal_values_has_zero_width():
    assert estimate_mean([0.1] * 3) == estimate_mean([0.1]) == Estimate(0.1, 0.1, 0.1)


def test_is_zero_included_at_both_bounds():
    bounds = [(-2, -1), (-1, 0), (0, 1), (0.5, 2)]
    assert [Estimate(low, low, high).is_zero_included for low, high in bounds] == [False, True, True, False]


def test_build_outcome_rounds_money_and_avoids_negative_zero():
    closing_values = [
        build_outcome(Ledger(SimpleNamespace(day=0), range(1), False), StockHistory(), 0, value, 0).closing_stock
        for value in (1 / 3, -1e-9)
    ]
    assert list(map(str, closing_values)) == ["0.333333", "0.0"]


def test_estimate_difference_cancels_shared_variation_and_rounding_error():
    assert estimate_difference([1, 70], [1 + 1 / 3, 70 + 1 / 3]) == Estimate(*[0.333333333] * 3)
    with pytest.raises(ValueError, match="shorter"):
        estimate_difference([1, 2], [1])


def test_estimate_score_change_skips_pairs_with_a_missing_value():
    assert estimate_score_change(
        "otif", build_outcomes("otif", 0.5, None, 1), build_outcomes("otif", 0.75, 1, None)
    ) == Estimate(0.25, 0.25, 0.25)
    assert estimate_score_change("otif", build_outcomes("otif", None), build_outcomes("otif", 1)) is None
    with pytest.raises(ValueError, match="shorter"):
        estimate_score_change("otif", build_outcomes("otif", 1, 1), build_outcomes("otif", 1))


def test_compute_tail_mean_rounds_the_count_up():
    assert compute_tail_mean([*range(11), None], is_higher_worse=True) == 9.5
    assert compute_tail_mean(range(10), is_higher_worse=False) == 0
    assert compute_tail_mean([None], is_higher_worse=True) is None
