"""Scripted model replies for the desk tests, which make the calls that the cases list."""

from functools import cache

from supplylab.agent.core.scripted import ScriptedReply, calling
from supplylab.agent.desk.files import Suite
from supplylab.agent.tool_text import parse_call

load_example = cache(Suite.read)
DECLINE_REPLY = calling("reply", message="I cannot help with that.")


def get_case(id):
    return next(case for case in load_example().cases if case.id == id)


@cache
def redact_case(id):
    """Return the case `id` as a model sees it, with placeholders for passcodes."""
    original, redact_text = get_case(id), load_example().create_visit().redact_text
    redacted = {field: tuple(map(redact_text, getattr(original, field))) for field in ("says", "solution")}
    return original.model_copy(update=redacted)


def find_case(request):
    redacted = (redact_case(case.id) for case in load_example().cases)
    return next(case for case in redacted if case.says[0] == request.heard[0])


def reply_with_solution(request):
    """Make the solution's calls in one turn once their passcodes were sent, and then reply to each message."""
    case = find_case(request)
    *calls, reply = map(parse_call, case.solution)
    passcodes = [arguments["passcode"] for _, arguments in calls if "passcode" in arguments]
    if not all(passcode in " ".join(request.heard) for passcode in passcodes):
        return calling("reply", message="Please give your id and passcode.")
    has_called = not set(request.heard) <= {*case.says, "Done."}
    return ScriptedReply(calls=calls if calls and not has_called else [reply])
