import json
from pathlib import Path

import pytest

import supplylab
from supplylab.errors import InputError
from tests.builders import (
    build_customer,
    build_event,
    build_offer,
    build_rule,
    build_stock,
)
from tests.reports.shops import OUTAGE, build_shop


def test_compare_outage_matches_hand_calculation():
    # Day 10 opens with one day of cover and nothing arrives, so days 11 to 14 are lost. The held deliveries arrive on
    # day 15 and last two days, and the order of day 15 arrives on day 17. So there are six stockout days.
    report = supplylab.compare(build_shop(), OUTAGE)
    (row,) = report.records()
    assert (row["first_service_impact"], row["recovers"]) == (11, 15)
    assert (row["fill_rate"], row["sales_lost"], row["sales_late"]) == (pytest.approx(-40 / 280), 4000, 0)
    assert (row["penalties"], row["cash_spent"]) == (40 * 50, pytest.approx(-40 * 20 - 0.1 * 6 * 10))
    assert [(week["week_from"], week["change"]) for week in report.records("weeks")] == [(7, 30), (14, 10)]
    assert [(row["customer"], row["before"], row["after"]) for row in report.records("customers")] == [("ann", 0, 40)]
    impacts = {row["hit"]: (row["times"], row["units"]) for row in report.records("events")}
    assert impacts == {"days closed": (5, None), "deliveries held": (2, 20), "orders refused": (5, None)}
    text = " ".join(report.answer)
    for phrase in (
        "falls by 14.3 points",
        "lost sales rises by 4,000",
        "first service impact is on day 11",
        "recovers on day 15",
    ):
        assert phrase in text
    assert "assumed" not in text


ADD_SUPPLIER = "add offers[spare, bike, shop, lead_time=1, unit_cost=400, order_cost=5000]"


def build_shop_without_penalties(**changes):
    """Build a shop that gives no penalties, and loses 40 bikes to an outage."""
    customer = build_customer(patience=0, late_cost=None, shortage_cost=None)
    return build_shop(customers=[customer], events=[build_event("acme", "closed", 10, 5)], **changes)


def test_compare_reports_unused_supplier_at_no_cost():
    report = supplylab.compare(build_shop_without_penalties(), ADD_SUPPLIER)
    assert (report.records()[0]["cost"], report.records()[0]["penalties"]) == (0, 0)
    assert "never use what was added (bike from spare to shop)" in " ".join(report.answer)
    assert "assumed penalties" in " ".join(report.answer)
    assert "not the base case's" not in " ".join(report.method_notes)
    with_rule = build_shop(
        offers=[build_offer(), build_offer(supplier="spare")], rules=[build_rule("spare", order_up_to=40)]
    )
    for other in (supplylab.compare([build_shop(), with_rule]), supplylab.compare(build_shop(rules=[]), ADD_SUPPLIER)):
        assert "never use" not in " ".join(other.answer)


def test_cases_use_base_case_penalties_unless_they_set_one():
    changes = {
        "same": ADD_SUPPLIER,
        "price": [ADD_SUPPLIER, "items.price=150"],
        "given": [ADD_SUPPLIER, "items.shortage_cost=7"],
    }
    report = supplylab.compare(build_shop_without_penalties(), changes)
    assert [result.costs["shortage"] for result in report.results.values()] == [40 * 100, 40 * 100, 40 * 100, 40 * 7]
    by_price = supplylab.sweep(build_shop_without_penalties(), "items[bike].price=50,400")
    assert [point.get_mean("penalties") for point in by_price.points] == [40 * 100] * 2
    explained = supplylab.explain(build_shop_without_penalties(), changes="items.price=150", planner="current")
    assert explained.result.costs["shortage"] == 40 * 100
    by_unit_cost = supplylab.sweep(build_shop_without_penalties(), "offers.unit_cost=20,400")
    assert [point.get_mean("penalties") for point in by_unit_cost.points] == [40 * 100] * 2


def test_compare_adds_replications_until_precision_is_reached():
    loose, tight = (
        supplylab.compare(build_shop("poisson(10)"), OUTAGE, precision=precision) for precision in (0.2, 0.01)
    )
    assert len(loose.results["shop"].outcomes) == 20 < len(tight.results["shop"].outcomes)
    assert tight.differences[0].estimate_change("cost").margin <= 0.01 * tight.results["what-if"].mean("cost")
    assert tight.differences[0].estimate_change("fill_rate").margin <= 0.01
    capped = supplylab.compare(build_shop("poisson(10)"), OUTAGE, precision=0.0001, replications=25)
    assert "allow more with --replications" in " ".join(capped.method_notes)


def test_compare_adds_base_planner_to_single_planner():
    base = build_shop(offers=[build_offer(lead_time=2, unit_cost=20), build_offer(supplier="near", unit_cost=25)])
    report = supplylab.compare(base, OUTAGE, planners="mrp")
    assert [(pair.base.planner, pair.case.planner) for pair in report.differences] == [
        ("current", "current"),
        ("current", "mrp"),
        ("mrp", "mrp"),
    ]
    assert "more units of bike from near to shop" in report.answer[3]
    assert supplylab.compare(build_shop(rules=[]), OUTAGE).results["shop"].planner == "mrp"


def test_compare_builds_cases_from_named_changes_and_whatifs():
    changes = ["slow: offers.lead_time=3", "costly: offers.unit_cost=30", "slow: stock.quantity=20"]
    whatifs = [dict(zip(("name", "change"), change.split(": "), strict=True)) for change in changes]
    for report in (supplylab.compare(build_shop(), changes), supplylab.compare(build_shop(whatifs=whatifs))):
        assert report.pairs == [("shop", "slow"), ("shop", "costly")]
        assert report.results["slow"].scenario.stock[0].quantity == 20


def test_compare_single_scenario_against_itself_without_events():
    assert (
        supplylab.compare(build_shop(events=[build_event("acme", "closed", 10, 5)])).records()[0]["sales_lost"] == 4000
    )
    with pytest.raises(InputError, match="nothing to compare"):
        supplylab.compare(build_shop())


def test_compare_accepts_scenarios_of_different_lengths():
    report = supplylab.compare([build_shop(), build_shop(days=14, stock=[build_stock(10)])])
    assert report.pairs == [("shop (1)", "shop (2)")]
    assert report.records()[0]["first_service_impact"] == 1


def test_compare_command_prints_json_and_rejects_invalid_changes(command):
    Path("shop.json").write_text(json.dumps(build_shop()))
    report = json.loads(command("compare", "shop.json", "--set", OUTAGE, "--json").out)
    assert [case["fill_rate"]["mean"] for case in report["cases"]] == [1, pytest.approx(240 / 280)]
    for arguments in (
        ["--set", "offers[nobody].lead_time=1"],
        ["--precision", "tight"],
        ["--precision", "5", "--set", OUTAGE],
    ):
        process = command("compare", "shop.json", *arguments, "--out", "out")
        assert (process.status, process.out, Path("out").exists()) == (2, "", False)
