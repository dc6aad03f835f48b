"""Plant and freight features, checked against hand calculations. With a calendar, day 0 is a Friday."""

import pytest

import supplylab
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
    build_scenario,
    build_stock,
    build_transfer,
    get_load_problems,
)
from tests.sim.helpers import get_journal_rows, get_refusal, simulate_scenario, start_session

OFFICE_CALENDAR = {"start": "2027-01-08", "calendars": [{"id": "office", "holidays": "2027-01-12 to 2027-01-13"}]}
TWO_STEP_ROUTING = {
    "lines": [build_line(id="saw"), build_line()],
    "routings": [build_routing(1, line="saw", step=10), build_routing(2, step=20)],
    "bom": TWO_WHEEL_BOM,
}


def build_items(**bike_columns):
    return [{"id": "bike"} | bike_columns, {"id": "wheel"}, {"id": "oil", "fractional": True}]


def simulate_mrp(**tables):
    return supplylab.run(build_scenario(**tables), "mrp", replications=1).outcomes[0]


def test_lead_time_skips_weekends_and_holidays():
    outcome = simulate_scenario(
        **OFFICE_CALENDAR, offers=[build_offer(lead_time=2, calendar="office")], rules=[build_rule(order_up_to=1)]
    )
    assert get_journal_rows(outcome, "received") == [(6, 1)]  # Monday, then Thursday


def test_review_on_a_day_off_is_deferred_to_the_next_working_day():
    tables = {"offers": [build_offer(calendar="office")], "rules": [build_rule(order_up_to=0, review_days=2)]}
    assert get_journal_rows(
        simulate_scenario(**OFFICE_CALENDAR, **tables, orders=[build_order(4, placed=0)]), "purchased"
    ) == [(3, 4)]
    session = start_session(**OFFICE_CALENDAR, **tables)
    session.advance()
    assert "again on day 3" in get_refusal(session, "buy", item="bike", quantity=1)


def test_lines_lanes_and_demand_follow_their_calendars():
    made = simulate_scenario(
        **OFFICE_CALENDAR, lines=[build_line(calendar="office")], routings=[build_routing(4)], runs=[build_run(5)]
    )
    assert get_journal_rows(made, "made") == [(0, 2), (3, 2), (6, 1)]
    lanes = [build_lane(capacity=1, calendar="office")]
    moved = simulate_scenario(
        **OFFICE_CALENDAR, lanes=lanes, stock=[build_stock(2, site="depot")], transfers=[build_transfer(2)]
    )
    assert get_journal_rows(moved, "transferred") == [(0, 1), (3, 1)]
    assert get_journal_rows(
        simulate_scenario(**OFFICE_CALENDAR, demand=[build_demand(2, calendar="office", days=10)]),
        "order_placed",
        "day",
    ) == [(0,), (3,), (6,), (7,)]


def test_calendar_requires_a_start_date_and_valid_weekdays():
    assert "start: is required with `calendars`" in str(
        get_load_problems(build_scenario(calendars=[{"id": "office"}]))[0]
    )
    assert "such as Mon-Fri" in str(
        get_load_problems(build_scenario(calendars=[{"id": "office", "workdays": "1-5"}]))[0]
    )


def test_purchases_on_one_day_pay_the_highest_shipment_cost_once():
    offers = [build_offer(shipment_cost=10), build_offer(item="wheel", shipment_cost=25)]
    outcome = simulate_scenario(
        offers=offers, rules=[build_rule(order_up_to=1), build_rule(item="wheel", order_up_to=1)]
    )
    assert outcome.costs["ordering"] == 25


@pytest.mark.parametrize(
    "work_tables",
    [{"runs": [build_run(10)]}, {"runs": [build_run(10, line="saw")]}, {"rules": [build_rule("saw", order_up_to=10)]}],
)
def test_production_passes_through_all_routing_steps(work_tables):
    outcome = simulate_scenario(**TWO_STEP_ROUTING, **work_tables, stock=[build_stock(30, "wheel")])
    made = get_journal_rows(outcome, "made", "party day quantity")
    assert sorted(made) == [("bench", 0, 4), ("bench", 1, 4), ("bench", 2, 2), ("saw", 0, 8), ("saw", 1, 2)]
    assert (
        sum(quantity for item, quantity in get_journal_rows(outcome, "consumed", "item quantity") if item == "wheel")
        == 20
    )


def test_make_queues_earlier_steps_and_item_events_apply_to_them():
    session = start_session(
        **TWO_STEP_ROUTING, stock=[build_stock(8, "wheel")], events=[build_event("saw", "closed", 0, 3, item="bike")]
    )
    assert session.call("make", item="bike", quantity=4)["day"] == 3


