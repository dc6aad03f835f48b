import pytest

from supplylab.scenarios import load
from supplylab.sim.linked_items import find_linked_items
from tests.builders import (
    TWO_WHEEL_BOM,
    build_demand,
    build_lane,
    build_line,
    build_order,
    build_routing,
    build_rule,
    build_scenario,
    build_stock,
)
from tests.sim.helpers import start_session

SHARED_LINE = {"lines": [build_line()], "routings": [build_routing(), build_routing(item="oil")]}


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        ({"lanes": [build_lane()]}, "wheel"),
        ({"bom": TWO_WHEEL_BOM}, "wheel bike"),
        ({"bom": TWO_WHEEL_BOM, **SHARED_LINE}, "wheel bike oil"),
        ({"orders": [build_order(1, item="wheel"), build_order(1, item="oil"), build_order(1, "o2")]}, "wheel oil"),
        ({"lanes": [build_lane(capacity=5)]}, "wheel bike oil"),
        ({"lanes": [build_lane(shipment_cost=5)]}, "wheel bike oil"),
    ],
)
def test_find_linked_items_follows_shared_resources(tables, expected):
    assert find_linked_items("wheel", load(build_scenario(**tables))) == set(expected.split())


def test_projected_stock_includes_dependent_demand():
    session = start_session(
        **SHARED_LINE,
        bom=TWO_WHEEL_BOM,
        stock=[build_stock(20, "wheel"), build_stock(3)],
        demand=[build_demand(3)],
        rules=[build_rule("bench", order_up_to=3)],
    )
    assert [row["on_hand"] for row in session.call("get_projected_stock", item="wheel", days=3)] == [20, 14, 8]
