"""Lead times, capacities and prices of offers, production lines and lanes. Quantities are in microunits."""

import math
from dataclasses import dataclass

from supplylab.inventory import lot_sizing
from supplylab.scenarios import tables
from supplylab.scenarios.catalog import OWN_SITE_MODE, Catalog
from supplylab.sim.events import TargetEvents, Timeline
from supplylab.sim.ledger import EntryDetail
from supplylab.sim.random_streams import PRESAMPLE_DAYS, RandomSampler, Sampler
from supplylab.utils.quantities import UNIT, UNLIMITED, round_down, round_up, to_microunits

# Random streams hash these names, so a change here changes every sampled lead time.
_STREAM_NAMES = {"supplier": "Offer", "line": "Routing", "mode": "Lane"}


@dataclass(eq=False)
class SourceContext:
    """The inputs that all sources of a replication share. `days` runs from its first day to its last scored day."""

    catalog: Catalog
    timeline: Timeline
    sampler: Sampler
    days: range


class SupplySource:
    """An offer, routing or lane: anything with a lead time. `unit_cost` is per microunit."""

    __slots__ = (
        "_context",
        "_row",
        "_sampled_leads",
        "calendar",
        "events",
        "has_random_lead",
        "is_irregular",
        "lead_days",
        "minimum",
        "name",
        "pack_size",
        "unit_cost",
        "yield_rate",
    )

    def __init__(self, context: SourceContext, row: tables.Supply, events: TargetEvents, calendar: str | None) -> None:
        self._context, self._row, self.name = context, row, row.resource_id
        self.events, self.calendar = events, context.timeline.calendars.get(calendar)
        self.is_irregular = bool(events or self.calendar)  # whether the lead time depends on the start day
        self.pack_size, self.minimum = to_microunits(row.pack_size or 0), to_microunits(row.min_quantity)
        self.yield_rate = to_microunits(1 if isinstance(row, tables.Lane) else row.yield_rate)
        self.lead_days, self.unit_cost = row.lead_time.rounded_mean, row.unit_cost / UNIT
        self.has_random_lead = isinstance(context.sampler, RandomSampler) and not row.lead_time.is_integer
        self._sampled_leads: memoryview | None = None  # by day; a quarter of the size of a list

    def sample_lead_days(self, day: int) -> int:
        """Return the sampled lead time of a shipment that starts on `day`."""
        context, row = self._context, self._row
        if not self._sampled_leads or day - context.days.start >= len(self._sampled_leads):
            days = range(context.days.start, max(day + 1, context.days.stop) + PRESAMPLE_DAYS)
            # A routing step has its own item id after resolution, and a lane for all items has no item id.
            key = row.key[:2] if isinstance(row, tables.Routing) else tuple(id for id in row.key if id is not None)
            values = context.sampler.sample_values((_STREAM_NAMES[row.resource_kind], key), row.lead_time, days, True)
            self._sampled_leads = values.astype(int).data
        return self._sampled_leads[day - context.days.start]

    def estimate_arrival(self, day: int, item: str, today: int) -> int:
        """Return the expected arrival day of a shipment that starts on `day`, from the events known `today`."""
        if not self.is_irregular:
            return day + self.lead_days
        return self.events.filter_known(today).compute_arrival_day(day, self.lead_days, self.calendar, item)

    def is_day_off(self, day: int) -> bool:
        """Return whether `day` is a non-working day of the source's calendar."""
        return self.calendar is not None and not self.calendar.is_workday(day)

    def find_start_day(self, closures: TargetEvents, day: int, item: str) -> int:
        """Return the first working day from `day` on that `closures` leaves open for `item`."""
        while self.is_day_off(day := closures.find_open_day(day, item)):
            day += 1
        return day

    def round_up_to_lot(self, quantity: int, increment: int) -> int:
        """Return the smallest multiple of `increment` from `quantity` up that meets the minimum and the pack size."""
        return lot_sizing.round_up_to_lot(quantity, self.minimum, self.pack_size, increment)

    def compute_net_quantity(self, quantity: int, increment: int) -> int:
        """Return what remains of `quantity` after scrap, as a multiple of `increment`."""
        return lot_sizing.compute_net_quantity(quantity, self.yield_rate, increment)


