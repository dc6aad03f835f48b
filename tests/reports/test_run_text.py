import pytest

import supplylab
from tests.builders import build_demand, build_offer, build_order, build_scenario, build_stock


def join_notes(scenario):
    return " ".join(supplylab.run(scenario, "mrp", replications=1).notes)


def test_notes_mention_cost_of_orders_due_after_last_day():
    """200 bikes worth 10 each are due long after the last day."""
    text = join_notes(
        build_scenario(
            stock=[build_stock(60)],
            offers=[build_offer(unit_cost=10)],
            demand=[build_demand(5)],
            orders=[build_order(200, due=90)],
        )
    )
    assert "includes 2,000 in `stock_change`" in text


@pytest.mark.parametrize(
    ("tables", "is_expected"),
    [
        ({"orders": [build_order(5)]}, True),
        ({"demand": [build_demand(4)]}, False),
        ({"orders": [build_order(5, placed=3)]}, False),
    ],
    ids=["an order book", "demand", "orders to replay"],
)
def test_unused_forecast_is_reported_by_run_check_and_plan(tables, is_expected):
    scenario = build_scenario(offers=[build_offer()], forecast=[build_demand(5)], **tables)
    plan_notes = supplylab.plan(scenario, "mrp").notes
    for text in (join_notes(scenario), " ".join(supplylab.check(scenario).warnings), " ".join(plan_notes)):
        assert ("name that table `demand`" in text) == is_expected
