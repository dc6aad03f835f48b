"""Build the mappings for detected exports, and for the items, sites, customers and lines that they refer to."""

import os
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from supplylab.scenarios.definition import ROWS
from supplylab.scenarios.importing.derived_columns import OPEN_ORDER_TABLES, build_open_quantity, build_unit_column
from supplylab.scenarios.importing.detection import Export
from supplylab.scenarios.sheets.sheet import format_row_count

# The roles that can supply each column, in order of preference. Master data is first, as the first row for an id wins.
_COLUMN_ROLES = {
    "items": {"id": "item", "name": "name", "price": "price unit_price", "cost": "cost purchase_price"},
    "customers": {"id": "customer", "priority": "priority"},
    "lines": {"id": "line", "site": "site", "hours": "daily_hours"},
    "stock": {"item": "item", "site": "site", "quantity": "on_hand quantity open", "safety_stock": "safety_stock"},
    "bom": {"item": "item", "component": "component", "quantity": "quantity"},
    "offers": {"unit_cost": "purchase_price unit_price cost"}
    | {name: name for name in ("item", "site", "supplier", "lead_time", "min_quantity", "pack_size")},
    "routings": {name: name for name in ("item", "line", "hours_per_unit", "setup_hours", "step")},
    "lanes": {"unit_cost": "freight"}
    | {name: name for name in ("origin", "destination", "mode", "item", "lead_time", "shipment_cost")},
    "rules": {"site": "site", "source": "source origin supplier line", "quantity": "lot"}
    | {name: name for name in ("item", "reorder_point", "order_up_to")},
    "orders": {"item": "item", "id": "order", "due": "due date placed"},
    "demand": {"item": "item", "daily": "forecast quantity", "start": "date"},
    "inbound": {"item": "item", "site": "site", "day": "due date", "source": "supplier"},
    "runs": {"item": "item", "line": "line", "day": "release"},
}
_PURCHASE_COLUMNS = ("supplier", "item", "site", "lead_time", "unit_cost")
_LANE_ENDPOINTS = ("origin", "destination")
DEFAULT_IDS = {"site": "main", "customer": "others", "line": "line"}
Columns = dict[str, Any]


