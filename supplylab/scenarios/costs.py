"""Standard costs of items, and the penalties that are assumed where the scenario gives none."""

from collections.abc import Callable, Iterable
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables import Customer, Item, Lane, Offer, Order, Routing
from supplylab.utils.grouping import group_by

LATE_COST_FRACTION = 0.2  # of the shortage cost, for each day


class Penalties(NamedTuple):
    """The cost of one unit for each day that it is late, and of one unit that is never delivered."""

    late_cost: float
    shortage_cost: float


def compute_standard_costs(
    catalog: Catalog, get_unit_cost: Callable[[Offer | Routing], float] = lambda row: row.unit_cost
) -> dict[str, float]:
    """Return each item's lowest cost to buy or make, so that acquiring surplus stock never yields a profit.

    `get_unit_cost` returns the unit cost of an offer, or that of a routing without its components.
    """
    offers = group_by(catalog.tables.offers, lambda row: row.item)
    routings = group_by(catalog.tables.routings, lambda row: row.item)
    costs: dict[str, float] = {}
    for item in catalog.topological_order:
        component_cost = sum(row.quantity * costs[row.component] for row in catalog.components.get(item, ()))
        options = [get_unit_cost(row) for row in offers.get(item, ())]
        options += [get_unit_cost(row) + component_cost for row in routings.get(item, ())]
        costs[item] = min(options, default=catalog.items[item].cost)
    return costs


def derive_item_penalties(scenario: Scenario, catalog: Catalog) -> dict[str, Item]:
    """Return the items, each with a `late_cost` and a `shortage_cost`.

    Assumed penalties derive from the item's `price` or `cost`. If that value does not cover any source's cost to
    serve, they derive from the primary source. In neither case does an additional source change them.
    """
    if all(None not in (item.late_cost, item.shortage_cost) for item in scenario.items):
        return catalog.items
    cheapest, primary = (_CostToServe(scenario, catalog, primary_only=flag) for flag in (False, True))
    stock = group_by(scenario.stock, lambda row: row.item)

    items = {}
    for item_id, item in catalog.items.items():
        value, mode_premium = max(item.price, 2 * item.cost), 0.0
        if value <= cheapest.compute_cost(item, min):
            primary_cost = primary.compute_cost(item, max)
            value, mode_premium = 2 * primary_cost, primary_cost - primary.compute_cost(item, min)
        holding = max([item.holding_cost, *(row.holding_cost or 0 for row in stock.get(item_id, ()))])
        shortage = max(value, 100 * holding, 1)
        late = max(LATE_COST_FRACTION * shortage, 1.1 * mode_premium)
        assumed = {"late_cost": float(f"{late:.3g}"), "shortage_cost": round(shortage, 2)}
        missing = {name: cost for name, cost in assumed.items() if getattr(item, name) is None}
        items[item_id] = item.model_copy(update=missing)
    return items


def resolve_penalties(item: Item, customer: Customer, order: Order | None = None) -> Penalties:
    """Return the penalties of `order`, else of `customer`, else of `item`, which comes from `derive_item_penalties`."""
    rows = (order, customer, item) if order else (customer, item)
    late_costs = [row.late_cost for row in rows]
    if customer.fill_target and item.holding_cost:
        # Costs are lowest when the share of units on time is late / (late + holding).
        late_costs.insert(-1, item.holding_cost * customer.fill_target / (1 - customer.fill_target))
    return Penalties(
        next(cost for cost in late_costs if cost is not None),
        next(row.shortage_cost for row in rows if row.shortage_cost is not None),
    )


class _SourceCost(NamedTuple):
    site: str | None  # None for an item with no offer and no routing
    unit_cost: float
    lot_cost: float  # the orders and setups for one lot, including those of components


