import pytest

from supplylab.scenarios import load
from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.costs import compute_standard_costs, derive_item_penalties, resolve_penalties
from tests.builders import (
    TWO_WHEEL_BOM,
    build_customer,
    build_lane,
    build_line,
    build_offer,
    build_order,
    build_routing,
    build_rule,
    build_scenario,
)


def derive_bike(**changes):
    scenario = load(build_scenario(**changes))
    return derive_item_penalties(scenario, Catalog(scenario))["bike"]


def test_compute_standard_costs_uses_cheapest_source_at_each_level():
    scenario = build_scenario(
        items=[{"id": "bike", "cost": 1}, {"id": "wheel"}, {"id": "oil", "cost": 7}, {"id": "air"}],
        bom=TWO_WHEEL_BOM,
        lines=[build_line()],
        routings=[build_routing(unit_cost=5)],
        offers=[
            build_offer(unit_cost=12),
            build_offer(item="wheel", unit_cost=4),
            build_offer(item="wheel", site="depot", unit_cost=3),
        ],
    )
    assert compute_standard_costs(Catalog(load(scenario))) == {"bike": 5 + 2 * 3, "wheel": 3, "oil": 7, "air": 0}


def test_shortage_cost_defaults_to_price():
    assert derive_bike(items=[{"id": "bike", "price": 200}], offers=[build_offer(unit_cost=10)]).shortage_cost == 200


@pytest.mark.parametrize("unit_cost", [1, 42, 115])
@pytest.mark.parametrize(
    ("item_columns", "rules", "insert_index", "expected"),
    [
        ({"price": 80}, [], 0, (16, 80)),
        ({"price": 80}, [], 1, (16, 80)),
        ({"cost": 30}, [], 0, (12, 60)),
        ({}, [], 1, (14, 2 * (30 + 50 / 10))),
        ({}, [build_rule(order_up_to=5)], 0, (14, 2 * (30 + 50 / 10))),
    ],
)
def test_additional_offer_does_not_change_penalties(unit_cost, item_columns, rules, insert_index, expected):
    tables = {"items": [{"id": "bike", **item_columns}], "rules": rules, "orders": [build_order(10)]}
    offers = [build_offer(unit_cost=30, order_cost=50, lead_time=7)]
    before = derive_bike(offers=offers, **tables)
    offers.insert(insert_index, build_offer(supplier="zenith", unit_cost=unit_cost, lead_time=1))
    after = derive_bike(offers=offers, **tables)
    assert (before.late_cost, before.shortage_cost) == (after.late_cost, after.shortage_cost) == expected


@pytest.mark.parametrize("price", [0, 80])
@pytest.mark.parametrize(
    "addition",
    [
        {
            "offers": [
                build_offer(item="wheel", unit_cost=4),
                build_offer(supplier="zenith", item="wheel", unit_cost=90),
            ]
        },
        {"offers": [build_offer(item="wheel", unit_cost=4), build_offer(unit_cost=1)]},
        {"routings": [build_routing(unit_cost=5), build_routing(line="spare", unit_cost=300, setup_cost=900)]},
        {"lanes": [build_lane(unit_cost=300)]},
        {"lanes": [build_lane("depot", "ann", unit_cost=300)]},
    ],
)
def test_additional_source_of_any_kind_does_not_change_penalties(price, addition):
    tables = {
        "items": [{"id": "bike", "price": price}, {"id": "wheel"}],
        "bom": TWO_WHEEL_BOM,
        "lines": [build_line(), build_line(id="spare")],
        "routings": [build_routing(unit_cost=5)],
        "offers": [build_offer(item="wheel", unit_cost=4)],
    }
    assert derive_bike(**tables | addition) == derive_bike(**tables)
    assert derive_bike(**tables).shortage_cost == (price or 2 * (5 + 2 * 4))


@pytest.mark.parametrize("price", [0, 15])
def test_penalties_cover_cost_to_serve_when_price_does_not(price):
    bike = derive_bike(
        items=[{"id": "bike", "price": price}],
        offers=[build_offer(site="depot", unit_cost=10, order_cost=100)],
        lanes=[build_lane(unit_cost=2), build_lane("shop", "ann", "air", unit_cost=60)],
        orders=[build_order(10)],
    )
    assert bike.shortage_cost == 2 * (10 + 100 / 10 + 2 + 60)
    assert bike.late_cost == 1.1 * 60


def test_penalties_are_positive_without_price_or_cost():
    assert derive_bike().shortage_cost > derive_bike().late_cost > 0


def test_penalties_do_not_depend_on_future_orders():
    offers = [build_offer(order_cost=100)]
    assert derive_bike(offers=offers, orders=[build_order(50, placed=4)]) == derive_bike(offers=offers)


def test_resolve_penalties_prefers_order_then_customer_then_item():
    scenario = load(
        build_scenario(
            customers=[build_customer(late_cost=2, shortage_cost=None)], orders=[build_order(1, late_cost=0)]
        )
    )
    bike = derive_bike(items=[{"id": "bike", "late_cost": 9, "shortage_cost": 90}])
    assert resolve_penalties(bike, scenario.customers[0]) == (2, 90)
    assert resolve_penalties(bike, scenario.customers[0], scenario.orders[0]) == (0, 90)
