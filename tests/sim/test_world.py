import cProfile
import gc
import weakref

import pytest

from benchmarks.waits import SHOP, build_backlog_cases
from supplylab import load
from supplylab.sim.random_streams import RandomSampler
from supplylab.sim.world import World
from tests.builders import (
    TWO_WHEEL_BOM,
    build_demand,
    build_event,
    build_inbound,
    build_lane,
    build_line,
    build_offer,
    build_order,
    build_routing,
    build_rule,
    build_scenario,
    build_stock,
)
from tests.sim.helpers import get_journal_rows, simulate_scenario, start_session


@pytest.mark.parametrize("case", build_backlog_cases(1))
def test_call_count_grows_linearly_with_days_and_queue_length(case):
    def count_calls(days):
        world = World(load({"days": days} | SHOP | build_backlog_cases(days)[case]), RandomSampler(), journal=True)
        with cProfile.Profile() as profile:
            world.run_simulation()
        return sum(entry.callcount for entry in profile.getstats())

    assert count_calls(224) < 4.4 * count_calls(56)


def test_phases_run_in_order():
    session = start_session(
        days=1,
        events=[build_event("depot", "closed", 0)],
        inbound=[build_inbound(2, 0, item="wheel")],
        bom=TWO_WHEEL_BOM,
        lines=[build_line()],
        routings=[build_routing()],
        offers=[build_offer(item="oil", lead_time=5)],
        rules=[build_rule(item="oil", order_up_to=1)],
        demand=[build_demand(2, days=1)],
    )
    session.call("make", item="bike", quantity=1)
    phases = [
        ["event_began"],
        ["received"],
        ["run_queued", "purchased"],
        ["consumed", "made", "received"],
        ["order_placed"],
        ["shipped", "delivered"],
        ["backlog", "lost"],
    ]
    kinds = [entry.kind for entry in session.finish().journal if entry.kind not in ("opening_inbound", "stock_change")]
    assert kinds == [kind for phase in phases for kind in phase]


def test_shipment_arrives_after_its_lead_time_and_serves_that_day():
    outcome = simulate_scenario(
        offers=[build_offer(lead_time=3)], rules=[build_rule(order_up_to=4)], orders=[build_order(4, placed=3)]
    )
    assert get_journal_rows(outcome, "received")[0] == (3, 4)
    assert outcome.fill_rate == 1


def test_rules_see_an_order_on_the_next_day():
    outcome = simulate_scenario(
        offers=[build_offer()], rules=[build_rule(order_up_to=0)], orders=[build_order(4, placed=3)]
    )
    assert get_journal_rows(outcome, "purchased") == get_journal_rows(outcome, "shipped") == [(4, 4)]


def test_chain_without_lead_times_completes_in_one_day():
    outcome = simulate_scenario(
        offers=[build_offer(item="wheel", site="depot")],
        lanes=[build_lane()],
        bom=TWO_WHEEL_BOM,
        lines=[build_line()],
        routings=[build_routing()],
        rules=[
            build_rule(item="wheel", site="depot", order_up_to=0),
            build_rule("depot", item="wheel", order_up_to=0),
            build_rule("bench", order_up_to=0),
        ],
        orders=[build_order(3)],
    )
    assert get_journal_rows(outcome, "purchased") == [(0, 6)]
    assert get_journal_rows(outcome, "delivered") == [(0, 3)]


def test_fractional_quantities_are_exact():
    outcome = simulate_scenario(days=3, stock=[build_stock(0.3, "oil")], demand=[build_demand(0.1, item="oil")])
    assert (outcome.fill_rate, outcome.otif) == (1, 1)


def test_one_garbage_collection_frees_a_world():
    """Otherwise memory would grow with the replications."""
    world = World(load(build_scenario(stock=[build_stock(5)], demand=[build_demand(1)])), RandomSampler(0))
    world.run_simulation()
    network_reference = weakref.ref(world.network)
    del world
    gc.collect()
    assert network_reference() is None
