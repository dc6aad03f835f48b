"""A view as text for a model: small tables in full, and totals and shortages for large ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from supplylab.agent.tool_text import format_table, quote_value
from supplylab.scenarios.definition import ROWS
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables import Item, Row

MAX_ROWS, TRUNCATED_ROW_COUNT = 12, 4
LOOKAHEAD_WEEKS = 4
ONGOING_NOTE = (
    "Business continues after the last day. Closing stock is credited at its lowest unit cost, and the run continues "
    "until the order lines due by the last day have left or are lost."
)
_ALWAYS_SHOWN_COLUMNS = {"quantity", "max_early"}
_OMITTED_TABLES = ("sites", "forecast", "history")
_BALANCE_COLUMNS = ("ordered", "forecast", "in_stock", "coming")


def build_briefing(view: Scenario) -> str:
    """Return a summary of `view` whose length is bounded, regardless of the size of its tables."""
    return "\n".join(_iter_lines(view))


def _iter_lines(view: Scenario) -> Iterator[str]:
    date = f" Day 0 is {view.start:%A %Y-%m-%d}." if view.start else ""
    yield f"Today is day {view.today}; the last is day {view.days - 1}.{date}"
    if view.is_ongoing:
        yield ONGOING_NOTE
    tables: dict[str, Sequence[Row]] = {name: getattr(view, name) for name in ROWS if name not in _OMITTED_TABLES}
    tables["orders"] = sorted((row for row in view.orders if row.quantity > row.shipped), key=lambda row: row.due_day)
    tables["items"] = _list_items(view)
    tables["failures"] = view.failures[::-1]
    tables["events"] = sorted(view.events, key=lambda row: -row.start.mean)
    for name, rows in tables.items():
        if rows:
            shown = rows if len(rows) <= MAX_ROWS else rows[:TRUNCATED_ROW_COUNT]
            title = "forecast" if name == "demand" else name
            yield f"# {title}\n{format_table(_dump_rows(shown), total_rows=len(rows))}"
    if any(len(rows) > MAX_ROWS for rows in tables.values()):
        yield from _iter_shortage_lines(view)


def _list_items(view: Scenario) -> list[Item]:
    """Return the items, without the penalties that every order and forecast row or its customer overrides."""
    customers = {row.id: row for row in view.customers}
    penalties = "late_cost", "shortage_cost"
    used_penalties = {
        (row.item, name)
        for rows in (view.orders, view.demand)
        for row in rows
        for name in penalties
        if getattr(row, name, None) is None and getattr(customers[row.customer], name) is None
    }
    return [
        row.model_copy(update={name: None for name in penalties if (row.id, name) not in used_penalties})
        for row in view.items
    ]


def _dump_rows(rows: Sequence[Row]) -> list[dict[str, Any]]:
    """Dump `rows` without the columns in which all have the default, except for `_ALWAYS_SHOWN_COLUMNS`."""
    columns = _ALWAYS_SHOWN_COLUMNS.union(*(row.model_dump(exclude_defaults=True) for row in rows))
    return [row.model_dump(mode="json", by_alias=True, include=columns) for row in rows]


def _iter_shortage_lines(view: Scenario) -> Iterator[str]:
    """Yield total demand and supply for `LOOKAHEAD_WEEKS`, and the items with the largest shortages."""
    end = view.today + 7 * LOOKAHEAD_WEEKS
    if not view.has_later_demand:
        end = min(end, view.days)
    items: defaultdict[str, dict[str, float]] = defaultdict(lambda: dict.fromkeys(_BALANCE_COLUMNS, 0.0))
    for order in view.orders:
        items[order.item]["ordered"] += order.quantity - order.shipped if order.due_day < end else 0
    for row in view.demand:
        daily = row.daily.mean / getattr(row, "every", 1)
        items[row.item]["forecast"] += round(daily * len(row.get_order_days(view.today, end)))
    for stock in view.stock:
        items[stock.item]["in_stock"] += stock.quantity
    for supply in (*view.inbound, *view.runs):
        items[supply.item]["coming"] += supply.quantity  # type: ignore[attr-defined]
    gaps = {item: row["ordered"] + row["forecast"] - row["in_stock"] - row["coming"] for item, row in items.items()}
    overdue = sum(row.quantity - row.shipped for row in view.orders if row.due_day < view.today)
    totals = {name: sum(units[name] for units in items.values()) for name in _BALANCE_COLUMNS}
    yield f"# total units, to day {end - 1}\n{format_table([totals | {'overdue': overdue}])}"
    ranked = sorted((item for item in gaps if gaps[item] > 0), key=lambda item: -gaps[item])
    yield f"# items most short by then\n{format_table([{'item': item, **items[item]} for item in ranked], MAX_ROWS)}"
    yield f"Tables are cut short; query the rest. The shipping rule is {quote_value(view.shipping_rule)}."
