import pytest

import supplylab
from supplylab.errors import InputError
from tests.builders import (
    build_event,
    build_lane,
    build_offer,
    build_rule,
    build_stock,
)
from tests.reports.shops import build_shop


def test_stress_ranks_by_time_to_survive_and_costs_outage():
    # The shop stops at once. Without acme it has one day of cover, and then loses 10 a day at 50, less 20 not spent.
    sites, spare = [{"id": "shop"}, {"id": "depot"}], build_offer(supplier="spare", unit_cost=99)
    base = build_shop(
        sites=sites,
        lanes=[build_lane()],
        offers=[build_offer(lead_time=2, unit_cost=20), spare],
        items=[{"id": "bike"}],
    )
    rows = supplylab.stress(base, days=5, start=10).records()
    assert [(row["target"], row["kind"], row["time_to_survive"]) for row in rows[:2]] == [
        ("shop", "site", 0),
        ("acme", "supplier", 1),
    ]
    assert [row["cost"] for row in rows] == [50 * 30, 40 * 30, 0, 0, 0]
    assert {row["target"] for row in rows if row["time_to_survive"] is None} == {"spare", "depot", "truck"}
    with pytest.raises(InputError, match="from 0 to 27"):
        supplylab.stress(build_shop(rules=[build_rule(order_up_to=1)]), start=28)


def test_stress_reports_insignificant_effect_as_inconclusive():
    # The opening stock covers the run, except in the replications that draw the demand surge.
    surge = build_event("ann", "demand", 5, 10, value=3, probability=0.3)
    base = build_shop(stock=[build_stock(300)], inbound=[], events=[surge], rules=[build_rule(order_up_to=100)])
    closed = supplylab.run(
        supplylab.changed(supplylab.load(base), ["add events[acme, closed, 0]"]), "current", replications=5
    )
    expected_count = sum(outcome.fill_rate < 1 for outcome in closed.outcomes)
    assert 0 < expected_count < 3

    result = supplylab.stress(base, days=28, replications=5)
    (row,) = (row for row in result.records() if row["target"] == "acme")
    assert (row["time_to_survive"], row["runs_affected"]) == (None, expected_count)
    assert row["fill_rate"] < 0 < row["fill_rate_high"]
    answer = " ".join(result.answer)
    assert (
        f"inconclusive where service is worse only in some replications: the supplier acme in {expected_count} of 5"
        in answer
    )
    assert "Service is not affected" not in answer
    assert "inconclusive" in [text.get_text() for text in result.chart().axes[0].texts]
