"""The mapping format, which converts the columns of an export into those of a scenario table."""

import re
from collections.abc import Hashable, Iterator
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from supplylab.scenarios.columns import to_lowercase
from supplylab.scenarios.definition import LocaleSettings
from supplylab.scenarios.problems import InvalidValueError, Problem, ScenarioError, format_validation_error
from supplylab.scenarios.sheets.cells import CellKind
from supplylab.scenarios.tables import Record
from supplylab.scenarios.validation.rows import normalize_keys

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
Number = Annotated[float, Field(allow_inf_nan=False)]
Period = Annotated[Literal["week", "month"], BeforeValidator(to_lowercase)]


def _coerce_to_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Choices = Annotated[list[str | None], BeforeValidator(_coerce_to_list)]


def _check_scalar(value: Any) -> Any:
    if not isinstance(value, Hashable):
        raise InvalidValueError("must be a single value, as in a cell")
    return value


class Value(Record):
    """A column built from others. A header alone is short for `{from: header}`."""

    source: str = Field(alias="from")
    """A header, or text with headers in braces, such as `"{Order}-{Line}"`."""
    values: dict[str, str] | None = None
    """What each value stands for, such as `{box: 12, each: 1}`. Others stay as they are."""
    default: str | None = None
    """What a blank cell stands for."""
    times: Annotated[Number | Value, Field(union_mode="left_to_right")] | None = None
    """A number, a header or another built column to multiply by."""
    divided_by: Annotated[Number | Value, Field(union_mode="left_to_right")] | None = None
    """Then one to divide by, such as the number of units that a price is for."""
    plus: Annotated[Number | Value, Field(union_mode="left_to_right")] | None = None
    """Then one to add. Added to a date, it counts days."""
    minus: Annotated[Number | Value, Field(union_mode="left_to_right")] | None = None
    """Then one to subtract, such as the quantity already delivered."""
    days_since: str | None = None
    """The header of a date. The value is the days from it to the date in `from`."""

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, data: Any) -> Any:
        return data if isinstance(data, dict | Value) else {"from": data}

    @property
    def is_template(self) -> bool:
        return PLACEHOLDER.search(self.source) is not None

    def get_source_kind(self, target_kind: CellKind) -> CellKind:
        """Return the kind as which the cells of `source` are parsed, for a result of `target_kind`."""
        if self.values or self.is_template:
            return "text"
        if self.days_since:
            return "day"
        return target_kind if self.times is None and self.divided_by is None else "number"

    def iter_inputs(self, target_kind: CellKind) -> Iterator[tuple[str, CellKind]]:
        """Yield each header that is read for a result of `target_kind`, with the kind of its cells."""
        for header in PLACEHOLDER.findall(self.source) or [self.source]:
            yield header, self.get_source_kind(target_kind)
        if self.days_since:
            yield self.days_since, "day"
        for operand in (self.times, self.divided_by, self.plus, self.minus):
            if isinstance(operand, Value):
                yield from operand.iter_inputs("number")


class Mapping(LocaleSettings):
    """Rows for a table, taken from a file that was not made for it."""

    file: str
    """A CSV file or workbook, relative to the scenario's directory."""
    sheet: str | None = None
    """Default: the only sheet, or the one named as the table."""
    columns: dict[str, Value] = Field(default_factory=dict)
    """For each column of the table, where it comes from. The rest are ignored. Default: those with matching names."""
    constants: dict[str, Annotated[Any, BeforeValidator(_check_scalar)]] = Field(default_factory=dict)
    """Columns that are the same in every row."""
    keep: dict[str, Choices] = Field(default_factory=dict)
    """Only rows with one of these values under each header, such as `{Plant: 1000}`."""
    drop: dict[str, Choices] = Field(default_factory=dict)
    """No rows with one of these values, such as `{Status: [Cancelled, Closed]}`."""
    per: Period | None = None
    """`week` or `month`: the row's quantity is for the period that its day names, such as `2027-W09` or `Mar 2027`."""
    across: bool = False
    """Whether those periods are the headers of columns, each with a quantity."""
    distinct: bool = False
    """Whether to take one row for each key. Where the table has that key already, only its blanks are filled."""

    @model_validator(mode="after")
    def _check_period_unit(self) -> Mapping:
        if self.across and not self.per:
            raise InvalidValueError("`across` needs `per: week` or `per: month`")
        return self


def read_mapping(data: dict[str, Any], file: str | None, table: str) -> Mapping:
    """Validate `data` as a mapping. Raises `ScenarioError`, whose problems name `file` and `table`."""
    data = normalize_keys(data)
    data |= {key: normalize_keys(data[key]) for key in ("columns", "constants") if isinstance(data.get(key), dict)}
    try:
        return Mapping.model_validate(data)
    except ValidationError as error:
        problems = []
        for detail in error.errors():
            known = Mapping.model_fields if len(detail["loc"]) < 2 else ["from", *list(Value.model_fields)[1:]]
            location = f"{table}, mapping {'.'.join(map(str, detail['loc'][:3]))}".strip()
            problems.append(Problem(format_validation_error(detail, known, "name"), file, location))
        raise ScenarioError(problems) from None
