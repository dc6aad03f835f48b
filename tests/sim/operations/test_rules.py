"""The operations that set and drop reorder rules."""

import pytest

from tests.builders import (
    build_demand,
    build_lane,
    build_offer,
    build_rule,
)
from tests.sim.helpers import get_journal_rows, get_refusal, start_session


def test_set_rule_applies_until_drop_rule():
    session = start_session(offers=[build_offer()], rules=[build_rule(order_up_to=2)], demand=[build_demand(1)])
    session.advance()
    session.call("set_rule", **build_rule(order_up_to=9))
    session.advance()
    session.call("drop_rule", site="shop", item="bike")
    assert "`get_rules` lists" in get_refusal(session, "drop_rule", site="shop", item="bike")
    assert get_journal_rows(session.finish(), "purchased") == [(0, 2), (1, 8)]


def test_set_rule_keeps_rules_that_differ_only_in_mode():
    rules = [build_rule("depot", mode="truck", order_up_to=20), build_rule("depot", mode="air", order_up_to=3)]
    session = start_session(offers=[build_offer()], lanes=[build_lane(), build_lane(mode="air")], rules=rules)
    session.call("set_rule", **build_rule(order_up_to=1))
    session.call("set_rule", **build_rule("depot", mode="air", order_up_to=5))
    in_force = [(row["mode"], row["order_up_to"]) for row in session.call("get_rules")]
    assert in_force == [("truck", 20), ("air", 5), (None, 1)]


@pytest.mark.parametrize(
    ("row", "expected_message"),
    [
        (build_rule(), "either `order_up_to` or `quantity`"),
        (build_rule("acne", order_up_to=1), "did you mean 'acme'?"),
        (build_rule(reorder_point=0, quantity=1.5), "2 would work"),
    ],
)
def test_set_rule_refuses_invalid_rule(row, expected_message):
    assert expected_message in get_refusal(start_session(offers=[build_offer()]), "set_rule", **row)
