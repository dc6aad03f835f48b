"""A generated manufacturer, at any size, with five levels of components and reorder rules everywhere.

Two plants buy parts and make four levels of assemblies and the products. Depots serve the customers.
"""

import csv
import math
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from random import Random

SIZES = {
    "small": {"items": 50, "sites": 3, "suppliers": 5, "orders": 2_000},
    "middle": {"items": 500, "sites": 5, "suppliers": 30, "orders": 20_000},
    "large": {"items": 5_000, "sites": 10, "suppliers": 200, "orders": 200_000},
}
LEVEL_SHARES = 0.2, 0.1, 0.1, 0.1, 0.1, 0.4  # of all items, from products to purchased parts
PLANTS = "north", "south"


def build_company(items: int, sites: int, suppliers: int, orders: int, days: int = 365, seed: int = 0) -> dict:
    """Return the data of a scenario with the given numbers of `items`, `sites`, `suppliers` and `orders`."""
    rng, tables = Random(seed), defaultdict(list)
    depots = [f"depot-{number}" for number in range(sites - len(PLANTS))]
    tables["sites"] = [{"id": site} for site in (*PLANTS, *depots)]
    for depot in depots:
        tables["customers"] += [{"id": f"{depot}-{name}", "site": depot, "patience": 21} for name in "abcde"]
        tables["lanes"] += [
            {"origin": p, "destination": depot, "mode": "truck", "lead_time": 2, "unit_cost": 1} for p in PLANTS
        ]
    for plant in PLANTS:
        levels = [
            [f"{plant}-{level}-{n}" for n in range(max(2, round(items * fraction / 2)))]
            for level, fraction in enumerate(LEVEL_SHARES)
        ]
        daily_usage = _add_sales(rng, tables, plant, levels[0], depots, orders // 2, days)
        _add_production(rng, tables, plant, levels, daily_usage)
        for part in levels[-1]:
            supplier, lead = f"supplier-{rng.randrange(suppliers)}", rng.randint(5, 25)
            terms = {"lead_time": f"uniform({lead}, {lead + 3})", "unit_cost": rng.randint(1, 9), "order_cost": 25}
            tables["offers"].append({"supplier": supplier, "item": part, "site": plant} | terms)
            _add_stock_point(tables, plant, part, supplier, daily_usage[part], lead + 6)
        for level, item_ids in enumerate(levels):
            value = 5 * 2.2 ** (len(LEVEL_SHARES) - 1 - level)
            tables["items"] += [
                {"id": name, "price": round(2 * value), "holding_cost": round(value / 1500, 4)} for name in item_ids
            ]
    return {"days": days, **tables}


def _add_sales(rng, tables, plant, products, depots, orders, days) -> Counter:
    """Add the orders and the forecast of `products`, each sold at two depots, and return their daily demand."""
    pairs = [
        (f"{depot}-{rng.choice('abcde')}", item)
        for item in products
        for depot in rng.sample(depots, min(2, len(depots)))
    ]
    weights, daily_usage = [rng.lognormvariate(0, 1) for _ in pairs], Counter()
    for number, (customer, item) in enumerate(rng.choices(pairs, weights, k=orders)):
        order, placed = {"id": f"{plant}-{number}", "customer": customer, "item": item}, rng.randrange(days)
        tables["orders"].append(order | {"quantity": rng.randint(1, 19), "placed": placed, "due": placed + 3})
    for (customer, item), weight in zip(pairs, weights, strict=True):
        rate = orders / days * weight / sum(weights)
        distribution = f"gamma({10 * rate:.4f}, {math.sqrt(130 * rate):.4f})"
        tables["forecast"].append({"customer": customer, "item": item, "daily": distribution, "due_in": 3})
        _add_stock_point(tables, customer[:-2], item, plant, 10 * rate, 4)
        daily_usage[item] += 10 * rate
    return daily_usage


def _add_production(rng, tables, plant, levels, daily_usage) -> None:
    """Add two components for each item. A line makes 25 items, at a utilisation of about two-thirds."""
    for item_ids, components in pairwise(levels):
        for start in range(0, len(item_ids), 25):
            line, group = f"line-{item_ids[start]}", item_ids[start : start + 25]
            hours = round(14 / (sum(daily_usage[item] for item in group) + 1), 6)
            tables["lines"].append({"id": line, "site": plant, "hours": 24})
            for item in group:
                terms = {"hours_per_unit": hours, "setup_hours": 0.2, "setup_cost": 10, "unit_cost": 2, "lead_time": 1}
                tables["routings"].append({"item": item, "line": line} | terms)
                _add_stock_point(tables, plant, item, line, daily_usage[item], 6)
                for part in rng.sample(components, 2):
                    tables["bom"].append({"item": item, "component": part})
                    daily_usage[part] += daily_usage[item]


def _add_stock_point(tables, site, item, source, daily_usage, cover_days) -> None:
    """Add opening stock and a min/max rule whose reorder point holds `cover_days` of usage and safety stock."""
    if daily_usage:
        reorder_point = math.ceil(cover_days * daily_usage + 2 * math.sqrt(13 * cover_days * daily_usage))
        order_up_to = reorder_point + math.ceil(10 * daily_usage)
        tables["stock"].append({"site": site, "item": item, "quantity": order_up_to})
        levels = {"reorder_point": reorder_point, "order_up_to": order_up_to}
        tables["rules"].append({"site": site, "item": item, "source": source} | levels)


def write_csv_directory(data: dict, directory: Path) -> Path:
    """Create `directory`, write each table of `data` to a CSV file in it, and return it."""
    directory.mkdir(parents=True)
    tables = {name: rows for name, rows in data.items() if name != "days"}
    for name, rows in (tables | {"settings": [{"setting": "days", "value": data["days"]}]}).items():
        with (directory / f"{name}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
    return directory
