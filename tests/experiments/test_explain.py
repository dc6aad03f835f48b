import pytest

import supplylab
from supplylab.errors import InputError
from tests.builders import (
    build_order,
    build_rule,
    build_scenario,
    build_stock,
)
from tests.reports.shops import build_shop


def test_explain_defaults_to_planner_of_run_and_plan():
    scenario = build_shop(rules=[build_rule(order_up_to=15)])
    explanation = supplylab.explain(scenario)
    assert explanation.result.planner == supplylab.plan(scenario).planner
    assert explanation.result.journal == supplylab.run(scenario).journal
    assert explanation.answer == ["Nothing was late or lost."]


@pytest.mark.parametrize("placed", [-1, 15])
def test_explain_suggests_days_for_order_due_after_last_day(placed):
    scenario = build_scenario(days=10, stock=[build_stock(5)], orders=[build_order(5, placed=placed, due=20)])
    with pytest.raises(InputError, match="--set days=21"):
        supplylab.explain(scenario, "o1", planner="current")
    assert supplylab.explain(scenario, "o1", "days=21", planner="current").late_lines == []
