import pytest

from tests.builders import (
    TWO_WHEEL_BOM,
    build_customer,
    build_demand,
    build_event,
    build_inbound,
    build_lane,
    build_line,
    build_offer,
    build_order,
    build_routing,
    build_rule,
    build_run,
    build_stock,
    build_transfer,
)
from tests.sim.helpers import get_journal_rows, simulate_scenario

BIKE = [{"id": "bike", "cost": 10, "holding_cost": 1}]
COLUMNS = "day site item quantity cost"


def test_costs_are_charged_by_kind():
    outcome = simulate_scenario(
        items=[*BIKE, {"id": "wheel"}],
        bom=TWO_WHEEL_BOM,
        offers=[build_offer(item="wheel", unit_cost=3, order_cost=7)],
        rules=[build_rule(item="wheel", order_up_to=0)],
        lines=[build_line()],
        routings=[build_routing(unit_cost=5, setup_cost=11)],
        runs=[build_run(4)],
        customers=[build_customer(site=None, max_early=0)],
        lanes=[build_lane("shop", "ann", lead_time=1, unit_cost=2, shipment_cost=13)],
        orders=[build_order(3), build_order(1, "o2", item="wheel", due=9, priority=2, shortage_cost=17)],
        events=[build_event("acme", "closed", 1, days=8), build_event("truck", "closed", 8)],
    )
    assert outcome.costs == {
        "overtime": 0,
        "credits": 0,
        "purchase": 9 * 3,
        "ordering": 7,
        "production": 4 * 5,
        "setup": 11,
        "transport": 3 * 2 + 13,
        "holding": 10,
        "lateness": 3,
        "shortage": 17,
        "stock_change": -(5 + 2 * 3) - 3,
    }
    assert outcome.cost == sum(outcome.costs.values()) == pytest.approx(sum(entry.cost for entry in outcome.journal))
    assert (outcome.cash_spent, outcome.closing_stock) == (27 + 7 + 20 + 11 + 19 + 10, 14)


def test_holding_of_a_transfer_in_transit_uses_the_origin_rate():
    outcome = simulate_scenario(
        items=BIKE,
        stock=[build_stock(2, site="depot", holding_cost=5)],
        lanes=[build_lane(lead_time=3)],
        transfers=[build_transfer(2)],
    )
    assert outcome.costs["holding"] == 2 * (3 * 5 + 7 * 1)


def test_holding_excludes_purchases_in_transit_and_routing_lead_time():
    outcome = simulate_scenario(
        items=BIKE,
        inbound=[build_inbound(1, 6)],
        lines=[build_line()],
        routings=[build_routing(lead_time=8)],
        runs=[build_run(1)],
    )
    assert outcome.costs["holding"] == 4 + 2


def test_stock_change_charges_consumed_opening_stock():
    assert simulate_scenario(items=BIKE, stock=[build_stock(5)], orders=[build_order(3)]).costs["stock_change"] == 30


def test_stock_change_charges_open_orders_due_after_the_last_day():
    assert simulate_scenario(items=BIKE, orders=[build_order(3, due=50)]).costs["stock_change"] == 30


def test_holding_and_stock_change_start_after_the_warmup():
    costs = simulate_scenario(items=BIKE, warmup=6, stock=[build_stock(10)], demand=[build_demand(1)]).costs
    assert (costs["stock_change"], costs["holding"]) == (4 * 10, 3 + 2 + 1)


@pytest.mark.parametrize(("sale_day", "cost"), [(0, 0), (5, 5 * 4)])
def test_stock_change_never_makes_excess_purchases_profitable(sale_day, cost):
    events = [build_event("acme", "cost", sale_day, days=1, value=0.5)]
    assert (
        simulate_scenario(offers=[build_offer(unit_cost=8)], rules=[build_rule(order_up_to=5)], events=events).cost
        == cost
    )


def test_closing_stock_includes_all_sites_and_inbound():
    stock = [build_stock(5), build_stock(2, site="depot")]
    outcome = simulate_scenario(items=BIKE, stock=stock, inbound=[build_inbound(4, 20)], orders=[build_order(3)])
    assert outcome.closing_stock == (5 + 2 + 4 - 3) * 10
    assert get_journal_rows(outcome, "stock_change", COLUMNS) == [(9, "", "bike", 3, 30)]


def test_delivery_in_transit_at_the_end_is_late_until_it_can_arrive():
    def simulate_lateness(*events):
        by_truck = {"customers": [build_customer(site=None)], "lanes": [build_lane("shop", "ann", lead_time=10)]}
        return simulate_scenario(**by_truck, stock=[build_stock(1)], orders=[build_order(1)], events=events).lateness

    assert simulate_lateness() == 10
    assert simulate_lateness(build_event("truck", "closed", 9, 4, item="bike")) == 13
