"""Builders for a minimal scenario and its rows, shared by all tests."""

import pytest

from supplylab.scenarios import ScenarioError, load


def build_scenario(**changes):
    """Return a 10-day scenario without stock, supply or demand, updated with `changes`. `shop` serves `ann`."""
    return {
        "days": 10,
        "items": [{"id": "bike"}, {"id": "wheel"}, {"id": "oil", "fractional": True}],
        "sites": [{"id": "shop"}, {"id": "depot"}],
        "customers": [build_customer()],
    } | changes


def get_load_problems(source):
    """Assert that loading `source` raises `ScenarioError`, and return its problems."""
    with pytest.raises(ScenarioError) as caught:
        load(source)
    return caught.value.problems


def build_customer(id="ann", **columns):
    return {"id": id, "site": "shop", "late_cost": 1, "shortage_cost": 50} | columns


def build_stock(quantity, item="bike", site="shop", **columns):
    return {"site": site, "item": item, "quantity": quantity} | columns


def build_inbound(quantity, day, **columns):
    return build_stock(quantity, day=day, **columns)


def build_order(quantity, id="o1", **columns):
    return {"id": id, "customer": "ann", "item": "bike", "quantity": quantity} | columns


def build_demand(daily, **columns):
    return {"customer": "ann", "item": "bike", "daily": daily} | columns


def build_offer(**columns):
    return {"supplier": "acme", "item": "bike", "site": "shop"} | columns


def build_line(**columns):
    return {"id": "bench", "site": "shop", "hours": 8} | columns


def build_routing(hours_per_unit=1, **columns):
    return {"item": "bike", "line": "bench", "hours_per_unit": hours_per_unit} | columns


def build_run(quantity, item="bike", **columns):
    return {"line": "bench", "item": item, "quantity": quantity} | columns


def build_lane(origin="depot", destination="shop", mode="truck", **columns):
    return {"origin": origin, "destination": destination, "mode": mode} | columns


def build_transfer(quantity, item="bike", **columns):
    return {"origin": "depot", "destination": "shop", "item": item, "quantity": quantity} | columns


def build_rule(source="acme", **columns):
    return {"site": "shop", "item": "bike", "source": source} | columns


def build_event(target, effect, start, days=None, value=None, **columns):
    return {"target": target, "effect": effect, "start": start, "days": days, "value": value} | columns


TWO_WHEEL_BOM = [{"item": "bike", "component": "wheel", "quantity": 2}]
