"""Time the what-if commands from start to end, on a bundled scenario and on one with 1,000 items.

usage: python benchmarks/whatifs.py
"""

import json
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

OUTAGE = "add events[overseas-motors, closed, 2027-03-22, days=21]"
LARGE_OUTAGE = "add events[s1, closed, 30]"
COMMANDS = {
    "a three-week outage on `e-bikes`, 2 x 100 runs": ["compare", "e-bikes", "--set", OUTAGE],
    "the same with `--out`": ["compare", "e-bikes", "--set", OUTAGE, "--out", "out"],
    "a sweep of 7 points on `e-bikes`, 7 x 100 runs": ["sweep", "e-bikes", "--vary", "demand.daily*=0.8..1.4"],
    "`stress e-bikes`, 23 x 34 runs": ["stress", "e-bikes"],
    "`explain supplier-outage --planner current`": ["explain", "supplier-outage", "--planner", "current"],
    "an outage on 1,000 items, 182 days, 2 x 5 runs": ["compare", "big.json", "--set", LARGE_OUTAGE],
}


def build_distributor(item_count=1000):
    """Return the data of a scenario with one site, 20 suppliers and `item_count` items under min/max rules."""
    suppliers = {f"sku{number}": f"s{number % 20}" for number in range(item_count)}
    return {
        "days": 182,
        "items": [{"id": item, "price": 10, "holding_cost": 0.01} for item in suppliers],
        "sites": [{"id": "dc"}],
        "stock": [{"site": "dc", "item": item, "quantity": 80} for item in suppliers],
        "offers": [{"supplier": suppliers[item], "item": item, "site": "dc", "lead_time": 7} for item in suppliers],
        "customers": [{"id": "shops", "site": "dc", "patience": 5}],
        "demand": [{"customer": "shops", "item": item, "daily": "poisson(5)"} for item in suppliers],
        "rules": [
            {"site": "dc", "item": item, "source": supplier, "reorder_point": 45, "order_up_to": 100}
            for item, supplier in suppliers.items()
        ],
    }


def get_child_cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    with TemporaryDirectory() as directory:
        Path(directory, "big.json").write_text(json.dumps(build_distributor()))
        print("| command | CPU seconds, with `--jobs 1` |\n| --- | --: |")
        for name, arguments in COMMANDS.items():
            command = [sys.executable, "-m", "supplylab", *arguments, *["--jobs", "1"] * (arguments[0] != "explain")]
            start = get_child_cpu_seconds()
            subprocess.run(command, cwd=directory, check=True, stdout=subprocess.DEVNULL)
            print(f"| {name} | {get_child_cpu_seconds() - start:.1f} |", flush=True)
