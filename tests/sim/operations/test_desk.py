"""The order desk's operations, which change customer orders."""

import pytest

from supplylab.agent.session import SESSION_TOOLS
from supplylab.agent.tools import ToolContext
from supplylab.scenarios import load
from supplylab.sim.operations.arguments import Refusal
from supplylab.sim.operations.desk import DeskOperations, ForbiddenChange
from supplylab.sim.order_history import build_order_records, project_last_arrivals
from supplylab.sim.random_streams import RandomSampler
from supplylab.sim.view import build_view
from supplylab.sim.world import World
from supplylab.utils.quantities import to_units
from tests.builders import (
    build_customer,
    build_demand,
    build_event,
    build_inbound,
    build_lane,
    build_order,
    build_scenario,
    build_stock,
)


def start_desk(day, **tables):
    world = World(load(build_scenario(**tables)), RandomSampler(), journal=True)
    world.run_to(day)
    return world, DeskOperations(world)


def project_arrival(world, id="o1"):
    return project_last_arrivals(world, [build_order_records(world)[id]])[id, "bike"]


def test_cancel_order_removes_units_from_service_scores():
    # Of o1's 10, 4 ship on time and 6 are cancelled. o2 is cancelled whole. o3's 4 are lost after 4 days.
    orders = [build_order(10, due=1), build_order(5, "o2", due=3), build_order(4, "o3", due=5)]
    world, desk = start_desk(2, stock=[build_stock(4)], orders=orders)
    desk.cancel_order("o1")
    desk.cancel_order("o2")
    outcome = world.run_simulation()
    assert (outcome.fill_rate, outcome.otif, outcome.delivered, outcome.lateness) == (4 / 8, 1 / 2, 4 / 8, 16 / 8)
    assert outcome.cost == 4 * 50 + 4 * 4


def test_cancel_order_keeps_order_due_while_a_line_is_pending():
    world, desk = start_desk(1, orders=[build_order(2, due=5), build_order(1, item="wheel", placed=3, due=5)])
    desk.cancel_order("o1")
    assert (world.run_simulation().otif, world.ledger.orders_due) == (0, 1)


def test_set_quantity_counts_increase_as_due():
    world, desk = start_desk(0, stock=[build_stock(6)], orders=[build_order(4, due=3)])
    desk.set_quantity("o1", "bike", 8)
    assert world.run_simulation().fill_rate == 6 / 8


def test_set_due_moves_due_day_and_backorder_limit():
    tables = {
        "customers": [build_customer(patience=1)],
        "inbound": [build_inbound(5, 6)],
        "orders": [build_order(5, due=2)],
    }
    world, desk = start_desk(1, **tables)
    assert project_arrival(world) is None  # it would be lost on day 3
    desk.set_due("o1", 6)
    outcome = world.run_simulation()
    assert (outcome.fill_rate, outcome.cost) == (1, 0)


def test_set_due_into_scored_period_counts_the_order():
    world, desk = start_desk(1, stock=[build_stock(5)], orders=[build_order(5, due=30)])
    desk.set_due("o1", 4)
    assert (world.run_simulation().otif, to_units(world.ledger.units_due)) == (1, 5)


def test_set_due_refuses_infeasible_day_and_changes_nothing():
    lanes = [build_lane("shop", "ann", lead_time=2)]
    world, desk = start_desk(
        1,
        customers=[build_customer(site=None)],
        lanes=lanes,
        inbound=[build_inbound(5, 4)],
        orders=[build_order(5, due=9)],
    )
    view_before = build_view(world)
    with pytest.raises(Refusal, match="cannot arrive by day 5; the earliest is day 6"):
        desk.set_due("o1", 5)
    assert build_view(world) == view_before


def test_projected_arrival_includes_forecast_but_not_unannounced_events():
    # Each day's 2 bikes go to bob, whose orders end on day 3. Then ann's 4 take days 4 and 5.
    world, _ = start_desk(
        0,
        customers=[build_customer(priority=2), build_customer("bob")],
        demand=[build_demand(2, customer="bob", days=4)],
        inbound=[build_inbound(2, day) for day in range(8)],
        orders=[build_order(4)],
        events=[build_event("shop", "closed", 3, 4)],
    )
    assert project_arrival(world) == 5


def test_cancel_order_releases_reservations_and_bookings():
    world, desk = start_desk(0, stock=[build_stock(5)], orders=[build_order(5, due=5), build_order(5, "o2", due=5)])
    ToolContext(world).reserve("o1")
    ToolContext(world).ship("o1", day=3)
    desk.cancel_order("o1")
    assert list(world.order_book.list_bookings()) == []
    assert (world.order_book.reservations, world.run_simulation().fill_rate) == ({}, 1)


def test_cancel_order_releases_rest_of_ship_complete_order():
    orders = [build_order(2, due=2), build_order(1, item="wheel", due=2)]
    world, desk = start_desk(2, customers=[build_customer(partial=False)], stock=[build_stock(2)], orders=orders)
    desk.cancel_order("o1", "wheel")
    assert world.run_simulation().otif == 1


def test_credit_order_is_allowed_once_up_to_order_value():
    world, desk = start_desk(1, items=[{"id": "bike", "price": 10}], stock=[build_stock(5)], orders=[build_order(5)])
    with pytest.raises(ForbiddenChange, match="worth only 50"):
        desk.credit_order("o1", 50.01)
    desk.credit_order("o1", 12.5)
    with pytest.raises(ForbiddenChange, match="already"):
        desk.credit_order("o1", 1)
    outcome = world.run_simulation()
    assert (outcome.costs["credits"], outcome.cost) == (12.5, 12.5)


def test_desk_cannot_change_units_shipped_before_start():
    world, desk = start_desk(0, orders=[build_order(5, shipped=3, due=4), build_order(2, "o2", shipped=2)])
    for change in (
        lambda: desk.set_quantity("o1", "bike", 2),
        lambda: desk.cancel_order("o2"),
        lambda: desk.set_due("o1", 6),
    ):
        with pytest.raises(ForbiddenChange):
            change()
    assert [record.status for record in build_order_records(world).values()] == ["part_shipped", "delivered"]


def test_planners_have_no_desk_operations_or_passcodes():
    functions = {tool.function for tool in SESSION_TOOLS.values()}
    assert functions.isdisjoint(value for value in vars(DeskOperations).values() if callable(value))
    world, _ = start_desk(0, customers=[build_customer(passcode="s3cret")])
    assert "s3cret" not in build_view(world).model_dump_json()
