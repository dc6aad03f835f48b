"""The MRP planner, on cases that are small enough to plan by hand."""

import pytest

import supplylab
from tests.builders import build_offer, build_order, build_scenario

ACME = {"supplier": "acme", "item": "lamp", "site": "shop", "unit_cost": 10}


def run_mrp(orders, /, **tables):
    scenario = {
        "days": 12,
        "items": [{"id": name, "holding_cost": 1} for name in ("lamp", "base", "screw")],
        "sites": [{"id": "shop"}, {"id": "plant"}],
        "customers": [{"id": "ann", "site": "shop", "late_cost": 30, "shortage_cost": 500, "max_early": 0}],
        "orders": [
            {"id": f"o{due}", "customer": "ann", "item": "lamp", "quantity": quantity, "due": due}
            for due, quantity in orders.items()
        ],
    }
    return supplylab.run(scenario | tables, "mrp", replications=1)


def list_entries(result, kind):
    return [(entry.day, entry.item, entry.quantity) for entry in result.journal if entry.kind == kind]


def test_mrp_nets_across_levels_and_sites_with_lead_time_offsets():
    result = run_mrp(
        {10: 5},
        stock=[{"site": "shop", "item": "lamp", "quantity": 1}, {"site": "plant", "item": "screw", "quantity": 2}],
        bom=[{"item": "lamp", "component": "base"}, {"item": "base", "component": "screw", "quantity": 3}],
        offers=[ACME | {"item": "screw", "site": "plant", "lead_time": 4}],
        lines=[{"id": "bench", "site": "plant", "hours": 8}],
        routings=[{"item": item, "line": "bench", "hours_per_unit": 1, "lead_time": 1} for item in ("lamp", "base")],
        lanes=[{"origin": "plant", "destination": "shop", "lead_time": 2}],
    )
    assert list_entries(result, "purchased") == [(2, "screw", 10)]
    assert list_entries(result, "made") == [(6, "base", 4), (7, "lamp", 4)]
    assert list_entries(result, "transferred") == [(8, "lamp", 4)]


@pytest.mark.parametrize(("order_cost", "expected_lots"), [(5, [10, 10]), (50, [20])])
def test_mrp_lot_size_trades_order_cost_against_holding_cost(order_cost, expected_lots):
    result = run_mrp({2: 10, 4: 10}, offers=[ACME | {"order_cost": order_cost}])
    assert [quantity for *_, quantity in list_entries(result, "purchased")] == expected_lots


def test_mrp_builds_ahead_of_finite_capacity():
    lines, routings = [{"id": "b", "site": "shop", "hours": 8}], [{"item": "lamp", "line": "b", "hours_per_unit": 2}]
    assert list_entries(run_mrp({5: 10}, lines=lines, routings=routings), "made") == [
        (3, "lamp", 2),
        (4, "lamp", 4),
        (5, "lamp", 4),
    ]


def test_mrp_expedites_only_when_the_regular_source_is_late():
    result = run_mrp({2: 3, 9: 7}, offers=[ACME | {"lead_time": 6}, ACME | {"supplier": "quick", "unit_cost": 15}])
    assert [(e.party, e.quantity) for e in result.journal if e.kind == "purchased"] == [("quick", 3), ("acme", 7)]


def test_mrp_consolidates_shipments_on_a_lane_with_a_fixed_cost():
    result = run_mrp(
        {4: 2, 6: 2},
        offers=[ACME],
        customers=[{"id": "ann", "late_cost": 30, "shortage_cost": 500}],
        lanes=[{"origin": "shop", "destination": "ann", "lead_time": 1, "shipment_cost": 100}],
    )
    assert (result.costs["transport"], result.scores["fill_rate"].mean) == (100, 1)


def test_mrp_replans_when_an_outage_is_announced():
    closure = {"target": "acme", "effect": "closed", "start": 5, "days": 6, "notice": 2}
    assert list_entries(run_mrp({8: 5}, offers=[ACME], events=[closure]), "purchased") == [(4, "lamp", 5)]


