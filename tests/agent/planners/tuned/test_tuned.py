"""Tuned reorder rules, against published optima."""

import json

import pytest

import supplylab
from supplylab import Plan, Rule
from supplylab.agent.planners.tuned import Tuned
from supplylab.agent.replication import build_initial_view
from tests.agent.planners.shops import ACME, build_shop


def tune_rules(scenario):
    rules = Tuned(budget=400_000).plan(build_initial_view(supplylab.load(scenario))).rules
    result = supplylab.run(scenario, plan=Plan(rules=rules), replications=20, journal=False)
    return rules, result.mean("cost") / scenario["days"]


def test_tuned_approximates_the_zheng_federgruen_optimum():
    [rule], daily = tune_rules(build_shop([ACME | {"order_cost": 64}], "poisson(10)"))
    assert daily < 1.03 * 35.022
    assert rule.reorder_point == pytest.approx(6, abs=3)


def test_tuned_caps_orders_under_lost_sales():
    """Zipkin's optimum is 4.73 a day, and the best base stock costs 5.20."""
    [rule], daily = tune_rules(
        build_shop([ACME | {"lead_time": 4}], "poisson(5)", late_cost=0, shortage_cost=4, patience=0)
    )
    assert rule.max_order
    assert daily < 5.05


def test_tuned_adds_an_expedited_rule_for_a_faster_supplier():
    offers = [ACME | {"lead_time": 8}, ACME | {"supplier": "quick", "unit_cost": 2}]
    (expedited, regular), daily = tune_rules(build_shop(offers, "uniform(0, 4)", 300, late_cost=19))
    assert (expedited.source, expedited.horizon, regular.source) == ("quick", 0, "acme")
    assert daily < tune_rules(build_shop(offers[:1], "uniform(0, 4)", 300, late_cost=19))[1]


def test_tuned_keeps_a_fixed_order_quantity():
    scenario = build_shop([ACME | {"order_cost": 64}], 8, 200)
    [rule], _ = tune_rules(
        scenario | {"rules": [Rule(site="shop", item="A", source="acme", reorder_point=50, quantity=90)]}
    )
    assert rule.quantity == pytest.approx(32, abs=8)


def test_tune_command_prints_valid_scenario_rules(command):
    scenario = build_shop([ACME | {"lead_time": 2}], 5, 20)
    supplylab.save(supplylab.load(scenario), "shop.yaml")
    printed = json.loads(command("tune", "shop.yaml", "--json").out)
    rerun = supplylab.run(scenario | {"rules": printed["rules"]}, "current")
    before, after = printed["scores"]
    assert rerun.mean("cost") == after["cost"] < before["cost"]
