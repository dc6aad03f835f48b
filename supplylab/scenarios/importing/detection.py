"""Detect the role of each column of an export, and the tables to which its rows belong."""

import re
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import chain
from typing import Any

from supplylab.scenarios.importing import vocabulary
from supplylab.scenarios.sheets.cells import format_cell, parse_cell
from supplylab.scenarios.sheets.grids import Grid
from supplylab.scenarios.sheets.periods import parse_period
from supplylab.scenarios.sheets.sheet import MAX_TITLE_ROWS, Sheet, normalize_name

_SAMPLE_ROW_COUNT = 200  # rows inspected to infer the type of a column
_ITEM_ATTRIBUTES = {"name", "price", "unit_price", "purchase_price", "cost"}


@dataclass
class Export:
    """A sheet with detected columns.

    `headers` maps each detected role (a key of `vocabulary.HEADER_PATTERNS`) to its header. `period_headers` name weeks
    or months, as `period_unit` says. `used_headers` collects the headers that a mapping reads.
    """

    sheet: Sheet
    headers: dict[str, str]
    period_headers: list[str]
    period_unit: str | None
    used_headers: set[str] = field(default_factory=set)

    def find_header(self, *roles: str) -> str | None:
        """Return the header for the first of `roles` that was detected, and mark it as used."""
        header = next((self.headers[role] for role in roles if role in self.headers), None)
        self.used_headers.add(header or "")
        return header

    @property
    def unused_headers(self) -> list[str]:
        return [header for header in self.sheet.headers if header and header not in self.used_headers]

    def list_distinct(self, header: str) -> list[str]:
        """Return the distinct non-blank texts under `header`, in order of appearance."""
        return [text for text in dict.fromkeys(map(format_cell, dict.fromkeys(self._get_cells(header)))) if text]

    def list_values(self, role: str) -> list[str]:
        """Return the distinct non-blank texts in the column with `role`, which may be missing."""
        return self.list_distinct(self.headers[role]) if role in self.headers else []

    def list_pairs(self, first_role: str, second_role: str) -> list[tuple[str, str]]:
        """Return the distinct pairs of non-blank texts in the columns with the two roles."""
        if not {first_role, second_role} <= self.headers.keys():
            return []
        cells = zip(self._get_cells(self.headers[first_role]), self._get_cells(self.headers[second_role]), strict=True)
        pairs = ((format_cell(left), format_cell(right)) for left, right in dict.fromkeys(cells))
        return [pair for pair in dict.fromkeys(pairs) if all(pair)]

    def _get_cells(self, header: str) -> list[Any]:
        return self.sheet.get_cells(self.sheet.find_column(header), self.sheet.rows)

    def build_drop_filter(self, *, finished: bool) -> dict[str, Any]:
        """Return the mapping entry that drops canceled rows and, if `finished` is true, completed rows too."""
        dropped = {"status": [text for text in self.list_values("status") if _is_closed_status(text.lower(), finished)]}
        for flag in ("deleted", "closed") if finished else ("deleted",):
            dropped[flag] = [text for text in self.list_values(flag) if text.lower() not in vocabulary.FALSE_VALUES]
        drop = {header: values for role, values in dropped.items() if (header := self.find_header(role)) and values}
        return {"drop": drop} if drop else {}

    @cached_property
    def tables(self) -> list[str]:
        """The tables that the rows belong to. An item master may also hold stock, offers and reorder rules."""
        roles, hint = self.headers.keys(), _match_file_name(self.sheet.grid)
        has_quantity = roles & {"open", "backordered", "quantity"}
        has_date = roles & {"due", "date", "release"}
        if hint == "past":
            return []
        if roles >= {"origin", "destination"} and not (has_quantity or has_date):
            return ["lanes"]
        if "item" not in roles:
            if roles >= {"line", "daily_hours"} and not (has_quantity or has_date):
                return ["lines"]
            is_master = hint == "customers" or self._has_majority({"customer", "site"})
            return ["customers"] if "customer" in roles and is_master and not has_quantity else []
        is_work_order = "work_order" in roles or roles >= {"order", "release"}
        is_purchase = roles & {"supplier", "purchase_order"} or hint == "inbound"
        is_forecast = "forecast" in roles or (has_quantity and hint == "demand")
        is_sale = "customer" in roles or ("order" in roles and has_date and "origin" not in roles)
        matches = {
            "bom": "component" in roles,
            "routings": "line" in roles and (hint == "routings" or ("hours_per_unit" in roles and not has_quantity)),
            "runs": has_quantity and (hint == "runs" or (is_work_order and not roles & {"customer", "supplier"})),
            "demand": self.period_headers or ("date" in roles and is_forecast),
            "inbound": has_quantity and has_date and "customer" not in roles and is_purchase,
            "orders": has_quantity and is_sale,
        }
        if tables := [table for table, is_match in matches.items() if is_match]:
            return tables[:1]
        if roles & {"purchase_order", "order", "work_order"}:  # open orders with too few detected columns
            return []
        is_master = hint == "items" or self._has_majority({"item", "unit", *_ITEM_ATTRIBUTES})
        matches = {
            "items": roles & _ITEM_ATTRIBUTES and is_master and "customer" not in roles,
            "stock": "on_hand" in roles or (has_quantity and not has_date and hint == "stock"),
            "offers": self.list_values("supplier")
            and roles & {"lead_time", "min_quantity", *_ITEM_ATTRIBUTES - {"name"}},
            "rules": self.list_values("reorder_point") or self.list_values("order_up_to"),
        }
        return [table for table, is_match in matches.items() if is_match]

    def _has_majority(self, roles: set[str]) -> bool:
        """Return whether over half of the columns have one of `roles`, and the file name suggests no table."""
        known = roles & self.headers.keys()
        return not _match_file_name(self.sheet.grid) and 2 * len(known) > len(list(filter(None, self.sheet.headers)))


