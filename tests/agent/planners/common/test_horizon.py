"""Planning past the last day, and for a stated safety stock."""

import pytest
from hypothesis import given, settings

import supplylab
from supplylab.agent.planners.lower_bound import compute_lower_bound
from supplylab.agent.planners.registry import create_planner
from supplylab.agent.replication import simulate_replication
from supplylab.scenarios import load
from supplylab.sim.random_streams import RandomSampler
from tests.builders import (
    build_customer,
    build_demand,
    build_offer,
    build_order,
    build_rule,
    build_scenario,
    build_stock,
)
from tests.networks import generate_networks

PLANNERS = ("mrp", "optimizer", "tuned", "auto")
FIRST_MONTH = 31


@pytest.fixture(autouse=True)
def limit_work(monkeypatch):
    monkeypatch.setattr("supplylab.agent.planners.tuned.WORK_BUDGET", 5_000)
    monkeypatch.setattr("supplylab.agent.planners.auto.MAX_DRY_RUN_WORK", 20_000)
    monkeypatch.setattr("supplylab.scenarios.scenario.RUN_OUT_DAYS", 10)


def build_shop(lead_time, on_hand, **tables):
    return build_scenario(
        **{
            "days": 30,
            "items": [{"id": "bike", "price": 120, "holding_cost": 0.04}, {"id": "wheel", "holding_cost": 0.01}],
            "customers": [build_customer(max_early=0, shortage_cost=200)],
            "stock": [build_stock(on_hand)],
            "offers": [build_offer(lead_time=lead_time, unit_cost=60)],
        }
        | tables
    )


def get_first_month(scenario, planner, days):
    """Return the journal of the first month. The planner's later decisions cannot change it, so it stops there."""

    class FirstMonthPlanner:
        def __init__(self):
            self.planner = create_planner(planner)

        def plan(self, view):
            return self.planner.plan(view) if view.today < FIRST_MONTH else supplylab.Plan(replan_on=())

    outcome = simulate_replication(
        scenario.model_copy(update={"days": days}), FirstMonthPlanner(), RandomSampler(), journal=True
    ).outcome
    return [entry for entry in outcome.entries if entry.day < FIRST_MONTH]


