"""MRP on lines with setup times. Each line has 8 hours a day."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import supplylab

ITEMS = "lamp", "fan", "clock", "radio"
BENCH = {"id": "bench", "site": "plant", "hours": 8}


def run_plant(setup_hours, hours_per_unit, orders=(), lines=(BENCH,), crew=None, planner="mrp", **tables):
    terms = {"setup_hours": setup_hours, "hours_per_unit": hours_per_unit, "crew": crew}
    scenario = {
        "days": 60,
        "items": [{"id": item, "price": 100, "holding_cost": 0.1} for item in (*ITEMS, "base")],
        "sites": [{"id": "plant"}],
        "customers": [{"id": "ann", "site": "plant", "max_early": 0}],
        "lines": [*lines, BENCH | {"id": "fitters"}],
        "routings": [{"item": item, "line": line["id"]} | terms for item in (*ITEMS, "base") for line in lines],
        "orders": [
            {"id": number, "customer": "ann", "item": item, "quantity": quantity, "due": due}
            for number, (item, quantity, due) in enumerate(orders)
        ],
    }
    return supplylab.run(scenario | tables, planner, replications=1)


def sum_quantities(result, kind, item):
    return sum(entry.quantity for entry in result.journal if entry.kind == kind and entry.item == item)


def list_setups(result):
    return [(entry.day, entry.item) for entry in result.journal if entry.kind == "setup"]


def build_demand_tables(days_of_cover, daily=5, items=ITEMS):
    return {
        "demand": [{"customer": "ann", "item": item, "daily": daily} for item in items],
        "stock": [{"site": "plant", "item": item, "quantity": 5 * days_of_cover} for item in items],
    }


@pytest.mark.parametrize(
    ("lines", "crew"),
    [
        ([BENCH], None),
        ([BENCH | {"hours": 24}], "fitters"),
        ([BENCH | {"overtime_hours": 2, "overtime_cost": 50}], None),
    ],
    ids=["one line", "a crew", "overtime"],
)
def test_mrp_run_lengths_leave_capacity_for_demand(lines, crew):
    """Demand takes 5 hours a day. Setting up for each item daily would take 8 more, and every third day 2.7."""
    result = run_plant(2, 0.25, lines=lines, crew=crew, **build_demand_tables(days_of_cover=10))
    assert result.mean("fill_rate") == 1
    assert len(list_setups(result)) <= 60 * 3 / 2


def test_auto_plans_long_runs():
    assert (
        run_plant(2, 0.25, planner="auto", **build_demand_tables(days_of_cover=10, daily="poisson(5)")).mean(
            "fill_rate"
        )
        > 0.98
    )


def test_auto_notes_the_mrp_fallback_for_a_large_order_book():
    orders = [(item, 15, due) for item in ITEMS for due in range(15, 60, 3)]
    result = run_plant(2, 0.25, orders, planner="auto")
    assert result.mean("fill_rate") == 1
    assert "so mrp plans whenever" in result.notes[0]


def test_mrp_clears_the_backlog_after_a_closure():
    """A stop of 10 days leaves 50 hours of work, and 3 a day are free."""
    closure = {"target": "bench", "effect": "closed", "start": 5, "days": 10}
    assert run_plant(2, 0.25, events=[closure], **build_demand_tables(days_of_cover=5)).mean("delivered") > 0.99


def test_mrp_clears_the_backlog_on_a_line_shared_with_components():
    """Demand takes 6 hours a day, so setting up for the three items daily would leave time for a third of it."""
    bom = [{"item": item, "component": "base"} for item in ITEMS[:2]]
    assert run_plant(2, 0.3, bom=bom, **build_demand_tables(days_of_cover=1, items=ITEMS[:2])).mean("delivered") > 0.9


def test_mrp_multi_day_run_has_one_setup():
    """Days 0 to 5 have 48 hours."""
    result = run_plant(4, 1, [("lamp", 44, 5)])
    assert (result.mean("fill_rate"), list_setups(result)) == (1, [(0, "lamp")])


def test_mrp_run_rounds_daily_output_to_whole_units():
    """A day makes 2 units of 3 hours, not 2.7."""
    assert run_plant(2, 3, [("lamp", 16, 20)]).mean("fill_rate") == 1


def test_mrp_sequences_runs_by_due_day():
    """Days 0 to 5 have 48 hours, and the two take 16 and 32."""
    result = run_plant(2, 1, [("lamp", 14, 3), ("fan", 30, 5)])
    assert (result.mean("fill_rate"), list_setups(result)) == (1, [(0, "lamp"), (2, "fan")])


def test_mrp_does_not_duplicate_a_run_during_a_multi_day_setup():
    result = run_plant(10, 1, [("lamp", 70, 12), ("fan", 70, 24)])
    assert result.mean("fill_rate") == 1
    assert [sum_quantities(result, "run_queued", item) for item in ITEMS[:2]] == [70, 70]


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.sampled_from(ITEMS), st.integers(1, 30), st.integers(0, 20)), min_size=1, max_size=5),
    st.sampled_from([0.5, 2, 7, 12]),
    st.sampled_from([0.1, 0.7, 1]),
)
def test_mrp_with_spare_capacity_makes_exactly_the_ordered_quantity(orders, setup_hours, hours_per_unit):
    result = run_plant(setup_hours, hours_per_unit, orders)
    assert result.mean("delivered") == 1
    assert sum(sum_quantities(result, "made", item) for item in ITEMS) == sum(quantity for _, quantity, _ in orders)