class MappingBuilder:
    """Builds the mappings for `exports` on construction, with file paths relative to `directory`.

    `tables` holds the mappings and inline rows by table. `mapped` and `required_inputs` are messages for the user.
    """

    def __init__(self, exports: list[Export], directory: Path) -> None:
        self._directory, self._exports = directory, exports
        self.tables: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        self.mapped: list[str] = []
        self.required_inputs: list[str] = []
        self.detected_tables = {table for export in exports for table in export.tables}
        assignments = [(export, table) for table in _COLUMN_ROLES for export in exports if table in export.tables]
        self._sites = list(dict.fromkeys(site for export, _ in assignments for site in export.list_values("site")))
        customers = self._collect_values("customer", *_COLUMN_ROLES)
        self._lane_customers = sorted(self._collect_values("destination", "lanes") & customers)
        customer_sites = self._collect_pairs(("customer", "site"), "orders", "demand")
        site_counts = Counter(customer for customer, _ in customer_sites if customer not in self._lane_customers)
        self._split_by_site = max(site_counts.values(), default=0) > 1
        for export, table in assignments:
            is_stock_total = table == "stock" and "site" not in export.headers and len(export.tables) > 1
            if is_stock_total and self._collect_values("site", "stock"):
                export.tables.remove(table)  # the total in an item master would double-count the stock by site
            else:
                self._map_export(export, table)
                self._add_references(export, table)

    def _collect_values(self, role: str, *tables: str) -> set[str]:
        return {value for export in self._exports if {*tables} & {*export.tables} for value in export.list_values(role)}

    def _collect_pairs(self, roles: tuple[str, str], *tables: str) -> set[tuple[str, str]]:
        return {pair for export in self._exports if {*tables} & {*export.tables} for pair in export.list_pairs(*roles)}

    def _map_export(self, export: Export, table: str) -> None:
        columns = _find_columns(export, _COLUMN_ROLES[table])
        constants = self._use_default_site(export) if "site" in _COLUMN_ROLES[table] else {}
        options: dict[str, Any] = {"distinct": True} if table in ("items", "customers", "lines") else {}
        if table == "items" and "offers" in export.tables and "price" not in export.headers:
            columns.pop("price", None)  # in an export with suppliers, an unqualified price is the purchase price
        if table in OPEN_ORDER_TABLES:
            columns["quantity"] = build_open_quantity(export, table)
        if table in ("orders", "demand"):
            if customer := self._map_customer(export):
                columns["customer"] = customer
            else:
                constants["customer"] = DEFAULT_IDS["customer"]
            if "id" in columns and customer != export.headers.get("customer"):
                columns["id"] = f"{{{columns['id']}}} at {{{export.find_header('site')}}}"  # an order has one customer
        if table == "demand":
            options = self._map_periods(export, columns)
            is_per_customer = "customer" in export.headers and ("site" in export.headers or not self._split_by_site)
            constants["includes_orders"] = is_per_customer or "all"
        if table == "runs" and "line" not in columns and "routings" not in self.detected_tables:
            constants["line"] = DEFAULT_IDS["line"]
        if table == "routings" and "hours_per_unit" not in columns:
            constants |= self._use_zero_hours()
        self._add_mapping(table, export, columns, constants, **options)
        self.mapped.append(f"{export.sheet.grid}: {format_row_count(len(export.sheet.rows))} as {table}")

    def _map_periods(self, export: Export, columns: Columns) -> dict[str, Any]:
        """Return the `per` and `across` options of a demand mapping, and adjust `columns` to them."""
        options: dict[str, Any] = {}
        if export.period_unit:
            options["per"] = export.period_unit
        else:
            advice = "give the forecast's `per`, or the constants `days` and `every`"
            self.required_inputs.append(f"{export.sheet.grid}: {advice}.")
        if export.period_headers:
            options["across"] = True
            export.used_headers.update(export.period_headers)
            columns.pop("daily", None)
        return options

    def _use_default_site(self, export: Export) -> Columns:
        """Return the `site` constant for an export without a site column, and add the default site if it is needed."""
        if "site" in export.headers:
            return {}
        if len(self._sites) > 1:
            self.required_inputs.append(f"{export.sheet.grid} names no site, so {self._sites[0]} is assumed.")
        if not self._sites and {"id": DEFAULT_IDS["site"]} not in self.tables["sites"]:
            self.tables["sites"].append({"id": DEFAULT_IDS["site"]})
        return {"site": self._sites[0] if self._sites else DEFAULT_IDS["site"]}

    def _map_customer(self, export: Export) -> str | None:
        """Return the column for customer ids. A customer is served from one site, so ids may include the site."""
        customer, site = export.find_header("customer"), export.find_header("site")
        if customer and site and self._split_by_site:
            self.required_inputs.append("`customers`: some buy from several sites, so ids are `CUSTOMER at SITE`.")
            return f"{{{customer}}} at {{{site}}}"
        return customer or (site and f"{DEFAULT_IDS['customer']} at {{{site}}}")

    def _use_zero_hours(self) -> Columns:
        self.required_inputs.append("`routings`: `hours_per_unit`. Until then, production takes no time.")
        return {"hours_per_unit": 0}

    def _add_references(self, export: Export, table: str) -> None:
        """Add mappings for the rows of other tables that the rows of `table` in `export` refer to."""
        if table == export.tables[0]:
            self._add_items(export, table)
            if table != "bom":
                self._add_distinct("sites", export, _find_columns(export, {"id": "site"}))
        if table in ("orders", "demand"):
            self._add_customers(export, self._map_customer(export))
        if table == "customers" and "site" in export.headers:
            self._add_customers(export, export.find_header("customer"))
        if table == "lanes":
            self._add_distinct("sites", export, _find_columns(export, {"id": "origin"}))
            self._add_distinct("sites", export, {"id": self._omit_lane_customers(export.headers["destination"])})
        if table == export.tables[0] and table in ("items", "rules") and export.list_values("safety_stock"):
            columns = _find_columns(export, {name: name for name in ("item", "site", "safety_stock")})
            self._add_distinct("stock", export, columns, self._use_default_site(export))
        if table == "rules":
            self._add_lanes(export)
        if table == "inbound" and "supplier" in export.headers:
            self._add_offers(export)
        if table == "routings" or (table == "runs" and "routings" not in self.detected_tables):
            self._add_lines(export, table)

    def _add_items(self, export: Export, table: str) -> None:
        if table in ("bom", "routings", "lanes"):  # their descriptions and costs are not those of the item
            for role in ("item", "component") if table == "bom" else ("item",):
                self._add_distinct("items", export, _find_columns(export, {"id": role}))
        elif table != "items" and "item" in export.headers:
            price = "price unit_price" if table == "orders" else "price"
            columns = _find_columns(export, {"id": "item", "name": "name", "price": price, "cost": "cost"})
            self._add_distinct("items", export, columns)

    def _add_customers(self, export: Export, customer: str | None) -> None:
        if customer:
            if self._lane_customers:  # these get no `site`, which is a zero-cost lane and would replace their own
                self._add_distinct("customers", export, {"id": customer})
            columns = {"id": self._omit_lane_customers(customer)} | _find_columns(export, {"site": "site"})
            self._add_distinct("customers", export, columns, self._use_default_site(export))
        elif (row := {"id": DEFAULT_IDS["customer"]} | self._use_default_site(export)) not in self.tables["customers"]:
            self.tables["customers"].append(row)

    def _omit_lane_customers(self, header: str) -> Any:
        """Return a column that blanks the customers with a lane of their own, so that their rows are skipped."""
        return {"from": header, "values": dict.fromkeys(self._lane_customers, "")} if self._lane_customers else header

    def _add_lanes(self, export: Export) -> None:
        """Add a lane for each rule whose source is another site, unless an export has that lane."""
        source = "source" if "source" in export.headers else "origin"
        known = self._collect_pairs(_LANE_ENDPOINTS, "lanes")
        for pair in export.list_pairs(source, "site"):
            lane = dict(zip(_LANE_ENDPOINTS, pair, strict=True))
            if pair[0] in self._sites and pair[0] != pair[1] and pair not in known and lane not in self.tables["lanes"]:
                self.tables["lanes"].append(lane)
                self.required_inputs.append(
                    f"`lanes`: the `lead_time` and costs from {pair[0]} to {pair[1]}, in a row with no `mode`. "
                    "Until then, transfers have no lead time and no cost."
                )

    def _add_offers(self, export: Export) -> None:
        columns = _find_columns(export, {name: _COLUMN_ROLES["offers"][name] for name in _PURCHASE_COLUMNS})
        if "lead_time" not in columns and "due" in export.headers and (placed := export.find_header("placed", "date")):
            columns["lead_time"] = {"from": export.find_header("due"), "days_since": placed}
        self._add_distinct("offers", export, columns, self._use_default_site(export))
        if "lead_time" not in columns and "offers" not in self.detected_tables:
            self.required_inputs.append("`offers`: a `lead_time`. Until then, purchases have a lead time of 0 days.")

    def _add_lines(self, export: Export, table: str) -> None:
        columns = _find_columns(export, _COLUMN_ROLES["lines"])
        line = DEFAULT_IDS["line"]
        if "id" not in columns or not set(export.list_values("line")) <= self._collect_values("line", "lines"):
            constants = self._use_default_site(export) | ({} if "id" in columns else {"id": line})
            if "hours" not in columns:
                constants["hours"] = 8
                self.required_inputs.append("`lines`: their `hours` per day. Until then, 8 hours are assumed.")
            if columns:
                self._add_mapping("lines", export, columns, constants, distinct=True)
            elif constants not in self.tables["lines"]:
                self.tables["lines"].append(constants)
        self.required_inputs.append("`lines`: a `calendar`. Until then, they work 7 days a week.")
        if table == "runs":
            constants = self._use_zero_hours() | ({} if "id" in columns else {"line": line})
            self._add_distinct("routings", export, _find_columns(export, {"item": "item", "line": "line"}), constants)

    def _add_distinct(self, table: str, export: Export, columns: Columns, constants: Columns | None = None) -> None:
        """Add a mapping that yields one row per key, if `columns` has any key column of `table`."""
        if columns.keys() & ROWS[table].key_columns:
            self._add_mapping(table, export, columns, constants or {}, distinct=True)

    def _add_mapping(self, table: str, export: Export, columns: Columns, constants: Columns, **options: Any) -> None:
        grid = export.sheet.grid
        try:
            file = Path(os.path.relpath(grid.path, self._directory))
        except ValueError:  # on another drive
            file = grid.path.resolve()
        mapping: dict[str, Any] = {"file": file.as_posix()}
        if not grid.separator:
            mapping["sheet"] = grid.name
        mapping["columns"] = columns
        if constants:
            mapping["constants"] = constants
        self.tables[table].append(mapping | export.build_drop_filter(finished=True) | options)


def _find_columns(export: Export, column_roles: dict[str, str]) -> Columns:
    """Return a mapping column for each entry of `column_roles` of which `export` has a (space-separated) role."""
    return {name: value for name, roles in column_roles.items() if (value := build_unit_column(export, *roles.split()))}
