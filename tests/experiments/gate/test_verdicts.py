"""The statistics of the regression tests."""

import pytest
from scipy import stats

import supplylab
from supplylab.experiments.gate.baseline import Sample
from supplylab.experiments.gate.verdicts import compute_verdicts, resolve_tolerances
from tests.experiments.gate.planners import make_planner
from tests.reports.shops import build_shop


def test_detectable_change_uses_t_distribution_with_bonferroni_correction(tmp_path):
    scenario, path = build_shop("poisson(10)"), tmp_path / "b.yaml"
    supplylab.gate(scenario, make_planner(36), baseline=path, update=True, replications=6)
    report = supplylab.gate(scenario, make_planner(33), baseline=path, tolerances={"cost": 0.001})
    before, after = (supplylab.run(scenario, make_planner(n), replications=6).outcomes for n in (36, 33))
    error = stats.sem([new.cost - old.cost for old, new in zip(before, after, strict=True)])
    cost = next(verdict for verdict in report.verdicts if verdict.name == "cost")
    assert cost.detectable_change == pytest.approx(error * (stats.t.ppf(1 - 0.05 / 3, 5) + stats.t.ppf(0.8, 5)))


def test_compute_verdicts_adds_replication_and_sample_variances():
    def build_samples(*rows):
        return [Sample(costs={}, replications=[{"cost": cost} for cost in row]) for row in rows]

    # Replications differ by 3 and 9, and samples have means of 13 and 19: a variance of the mean of 9 each.
    # Each score is 1 off the sum of those two effects, which both have counted: 4 * 1 / 4.
    cost, *_ = compute_verdicts(
        {"hub": (build_samples([10, 10]), build_samples([11, 15], [15, 23]))}, resolve_tolerances({})
    )
    assert (cost.change, cost.evidence.standard_error**2) == (6, pytest.approx(9 + 9 - 1))


@pytest.mark.parametrize("measure", ["tokens", "refused_steps", "false_claims", "broken_promises"])
def test_compute_verdicts_fails_increase_in_agent_measure_at_equal_cost(measure):
    def build_samples(**overrides):
        return [Sample(costs={}, replications=[{"cost": 5, "tokens": 1} | overrides])] * 3

    verdicts = compute_verdicts({"hub": (build_samples(), build_samples(**{measure: 2}))}, resolve_tolerances({}))
    assert [verdict.name for verdict in verdicts if verdict.status != "same"] == [measure]
    assert {verdict.status for verdict in verdicts} == {"same", "worse"}
