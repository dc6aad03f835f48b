"""API-independent requests and replies."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic_core import to_json

from supplylab.agent.core.errors import BadReply
from supplylab.agent.core.schemas import Json
from supplylab.agent.core.toolbox import Tool

MAX_TOOLS = 128


def compact(value: Any) -> str:
    """Return `value` as JSON without whitespace."""
    return to_json(value).decode()


def to_text(value: Any) -> str:
    """Return `value` itself if it is a string, and otherwise as compact JSON."""
    return value if isinstance(value, str) else compact(value)


def sanitize_text(text: str) -> str:
    """Return `text` with line breaks, terminal escapes and other unprintable characters replaced by spaces."""
    return "".join(character if character.isprintable() else " " for character in text)


def read_object(text: str) -> Json:
    """Parse `text` from a model as a JSON object, or raise `BadReply`. Empty text is an empty object."""
    try:
        data = json.loads(text or "{}")
    except (ValueError, RecursionError) as error:
        raise BadReply(f"that is not valid JSON: {error}") from None
    if not isinstance(data, dict):
        raise BadReply("that is not a JSON object")
    return data


class ToolCall(NamedTuple):
    """A tool call from a model. `arguments` is the raw JSON text, which may be malformed."""

    id: str
    name: str
    arguments: str


class ToolResult(NamedTuple):
    """The result of a tool call, as text for the model."""

    call: ToolCall
    text: str


@dataclass(frozen=True)
class Reply:
    """A model's reply.

    `error` is the reason that it is unusable, such as a refusal, or empty. `items` is the reply in the API's wire
    format, for the history of the next request.
    """

    text: str
    calls: Sequence[ToolCall]
    error: str
    items: Sequence[Json]


Message = str | Reply | ToolResult  # a string is a user message


@dataclass(frozen=True)
class Request:
    """One request to a model.

    `choice` is `auto`, `required`, `none`, or the name of the tool that must be called. `output` is the type of a
    structured reply. Its schema is sent under its class variable `schema_name`, or else its class name. Recordings are
    keyed by the request, so a class that declares `schema_name` can be renamed without invalidating them.
    """

    instructions: str
    history: Sequence[Message]
    tools: Sequence[Tool] = ()
    choice: str = "auto"
    output: type[BaseModel] | None = None

    def __post_init__(self) -> None:
        names = [tool.name for tool in self.tools]
        if self.choice == "required" and not names:
            raise ValueError("a tool call is required, but there are no tools")
        if self.choice not in ("auto", "required", "none", *names):
            raise ValueError(f"the forced tool {self.choice!r} is not among the tools: {', '.join(names) or 'none'}")
        if len(self.offered_tools) > MAX_TOOLS:
            raise ValueError(f"{len(self.offered_tools)} tools are too many; a request takes at most {MAX_TOOLS}")

    @property
    def offered_tools(self) -> list[Tool]:
        """The tools that `choice` allows."""
        return [tool for tool in self.tools if self.choice in ("auto", "required", tool.name)]
