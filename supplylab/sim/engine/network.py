"""The registry of stock points, and of the offers, routings and lanes that supply them."""

from supplylab.scenarios import tables
from supplylab.scenarios.catalog import Catalog, SiteItem
from supplylab.sim.engine.entities import Lot, OfferSource, RoutingSource, StockPoint
from supplylab.sim.engine.sources import LaneSource, ProductionLine, SourceContext
from supplylab.sim.events import Timeline
from supplylab.sim.random_streams import Sampler
from supplylab.utils.quantities import UNIT


class Network(SourceContext):
    """Creates each entity on first access, so that unused rows cost nothing."""

    def __init__(self, catalog: Catalog, timeline: Timeline, sampler: Sampler, days: range) -> None:
        super().__init__(catalog, timeline, sampler, days)
        self.points: dict[SiteItem, StockPoint] = {}
        self.lines = {row.id: ProductionLine(timeline, row, rank) for rank, row in enumerate(catalog.tables.lines)}
        self._site_ranks = {site: rank for rank, site in enumerate(catalog.sites)}
        self._offers: dict[tuple[str, str, str], OfferSource] = {}
        self._routings: dict[tuple[str, str], RoutingSource] = {}
        self._lanes: dict[tuple[object, ...], LaneSource] = {}

    def get_point(self, site: str, item: str) -> StockPoint:
        """Return the stock point of `item` at `site`."""
        if (key := (site, item)) not in self.points:
            row, holding_cost = self.catalog.items[item], self.catalog.get_holding_cost(site, item) / UNIT
            lots: list[Lot] | None = [] if item in self.catalog.perishable_items else None
            self.points[key] = StockPoint(site, item, 1 if row.fractional else UNIT, holding_cost, row.shelf_life, lots)
        return self.points[key]

    def get_offer(self, supplier: str, item: str, site: str) -> OfferSource:
        """Return the offer of `supplier` for `item` at `site`. Raise KeyError if there is none."""
        if (key := (supplier, item, site)) not in self._offers:
            self._offers[key] = OfferSource(self, self.catalog.offers[site, item][supplier], self.get_point(site, item))
        return self._offers[key]

    def get_routing(self, row: tables.Routing) -> RoutingSource:
        """Return the source for the routing `row`."""
        if (key := (row.item, row.line)) not in self._routings:
            lines, site = [self.lines[id] for id in (row.line, row.crew) if id], self.lines[row.line].row.site
            self._routings[key] = RoutingSource(self, row, lines, self.get_point(site, row.item))
            for bom_row in self.catalog.components.get(row.item, ()):
                self._routings[key].add_component(self.get_point(site, bom_row.component), bom_row.quantity)
        return self._routings[key]

    def get_lane(self, row: tables.Lane) -> LaneSource:
        """Return the source for the lane `row`."""
        if (key := row.key) not in self._lanes:
            self._lanes[key] = LaneSource(self, row, self._site_ranks[row.origin])
        return self._lanes[key]

    def find_lowest_price(self, row: tables.Offer | tables.Routing) -> float:
        """Return the lowest unit cost of `row` over `days`, after cost events."""
        if not (events := self.timeline.get_supply_events(row)):
            return row.unit_cost
        factors = events.compute_daily_values("cost", self.days, self.catalog.get_product(row.item))
        return row.unit_cost * float(factors.min())
