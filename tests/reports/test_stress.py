import supplylab
from tests.builders import (
    TWO_WHEEL_BOM,
    build_demand,
    build_line,
    build_offer,
    build_routing,
    build_rule,
    build_scenario,
    build_stock,
)
from tests.reports.shops import build_shop


def test_answer_names_weakest_supplier_and_line_after_only_site():
    # Nothing is replenished: 30 bikes last days 0 to 2, and the line turns 40 wheels into bikes for days 3 and 4.
    production = {
        "bom": TWO_WHEEL_BOM,
        "lines": [build_line(hours=10)],
        "routings": [build_routing()],
        "offers": [build_offer(item="wheel")],
    }
    rules = [build_rule("bench", order_up_to=30), build_rule(item="wheel", order_up_to=40)]
    base = build_scenario(
        **production, rules=rules, stock=[build_stock(30), build_stock(40, "wheel")], demand=[build_demand(10)]
    )
    assert supplylab.stress(base, days=2).answer[:3] == [
        "The weakest point is the site shop: without it, service is affected at once.",
        "The weakest supplier is acme: without it, service is affected after 5 days.",
        "The weakest line is bench: without it, service is affected after 3 days.",
    ]


def test_answer_names_tied_suppliers():
    stocks = {"bike": 30, "wheel": 30, "oil": 50}
    base = build_scenario(
        stock=[build_stock(units, item) for item, units in stocks.items()],
        offers=[build_offer(supplier=f"{item}s", item=item) for item in stocks],
        rules=[build_rule(f"{item}s", item=item, order_up_to=units) for item, units in stocks.items()],
        demand=[build_demand(10, item=item) for item in stocks],
    )
    assert supplylab.stress(base, days=2).answer[:2] == [
        "The weakest point is the site shop: without it, service is affected at once.",
        "The weakest supplier is bikes: without it, service is affected after 3 days. "
        "It ties with the supplier wheels.",
    ]


def test_stress_names_planner():
    report = supplylab.stress(build_shop(), days=2)
    assert report.to_dict()["planner"] == "current"
    assert "under the planner current," in report.method_notes[1]
