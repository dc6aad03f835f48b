"""Compare simulated costs with inventory theory, and print the two tables of docs/background/validation.md.

usage: python benchmarks/theory.py
"""

import math
from typing import Any, NamedTuple

from scipy.stats import poisson

import supplylab
from supplylab.utils.intervals import Estimate, estimate_mean

WARMUP = 50
# Scored days, and replications.
POLICY_RUN_SIZE = 4000, 50
PLANNERS = {"auto": (2000, 20), "tuned": (2000, 20), "mrp": (2000, 10), "optimizer": (400, 10)}


class Problem(NamedTuple):
    """A problem with a known `cost`, which is per day, or the total if `tables` has its own `days`."""

    name: str
    cost: float
    tables: dict[str, Any]
    policy: str = ""
    plan_fields: dict[str, Any] | None = None  # the policy, as the `rules` or `steps` of a plan
    is_optimum: bool = True


def build_shop(
    daily: Any, holding: float = 1, stock: float = 0, *, buyer: dict[str, Any], **offer: Any
) -> dict[str, Any]:
    """Return the tables of one stock point with `daily` demand, customer columns `buyer` and `offer` columns."""
    return {
        "items": [{"id": "A", "holding_cost": holding}],
        "sites": [{"id": "shop"}],
        "stock": [{"site": "shop", "item": "A", "quantity": stock}],
        "offers": [{"supplier": "acme", "item": "A", "site": "shop"} | offer],
        "customers": [{"id": "buyer", "site": "shop"} | buyer],
        "demand": [{"customer": "buyer", "item": "A", "daily": daily}] if daily else [],
    }


def get_lost_sales_terms(penalty: float) -> dict[str, Any]:
    return {"late_cost": 0, "shortage_cost": penalty, "patience": 0, "max_early": 0}


def get_backorder_terms(penalty: float) -> dict[str, Any]:
    return {"late_cost": penalty, "shortage_cost": penalty}


def build_policy(**levels: float) -> dict[str, Any]:
    return {"rules": [{"site": "shop", "item": "A", "source": "acme"} | levels]}


def build_newsvendor(mean: float = 20, overage: float = 1, underage: float = 4) -> Problem:
    level = int(poisson.ppf(underage / (underage + overage), mean))
    cost = poisson(mean).expect(lambda demand: overage * (level - demand).clip(0) + underage * (demand - level).clip(0))
    tables = build_shop(f"poisson({mean})", overage, buyer=get_lost_sales_terms(underage))
    return Problem("newsvendor", cost, tables, f"up to {level}", build_policy(order_up_to=level))


def build_eoq(daily: float = 10, order_cost: float = 80, holding: float = 1) -> Problem:
    lot = round(math.sqrt(2 * order_cost * daily / holding))
    # Stock is counted at the end of the day, when it is half a day's demand below the formula's average.
    cost = math.sqrt(2 * order_cost * daily * holding) - holding * daily / 2
    tables = build_shop(daily, holding, buyer=get_lost_sales_terms(100), order_cost=order_cost)
    return Problem(
        "economic order quantity", cost, tables, f"lots of {lot}", build_policy(reorder_point=0, quantity=lot)
    )


def build_zheng_federgruen() -> Problem:
    tables = build_shop("poisson(10)", stock=40, buyer=get_backorder_terms(9), order_cost=64)
    return Problem("Zheng and Federgruen", 35.022, tables, "(6, 40)", build_policy(reorder_point=6, order_up_to=40))


def build_clark_scarf() -> Problem:
    stages = [("shop", "depot", 6.49, 7), ("depot", "plant", 5.53, 4), ("plant", "acme", 10.69, 2)]
    tables = build_shop("normal(5, 1)", buyer=get_backorder_terms(37.12), site="plant", lead_time=2) | {
        "items": [{"id": "A", "fractional": True}],
        "sites": [{"id": site} for site, *_ in stages],
        "stock": [
            {"site": site, "item": "A", "quantity": level, "holding_cost": rate} for site, _, level, rate in stages
        ],
        "lanes": [
            {"origin": "depot", "destination": "shop", "lead_time": 0},
            {"origin": "plant", "destination": "depot", "lead_time": 1},
        ],
    }
    rules = [{"site": site, "item": "A", "source": source, "order_up_to": level} for site, source, level, _ in stages]
    return Problem("Clark and Scarf", 47.65 - 20, tables, "up to 6.49, 5.53, 10.69", {"rules": rules})


def build_zipkin(penalty: float, lead_time: int, cost: float) -> Problem:
    tables = build_shop("poisson(5)", buyer=get_lost_sales_terms(penalty), lead_time=lead_time)
    return Problem(f"Zipkin, penalty {penalty}, lead time {lead_time}", cost, tables)


def build_wagner_whitin() -> Problem:
    orders = [
        {"id": day, "customer": "buyer", "item": "A", "quantity": quantity, "due": day}
        for day, quantity in enumerate([90, 120, 80, 70])
    ]
    tables = build_shop(None, 2, buyer=get_lost_sales_terms(1000), order_cost=500) | {"days": 4, "orders": orders}
    offer = {"supplier": "acme", "item": "A", "site": "shop"}
    steps = [
        {"id": day, "day": day, "tool": "buy", "arguments": offer | {"quantity": quantity}}
        for day, quantity in [(0, 210), (2, 150)]
    ]
    return Problem("Wagner and Whitin", 1380, tables, "210 on day 0, 150 on day 2", {"steps": steps})


PROBLEMS = [
    build_newsvendor(),
    build_eoq(),
    build_zheng_federgruen(),
    build_clark_scarf(),
    build_zipkin(9, 2, 6.32)._replace(policy="up to 19", plan_fields=build_policy(order_up_to=19), is_optimum=False),
    build_zipkin(19, 2, 7.66),
    build_zipkin(4, 4, 4.73),
    build_wagner_whitin(),
]


def estimate_cost(problem: Problem, planner: str | None, days: int, replications: int) -> Estimate:
    """Estimate the cost of `problem` under `planner`, or under its known policy if `planner` is None."""
    is_steady = "days" not in problem.tables
    scenario = ({"days": WARMUP + days, "warmup": WARMUP} if is_steady else {}) | problem.tables
    plan = None if planner else supplylab.Plan(**problem.plan_fields)
    result = supplylab.run(scenario, planner, plan=plan, replications=replications, journal=False, jobs=1)
    return estimate_mean([outcome.cost / (days if is_steady else 1) for outcome in result.outcomes])


def main() -> None:
    print("| problem | policy | theory | simulated | 95% interval |\n| --- | --- | --: | --: | --: |")
    for problem in (problem for problem in PROBLEMS if problem.plan_fields):
        cost = estimate_cost(problem, None, *POLICY_RUN_SIZE)
        interval = f"{cost.low:,.3f} to {cost.high:,.3f}" if cost.margin else "exact"
        print(f"| {problem.name} | {problem.policy} | {problem.cost:,.5g} | {cost.mean:,.5g} | {interval} |")
    print(f"\n| problem | optimum | {' | '.join(PLANNERS)} |\n| --- |{' --: |' * (len(PLANNERS) + 1)}")
    for problem in (problem for problem in PROBLEMS if problem.is_optimum):
        costs = (estimate_cost(problem, planner, *size) for planner, size in PLANNERS.items())
        cells = (f"{cost.mean / problem.cost - 1:+.1%} ± {cost.margin / problem.cost:.1%}" for cost in costs)
        print(f"| {problem.name} | {problem.cost:,.5g} | {' | '.join(cells)} |".replace(" ± 0.0%", ""), flush=True)


if __name__ == "__main__":
    main()