def detect_export(grid: Grid, overrides: dict[str, str] | None = None) -> Export:
    """Detect the header row and the column roles of `grid`. `overrides` maps roles to headers chosen by the user."""
    patterns = list(chain.from_iterable(vocabulary.HEADER_PATTERNS.values()))
    texts = {format_cell(cell): normalize_name(cell) for row in grid.rows[:MAX_TITLE_ROWS] for cell in row}
    known = [text for text, name in texts.items() if any(re.fullmatch(pattern, name) for pattern in patterns)]
    sheet = Sheet(grid, [*known, *(overrides or {}).values()], [])
    headers = _match_headers(sheet, overrides or {})
    _disambiguate_headers(headers, sheet)
    unmatched = [header for header in sheet.headers if header not in headers.values()]
    unit = _detect_period_unit(unmatched)
    periods = [header for header in unmatched if unit and any(_parse_period_starts(header, unit))]
    export = Export(sheet, headers, periods, unit)
    if not unit and "date" in headers:
        name, labels = normalize_name(headers["date"]), export.list_values("date")[:60]
        export.period_unit = name if name in ("week", "month") else _detect_period_unit(labels)
    return export


def _match_headers(sheet: Sheet, overrides: dict[str, str]) -> dict[str, str]:
    """Return, for each role, the best matching header that is not assigned to an earlier role."""
    present = {normalize_name(header) for header in sheet.headers}
    headers = {role: header for role, header in overrides.items() if normalize_name(header) in present}
    generic_patterns = vocabulary.TABLE_HEADER_PATTERNS.get(_match_file_name(sheet.grid) or "", {})
    for role, role_patterns in vocabulary.HEADER_PATTERNS.items():
        assigned = set(map(normalize_name, headers.values()))
        unassigned = [header for header in sheet.headers if header and normalize_name(header) not in assigned]
        patterns = [*role_patterns, generic_patterns.get(role, "")]
        matches = [text for pattern in patterns for text in unassigned if re.fullmatch(pattern, normalize_name(text))]
        if role in vocabulary.NUMERIC_ROLES:
            matches = [header for header in matches if has_numbers(sheet, header) or not _sample_cells(sheet, header)]
        if role == "item":
            matches.sort(key=lambda header: _has_line_numbers(sheet, header))
        if matches:
            headers.setdefault(role, matches[0])
    return headers


def has_numbers(sheet: Sheet, header: str) -> bool:
    """Return whether any sampled cell under `header` parses as a number."""
    return any(isinstance(v, float) for cell in _sample_cells(sheet, header) for v in parse_cell(cell, "number"))


