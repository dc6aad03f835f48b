"""The base classes of rows."""

from typing import Annotated, ClassVar

from pydantic import BaseModel, ConfigDict, Field


class Record(BaseModel):
    """A model that is validated on construction and immutable afterwards, so that instances can be shared."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, use_attribute_docstrings=True, defer_build=True
    )


_INTERNED_FIELD_SETS: dict[frozenset[str], set[str]] = {}


def intern_fields_set[R: Record](record: R) -> R:
    """Share `record.model_fields_set` among records with the same fields, since it takes half of a record's memory."""
    names = record.model_fields_set
    object.__setattr__(record, "__pydantic_fields_set__", _INTERNED_FIELD_SETS.setdefault(frozenset(names), names))
    return record


class Row(Record):
    """A row of a table, identified by `key_columns`. Duplicate keys are an error unless `is_additive` is true."""

    key_columns: ClassVar[tuple[str, ...]] = ("id",)
    is_additive: ClassVar[bool] = False

    @property
    def key(self) -> tuple[object, ...]:
        return tuple([getattr(self, column) for column in self.key_columns])


class YieldRow(Row):
    """A row with the column `yield`, which is a Python keyword and so is read through `yield_rate`."""

    __annotations__ = {
        "yield": Annotated[
            float, Field(default=1, ge=1e-3, le=1, description="The share of units that are good, rounded down.")
        ]
    }

    @property
    def yield_rate(self) -> float:
        return float(getattr(self, "yield"))
