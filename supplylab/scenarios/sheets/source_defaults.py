"""Complete exported reorder rules and work orders, which often have no source and use 0 for "not set"."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from supplylab.scenarios.sheets.sheet import Sheet
from supplylab.scenarios.validation.rows import RawRow

TABLES_WITH_SOURCE = ("rules", "runs")  # read last, as their defaults come from offers, routings and lanes


class SourceIndex:
    """The sources of each item, indexed from the unvalidated data of `scenarios`."""

    def __init__(self, *scenarios: dict[str, Any]) -> None:
        def get_rows(table: str) -> list[dict[str, Any]]:
            tables = (data[table] for data in scenarios if isinstance(data.get(table), list))
            return [row for rows in tables for row in rows if isinstance(row, dict)]

        self._lanes = get_rows("lanes")
        self._lines: defaultdict[str, set[str]] = defaultdict(set)
        self._direct_sources: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for row in get_rows("offers"):
            self._direct_sources[str(row.get("site")), str(row.get("item"))].add(str(row.get("supplier")))
        sites = {str(row.get("id")): str(row["site"]) for row in get_rows("lines") if "site" in row}
        steps: defaultdict[str, defaultdict[float, set[str]]] = defaultdict(lambda: defaultdict(set))
        for row in get_rows("routings"):
            step = row.get("step")
            steps[str(row.get("item"))][step if isinstance(step, int | float) else 1].add(str(row.get("line")))
        for item, lines in steps.items():
            self._lines[item] = lines[min(lines)]
            for line in lines[max(lines)]:
                self._direct_sources[sites.get(line, ""), item].add(line)

    def find_rule_sources(self, rule: RawRow, /) -> set[str]:
        """Return the suppliers and lines of the rule's item at its site, or else the sites with a lane to it."""
        site, item = str(rule.get("site")), str(rule.get("item"))
        lanes = (row for row in self._lanes if str(row.get("destination")) == site)
        return self._direct_sources[site, item] or {
            str(row.get("origin")) for row in lanes if row.get("item") in (None, item)
        }

    def find_run_lines(self, run: RawRow, /) -> set[str]:
        """Return the lines of the first routing step of the work order's item."""
        return self._lines[str(run.get("item"))]


def fill_missing_sources(table: str, rows: list[RawRow], sources: SourceIndex, sheet: Sheet) -> list[RawRow]:
    """Set the missing `source` of each rule, or `line` of each work order, where `sources` has exactly one.

    Return the complete rows. The others, including rules without an order quantity, are noted on `sheet`.
    """
    if table == "rules":
        rows = _normalize_rule_quantities(rows, sheet)
        column, kind, find_sources = "source", "supplier, line or sending site", sources.find_rule_sources
    else:
        column, kind, find_sources = "line", "line", sources.find_run_lines
    without_source = [row for row in rows if column not in row]
    for row in without_source:
        if len(candidates := find_sources(row)) == 1:
            row[column] = min(candidates)
    filled = [row.number for row in without_source if column in row]
    sheet.add_note(filled, f"with no {column}, assigned to the item's only {kind}")
    _note_skipped_rows((row for row in rows if column not in row), f"no `{column}`, and no unique {kind}", sheet)
    return [row for row in rows if column in row]


def _normalize_rule_quantities(rules: list[RawRow], sheet: Sheet) -> list[RawRow]:
    """Treat 0 as not set, prefer `order_up_to` to `quantity`, and drop the rules that have no order quantity."""
    for rule in rules:
        for column in ("order_up_to", "quantity"):
            if rule.get(column) == 0:
                del rule[column]
    overspecified = [rule for rule in rules if "order_up_to" in rule and "quantity" in rule]
    sheet.add_note([row.number for row in overspecified], "with a maximum and a reorder quantity; the maximum is used")
    for rule in overspecified:
        del rule["quantity"]
    incomplete = [rule for rule in rules if not _has_order_quantity(rule)]
    unset = [rule.number for rule in incomplete if not rule.get("reorder_point")]
    sheet.add_note(unset, "left out of `rules`: no reorder point or maximum")
    _note_skipped_rows((row for row in incomplete if row.get("reorder_point")), "no maximum or reorder quantity", sheet)
    return [rule for rule in rules if _has_order_quantity(rule)]


def _has_order_quantity(rule: RawRow) -> bool:
    return "order_up_to" in rule or rule.keys() >= {"quantity", "reorder_point"}


def _note_skipped_rows(rows: Iterable[RawRow], reason: str, sheet: Sheet) -> None:
    sheet.add_note([row.number for row in rows], f"left out: {reason}; add it manually", needs_input=True)