class _CostToServe:
    """The cost of supplying and delivering one unit, from the cheapest source or from the primary one.

    The primary source is the first that a reorder rule names, or else the first routing, or else the first offer.
    """

    def __init__(self, scenario: Scenario, catalog: Catalog, *, primary_only: bool) -> None:
        self._scenario, self._catalog = scenario, catalog
        self._source_limit = 1 if primary_only else None
        self._demand = group_by(_list_known_demand(scenario), lambda row: row[0])
        self._rule_sources = {(rule.item, rule.site, rule.source) for rule in scenario.rules}
        own_lanes = (lanes[0] for lanes in catalog.customer_lanes.values() if not lanes[0].mode)
        self._lanes_by_destination = group_by([*own_lanes, *scenario.lanes], lambda lane: lane.destination)

    def compute_cost(self, item: Item, select_mode: Callable[[Iterable[float]], float]) -> float:
        """Return the cost for the most expensive customer. `select_mode` picks among the freights of parallel lanes."""
        demand = self._demand.get(item.id, ())
        order_size = max(1, fmean([size for _, _, size, _ in demand] or [1]))
        # The mean lot size of purchases, production and transfers.
        lot_size = max(1, fmean([size * orders_per_lot for _, _, size, orders_per_lot in demand] or [1]))

        def list_freights(destination: str, load: float) -> list[tuple[str, float]]:
            lanes = (lane for lane in self._lanes_by_destination.get(destination, ()) if lane.item in (None, item.id))
            by_origin = group_by(lanes, lambda lane: lane.origin)
            origins = sorted(by_origin, key=lambda origin: (item.id, destination, origin) not in self._rule_sources)
            return [
                (origin, select_mode(_compute_freight(lane, item, load) for lane in by_origin[origin]))
                for origin in origins[: self._source_limit]
            ]

        def compute_landed_cost(site: str) -> float:
            transfer = min((freight for _, freight in list_freights(site, lot_size)), default=0)
            return min(
                source.unit_cost + source.lot_cost / lot_size + (0 if source.site == site else transfer)
                for source in self._source_costs[item.id]
            )

        customers = {customer for _, customer, _, _ in demand} or self._catalog.customers
        routes = [options for customer in customers if (options := list_freights(customer, order_size))] or [[("", 0)]]
        landed = {site: compute_landed_cost(site) for site in {site for options in routes for site, _ in options}}
        return max(min(landed[site] + freight for site, freight in options) for options in routes)

    @cached_property
    def _source_costs(self) -> dict[str, list[_SourceCost]]:
        catalog = self._catalog
        sources: list[tuple[str, Offer | Routing]] = [
            *((catalog.lines[row.line].site, row) for row in self._scenario.routings),
            *((row.site, row) for row in self._scenario.offers),
        ]
        sources.sort(key=lambda pair: (pair[1].item, pair[0], pair[1].resource_id) not in self._rule_sources)
        by_item = group_by(sources, lambda pair: pair[1].item)
        costs: dict[str, list[_SourceCost]] = {}
        for item in catalog.topological_order:
            components = [(row.quantity, costs[row.component]) for row in catalog.components.get(item, ())]
            unit_cost = sum(quantity * min(option.unit_cost for option in options) for quantity, options in components)
            lot_cost = sum(min(option.lot_cost for option in options) for _, options in components)
            costs[item] = [
                _SourceCost(site, row.unit_cost / row.yield_rate, row.order_cost + row.shipment_cost)
                if isinstance(row, Offer)
                else _SourceCost(site, (row.unit_cost + unit_cost) / row.yield_rate, row.setup_cost + lot_cost)
                for site, row in by_item.get(item, [])[: self._source_limit]
            ] or [_SourceCost(None, catalog.items[item].cost, 0)]
        return costs


def _compute_freight(lane: Lane, item: Item, load: float) -> float:
    """Return the freight per unit in a shipment of `load` units."""
    return lane.compute_unit_freight(item) + (lane.shipment_cost + lane.min_charge) / load


def _list_known_demand(scenario: Scenario) -> list[tuple[str, str, float, int]]:
    """Return (item, customer, order size, orders per lot) of the demand known at the start. No future order leaks."""
    known = [(row.item, row.customer, row.quantity, 1) for row in scenario.orders if row.placed_day < scenario.today]
    return known + [(row.item, row.customer, row.daily.mean / row.every, 7) for row in scenario.forecast_demand]
