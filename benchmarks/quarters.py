"""Random disrupted quarters, on which planners are tuned and compared.

Each has distant and local suppliers, lines, depots and two customer segments. Sizes, lead times, costs, spare
capacity and the disruptions all vary with the seed. Planners know the true demand distribution and the risks.
"""

from random import Random

import supplylab

DAYS = 91


def build_quarter(seed: int) -> supplylab.Scenario:
    """Return the random scenario of `DAYS` days for `seed`."""
    rng = Random(seed)
    tables = {name: [] for name in ("items", "stock", "inbound", "bom", "offers", "lines", "routings", "lanes")}
    tables |= {"customers": [], "demand": [], "events": []}
    depots = [f"depot-{number}" for number in range(rng.choice([0, 1, 2, 2, 3]))]
    products = [f"product-{number}" for number in range(rng.randint(2, 4))]
    holding_rate = rng.choice([0.0007, 0.0015, 0.003])  # fraction of an item's value per day
    usage, values = _add_market(rng, tables, depots, products), {}
    parts = _add_plant(rng, tables, products, usage)
    far_days = rng.randint(9, 21)
    for part in parts:
        values[part] = _add_suppliers(rng, tables, part, usage[part], far_days)
    for row in sorted(tables["routings"], key=lambda row: row["item"] in products):
        bom = [line for line in tables["bom"] if line["item"] == row["item"]]
        values[row["item"]] = row["unit_cost"] + sum(line["quantity"] * values[line["component"]] for line in bom)
    tables["items"] = [{"id": item, "holding_cost": round(holding_rate * value, 4)} for item, value in values.items()]
    max_value = max(values.values())
    for customer in tables["customers"]:
        customer["late_cost"] = round(customer["late_cost"] * max_value, 2)
        customer["shortage_cost"] = round(customer["shortage_cost"] * max_value)
    _add_events(rng, tables, depots)
    sites = [{"id": site} for site in ["plant", *depots]]
    return supplylab.Scenario(name=f"quarter-{seed}", days=DAYS, sites=sites, **tables)


def _add_market(rng, tables, depots, products):
    """Add lanes, customers, demand and depot stock, and return each product's mean daily demand."""
    usage, variation = dict.fromkeys(products, 0), rng.choice([0.3, 0.4, 0.7, 1])
    for site in depots or ["plant"]:
        lead_time = rng.randint(2, 4)
        if depots:
            lane = {"origin": "plant", "destination": site}
            truck = {"mode": "truck", "lead_time": lead_time, "unit_cost": 0.8, "shipment_cost": rng.choice([0, 0, 40])}
            tables["lanes"] += [lane | truck, lane | {"mode": "air", "lead_time": 1, "unit_cost": rng.randint(3, 8)}]
        segments = {
            f"trade-{site}": (rng.randint(2, 5), {"late_cost": rng.uniform(0.05, 0.15), "patience": 14}),
            f"retail-{site}": (0, {"late_cost": 0.025, "patience": rng.choice([0, 2, 2, 5]), "priority": 2}),
        }
        for name, (_, terms) in segments.items():
            tables["customers"].append({"id": name, "site": site, "shortage_cost": rng.uniform(1.6, 3.2)} | terms)
        for product in products:
            means = [rng.randint(3, 12) for _ in segments]
            for mean, (name, (due_in, _)) in zip(means, segments.items(), strict=True):
                demand = f"gamma({mean}, {variation * mean:.2f})"
                tables["demand"].append({"customer": name, "item": product, "daily": demand, "due_in": due_in})
            tables["stock"].append({"site": site, "item": product, "quantity": sum(means) * (lead_time + 5)})
            usage[product] += sum(means)
    return usage


def _add_plant(rng, tables, products, usage):
    """Add production, and return the purchased parts. Each product has its own part and a shared module."""
    makes_module = rng.random() < 0.4
    bom = [(product, f"part-of-{product}", rng.randint(1, 2)) for product in products]
    bom += [(product, "module", 1) for product in products] + [("module", "blank", 1)] * makes_module
    for item, component, quantity in bom:
        tables["bom"].append({"item": item, "component": component, "quantity": quantity})
        usage[component] = usage.get(component, 0) + quantity * usage[item]
    for line, items in [("assembly", products), *[("machining", ["module"])] * makes_module]:
        hours = sum(0.1 * usage[item] + 0.25 for item in items) / rng.uniform(0.65, 0.9)
        tables["lines"].append(
            {"id": line, "site": "plant", "hours": round(hours, 1), "daily_setup": rng.random() < 0.7}
        )
        for item in items:
            costs = {"setup_hours": 0.5, "setup_cost": rng.choice([15, 15, 60]), "unit_cost": 4}
            tables["routings"].append({"item": item, "line": line, "hours_per_unit": 0.1, "lead_time": 1} | costs)
            tables["stock"].append({"site": "plant", "item": item, "quantity": 3 * usage[item]})
    return [item for item in usage if item not in {row["item"] for row in tables["routings"]}]


def _add_suppliers(rng, tables, part, demand, far_days):
    """Add the offers and the opening stock of `part`, and return its lowest price."""
    price, site_item = rng.randint(6, 20), {"item": part, "site": "plant"}
    lead_time = rng.choice([far_days, far_days, f"uniform({far_days - 2}, {far_days + 2})"])
    far = {"lead_time": lead_time, "unit_cost": price, "order_cost": rng.choice([30, 60, 150]), "pack_size": 10}
    tables["offers"].append(site_item | {"supplier": "far"} | far)
    if rng.random() < 0.85:
        near = {"lead_time": rng.randint(2, 4), "unit_cost": round(price * rng.uniform(1.15, 1.5), 2)}
        tables["offers"].append(
            site_item | {"supplier": "near", "weekly_capacity": round(demand * rng.uniform(4, 8))} | near
        )
    tables["stock"].append(site_item | {"quantity": 9 * demand})
    tables["inbound"] += [
        site_item | {"quantity": 7 * demand, "day": day, "source": "far"} for day in range(5, far_days, 7)
    ]
    return price


def _add_events(rng, tables, depots):
    """Add disruptions with a probability of 0.5 each, which planners see as risks."""
    retail = next(row["id"] for row in tables["customers"] if row["id"].startswith("retail"))
    events = [
        {"target": "far", "effect": "closed", "days": "uniform(12, 26)"},
        {"target": "far", "effect": "delay", "value": rng.randint(6, 14), "days": 18, "notice": 5},
        {"target": "assembly", "effect": "capacity", "value": 0.4, "days": 10, "notice": rng.choice([0, 18])},
        {"target": retail, "effect": "demand", "value": 2.5, "days": 10, "notice": 14},
        *[{"target": "truck", "effect": "closed", "days": "uniform(5, 9)", "notice": 1}] * bool(depots),
    ]
    tables["events"] = [event | {"start": "uniform(12, 65)", "probability": 0.5} for event in events]
