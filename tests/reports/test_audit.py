import supplylab

BASE = {
    "days": 10,
    "items": [{"id": "lamp", "price": 50}, {"id": "bulb"}],
    "sites": [{"id": "shop"}, {"id": "shed"}],
    "customers": [{"id": "ann", "site": "shop"}],
    "orders": [{"id": "o1", "customer": "ann", "item": "lamp", "quantity": 4}],
}


def describe_infeasibilities(**tables):
    return " ".join(supplylab.check(BASE | tables).infeasible)


def test_check_reports_ordered_item_without_source():
    assert "lamp is ordered, but nobody makes, sells or stocks it" in describe_infeasibilities()
    assert not describe_infeasibilities(offers=[{"supplier": "acme", "item": "lamp", "site": "shop"}])


def test_check_reports_customer_without_lane():
    assert "No lane reaches ann" in describe_infeasibilities(customers=[{"id": "ann"}])


def test_check_reports_stock_that_cannot_reach_serving_site():
    stock = [{"site": "shed", "item": "lamp", "quantity": 9}]
    assert "no lane brings it to shop" in describe_infeasibilities(stock=stock)
    assert not describe_infeasibilities(stock=stock, lanes=[{"origin": "shed", "destination": "shop"}])


def test_check_reports_component_that_cannot_reach_line():
    text = describe_infeasibilities(
        bom=[{"item": "lamp", "component": "bulb"}],
        lines=[{"id": "bench", "site": "shop", "hours": 8}],
        routings=[{"item": "lamp", "line": "bench", "hours_per_unit": 1}],
        offers=[{"supplier": "acme", "item": "bulb", "site": "shed"}],
    )
    assert "lamp cannot be made at shop: nothing brings bulb there" in text


def test_check_lists_only_assumed_penalties():
    assert "shortage_cost of lamp for ann: 50 a unit, from its value" in supplylab.check(BASE).assumed
    explicit = BASE | {"customers": [{"id": "ann", "site": "shop", "shortage_cost": 9}]}
    assert not [line for line in supplylab.check(explicit).assumed if line.startswith("shortage_cost")]


def test_check_reports_opening_stock_value_and_ignored_costs():
    tables = {
        "items": [{"id": "lamp", "cost": 30}, {"id": "bulb", "cost": 2}],
        "offers": [{"supplier": "acme", "item": "lamp", "site": "shop", "unit_cost": 20}],
        "stock": [{"site": "shop", "item": "lamp", "quantity": 3}, {"site": "shed", "item": "bulb", "quantity": 5}],
        "inbound": [{"site": "shop", "item": "lamp", "quantity": 2, "day": 1}],
    }
    *_, value, ignored = supplylab.check(BASE | tables).summary
    assert value == "Opening stock: 110 at standard cost, with 70 on hand and 40 on order."
    assert ignored.startswith("Standard cost ignores the `cost` of 1 item with an offer")
    assert ignored.endswith("the stock on hand would be 100.")
