"""Sampling of random planners, and extra rounds for undecided verdicts."""

import itertools
import random

import pytest

import supplylab
from benchmarks.gate_trials import STORE, make_random_cost_planner
from supplylab.errors import InconclusiveError
from supplylab.experiments.gate.baseline import read_baselines
from supplylab.experiments.run import RunSpec
from supplylab.reports.gate import describe_verdict
from tests.experiments.gate.planners import make_planner
from tests.reports.shops import build_shop

SCENARIO = build_shop("poisson(10)", rules=[])


def make_agent(idle_indices=(), level=60):
    """An agent that sets no rule in the replications whose index modulo 5 is in `idle_indices`. Needs jobs=1."""
    call_counter = itertools.count()

    def run_agent(session):
        if next(call_counter) % 5 not in idle_indices:
            session.call("set_rule", site="shop", item="bike", source="acme", order_up_to=level)

    return run_agent


def get_verdict(report, name):
    return next(verdict for verdict in report.verdicts if verdict.name == name)


def test_gate_gives_deterministic_agent_same_verdicts_as_planner(tmp_path):
    def make_agent_loop(level):
        return lambda session: session.call("set_rule", site="shop", item="bike", source="acme", order_up_to=level)

    def describe_verdicts(policy):
        options = {"baseline": tmp_path / f"{policy.__name__}.yaml", "replications": 4, "jobs": 1}
        supplylab.gate(build_shop("poisson(10)"), policy(36), update=True, **options)
        return list(map(describe_verdict, supplylab.gate(build_shop("poisson(10)"), policy(35), **options).verdicts))

    planner_verdicts = describe_verdicts(make_planner)
    assert describe_verdicts(make_agent_loop)[: len(planner_verdicts)] == planner_verdicts
    assert "it needs about" in " ".join(planner_verdicts)


def test_gate_samples_random_planner_and_is_inconclusive_with_few_samples(tmp_path):
    generator, path = random.Random(0), tmp_path / "b.yaml"
    supplylab.gate(STORE, make_random_cost_planner(generator), baseline=path, update=True)
    assert len(read_baselines(path)["store"].samples) == 5
    (verdict,) = supplylab.gate(STORE, make_random_cost_planner(generator), baseline=path).filter_verdicts(
        "inconclusive"
    )
    assert verdict.detectable_change > verdict.tolerance
    assert f"needs about {verdict.required_sample_size} samples" in describe_verdict(verdict)
    assert not supplylab.gate(STORE, make_random_cost_planner(generator, 1.05), baseline=path).passed

    supplylab.gate(STORE, make_random_cost_planner(generator), baseline=path, update=True, samples=30)
    assert {
        verdict.status for verdict in supplylab.gate(STORE, make_random_cost_planner(generator), baseline=path).verdicts
    } == {"same"}


def test_gate_adds_replications_until_intermittent_failure_is_significant(path):
    supplylab.gate(SCENARIO, make_agent(), baseline=path, update=True, jobs=1)
    report = supplylab.gate(SCENARIO, make_agent((1, 3)), baseline=path, jobs=1)
    fill_rate = get_verdict(report, "fill_rate")
    assert (report.passed, fill_rate.status) == (False, "worse")
    assert fill_rate.evidence.size in (10, 15, 20)
    assert any(verdict.is_significant for verdict in report.filter_verdicts("worse"))
    assert f"{fill_rate.evidence.size - 5} more replications of each" in report.method_notes[0]


def test_gate_pairs_added_replications_on_same_random_numbers(path):
    supplylab.gate(SCENARIO, make_agent(level=36), baseline=path, update=True, jobs=1)
    tolerances = {"fill_rate": 0.9, "otif": 0.9, "cost": 0.9, "lateness": 9}
    report = supplylab.gate(SCENARIO, make_agent((4,), 36), baseline=path, jobs=1, tolerances=tolerances | {"otif": 0})
    cost = get_verdict(report, "cost")
    before, after = (
        supplylab.run(SCENARIO, make_agent(idle, 36), replications=cost.evidence.size, jobs=1) for idle in ((), (4,))
    )
    assert cost.evidence.size > 5
    assert cost.evidence[:2] == pytest.approx((before.scores["cost"].mean, after.scores["cost"].mean))


def test_gate_fails_undecided_mean_beyond_tolerance_without_reserve(path):
    supplylab.gate(SCENARIO, make_agent(), baseline=path, update=True, replications=5, jobs=1)
    report = supplylab.gate(SCENARIO, make_agent((1, 3)), baseline=path, jobs=1)
    fill_rate = get_verdict(report, "fill_rate")
    assert (report.passed, fill_rate.is_significant, fill_rate.evidence.size) == (False, False, 5)
    assert "Undecided, with the mean beyond the tolerance: it needs about" in describe_verdict(fill_rate)


def test_exhausted_budget_stops_only_extra_replications(path, monkeypatch, caplog):
    simulate_replication = RunSpec.__call__

    def simulate_within_budget(spec, replication):
        if replication >= replication_limit:
            raise InconclusiveError("the budget is spent")
        return simulate_replication(spec, replication)

    monkeypatch.setattr(RunSpec, "__call__", simulate_within_budget)
    replication_limit = 12
    supplylab.gate(SCENARIO, make_agent(), baseline=path, update=True, jobs=1)
    assert (len(read_baselines(path)["shop"].reserve), "the budget is spent" in caplog.text) == (1, True)
    replication_limit = 5
    report = supplylab.gate(SCENARIO, make_agent((1, 3)), baseline=path, jobs=1)
    assert (report.passed, get_verdict(report, "fill_rate").evidence.size) == (False, 5)


def test_gate_passes_unchanged_agent_without_extra_replications(path):
    supplylab.gate(SCENARIO, make_agent(), baseline=path, update=True, jobs=1)
    report = supplylab.gate(SCENARIO, make_agent(), baseline=path, jobs=1)
    assert {(verdict.status, verdict.evidence.size) for verdict in report.verdicts} == {("same", 5)}


@pytest.mark.parametrize(("samples", "expected_count"), [(None, 20), (5, 5)])
def test_gate_adds_samples_up_to_limit_unless_count_is_given(path, samples, expected_count):
    supplylab.gate(STORE, make_random_cost_planner(random.Random(0)), baseline=path, update=True)
    generator = random.Random(0)  # the same five costs, 0.1% higher, and then others that are 0.5% higher
    planners = itertools.chain(
        [make_random_cost_planner(generator, 1.001)] * 5, itertools.repeat(make_random_cost_planner(generator, 1.005))
    )
    report = supplylab.gate(
        STORE, lambda view: next(planners)(view), baseline=path, samples=samples, tolerances={"cost": 0.009}
    )
    assert f"in each of {expected_count} samples, against" in report.method_notes[0]
