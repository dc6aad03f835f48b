"""One option to buy, make or move an item, and the capacity that options share. Days are counted from today."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from supplylab.agent.plan import Step
from supplylab.errors import InputError
from supplylab.inventory.lot_sizing import (
    compute_gross_quantity,
    compute_net_quantity,
    round_down_to_pack,
    round_up_to_pack,
)
from supplylab.scenarios.catalog import Catalog, SiteItem
from supplylab.scenarios.distributions import MAX_VALUE
from supplylab.scenarios.tables import Lane, Offer, Order, Routing, Supply
from supplylab.sim.events import NO_EVENTS, ScheduledEvent, TargetEvents, Timeline
from supplylab.utils.arrays import Floats
from supplylab.utils.quantities import UNIT, to_microunits

HOURS_TOLERANCE = 1e-6


class Capacity:
    """Hours or units that options share. Usage on a day counts against that day's entry in `periods`."""

    def __init__(self, limits: Floats, periods: list[int] | None = None, used: float = 0) -> None:
        self.limits = limits
        self.periods = periods or list(range(len(limits)))
        self.used: defaultdict[int, float] = defaultdict(float, {self.periods[0]: used})

    def get_remaining(self, day: int) -> float:
        """Return the limit of `day` less the usage in its period. It is negative if overbooked."""
        return float(self.limits[day]) - self.used[self.periods[day]]

    def get_remaining_by_day(self) -> Floats:
        """Return `get_remaining` for every day."""
        used = map(self.used.get, self.periods, repeat(0.0))
        return np.asarray(self.limits - np.fromiter(used, float, len(self.periods)))

    def add_usage(self, day: int, amount: float) -> None:
        """Book `amount` on `day`. A negative `amount` releases it."""
        self.used[self.periods[day]] += amount