@pytest.mark.parametrize("planner", ["current", *PLANNERS])
@settings(max_examples=max(3, settings().max_examples // 8))
@given(scenario=generate_networks(ongoing=True) | generate_networks(plants=True, ongoing=True))
def test_first_month_of_an_ongoing_scenario_is_independent_of_days(planner, scenario):
    assert get_first_month(scenario, planner, 33) == get_first_month(scenario, planner, 365)


@pytest.mark.parametrize("planner", PLANNERS)
def test_first_month_is_unchanged_in_a_long_run(planner):
    scenario = load(build_shop(5, 60, demand=[build_demand("poisson(10)")]))
    first_month = get_first_month(scenario, planner, 60)
    assert any(entry.kind == "purchased" for entry in first_month)
    assert first_month == get_first_month(scenario, planner, 1000)


@pytest.mark.parametrize("planner", PLANNERS)
def test_purchases_continue_when_the_lead_time_passes_the_last_day(planner):
    """Stock covers days 0 to 39, so each of the 30 days buys for the day 40 later."""
    result = supplylab.run(build_shop(40, 400, demand=[build_demand(10)]), planner)
    assert result.scores["fill_rate"].mean == 1
    assert 300 <= result.costs["purchase"] / 60 <= 320


@pytest.mark.parametrize("planner", PLANNERS)
@pytest.mark.parametrize("lead_time", [29, 35], ids=["on time", "late"])
def test_planners_purchase_for_an_order_due_after_the_last_day(planner, lead_time):
    result = supplylab.run(build_shop(lead_time, 0, orders=[build_order(50, due=31)]), planner)
    assert result.costs["purchase"] == 50 * 60


@pytest.mark.parametrize("planner", ["mrp", "optimizer", "auto"])
def test_planners_skip_a_line_that_is_lost_on_the_last_day(planner):
    orders = [build_order(50, due=5), build_order(7, "o2", due=60)]
    result = supplylab.run(build_shop(40, 0, orders=orders), planner)
    assert (result.costs["purchase"], result.costs["shortage"]) == (7 * 60, 50 * 200)


@pytest.mark.parametrize("planner", PLANNERS)
@pytest.mark.parametrize("order_cost", [0, 50])
@pytest.mark.parametrize(
    "tables",
    [{"demand": [build_demand(10)]}, {"orders": [build_order(100, due=20)]}, {}],
    ids=["forecast", "order", "idle"],
)
def test_stated_safety_stock_is_held_once_supply_can_arrive(planner, order_cost, tables):
    offers = [build_offer(lead_time=5, unit_cost=60, order_cost=order_cost)]
    tables = tables | {
        "stock": [build_stock(80, safety_stock=200)],
        "offers": offers,
        "rules": [build_rule(order_up_to=70)],
    }
    result = supplylab.run(build_shop(5, 0, **tables), planner)
    assert result.daily_summaries[0].stock["bike"][5:].min() >= 200
    assert result.mean("closing_stock") <= 60 * 500
    assert result.outcomes[0].fill_rate in (1, None)


@settings(max_examples=settings().max_examples // 3)
@given(generate_networks(ongoing=True) | generate_networks(plants=True, ongoing=True))
def test_lower_bound_holds_in_an_ongoing_scenario(scenario):
    bound = compute_lower_bound(scenario, RandomSampler())
    for planner in ("current", "mrp", "optimizer"):
        assert simulate_replication(scenario, create_planner(planner), RandomSampler()).outcome.cost >= bound - 1e-4


def test_lower_bound_allows_backorders_to_ship_after_the_last_day():
    """The one unit is 1 day late and open at its standard cost. As a lost sale it would cost 200."""
    scenario = build_shop(1, 0, ongoing=True, days=1, orders=[build_order(1)], rules=[build_rule(order_up_to=0)])
    result = supplylab.run(scenario, "current", bound=True)
    assert result.mean("cost") == result.bounds[0] == 60 + 1


@pytest.mark.parametrize(
    ("forecast_days", "is_named"), [(10, False), (25, True), (30, True), (36, True), (None, False)]
)
def test_check_and_plan_name_an_item_whose_forecast_ends_near_the_last_day(command, forecast_days, is_named):
    rows = [build_demand(10, days=forecast_days), build_demand(1, item="wheel")]
    supplylab.save(load(build_shop(7, 100, demand=rows)), "shop.yaml")
    for arguments in (["check"], ["plan", "--planner", "mrp"]):
        output = command(*arguments, "shop.yaml")
        printed = " ".join((output.out + output.err).split())
        assert ("Planned to run out" in printed) is is_named
        assert (f"of the last day: bike (day {(forecast_days or 0) - 1})." in printed) is is_named


@pytest.mark.parametrize(
    ("tool", "arguments", "expected_levels"),
    [
        ("set_shipping_rule", {"rule": "earliest_due"}, [40]),
        ("get_rules", {}, [40]),
        ("set_rule", {"site": "shop", "item": "bike", "source": "acme", "order_up_to": 50}, [50]),
        ("drop_rule", {"site": "shop", "item": "bike"}, []),
    ],
)
def test_steps_before_today_change_only_the_rules_that_they_name(tool, arguments, expected_levels):
    scenario = build_shop(1, 0, today=5)
    plan = supplylab.Plan(
        rules=[build_rule(order_up_to=40)], steps=[{"id": "a", "day": 0, "tool": tool, "arguments": arguments}]
    )
    journal = supplylab.run(scenario, plan=plan).journal
    assert [entry.quantity for entry in journal if entry.kind == "purchased"] == expected_levels


@pytest.mark.parametrize(("lead_time", "is_named"), [(29, False), (30, True)])
def test_reports_name_an_item_whose_purchases_arrive_after_the_last_day(lead_time, is_named):
    scenario = build_shop(lead_time, 400, demand=[build_demand(10)])
    for notes in (supplylab.check(scenario).warnings, supplylab.run(scenario, "mrp").notes):
        assert ("after the last day: bike (30 days)" in " ".join(notes)) is is_named


@pytest.mark.parametrize("planner", ["mrp", "optimizer"])
def test_unforecast_order_due_after_the_last_day_is_planned(planner):
    """The order of day 27 is due on day 32, and the forecast does not mention it."""
    tables = {"demand": [build_demand(5, start=27, days=1, due_in=5)], "forecast": []}
    assert supplylab.run(build_shop(3, 0, **tables), planner).costs["purchase"] == 5 * 60
