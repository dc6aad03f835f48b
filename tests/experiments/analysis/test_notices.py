import pytest

import supplylab
from supplylab.experiments.analysis.notices import list_notices


def get_promise_status(*calls):
    session = supplylab.Session("smart-home-hub")
    session.call("set_shipping_rule", rule="booked_only")
    for tool, arguments in calls:
        session.call(tool, **arguments)
    [notice] = list_notices(session.finish().journal, 21)
    return notice.promise


def build_ship_call(quantity, day, mode="express"):
    return "ship", {"order": "ORD3001", "quantity": quantity, "day": day, "mode": mode}


NOTIFY = "notify", {"order": "ORD3001"}


@pytest.mark.parametrize(
    ("calls", "promise"),
    [
        ([build_ship_call(50, 4), NOTIFY], "kept"),
        ([build_ship_call(51, 4), NOTIFY], "broken"),
        ([build_ship_call(50, 4), NOTIFY, ("cancel", {"number": 1}), build_ship_call(50, 1, "standard")], "kept"),
        ([build_ship_call(50, 4), NOTIFY, ("cancel", {"number": 1}), build_ship_call(50, 2, "standard")], "broken"),
        ([build_ship_call(50, 20), NOTIFY], "not due by the end"),
        ([build_ship_call(30, 4), build_ship_call(30, 5), NOTIFY], "broken"),
        ([build_ship_call(50, 4), ("advance", {"days": 5}), NOTIFY], "kept"),
        ([NOTIFY], "no date given"),
    ],
)
def test_promise_status_follows_deliveries(calls, promise):
    assert get_promise_status(*calls) == promise


@pytest.mark.parametrize("message", ["All 200 have left.", "Fifty are on their way.", "Due on Friday.", "Next week!"])
def test_notify_rejects_message_with_quantity_or_date(message):
    session = supplylab.Session("smart-home-hub")
    with pytest.raises(supplylab.Refusal, match="filled in from the records"):
        session.call("notify", order="ORD3001", message=message)
    assert "X200" in session.call("notify", order="ORD3001", message="May we thank you for ORD3001?")["message"]
