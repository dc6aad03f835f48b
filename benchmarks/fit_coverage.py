"""Measure how often the 95% intervals of `fit` contain the true parameters of simulated demand.

usage: python benchmarks/fit_coverage.py
"""

import csv
import tempfile
from pathlib import Path

import supplylab
from supplylab.reports.fit import fit_history
from supplylab.scenarios.distributions import parse

DAYS, ITEMS = 365, 300
PATTERNS = ["poisson(6)", "poisson(0.1)", "normal(50, 10)", "negative_binomial(5, 8)", "empirical(0: 18, 20: 1, 90: 1)"]


def measure_coverage(daily: str, directory: Path) -> list[float]:
    """Return the fractions of intervals that contain the mean and the standard deviation of `daily`."""
    items, distribution = [f"item-{number}" for number in range(ITEMS)], parse(daily)
    scenario = supplylab.Scenario(
        days=DAYS,
        items=[{"id": item} for item in items],
        customers=[{"id": "shop"}],
        demand=[{"customer": "shop", "item": item, "daily": daily} for item in items],
    )
    journal = supplylab.run(scenario, "current", replications=1).journal
    orders = ((entry.item, entry.day, entry.quantity) for entry in journal if entry.kind == "order_placed")
    with (directory / "orders.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("item", "day", "quantity"), *orders])
    fits = fit_history({"orders": directory / "orders.csv"}, directory / "fitted", {}, {}).tables["demand"]
    return [
        sum(fit.estimates[name].low <= value <= fit.estimates[name].high for fit in fits) / len(fits)
        for name, value in (("mean", distribution.mean), ("sd", distribution.sd))
    ]


if __name__ == "__main__":
    print("| daily demand | contains the mean | contains the standard deviation |\n| --- | --: | --: |")
    with tempfile.TemporaryDirectory() as directory:
        for pattern in PATTERNS:
            print(
                f"| `{pattern}` |",
                " | ".join(f"{fraction:.1%}" for fraction in measure_coverage(pattern, Path(directory))),
                "|",
            )
