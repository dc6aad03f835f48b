"""A shortened version of the comparisons in docs/background/validation.md."""

import pytest

from benchmarks.theory import PROBLEMS, estimate_cost


@pytest.mark.parametrize(
    "problem", [problem for problem in PROBLEMS if problem.plan_fields], ids=lambda problem: problem.name
)
def test_simulated_cost_of_known_policy_matches_theory(problem):
    cost = estimate_cost(problem, None, days=1000, replications=8)
    assert cost.mean == pytest.approx(problem.cost, abs=1.5 * cost.margin + 1e-9)
    assert cost.margin < 0.05 * problem.cost
