"""Draft the mapping columns that need arithmetic: open quantities, price units and time units."""

import re
from typing import Any

from supplylab.scenarios.importing import vocabulary
from supplylab.scenarios.importing.detection import Export, get_units_per_hour, has_numbers
from supplylab.scenarios.sheets.sheet import normalize_name

OPEN_ORDER_TABLES = ("orders", "inbound", "runs")
_PRICE_ROLES = ("price", "unit_price", "purchase_price", "cost")
_TIME_ROLES = ("hours_per_unit", "setup_hours")


def build_unit_column(export: Export, *roles: str) -> Any:
    """Return the mapping column for the first detected of `roles`, in days or hours and per unit of the item."""
    if not (header := export.find_header(*roles)):
        return None
    role = next(role for role in roles if export.headers.get(role) == header)
    if role == "lead_time" and re.search(vocabulary.WEEKS_PATTERN, normalize_name(header)):
        return {"from": header, "times": 7}
    divisor = find_hour_divisor(export, header) if role in _TIME_ROLES else None
    is_per_batch = role == "hours_per_unit" or (role == "quantity" and "component" in export.headers)
    batch_role = "price_unit" if role in _PRICE_ROLES else "base_quantity"
    if (role in _PRICE_ROLES or is_per_batch) and (batch_header := export.find_header(batch_role)):
        divisor = {"from": batch_header, "default": 1} | ({} if divisor in (None, 1) else {"times": divisor})
    return header if divisor in (None, 1) else {"from": header, "divided_by": divisor}


def find_hour_divisor(export: Export, header: str) -> Any:
    """Return the divisor that converts `header` to hours, from its name or a unit column. None if neither has one."""
    for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", header):
        if count := get_units_per_hour(word):
            return count
    if units := export.find_header("time_unit"):
        counts = {unit: count for unit in export.list_distinct(units) if (count := get_units_per_hour(unit))}
        return {"from": units, "values": counts} if counts else None
    return None


def build_open_quantity(export: Export, table: str) -> Any:
    """Return the mapping column for the open quantity, or else for ordered minus completed and canceled quantity."""
    # On sales and purchase orders, `confirmed` is promised, not completed. `Received` may be a quantity or a date.
    completed_roles = ["done", "confirmed"] if table == "runs" else ["done"]
    header = export.headers.get("received", "")
    if normalize_name(header) == "received" and has_numbers(export.sheet, header):
        completed_roles.append("received")
    ordered = export.find_header("quantity")
    deductions = list(filter(None, (export.find_header(*completed_roles), export.find_header("cancelled"))))
    if "open" in export.headers or not ordered:
        return export.find_header("open", "backordered")
    if len(deductions) == 2:
        return {"from": ordered, "minus": {"from": deductions[0], "default": 0, "plus": deductions[1]}}
    return {"from": ordered, "minus": deductions[0]} if deductions else ordered
