"""The results and refusals of a session's tools."""

import json

import pytest

import supplylab
from supplylab.agent.session import MAX_ANSWER_CHARACTERS
from tests.agent.scripting import HUB
from tests.builders import (
    build_lane,
    build_offer,
    build_order,
    build_rule,
    build_stock,
)
from tests.sim.helpers import get_refusal, start_session


def test_results_name_past_day_and_remaining_source():
    offers = [build_offer(), build_offer(supplier="bolt")]
    session = start_session(
        offers=offers,
        rules=[build_rule(order_up_to=0), build_rule("bolt", order_up_to=0)],
        orders=[build_order(1, due=9)],
    )
    session.advance(2)
    assert "day 1 has passed" in get_refusal(session, "buy", item="bike", quantity=1, supplier="acme", by=1)
    ended = session.call("drop_rule", site="shop", item="bike", source="acme")
    assert ended["message"].endswith("from acme has ended; it is still asked of bolt")


def test_ship_rejects_mode_for_customer_without_lane():
    session = start_session(lanes=[build_lane()], stock=[build_stock(1)], orders=[build_order(1)])
    assert "leave out the mode" in get_refusal(session, "ship", order="o1", mode="truck")


def test_answer_reports_omitted_row_count():
    session = start_session(stock=[build_stock(1)], orders=[build_order(1, f"o{n}") for n in range(300)])
    text = session.answer("get_orders", {})
    answer = json.loads(text)
    assert len(answer["rows"]) + answer["left_out"] == len(session.call("get_orders")) == 300
    assert len(text) < MAX_ANSWER_CHARACTERS + 100
    assert json.loads(session.answer("get_stock", {})) == session.call("get_stock")


def test_advance_past_last_day_finishes_run():
    session, days = supplylab.Session(HUB), []
    while not session.finished:
        days.append(session.today)
        session.advance(1)
    assert (days, session.today) == (list(range(21)), 20)
    assert session.finish().cost == supplylab.Session(HUB).finish().cost
    assert supplylab.Session(HUB).call("advance", days=99).startswith("The last day, 20, is over.")


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("buy", '{"item": ', "not valid JSON"),
        ("buy", '{"item": "COMP_X200", "quantity": 1, "price": 0}', "unknown argument 'price'"),
        ("advance", '{"days": 0}', "advance by 1 or more"),
        ("rehearse", '{"steps": [{"day": 99, "call": "get_stock()"}]}', "days 0 to 20"),
        ("rehearse", '{"steps": [{"day": 1}]}', "rehearse:"),
    ],
)
def test_answer_returns_invalid_call_as_refusal(tool, arguments, message):
    answer = supplylab.Session(HUB).answer(tool, arguments)
    assert answer.startswith("Refused: ")
    assert message in answer
