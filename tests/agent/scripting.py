"""Builders for the replies of a scripted planner or worker."""

from supplylab.agent.core.scripted import calling

HUB = "smart-home-hub"
BUY = "buy(item='COMP_X200', quantity=150)"
MAKE = "make(item='X200', quantity=150)"
SHIP = "ship(order='ORD3001', mode='express', day=8)"


def build_step(id, call=None, day=0, **fields):
    return {"id": id, "day": day, "specialist": "logistics", "description": id, "call": call} | fields


def build_plan_reply(*steps, **fields):
    return {"plan": {"steps": list(steps), **fields}}


def build_choice_reply(number):
    return {"choice": number}


def build_finish_call(*did, outcome="done", reason="Done."):
    return calling("finish", outcome=outcome, did=did, reason=reason)


def in_turn(*replies):
    """Return a script that selects a reply by the turn of each conversation. The last of `replies` repeats."""
    return lambda request: replies[min(len(request.heard), len(replies)) - 1]


def filter_journal(result, *expected_kinds):
    return [entry for entry in result.journal if entry.kind in expected_kinds]


VALID_PLAN = build_plan_reply(build_step("buy", BUY), build_step("make", MAKE), build_step("ship", SHIP))