def test_mrp_safety_stock_increases_with_demand_variance():
    def get_first_purchase(daily):
        demand = [{"customer": "ann", "item": "lamp", "daily": daily}]
        return list_entries(run_mrp({}, offers=[ACME | {"lead_time": 2}], forecast=demand), "purchased")[0][2]

    assert get_first_purchase(20) < get_first_purchase("normal(20, 2)") < get_first_purchase("normal(20, 6)")


def test_mrp_step_cost_can_exceed_the_input_value_limit():
    scenario = build_scenario(
        offers=[build_offer(unit_cost=10**7)], orders=[build_order(10**6, due=3, shortage_cost=10**8)]
    )
    assert [step.estimated_cost for step in supplylab.run(scenario, "mrp").plan.steps] == [10**13]


BENCH = {"id": "bench", "site": "shop", "hours": 8}


@pytest.mark.parametrize(
    ("lines", "crew"),
    [
        ([BENCH], None),
        ([BENCH | {"hours": 4}, BENCH | {"id": "second", "hours": 4}], None),
        ([BENCH | {"hours": 4, "overtime_hours": 4, "overtime_cost": 1}], None),
        ([BENCH | {"hours": 24}], "fitters"),
    ],
    ids=["one line", "two lines", "overtime", "a crew"],
)
def test_mrp_reserves_hours_for_components_on_a_shared_line(lines, crew):
    """A lamp and its base take an hour each, so 8 hours a day make 4 lamps, and 40 take days 0 to 9."""
    terms = {"hours_per_unit": 1, "crew": crew}
    result = run_mrp(
        {0: 40},
        bom=[{"item": "lamp", "component": "base"}],
        lines=[*lines, BENCH | {"id": "fitters"}],
        routings=[{"item": item, "line": line["id"]} | terms for item in ("lamp", "base") for line in lines],
    )
    assert result.scores["delivered"].mean == 1
    assert 4.5 <= result.scores["lateness"].mean < 5.5  # within a day of the best


def test_mrp_reserves_no_component_hours_before_material_arrives():
    """Screws bought on day 0 come on day 20. Then 4 lamps a day make 40 by day 29."""
    result = run_mrp(
        {0: 40},
        days=40,
        bom=[{"item": "lamp", "component": "base"}, {"item": "base", "component": "screw"}],
        offers=[ACME | {"item": "screw", "lead_time": 20}],
        lines=[BENCH],
        routings=[{"item": item, "line": "bench", "hours_per_unit": 1} for item in ("lamp", "base")],
    )
    assert result.scores["lateness"].mean == 24.5


def test_mrp_reserves_no_hours_for_components_in_stock():
    result = run_mrp(
        {0: 16},
        stock=[{"site": "shop", "item": "base", "quantity": 12}],
        bom=[{"item": "lamp", "component": "base"}],
        lines=[BENCH],
        routings=[{"item": item, "line": "bench", "hours_per_unit": 1} for item in ("lamp", "base")],
    )
    assert result.scores["lateness"].mean == (6 * 1 + 2 * 2) / 16  # 8 on day 0, 6 on day 1 and 2 on day 2


def test_mrp_allocates_a_scarce_component_by_due_day_across_levels():
    """The last 10 screws make 4 bases for lamps due on day 2, and 6 of the 10 fans that are due on day 9."""
    result = run_mrp(
        {},
        items=[{"id": name, "holding_cost": 1} for name in ("lamp", "fan", "base", "screw")],
        orders=[build_order(4, "soon", item="lamp", due=2), build_order(10, "later", item="fan", due=9)],
        stock=[{"site": "shop", "item": "screw", "quantity": 10}],
        bom=[{"item": "lamp", "component": "base"}, *({"item": i, "component": "screw"} for i in ("base", "fan"))],
        lines=[BENCH | {"id": item} for item in ("lamp", "fan", "base")],
        routings=[{"item": item, "line": item, "hours_per_unit": 0.1} for item in ("lamp", "fan", "base")],
    )
    assert list_entries(result, "delivered") == [(2, "lamp", 4), (9, "fan", 6)]
