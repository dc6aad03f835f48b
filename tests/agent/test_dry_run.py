import supplylab
from tests.agent.scripting import BUY, HUB, MAKE, SHIP
from tests.builders import build_demand, build_order, build_stock
from tests.sim.helpers import get_refusal, start_session


def test_rehearse_reports_scope_and_marks_sampled_orders():
    session = start_session(forecast=[build_demand("poisson(3)")], orders=[build_order(99)])
    session.advance(4)
    report = session.call("rehearse", steps=[])
    assert report.startswith("Rehearsal of days 4 to 9. Earlier costs and closed orders are not counted.")
    assert "means of 3 samples" in report
    assert "o1,bike,99,'never delivered'\nsampled,bike," in report


def test_rehearse_lists_late_orders_of_any_sample():
    sessions = [
        start_session(forecast=[build_demand("poisson(1)", start=day, days=1)], stock=[build_stock(1)])
        for day in range(10)
    ]
    reports = [session.call("rehearse", steps=[]) for session in sessions]
    assert all(("Late orders" in report) == ("shortage" in report) for report in reports)
    assert any("Late orders in another sample" in report for report in reports)


def test_rehearse_rejects_query():
    assert "give only operations" in get_refusal(start_session(), "rehearse", steps=[{"day": 1, "call": "get_stock()"}])


def test_rehearse_changes_nothing():
    session = supplylab.Session(HUB)
    before = session.view()
    report = session.call("rehearse", steps=[{"day": 0, "call": call} for call in (BUY, MAKE, SHIP)])
    assert (report.startswith("Rehearsal of days 0 to 20.\nfill_rate 1, otif 1"), session.view()) == (True, before)
