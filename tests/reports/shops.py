"""A single-site scenario whose results can be calculated by hand."""

from tests.builders import (
    build_customer,
    build_demand,
    build_inbound,
    build_offer,
    build_rule,
    build_scenario,
    build_stock,
)

OUTAGE = "add events[acme, closed, 10, days=5, name=strike]"


def build_shop(daily=10, **changes):
    """Return a shop with `daily` demand, a base-stock rule, a lead time of 2 days and 10 units of safety stock."""
    return build_scenario(
        **{
            "name": "shop",
            "days": 28,
            "items": [{"id": "bike", "price": 100, "holding_cost": 0.1}],
            "sites": [{"id": "shop"}],
            "customers": [build_customer(patience=0)],
            "stock": [build_stock(30)],
            "inbound": [build_inbound(10, 2)],
            "offers": [build_offer(lead_time=2, unit_cost=20)],
            "demand": [build_demand(daily)],
            "rules": [build_rule(order_up_to=40)],
        }
        | changes
    )
