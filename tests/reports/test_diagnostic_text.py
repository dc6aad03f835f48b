import pytest

import supplylab
from supplylab.errors import InputError
from supplylab.experiments.analysis.causes import Fact
from supplylab.reports import diagnostic_text
from tests.builders import (
    build_customer,
    build_event,
    build_lane,
    build_offer,
    build_order,
    build_rule,
    build_scenario,
    build_stock,
)
from tests.experiments.analysis.scenarios import CASES, build_named_event, build_plant


def test_describe_late_line_leads_from_stockout_to_event():
    outage = "add events[overseas, closed, 10, days=6, name=the overseas outage]"
    assert supplylab.explain(build_plant(), "SO17", outage, planner="current").answer == [
        "SO17 was 4 days late with 10 bike, due on day 12: shop was out of bike from day 0 to 15; "
        "assembly waited for wheel from day 3 to 15; the purchase of day 3 was held by the event "
        '"the overseas outage".'
    ]
    assert supplylab.explain(build_plant(), "SO17").answer == ["SO17 was on time and in full."]
    with pytest.raises(InputError, match="did you mean 'SO17'"):
        supplylab.explain(build_plant(), "SO71")


def test_describe_late_line_explains_order_overdue_at_start():
    overdue = {"orders": [build_order(5, "SO1", due=-6, placed=-9)], "rules": [build_rule(order_up_to=0)]}
    scenario = build_scenario(**overdue, offers=[build_offer(lead_time=3)])
    assert supplylab.explain(scenario, "SO1").answer == [
        "SO1 was 9 days late with 5 bike, due on day -6: it was already 6 days overdue at the start. "
        "Later, shop was out of bike from day 0 to 2; acme takes 3 days, so none could arrive in time."
    ]


def test_describe_late_line_gives_lead_time_in_working_days():
    scenario, *_ = CASES["a weekend lengthens a lead time"]
    assert "acme takes 2 working days" in supplylab.explain(scenario, "o1").answer[0]


def test_describe_late_line_names_last_cause_after_first():
    scenario = build_plant(
        orders=[build_order(10, "SO17", due=5)], events=build_named_event("assembly", "closed", 9, 4)
    )
    (sentence,) = supplylab.explain(scenario, "SO17").answer
    first, last = sentence.split(". Later, ")
    assert first.startswith("SO17 was 8 days late") and "overseas takes 9 days" in first
    assert last.endswith('assembly was closed from day 9 to 12, during the event "it".')


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        (
            {
                "customers": [build_customer(site=None)],
                "lanes": [{"origin": "shop", "destination": "ann", "lead_time": 1}],
            },
            "the lane from shop to ann takes 1 day",
        ),
        (
            {"lanes": [{"origin": "depot", "destination": "shop", "lead_time": 1}]},
            "the lane from depot to shop takes 1 day,",
        ),
        ({"lanes": [build_lane(lead_time=2)]}, "truck takes 2 days,"),
    ],
)
def test_describe_late_line_names_lane_without_mode_by_endpoints(tables, expected):
    scenario = build_scenario(**tables, stock=[build_stock(5, site="depot")], orders=[build_order(5, placed=0, due=0)])
    (sentence,) = supplylab.explain(scenario, "o1", planner="current").answer
    assert expected in sentence
    assert "standard" not in sentence


def test_describe_late_line_does_not_repeat_target_of_unnamed_event():
    scenario = build_plant(events=[build_event("assembly", "closed", 11, 4)])
    (sentence,) = supplylab.explain(scenario, "SO17", planner="current").answer
    assert sentence.endswith("; assembly was closed from day 11 to 14.")


def test_every_fact_has_a_template():
    assert set(diagnostic_text._TEMPLATES) == set(Fact)
