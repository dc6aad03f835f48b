"""Planners for the tests of the gate."""

from supplylab import Plan, Rule


def make_planner(level):
    """Return a planner that orders the shop's bikes up to `level`."""
    return lambda view: Plan(rules=[Rule(site="shop", item="bike", source="acme", order_up_to=level)], replan_on=())
