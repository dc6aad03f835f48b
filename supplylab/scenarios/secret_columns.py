"""Columns marked `Secret`. Only the order desk reads them; no prompt, report or message holds their values."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from supplylab.scenarios.columns import Secret, get_column_markers


class HiddenValue:
    """Replaces a value that an error message would quote."""

    def __repr__(self) -> str:
        return "the value"


def get_secret_columns(row_type: type[BaseModel]) -> list[str]:
    """Return the columns of `row_type` that are marked `Secret`."""
    return [column for column, markers in get_column_markers(row_type).items() if Secret in markers]


def hide_input(error: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the pydantic `error` with its input replaced, so that `format_validation_error` does not quote it."""
    return error if error["input"] is None else {**error, "input": HiddenValue()}
