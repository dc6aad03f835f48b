"""The loop in which a model calls tools until one call returns a final result."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from supplylab.agent.core.conversation import Conversation
from supplylab.agent.core.errors import BadReply, Refused
from supplylab.agent.core.graph import TaskGenerator
from supplylab.agent.core.messages import ToolCall, read_object
from supplylab.agent.core.schemas import Json

MAX_CALLS_PER_TURN, MAX_IDLE_TURNS = 16, 3

LogCallback = Callable[[Literal["said", "refused", "false claim"], str], None]


def run_tool_loop[T](
    conversation: Conversation,
    execute: Callable[[str, Json], str | T],
    final_tool: str,
    max_turns: int,
    log: LogCallback,
) -> TaskGenerator[T]:
    """Pass the model's tool calls to `execute` until it returns a final result, which is any non-string.

    A string goes back to the model as the tool result. The last of `max_turns` forces a call of `final_tool`. Model
    calls are yielded, so that conversations can run concurrently. Raises `BadReply` if there is no final result.
    """
    idle_turns = 0
    for turn in range(1, max_turns + 1):
        reply = yield partial(conversation.fetch_reply, "required" if turn < max_turns else final_tool)
        if reply.text.strip():
            log("said", reply.text)
        if not reply.calls:
            idle_turns += 1
            error = reply.error or "the reply called no tool"
            if idle_turns >= MAX_IDLE_TURNS:
                raise BadReply(error)
            conversation.add_message(f"That cannot be used: {error}. Call a tool, or {final_tool}.")
        for index, call in enumerate(reply.calls):
            result = _execute_call(call, index, execute, log)
            if not isinstance(result, str):
                conversation.add_tool_result(call, "Done.")
                for skipped in reply.calls[index + 1 :]:  # the conversation may continue, so each call needs a result
                    conversation.add_tool_result(skipped, f"Not done, as it came after {call.name}.")
                return result
            conversation.add_tool_result(call, result)
    raise BadReply(f"the worker did not {final_tool} in {max_turns} turns")


def _execute_call[T](call: ToolCall, index: int, execute: Callable[[str, Json], str | T], log: LogCallback) -> str | T:
    try:
        if index >= MAX_CALLS_PER_TURN:
            raise Refused(f"at most {MAX_CALLS_PER_TURN} calls are made in a turn")
        arguments = {key: value for key, value in read_object(call.arguments).items() if value is not None}
        return execute(call.name, arguments)
    except BadReply as error:
        log("refused", f"{call.name}: {error}")
        return f"Refused: {error}"
    except Refused as refusal:
        return f"Refused: {refusal}"
