"""Invariants that hold on any network, under every planner."""

from collections import Counter
from operator import attrgetter

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import supplylab
from supplylab.agent.plan_executor import PlanExecutor, build_replay_source
from supplylab.agent.planners.registry import create_planner
from supplylab.agent.replication import simulate_replication
from supplylab.sim.events import Timeline
from supplylab.sim.random_streams import RandomSampler
from supplylab.sim.view import build_view
from supplylab.sim.world import World
from tests.networks import generate_networks

EXAMPLE_FRACTIONS = {"current": 1, "mrp": 1, "optimizer": 0.4, "tuned": 0.3, "auto": 0.2}  # fewer if slower
ON_HAND_SIGNS = {
    "opening_stock": 1,
    "received": 1,
    "consumed": -1,
    "transferred": -1,
    "shipped": -1,
    "destroyed": -1,
    "expired": -1,
}


@pytest.fixture(autouse=True)
def limit_search_effort(monkeypatch):
    monkeypatch.setattr("supplylab.agent.planners.tuned.WORK_BUDGET", 2_000)
    monkeypatch.setattr("supplylab.agent.planners.auto.MAX_DRY_RUN_WORK", 100_000)
    monkeypatch.setattr("supplylab.scenarios.scenario.RUN_OUT_DAYS", 20)


def for_each_planner(**strategies):
    """Run the decorated property for each planner, with arguments drawn from `strategies`."""

    def decorate_test(check):
        @pytest.mark.parametrize("planner", EXAMPLE_FRACTIONS)
        def test(planner, tmp_path):
            examples = settings(max_examples=round(settings().max_examples * EXAMPLE_FRACTIONS[planner]))
            examples(given(**strategies)(check))(planner=planner, directory=tmp_path)

        return test

    return decorate_test


def simulate_with_journal(scenario, planner):
    return simulate_replication(scenario, create_planner(planner), RandomSampler(), journal=True)


def check_stock_follows_the_journal(journal, last_day):
    """Assert that end-of-day stock equals receipts minus issues in `journal`, and that stock is never negative."""
    stock, stocked_by_day = Counter(), {}
    for entry in journal:
        site_item = entry.site, entry.item
        stock[site_item] = round(stock[site_item] + ON_HAND_SIGNS.get(entry.kind, 0) * entry.quantity, 6)
        assert stock[site_item] >= 0
        if entry.kind == "holding" and not entry.note:
            assert entry.quantity == stock[site_item]
            stocked_by_day.setdefault(entry.day, set()).add(site_item)
    assert set(+stock) == stocked_by_day.get(last_day, set())


def check_open_quantities_are_non_negative(journal):
    """Assert that no more is received than was sent, and no more is shipped or lost than was ordered."""
    in_transit, open_quantity = Counter(), Counter()
    for entry in journal:
        sign = {"opening_inbound": 1, "purchased": 1, "made": 1, "transferred": 1, "received": -1}.get(entry.kind, 0)
        in_transit[entry.number, entry.item] += (sign - (entry.kind == "scrapped")) * entry.quantity
        order_sign = {"order_placed": 1, "shipped": -1, "lost": -1}.get(entry.kind, 0)
        open_quantity[entry.order, entry.item] += order_sign * entry.quantity
        assert min(in_transit[entry.number, entry.item], open_quantity[entry.order, entry.item]) > -1e-9


@for_each_planner(scenario=generate_networks() | generate_networks(plants=True) | generate_networks(ongoing=True))
def test_run_conserves_units_sums_costs_and_replays_saved_plan(planner, scenario, directory):
    result = simulate_with_journal(scenario, planner)
    journal = result.outcome.journal
    check_stock_follows_the_journal(journal, scenario.today + len(result.outcome.stock_history.entry_offsets) - 1)
    check_open_quantities_are_non_negative(journal)
    for kind, cost in result.outcome.costs.items():
        assert sum(entry.cost for entry in journal if entry.cost_kind == kind) == pytest.approx(cost, abs=1e-5)
    assert sum(entry.cost for entry in journal) == pytest.approx(result.outcome.cost, abs=1e-5)

    supplylab.save_plan(result.plan, path := directory / "plan.yaml")
    assert supplylab.run(scenario, plan=path, replications=1).journal == journal
    unjournaled = supplylab.run(scenario, plan=path, replications=1, journal=False).outcomes[0]
    assert (unjournaled.cost, unjournaled.fill_rate) == (pytest.approx(result.outcome.cost), result.outcome.fill_rate)


@for_each_planner(
    scenario=generate_networks(is_deterministic=True)
    | generate_networks(is_deterministic=True, plants=True)
    | generate_networks(is_deterministic=True, ongoing=True),
    fraction=st.floats(0, 0.99),
)
def test_run_resumed_from_view_writes_same_journal(planner, scenario, fraction, directory):
    full_run, day = simulate_with_journal(scenario, planner), int(fraction * scenario.days)
    world = World(scenario, RandomSampler(), journal=True)
    world.replan_trigger.set_callback(PlanExecutor(world, build_replay_source(full_run.plan)).make_decision)
    world.run_to(day)
    elapsed_row_count = count_journal_rows(world)
    supplylab.save(build_view(world), path := directory / "view.yaml")

    resumed = World(supplylab.load(path), RandomSampler(), journal=True)
    resumed.run_to(day)
    opening_row_count = count_journal_rows(resumed)
    executor = PlanExecutor(resumed, build_replay_source(full_run.plan))
    remaining = resumed.run_simulation(executor.make_decision).journal[opening_row_count:]
    assert drop_stock_change(remaining) == drop_stock_change(full_run.outcome.journal[elapsed_row_count:])


def count_journal_rows(world):
    return len(list(world.stock_counter.stock_history.iter_journal(world.ledger.entries)))


def drop_stock_change(journal):
    return [entry for entry in journal if entry.kind != "stock_change"]


@for_each_planner(scenario=generate_networks() | generate_networks(plants=True))
def test_event_has_no_effect_before_announcement(planner, scenario, directory):
    events = [event for event in Timeline(scenario, RandomSampler()).scheduled_events if event.announcement_day > 0]
    assume(events)
    last = max(events, key=lambda event: event.announcement_day)
    risks = tuple(row for row in scenario.events if row.probability) if scenario.risks is None else scenario.risks
    with_event = scenario.model_copy(update={"risks": risks})
    without_event = with_event.model_copy(update={"events": tuple(row for row in with_event.events if row != last.row)})
    actual, expected = (
        [e for e in simulate_with_journal(s, planner).outcome.journal if e.day < last.announcement_day]
        for s in (with_event, without_event)
    )
    assert actual == expected


@pytest.mark.parametrize("planner", EXAMPLE_FRACTIONS)
def test_run_results_do_not_depend_on_process_count(planner):
    scenario = {"extends": "e-bikes", "days": 10}
    serial, parallel = (supplylab.run(scenario, planner, replications=3, jobs=jobs) for jobs in (1, 2))
    get_scores = attrgetter("costs", "fill_rate", "otif", "lateness", "journal")
    assert list(map(get_scores, serial.outcomes)) == list(map(get_scores, parallel.outcomes))
    assert serial.plan == parallel.plan
    assert len({outcome.cost for outcome in serial.outcomes}) == 3
