"""The optimizer and the lower bound, against hand arithmetic, theory and the simulator."""

import json
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import highspy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import supplylab
from supplylab.agent.planners import auto
from supplylab.agent.planners.lower_bound import compute_lower_bound
from supplylab.agent.planners.optimizer import Optimizer, search
from supplylab.agent.planners.registry import create_planner
from supplylab.agent.planners.tuned import Tuned
from supplylab.agent.replication import build_initial_view, simulate_replication
from supplylab.sim.random_streams import RandomSampler
from tests.networks import generate_networks

SHOP = {
    "days": 12,
    "items": [{"id": "lamp", "holding_cost": 1}],
    "sites": [{"id": "shop"}],
    "customers": [{"id": "ann", "site": "shop", "late_cost": 30, "shortage_cost": 500, "max_early": 0}],
}
ACME = {"supplier": "acme", "item": "lamp", "site": "shop", "unit_cost": 10}
BENCH = {"lines": [{"id": "bench", "site": "shop", "hours": 8}]}
MAKE = {"item": "lamp", "line": "bench", "hours_per_unit": 1}
EXACT_PLANTS = ["calendars", "price_breaks", "steps", "crews", "lot_sizes", "overtime", "scrap", "weights"]


def build_orders(quantities):
    return [
        {"id": f"o{due}", "customer": "ann", "item": "lamp", "quantity": n, "due": due} for due, n in quantities.items()
    ]


@pytest.mark.parametrize(
    ("tables", "optimum"),
    [
        # Wagner and Whitin: one order for days 1 and 2, and one for day 6.
        ({"orders": build_orders({1: 10, 2: 10, 6: 10}), "offers": [ACME | {"order_cost": 25}]}, 300 + 2 * 25 + 10),
        # Two packs, and 3 units held for 10 days. Closing stock is valued at its cost.
        ({"orders": build_orders({2: 7}), "offers": [ACME | {"pack_size": 5}]}, 70 + 3 * 10),
        # Late by a day beats the faster supplier's premium of 40.
        (
            {
                "orders": build_orders({2: 1}),
                "offers": [ACME | {"lead_time": 3}, ACME | {"supplier": "b", "unit_cost": 50}],
            },
            10 + 30,
        ),
        # 20 units take three days: 4 are held for two days and 8 for one, on one setup that carries over.
        (BENCH | {"orders": build_orders({5: 20}), "routings": [MAKE | {"setup_cost": 100}]}, 100 + 4 * 2 + 8),
        # Each unit takes 1.5 days. The first starts on day 3, is finished on day 4, and is held for a day.
        (BENCH | {"orders": build_orders({5: 2}), "routings": [MAKE | {"hours_per_unit": 12}]}, 1),
        # Bought the day before the closure, and held for three days.
        (
            {
                "orders": build_orders({6: 5}),
                "offers": [ACME],
                "events": [{"target": "acme", "effect": "closed", "start": 4, "days": 5, "notice": 4}],
            },
            50 + 15,
        ),
    ],
)
def test_optimizer_and_lower_bound_equal_the_known_optimum(tables, optimum):
    result = supplylab.run(SHOP | tables, "optimizer", bound=True)
    assert result.mean("cost") == pytest.approx(optimum)
    assert optimum - 1 <= result.bounds[0] <= optimum + 1e-6
    assert "optimal" in result.notes[0]


@given(
    st.sampled_from([False, *([name] for name in EXACT_PLANTS)]).flatmap(
        lambda p: generate_networks(is_deterministic=True, plants=p)
    )
)
def test_optimizer_predicts_the_simulated_cost_when_deterministic(scenario):
    events = tuple(event for event in scenario.events if event.effect != "demand")
    days = max([scenario.days, *(row.due_day + 1 for row in scenario.orders)])  # the days that the prediction covers
    view = build_initial_view(scenario.model_copy(update={"demand": (), "events": events, "days": days}))
    optimizer = Optimizer()
    outcome = simulate_replication(view, optimizer.plan(view), RandomSampler()).outcome
    assert outcome.cost == pytest.approx(optimizer.predicted_cost, abs=0.01)
    assert not outcome.failed_steps


