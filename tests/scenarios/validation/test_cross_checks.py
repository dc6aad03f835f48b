import json
from pathlib import Path

import pytest

from tests.builders import (
    TWO_WHEEL_BOM,
    build_customer,
    build_demand,
    build_event,
    build_lane,
    build_line,
    build_offer,
    build_order,
    build_routing,
    build_rule,
    build_run,
    build_scenario,
    build_stock,
    build_transfer,
    get_load_problems,
)

RESERVATION = {"order": "o1", "item": "bike", "site": "shop", "quantity": 3}


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [
        ({"warmup": 10}, "must be less than `days` (10)"),
        ({"orders": [build_order(1), build_order(2)]}, "repeats an earlier row's id, item"),
        ({"orders": [build_order(1.5)]}, "unless item bike has `fractional: true`"),
        ({"orders": [build_order(1, shipped=2)]}, "at most `quantity`"),
        (
            {
                "customers": [build_customer(), build_customer("bob")],
                "orders": [build_order(1), build_order(1, item="oil", customer="bob")],
            },
            "'bob' must be ann",
        ),
        ({"bom": [*TWO_WHEEL_BOM, {"item": "wheel", "component": "bike"}]}, "bike needs wheel"),
        ({"bom": [{"item": "bike", "component": "bike"}]}, "bike needs bike"),
        ({"lanes": [build_lane("shop", "shop")]}, "must differ from the origin"),
        ({"offers": [build_offer(), build_offer(min_quantity=9, unit_cost=1, lead_time=2)]}, "a price break sets only"),
        (
            {"stock": [build_stock(1, holding_cost=1), build_stock(1, holding_cost=2)]},
            "2 differs from an earlier row's 1",
        ),
        ({"offers": [build_offer()], "rules": [build_rule("acne", order_up_to=5)]}, "did you mean 'acme'?"),
        ({"offers": [build_offer()], "rules": [build_rule()]}, "either `order_up_to` or `quantity`"),
        ({"offers": [build_offer()], "rules": [build_rule(quantity=5)]}, "needs a `reorder_point`"),
        ({"offers": [build_offer()], "rules": [build_rule(reorder_point=6, order_up_to=5)]}, "6 must not be above"),
        (
            {"lines": [build_line()], "routings": [build_routing()], "runs": [build_run(1, "wheel")]},
            "bench has no routing for wheel",
        ),
        ({"transfers": [build_transfer(1)]}, "no lane runs from depot to shop"),
        (
            {"orders": [build_order(5)], "stock": [build_stock(2)], "reservations": [RESERVATION]},
            "more than the stock at shop",
        ),
        (
            {"orders": [build_order(2)], "stock": [build_stock(5)], "reservations": [RESERVATION]},
            "at most 2 for this order line",
        ),
    ],
)
def test_load_rejects_inconsistent_rows(changes, expected_message):
    (problem,) = get_load_problems(build_scenario(**changes))
    assert expected_message in problem.message


@pytest.mark.parametrize("table", ["events", "risks"])
@pytest.mark.parametrize(
    ("row", "column", "expected_message"),
    [
        (build_event("acne", "closed", 1), "target", "did you mean 'acme'?"),
        (build_event("shop", "delay", 1, value=2), "target", "hits a supplier or mode"),
        (build_event("acme", "capacity", 1, value=0.5), "target", "give it a `weekly_capacity`"),
        (build_event("acme", "cost", 1, value=2), "target", "no `unit_cost`"),
        (build_event("ann", "demand", 1, value=2), "target", "no row in `demand`"),
        (build_event("acme", "closed", 1, item="wheel"), "item", "acme does not supply wheel"),
        (build_event("acme", "closed", 1, value=0.5), "value", "use the effect `capacity`"),
        (build_event("acme", "delay", 1), "value", "is required"),
        (build_event("acme", "delay", 1, value=1.5), "value", "whole number of days"),
        (build_event("shop", "loss", 1, value=30), "value", "a share from 0 to 1"),
        (build_event("acme", "closed", 10), "start", "after the last day, 9"),
        (build_event("shop", "loss", -1, value=1), "start", "lower `stock` instead"),
    ],
)
def test_load_rejects_invalid_or_ineffective_event(table, row, column, expected_message):
    (problem,) = get_load_problems(build_scenario(offers=[build_offer()], **{table: [row]}))
    assert (problem.table, problem.column) == (table, column)
    assert expected_message in problem.message


@pytest.mark.parametrize("command_name", ["check", "run"])
@pytest.mark.parametrize(
    ("bom_quantity", "tables", "expected_item"),
    [
        (1e6, {"orders": [build_order(1)]}, "oil"),
        (1e4, {"orders": [build_order(1e5)]}, "oil"),
        (1e5, {"forecast": [build_demand(20)]}, "oil"),
        (1, {"demand": [build_demand(1e12)]}, "bike"),
    ],
)
def test_gross_requirement_over_limit_is_input_error(command, command_name, bom_quantity, tables, expected_item):
    bom = [
        {"item": item, "component": component, "quantity": bom_quantity}
        for item, component in (("bike", "wheel"), ("wheel", "oil"))
    ]
    routings = [build_routing(0), build_routing(0, item="wheel")]
    scenario = build_scenario(
        bom=bom, lines=[build_line()], routings=routings, offers=[build_offer(item="oil")], **tables
    )
    Path("large.json").write_text(json.dumps(scenario))
    result = command(command_name, "large.json")
    assert result.status == 2
    assert f"units of {expected_item}" in result.err
    assert "the limit is 1,000,000,000,000" in result.err
