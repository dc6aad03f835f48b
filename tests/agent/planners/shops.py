"""A one-item shop for the tests of `tuned` and `auto`."""

ACME = {"supplier": "acme", "item": "A", "site": "shop"}


def build_shop(offers, daily, days=1000, **customer):
    return {
        "days": days,
        "items": [{"id": "A", "holding_cost": 1}],
        "sites": [{"id": "shop"}],
        "offers": offers,
        "customers": [{"id": "ann", "site": "shop", "late_cost": 9, "shortage_cost": 9} | customer],
        "demand": [{"customer": "ann", "item": "A", "daily": daily}],
    }
