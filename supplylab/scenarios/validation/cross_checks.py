"""Validation across rows: foreign keys, duplicates, cycles, and events with no effect."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from graphlib import CycleError
from operator import attrgetter
from typing import Any

from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.columns import ForeignKey, UnitCount, get_column_markers
from supplylab.scenarios.definition import ROWS, Settings, Tables
from supplylab.scenarios.distributions import MAX_VALUE
from supplylab.scenarios.limits import MAX_ORDER_DAYS
from supplylab.scenarios.problems import format_input, format_unknown
from supplylab.scenarios.tables import TARGET_KINDS, Event, Routing, Row
from supplylab.scenarios.validation.events import EventError, find_no_effect_error, find_timing_error, find_value_error
from supplylab.scenarios.validation.requirements import compute_gross_requirements

CrossCheckError = tuple[str | None, int, str | None, str]  # table, index of the row, column, message
_ID_COLUMNS = {
    "item": ("items", "id"),
    "site": ("sites", "id"),
    "line": ("lines", "id"),
    "customer": ("customers", "id"),
    "calendar": ("calendars", "id"),
    "order": ("orders", "id"),
    "supplier": ("offers", "supplier"),
    "mode": ("lanes", "mode"),
}
_NETWORK_TABLES = {"sites", "offers", "lanes", "lines", "routings", "customers", "orders", "demand"}
_MAX_SUGGESTIONS = 100  # finding the closest id is slow, so later errors get no suggestion
_QUANTITY_TOLERANCE = 1e-7


@cache
def get_marked_columns(row_type: type[Row]) -> tuple[dict[str, str], list[str]]:
    """Return the foreign-key columns of `row_type` with the kind of id in each, and its `UnitCount` columns."""
    markers = get_column_markers(row_type)
    kinds = {column: marker.kind for column in markers for marker in markers[column] if isinstance(marker, ForeignKey)}
    return kinds, [column for column in markers if UnitCount in markers[column]]


class CrossChecker:
    """Checks the individually valid rows. `invalid_rows` still define their ids, so that errors do not cascade."""

    def __init__(self, tables: Tables, settings: Settings | None, invalid_rows: Mapping[str, Sequence[Any]]) -> None:
        self.tables, self.settings, self.invalid_rows = tables, settings, invalid_rows
        self.catalog = Catalog(tables)
        self.known_ids = {
            kind: {getattr(row, column) for row in getattr(tables, table)}
            | {str(row[column]) for row in invalid_rows.get(table, ()) if isinstance(row.get(column), str | int)}
            for kind, (table, column) in _ID_COLUMNS.items()
        }
        # A planner's view keeps every announced event and risk, even one that can no longer have an effect.
        self.is_view = settings is not None and "today" in settings.model_fields_set
        self.errors: list[CrossCheckError] = []
        self.failed_rows: set[tuple[str | None, int]] = set()

    def find_errors(self) -> list[CrossCheckError]:
        """Run every check, and return the errors. A setting's error has the table None."""
        for table in ROWS:
            self._check_ids_and_units(table)
            self._check_duplicates(table)
        self._check_settings()
        self._check_work_numbers()
        self._check_bom()
        self._check_network()
        self._check_price_breaks()
        self._check_stock()
        self._check_orders()
        if not self.invalid_rows.keys() & _NETWORK_TABLES:
            self._check_supply()
            self._check_order_fulfillment()
        self._check_events("events")
        self._check_events("risks")
        if self.settings and not (self.errors or self.invalid_rows):
            self._check_requirements(self.settings)
        return self.errors

    def _add_error(self, table: str | None, index: int, column: str | None, message: str) -> None:
        self.errors.append((table, index, column, message))
        self.failed_rows.add((table, index))

    def _reject_value(self, table: str, index: int, column: str, reason: str) -> None:
        """Add an error whose message is the cell's value, followed by `reason`."""
        value = getattr(getattr(self.tables, table)[index], column)
        self._add_error(table, index, column, f"{format_input(value)} {reason}")

    def _iter_valid_rows(self, table: str) -> Iterator[tuple[int, Any]]:
        rows = enumerate(getattr(self.tables, table) or ())
        return ((index, row) for index, row in rows if (table, index) not in self.failed_rows)

    @contextmanager
    def _catch_lookup_error(self, table: str, index: int, column: str) -> Iterator[None]:
        try:
            yield
        except LookupError as error:
            self._add_error(table, index, column, str(error))

    def _get_known_ids(self, kind: str) -> set[str]:
        return set().union(*(self.known_ids[part] for part in kind.split(" or ")))

    def _format_unknown(self, kind: str, name: str, known: Collection[str]) -> str:
        if len(self.errors) >= _MAX_SUGGESTIONS:
            return f"unknown {kind} {format_input(name)}"
        return format_unknown(kind, name, known)

    def _check_ids_and_units(self, table: str) -> None:
        if not (rows := getattr(self.tables, table)):
            return
        id_kinds, unit_columns = get_marked_columns(ROWS[table])
        for column, kind in id_kinds.items():
            known = self._get_known_ids(kind)
            for index, name in enumerate(map(attrgetter(column), rows)):
                if name not in known and name is not None:
                    self._add_error(table, index, column, self._format_unknown(kind, name, known))
        for column in unit_columns:
            for index, row in enumerate(rows):
                if (value := getattr(row, column)) and value % 1:
                    item = self.catalog.items.get(row.item)
                    if item and not item.fractional:
                        reason = f"must be whole, unless item {item.id} has `fractional: true`"
                        self._reject_value(table, index, column, reason)

    def _check_duplicates(self, table: str) -> None:
        row_type, seen = ROWS[table], set()
        if row_type.is_additive:
            return
        rows = getattr(self.tables, table) or ()
        for index, key in enumerate(map(attrgetter(*row_type.key_columns), rows)):
            if key in seen:
                self._add_error(table, index, None, f"repeats an earlier row's {', '.join(row_type.key_columns)}")
            seen.add(key)

    def _check_settings(self) -> None:
        for name in ("warmup", "today"):
            if self.settings and (value := getattr(self.settings, name)) >= self.settings.days:
                self._add_error(None, 0, name, f"{value} must be less than `days` ({self.settings.days})")
        if self.tables.calendars and self.settings and self.settings.start is None:
            self._add_error(None, 0, "start", "is required with `calendars`, to know the day of the week")
        days = self.settings.days if self.settings else 0
        if (count := sum(len(row.get_order_days(0, days)) for row in self.tables.demand)) > MAX_ORDER_DAYS:
            message = f"`demand` would make {count:,} orders, and the limit is {MAX_ORDER_DAYS:,}"
            self._add_error(None, 0, "days", message)

    def _check_work_numbers(self) -> None:
        numbers: set[int | None] = set()
        # `inbound` is exempt: the in-transit parts of one work order or transfer share its number.
        for table in ("runs", "transfers", "shipments", "reservations"):
            for index, row in self._iter_valid_rows(table):
                if row.number is not None and row.number in numbers:
                    self._add_error(table, index, "number", f"{row.number} is used twice")
                numbers.add(row.number)

    def _check_bom(self) -> None:
        try:
            _ = self.catalog.topological_order
        except CycleError as error:
            cycle = error.args[1][::-1]
            index = next(i for i, row in enumerate(self.tables.bom) if [row.item, row.component] == cycle[:2])
            self._add_error("bom", index, "component", f"an item cannot go into itself: {' needs '.join(cycle)}")

    def _check_requirements(self, settings: Settings) -> None:
        """Reject an item whose gross requirement exceeds the largest quantity that a plan can hold."""
        requirements = compute_gross_requirements(self.catalog, settings)
        if item := next((item for item, quantity in requirements.items() if quantity > MAX_VALUE), None):
            message = (
                f"the run can require {requirements[item]:.3g} units of {item}, counting bills of materials, "
                f"and the limit is {MAX_VALUE:,.0f}; use a larger unit of measure"
            )
            self._add_error("items", list(self.catalog.items).index(item), None, message)

    def _check_network(self) -> None:
        for index, lane in self._iter_valid_rows("lanes"):
            if lane.destination in self.known_ids["site"] and lane.destination in self.known_ids["customer"]:
                self._reject_value("lanes", index, "destination", "is both a site and a customer")
            elif lane.origin == lane.destination:
                self._reject_value("lanes", index, "destination", "must differ from the origin")
            elif lane.capacity is not None and 0 < lane.capacity < max(lane.min_quantity, lane.pack_size or 0):
                self._reject_value("lanes", index, "capacity", "is less than the smallest load")
        for index, routing in self._iter_valid_rows("routings"):
            if routing.crew == routing.line:
                self._reject_value("routings", index, "crew", "must differ from the line")

    def _check_price_breaks(self) -> None:
        for index, offer in self._iter_valid_rows("offers"):
            base_offer = self.catalog.offers[offer.site, offer.item][offer.supplier][0]
            for column in sorted(offer.model_fields_set - {"unit_cost", "min_quantity"}):
                if getattr(offer, column) != getattr(base_offer, column):
                    reason = "a price break sets only `unit_cost`; the row with the lowest minimum sets the rest"
                    self._add_error("offers", index, column, f"{getattr(offer, column)} differs: {reason}")
            if offer is not base_offer and "unit_cost" not in offer.model_fields_set:
                self._add_error("offers", index, "unit_cost", "is required for a price break")

    def _check_stock(self) -> None:
        seen: dict[tuple[str, ...], float] = {}
        for index, row in self._iter_valid_rows("stock"):
            for column in ("holding_cost", "safety_stock"):
                value = getattr(row, column)
                if value is not None and value != (first := seen.setdefault((row.site, row.item, column), value)):
                    self._reject_value("stock", index, column, f"differs from an earlier row's {format_input(first)}")

    def _check_orders(self) -> None:
        customers: dict[str, str] = {}
        for index, order in self._iter_valid_rows("orders"):
            if order.customer != (first := customers.setdefault(order.id, order.customer)):
                self._reject_value("orders", index, "customer", f"must be {first}, as on its other lines")
            elif order.shipped > order.quantity:
                self._reject_value("orders", index, "shipped", "must be at most `quantity`")

    def _check_supply(self) -> None:
        last_steps = {row.item: row.step for row in sorted(self.tables.routings, key=lambda row: row.step)}
        for index, rule in self._iter_valid_rows("rules"):
            with self._catch_lookup_error("rules", index, "source"):
                supply = self.catalog.find_supply(rule)
                if isinstance(supply, Routing) and supply.step < last_steps[rule.item]:
                    local_steps = (row.step for row in self.catalog.routings[rule.site, rule.item])
                    if last_steps[rule.item] not in local_steps:
                        raise LookupError(f"{rule.item} is finished at another site; the rule belongs there")
        for index, run in self._iter_valid_rows("runs"):
            with self._catch_lookup_error("runs", index, "line"):
                self.catalog.find_routing(run.item, run.line)
        for index, transfer in self._iter_valid_rows("transfers"):
            with self._catch_lookup_error("transfers", index, "destination"):
                self.catalog.find_lane(transfer.origin, transfer.destination, transfer.mode, transfer.item)

    def _check_order_fulfillment(self) -> None:
        tables = self.tables
        today = self.settings.today if self.settings else 0
        if not (tables.shipments or tables.reservations or tables.deliveries):
            return
        lines = {(row.id, row.item): row for row in tables.orders if row.placed_day < today}
        balances: defaultdict[tuple[str, ...], float] = defaultdict(float)
        for stock in tables.stock:
            balances["stock", stock.site, stock.item] += stock.quantity
        for table in ("shipments", "reservations", "deliveries"):
            for index, row in self._iter_valid_rows(table):
                if not (order := lines.get((row.order, row.item))):
                    self._add_error(table, index, "item", f"no line of {row.order} for {row.item} is in the book")
                    continue
                key = table, row.order, row.item
                balances[key] -= row.quantity
                limit = order.shipped if table == "deliveries" else order.quantity - order.shipped
                if balances[key] + limit < -_QUANTITY_TOLERANCE:
                    message = f"must add up to at most {format_input(limit)} for this order line"
                    self._add_error(table, index, "quantity", message)
                if table == "reservations":
                    balances["stock", row.site, row.item] -= row.quantity
                    if balances["stock", row.site, row.item] < -_QUANTITY_TOLERANCE:
                        self._add_error(table, index, "quantity", f"reserves more than the stock at {row.site}")
                if table != "deliveries":
                    with self._catch_lookup_error(table, index, "site"):
                        mode = getattr(row, "mode", None)
                        self.catalog.find_lane(row.site, order.customer, mode, row.item, to_customer=True)

    def _check_events(self, table: str) -> None:
        for index, event in self._iter_valid_rows(table):
            error = self._find_target_error(event) or find_value_error(event)
            if not (error or self.invalid_rows):
                error = find_no_effect_error(event, self.catalog, is_view=self.is_view)
            if not error and self.settings and not (self.is_view and table == "risks"):
                error = find_timing_error(event, self.settings, is_view=self.is_view)
            if error:
                self._add_error(table, index, *error)

    def _find_target_error(self, event: Event) -> EventError:
        kinds, target = " or ".join(TARGET_KINDS[event.effect]), event.target
        if target in self._get_known_ids(kinds):
            return None
        if actual := [kind for kind in self.catalog.ids_by_kind if target in self.known_ids[kind]]:
            return "target", f"{format_input(target)} is one of the {actual[0]}s, but `{event.effect}` hits a {kinds}"
        return "target", self._format_unknown("target", target, self._get_known_ids(kinds))
