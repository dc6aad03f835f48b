"""Input errors with their location, and the formatting of their messages.

Tool refusals and `ask` send these messages, and those of validation, to a model. Rewording one invalidates the
recordings that contain it.
"""

import difflib
import reprlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from supplylab.errors import InputError

_MAX_PROBLEMS_SHOWN = 50
_short_repr = reprlib.Repr()
_short_repr.maxstring, _short_repr.maxlevel = 80, 2


@dataclass(frozen=True)
class Problem:
    """One input error and its location. `row` is 1-based within its table and file; `label` holds the row's key."""

    message: str
    file: str | None = None
    table: str | None = None
    row: int | None = None
    label: str | None = None
    column: str | None = None

    def __str__(self) -> str:
        row = self.row and f"row {self.row}" + (f" ({self.label})" if self.label else "")
        column = self.column and (f"column {self.column}" if self.table else self.column)
        location = ", ".join(part for part in (self.table, row, column) if part)
        return ": ".join(part for part in (self.file, location, self.message) if part)


class InvalidValueError(ValueError):
    """A validation error whose message is complete. That of a plain `ValueError` is prefixed with the value."""


class ScenarioError(InputError):
    """All the errors in a scenario or a plan file, listed in `problems`."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        if (count := len(self.problems)) == 1:
            return str(self.problems[0])
        omitted = [f"and {count - _MAX_PROBLEMS_SHOWN:,} more"] if count > _MAX_PROBLEMS_SHOWN else []
        return "\n  ".join([f"{count:,} problems:", *map(str, self.problems[:_MAX_PROBLEMS_SHOWN]), *omitted])


def format_input(value: object) -> str:
    """Format `value` for an error message, truncating long strings and collections."""
    if isinstance(value, date):
        return str(value)
    return f"{value:.12g}" if isinstance(value, float) else _short_repr.repr(value)


def format_truncated(values: Sequence[object], max_count: int = 5) -> str:
    """Join the first `max_count` of `values` with commas, and append `...` if there are more."""
    shown = ", ".join(map(str, values[:max_count]))
    return f"{shown}, ..." if len(values) > max_count else shown


def format_unknown(kind: str, name: object, known: Collection[str]) -> str:
    """Return the message for an unknown `name` of this `kind`, with the closest of `known`, or else the choices."""
    by_casefold = {choice.casefold(): choice for choice in known}
    prefix = f"unknown {kind} {format_input(name)}"
    if matches := difflib.get_close_matches(str(name).casefold(), by_casefold, n=1):
        return f"{prefix}; did you mean {format_input(by_casefold[matches[0]])}?"
    return f"{prefix}; choose from {format_truncated(sorted(known), 25)}" if known else f"{prefix}; there are none"


def format_validation_error(error: Mapping[str, Any], known: Collection[str], kind: str = "column") -> str:
    """Return the message for one pydantic `error`: the value and what is allowed.

    `known` holds the valid field names, and `kind` is the noun for such a name. Both apply to an unknown field.
    """
    value, context = format_input(error["input"]), error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden" | "unexpected_keyword_argument":
            return format_unknown(kind, error["loc"][-1], known)
        case "missing" | "missing_argument":
            return "is required"
        case "value_error":
            cause = context["error"]
            return str(cause) if isinstance(cause, InvalidValueError) else f"{value} {cause}"
        case _ if error["input"] is None:
            return "is blank, and needs a value"
        case "greater_than_equal" if 0 < context["ge"] < 1:
            return f"{value} must be above 0"
        case "greater_than_equal":
            return f"{value} must be {context['ge']:,.0f} or more"
        case "less_than_equal":
            return f"{value} must be at most {context['le']:,.0f}"
        case "greater_than" | "less_than":
            return f"{value} must be a share above 0 and below 1, such as 0.95"
        case "float_parsing" | "float_type" | "finite_number":
            return f"{value} must be a number, such as 1250.5"
        case "int_parsing" | "int_type" | "int_from_float":
            return f"{value} must be a whole number"
        case "bool_parsing" | "bool_type":
            return f"{value} must be true or false"
        case "model_type" | "dict_type":
            return f"{value} must be names with values, such as {{name: value, ...}}"
        case "list_type" | "tuple_type":
            return f"{value} must be a list"
    return f"{value} {error['msg'].split(' ', 1)[-1].replace('should', 'must', 1)}"
