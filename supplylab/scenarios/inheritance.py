"""`extends`: merge a scenario's settings and rows into those of its base scenario."""

from functools import cache
from typing import Annotated, Any

from pydantic import TypeAdapter, ValidationError

from supplylab.scenarios.definition import ROWS
from supplylab.scenarios.tables import Offer, Row, Rule
from supplylab.scenarios.tables.work_in_progress import Inbound
from supplylab.scenarios.validation.rows import RawRow, build_date_context
from supplylab.utils.grouping import group_by


def merge_scenario_data(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Merge the raw `changes` into `base`. A row updates the base row with the same key, or else is appended."""
    merged = base | changes
    context = build_date_context(merged)
    for table, row_type in ROWS.items():
        if isinstance(base.get(table), list) and isinstance(changes.get(table), list):
            merged[table] = _merge_table(row_type, base[table], changes[table], context)
    return merged


def _merge_table(row_type: type[Row], base: list[Any], changes: list[Any], context: dict[str, Any]) -> list[Any]:
    rows = [_to_raw_row(row, number) for number, row in enumerate(base, 1)]
    unmatched = group_by(range(len(rows)), lambda index: _parse_key(row_type, rows[index], context))
    for number, row in enumerate(changes, 1):
        change = _to_raw_row(row, number)
        key = _parse_key(row_type, change, context)
        if key not in unmatched and _has_partial_key(row_type, change):
            siblings = [other for other in unmatched if other[:-1] == key[:-1]]
            key = min(siblings, key=lambda other: rows[unmatched[other][0]].number, default=key)
        if not (indexes := unmatched.pop(key, None)):
            rows.append(change)
            continue
        for index in indexes:
            # Of additive rows with one key, the first takes the new total.
            zeroed = {"quantity": 0} if index != indexes[0] and "quantity" in change else {}
            rows[index] = RawRow(rows[index] | change | zeroed, change.file, change.number)
    return rows


def _to_raw_row(row: Any, number: int) -> Any:
    return RawRow(row.model_dump(exclude_unset=True), None, number) if isinstance(row, Row) else row


def _has_partial_key(row_type: type[Row], row: Any) -> bool:
    """Return whether `row` omits the last key column, and so updates an existing row.

    For example, a new `lead_time` without `min_quantity` and `unit_cost` updates an offer, and adds no price break.
    """
    required = {Offer: {"min_quantity", "unit_cost"}, Rule: {"mode"}, Inbound: {"source"}}.get(row_type, set())
    return isinstance(row, RawRow) and not required <= row.keys()


@cache
def get_column_adapter(row_type: type[Row], column: str) -> TypeAdapter[Any]:
    """Return the validator of a single `column` of `row_type`."""
    field = row_type.model_fields[column]
    column_type: Any = Annotated[field.annotation, *field.metadata, None]
    return TypeAdapter(column_type, config={"coerce_numbers_to_str": True})


def _parse_key(row_type: type[Row], row: Any, context: dict[str, Any]) -> tuple[object, ...]:
    """Return the key that `row` will have after validation, so that a date matches its day number."""
    if not isinstance(row, RawRow):
        return (object(),)
    try:
        return tuple(
            get_column_adapter(row_type, column).validate_python(row[column], context=context)
            if column in row
            else row_type.model_fields[column].default
            for column in row_type.key_columns
        )
    except ValidationError:
        return (object(),)  # matches no other key; validation reports the error
