"""Column types: annotated pydantic types with their parsers, limits and markers."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Annotated, Any, get_args, get_type_hints

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    StringConstraints,
    ValidationInfo,
    WithJsonSchema,
)

from supplylab.scenarios.dates import to_date
from supplylab.scenarios.distributions import MAX_VALUE, Distribution, build_constant, parse
from supplylab.scenarios.limits import MAX_DAYS

_WEEKDAY_NAMES = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


@dataclass(frozen=True)
class ForeignKey:
    """Marks a column whose value must be a known id of this `kind`."""

    kind: str


class UnitCount:
    """Marks a column that counts units of the row's item, and so is whole unless the item is fractional."""


class Secret:
    """Marks a column whose values must reach no prompt, report, transcript or error message."""


class AcceptsDate:
    """Marks a column that may hold a date."""


@cache
def get_column_markers(model: type[BaseModel]) -> dict[str, list[Any]]:
    """Return, for each column of `model`, every type and marker in its annotation."""

    def flatten_annotation(hint: Any) -> list[Any]:
        return [hint, *(marker for part in get_args(hint) for marker in flatten_annotation(part))]

    hints = get_type_hints(model, include_extras=True)
    return {column: flatten_annotation(hints[column]) for column in model.model_fields}


def _is_number(text: str) -> bool:
    return re.fullmatch(r"\s*[-+]?[\d_]*\.?\d*\s*", text) is not None


def _to_date(value: Any, info: ValidationInfo) -> date:
    return to_date(value, (info.context or {}).get("date_order"))


def _to_day(value: Any, info: ValidationInfo) -> Any:
    if type(value) is not date:
        if not isinstance(value, str | date) or (isinstance(value, str) and _is_number(value)):
            return value
        value = _to_date(value, info)
    if (start := (info.context or {}).get("start")) is None:
        raise ValueError("is a date, which needs the scenario's setting `start` (the date of day 0)")
    return (value - start).days


def _to_distribution(value: Any) -> Distribution:
    if isinstance(value, Distribution):
        return value
    if isinstance(value, list | dict):
        raise ValueError("must be a number, or a distribution such as poisson(5)")
    return parse(str(value))


def _to_duration(value: Any) -> Distribution:
    duration = _to_distribution(value)
    if duration.mean + duration.sd > MAX_DAYS:
        raise ValueError(f"must be at most {MAX_DAYS:,} days")
    return duration


def _to_random_day(value: Any, info: ValidationInfo) -> Distribution:
    if isinstance(value, Distribution) or "(" in str(value):
        return _to_duration(value)
    day = _to_day(value, info)
    if (text := str(day).strip()).startswith("-"):
        return build_constant(-_to_duration(text[1:]).mean)
    return _to_duration(day)


def _serialize_distribution(value: Distribution) -> str | int | float:
    if value.sd:
        return value.text
    return int(value.mean) if value.is_integer else value.mean


def _split_list(value: Any) -> Any:
    """Split a cell at semicolons, or else at commas. A list or tuple is returned unchanged."""
    if isinstance(value, list | tuple):
        return value
    text = str(value)
    return [entry.strip() for entry in text.split(";" if ";" in text else ",") if entry.strip()]


def _to_days(value: Any, info: ValidationInfo) -> list[Any]:
    days: list[Any] = []
    for entry in _split_list(value):
        parts = re.split(r"\.\.| to ", entry) if isinstance(entry, str) else [entry]
        ends = [_to_day(part, info) for part in parts]
        if len(ends) > 2 or (len(ends) == 2 and not 0 <= int(ends[1]) - int(ends[0]) <= 366):
            raise ValueError("must give a span as `first to last`, at most a year long")
        days += range(int(ends[0]), int(ends[1]) + 1) if len(ends) == 2 else ends
    return days


