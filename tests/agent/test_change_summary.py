from supplylab.agent.session import Session
from tests.builders import (
    build_customer,
    build_demand,
    build_event,
    build_inbound,
    build_offer,
    build_order,
    build_rule,
    build_scenario,
)
from tests.sim.helpers import start_session


def start_outage_session(**columns):
    closure = build_event("acme", "closed", 3, days=4, name="strike", **columns)
    return start_session(offers=[build_offer()], inbound=[build_inbound(160, 5)], events=[closure])


def test_advance_stops_at_event_and_reports_delays():
    report = start_outage_session().call("advance", days=8)
    assert report.startswith("Today is day 3. Stopped before day 8 for news.")
    assert "3,began,acme,strike" in report
    assert "bike,160,acme,shop,5,7" in report


def test_advance_stops_at_announcement_and_not_again_at_start():
    session = start_outage_session(notice=2)
    assert "1,announced,acme,strike" in session.call("advance", days=8)
    assert session.call("advance", days=7).startswith("Today is day 8.\n")


def test_advance_can_continue_through_events():
    assert start_outage_session().advance(8) == 8
    report = start_outage_session().call("advance", days=8, stop_at_news=False)
    assert "7,ended,acme,strike" in report
    assert "5,held_up,bike,160,shop" in report


def test_advance_hides_unannounced_event():
    assert start_outage_session().call("advance", days=2) == start_session().call("advance", days=2)


def test_advance_reports_orders_supply_and_cumulative_cost():
    session = start_session(
        offers=[build_offer(unit_cost=5)], rules=[build_rule(order_up_to=4)], demand=[build_demand(3)]
    )
    session.advance(2)
    report = session.call("advance", days=3)
    assert "order_placed,bike,ann,9\n" in report
    assert "purchased,bike,acme,9\n" in report
    assert report.endswith("Cost so far, before stock_change: 80")  # 4 bikes, then 3 on each of four days


def test_advance_hides_sampled_event_duration():
    scenario = build_scenario(
        offers=[build_offer()],
        inbound=[build_inbound(160, 5)],
        events=[build_event("acme", "closed", 3, "uniform(3, 9)")],
    )
    assert len({Session(scenario, seed).call("advance", days=8) for seed in range(6)}) == 1


def test_advance_truncates_late_and_lost_orders():
    orders = [
        build_order(2, "late"),
        *(build_order(1, f"o{n}", item="wheel") for n in range(20)),
        build_order(3, "waits", due=4),
    ]
    report = start_session(customers=[build_customer(patience=2)], inbound=[build_inbound(2, 1)], orders=orders).call(
        "advance", days=5
    )
    assert "late,bike,2,'1 day late'\no0,wheel,1,'never delivered'" in report
    assert "and 13 more" in report  # 8 of 21 are shown
    assert "waits,bike,3,4\n" in report
