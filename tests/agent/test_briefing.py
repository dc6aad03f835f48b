import pytest

from supplylab.agent.session import DEFAULT_BRIEF
from tests.builders import build_customer, build_order
from tests.sim.helpers import start_session


@pytest.mark.parametrize(("brief", "goal"), [(None, DEFAULT_BRIEF), ("Ship it.", "Ship it.")])
def test_briefing_always_has_goal(brief, goal):
    assert start_session(brief=brief).briefing().startswith(f"Brief: {goal}\n")


@pytest.mark.parametrize(("customer_penalty", "is_shown"), [(None, True), (10, False)])
def test_briefing_shows_item_penalty_only_if_used(customer_penalty, is_shown):
    items = [{"id": "bike", "late_cost": 220}]
    session = start_session(
        items=items, customers=[build_customer(late_cost=customer_penalty)], orders=[build_order(1)]
    )
    assert ("220" in session.briefing()) == is_shown
