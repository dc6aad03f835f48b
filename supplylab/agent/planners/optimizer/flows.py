"""The core of the formulation: a stock balance for each site, item and day, and the flows between them.

Stock is valued at standard cost, as in the score. A flow therefore costs only what it adds beyond that value, and stock
that remains at the horizon earns nothing.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from supplylab.agent.planners.common.supply_network import SupplyNetwork
from supplylab.agent.planners.common.supply_option import Capacity, SupplyOption
from supplylab.agent.planners.optimizer.highs import Ints, VariableKind
from supplylab.agent.planners.optimizer.program import Program
from supplylab.scenarios.catalog import SiteItem
from supplylab.scenarios.costs import compute_standard_costs
from supplylab.scenarios.tables import Lane, Offer, Routing
from supplylab.sim.engine.network import Network
from supplylab.sim.random_streams import MeanSampler
from supplylab.utils.arrays import Floats

TIE_BREAK_COST = 1e-5  # among equal plans, prefer the one that does least and ships earliest
SLACK_PENALTY = 100  # the auxiliary cost of slack, which keeps every program feasible
BufferTiers = list[tuple[Floats, Floats]]  # by day: the units in a tier of safety stock, and their value per unit


@dataclass(frozen=True)
class Flow:
    """The starts of one `option`. Each of `columns` counts `scale` units on its day, usefully up to `upper_bounds`."""

    option: SupplyOption
    days: Ints
    columns: Ints
    scale: float
    upper_bounds: Floats

    def get_quantities(self, values: Floats) -> Floats:
        """Return the units started on each of `days` in the solution `values`."""
        return values[self.columns] * self.scale

    def slice_before(self, day: int) -> Flow:
        """Return the part of the flow that starts before `day`."""
        mask = self.days < day
        return replace(self, days=self.days[mask], columns=self.columns[mask], upper_bounds=self.upper_bounds[mask])


class Arrivals(NamedTuple):
    """The net receipts from one flow, by arrival day, with the days from which their shelf life counts."""

    days: Ints
    columns: Ints
    scale: float
    age_start_days: Ints
    is_fresh: bool  # bought or made, not moved


class Flows:
    """Stock balances and flow columns. Fixed costs and minimums are exact on the first `exact_days`.

    With `is_lower_bound`, the program is a relaxation: it excludes nothing that the simulation allows.
    """

    def __init__(self, network: SupplyNetwork, exact_days: int, *, is_lower_bound: bool = False) -> None:
        self.network, self.is_lower_bound = network, is_lower_bound
        self.program = Program()
        self.day_count = len(network.days)
        self.exact_days = min(exact_days, self.day_count)
        self.is_exact = self.exact_days == self.day_count
        self.scored_mask = (np.array(network.days) >= network.view.warmup).astype(float)
        self._scored_day_counts = np.concatenate([[0], np.cumsum(self.scored_mask)])
        today = network.view.today
        priced_days = network.days if is_lower_bound else range(today, today + network.horizon.day_count)
        engine_network = Network(network.catalog, network.timeline, MeanSampler(), priced_days)
        self.standard_costs = compute_standard_costs(network.catalog, engine_network.find_lowest_price)
        self.balances: dict[SiteItem, Ints] = {}
        self.stock: dict[SiteItem, list[Ints]] = {}  # end-of-day stock, in layers that sum
        self.arrivals: defaultdict[SiteItem, list[Arrivals]] = defaultdict(list)
        self.loads: defaultdict[Capacity, list[tuple[Flow, float]]] = defaultdict(list)  # with the usage per unit
        self._indicators: dict[Hashable, Ints] = {}
        self._min_charge_rows: dict[Hashable, Ints] = {}

    def add_stock_balances(self, site_items: Iterable[SiteItem], buffers: Mapping[SiteItem, BufferTiers]) -> None:
        """Add, for each day: outflow plus closing stock, less opening stock and inflow, equals scheduled receipts."""
        network, program = self.network, self.program
        for site_item in dict.fromkeys([*site_items, *network.receipts]):
            holding = network.catalog.get_holding_cost(*site_item) * self.scored_mask
            tiers = (program.add_columns(holding, size, aux_cost=-value) for size, value in buffers.get(site_item, ()))
            self.stock[site_item] = [program.add_columns(holding), *tiers]
            self.balances[site_item] = program.add_balance(network.receipts.get(site_item, 0), *self.stock[site_item])
        for row in network.view.inbound:
            if row.origin:
                transit_days = self._scored_day_counts[min(network.get_arrival_day(row), self.day_count)]
                program.constant += row.quantity * transit_days * network.catalog.get_holding_cost(row.origin, row.item)

    def add_supply(self, option: SupplyOption, upper_bounds: Floats, surcharge: ArrayLike = 0) -> Flow:
        """Add and return the flow of `option`. After the exact days, `surcharge` per unit replaces the fixed cost."""
        shelf_life = self.network.catalog.items[option.item].shelf_life
        is_useful = option.arrival < self.day_count
        if shelf_life is not None and not isinstance(option.row, Offer):
            is_useful &= option.arrival - np.arange(self.day_count) <= shelf_life
        days = np.flatnonzero(option.is_open & (is_useful | self.is_lower_bound))
        arrival = np.minimum(option.arrival[days], self.day_count)
        is_rounded = option.yield_rate < 1 and option.is_discrete and self.is_exact
        output_value = self.standard_costs[option.item] * self.scored_mask[days]
        input_cost = sum(self.standard_costs[item] * quantity_per for (_, item), quantity_per in option.inputs)
        cost = (option.price[days] + input_cost) * self.scored_mask[days]
        if not is_rounded:
            cost -= output_value * option.yield_rate
        if isinstance(option.row, Lane):
            transit_days = self._scored_day_counts[arrival] - self._scored_day_counts[days]
            cost += self.network.catalog.get_holding_cost(*option.origin) * transit_days
        aux_cost = TIE_BREAK_COST + np.broadcast_to(surcharge, self.day_count)[days] * (days >= self.exact_days)
        limit = np.maximum(upper_bounds[np.minimum(arrival, self.day_count - 1)], option.min_quantity)
        flow = self.add_start_columns(option, days, cost, limit, aux_cost)
        net_columns = self._add_integer_yield(flow, -output_value) if is_rounded else flow.columns
        scale = 1 if is_rounded else flow.scale * option.yield_rate
        arrives = arrival < self.day_count
        age_start = (arrival if isinstance(option.row, Offer) else days)[arrives]
        arrivals = Arrivals(arrival[arrives], net_columns[arrives], scale, age_start, not isinstance(option.row, Lane))
        self.arrivals[option.site_item].append(arrivals)
        self.program.add_entries(self.balances[option.site_item][arrivals.days], arrivals.columns, -scale)
        return flow

    def add_start_columns(
        self, option: SupplyOption, days: Ints, cost: Floats, limit: Floats, aux_cost: ArrayLike
    ) -> Flow:
        """Add columns that use the inputs, capacity and fixed costs of `option`. `LineConstraints` handles lines."""
        usages = [] if isinstance(option.row, Routing) else option.capacity_usages
        limit = np.min([limit, *(capacity.limits[days] / usage for capacity, usage in usages if usage)], axis=0)
        flow = self.add_lot_columns(option, days, cost, limit, aux_cost)
        for site_item, quantity_per in option.inputs:
            self.program.add_entries(self.balances[site_item][days], flow.columns, quantity_per * flow.scale)
        for capacity, usage in usages:
            self.loads[capacity].append((flow, usage))
        if isinstance(option.row, Lane) and option.total_fixed_cost:
            self._link_shared_indicator(flow.slice_before(self.exact_days), option.row.key, option.fixed_cost)
            self._add_min_charge(flow.slice_before(self.exact_days), option.row)
        elif shared_cost := self._get_shared_cost(option):
            key = option.row.resource_id, option.site_item[0]
            self._link_shared_indicator(flow.slice_before(self.exact_days), key, shared_cost)
        return flow

    def add_lot_columns(
        self, option: SupplyOption, days: Ints, cost: Floats, limit: Floats, aux_cost: ArrayLike
    ) -> Flow:
        """Add columns that respect the pack size and minimum of `option`, and pay its cost per order."""
        program = self.program
        scale = option.pack_size
        kind = VariableKind.COUNT if option.pack_size == option.increment else VariableKind.PACKS
        if option.pack_size <= 1e-6:  # hours yield fractions such as thirds, which the simulation cannot make exactly
            is_exact_run = isinstance(option.row, Routing) and self.is_exact and not self.is_lower_bound
            scale, kind = (1e-3, VariableKind.COUNT) if is_exact_run else (1, VariableKind.REAL)
        columns = program.add_columns(cost * scale, kind=kind, aux_cost=np.asarray(aux_cost) * scale)
        flow = Flow(option, days, columns, scale, limit)
        unshared_cost = 0 if self.is_lower_bound else option.shipment_cost - self._get_shared_cost(option)
        own_cost = option.fixed_cost + unshared_cost if isinstance(option.row, Offer) else 0
        if own_cost or option.min_quantity > option.pack_size:
            exact = flow.slice_before(self.exact_days)
            indicator = self.add_indicators(own_cost * self.scored_mask[exact.days])
            self.link_indicators(exact, indicator)
            if option.min_quantity:
                program.add_inequality(0, (indicator, option.min_quantity), (exact.columns, -scale))
        return flow

    def add_indicators(self, costs: Floats, is_allowed: ArrayLike = True) -> Ints:
        """Add and return binary columns that pay the fixed `costs`. A column is fixed at 0 unless `is_allowed`."""
        return self.program.add_columns(costs, is_allowed, VariableKind.BINARY, TIE_BREAK_COST)

    def link_indicators(self, flow: Flow, *indicators: Ints) -> None:
        """Force `flow` to 0 on each day on which all `indicators` are 0."""
        limits = ((indicator, -flow.upper_bounds) for indicator in indicators)
        self.program.add_inequality(0, (flow.columns, flow.scale), *limits)

    def _get_shared_cost(self, option: SupplyOption) -> float:
        """Return the supplier's lowest shipment cost to the site, which all items share. Each pays its excess alone."""
        if not option.shipment_cost:
            return 0
        key = option.row.resource_id, option.site_item[0]
        offers = (row for row in self.network.view.offers if (row.supplier, row.site) == key)
        return min(row.shipment_cost for row in offers if row.shipment_cost)

    def _link_shared_indicator(self, flow: Flow, key: Hashable, cost: float) -> None:
        if key not in self._indicators:
            self._indicators[key] = self.add_indicators(cost * self.scored_mask[: self.exact_days])
        self.link_indicators(flow, self._indicators[key][flow.days])

    def _add_min_charge(self, flow: Flow, lane: Lane) -> None:
        if lane.min_charge:
            if lane.key not in self._min_charge_rows:
                shortfall = self.program.add_columns(self.scored_mask[: self.exact_days])
                terms = (self._indicators[lane.key], lane.min_charge), (shortfall, -1)
                self._min_charge_rows[lane.key] = self.program.add_inequality(0, *terms)
            rows = self._min_charge_rows[lane.key][flow.days]
            self.program.add_entries(rows, flow.columns, -flow.option.price[flow.days] * flow.scale)

    def _add_integer_yield(self, flow: Flow, cost: Floats) -> Ints:
        """Add the net units of each lot, rounded down. In the bound, a run that spans days may be one unit ahead."""
        program = self.program
        is_split = self.is_lower_bound and isinstance(flow.option.row, Routing)
        net_columns = program.add_columns(cost, kind=VariableKind.COUNT)
        rows = program.add_rows(len(net_columns), -1 if self.is_lower_bound else -0.999, 1 if is_split else 0)
        program.add_entries(rows, net_columns)
        program.add_entries(rows, flow.columns, -flow.scale * flow.option.yield_rate)
        program.add_inequality(0, (net_columns, 1), (flow.columns, -flow.scale))
        return net_columns
