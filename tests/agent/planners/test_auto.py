"""Planner selection by `auto`."""

import pytest
from hypothesis import given, settings

import supplylab
from supplylab import Plan, Rule
from supplylab.agent.planners.auto import Auto
from supplylab.scenarios import list_bundled
from supplylab.sim.scores import estimate_score_change
from tests.agent.planners.shops import ACME, build_shop
from tests.networks import generate_networks


def test_auto_notes_the_selected_planner_and_the_reason():
    assert supplylab.run("smart-home-hub").notes[0].startswith("auto chose optimizer, as ")


def test_auto_replans_for_an_unannounced_event_after_selecting_rules():
    offers = [ACME | {"lead_time": 1}, ACME | {"supplier": "premium", "lead_time": 1, "unit_cost": 3}]
    outage = {"events": [{"target": "acme", "effect": "closed", "start": 100, "days": 10}]}
    result = supplylab.run(build_shop(offers, 5, 600) | outage)
    assert "Tuned rules take over on day 31" in result.notes[0]
    assert {e.day // 15 for e in result.journal if e.kind == "purchased" and e.party == "premium"} <= {6, 7}
    assert result.scores["fill_rate"].mean > 0.99


@settings(max_examples=settings().max_examples // 4)
@given(generate_networks(is_deterministic=True))
def test_auto_is_not_significantly_costlier_than_current_or_mrp(scenario):
    random_demand = [
        row.model_dump(exclude_unset=True) | {"daily": f"gamma({row.daily}, 2)"} for row in scenario.demand
    ]
    scenario = {"extends": scenario, "demand": random_demand}
    auto, *others = (
        supplylab.run(scenario, p, replications=6, journal=False, jobs=1) for p in (Auto, "current", "mrp")
    )
    for other in others:
        assert estimate_score_change("cost", other.outcomes, auto.outcomes).low <= 0.02 * abs(other.mean("cost")) + 1e-6


def plan_overbuying(view):
    """Plan to hold half a year of total demand of every item, from every source."""
    level = 180 * sum(row.daily.mean for row in view.demand) + 3 * sum(order.quantity for order in view.orders)
    rules = [Rule(site=offer.site, item=offer.item, source=offer.supplier, order_up_to=level) for offer in view.offers]
    rules += [
        Rule(site=line.site, item=r.item, source=r.line, order_up_to=level)
        for line in view.lines
        for r in view.routings
        if r.line == line.id
    ]
    return Plan(rules=[*{rule.key: rule for rule in (*view.rules, *rules)}.values()], replan_on=())


@pytest.mark.parametrize("name", list_bundled())
def test_auto_is_cheaper_than_an_empty_plan_and_overbuying(name):
    auto, nothing, everything = (
        supplylab.run(name, p, replications=1) for p in ("auto", lambda _: Plan(), plan_overbuying)
    )
    assert auto.mean("cost") < min(nothing.mean("cost"), everything.mean("cost"))
    assert auto.scenario.is_ongoing == bool(auto.scenario.demand)
    if auto.scenario.is_ongoing:
        assert auto.mean("closing_stock") > auto.mean("opening_stock") / 2