@settings(max_examples=settings().max_examples // 2)
@given(generate_networks() | generate_networks(plants=True))
def test_lower_bound_never_exceeds_the_cost_of_a_planner(scenario):
    bound = compute_lower_bound(scenario, RandomSampler())
    for planner in (*map(create_planner, ("current", "mrp", "optimizer")), Tuned(budget=3_000)):
        assert simulate_replication(scenario, planner, RandomSampler()).outcome.cost >= bound - 1e-4


def test_optimizer_prices_a_pooled_backlog_exactly():
    """Nothing comes before day 40, and then 4 a day. Each unit pays 30 for each day from its due day."""
    events = [{"target": "bench", "effect": "closed", "start": 0, "days": 40}]
    tables = BENCH | {"days": 60, "orders": build_orders({1: 5, 2: 3}), "routings": [MAKE | {"hours_per_unit": 2}]}
    tables |= {"events": events, "customers": [SHOP["customers"][0] | {"shortage_cost": 5_000}]}
    result = supplylab.run(SHOP | tables, "optimizer", bound=True)
    assert result.mean("cost") == result.bounds[0] == 30 * (4 * 40 + 4 * 41 - 5 * 1 - 3 * 2)


def test_optimizer_backtracks_from_a_setup_for_an_infeasible_lot():
    """Two shades justify a setup in the relaxation, but the minimum of 3 makes the run infeasible."""
    tables = BENCH | {
        "items": [*SHOP["items"], {"id": "shade"}],
        "bom": [{"item": "lamp", "component": "shade"}],
        "stock": [{"site": "shop", "item": "shade", "quantity": 2}],
        "routings": [MAKE | {"hours_per_unit": 2, "setup_cost": 1, "min_quantity": 3}],
        "offers": [ACME],
        "demand": [{"customer": "ann", "item": "lamp", "daily": 2}],
    }
    result = supplylab.run(SHOP | tables, "optimizer")
    assert not any("mrp" in note for note in result.notes)
    assert result.mean("cost") == 12 * 2 * 10


def build_workshop(days):
    """Return a scenario in which lamps and their shades share one line with spare capacity."""
    setup = {"setup_hours": 0.5, "setup_cost": 20, "unit_cost": 40}
    return (SHOP | BENCH) | {
        "days": days,
        "items": [{"id": id, "holding_cost": 0.5} for id in ("lamp", "shade", "cloth")],
        "bom": [{"item": "lamp", "component": "shade"}, {"item": "shade", "component": "cloth", "quantity": 2}],
        "routings": [MAKE | setup, MAKE | setup | {"item": "shade", "hours_per_unit": 0.5}],
        "offers": [ACME | {"item": "cloth", "order_cost": 30, "pack_size": 10}],
        "orders": build_orders({due: 6 + due % 7 for due in range(5, days, 4)}),
    }


def test_optimizer_rounds_a_program_with_too_many_binaries(monkeypatch):
    monkeypatch.setattr(search, "MAX_FAST_ROOT_COLUMNS", 0)  # as if it were large, which would take longer
    monkeypatch.setattr(search.Solver, "_search_tree", lambda *_, **__: pytest.fail("the tree search ran"))
    view, optimizer = build_initial_view(supplylab.load(build_workshop(48))), Optimizer()
    plan = optimizer.plan(view)
    assert simulate_replication(view, plan, RandomSampler()).outcome.costs.get("shortage", 0) == 0
    assert optimizer.gap < search.MAX_ACCEPTABLE_GAP
    assert f"would save at most {optimizer.gap:.2%} of the cost" in plan.note
    assert Optimizer().plan(view) == plan


def solve_with_zero_binaries(solver):
    """Stand in for a search that ends with every binary at 0."""
    bound = solver.solve_relaxation().bound
    solver._set_bounds(solver._binaries, 0, 0)
    return replace(solver.solve_relaxation(), bound=bound)


def test_optimizer_falls_back_to_rounding_after_a_poor_search(monkeypatch):
    best = supplylab.run(build_workshop(12), "optimizer").mean("cost")
    monkeypatch.setattr(search.Solver, "_search_tree", solve_with_zero_binaries)
    assert supplylab.run(build_workshop(12), "optimizer").mean("cost") < 1.05 * best


def test_auto_compares_a_plan_with_a_large_gap_against_mrp(monkeypatch):
    monkeypatch.setattr(search.Solver, "find_best_solution", lambda solver, _: solve_with_zero_binaries(solver))
    monkeypatch.setattr(auto, "MAX_DRY_RUN_WORK", 0)
    assert "chose mrp, as it had the lowest simulated cost" in supplylab.run(build_workshop(12)).notes[0]


def test_optimizer_tolerates_rounding_errors_in_large_quantities():
    tables = {
        "items": [{"id": "lamp", "holding_cost": 0.1}],
        "offers": [ACME | {"order_cost": 25e9, "lead_time": 2}],
        "demand": [{"customer": "ann", "item": "lamp", "daily": "gamma(3000000000, 1000000000)"}],
    }
    assert not supplylab.run(SHOP | tables, "optimizer", replications=1).notes


def test_optimizer_falls_back_to_mrp_and_reports_the_solver_error():
    """The order could need 10¹⁶ beads, and HiGHS takes no factor above 10¹⁵."""
    tables = BENCH | {
        "items": [*SHOP["items"], {"id": "bead"}],
        "bom": [{"item": "lamp", "component": "bead", "quantity": 1e7}],
        "routings": [MAKE],
        "offers": [ACME | {"item": "bead", "unit_cost": 0, "order_cost": 25}],
        "orders": build_orders({2: 1}),
    }
    scenario = supplylab.load(SHOP | tables)
    large_order = scenario.orders[0].model_copy(update={"quantity": 1e9})  # `load` would refuse this requirement
    scenario = scenario.model_copy(update={"orders": (large_order,)})
    assert "too large for it), so mrp planned" in supplylab.run(scenario, "optimizer").notes[0]


def test_lower_bound_uses_the_samples_of_each_replication(command):
    """With perfect information and no lead time, each day's demand is bought on that day, at no other cost."""
    scenario = SHOP | {"offers": [ACME], "demand": [{"customer": "ann", "item": "lamp", "daily": "poisson(4)"}]}
    supplylab.save(supplylab.load(scenario), "shop.yaml")
    runs = supplylab.run(scenario, "current", replications=3, seed=5)
    demand = [outcome.costs["shortage"] / 500 for outcome in runs.outcomes]
    printed = json.loads(command("bound", "shop.yaml", "--replications", 3, "--seed", 5, "--json").out)
    assert printed["bound"]["mean"] == pytest.approx(10 * sum(demand) / 3)


def get_first_purchase(**tables):
    forecast = [{"customer": "ann", "item": "lamp", "daily": "normal(100, 20)"}]
    scenario = SHOP | {"days": 60, "offers": [ACME], "forecast": forecast} | tables
    return sum(
        step.arguments["quantity"] for step in Optimizer().plan(build_initial_view(supplylab.load(scenario))).steps
    )


def test_optimizer_safety_stock_approximates_the_newsvendor_quantile():
    """Late cost 9 against holding 1 asks for the 90th percentile: 100 + 1.28 x 20."""
    assert get_first_purchase(customers=[SHOP["customers"][0] | {"late_cost": 9}]) == pytest.approx(125.6, abs=8)
    assert get_first_purchase(customers=[SHOP["customers"][0] | {"late_cost": 200}]) > 150


def test_optimizer_adds_stock_only_for_a_risk_within_its_horizon():
    def build_risks(start):
        return [{"target": "acme", "effect": "closed", "start": start, "days": 5, "probability": 0.5}]

    assert get_first_purchase(risks=build_risks(1)) > get_first_purchase() + 300
    assert get_first_purchase(risks=build_risks(50)) == get_first_purchase()


def test_optimizer_is_unaffected_by_an_earlier_two_thread_solve():
    def plan_after_two_thread_solve():
        highs = highspy.Highs()
        highs.silent()
        highs.setOptionValue("threads", 2)
        highs.run()
        return get_first_purchase(offers=offers)

    offers = [ACME | {"order_cost": 320}]
    with ThreadPoolExecutor(1) as thread:  # HiGHS keeps the count for as long as the thread lives
        assert thread.submit(plan_after_two_thread_solve).result() == get_first_purchase(offers=offers)


def test_optimizer_lot_approximates_the_eoq():
    forecast = [{"customer": "ann", "item": "lamp", "daily": 10}]
    lot = get_first_purchase(forecast=forecast, offers=[ACME | {"order_cost": 320}])
    assert lot == pytest.approx(math.sqrt(2 * 320 * 10 / 1), abs=10)


@pytest.mark.parametrize("planner", ["mrp", "optimizer", "tuned"])
def test_planners_correct_a_forecast_that_is_three_times_too_high(planner):
    def build_demand(daily):
        return [{"customer": "ann", "item": "lamp", "daily": daily}]

    scenario = SHOP | {
        "days": 100,
        "offers": [ACME | {"lead_time": 5}],
        "demand": build_demand(10),
        "forecast": build_demand(30),
    }
    stock_levels = [e.quantity for e in supplylab.run(scenario, planner).journal if e.kind == "holding" and e.day > 60]
    assert sum(stock_levels) / 40 < 30  # the uncorrected forecast would leave 20 a day for 6 days
