"""Hash journals, plans and JSON output, to show that a refactoring changes no result.

usage: python benchmarks/result_hashes.py [--quick] [SCENARIO...] > hashes.txt

Run it before and after the change, on one machine, and compare the outputs with `diff`. Without scenarios it hashes the
bundled ones and each experiment. Free text is left out: notes, sentences, and the keys of JSON objects.
`--quick` shortens the runs to 21 days.
"""

import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import supplylab
from supplylab.agent.planners.tuned import Tuned

BUNDLED = "demand-surge e-bikes line-breakdown port-delay smart-home-hub supplier-outage warehouse-loss"
PLANNERS = {"current": "current", "mrp": "mrp", "optimizer": "optimizer", "tuned": Tuned(30_000), "auto": "auto"}
JOURNAL_COLUMNS = ["day", "kind", "site", "item", "quantity", "cost", "cost_kind", "party", "order", "number", "due"]
OUTAGE = "add events[overseas-motors, closed, 3, days=14]"


def iter_numbers(value: Any) -> Iterator[float | None]:
    """Yield the numbers and nulls of a JSON value, in order."""
    if isinstance(value, dict | list | tuple):
        for child in value.values() if isinstance(value, dict) else value:
            yield from iter_numbers(child)
    elif not isinstance(value, str):
        yield value if value is None else round(value, 6) + 0.0


def hash_value(value: Any) -> str:
    """Return 12 hexadecimal digits of the SHA-256 hash of `value` as JSON."""
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:12]


def hash_run(scenario: supplylab.Scenario, planner: Any) -> str:
    """Return the hashes of the journal, plan and output of one replication of `scenario` under `planner`."""
    result = supplylab.run(scenario, planner, replications=1, seed=1, jobs=1)
    journal = [[getattr(entry, column) for column in JOURNAL_COLUMNS] for entry in result.journal]
    plan = result.plan.model_dump(mode="json", exclude={"note"})
    output = list(iter_numbers([result.to_dict(), *map(result.records, result.tables)]))
    return f"journal {hash_value(journal)} plan {hash_value(plan)} json {hash_value(output)}"


def hash_experiments() -> Iterator[str]:
    """Yield the name and the output hash of each experiment on a shortened `e-bikes`."""
    scenario = supplylab.load({"extends": "e-bikes", "days": 35})
    options = {"replications": 3, "jobs": 1}
    reports = {
        "compare": supplylab.compare(scenario, changes=[OUTAGE], **options),
        "sweep": supplylab.sweep(scenario, "rules[motor].reorder_point=250,450", **options),
        "stress": supplylab.stress(scenario, days=10, **options),
        "explain": supplylab.explain(scenario, planner="current", changes=[OUTAGE]),
    }
    for name, report in reports.items():
        yield f"{name} {hash_value(list(iter_numbers([report.to_dict(), *map(report.records, report.tables)])))}"
    yield f"bound {hash_value(list(iter_numbers(supplylab.bound(scenario, replications=1, jobs=1).to_dict())))}"


def main(arguments: list[str]) -> None:
    sources = [argument for argument in arguments if argument != "--quick"]
    max_days = 21 if "--quick" in arguments else 200
    for source in sources or BUNDLED.split():
        try:
            scenario = supplylab.load(source)
        except supplylab.SupplylabError:
            print(Path(source).name, "refused")
            continue
        scenario = scenario.model_copy(update={"days": min(scenario.days, scenario.warmup + max_days)})
        for name, planner in PLANNERS.items():
            print(Path(source).name, name, hash_run(scenario, planner), flush=True)
    if not sources:
        print(*hash_experiments(), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