def test_lines_share_the_hours_of_one_crew():
    lines = [build_line(), build_line(id="press"), build_line(id="fitters", hours=6)]
    routings = [build_routing(crew="fitters"), build_routing(item="wheel", line="press", crew="fitters")]
    outcome = simulate_scenario(
        lines=lines, routings=routings, runs=[build_run(4), build_run(5, "wheel", line="press")]
    )
    assert get_journal_rows(outcome, "made", "day item quantity") == [(0, "bike", 4), (0, "wheel", 2), (1, "wheel", 3)]


def test_lot_sizes_constrain_rules_and_tools():
    tables = {
        "lines": [build_line()],
        "routings": [build_routing(0, min_quantity=5, pack_size=4)],
        "lanes": [build_lane(pack_size=6)],
    }
    assert get_journal_rows(simulate_scenario(**tables, rules=[build_rule("bench", order_up_to=1)]), "made") == [(0, 8)]
    assert "8 would work" in get_refusal(start_session(**tables), "make", item="bike", quantity=4)
    assert "12 would work" in get_refusal(
        start_session(**tables), "move", item="bike", quantity=7, origin="depot", destination="shop"
    )
    outcome = simulate_scenario(
        **tables, stock=[build_stock(10, site="depot")], rules=[build_rule("depot", order_up_to=7)]
    )
    assert get_journal_rows(outcome, "transferred") == [(0, 6)]


def test_item_lane_overrides_the_general_lane_and_excludes_other_items():
    lanes = [build_lane(unit_cost=1), build_lane(unit_cost=5, item="bike"), build_lane(mode="pipe", item="oil")]
    stock = [build_stock(1, item, "depot") for item in ("bike", "wheel", "oil")]
    outcome = simulate_scenario(
        lanes=lanes, stock=stock, transfers=[build_transfer(1, item) for item in ("bike", "wheel", "oil")]
    )
    assert get_journal_rows(outcome, "transferred", "note cost") == [("truck", 5), ("truck", 1), ("pipe", 0)]


def test_overtime_follows_regular_hours_only_if_allowed():
    tables = {"lines": [build_line(overtime_hours=4, overtime_cost=30)], "routings": [build_routing()]}
    assert get_journal_rows(simulate_scenario(**tables, runs=[build_run(15)]), "made") == [(0, 8), (1, 7)]
    outcome = simulate_scenario(**tables, runs=[build_run(15, overtime=True)])
    assert (get_journal_rows(outcome, "made"), outcome.costs["overtime"]) == ([(0, 12), (1, 3)], 120)


def test_scrap_consumes_inputs_and_rules_order_the_gross_quantity():
    tables = {"lines": [build_line()], "routings": [build_routing(unit_cost=3, **{"yield": 0.8})], "bom": TWO_WHEEL_BOM}
    outcome = simulate_scenario(**tables, stock=[build_stock(99, "wheel")], rules=[build_rule("bench", order_up_to=8)])
    assert (get_journal_rows(outcome, "made"), get_journal_rows(outcome, "consumed")) == (
        [(0, 8), (1, 2)],
        [(0, 16), (1, 4)],
    )
    assert (sum(size for _, size in get_journal_rows(outcome, "received")), outcome.costs["production"]) == (8, 30)
    bought = simulate_scenario(offers=[build_offer(unit_cost=2, **{"yield": 0.9})], rules=[build_rule(order_up_to=90)])
    assert (bought.costs["purchase"], get_journal_rows(bought, "received")) == (200, [(0, 90)])


def test_oldest_lot_is_issued_first_and_keeps_its_expiry_in_a_transfer():
    outcome = simulate_scenario(
        items=build_items(shelf_life=6),
        stock=[build_stock(5, site="depot"), build_stock(3, site="depot", expires=3)],
        lanes=[build_lane(lead_time=1)],
        transfers=[build_transfer(4)],
        orders=[build_order(1, placed=2)],
    )
    expired = get_journal_rows(outcome, "expired", "day site quantity")
    assert expired == [(3, "shop", 2), (6, "depot", 4), (6, "shop", 1)]


def test_stock_that_expires_in_transit_is_never_delivered():
    tables = {
        "stock": [build_stock(3, site="depot", expires=1)],
        "lanes": [build_lane(lead_time=2)],
        "transfers": [build_transfer(3)],
    }
    assert simulate_scenario(**tables, orders=[build_order(3, due=2)]).delivered == 0


