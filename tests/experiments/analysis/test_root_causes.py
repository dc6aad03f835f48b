import pytest

import supplylab
from supplylab import Plan, Step
from supplylab.experiments.analysis.causes import CauseKind, Fact
from tests.builders import (
    build_demand,
    build_line,
    build_offer,
    build_order,
    build_routing,
    build_rule,
    build_scenario,
    build_stock,
)
from tests.experiments.analysis.scenarios import CASES, build_named_event, build_plant
from tests.reports.shops import build_shop


@pytest.mark.parametrize(("scenario", "kind", "source"), CASES.values(), ids=CASES)
def test_diagnose_late_lines_attributes_all_units_to_known_cause(scenario, kind, source):
    causes = supplylab.explain(scenario, planner="current").records("causes")
    assert [(row["kind"], row["cause"], row["share"]) for row in causes] == [(kind, source, 1)]


def test_diagnose_late_lines_finds_refused_step():
    step = Step(id="s1", tool="buy", arguments={"supplier": "acme", "item": "bike", "site": "shop", "quantity": 5})
    scenario = build_scenario(offers=[build_offer(min_quantity=50)], orders=[build_order(5, due=5)])
    assert supplylab.explain(scenario, plan=Plan(steps=[step])).records()[0]["kind"] == "failed step"


def test_diagnose_late_lines_ignores_surge_of_other_item():
    items = [{"id": "bike"}, {"id": "wheel"}]
    tables = {
        "items": items,
        "demand": [build_demand(10), build_demand(1, item="wheel")],
        "rules": [build_rule(order_up_to=20)],
    }
    scenario = build_shop(
        **tables,
        stock=[build_stock(30), build_stock(99, "wheel")],
        events=build_named_event("wheel", "demand", 0, None, 2),
    )
    assert [row["kind"] for row in supplylab.explain(scenario, planner="current").records()] == ["under-ordered"]


@pytest.mark.parametrize("expires", [None, 2], ids=["left", "expired"])
def test_diagnose_late_lines_ignores_negligible_stock(expires):
    """The base for an order due on day 5 cannot arrive before day 9, whatever becomes of the last thousandth."""
    scenario = build_scenario(
        items=[{"id": name, "fractional": True} for name in ("oil", "base")],
        stock=[build_stock(0.001, "base", expires=expires)],
        bom=[{"item": "oil", "component": "base"}],
        offers=[build_offer(item="base", lead_time=9)],
        lines=[build_line()],
        routings=[build_routing(item="oil")],
        orders=[build_order(5, item="oil", due=5)],
    )
    buy = Step(id="s1", tool="buy", arguments={"supplier": "acme", "item": "base", "site": "shop", "quantity": 5})
    causes = supplylab.explain(scenario, plan=Plan(steps=[buy])).records("causes")
    assert [(row["kind"], row["cause"]) for row in causes] == [("lead time", "acme")]


def test_diagnose_late_lines_returns_typed_chain():
    outage = "add events[overseas, closed, 10, days=6, name=outage]"
    (line,) = supplylab.explain(build_plant(), "SO17", outage, planner="current").late_lines
    assert (line.cause.kind, line.cause.source, line.last_cause) == (CauseKind.EVENT, "outage", None)
    assert [finding[:4] for finding in line.cause.chain] == [
        (Fact.STOCKOUT, "shop", (0, 15), "bike"),
        (Fact.COMPONENT_SHORTAGE, "assembly", (3, 15), "wheel"),
        (Fact.PURCHASE_HELD, "outage", (3, 3), ""),
    ]