class SupplierOffer(SupplySource):
    """A supplier's terms for one item and site. `rows` holds the base offer, then its price breaks."""

    __slots__ = ("capacity", "order_cost", "price_breaks", "row", "shipment_cost", "week", "week_quantity")

    def __init__(self, context: SourceContext, rows: list[tables.Offer], increment: int) -> None:
        self.row = row = rows[0]
        super().__init__(context, row, context.timeline.get_supply_events(row), row.calendar)
        self.order_cost, self.shipment_cost = row.order_cost, row.shipment_cost
        self.pack_size = self.pack_size or increment
        self.minimum = round_up(self.minimum, self.pack_size)
        self.price_breaks = [(to_microunits(row.min_quantity), row.unit_cost / UNIT) for row in rows[1:]]
        self.capacity = None if row.weekly_capacity is None else to_microunits(row.weekly_capacity)
        self.week, self.week_quantity = context.days.start // 7, to_microunits(row.ordered_this_week)

    def get_week_quantity(self, day: int) -> int:
        """Return the quantity already ordered in the week of `day`."""
        return self.week_quantity if day // 7 == self.week else 0

    def get_remaining_capacity(self, day: int) -> int:
        """Return the largest quantity, in whole packs, that the supplier accepts on `day`."""
        if self.is_irregular and not self.events.is_open(day, self.calendar, self.row.item):
            return 0
        if self.capacity is None:
            return UNLIMITED
        capacity = round(self.capacity * self.events.get_capacity_factor(day, None, self.row.item))
        return round_down(max(0, capacity - self.get_week_quantity(day)), self.pack_size)

    def compute_price(self, quantity: int, day: int) -> float:
        """Return the price of `quantity` on `day`, without the order cost and the shipment cost."""
        price = self.unit_cost
        for minimum, break_price in self.price_breaks:
            if minimum <= quantity:
                price = min(price, break_price)
        return quantity * price * (self.events.get_factor("cost", day, self.row.item) if self.events else 1)


class ProductionLine:
    """A line's setup state, and its hours on `day`. `rank` is its index in the `lines` table."""

    def __init__(self, timeline: Timeline, row: tables.Line, rank: int) -> None:
        self.row, self.rank, self.calendar = row, rank, timeline.calendars.get(row.calendar)
        self.events = TargetEvents(timeline.get_events("line", row.id) + timeline.get_site_closures(row.site))
        self.set_up_for, self.progress = row.set_up_for, row.progress
        self.day, self.hours, self.hours_left, self.overtime, self.overtime_left = -1, 0.0, 0.0, 0.0, 0.0
        self.set_up_today: set[str] = set()

    def _get_capacity_factor(self, day: int) -> float:
        is_closed = self.events and self.events.find_closure(day, None)
        return 0 if is_closed else self.events.get_capacity_factor(day, self.calendar, None)

    def get_hours(self, day: int) -> float:
        """Return the regular hours available on `day`."""
        return self.row.hours * self._get_capacity_factor(day)

    def start_day(self, day: int) -> None:
        """Reset the hours and the daily setups for `day`."""
        self.day, self.set_up_today, factor = day, set(), self._get_capacity_factor(day)
        self.hours = self.hours_left = self.row.hours * factor
        self.overtime = self.overtime_left = self.row.overtime_hours * factor
        if self.row.daily_setup and self.progress is None:
            self.set_up_for = None

    def consume_hours(self, hours: float, allow_overtime: bool) -> float:
        """Consume `hours`, regular hours first, and return the overtime hours used."""
        overtime = max(0, round(hours - self.hours_left, 9)) if allow_overtime else 0
        self.hours_left, self.overtime_left = self.hours_left - hours + overtime, self.overtime_left - overtime
        return overtime


