"""Replay 187 weeks of Intel's orders, and compare `auto` with a planner that trusts the forecast.

usage: python examples/intel.py intel-forecasts-and-orders.csv

The data is from M. P. Manary and S. P. Willems (2022), Manufacturing & Service Operations Management, as
published in the repository INFORMSJoC/2022.0136 (MIT licence). It is read unchanged, through a mapping.

The data holds only forecasts, orders and a price group, so the rest is assumed:
- One supplier delivers any quantity to each distribution centre in 28 days. The centres do not share stock.
- A unit costs 50 for each step of its price group, sells for twice that, and costs 25% a year to hold.
- A week's orders come in on its first day and are due at once. Customers wait 14 days; penalties follow from the price.
- All forecasts are known from the start. There is no opening stock, so the first five weeks are not scored.
"""

import sys
import time

import supplylab
from supplylab.agent.planners.mrp import Mrp


def build_scenario_data(file: str) -> dict:
    """Return the data of a scenario that reads the CSV `file`. Written as YAML, the same data is a scenario file."""
    week = {"from": "Week", "times": 7, "minus": 7}
    center, customer = "Distribution Center", "{Distribution Center} customers"

    def map_distinct(constants: dict, **columns: object) -> dict:
        return {"file": file, "distinct": True, "columns": columns, "constants": constants}

    return {
        "name": "Intel",
        "days": 187 * 7,
        "warmup": 35,
        "holding_rate": 0.25,
        "items": map_distinct({}, id="SKU", price={"from": "ASP Group", "times": 100}),
        "sites": map_distinct({}, id=center),
        "customers": map_distinct({"patience": 14}, id=customer, site=center),
        "offers": map_distinct(
            {"supplier": "fab", "lead_time": 28}, item="SKU", site=center, unit_cost={"from": "ASP Group", "times": 50}
        ),
        "orders": {
            "file": file,
            "columns": {"customer": customer, "item": "SKU", "quantity": "Customer Orders", "placed": week},
        },
        "forecast": {
            "file": file,
            "columns": {"customer": customer, "item": "SKU", "daily": "Forecasted Demand", "start": week},
            "constants": {"days": 1},
        },
    }


class Trusting(Mrp):
    """An `mrp` planner that uses the forecast as given, with no correction from past orders."""

    def plan(self, view: supplylab.Scenario) -> supplylab.Plan:
        future_demand = tuple(row for row in view.demand if row.start >= view.today)
        return super().plan(view.model_copy(update={"history": (), "demand": future_demand}))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    scenario = supplylab.load(build_scenario_data(sys.argv[1]))
    print(f"{len(scenario.orders):,} orders for {len(scenario.items)} processors (data: Manary and Willems 2022)")
    for name, planner in ("auto", "auto"), ("trusting the forecast", Trusting):
        start = time.process_time()
        result = supplylab.run(scenario, planner, replications=1, journal=False)
        scores = f"cost {result.mean('cost'):,.0f}, fill rate {result.mean('fill_rate'):.1%}"
        print(f"{name}: {scores}, in {time.process_time() - start:.0f} CPU seconds")
