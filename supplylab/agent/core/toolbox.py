"""Tools whose name, description and schema are derived from a typed function."""

import inspect
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from supplylab.agent.core.errors import BadReply, summarize_errors
from supplylab.agent.core.schemas import to_strict_schema


class Tool:
    """A function that a model can call. The caller supplies its first argument, and the model the others."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.name = function.__name__
        self.description = inspect.getdoc(function) or ""

    @cached_property
    def parameters(self) -> type[BaseModel]:
        """The pydantic model of the arguments that the model supplies."""
        hints = get_type_hints(self.function, include_extras=True)
        fields: dict[str, Any] = {
            parameter.name: (hints[parameter.name], ... if parameter.default is parameter.empty else parameter.default)
            for parameter in list(inspect.signature(self.function).parameters.values())[1:]
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid", coerce_numbers_to_str=True), **fields)

    def validate_arguments(self, arguments: Mapping[str, Any], context: Any = None) -> dict[str, Any]:
        """Return `arguments` converted to their declared types, or raise `ValidationError`.

        None selects a parameter's default. `context` is pydantic's validation context.
        """
        supplied = {name: value for name, value in arguments.items() if value is not None}
        validated = self.parameters.model_validate(supplied, context=context)
        return {name: getattr(validated, name) for name in supplied}

    def build_schema(self) -> dict[str, Any]:
        """Return the name, the description and the strict JSON Schema of the arguments."""
        return {"name": self.name, "description": self.description, "parameters": to_strict_schema(self.json_schema)}

    @cached_property
    def json_schema(self) -> dict[str, Any]:
        """The JSON Schema of the arguments, with defaults and bounds."""
        return self.parameters.model_json_schema()

    @property
    def summary_line(self) -> str:
        """The tool on one line: `name(required,optional?) Description.`"""
        names = (name if field.is_required() else f"{name}?" for name, field in self.parameters.model_fields.items())
        return f"{self.name}({','.join(names)}) {self.description}"


def toolbox(*functions: Callable[..., Any]) -> dict[str, Tool]:
    """Return a `Tool` for each of `functions`, by name."""
    return {function.__name__: Tool(function) for function in functions}


def call_tool(
    tools: Mapping[str, Tool], subject: object, name: str, arguments: Mapping[str, Any], context: Any = None
) -> Any:
    """Call the tool `name` with `subject` as its first argument, and return its result.

    Raises `BadReply` if `name` is unknown or `arguments` are invalid. `context` is pydantic's validation context.
    """
    if name not in tools:
        raise BadReply(f"there is no such tool; there are {', '.join(tools)}")
    try:
        validated = tools[name].validate_arguments(arguments, context)
    except ValidationError as error:
        raise BadReply(summarize_errors(error)) from None
    return tools[name].function(subject, **validated)
