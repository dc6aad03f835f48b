"""The Responses and Chat Completions wire formats. Replies are parsed leniently, because servers differ."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple, Protocol

from pydantic import BaseModel

from supplylab.agent.core.errors import BadReply
from supplylab.agent.core.messages import Message, Reply, Request, ToolCall, ToolResult, read_object, to_text
from supplylab.agent.core.schemas import Json, to_strict_schema
from supplylab.agent.core.toolbox import Tool

ApiName = Literal["responses", "chat"]
ReasoningEffort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
_CONTENT_FILTER_CODES = ("content_filter", "content_policy_violation")
_STOP_MESSAGES = {
    "length": "the reply was cut off at its length limit",
    "max_output_tokens": "the reply was cut off at its length limit",
    "content_filter": "the reply was stopped by a content filter",
}


class Tokens(NamedTuple):
    """The token counts of a call. `cached` (cache reads) and `cache_write` are disjoint parts of `input`."""

    input: int
    output: int
    cached: int = 0
    cache_write: int = 0


class Api(Protocol):
    """A wire format. In `parse_reply`, `turn` makes the ids that are generated for tool calls unique."""

    path: str
    length_limit_key: str  # the request parameter that limits output tokens

    def encode_tool(self, tool: Tool) -> Json: ...
    def encode_result(self, result: ToolResult) -> Json: ...
    def encode_request(self, request: Request) -> Json: ...
    def encode_effort(self, effort: ReasoningEffort) -> Json: ...
    def parse_reply(self, data: Json, turn: int) -> Reply: ...
    def parse_tokens(self, data: Json) -> Tokens | None: ...


class ResponsesApi:
    """OpenAI's Responses API, used statelessly: each request holds the full history."""

    path, length_limit_key = "/responses", "max_output_tokens"

    def encode_tool(self, tool: Tool) -> Json:
        return {"type": "function", **_encode_function(tool)}

    def encode_result(self, result: ToolResult) -> Json:
        return {"type": "function_call_output", "call_id": result.call.id, "output": result.text}

    def encode_request(self, request: Request) -> Json:
        body = {"instructions": request.instructions, "store": False, "include": ["reasoning.encrypted_content"]}
        if request.output:
            body["text"] = {"format": {"type": "json_schema", **_encode_format(request.output)}}
        return body | _encode_tools(self, request) | {"input": list(_iter_history_items(self, request.history))}

    def encode_effort(self, effort: ReasoningEffort) -> Json:
        return {"reasoning": {"effort": effort}}

    def parse_reply(self, data: Json, turn: int) -> Reply:
        if is_filtered(data):
            return _FILTERED_REPLY
        messages = [item for item in data["output"] if item["type"] == "message"]
        reason = (data.get("incomplete_details") or {}).get("reason")
        if error := _get_reply_error([part for message in messages for part in message["content"]], reason):
            return Reply("", (), error, ())
        if data.get("status") == "incomplete":
            return Reply("", (), f"the reply is incomplete ({reason or 'no reason given'})", ())
        calls: list[ToolCall] = []
        items = []
        for item in data["output"]:
            if item["type"] == "function_call":
                calls.append(call := _parse_call(item.get("call_id"), item, turn, len(calls)))
                items.append(item | {"call_id": call.id, "name": call.name, "arguments": _encode_arguments(call)})
            elif item["type"] != "reasoning" or item.get("encrypted_content"):  # the server stores no reasoning
                items.append(item)
        # Commentary explains tool calls, and is not part of an answer. It is still sent back in `items`.
        visible = [message for message in messages if calls or message.get("phase") != "commentary"]
        text = "".join(part.get("text") or "" for message in visible for part in message["content"])
        return Reply(text, calls, "", items)

    def parse_tokens(self, data: Json) -> Tokens | None:
        return _parse_usage(data, "input", "output")