class SupplyOption:
    """One offer, routing or lane for one item. Arrays are by start day, and quantities are gross of scrap."""

    def __init__(
        self,
        catalog: Catalog,
        timeline: Timeline,
        days: range,
        row: Supply,
        site_item: SiteItem,
        closures: Iterable[ScheduledEvent] = (),
    ) -> None:
        """`closures` close the option in addition to the events on its own supplier, line or mode."""
        self.row, self.site_item, self.item = row, site_item, site_item[1]
        self.lead_time, self.events = row.lead_time, timeline.get_supply_events(row)
        self.inputs: list[tuple[SiteItem, float]] = []
        self.capacity: Capacity | None = None
        self.usage, self.setup_usage = 1.0, 0.0
        self.second_capacity: Capacity | None = None  # a crew's hours, or a lane's weight
        self.second_usage = 0.0  # a setup also takes `setup_usage` of the second capacity
        self.fixed_cost = 0.0
        self.shipment_cost = 0.0  # paid once per day for all items from a supplier to a site
        self.shipment_days: set[int] = set()  # days on which `shipment_cost` is already paid
        self.min_charge = row.min_charge if isinstance(row, Lane) else 0.0  # the minimum freight per day
        self.yield_rate = 1.0 if isinstance(row, Lane) else row.yield_rate
        self.has_daily_setup = isinstance(row, Routing) and catalog.lines[row.line].daily_setup
        self.regular_option: SupplyOption | None = None  # the same routing in regular hours, whose setup it shares
        self.paid_days: set[int] = set()  # days on which `fixed_cost` is already paid
        self.is_discrete = not catalog.items[self.item].fractional
        self.increment = 1.0 if self.is_discrete else 1e-6
        self.pack_size = math.lcm(to_microunits(row.pack_size or self.increment), to_microunits(self.increment)) / UNIT
        self.min_quantity = self.round_up(row.min_quantity)

        product = catalog.get_product(self.item)
        self.unit_cost = row.compute_unit_freight(catalog.items[self.item]) if isinstance(row, Lane) else row.unit_cost
        self.price = self.unit_cost * self.events.compute_daily_values("cost", days, product)
        calendar_id = catalog.lines[row.line].calendar if isinstance(row, Routing) else row.calendar
        calendar, lead_days = timeline.calendars.get(calendar_id), self.lead_time.rounded_mean
        self.is_open = TargetEvents([*self.events, *closures]).compute_open_mask(days, calendar, product)
        transit_events = NO_EVENTS if isinstance(row, Routing) else self.events  # a line's closure delays no output
        self.arrival = transit_events.compute_arrival_days(days, lead_days, calendar, product) - days.start
        self.lead_days = lead_days  # the maximum, in calendar days
        if calendar and self.is_open.any():
            self.lead_days = int(np.max(NO_EVENTS.compute_arrival_days(days, lead_days, calendar, product) - days))

    @property
    def origin(self) -> SiteItem:
        """The site and item from which a lane ships."""
        return self.inputs[0][0]

    @cached_property
    def total_fixed_cost(self) -> float:
        """The minimum cost of a lot on a day when no other lot shares it."""
        return self.fixed_cost + self.shipment_cost + self.min_charge

    def compute_net_quantity(self, quantity: float) -> float:
        """Return the units that remain of `quantity` after scrap."""
        return quantity if self.yield_rate == 1 else self._apply_yield(compute_net_quantity, quantity)

    def compute_gross_quantity(self, net_quantity: float) -> float:
        """Return the smallest quantity, in whole packs, that yields `net_quantity`."""
        if self.yield_rate == 1:
            return self.round_up(net_quantity)
        return self.round_up(self._apply_yield(compute_gross_quantity, net_quantity))

    def _apply_yield(self, formula: Callable[[int, int, int], int], quantity: float) -> float:
        """Evaluate one of the engine's integer formulas, so that a plan rounds exactly as the simulation does."""
        return formula(to_microunits(quantity), to_microunits(self.yield_rate), to_microunits(self.increment)) / UNIT

    @cached_property
    def capacity_usages(self) -> list[tuple[Capacity, float]]:
        """Each capacity that the option uses, with the usage per unit."""
        usages = (self.capacity, self.usage), (self.second_capacity, self.second_usage)
        return [(capacity, usage) for capacity, usage in usages if capacity]

    def get_remaining_capacity(self, day: int, setup_hours: float = 0) -> float:
        """Return the units that still fit on `day` after `setup_hours`."""
        max_quantity = math.inf
        for capacity, usage in self.capacity_usages:
            remaining = capacity.get_remaining(day) - setup_hours
            if remaining < 0:
                return 0
            if usage:
                max_quantity = min(max_quantity, remaining / usage)
        return max_quantity

    @cached_property
    def hours_per_unit(self) -> float:
        """The effective hours per unit in a multi-day run, which ends each day on a whole unit."""
        daily_hours = min(float(capacity.limits.max()) for capacity, _ in self.capacity_usages)
        fits_in_day = self.is_discrete and 0 < self.usage <= daily_hours
        return daily_hours / math.floor(daily_hours / self.usage + 1e-9) if fits_in_day else self.usage

    def get_free_hours(self, day: int) -> float:
        """Return the free hours on `day` of the line or the crew, whichever has fewer."""
        hours = min(capacity.get_remaining(day) for capacity, _ in self.capacity_usages) if self.is_open[day] else 0
        return hours if hours > HOURS_TOLERANCE else 0

    def book_capacity(self, day: int, quantity: float, setup_hours: float = 0) -> None:
        """Add the usage of `quantity` units and `setup_hours` to each capacity on `day`."""
        for capacity, usage in self.capacity_usages:
            capacity.add_usage(day, quantity * usage + setup_hours)

    def round_up(self, quantity: float) -> float:
        """Round `quantity` up to whole packs."""
        return round_up_to_pack(quantity, self.pack_size)

    def round_down(self, quantity: float) -> float:
        """Round `quantity` down to whole packs. Infinity is unchanged."""
        return quantity if math.isinf(quantity) else round_down_to_pack(quantity, self.pack_size)

    @cached_property
    def latest_start(self) -> list[int]:
        """For each day, the last start day whose output arrives by then, or -1."""
        arrival = np.where(self.is_open, self.arrival, len(self.arrival))
        earliest_arrival = np.minimum.accumulate(arrival[::-1])[::-1]
        starts: list[int] = (earliest_arrival.searchsorted(np.arange(len(arrival)), side="right") - 1).tolist()
        return starts

    def compute_arrivals(self, started: Floats) -> Floats:
        """Convert rows of cumulative `started` units by day to cumulative net arrivals by day."""
        arrivals = started.take(self.latest_start, axis=1) * self.yield_rate
        arrivals[:, : bisect_left(self.latest_start, 0)] = 0
        return arrivals

    def build_step(self, today: int, day: int, quantity: float, order: Order | None = None) -> Step:
        """Return the step that starts `quantity` on `day`, counted from `today`. With `order`, it is a shipment.

        Raise `InputError` if `quantity` exceeds `MAX_VALUE`.
        """
        row = self.row
        if quantity > MAX_VALUE:
            limit = f"above the limit of {MAX_VALUE:.0e}; use a larger unit"
            raise InputError(f"the plan needs {quantity:.3g} {self.item}, {limit}")
        step_quantity = int(quantity) if quantity == int(quantity) else round(quantity, 6)
        arguments: dict[str, Any] = {"item": self.item, "quantity": step_quantity}
        if isinstance(row, Offer):
            tool = "buy"
            arguments |= {"supplier": row.supplier, "site": row.site}
        elif isinstance(row, Routing):
            tool = "make"
            arguments["line"] = row.line
            if self.regular_option:
                arguments["overtime"] = True
        elif order:
            tool = "ship"
            arguments = {"order": order.id, **arguments, "site": row.origin, "mode": row.mode or None}
        else:
            tool = "move"
            arguments |= {"origin": row.origin, "destination": row.destination, "mode": row.mode}
        cost = round(quantity * float(self.price[day]) + self.fixed_cost, 2)
        return Step(id=tool, day=today + day, tool=tool, arguments=arguments, estimated_cost=cost)


def list_inputs(options: Iterable[SupplyOption]) -> list[SiteItem]:
    """Return the inputs of all `options`, in order and with duplicates."""
    return [source for option in options for source, _ in option.inputs]
