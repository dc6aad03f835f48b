"""The engine's records, which refer to each other. Quantities are in microunits, and costs are per microunit.

They use slots and compare by identity: a run holds thousands, and a large run is limited by memory access.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal

from supplylab.scenarios import tables
from supplylab.scenarios.costs import resolve_penalties
from supplylab.sim.engine.sources import LaneSource, ProductionLine, SourceContext, SupplierOffer, SupplySource
from supplylab.sim.events import NO_EVENTS, TargetEvents
from supplylab.utils.quantities import UNIT, UNLIMITED, round_down, to_microunits

ShipmentKind = Literal["purchase", "run", "transfer", "delivery"]
type Lot = tuple[int, int]  # the last usable day, and the quantity
type Route = tuple[LaneSource, StockPoint]  # a lane to a customer, and the stock point at its origin
type QueueEntry = tuple[int, int, int, OrderLine]  # the shipping rule's sort key: priority, due day, rank


@dataclass(slots=True, eq=False, repr=False)
class StockPoint:
    """The stock of one item at one site."""

    site: str
    item: str
    increment: int = UNIT  # the smallest quantity that can be bought, made or shipped
    holding_cost: float = 0
    shelf_life: int | None = None
    lots: list[Lot] | None = None  # None if the item cannot expire; maintained by `StockLosses`
    free: int = 0
    reserved: int = 0
    position: int = 0  # the inventory position: on hand, plus on order, less committed
    microunit_days: float = 0.0  # a receipt is charged up to the last scored day, and an issue is refunded
    inbound: dict[InTransitShipment, None] = field(default_factory=dict)
    pending_orders: dict[WorkOrder | TransferOrder, None] = field(default_factory=dict)  # that will supply it
    future_work_orders: list[WorkOrder] = field(default_factory=list)  # that consume it, released for a later day
    open_order_lines: dict[OrderLine, None] = field(default_factory=dict)
    backlogs: tuple[Backlog, ...] = ()
    rules: tuple[ReorderRule, ...] = ()
    trigger: int = -UNLIMITED  # the position at or below which one of `rules` needs a review

    @property
    def on_hand(self) -> int:
        return self.free + self.reserved


class OfferSource(SupplierOffer):
    """An offer, with the stock point that it supplies."""

    __slots__ = ("point",)

    def __init__(self, context: SourceContext, rows: list[tables.Offer], point: StockPoint) -> None:
        super().__init__(context, rows, point.increment)
        self.point = point


class RoutingSource(SupplySource):
    """A routing, with the stock point that it supplies. `lines` holds its line, then its crew if it has one."""

    __slots__ = ("components", "line", "lines", "point", "product", "row")

    def __init__(
        self, context: SourceContext, row: tables.Routing, lines: list[ProductionLine], point: StockPoint
    ) -> None:
        # Events on the line do not affect units that are already made.
        super().__init__(context, row, NO_EVENTS, lines[0].row.calendar)
        self.row, self.line, self.lines, self.point = row, lines[0], lines, point
        self.product = context.catalog.get_product(row.item)
        self.components: list[tuple[StockPoint, int, int]] = []  # the usage per unit is numerator / denominator

    def add_component(self, point: StockPoint, usage: float) -> None:
        """Make each unit consume `usage` units from `point`."""
        self.components.append((point, *_to_integer_ratio(usage)))

    def list_requirements(self, quantity: int) -> list[tuple[StockPoint, int]]:
        """Return each component's stock point, with the quantity needed to make `quantity`, rounded up."""
        return [(point, -(-quantity * numerator // denominator)) for point, numerator, denominator in self.components]

    def compute_max_quantity(self) -> int:
        """Return the largest quantity that the free stock of the components allows."""
        limits = [point.free * denominator // numerator for point, numerator, denominator in self.components]
        return min(limits, default=UNLIMITED)


@lru_cache(maxsize=1024)
def _to_integer_ratio(value: float) -> tuple[int, int]:
    return Fraction(value).limit_denominator(10**9).as_integer_ratio()


@dataclass(slots=True, eq=False, repr=False)
class InTransitShipment:
    """A shipment to a stock point or, if `line` is set, from `point` to a customer."""

    kind: ShipmentKind
    carrier: str  # the supplier, line or mode
    events: TargetEvents
    point: StockPoint
    quantity: int
    number: int
    origin: StockPoint | None = None  # of a transfer
    expires: int | None = None  # None: the shelf life, if any, starts on arrival
    line: OrderLine | None = None
    is_held: bool = False  # due, but blocked by a closure
    expected_day: int = field(init=False)  # from the mean lead time; visible to planners
    arrival_day: int = field(init=False)  # from the sampled lead time; hidden from planners

    def get_sort_key(self) -> tuple[object, ...]:
        """Return a key that depends neither on samples nor on the day from which the run was resumed."""
        if self.line:
            return 1, self.line.id, self.point.item, self.quantity, self.carrier
        return 0, self.number, self.point.site, self.point.item, self.quantity, self.expires or 0

    def get_reported_day(self, today: int) -> int:
        """Return the expected arrival day without closures. An overdue shipment is expected on the next day."""
        return today if self.is_held else max(self.expected_day, today + 1)

    def estimate_arrival(self, today: int) -> int:
        """Return the expected arrival day, after the closures known `today`."""
        day = self.get_reported_day(today)
        return self.events.filter_known(today).find_open_day(day, self.point.item) if self.events else day


@dataclass(slots=True, eq=False, repr=False)
class WorkOrder:
    """A production run. `remaining` is the quantity still to start, before scrap."""

    number: int
    routing: RoutingSource
    remaining: int
    day: int  # on which it joins the line's queue
    overtime: bool = False
    sequence: int = 0

    @property
    def group_key(self) -> Hashable:
        return self.routing, self.overtime

    @property
    def net_quantity(self) -> int:
        """The remaining quantity after scrap."""
        return self.routing.compute_net_quantity(self.remaining, self.routing.point.increment)


@dataclass(slots=True, eq=False, repr=False)
class TransferOrder:
    """A transfer from `origin` to `point`. `remaining` is the quantity that has not departed."""

    number: int
    lane: LaneSource
    origin: StockPoint
    point: StockPoint
    remaining: int
    sequence: int = 0

    @property
    def group_key(self) -> Hashable:
        """A remainder smaller than a lot can depart when a full lot cannot, so it is grouped by its size."""
        is_partial_lot = self.lane.has_lots and not self.lane.round_down_to_lot(self.remaining, self.origin.increment)
        return self.lane, self.origin, self.remaining if is_partial_lot else None


class ReorderRule:
    """A row of `rules`, bound to the `point` that it replenishes and the `input_points` that `source` draws from."""

    __slots__ = (
        "horizon",
        "input_points",
        "is_scheduled",
        "is_unadjusted",
        "lot_size",
        "max_quantity",
        "order_up_to",
        "overtime",
        "point",
        "rank",
        "review_days",
        "source",
        "trigger",
    )

    def __init__(self, row: tables.Rule, point: StockPoint, source: RuleSource, input_points: list[StockPoint]) -> None:
        self.point, self.source, self.input_points = point, source, input_points
        self.order_up_to, self.lot_size = to_microunits(row.order_up_to or 0), to_microunits(row.quantity or 0)
        self.trigger = to_microunits(row.threshold)
        if not self.lot_size:  # at `order_up_to` the order quantity is 0, so no review is needed
            self.trigger = min(self.trigger, self.order_up_to - 1)
        max_quantity = UNLIMITED if row.max_order is None else to_microunits(row.max_order)
        self.max_quantity = round_down(max_quantity, point.increment)
        self.review_days, self.horizon, self.overtime = row.review_days, row.horizon, row.overtime
        has_lots = not isinstance(source, OfferSource) and (source.pack_size or source.minimum)
        self.is_unadjusted = source.yield_rate == UNIT and not has_lots  # a purchase is always rounded to its pack
        self.rank, self.is_scheduled = 0, False

    def is_deferred_to(self, day: int) -> bool:
        """Return whether the latest review fell on a supplier's day off, and `day` is the next working day."""
        calendar = self.source.calendar if isinstance(self.source, OfferSource) else None
        return calendar is not None and calendar.add_workdays(day - day % self.review_days) == day


type RuleSource = OfferSource | RoutingSource | LaneSource


class OrderTerms:
    """The attributes that a customer's order lines for one item share.

    `order` is the row that may override the customer's priority and penalties, or None for sampled demand.
    """

    __slots__ = (
        "backlog",
        "customer",
        "has_limited_lane",
        "has_multiple_routes",
        "is_indexed_on_entry",
        "is_ship_complete",
        "is_unforecast",
        "item",
        "label",
        "late_cost",
        "max_days_ahead",
        "max_early",
        "overrides",
        "primary_point",
        "priority",
        "routes",
        "shortage_cost",
    )

    def __init__(
        self,
        customer: tables.Customer,
        item: tables.Item,
        order: tables.Order | None,
        routes: tuple[Route, ...],
        backlog: Backlog,
        is_unforecast: bool,
    ) -> None:
        self.customer, self.item, self.routes, self.backlog = customer, item.id, routes, backlog
        self.label = f"{customer.id}/{item.id}"  # the prefix of the ids of sampled orders
        self.priority = customer.priority if order is None or order.priority is None else order.priority
        self.late_cost, self.shortage_cost = (cost / UNIT for cost in resolve_penalties(item, customer, order))
        columns = ("priority", "late_cost", "shortage_cost") if order else ()
        self.overrides: dict[str, Any] = {column: getattr(order, column) for column in columns}
        self.is_ship_complete, self.max_early = not customer.partial, customer.max_early
        self.is_unforecast, self.is_indexed_on_entry = is_unforecast, self.is_ship_complete or is_unforecast
        # An order that no lane can serve counts against a stock point without a site.
        self.primary_point = routes[0][1] if routes else StockPoint("", item.id, 1 if item.fractional else UNIT)
        self.has_multiple_routes = len(routes) > 1
        self.has_limited_lane = any(lane.is_limited for lane, _ in routes)
        # Without a limited lane, no line can ship more than this many days before its due day.
        self.max_days_ahead = self.max_early + max((lane.lead_days for lane, _ in routes), default=0)


@dataclass(slots=True, eq=False, repr=False)
class OrderLine:
    """One item of a customer order. `rank` is its index in the demand stream."""

    terms: OrderTerms
    name: str | None
    quantity: int
    open: int
    placed: int
    due: int
    rank: int
    booked: int = 0
    is_in_book: bool = False
    reservations: list[StockReservation] | None = None
    wait_queue: Backlog | LaneQueue | None = None  # the queue that holds it, or promoted it for its next attempt

    @property
    def id(self) -> str:
        """The order id. That of a sampled order is built on first access."""
        if self.name is None:
            self.name = f"{self.terms.label}/{self.placed}"
        return self.name

    @property
    def total_reserved(self) -> int:
        return sum(reservation.quantity for reservation in self.reservations or ())

    def get_reserved_quantity(self, point: StockPoint) -> int:
        """Return the quantity reserved for this line at `point`."""
        return sum(reservation.quantity for reservation in self.reservations or () if reservation.point is point)

    def is_lane_blocked(self, day: int) -> bool:
        """Return whether every route is closed, full or out of stock on `day`, or would deliver too early."""
        terms = self.terms
        return not any(
            min(point.on_hand, lane.get_remaining_capacity(day, terms.item)) >= point.increment
            and lane.estimate_arrival(day, terms.item, day) >= self.due - terms.max_early
            for lane, point in terms.routes
        )


@dataclass(slots=True, eq=False, repr=False)
class StockReservation:
    """Stock at `point` that only `line` may use."""

    number: int
    line: OrderLine
    point: StockPoint
    quantity: int


@dataclass(slots=True, eq=False, repr=False)
class Booking:
    """A shipment to a customer that a plan has booked to depart on `day`."""

    number: int
    line: OrderLine
    lane: LaneSource
    point: StockPoint
    quantity: int
    day: int


class Backlog(list[QueueEntry]):
    """A heap of the order lines that wait for stock at the same `points`. A receipt promotes its head."""

    __slots__ = ("points",)

    def __init__(self, points: tuple[StockPoint, ...]) -> None:
        self.points = points
        for point in points:
            point.backlogs += (self,)

    def can_move(self, day: int) -> bool:
        """Return whether any of `points` has free stock."""
        for point in self.points:  # noqa: SIM110 (three times as fast as `any`)
            if point.free >= point.increment:
                return True
        return False


class LaneQueue(list[QueueEntry]):
    """A heap of the order lines with the same terms that wait for a lane. If its head is blocked, all are."""

    def can_move(self, day: int) -> bool:
        """Return whether the head can ship on `day`."""
        return not self[0][3].is_lane_blocked(day)