class LaneSource(SupplySource):
    """A lane, with the load that it carries on `day`. `origin_rank` is the index of its origin in `sites`."""

    def __init__(self, context: SourceContext, row: tables.Lane, origin_rank: int) -> None:
        super().__init__(context, row, context.timeline.get_supply_events(row), row.calendar)
        self.row, self.shipment_cost, self.origin_rank = row, row.shipment_cost, origin_rank
        self.entry_detail = EntryDetail(mode=self.name)
        self.blocking_events = TargetEvents(self.events + context.timeline.get_site_closures(row.origin))
        self.is_own_site = row.mode == OWN_SITE_MODE
        self.has_lots = bool(self.pack_size or self.minimum)
        self.is_weight_priced = bool(row.weight_cost or row.min_charge)
        limits = row.capacity, row.max_weight, row.calendar
        self.is_limited = bool(self.blocking_events) or self.has_lots or limits != (None, None, None)
        self.is_load_tracked = bool(self.unit_cost or self.shipment_cost or self.is_weight_priced or self.is_limited)
        self._is_weight_tracked = self.is_weight_priced or row.max_weight is not None
        self.day, self._loaded_quantity, self._loaded_weight, self._accrued_tariff = -1, 0, 0.0, 0.0

    def get_remaining_capacity(self, day: int, item: str, pending_weight: float = 0, pending_quantity: int = 0) -> int:
        """Return the quantity of `item` that still fits on `day`, after the pending loads that are not added yet."""
        if (self.blocking_events or self.calendar) and not self.blocking_events.is_open(day, self.calendar, item):
            return 0
        row, remaining, factor = self.row, UNLIMITED, self.events.get_capacity_factor(day, None, None)
        loaded_quantity, loaded_weight = (self._loaded_quantity, self._loaded_weight) if day == self.day else (0, 0)
        if row.capacity is not None:
            remaining = to_microunits(row.capacity * factor) - loaded_quantity - pending_quantity
        if row.max_weight is not None and (unit_weight := self.compute_weight(UNIT, item)):
            remaining_weight = row.max_weight * factor - loaded_weight - pending_weight
            remaining = min(remaining, math.floor(remaining_weight / unit_weight * UNIT + 1e-3))
        return remaining

    def round_down_to_lot(self, quantity: int, increment: int) -> int:
        """Return the largest multiple of `increment` up to `quantity` that meets the minimum and pack size, or 0."""
        quantity = round_down(quantity, math.lcm(self.pack_size or increment, increment))
        return quantity if quantity >= self.minimum else 0

    def compute_weight(self, quantity: int, item: str) -> float:
        """Return the weight of `quantity` of `item`."""
        return quantity / UNIT * self._context.catalog.items[item].weight

    def _compute_tariff(self, quantity: int, day: int, item: str, events: TargetEvents) -> float:
        cost = quantity * self.unit_cost + self.compute_weight(quantity, item) * self.row.weight_cost
        return cost * events.get_factor("cost", day, item)

    def compute_freight(self, quantity: int, day: int, item: str) -> float:
        """Return the freight for `quantity`, with what is unpaid on `day` of the shipment cost and minimum charge."""
        if self.is_weight_priced:
            minimum, tariff = self.row.min_charge, self._compute_tariff(quantity, day, item, self.events)
            accrued, paid = (self._accrued_tariff, max(minimum, self._accrued_tariff)) if day == self.day else (0, 0)
            cost = max(minimum, accrued + tariff) - paid
        else:
            cost = quantity * self.unit_cost * (self.events.get_factor("cost", day, item) if self.events else 1)
        return cost if day == self.day else cost + self.shipment_cost

    def quote_freight(self, quantity: int, day: int, item: str, today: int) -> float:
        """Return the freight for a departure on `day`, without the shipment cost, from the events known `today`."""
        return max(self.row.min_charge, self._compute_tariff(quantity, day, item, self.events.filter_known(today)))

    def add_load(self, quantity: int, day: int, item: str) -> float:
        """Add `quantity` of `item` to the load of `day`, and return its freight."""
        cost = self.compute_freight(quantity, day, item)
        if day != self.day:
            self.day, self._loaded_quantity, self._loaded_weight, self._accrued_tariff = day, 0, 0.0, 0.0
        self._loaded_quantity += quantity
        if self._is_weight_tracked:
            self._loaded_weight += self.compute_weight(quantity, item)
            self._accrued_tariff += self._compute_tariff(quantity, day, item, self.events)
        return cost

    def estimate_days_late(self, arrival: int, due: int) -> float:
        """Return the mean days past `due`, over the lead time distribution around the expected `arrival` day."""
        if not self.row.lead_time.sd:
            return max(0, arrival - due)
        return float((self.row.lead_time.quantile_values + (arrival - self.lead_days - due)).clip(0).mean())
