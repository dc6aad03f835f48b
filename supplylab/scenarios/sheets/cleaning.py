"""Clean up rows that are normal in an export but invalid in a scenario. Each change is noted for `check`."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

from supplylab.scenarios.definition import ROWS
from supplylab.scenarios.problems import format_truncated
from supplylab.scenarios.sheets.sheet import ImportNote, Sheet
from supplylab.scenarios.validation.cross_checks import get_marked_columns
from supplylab.scenarios.validation.rows import RawRow
from supplylab.utils.grouping import sum_by_key


def _get_row_key(table: str, row: dict[str, Any]) -> tuple[Any, ...]:
    return tuple(map(row.get, ROWS[table].key_columns))


def deduplicate_rows(table: str, rows: list[RawRow], existing_rows: list[dict[str, Any]]) -> list[RawRow]:
    """Return the first of `rows` for each key that is not in `existing_rows`.

    A dropped row fills, in place, the missing columns of the first row with its key.
    """
    fields, kept = ROWS[table].model_fields, []
    # An optional key column that no row has, such as an offer's `min_quantity`, is not part of the key.
    present = set().union(*rows)
    key = [column for column in ROWS[table].key_columns if column in present or fields[column].is_required()]
    required = [column for column in key if fields[column].is_required()]
    # Inline rows are not validated yet, so an id may be a list.
    hashable_rows = [row for row in existing_rows if all(isinstance(row.get(column), Hashable) for column in key)]
    first_by_key = {tuple(map(row.get, key)): row for row in reversed(hashable_rows)}
    for row in rows:
        if all(column in row for column in required):  # a row with a blank id is skipped
            if (first := first_by_key.setdefault(tuple(map(row.get, key)), row)) is row:
                kept.append(row)
            elif not row.keys() <= first.keys():
                first.update(row | first)
    return kept


def clean_rows(table: str, rows: list[RawRow], sheet: Sheet) -> list[RawRow]:
    """Return the `rows` of `table` with missing order ids, negative quantities and duplicate keys resolved."""
    if table == "orders":
        for row in rows:
            row.setdefault("id", f"{sheet.grid.name} {row.number}")
    if table == "stock":
        _note_duplicates(rows, sheet)
        return _net_negative_stock(rows, sheet)
    quantity_column = "daily" if "daily" in ROWS[table].model_fields else "quantity"
    if table == "orders" or ROWS[table].is_additive or quantity_column == "daily":
        returns = [row.number for row in rows if _is_negative(row.get(quantity_column))]
        sheet.add_note(returns, "left out: a negative quantity is a return or an over-delivery; no goods come back")
        rows = [row for row in rows if not _is_negative(row.get(quantity_column))] if returns else rows
        _note_duplicates(rows, sheet)
        return rows if ROWS[table].is_additive else _merge_duplicate_keys(table, rows, quantity_column, sheet)
    kept = deduplicate_rows(table, rows, [])
    kept_numbers = {row.number for row in kept}
    skipped = [row.number for row in rows if row.number not in kept_numbers]
    sheet.add_note(skipped, f"left out of `{table}`: the id is blank, or is that of an earlier row")
    return kept


def find_fractional_items(table: str, rows: list[RawRow]) -> frozenset[str]:
    """Return the ids of the items that have a non-integer quantity in `rows`."""
    _, quantity_columns = get_marked_columns(ROWS[table])
    if table == "stock":
        quantity_columns = [*quantity_columns, "quantity"]
    return frozenset(
        row["item"]
        for name in quantity_columns
        for row in rows
        if "item" in row and isinstance(row.get(name), float) and row[name] % 1
    )


def mark_fractional_items(items: list[Any], item_id_sets: list[frozenset[str]]) -> list[ImportNote]:
    """Set `fractional` on the `items` that are in `item_id_sets` and do not specify it. Return a note if any are."""
    if not (ids := frozenset[str]().union(*item_id_sets)):
        return []
    unspecified = (row for row in items if isinstance(row, RawRow) and "fractional" not in row)
    marked = [row for row in unspecified if str(row.get("id")) in ids]
    for row in marked:
        row["fractional"] = True
    names = format_truncated([row["id"] for row in marked])
    return [ImportNote(f"Marked `fractional`, as an export has fractional quantities: {names}")] if marked else []


def _is_negative(quantity: Any) -> bool:
    return isinstance(quantity, float) and quantity < 0


def _note_duplicates(rows: list[RawRow], sheet: Sheet) -> None:
    """Report identical rows. They are kept unless the mapping is `distinct`, as two pallets can be identical."""
    first_numbers: dict[tuple[Any, ...], int] = {}
    numbers = dict.fromkeys(row.number for row in rows)
    duplicates = [n for n in numbers if first_numbers.setdefault(tuple(sheet.grid.rows[n - 1]), n) != n]
    sheet.add_note(duplicates, "counted again, although identical to an earlier row; delete any unintended duplicates")


def _net_negative_stock(rows: list[RawRow], sheet: Sheet) -> list[RawRow]:
    """Set negative quantities to 0, and deduct them from the other rows of the same item and site."""
    if not (negative_rows := [row for row in rows if _is_negative(row.get("quantity"))]):
        return rows
    message = "with negative stock, deducted from the item's other stock at that site, down to 0"
    sheet.add_note([row.number for row in negative_rows], message)
    deficits = sum_by_key((_get_row_key("stock", row), -row["quantity"]) for row in negative_rows)
    for row in negative_rows:
        row["quantity"] = 0.0
    for row in rows:
        if (key := _get_row_key("stock", row)) in deficits and isinstance(row.get("quantity"), float):
            deduction = min(deficits[key], row["quantity"])
            deficits[key] -= deduction
            row["quantity"] = round(row["quantity"] - deduction, 9)
    return rows


def _merge_duplicate_keys(table: str, rows: list[RawRow], quantity_column: str, sheet: Sheet) -> list[RawRow]:
    """Sum rows that differ only in `quantity_column`. Order lines that differ otherwise get new order ids."""
    rows_by_key: dict[tuple[Any, ...], list[RawRow]] = {}
    kept, merged_rows, split_rows = [], [], []
    split_counts: Counter[str] = Counter()
    for row in rows:
        earlier = rows_by_key.setdefault(_get_row_key(table, row), [])
        if earlier and (target := next((other for other in earlier if _can_merge(other, row, quantity_column)), None)):
            target[quantity_column] += row[quantity_column]
            merged_rows.append(row.number)
            continue
        if earlier and table == "orders":
            split_counts[row["id"]] += 1
            row["id"] = f"{row['id']} ({split_counts[row['id']] + 1})"
            split_rows.append(row.number)
        earlier.append(row)
        kept.append(row)
    sheet.add_note(list(dict.fromkeys(merged_rows)), "added to an earlier row with the same key")
    sheet.add_note(split_rows, "kept as a separate order, such as `SO1 (2)`: same order and item, other terms or days")
    return kept


def _can_merge(first: RawRow, second: RawRow, quantity_column: str) -> bool:
    if not (isinstance(first.get(quantity_column), float) and isinstance(second.get(quantity_column), float)):
        return False
    return all(first.get(name) == second.get(name) for name in (first.keys() | second.keys()) - {quantity_column, "id"})
