"""Time supplylab against other open-source simulators, on the same networks and in the same run.

usage: python benchmarks/peers.py      The first run installs the peers in `.peers`.
"""

import json
import subprocess
import sys
from pathlib import Path

from peer_models import LATE_COST, measure_median_seconds

import supplylab

BENCHMARK_DIRECTORY = Path(__file__).parent
PEERS = {"SupplyNetPy": "supplynetpy==0.5.1", "gym-invmgmt": "gym-invmgmt==0.2.1"}
NETWORKS = {
    "one shop, 10,000 days": {
        "days": 10_000,
        "shops": 1,
        "mean": 10,
        "low": 30,
        "high": 60,
        "lead": 2,
        "warehouse": None,
    },
    "a warehouse and ten shops, a year": {
        "days": 365,
        "shops": 10,
        "mean": 5,
        "low": 13,
        "high": 14,
        "lead": 1,
        "warehouse": {"high": 170, "lead": 3},
    },
}


def build_scenario(network: dict) -> supplylab.Scenario:
    """Return the scenario of `network`, an entry of `NETWORKS`."""
    shops, warehouse = [f"shop-{number}" for number in range(network["shops"])], network["warehouse"]
    rule = {"item": "A", "reorder_point": network["low"], "order_up_to": network["high"]}
    tables = {
        "items": [{"id": "A", "holding_cost": 1}],
        "sites": [{"id": shop} for shop in shops],
        "stock": [{"site": shop, "item": "A", "quantity": network["high"]} for shop in shops],
        "customers": [{"id": f"at-{s}", "site": s, "late_cost": LATE_COST, "shortage_cost": LATE_COST} for s in shops],
        "demand": [{"customer": f"at-{shop}", "item": "A", "daily": f"poisson({network['mean']})"} for shop in shops],
        "rules": [rule | {"site": shop, "source": "warehouse" if warehouse else "acme"} for shop in shops],
        "offers": [{"supplier": "acme", "item": "A", "site": shop, "lead_time": network["lead"]} for shop in shops],
    }
    if warehouse:
        tables["sites"].append({"id": "warehouse"})
        tables["stock"].append({"site": "warehouse", "item": "A", "quantity": warehouse["high"], "holding_cost": 0})
        tables["rules"].append({"site": "warehouse", "item": "A", "source": "acme", "order_up_to": warehouse["high"]})
        tables["offers"] = [{"supplier": "acme", "item": "A", "site": "warehouse", "lead_time": warehouse["lead"]}]
        tables["lanes"] = [{"origin": "warehouse", "destination": shop, "lead_time": network["lead"]} for shop in shops]
    return supplylab.Scenario(days=network["days"], **tables)


def time_supplylab(network: dict) -> tuple[float, float]:
    """Return the median CPU seconds to build and simulate `network`, as for the peers, and its total cost."""
    return measure_median_seconds(
        lambda: supplylab.run(build_scenario(network), "current", replications=1, journal=False).mean("cost")
    )


def install_peers() -> Path:
    """Install the peers in their own virtual environment if they are missing, and return its interpreter."""
    directory = BENCHMARK_DIRECTORY.parent / ".peers"
    python = directory / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not (directory / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", directory], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PEERS.values()], check=True)
        (directory / "installed").touch()
    return python


def main() -> None:
    python = install_peers()
    print("| network | simulator | node-days a CPU second | supplylab is | cost a day |")
    print("| --- | --- | --: | --: | --: |")
    for name, network in NETWORKS.items():
        node_days = (network["shops"] + bool(network["warehouse"])) * network["days"]
        timings = {"supplylab": time_supplylab(network)}
        for peer in PEERS:
            command = [python, BENCHMARK_DIRECTORY / "peer_models.py", peer, json.dumps(network)]
            timings[peer] = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        for simulator, (seconds, cost) in timings.items():
            ratio = "" if simulator == "supplylab" else f"{seconds / timings['supplylab'][0]:.1f} times as fast"
            print(f"| {name} | {simulator} | {node_days / seconds:,.0f} | {ratio} | {cost / network['days']:.1f} |")


if __name__ == "__main__":
    main()
