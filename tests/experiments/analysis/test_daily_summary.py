import pytest
from hypothesis import given, settings

import supplylab
from tests.networks import generate_networks


@settings(max_examples=15)
@given(generate_networks(plants=True))
def test_daily_summaries_match_scores_and_identical_cases_do_not_differ(network):
    report = supplylab.compare([network, network], planners="current", replications=2)
    assert {pair.estimate_change("cost").margin for pair in report.differences} == {0}
    assert not report.records("weeks")
    for result in report.results.values():
        for outcome, summary in zip(result.outcomes, result.daily_summaries, strict=True):
            if outcome.fill_rate is not None:
                assert 1 - summary.shortfall.sum() / summary.due.sum() == pytest.approx(outcome.fill_rate, abs=1e-6)
                assert sum(summary.units_by_days_late.values()) == pytest.approx(summary.shortfall.sum())
        assert sum(line.units for line in result.late_lines) == pytest.approx(result.daily_summaries[0].shortfall.sum())
