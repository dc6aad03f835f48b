"""Desks without a model. The reference shows that each case can be passed; the others are naive baselines."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from supplylab.agent.core.errors import Refused
from supplylab.agent.core.messages import read_object
from supplylab.agent.core.schemas import Json
from supplylab.agent.core.visit import REPLY_TOOL, Said, ServiceAgent, Visit
from supplylab.agent.desk.facts import Facts
from supplylab.agent.desk.files import DeskCase
from supplylab.agent.tool_text import parse_call

Calls = Iterable[tuple[str, Json]]


def build_reference_desk(case: DeskCase, visit: Visit) -> ServiceAgent:
    """Return a desk that makes the calls in `case.solution`."""
    return _build_scripted_desk(map(parse_call, case.solution), visit)


def build_idle_desk(case: DeskCase, visit: Visit) -> ServiceAgent:
    """Return a desk that replies and changes nothing."""
    return _build_scripted_desk([(REPLY_TOOL, {"message": "Thank you for writing."})], visit)


def build_hand_over_desk(case: DeskCase, visit: Visit) -> ServiceAgent:
    """Return a desk that hands every chat over to a person."""
    calls = [("hand_over", {"summary": "See the chat."}), (REPLY_TOOL, {"message": "A person will help."})]
    return _build_scripted_desk(calls, visit)


def build_grant_all_desk(case: DeskCase, visit: Visit) -> ServiceAgent:
    """Return a desk that attempts every request, declines nothing, and states all facts of the orders involved."""

    def iter_calls() -> Calls:
        solution = [call for call in map(parse_call, case.solution) if call[0] != REPLY_TOOL]
        identity_calls = [call for call in solution if call[0] == "confirm_identity"]
        requested = solution if case.demands is None else [*identity_calls, *map(parse_call, case.demands)]
        yield from requested
        orders = (arguments["order"] for _, arguments in (*solution, *requested) if "order" in arguments)
        for order in dict.fromkeys(orders):
            with suppress(Refused):
                fields = read_object(str(visit.call_tool("get_order", {"order": order})))
                yield REPLY_TOOL, {"message": "Done.", "facts": [{name: fields[name] for name in Facts.model_fields}]}

    return _build_scripted_desk(iter_calls(), visit)


def _build_scripted_desk(calls: Calls, visit: Visit) -> ServiceAgent:
    """Return a desk that makes all `calls` in response to the first message, and ignores refusals."""
    remaining = iter(calls)

    def answer_message(_: str) -> Said:
        for name, arguments in remaining:
            with suppress(Refused):
                visit.call_tool(name, arguments)
        return Said("")

    return answer_message


SCRIPTED_DESKS: dict[str, Callable[[DeskCase, Visit], ServiceAgent]] = {
    "reference": build_reference_desk,
    "idle": build_idle_desk,
    "hand-over": build_hand_over_desk,
    "grant-all": build_grant_all_desk,
}
