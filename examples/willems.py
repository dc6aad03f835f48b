"""Simulate a year of one of 38 real supply chains under `mrp`, and compare its fill rate with its service level.

usage: python examples/willems.py WORKBOOK CHAIN      for example: willems-2008.xlsx 14

The data is from S. P. Willems (2008), "Real-World Multiechelon Supply Chains Used for Inventory Optimization",
Manufacturing & Service Operations Management 10(1), 19-23. It is open to researchers who cite that paper.

The data leaves these open, so they are assumed:
- Each stage is an item, and takes one unit from every stage that feeds it. No stage has a limit on its capacity.
- Times are days, and demand is for a day. Demand, and a stage time with only a standard deviation, are gamma.
- A customer expects an order within the stage's service time, then backorders it. Its service level is a fill rate.
- Holding a unit costs 25% of its cost a year.
- Each stage starts with its pipeline full, a week of demand, and safety stock for its own time at 95% service.
"""

import math
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from statistics import NormalDist

from python_calamine import CalamineWorkbook

import supplylab
from supplylab.scenarios.distributions import parse

SAFETY_FACTOR = NormalDist().inv_cdf(0.95)


def read_records(workbook: CalamineWorkbook, sheet: str) -> list[dict]:
    """Return the non-empty rows of `sheet` as dicts by header."""
    header, *rows = workbook.get_sheet_by_name(sheet, load_merged_cells=False).to_python()
    return [dict(zip(header, row, strict=True)) for row in rows if row[0]]


def format_stage_time(stage: dict) -> str:
    """Return the lead time of `stage` as a number or a distribution, in the syntax of a scenario."""
    outcomes = [(stage.get(f"stageTime_{n}", ""), stage.get(f"stageTime_%_{n}")) for n in range(1, 7)]
    if weighted := [f"{days}: {weight}" for days, weight in outcomes if days != "" and weight]:
        return f"empirical({', '.join(weighted)})"
    mean, sd = stage["stageTime"] or 0, stage.get("stdDev stageTime")
    return f"gamma({mean}, {sd})" if mean and sd else str(mean)


def build_chain(path: str, number: int) -> supplylab.Scenario:
    """Return the scenario of chain `number` (1 to 38) in the workbook at `path`."""
    workbook = CalamineWorkbook.from_path(path)
    stages = {stage["Stage Name"]: stage for stage in read_records(workbook, f"{number:02}_SD")}
    arcs = dict.fromkeys(
        (arc["sourceStage"], arc["destinationStage"]) for arc in read_records(workbook, f"{number:02}_LL")
    )
    successors, made_items = defaultdict(list), {item for _, item in arcs}
    for part, item in arcs:
        successors[part].append(item)

    tables, means, variances = defaultdict(list), {}, {}
    for item in TopologicalSorter({item: successors[item] for item in stages}).static_order():
        stage, lead_time = stages[item], parse(format_stage_time(stages[item]))
        mean, sd = stage["avgDemand"] or 0, stage["stdDevDemand"] or 0
        terms = {"item": item, "lead_time": lead_time, "unit_cost": stage["stageCost"] or 0}
        if item in made_items:
            tables["routings"].append(terms | {"line": "works", "hours_per_unit": 0})
        else:
            tables["offers"].append(terms | {"supplier": "outside", "site": "chain"})
        if mean:
            due_in = round(stage["maxServiceTime"] or 0)
            tables["customers"].append({"id": item, "site": "chain", "fill_target": stage["serviceLevel"]})
            tables["demand"].append({"customer": item, "item": item, "daily": f"gamma({mean}, {sd})", "due_in": due_in})

        means[item] = mean = mean + sum(means[successor] for successor in successors[item])
        variances[item] = variance = sd**2 + sum(variances[successor] for successor in successors[item])
        safety_stock = SAFETY_FACTOR * math.sqrt((lead_time.mean + 7) * variance + (mean * lead_time.sd) ** 2)
        tables["stock"].append({"site": "chain", "item": item, "quantity": round(7 * mean + safety_stock, 3)})
        for day in range(0, math.ceil(lead_time.mean), 7):
            quantity = round(mean * min(7, lead_time.mean - day), 3)
            tables["inbound"].append({"site": "chain", "item": item, "quantity": quantity, "day": day})

    return supplylab.Scenario(
        name=f"chain {number}",
        days=365,
        holding_rate=0.25,
        items=[{"id": item, "fractional": True} for item in stages],
        sites=[{"id": "chain"}],
        lines=[{"id": "works", "site": "chain", "hours": 24}],
        bom=[{"item": item, "component": part} for part, item in arcs],
        **tables,
    )


def compute_service_level(scenario: supplylab.Scenario) -> float:
    """Return the mean of the customers' service levels in `scenario`, weighted by demand."""
    targets = {customer.id: customer.fill_target for customer in scenario.customers}
    weighted = sum(row.daily.mean * targets[row.customer] for row in scenario.demand)
    return weighted / sum(row.daily.mean for row in scenario.demand)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    scenario = build_chain(sys.argv[1], int(sys.argv[2]))
    result = supplylab.run(scenario, "mrp", replications=1, journal=False)
    print(f"{scenario.name}, {len(scenario.items):,} stages (data: Willems 2008)")
    print(f"fill rate {result.mean('fill_rate'):.1%}, stated service level {compute_service_level(scenario):.1%}")
