import pytest
from scipy import stats

import supplylab
from tests.builders import (
    build_customer,
    build_inbound,
    build_order,
)
from tests.reports.shops import OUTAGE, build_shop


def test_order_impacts_list_order_that_becomes_late():
    orders = [build_order(20, "SO1", due=4), build_order(20, "SO2", due=12)]
    base = build_shop(demand=[], stock=[], inbound=[], orders=orders, customers=[build_customer(max_early=0)])
    (impact,) = supplylab.compare(base, "offers.lead_time=7").records("orders")
    assert (impact["order"], impact["share_of_runs"], impact["more_units_missed"], impact["more_days_late"]) == (
        "SO1",
        1,
        20,
        3,
    )


def test_first_impact_of_late_order_is_its_base_delivery_day():
    base = build_shop(demand=[], stock=[], inbound=[], orders=[build_order(20, due=1)], customers=[build_customer()])
    assert supplylab.compare(base, "offers.lead_time=7").records()[0]["first_service_impact"] == 2
    assert {row["time_to_survive"] for row in supplylab.stress(base).records() if row["target"] == "acme"} == {2}


def test_differences_are_paired_and_tail_is_worst_10_percent():
    report = supplylab.compare(build_shop("poisson(10)"), OUTAGE, replications=20)
    before, after = ([outcome.cost for outcome in result.outcomes] for result in report.results.values())
    (row,) = report.records()
    assert (row["cost_low"], row["cost_high"]) == pytest.approx(stats.ttest_rel(after, before).confidence_interval())
    assert report.records("scores")[1]["tail_cost"] == pytest.approx(sum(sorted(after)[-2:]) / 2)


def test_order_impacts_have_no_negative_days():
    tables = {
        "demand": [],
        "rules": [],
        "offers": [],
        "stock": [],
        "orders": [build_order(20, due=2)],
        "customers": [build_customer()],
    }
    base = build_shop(**tables, inbound=[build_inbound(15, 1), build_inbound(5, 12)])
    sooner, short = (build_shop(**tables, name="other", inbound=[build_inbound(units, 5)]) for units in (20, 18))
    columns = "more_units_missed", "more_days_late", "fewer_days_late", "more_units_lost"
    (impact,) = supplylab.compare([base, sooner]).records("orders")
    assert [impact[name] for name in columns] == [15, 0, 7, None]
    (impact,) = supplylab.compare([base, short]).records("orders")
    assert impact["more_units_lost"] == 2
