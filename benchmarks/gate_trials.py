"""Measure the coverage of confidence intervals and the gate's error rates in seeded trials.

usage: python benchmarks/gate_trials.py [TRIALS]
"""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from scipy.stats import poisson

import supplylab

MEAN, STOCK, HOLDING, SHORTAGE = 20, 23, 1, 4
NEWSVENDOR = supplylab.load(
    {
        "name": "newsvendor",
        "days": 1,
        "items": [{"id": "paper", "holding_cost": HOLDING}],
        "sites": [{"id": "stand"}],
        "stock": [{"site": "stand", "item": "paper", "quantity": STOCK}],
        "customers": [{"id": "readers", "site": "stand", "late_cost": 0, "shortage_cost": SHORTAGE}],
        "demand": [{"customer": "readers", "item": "paper", "daily": f"poisson({MEAN})"}],
    }
)
STORE = supplylab.load(  # its cost is one day's holding cost of the purchased quantity
    {
        "name": "store",
        "days": 1,
        "items": [{"id": "box", "holding_cost": 1}],
        "sites": [{"id": "store"}],
        "offers": [{"supplier": "maker", "item": "box", "site": "store"}],
        "customers": [{"id": "buyer", "site": "store"}],
        "orders": [{"id": "one", "customer": "buyer", "item": "box", "quantity": 1}],
    }
)


def make_random_cost_planner(rng, factor=1.0):
    """Return a planner whose cost in `STORE` is normal, with mean 100,000 * `factor` and a 1% standard deviation."""

    def plan(view):
        order_up_to = round(100_000 * factor * rng.gauss(1, 0.01))
        return supplylab.Plan(rules=[supplylab.Rule(site="store", item="box", source="maker", order_up_to=order_up_to)])

    return plan


def make_intermittent_planner(rng):
    """Return a planner that orders nothing in a random 40% of its runs."""

    def plan(view):
        rule = supplylab.Rule(site="store", item="box", source="maker", order_up_to=1)
        return supplylab.Plan(rules=[] if rng.random() < 0.4 else [rule])

    return plan


def is_true_cost_covered(seed):
    """Return whether the 95% interval simulated with `seed` contains the newsvendor's expected cost."""
    true_cost = poisson(MEAN).expect(
        lambda demand: HOLDING * (STOCK - demand).clip(0) + SHORTAGE * (demand - STOCK).clip(0)
    )
    cost = supplylab.run(NEWSVENDOR, "current", seed=seed, jobs=1, journal=False).scores["cost"]
    return cost.low <= true_cost <= cost.high


def run_trial(seed, path):
    """Run the gate with its default settings on the baseline file `path`, and return the outcome of each check."""
    rng = random.Random(seed)
    supplylab.gate(NEWSVENDOR, "current", baseline=path, update=True, seed=seed)
    unchanged = supplylab.gate(NEWSVENDOR, "current", baseline=path)
    supplylab.gate(STORE, make_random_cost_planner(rng), baseline=path, update=True)
    same, costlier = (
        supplylab.gate(STORE, make_random_cost_planner(rng, factor), baseline=path) for factor in (1, 1.03)
    )
    intermittent = supplylab.gate(STORE, make_intermittent_planner(rng), baseline=path)
    return {
        "the 95% interval covers a newsvendor's true cost": is_true_cost_covered(seed),
        "the gate fails an unchanged deterministic planner": not unchanged.passed,
        "the gate fails an unchanged planner whose cost varies by 1%": not same.passed,
        "the gate calls that planner inconclusive": bool(same.filter_verdicts("inconclusive")),
        "the gate fails that planner once it costs 3% more": not costlier.passed,
        "the gate fails a planner that orders nothing in 40% of its runs": not intermittent.passed,
    }


if __name__ == "__main__":
    trial_count = int(sys.argv[1]) if sys.argv[1:] else 1000
    with TemporaryDirectory() as directory:
        trials = [run_trial(seed, Path(directory, "baseline.yaml")) for seed in range(trial_count)]
    for question in trials[0]:
        print(f"| {question} | {sum(trial[question] for trial in trials) / trial_count:.1%} |")