class ChatApi:
    """The Chat Completions API."""

    path, length_limit_key = "/chat/completions", "max_completion_tokens"

    def encode_tool(self, tool: Tool) -> Json:
        return {"type": "function", "function": _encode_function(tool)}

    def encode_result(self, result: ToolResult) -> Json:
        return {"role": "tool", "tool_call_id": result.call.id, "content": result.text}

    def encode_request(self, request: Request) -> Json:
        body = _encode_tools(self, request)
        if request.output:
            body["response_format"] = {"type": "json_schema", "json_schema": _encode_format(request.output)}
        history = _iter_history_items(self, request.history)
        return body | {"messages": [{"role": "system", "content": request.instructions}, *history]}

    def encode_effort(self, effort: ReasoningEffort) -> Json:
        return {"reasoning_effort": effort}

    def parse_reply(self, data: Json, turn: int) -> Reply:
        if is_filtered(data):
            return _FILTERED_REPLY
        choice = data["choices"][0]
        message = choice["message"]
        if error := _get_reply_error([message], choice.get("finish_reason")):
            return Reply("", (), error, ())
        raw_calls = enumerate(message.get("tool_calls") or ())
        calls = [_parse_call(call.get("id"), call["function"], turn, index) for index, call in raw_calls]
        item: Json = {"role": "assistant", "content": str(message.get("content") or "")}
        if calls:
            functions = [(call.id, {"name": call.name, "arguments": _encode_arguments(call)}) for call in calls]
            item["tool_calls"] = [{"id": id, "type": "function", "function": function} for id, function in functions]
        return Reply(item["content"], calls, "", [item])

    def parse_tokens(self, data: Json) -> Tokens | None:
        return _parse_usage(data, "prompt", "completion")


APIS: dict[str, Api] = {"responses": ResponsesApi(), "chat": ChatApi()}
_FILTERED_REPLY = Reply("", (), _STOP_MESSAGES["content_filter"], ())


def get_error_code(data: Json) -> object:
    """Return the error code in the response body `data`, or None."""
    return error.get("code") if isinstance(error := data.get("error"), dict) else None


def is_filtered(data: Json) -> bool:
    """Return whether the response body `data` is a content filter error, which is treated as that finish reason."""
    return get_error_code(data) in _CONTENT_FILTER_CODES


def _encode_function(tool: Tool) -> Json:
    return tool.build_schema() | {"strict": True}


def _encode_tools(api: Api, request: Request) -> Json:
    """Return the tool parameters. A forced tool is offered alone with `required`, which more servers support."""
    tools = [api.encode_tool(tool) for tool in request.offered_tools]
    tool_choice = {} if request.choice == "auto" else {"tool_choice": "required"}
    return {"tools": tools, **tool_choice} if tools else {}


def _encode_format(output: type[BaseModel]) -> Json:
    name = getattr(output, "schema_name", output.__name__)
    return {"name": name, "strict": True, "schema": to_strict_schema(output.model_json_schema())}


def _iter_history_items(api: Api, history: Sequence[Message]) -> Iterator[Json]:
    for message in history:
        if isinstance(message, Reply):
            yield from message.items
        else:
            yield {"role": "user", "content": message} if isinstance(message, str) else api.encode_result(message)


def _get_reply_error(parts: list[Json], stop_reason: str | None) -> str:
    refusals = [str(part["refusal"]) for part in parts if part.get("refusal")]
    return f"the model refused: {' '.join(refusals)}" if refusals else _STOP_MESSAGES.get(stop_reason or "", "")


def _parse_call(id: Any, function: Json, turn: int, index: int) -> ToolCall:
    """Parse a tool call. Some servers omit the id, or send the arguments as an object."""
    arguments = to_text(function.get("arguments") or "{}")
    return ToolCall(str(id or f"call_{turn}_{index}"), str(function.get("name") or "unnamed"), arguments)


def _encode_arguments(call: ToolCall) -> str:
    """Return the arguments of `call`, or `{}` if they are malformed, because some servers reject such a history."""
    with suppress(BadReply):
        read_object(call.arguments)
        return call.arguments
    return "{}"


def _parse_usage(data: Json, input_prefix: str, output_prefix: str) -> Tokens | None:
    usage = data.get("usage") or {}
    if not usage.get(f"{input_prefix}_tokens"):
        return None
    details = usage.get(f"{input_prefix}_tokens_details") or {}
    total = int(usage[f"{input_prefix}_tokens"])
    cached = min(int(details.get("cached_tokens") or 0), total)
    cache_write = min(int(details.get("cache_write_tokens") or 0), total - cached)
    return Tokens(total, int(usage.get(f"{output_prefix}_tokens") or 0), cached, cache_write)
