import pytest

from supplylab.scenarios import load
from supplylab.scenarios.distributions import build_constant
from supplylab.sim.random_streams import MeanSampler, RandomSampler, is_stochastic
from supplylab.sim.world import World
from tests.builders import build_demand, build_event, build_offer, build_rule, build_scenario

RANDOM_TABLES = {
    "days": 30,
    "demand": [build_demand("poisson(5)")],
    "offers": [build_offer(lead_time="uniform(0, 4)")],
    "rules": [build_rule(order_up_to=20)],
    "events": [build_event("acme", "closed", "uniform(3, 20)", days="uniform(1, 6)")],
}


def simulate_bike_journal(sampler, **changes):
    """Return the day, kind and quantity of each journal entry for the item `bike` or the supplier `acme`."""
    journal = World(load(build_scenario(**RANDOM_TABLES | changes)), sampler, journal=True).run_simulation().journal
    entries = [entry for entry in journal if entry.item == "bike" or entry.party == "acme"]
    return [(entry.day, entry.kind, entry.quantity) for entry in entries]


def test_random_sampler_is_reproducible():
    assert simulate_bike_journal(RandomSampler(3, 1)) == simulate_bike_journal(RandomSampler(3, 1))


@pytest.mark.parametrize("other", [RandomSampler(1, 0), RandomSampler(0, 1), RandomSampler(0, 0, is_dry_run=True)])
def test_random_sampler_differs_by_seed_replication_and_dry_run(other):
    assert simulate_bike_journal(other) != simulate_bike_journal(RandomSampler(0, 0))


def test_samples_of_a_row_are_independent_of_other_rows():
    added = {
        "demand": [build_demand("poisson(2)", item="wheel")],
        "offers": [build_offer(supplier="zenith", item="wheel", lead_time="uniform(1, 3)")],
        "rules": [build_rule("zenith", item="wheel", order_up_to=9)],
        "events": [build_event("depot", "closed", "uniform(0, 9)", probability=0.5)],
    }
    assert simulate_bike_journal(
        RandomSampler(), **{table: rows + RANDOM_TABLES[table] for table, rows in added.items()}
    ) == simulate_bike_journal(RandomSampler())


def test_sample_uniforms_is_independent_of_the_day_range():
    assert (
        RandomSampler().sample_uniforms("row", range(5, 8)) == RandomSampler().sample_uniforms("row", range(20))[5:8]
    ).all()


@pytest.mark.parametrize("sampler", [RandomSampler(), MeanSampler()])
def test_sample_values_rounding_preserves_the_mean(sampler):
    values = sampler.sample_values("row", build_constant(0.3), range(40_000), is_integer=True)
    assert set(values) == {0, 1}
    assert values.mean() == pytest.approx(0.3, abs=0.01)  # over four standard errors


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"demand": [build_demand(2)], "forecast": [build_demand("poisson(2)")]}, False),
        ({"risks": [build_event("shop", "closed", 1, probability=0.5)]}, False),
        ({"demand": [build_demand(0.3, item="oil")]}, False),
        ({"demand": [build_demand(0.3)]}, True),
        ({"demand": [build_demand(3)], "events": [build_event("ann", "demand", 1, value=1.5)]}, True),
        ({"offers": [build_offer(lead_time=1.5)]}, True),
        ({"events": [build_event("shop", "closed", 1, probability=0.5)]}, True),
        ({"events": [build_event("shop", "closed", 1, days="uniform(1, 3)")]}, True),
    ],
)
def test_is_stochastic_detects_random_inputs(changes, expected):
    assert is_stochastic(load(build_scenario(**changes))) is expected
