"""A scenario's tables, indexed for the simulator, validation and planners."""

from functools import cached_property
from graphlib import TopologicalSorter
from typing import Literal

from supplylab.scenarios.definition import Tables
from supplylab.scenarios.problems import format_unknown
from supplylab.scenarios.tables import BomLine, Lane, Offer, Routing, Rule, Supply
from supplylab.scenarios.tables.work_in_progress import Inbound
from supplylab.utils.grouping import group_by

SiteItem = tuple[str, str]  # site, item
OWN_SITE_MODE = ""  # the mode of the zero-cost lane that `customers.site` implies


class Catalog:
    """Lazily built indexes of `tables`, for the data that is constant during a run."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.items = {row.id: row for row in tables.items}
        self.sites = {row.id: row for row in tables.sites}
        self.lines = {row.id: row for row in tables.lines}
        self.customers = {row.id: row for row in tables.customers}
        self._lane_cache: dict[tuple[str, str, bool], list[Lane]] = {}

    def get_product(self, item: str) -> str:
        """Return the id that events use for `item`: its `step_of` for a routing step, otherwise `item` itself."""
        return self.items[item].step_of or item

    @cached_property
    def components(self) -> dict[str, list[BomLine]]:
        """The bill-of-materials lines by parent item."""
        return group_by(self.tables.bom, lambda row: row.item)

    @cached_property
    def topological_order(self) -> list[str]:
        """Every item id, after those of its components. Raises `CycleError` if the bill of materials has a cycle."""
        graph = {item: [row.component for row in self.components.get(item, ())] for item in self.items}
        return list(TopologicalSorter(graph).static_order())

    @cached_property
    def offers(self) -> dict[SiteItem, dict[str, list[Offer]]]:
        """The offers by (site, item) and supplier: the row that sets the terms, then its price breaks."""
        return {
            key: {
                supplier: sorted(breaks, key=lambda row: row.min_quantity)
                for supplier, breaks in group_by(rows, lambda row: row.supplier).items()
            }
            for key, rows in group_by(self.tables.offers, lambda row: (row.site, row.item)).items()
        }

    @cached_property
    def routings(self) -> dict[SiteItem, list[Routing]]:
        """The routings by (site of the line, item)."""
        rows = (row for row in self.tables.routings if row.line in self.lines)
        return group_by(rows, lambda row: (self.lines[row.line].site, row.item))

    @cached_property
    def site_lanes(self) -> dict[str, list[Lane]]:
        """The lanes between sites by destination, lowest unit cost first."""
        lanes = sorted((row for row in self.tables.lanes if row.destination in self.sites), key=lambda r: r.unit_cost)
        return group_by(lanes, lambda row: row.destination)

    @cached_property
    def customer_lanes(self) -> dict[str, list[Lane]]:
        """The lanes to each customer. A customer's orders count against the origin of the first."""
        own_site_lanes = [
            Lane.model_construct(origin=row.site, destination=row.id, mode=OWN_SITE_MODE)
            for row in self.tables.customers
            if row.site is not None
        ]
        lanes = [row for row in self.tables.lanes if row.destination not in self.sites]
        lanes.sort(key=lambda row: (row.unit_cost, row.shipment_cost))
        return group_by(own_site_lanes + lanes, lambda row: row.destination)

    @cached_property
    def ids_by_kind(self) -> dict[str, set[str]]:
        """The ids of each kind of event target."""
        return {
            "item": set(self.items),
            "site": set(self.sites),
            "line": set(self.lines),
            "customer": set(self.customers),
            "supplier": {row.supplier for row in self.tables.offers},
            "mode": {row.mode for row in self.tables.lanes},
        }

    @cached_property
    def _holding_costs(self) -> dict[SiteItem, float]:
        return {(row.site, row.item): row.holding_cost for row in self.tables.stock if row.holding_cost is not None}

    @cached_property
    def perishable_items(self) -> set[str]:
        """The items with a shelf life, or with stock that expires."""
        expiring = [row.item for row in self.tables.stock if row.expires is not None]
        expiring += [row.item for row in self.tables.inbound if row.expires is not None]
        return {*expiring, *(item.id for item in self.tables.items if item.shelf_life is not None)}

    @cached_property
    def safety_stocks(self) -> dict[SiteItem, float]:
        """The stated `safety_stock`, by site and item."""
        return {(row.site, row.item): row.safety_stock for row in self.tables.stock if row.safety_stock is not None}

    def get_holding_cost(self, site: str, item: str) -> float:
        """Return the cost of holding one unit of `item` at `site` for one day."""
        return self._holding_costs.get((site, item), self.items[item].holding_cost)

    @cached_property
    def _has_uniform_lanes(self) -> bool:
        return not any(row.item or row.weight_cost for row in self.tables.lanes)

    @cached_property
    def _lanes_by_item(self) -> dict[tuple[str, str | None, bool], list[Lane]]:
        return {
            (destination, item, to_customer): rows
            for to_customer, by_destination in ((False, self.site_lanes), (True, self.customer_lanes))
            for destination, lanes in by_destination.items()
            for item, rows in group_by(lanes, lambda row: row.item).items()
        }

    def list_lanes(self, destination: str, item: str, *, to_customer: bool = False) -> list[Lane]:
        """Return the lanes that carry `item` to `destination` (a customer if `to_customer`), lowest freight first."""
        if self._has_uniform_lanes:
            return (self.customer_lanes if to_customer else self.site_lanes).get(destination, [])
        if (key := (destination, item, to_customer)) not in self._lane_cache:
            by_item = self._lanes_by_item
            rows = (row for item_id in (None, item) for row in by_item.get((destination, item_id, to_customer), ()))
            lanes = {(row.origin, row.mode): row for row in rows}.values()
            item_row = self.items.get(item)
            self._lane_cache[key] = sorted(lanes, key=lambda row: row.compute_unit_freight(item_row) if item_row else 0)
        return self._lane_cache[key]

    def find_lane(
        self, origin: str, destination: str, mode: str | None, item: str = "", *, to_customer: bool = False
    ) -> Lane:
        """Return the lane of `mode`, or the cheapest if `mode` is None. Raises `LookupError` with the alternatives."""
        lanes = self.list_lanes(destination, item, to_customer=to_customer)
        for lane in lanes:
            if lane.origin == origin and mode in (None, lane.mode):
                return lane
        if any(lane.origin == origin and not lane.mode for lane in lanes):
            raise LookupError(f"{origin} serves {destination} with no lane, so leave out the mode")
        choices = ", ".join(f"from {lane.origin}" + (f" by {lane.mode}" if lane.mode else "") for lane in lanes[:10])
        error = f"no {mode + ' ' if mode else ''}lane runs from {origin} to {destination}"
        raise LookupError(f"{error}; it can be reached {choices}" if choices else f"{error}, nor from any other site")

    def find_routing(self, item: str, line: str) -> Routing:
        """Return the routing of `item` on `line`. Raises `LookupError` with the lines that can make `item`."""
        for routing in self.routings.get((self.lines[line].site, item), ()):
            if routing.line == line:
                return routing
        lines = ", ".join(row.line for row in self.tables.routings if row.item == item)
        hint = f"it is made on {lines}" if lines else "no line has"
        raise LookupError(f"{line} has no routing for {item}; {hint}")

    def find_supply(self, rule: Rule) -> Supply:
        """Return the offer, routing or lane that `rule.source` names. Raises `LookupError` with the valid sources."""
        key = rule.site, rule.item
        sources: list[tuple[str, Supply]] = [
            *((supplier, rows[0]) for supplier, rows in self.offers.get(key, {}).items()),
            *{row.line: row for row in self.routings.get(key, ())}.items(),
            *{lane.origin: lane for lane in reversed(self.list_lanes(rule.site, rule.item))}.items(),
        ]
        match [supply for name, supply in sources if name == rule.source]:
            case []:
                choices = format_unknown("source", rule.source, [name for name, _ in sources])
                raise LookupError(f"a source must sell, make or send {rule.item} to {rule.site}: {choices}")
            case [Lane()]:
                return self.find_lane(rule.source, rule.site, rule.mode, rule.item)
            case [supply] if rule.mode is None:
                return supply
            case [_]:
                raise LookupError(f"a `mode` is only for a rule whose source is a site, and {rule.source} is not")
        raise LookupError(f"{rule.source} names more than one supplier, line or site for {rule.item}; rename one")

    def get_origin_site(self, supply: Supply) -> str | None:
        """Return the site whose closure stops `supply`. A purchase has none, since a closed site still receives."""
        if isinstance(supply, Routing):
            return self.lines[supply.line].site
        return supply.origin if isinstance(supply, Lane) else None

    def find_event_target(self, row: Inbound) -> tuple[Literal["supplier", "mode"], str] | None:
        """Return the kind and id of the supplier or mode whose events can delay the inbound `row`, if any."""
        if row.source is not None:
            is_supplier = row.origin is None and row.source in self.ids_by_kind["supplier"]
            return "supplier" if is_supplier else "mode", row.source
        suppliers = list(self.offers.get((row.site, row.item), ()))
        return ("supplier", suppliers[0]) if len(suppliers) == 1 and not (row.origin or row.line) else None