def _sample_cells(sheet: Sheet, header: str) -> list[Any]:
    return list(filter(format_cell, sheet.get_cells(sheet.headers.index(header), sheet.rows[:_SAMPLE_ROW_COUNT])))


def _has_line_numbers(sheet: Sheet, header: str) -> bool:
    """Return whether the column holds document line numbers, such as 10 or 0020, as `Item` does in SAP."""
    cells = [format_cell(cell) for cell in _sample_cells(sheet, header)]
    return all(map(str.isdecimal, cells)) and min(map(int, cells), default=0) <= 10


def _disambiguate_headers(headers: dict[str, str], sheet: Sheet) -> None:
    """Reassign, in `headers`, the roles that depend on the other columns or on the file name."""
    roles, hint = headers.keys(), _match_file_name(sheet.grid)
    if "parent" in roles and roles & {"component", "quantity"} and not roles & {"due", "order"}:
        if "item" in roles:
            headers.setdefault("component", headers["item"])
        headers["item"] = headers.pop("parent")
    elif "parent" in roles:
        headers.setdefault("item", headers["parent"])
    if "minimum" in roles:
        if hint != "rules" and "supplier" in roles and roles & {"unit_price", "purchase_price"} and "lot" not in roles:
            headers.setdefault("min_quantity", headers["minimum"])
            if "reorder_point" not in roles:
                headers.pop("order_up_to", None)  # the upper limit of a price break
        else:
            is_reorder_point = "reorder_point" not in roles and (hint == "rules" or roles & {"order_up_to", "lot"})
            headers.setdefault("reorder_point" if is_reorder_point else "min_quantity", headers["minimum"])
    if "release" in roles and (hint == "demand" or "forecast" in roles):
        headers["date"] = headers.pop("release")
    if roles >= {"unit", "hours_per_unit"} and any(map(get_units_per_hour, _sample_cells(sheet, headers["unit"]))):
        headers.setdefault("time_unit", headers.pop("unit"))


def get_units_per_hour(unit: Any) -> int | None:
    """Return the number of `unit` in an hour, or None if it is not a unit of time."""
    name = normalize_name(unit)
    return next((count for pattern, count in vocabulary.UNITS_PER_HOUR.items() if re.fullmatch(pattern, name)), None)


def _match_file_name(grid: Grid) -> str | None:
    """Return the key of `vocabulary.FILE_NAME_PATTERNS` that the name of `grid` matches first."""
    name = re.sub(r"[\W_]+", " ", grid.name.lower())
    return next((table for table, pattern in vocabulary.FILE_NAME_PATTERNS.items() if re.search(pattern, name)), None)


def _is_closed_status(status: str, finished: bool) -> bool:
    pattern = f"{vocabulary.CANCELED_STATUS}|{vocabulary.FINISHED_STATUS}" if finished else vocabulary.CANCELED_STATUS
    return bool(re.search(pattern, status)) and not re.search(vocabulary.UNFINISHED_STATUS, status)


def _parse_period_starts(label: str, unit: str) -> list[date | None]:
    """Return the first day of the period `label`, parsed month first and day first."""
    return [(period := parse_period(day, unit, date.today())) and period[0] for day in parse_cell(label, "day")]


def _list_period_series(labels: list[str], unit: str) -> list[list[date]]:
    """Return the sorted first days of the periods, once for each date order that parses all `labels`."""
    candidates = [days for label in labels if any(days := _parse_period_starts(label, unit))]
    return [sorted(days) for days in zip(*candidates, strict=True) if all(days) and len(days) > 1]


def _detect_period_unit(labels: list[str]) -> str | None:
    """Return `week`, `month` or None for `labels`.

    Dates are months if no two are in the same month. `2027-03` is a month, unless such a number exceeds 12.
    """
    months = [days for days in _list_period_series(labels, "month") if len(set(days)) == len(days)]
    weeks = [days for days in _list_period_series(labels, "week") if len({day.weekday() for day in days}) == 1]
    are_dates = any(isinstance(day, date) for label in labels for day in parse_cell(label, "day"))
    if are_dates and any((days[1] - days[0]).days == 7 for days in weeks):
        return "week"  # such as 1/4 and 1/11, which could also be April and November
    if months and len(months[0]) >= max(map(len, _list_period_series(labels, "week")), default=0):
        return "month"
    return "week" if weeks else None
