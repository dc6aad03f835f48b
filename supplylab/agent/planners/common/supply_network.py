"""All options to buy, make, move and ship that a view shows. Days are counted from today."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from supplylab.agent.plan import Step
from supplylab.agent.planners.common.horizon import Horizon
from supplylab.agent.planners.common.supply_option import Capacity, SupplyOption
from supplylab.scenarios.catalog import Catalog, SiteItem
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables import Lane, Line, Offer, Routing, Stock, Supply
from supplylab.scenarios.tables.rows import intern_fields_set
from supplylab.scenarios.tables.work_in_progress import Inbound, Run, Transfer
from supplylab.sim.events import Timeline
from supplylab.sim.random_streams import MeanSampler
from supplylab.utils.arrays import Floats

# The columns that make larger lots cheaper.
FIXED_COST_COLUMNS = "order_cost", "setup_cost", "setup_hours", "shipment_cost", "min_charge", "min_quantity"


class SupplyNetwork:
    """A lazy cache of supply options, so that options on one line or lane share its `Capacity`."""

    def __init__(self, view: Scenario, catalog: Catalog, horizon: Horizon, max_days: int) -> None:
        """Cover the first `max_days` days of `horizon`."""
        self.view = view
        self.catalog = catalog
        self.horizon = horizon
        self.days = range(view.today, view.today + min(max_days, horizon.day_count))
        self.timeline = Timeline(view, MeanSampler(), view.today + horizon.day_count)
        self._options: dict[tuple[int, str], SupplyOption] = {}
        self._capacities: dict[object, Capacity] = {}
        self._lane_days: defaultdict[object, set[int]] = defaultdict(set)

    def list_options(self, site_item: SiteItem) -> list[SupplyOption]:
        """Return every option that supplies `site_item`. Each price break is a separate option, as is overtime."""
        catalog = self.catalog
        offers = [row for rows in catalog.offers.get(site_item, {}).values() for row in rows]
        rows = *offers, *catalog.routings.get(site_item, ()), *catalog.list_lanes(*site_item)
        routings = (row for row in catalog.routings.get(site_item, ()) if catalog.lines[row.line].overtime_hours)
        return [*(self.get_option(row, site_item[1]) for row in rows), *map(self._get_overtime_option, routings)]

    def list_routes(self, customer: str, item: str) -> list[SupplyOption]:
        """Return the options that ship `item` to `customer`."""
        return [self.get_option(lane, item) for lane in self.catalog.list_lanes(customer, item, to_customer=True)]

    def list_origins(self, pairs: Iterable[tuple[str, str]]) -> list[SiteItem]:
        """Return the origin of every route for `pairs` of customer and item, in order of first occurrence."""
        return [route.origin for pair in dict.fromkeys(pairs) for route in self.list_routes(*pair)]

    def get_option(self, row: Supply, item: str) -> SupplyOption:
        """Return the option for `item` on the offer, routing or lane `row`."""
        if (key := (id(row), item)) not in self._options:
            if isinstance(row, Offer):
                self._options[key] = self._build_purchase_option(row)
            elif isinstance(row, Routing):
                self._options[key] = self._build_production_option(row)
            else:
                self._options[key] = self._build_lane_option(row, item)
        return self._options[key]

    def get_job_option(self, job: Run | Transfer) -> SupplyOption:
        """Return the option on which `job` is queued."""
        if isinstance(job, Run):
            return self.get_option(self.catalog.find_routing(job.item, job.line), job.item)
        return self.get_option(self.catalog.find_lane(job.origin, job.destination, job.mode, job.item), job.item)

    @cached_property
    def receipts(self) -> dict[SiteItem, Floats]:
        """The receipts by day: stock on hand on day 0, and inbound shipments on their expected days. Read-only."""
        quantities: defaultdict[SiteItem, Floats] = defaultdict(lambda: np.zeros(len(self.days)))
        for stock in self.view.stock:
            quantities[stock.site, stock.item][0] += stock.quantity
        for row in self.view.inbound:
            if (day := self.get_arrival_day(row)) < len(self.days):
                quantities[row.site, row.item][day] += row.quantity
        return dict(quantities)

    def get_arrival_day(self, row: Inbound) -> int:
        """Return the expected arrival day of `row`, after known closures of its carrier."""
        day = max(row.day, self.view.today)
        carrier = self.catalog.find_event_target(row)
        return (self.timeline.get_events(*carrier).find_open_day(day, row.item) if carrier else day) - self.view.today

    @cached_property
    def expiries(self) -> dict[SiteItem, Floats]:
        """The cumulative units of stock and receipts that have expired by the start of each day, if unused."""
        if not self.catalog.perishable_items:
            return {}
        view, day_count = self.view, len(self.days)
        quantities: defaultdict[SiteItem, Floats] = defaultdict(lambda: np.zeros(day_count))
        arrivals: list[tuple[Stock | Inbound, int]] = [(row, view.today) for row in view.stock]
        for row, arrival in [*arrivals, *((row, max(row.day, view.today)) for row in view.inbound)]:
            shelf_life = self.catalog.items[row.item].shelf_life
            last_day = row.expires if row.expires is not None or shelf_life is None else arrival + shelf_life
            if last_day is not None:
                quantities[row.site, row.item][max(last_day + 1, arrival) - view.today :] += row.quantity
        return dict(quantities)

    def get_storage_limit(self, site_item: SiteItem) -> tuple[float, float]:
        """Return the units of `site_item` that fit beside today's other stock, and the daily cost of one more."""
        site = self.catalog.sites[site_item[0]]
        volume = self.catalog.items[site_item[1]].volume
        if site.capacity is None or not volume:
            return math.inf, 0
        volumes = self._volumes[site.id]
        return (site.capacity - volumes.total() + volumes[site_item[1]]) / volume, site.overflow_cost * volume

    @cached_property
    def _volumes(self) -> defaultdict[str, Counter[str]]:
        volumes: defaultdict[str, Any] = defaultdict(Counter)
        for row in self.view.stock:
            volumes[row.site][row.item] += row.quantity * self.catalog.items[row.item].volume
        return volumes

    def compute_loss_factors(self, site_item: SiteItem) -> dict[int, float]:
        """Return the fraction of stock that remains after each announced loss, by day."""
        factors: defaultdict[int, float] = defaultdict(lambda: 1.0)
        for event in self.timeline.get_events("site", site_item[0]):
            if event.row.effect == "loss" and event.row.item in (None, site_item[1]) and event.start in self.days:
                factors[event.start - self.view.today] *= 1 - (event.row.value or 0)
        return dict(factors)

    def _build_purchase_option(self, row: Offer) -> SupplyOption:
        base_offer = self.catalog.offers[row.site, row.item][row.supplier][0]
        priced_offer = base_offer if row is base_offer else base_offer.model_copy(update={"unit_cost": row.unit_cost})
        option = SupplyOption(self.catalog, self.timeline, self.days, priced_offer, (row.site, row.item))
        option.fixed_cost = base_offer.order_cost
        option.min_quantity = option.round_up(row.min_quantity)
        option.shipment_cost = base_offer.shipment_cost
        option.shipment_days = self._lane_days[row.supplier, row.site]
        if base_offer.weekly_capacity is not None:
            limits = base_offer.weekly_capacity * option.events.compute_capacity_factors(self.days, None, row.item)
            weekly = Capacity(limits, [day // 7 for day in self.days], base_offer.ordered_this_week)
            option.capacity = self._capacities.setdefault((Offer, base_offer.key), weekly)
        return option

    def get_line_capacity(self, line: Line, overtime: bool) -> Capacity:
        """Return the shared capacity of `line`: its overtime hours if `overtime`, or else its regular hours."""
        if (line.id, overtime) not in self._capacities:
            calendar = self.timeline.calendars.get(line.calendar)
            factors = self.timeline.get_events("line", line.id).compute_capacity_factors(self.days, calendar, None)
            self._capacities[line.id, overtime] = Capacity(factors * (line.overtime_hours if overtime else line.hours))
        return self._capacities[line.id, overtime]

    def _get_overtime_option(self, row: Routing) -> SupplyOption:
        if (key := (id(row), "")) not in self._options:
            self._options[key] = option = self._build_production_option(row, overtime=True)
            option.regular_option = self.get_option(row, row.item)
            option.paid_days = option.regular_option.paid_days
            premium = row.hours_per_unit * self.catalog.lines[row.line].overtime_cost
            option.unit_cost = option.unit_cost + premium
            option.price = option.price + premium
        return self._options[key]

    def _build_production_option(self, row: Routing, overtime: bool = False) -> SupplyOption:
        line = self.catalog.lines[row.line]
        crew = self.catalog.lines[row.crew] if row.crew else None
        closures = list(self.timeline.get_site_closures(line.site))
        if crew:
            closures += self.timeline.get_events("line", crew.id) + self.timeline.get_site_closures(crew.site)
        option = SupplyOption(self.catalog, self.timeline, self.days, row, (line.site, row.item), closures)
        components = self.catalog.components.get(row.item, ())
        option.inputs = [((line.site, component.component), component.quantity) for component in components]
        option.fixed_cost = row.setup_cost
        option.usage = row.hours_per_unit
        option.setup_usage = row.setup_hours
        option.capacity = self.get_line_capacity(line, overtime)
        if crew:
            option.second_capacity = self.get_line_capacity(crew, False)
            option.second_usage = row.hours_per_unit
        for capacity, _ in option.capacity_usages:
            option.is_open &= capacity.limits > 0
        return option

    def _build_lane_option(self, row: Lane, item: str) -> SupplyOption:
        closures = self.timeline.get_site_closures(row.origin)
        option = SupplyOption(self.catalog, self.timeline, self.days, row, (row.destination, item), closures)
        option.inputs = [((row.origin, item), 1)]
        option.fixed_cost = row.shipment_cost
        option.paid_days = self._lane_days[id(row)]
        if row.capacity is not None:
            daily = Capacity(row.capacity * option.events.compute_capacity_factors(self.days, None, None))
            option.capacity = self._capacities.setdefault((Lane, row.key), daily)
        if row.max_weight is not None:
            daily = Capacity(row.max_weight * option.events.compute_capacity_factors(self.days, None, None))
            option.second_capacity = self._capacities.setdefault(("weight", row.key), daily)
            option.second_usage = self.catalog.items[item].weight
        return option


def assign_step_ids(steps: list[Step]) -> tuple[Step, ...]:
    """Return `steps` sorted by day, with ids such as `buy-12.1`: the tool, the day and a sequence number."""
    counts: defaultdict[str, int] = defaultdict(int)
    numbered = []
    for step in sorted(steps, key=lambda step: step.day or 0):
        counts[name := f"{step.tool}-{step.day}"] += 1
        numbered.append(intern_fields_set(step.model_copy(update={"id": f"{name}.{counts[name]}"})))
    return tuple(numbered)
