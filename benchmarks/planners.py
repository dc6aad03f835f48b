"""Measure each planner's cost above the perfect-information bound, and its CPU time.

usage: python benchmarks/planners.py [SCENARIO_FILE...]
Without files it simulates the bundled scenarios, and disrupted quarters on which no planner was tuned.
"""

import sys
import time
from statistics import fmean

from quarters import build_quarter

import supplylab
from supplylab.scenarios import list_bundled

PLANNERS = "current", "mrp", "tuned", "optimizer", "auto"
HOLDOUT_SEEDS = range(100, 108)


def measure_planners(name: str, scenarios: list[supplylab.Scenario]) -> str:
    """Return the table row `name`: means over `scenarios`, each simulated once with its own seed."""
    cases = list(enumerate(scenarios))
    bounds = [supplylab.bound(scenario, replications=1, seed=seed).cost.mean for seed, scenario in cases]
    cells = []
    for planner in PLANNERS:
        start = time.process_time()
        runs = [supplylab.run(scenario, planner, replications=1, seed=seed, journal=False) for seed, scenario in cases]
        seconds = (time.process_time() - start) / len(scenarios)
        excess = round(fmean(run.mean("cost") for run in runs) / fmean(bounds) - 1, 6) + 0.0
        has_rules = planner != "current" or scenarios[0].rules
        cells.append(f"{excess:.1%}, {seconds:.1f} s" if has_rules else "no rules")
    return f"| {name} | {fmean(bounds):,.0f} | {' | '.join(cells)} |"


def main() -> None:
    groups = {scenario.name: [scenario] for scenario in map(supplylab.load, sys.argv[1:] or list_bundled())}
    if not sys.argv[1:]:
        groups[f"{len(HOLDOUT_SEEDS)} random quarters"] = [build_quarter(seed) for seed in HOLDOUT_SEEDS]
    print(f"| scenario | bound | {' | '.join(PLANNERS)} |\n| --- |{' --: |' * (len(PLANNERS) + 1)}")
    for name, scenarios in groups.items():
        print(measure_planners(name, scenarios), flush=True)


if __name__ == "__main__":
    main()
