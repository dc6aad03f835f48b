"""Scenarios that each have one known root cause."""

from tests.builders import (
    TWO_WHEEL_BOM,
    build_customer,
    build_event,
    build_lane,
    build_line,
    build_offer,
    build_order,
    build_routing,
    build_rule,
    build_scenario,
    build_stock,
)
from tests.reports.shops import build_shop

BY_TRUCK = {"customers": [build_customer(site=None, max_early=0)], "lanes": [build_lane("shop", "ann", lead_time=2)]}


ONE_ORDER = {"stock": [build_stock(5)], "orders": [build_order(5, due=5)]}


def build_plant(**changes):
    """Build a build_plant that makes ten bikes for SO17, from wheels that it orders on day 3 and receives on day 12."""
    tables = {
        "days": 25,
        "bom": TWO_WHEEL_BOM,
        "offers": [build_offer(supplier="overseas", item="wheel", lead_time=9)],
        "lines": [build_line(id="assembly", hours=10)],
        "routings": [build_routing(line="assembly")],
        "orders": [build_order(10, "SO17", placed=2, due=12)],
        "rules": [build_rule("assembly", order_up_to=0), build_rule("overseas", item="wheel", order_up_to=0)],
    }
    return build_scenario(**tables | changes)


def build_named_event(*columns, **options):
    return [build_event(*columns, name="it", **options)]


CASES = {
    "a supplier closes": (build_shop(events=build_named_event("acme", "closed", 10, 5)), "event", "it"),
    "a supplier is slow": (build_shop(events=build_named_event("acme", "delay", 10, 5, 4)), "event", "it"),
    "a supplier's capacity is cut": (
        build_shop(
            offers=[build_offer(lead_time=2, weekly_capacity=100)],
            events=build_named_event("acme", "capacity", 7, 7, 0.2),
        ),
        "event",
        "it",
    ),
    "stock is destroyed": (
        build_shop(events=build_named_event("shop", "loss", 3, None, 1), stock=[build_stock(100)]),
        "event",
        "it",
    ),
    "demand surges": (build_shop(events=build_named_event("bike", "demand", 10, 3, 3)), "event", "it"),
    "a site closes": (build_shop(events=build_named_event("shop", "closed", 10, 2)), "event", "it"),
    "a line breaks": (build_plant(events=build_named_event("assembly", "closed", 11, 4)), "event", "it"),
    "a delivery is held": (
        build_scenario(**BY_TRUCK, **ONE_ORDER, events=build_named_event("truck", "closed", 4, 3)),
        "event",
        "it",
    ),
    "a line is too small": (build_plant(lines=[build_line(id="assembly", hours=4)]), "capacity", "assembly"),
    "a supplier is too small": (build_shop(offers=[build_offer(lead_time=2, weekly_capacity=50)]), "capacity", "acme"),
    "a lane is too small": (
        build_scenario(**ONE_ORDER, customers=BY_TRUCK["customers"], lanes=[build_lane("shop", "ann", capacity=2)]),
        "capacity",
        "truck",
    ),
    "a lead time is too long": (build_plant(orders=[build_order(10, due=5)]), "lead time", "overseas"),
    "an order comes too late": (
        build_scenario(**BY_TRUCK, stock=[build_stock(5)], orders=[build_order(5, placed=4, due=5)]),
        "lead time",
        "truck",
    ),
    "the rule is too low": (build_shop(rules=[build_rule(order_up_to=20)]), "under-ordered", "bike"),
    "nobody sells a part": (
        build_plant(offers=[], rules=[build_rule("assembly", order_up_to=0)]),
        "no supply",
        "wheel",
    ),
    "no lane": (build_scenario(**ONE_ORDER, customers=[build_customer(site=None)]), "no supply", "ann"),
    "stock expires": (
        build_scenario(stock=[build_stock(5, expires=2)], orders=[build_order(5, placed=4)]),
        "expiry",
        "bike",
    ),
    "a weekend lengthens a lead time": (
        build_scenario(
            start="2027-03-05",  # a Friday
            calendars=[{"id": "office", "workdays": "Mon-Fri"}],
            offers=[build_offer(lead_time=2, calendar="office")],
            orders=[build_order(5, due=3)],
            rules=[build_rule(order_up_to=0)],
        ),
        "lead time",
        "acme",
    ),
    "a part is late while the line is closed": (
        build_plant(orders=[build_order(10, due=5)], events=build_named_event("assembly", "closed", 5, 2)),
        "lead time",
        "overseas",
    ),
    "nothing is shipped": (build_scenario(**ONE_ORDER, shipping_rule="booked_only"), "held back", "bike"),
}
