import pytest

import supplylab
from tests.builders import (
    build_customer,
    build_event,
    build_lane,
    build_line,
    build_offer,
    build_order,
    build_routing,
    build_stock,
)
from tests.reports.shops import build_shop


@pytest.mark.parametrize(
    ("tool", "arguments", "expected_event"),
    [
        ("buy", {"supplier": "S10"}, "S10 closure"),
        ("buy", {"supplier": "S1"}, "S1 closure"),
        ("make", {"line": "L10", "by": 3}, "L10 closure"),
        ("move", {"origin": "depot", "destination": "shop", "by": 3}, "depot closure"),
        ("ship", {"order": "o1", "site": "depot"}, "depot closure"),
    ],
)
def test_refusal_is_attributed_only_to_event_on_its_target(tool, arguments, expected_event):
    scenario = build_shop(
        sites=[{"id": "shop"}, {"id": "depot"}],
        stock=[build_stock(5, site="depot")],
        offers=[build_offer(supplier="S1"), build_offer(supplier="S10")],
        lines=[build_line(id="L1"), build_line(id="L10")],
        routings=[build_routing(line="L1"), build_routing(line="L10")],
        lanes=[build_lane(), build_lane(destination="ann")],
        orders=[build_order(5, due=8)],
        customers=[build_customer(max_early=6)],
        rules=[],
        events=[
            build_event(name, "closed", 1, 5, name=f"{name} closure") for name in ("S1", "S10", "L1", "L10", "depot")
        ],
    )
    step = supplylab.Step(id="S1-L1", day=2, tool=tool, arguments={"item": "bike", "quantity": 5, **arguments})
    rows = supplylab.run(scenario, plan=supplylab.Plan(steps=[step], shipping_rule="booked_only")).records("events")
    assert [row["event"] for row in rows if row["hit"] == "steps refused"] == [expected_event]