def parse_weekdays(text: str) -> list[bool]:
    """Return a Monday-to-Sunday mask of `text`, such as `Mon-Fri` or `Mon, Wed, Sat-Sun`. Raises `ValueError`."""
    is_selected = [False] * 7
    for span in re.split(r"[,;\s]+", re.sub(r"\s*(?:[-\u2013]|\bto\b)\s*", "-", text.strip().lower())):
        ends = [end[:3] for end in span.split("-")]
        if len(ends) > 2 or not set(ends) <= set(_WEEKDAY_NAMES):
            raise ValueError("must name days of the week, such as Mon-Fri or 'Mon, Wed, Sat'")
        first, last = _WEEKDAY_NAMES.index(ends[0]), _WEEKDAY_NAMES.index(ends[-1])
        for offset in range((last - first) % 7 + 1):
            is_selected[(first + offset) % 7] = True
    return is_selected


def _to_weekdays(value: Any) -> str:
    text = ", ".join(map(str, _split_list(value)))
    parse_weekdays(text)  # raises ValueError for invalid text
    return text


def to_lowercase(value: Any) -> Any:
    """Strip and lowercase `value` if it is a string, to make a `Literal` column case-insensitive."""
    return value.strip().lower() if isinstance(value, str) else value


_NUMBER_OR_TEXT = WithJsonSchema({"type": ["number", "string"]})
_DISTRIBUTION_SERIALIZER = PlainSerializer(_serialize_distribution)

Id = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
ItemId = Annotated[Id, ForeignKey("item")]
SiteId = Annotated[Id, ForeignKey("site")]
LineId = Annotated[Id, ForeignKey("line")]
CustomerId = Annotated[Id, ForeignKey("customer")]
ModeId = Annotated[Id, ForeignKey("mode")]
CalendarId = Annotated[Id, ForeignKey("calendar")]
OrderId = Annotated[Id, ForeignKey("order")]
SourceId = Annotated[Id, ForeignKey("supplier or mode")]
DestinationId = Annotated[Id, ForeignKey("site or customer")]

Amount = Annotated[float, Field(ge=0, le=MAX_VALUE, allow_inf_nan=False)]
Positive = Annotated[float, Field(ge=1e-6, le=MAX_VALUE, allow_inf_nan=False)]
SignedAmount = Annotated[float, Field(ge=-MAX_VALUE, le=MAX_VALUE, allow_inf_nan=False)]
Quantity = Annotated[Amount, UnitCount]
LotSize = Annotated[Positive, UnitCount]
Days = Annotated[int, Field(ge=0, le=MAX_DAYS)]
PositiveDays = Annotated[int, Field(ge=1, le=MAX_DAYS)]
Date = Annotated[date, BeforeValidator(_to_date), AcceptsDate]
Day = Annotated[int, Field(ge=-MAX_DAYS, le=10 * MAX_DAYS), BeforeValidator(_to_day), _NUMBER_OR_TEXT, AcceptsDate]
Proportion = Annotated[float, Field(gt=0, lt=1)]

_LIST_OR_TEXT = WithJsonSchema({"type": ["array", "number", "string"]})
Weekdays = Annotated[str, BeforeValidator(_to_weekdays), _LIST_OR_TEXT]
DayList = Annotated[tuple[Day, ...], BeforeValidator(_to_days), _LIST_OR_TEXT]
Factors = Annotated[tuple[Amount, ...], BeforeValidator(_split_list), _LIST_OR_TEXT]

RandomAmount = Annotated[Distribution, PlainValidator(_to_distribution), _DISTRIBUTION_SERIALIZER, _NUMBER_OR_TEXT]
RandomDays = Annotated[Distribution, PlainValidator(_to_duration), _DISTRIBUTION_SERIALIZER, _NUMBER_OR_TEXT]
RandomDay = Annotated[
    Distribution, PlainValidator(_to_random_day), _DISTRIBUTION_SERIALIZER, _NUMBER_OR_TEXT, AcceptsDate
]
