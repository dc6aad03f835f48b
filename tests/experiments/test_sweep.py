import pytest

import supplylab
from supplylab.errors import InputError
from supplylab.experiments.sweep import parse_input
from tests.builders import (
    build_customer,
    build_demand,
    build_scenario,
    build_stock,
)

NEWSVENDOR = build_scenario(
    days=1,
    items=[{"id": "bike", "holding_cost": 1}],
    customers=[build_customer(shortage_cost=3)],
    stock=[build_stock(0)],
    demand=[build_demand(10, days=1)],
)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("days=5,10,5", "5 10"),
        ("days=0..60", "0 10 20 30 40 50 60"),
        ("days=1..3", "1 2 3"),
        ("days=0..10/4", "0 4 8 10"),
        ("demand.daily*=0.8..1.4", "0.8 0.9 1 1.1 1.2 1.3 1.4"),
        ("demand.daily=gamma(5,1),7", "gamma(5,1) 7"),
    ],
)
def test_parse_input_expands_values(text, values):
    assert parse_input(text).values == values.split()


@pytest.mark.parametrize(
    "vary", ["days=5", "days=9..2", "days=1..9/0", "days=1..99999/1", "remove stock", ["days=1,2"] * 2, []]
)
def test_sweep_rejects_invalid_input(vary):
    with pytest.raises(InputError):
        supplylab.sweep(NEWSVENDOR, vary)


def test_sweep_curve_and_frontier_match_hand_calculation():
    report = supplylab.sweep(NEWSVENDOR, "stock.quantity=6..14/2", planner="current")
    rows = report.records()
    assert [(row["stock.quantity"], row["cost"]) for row in rows] == [(6, 12), (8, 6), (10, 0), (12, 2), (14, 4)]
    assert [point.values for point in report.frontier] == [("10",)]
    assert report.answer == ["The cheapest is stock.quantity=10: a cost of 0 and a fill rate of 100.0%."]


def test_sweep_of_two_inputs_is_grid():
    report = supplylab.sweep(NEWSVENDOR, ["stock.quantity=4,8", "demand.daily*=0.5,1"], planner="current")
    assert [row["fill_rate"] for row in report.records()] == [0.8, 0.4, 1, 0.8]
    assert list(report.charts) == ["heat-map", "frontier"]


def test_sweep_names_planner():
    report = supplylab.sweep(NEWSVENDOR, "stock.quantity=6,8")
    assert report.to_dict()["planner"] == "mrp"
    assert "under the planner mrp," in report.method_notes[0]
