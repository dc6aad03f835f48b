"""Find the assumptions of a draft that only the user can confirm."""

from collections import defaultdict
from collections.abc import Iterator

from supplylab.scenarios.importing.derived_columns import OPEN_ORDER_TABLES, build_open_quantity, find_hour_divisor
from supplylab.scenarios.importing.detection import Export, has_numbers
from supplylab.scenarios.problems import format_truncated


def find_ambiguities(exports: list[Export]) -> Iterator[str]:
    """Yield a message for each assumption about `exports`. Call it after mapping them, which marks used headers."""
    for export in exports:
        yield from (f"{export.sheet.grid}: {message}" for message in _find_export_ambiguities(export))
    for table in ("stock", "demand", *OPEN_ORDER_TABLES):
        if len(grids := [str(export.sheet.grid) for export in exports if table in export.tables]) > 1:
            yield f"`{table}`: {' and '.join(grids)} are summed. If they hold the same records, keep only one."
    units: defaultdict[str, set[str]] = defaultdict(set)
    for export in exports:
        for item, unit in export.list_pairs("component" if "bom" in export.tables else "item", "unit"):
            units[item].add(unit.upper())
    if mixed := [f"{item} ({', '.join(sorted(names))})" for item, names in units.items() if len(names) > 1]:
        yield f"Units differ for {format_truncated(mixed)}, and are not converted: use `times`."
    if len(currencies := sorted({name.upper() for export in exports for name in export.list_values("currency")})) > 1:
        yield f"Prices are in {' and '.join(currencies)}, and are not converted: use `times`."


def _find_export_ambiguities(export: Export) -> Iterator[str]:
    table, headers = export.tables[0], export.headers
    if table in OPEN_ORDER_TABLES and build_open_quantity(export, table) == headers.get("quantity"):
        detected = {header for role, header in headers.items() if role != "backordered"}
        if numeric := [h for h in export.unused_headers if h not in detected and has_numbers(export.sheet, h)]:
            yield f"all of {headers['quantity']} counts as open. If {' or '.join(numeric)} reduces it, map that column."
    if table in ("orders", "inbound") and "due" not in headers:
        fallback = headers.get("date") or headers.get("placed") or "the first day"
        yield f"no due date was recognised, so {fallback} is used."
    if "offers" in export.tables and "lead_time" not in headers:
        yield "no lead time was recognised. Offers without one have a lead time of 0 days."
    if table == "bom" and "quantity" not in headers:
        yield "no quantity was recognised, so 1 unit of each component is assumed."
    if table == "routings":
        for header in filter(None, map(headers.get, ("hours_per_unit", "setup_hours"))):
            if find_hour_divisor(export, header) is None:
                yield f"{header} is assumed to be in hours. For minutes, use `divided_by: 60`."
        if "step" not in headers and len(export.list_pairs("item", "line")) > len(export.list_values("item")):
            yield "an item's lines are assumed to be alternatives. If it passes through each, map `step`."
    if table == "bom" and len(export.list_values("site")) > 1:
        yield "an item has one bill of materials for all sites. If theirs differ, `keep` one site."
