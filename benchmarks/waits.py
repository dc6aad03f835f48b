"""Check that idle items and backlogs cost no run time: simulate ten times the days, with ten times the backlog.

A daily scan of the backlog would take a hundred times as long.

usage: python benchmarks/waits.py
"""

import time

import supplylab

SHOP = {
    "items": [{"id": "A"}, {"id": "B"}],
    "sites": [{"id": "shop"}, {"id": "depot"}],
    "customers": [{"id": "buyer", "site": "shop"}],
    "demand": [{"customer": "buyer", "item": "A", "daily": 10}],
}
AMPLE_STOCK = [{"site": "shop", "item": "A", "quantity": 10**9}]
BY_TRUCK = {"stock": AMPLE_STOCK, "customers": [{"id": "buyer"}]}
TRUCK = {"origin": "shop", "destination": "buyer", "mode": "truck"}
PRODUCTION = {
    "lines": [{"id": "line", "site": "shop", "hours": 8}],
    "routings": [{"item": "A", "line": "line", "hours_per_unit": 2}],
    "rules": [{"site": "shop", "item": "A", "source": "line", "order_up_to": 0}],
}
TRANSFERS = {
    "lanes": [{"origin": "depot", "destination": "shop", "capacity": 4}],
    "rules": [{"site": "shop", "item": "A", "source": "depot", "order_up_to": 0}],
}


def build_idle_items(days: int) -> dict:
    item_ids = [f"idle-{number}" for number in range(days // 2)]
    return {
        "items": [*SHOP["items"], *({"id": name} for name in item_ids)],
        "stock": [{"site": "shop", "item": name, "quantity": 5} for name in item_ids],
        "offers": [{"supplier": "acme", "item": name, "site": "shop"} for name in item_ids],
        "rules": [{"site": "shop", "item": name, "source": "acme", "order_up_to": 5} for name in item_ids],
    }


def build_two_line_orders(days: int) -> list[dict]:
    return [
        {"id": f"order-{day}", "customer": "buyer", "item": item, "quantity": 1, "placed": day}
        for day in range(days)
        for item in "AB"
    ]


def build_backlog_cases(days: int) -> dict[str, dict]:
    """Return the tables of each kind of backlog by description. Each backlog grows in proportion to `days`."""
    future_orders = [
        {"id": f"order-{day}", "customer": "buyer", "item": "A", "quantity": 1, "due": day} for day in range(days)
    ]
    weekdays = {"start": "2027-01-04", "calendars": [{"id": "weekdays"}]}
    horizon_rules = [rule | {"horizon": 7} for rule in build_idle_items(days)["rules"]]
    return {
        "idle items under rules": build_idle_items(days),
        "idle items under rules with a horizon": build_idle_items(days) | {"rules": horizon_rules},
        "idle items at a full site": build_idle_items(days)
        | {"sites": [{"id": "shop", "capacity": 1, "overflow_cost": 1}]},
        "orders with no stock": {},
        "orders behind a full lane": BY_TRUCK | {"lanes": [TRUCK | {"capacity": 4}]},
        "orders behind a closed site": {
            "stock": AMPLE_STOCK,
            "events": [{"target": "shop", "effect": "closed", "start": 1}],
        },
        "orders not yet due, on a lane with days off": BY_TRUCK
        | weekdays
        | {"lanes": [TRUCK | {"calendar": "weekdays"}], "orders": future_orders},
        "whole orders that lack one item": {
            "stock": AMPLE_STOCK,
            "customers": [{"id": "buyer", "site": "shop", "partial": False}],
            "orders": build_two_line_orders(days),
        },
        "orders that nobody books": {"stock": AMPLE_STOCK, "shipping_rule": "booked_only"},
        "runs behind a full line": PRODUCTION,
        "runs with no parts": PRODUCTION | {"bom": [{"item": "A", "component": "B"}]},
        "transfers behind a full lane": TRANSFERS | {"stock": [{"site": "depot", "item": "A", "quantity": 10**9}]},
        "transfers with no stock": TRANSFERS,
    }


def measure_seconds(days: int, tables: dict) -> float:
    """Return the lowest CPU seconds of three simulations of `SHOP` with `tables` over `days`."""
    scenario = supplylab.load({"days": days} | SHOP | tables)
    durations = []
    for _ in range(3):
        start = time.process_time()
        supplylab.run(scenario, "current", replications=1, journal=False)
        durations.append(time.process_time() - start)
    return min(durations)


if __name__ == "__main__":
    print("| backlog | 400 days, ms | 4,000 days take so many times as long |\n| --- | --: | --: |")
    for (name, short), long in zip(build_backlog_cases(400).items(), build_backlog_cases(4_000).values(), strict=True):
        short_seconds = measure_seconds(400, short)
        print(
            f"| {name} | {1000 * short_seconds:.0f} | {measure_seconds(4_000, long) / short_seconds:.1f} |", flush=True
        )