def test_freight_by_weight_respects_max_weight_and_min_charge():
    lanes = [build_lane(weight_cost=1, min_charge=7, max_weight=10)]
    transfers = [build_transfer(1), build_transfer(4, mode="truck")]
    outcome = simulate_scenario(
        items=build_items(weight=3), lanes=lanes, stock=[build_stock(5, site="depot")], transfers=transfers
    )
    assert get_journal_rows(outcome, "transferred", "day quantity cost") == [(0, 1, 7), (0, 2, 2), (1, 2, 7)]


def test_overflow_is_charged_by_volume_on_scored_days():
    sites = [{"id": "shop", "capacity": 20, "overflow_cost": 2}]
    outcome = simulate_scenario(
        items=build_items(volume=3), sites=sites, stock=[build_stock(7), build_stock(4, "wheel")], warmup=4
    )
    assert outcome.costs["holding"] == (21 + 4 - 20) * 2 * 6


def test_weekly_demand_is_split_over_working_days():
    outcome = simulate_scenario(**OFFICE_CALENDAR, demand=[build_demand(10, every=7, days=7, calendar="office")])
    assert get_journal_rows(outcome, "order_placed") == [(0, 3), (3, 4), (6, 3)]


def test_forecast_is_consumed_by_firm_orders_week_by_week():
    orders = [build_order(30, due=2), build_order(100, "o2", due=8), build_order(5, "o3", placed=1, due=15)]
    outcome = simulate_scenario(days=21, orders=orders, demand=[build_demand(10, includes_orders=True)])
    sampled = [
        (day, size) for day, size, id in get_journal_rows(outcome, "order_placed", "day quantity order") if "/" in id
    ]
    assert [sum(size for day, size in sampled if day // 7 == week) for week in range(3)] == [40, 0, 70]


def test_holding_rate_is_an_annual_fraction_of_standard_cost():
    outcome = simulate_scenario(holding_rate=0.365, offers=[build_offer(unit_cost=100)], stock=[build_stock(3)])
    assert outcome.costs["holding"] == pytest.approx(3 * 0.1 * 10)


@pytest.mark.parametrize(
    "tables",
    [
        OFFICE_CALENDAR | {"offers": [build_offer(lead_time=3, calendar="office")]},
        TWO_STEP_ROUTING | {"offers": [build_offer(item="wheel", lead_time=1)]},
        {"lines": [build_line(), build_line(id="fitters", hours=3)], "routings": [build_routing(crew="fitters")]},
        {"lines": [build_line()], "routings": [build_routing(min_quantity=30, **{"yield": 0.7})]},
        {"offers": [build_offer(lead_time=2, **{"yield": 0.55})]},
        {"lines": [build_line(hours=1, overtime_hours=2, overtime_cost=0.1)], "routings": [build_routing()]},
        {
            "items": build_items(shelf_life=3),
            "stock": [build_stock(20)],
            "inbound": [build_inbound(9, 1)],
            "offers": [build_offer(lead_time=2)],
        },
        {
            "items": build_items(weight=2),
            "stock": [build_stock(50, site="depot")],
            "lanes": [build_lane(max_weight=12, pack_size=3)],
        },
    ],
    ids=["calendar", "steps", "crew", "minimum run", "yield", "overtime", "shelf life", "weight"],
)
def test_mrp_is_on_time_under_each_plant_constraint(tables):
    outcome = simulate_mrp(**tables, orders=[build_order(20, due=8)], customers=[build_customer(max_early=0)])
    assert (outcome.fill_rate, outcome.failed_steps) == (1, 0)


def test_mrp_limits_lot_size_to_the_shelf_life():
    tables = {
        "items": build_items(shelf_life=2),
        "offers": [build_offer(order_cost=10)],
        "demand": [build_demand(5)],
        "days": 12,
    }
    outcome = simulate_mrp(**tables)
    assert (outcome.fill_rate, get_journal_rows(outcome, "expired")) == (1, [])


def test_mrp_reaches_the_fill_target():
    tables = {"days": 250, "warmup": 20, "items": build_items(holding_cost=1), "offers": [build_offer(lead_time=4)]}
    for target in (0.8, 0.97):
        ann = {"id": "ann", "site": "shop", "fill_target": target}
        scenario = build_scenario(**tables, customers=[ann], demand=[build_demand("normal(20, 8)")])
        fill_rate = supplylab.run(scenario, "mrp", replications=2, jobs=1).mean("fill_rate")
        assert fill_rate == pytest.approx(target, abs=(1 - target) * 0.6)
