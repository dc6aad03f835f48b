"""Shipments to customers: first the plan's bookings, then the shipping rule. Quantities are in microunits."""

from collections import Counter
from dataclasses import dataclass, field
from heapq import heappop

from supplylab.scenarios.definition import ShippingRule
from supplylab.sim.engine.allocation_queue import AllocationQueue
from supplylab.sim.engine.entities import Booking, InTransitShipment, LaneQueue, OrderLine, QueueEntry, StockPoint
from supplylab.sim.engine.order_book import OrderBook
from supplylab.sim.engine.replan_trigger import ReplanTrigger
from supplylab.sim.engine.review_queue import ReviewQueue
from supplylab.sim.engine.sources import LaneSource
from supplylab.sim.engine.state import RunState
from supplylab.sim.engine.stock_counter import StockCounter
from supplylab.sim.engine.transit import Transit
from supplylab.sim.ledger import Ledger
from supplylab.utils.grouping import group_by
from supplylab.utils.quantities import UNLIMITED

Load = tuple[LaneSource, StockPoint, int]
PlannedShipment = tuple[str | None, int | None]  # an item and a quantity; None means all
_COST_TOLERANCE = 1e-15  # costs per microunit that differ by less are equal


class PendingUsage(Counter[LaneSource | StockPoint]):
    """The stock and lane capacity that the loads chosen so far for a ship-complete order would use."""

    def __init__(self) -> None:
        super().__init__()
        self.weights: dict[LaneSource, float] = {}

    def add_load(self, lane: LaneSource, point: StockPoint, quantity: int) -> None:
        """Count `quantity` against `lane` and `point`."""
        self.update(dict.fromkeys((lane, point), quantity))
        self.weights[lane] = self.weights.get(lane, 0) + lane.compute_weight(quantity, point.item)


@dataclass(eq=False)
class Fulfillment:
    """Allocates stock and lanes to open order lines under the shipping `rule`."""

    _state: RunState
    _ledger: Ledger
    _replan_trigger: ReplanTrigger
    _review_queue: ReviewQueue
    _allocation_queue: AllocationQueue
    _stock_counter: StockCounter
    _order_book: OrderBook
    _transit: Transit
    rule: ShippingRule = "priority"
    _planned_shipments: dict[str, list[PlannedShipment]] = field(default_factory=dict)
    # Ship-complete lines join a backlog only after the day's shipping, or leftover stock would promote them again.
    _incomplete: list[tuple[QueueEntry, OrderLine]] = field(default_factory=list)  # with the line that lacks stock

    def set_rule(self, rule: ShippingRule) -> None:
        """Switch to the shipping `rule`, and requeue all open lines if it differs."""
        if rule != self.rule:
            self.rule = rule
            self._allocation_queue.rebuild_queues(self._order_book, is_by_priority=rule != "earliest_due")

    def set_planned_shipments(self, shipments: dict[str, list[PlannedShipment]]) -> None:
        """Exclude from the shipping rule the `shipments`, by order id, that the plan has yet to book."""
        self._planned_shipments = shipments

    def remove_planned_shipment(self, order_id: str, shipment: PlannedShipment) -> None:
        """Stop excluding `shipment` of the order `order_id`, because its plan step is running."""
        self._planned_shipments[order_id].remove(shipment)
        if not self._planned_shipments[order_id]:
            del self._planned_shipments[order_id]

    def ship_orders(self) -> None:
        """Ship today's bookings, then the lines that are ready under the shipping rule."""
        queue, bookings, day = self._allocation_queue, self._order_book.bookings, self._state.day
        booked = self._ship_bookings(bookings.pop(day)) if day in bookings else ()
        if queue.deferred or queue.lane_queues:
            queue.promote_due(day)
        ready = queue.ready
        if self.rule == "booked_only":  # the lines need no queue entries until the rule changes
            for *_, line in ready:
                if not line.is_in_book:
                    self._order_book.add_line(line)
            ready.clear()
        while ready:
            entry = heappop(ready)
            line = entry[3]
            wait_queue = line.wait_queue
            if line.terms.is_ship_complete:
                self._ship_complete_order(line)
            else:
                requested = self._get_unplanned_quantity(line) if line.booked or self._planned_shipments else line.open
                while requested > 0 and (load := self._choose_load(line, requested, day, None)):
                    self._ship_load(line, load)
                    requested -= load[2]
            if line.open:
                self._defer_line(entry, day)
            if wait_queue and wait_queue.can_move(day):  # each promoted line promotes the next
                queue.promote_head(wait_queue)
        while self._incomplete:
            entry, short_line = self._incomplete.pop()
            queue.enqueue_entry(entry, short_line.terms.backlog)
        for booking in booked:  # the unshipped quantity returns to the shipping rule from tomorrow
            booking.line.booked -= booking.quantity

    def _defer_line(self, entry: QueueEntry, day: int) -> None:
        """Queue the `entry` of a line that could not ship in full on whatever blocked it."""
        line, queue = entry[3], self._allocation_queue
        terms, line.wait_queue = line.terms, None
        if not line.is_in_book:
            self._order_book.add_line(line)
        if not (line.reservations or terms.backlog.can_move(day)):
            queue.enqueue_entry(entry, terms.backlog)
        elif terms.is_ship_complete and (short_line := self._find_short_line(line.id)):
            self._incomplete.append((entry, short_line))
        elif not terms.has_limited_lane:
            queue.deferred.setdefault(max(day + 1, line.due - terms.max_days_ahead), []).append(entry)
        elif line.is_lane_blocked(day):
            queue.enqueue_entry(entry, queue.lane_queues.setdefault(terms, LaneQueue()))
        else:
            queue.deferred.setdefault(day + 1, []).append(entry)

    def _find_short_line(self, order_id: str) -> OrderLine | None:
        """Return a line of the order whose open quantity exceeds the stock on hand, if there is one."""
        for line in self._order_book.orders[order_id].values():
            if sum(point.on_hand for point in line.terms.backlog.points) < line.open:
                return line
        return None

    def _get_unplanned_quantity(self, line: OrderLine) -> int:
        shipments = self._planned_shipments.get(line.id, ())
        planned = (quantity for item, quantity in shipments if item in (None, line.terms.item))
        return line.open - line.booked - sum(UNLIMITED if quantity is None else quantity for quantity in planned)

    def _choose_load(self, line: OrderLine, requested: int, day: int, pending: PendingUsage | None) -> Load | None:
        """Return the load with the lowest freight plus late cost per unit, or None if it would arrive too early."""
        terms = line.terms
        best_load, best_cost, best_arrival = None, 0.0, 0
        for lane, point in terms.routes:
            quantity = requested
            if point.free < requested or lane.is_limited or pending:
                quantity = _compute_shippable(line, lane, point, requested, day, pending)
                if quantity <= 0:
                    continue
            arrival = lane.estimate_arrival(day, terms.item, day) if lane.is_irregular else day + lane.lead_days
            cost = 0.0
            if terms.has_multiple_routes:
                paid = lane.shipment_cost if pending and lane in pending and lane.day != day else 0
                cost = (lane.compute_freight(quantity, day, terms.item) - paid) / quantity
                cost += terms.late_cost * lane.estimate_days_late(arrival, line.due)
            # At equal cost the first lane is kept, unless it is late and the second arrives earlier.
            if (
                best_load is None
                or cost < best_cost - _COST_TOLERANCE
                or (cost < best_cost + _COST_TOLERANCE and best_arrival > max(line.due, arrival))
            ):
                best_load, best_cost, best_arrival = (lane, point, quantity), cost, arrival
        return best_load if best_arrival >= line.due - terms.max_early else None

    def _ship_complete_order(self, head: OrderLine) -> None:
        """Ship all open lines of the order of `head` in full, or none."""
        if not head.open:
            return
        loads, pending = [], PendingUsage()
        for line in sorted(self._order_book.orders[head.id].values(), key=lambda line: line.rank):
            requested = line.open
            if self._get_unplanned_quantity(line) < requested:
                return
            while requested:
                if not (load := self._choose_load(line, requested, self._state.day, pending)):
                    return
                pending.add_load(*load)
                requested -= load[2]
                loads.append((line, load))
        for line, load in loads:
            self._ship_load(line, load)

    def _ship_bookings(self, bookings: list[Booking]) -> list[Booking]:
        """Ship what is available for each of `bookings`, and return them. A ship-complete order ships all or none."""
        batches = group_by(bookings, lambda b: b.line.id if b.line.terms.is_ship_complete else b.number)
        for batch in batches.values():
            pending, unshipped, quantities = PendingUsage(), {booking.line: booking.line.open for booking in batch}, []
            for booking in batch:
                line, lane, point = booking.line, booking.lane, booking.point
                requested = min(booking.quantity, unshipped[line])
                quantities.append(max(0, _compute_shippable(line, lane, point, requested, self._state.day, pending)))
                pending.add_load(lane, point, quantities[-1])
                unshipped[line] -= quantities[-1]
            order_lines = self._order_book.orders.get(line.id, {}).values()
            if line.terms.is_ship_complete and any(unshipped.get(other, other.open) for other in order_lines):
                quantities = [0] * len(batch)
            for booking, quantity in zip(batch, quantities, strict=True):
                line, point = booking.line, booking.point
                if quantity:
                    self._ship_load(line, (booking.lane, point, quantity), booking.number)
                    booking.quantity -= quantity
                    line.booked -= quantity
                if booking.quantity:
                    columns = point.site, point.item, booking.quantity, 0, line.terms.customer.id
                    self._ledger.add_entry("short", *columns, booking.number, line.id)
                    self._replan_trigger.request_replan("failures")
        return bookings

    def _ship_load(self, line: OrderLine, load: Load, number: int | None = None) -> None:
        lane, point, quantity = load
        day, terms = self._state.day, line.terms
        line.open -= quantity
        if line.reservations:
            self._order_book.release_reserved(line, quantity, point)
            self._order_book.release_reserved(line, line.total_reserved - line.open)
        point.free -= quantity
        point.microunit_days -= quantity * self._state.scored_days_remaining
        if self._stock_counter.is_enabled:
            self._stock_counter.record_movement(point)
        if point is not terms.primary_point:
            terms.primary_point.position += quantity
            self._review_queue.adjust_position(point, -quantity)
        if line.is_in_book:
            self._order_book.update_line(line)
        cost = lane.add_load(quantity, day, point.item) if lane.is_load_tracked else 0
        if cost or self._ledger.is_journaling:
            columns = point.site, point.item, quantity, cost, terms.customer.id, number, line.id
            self._ledger.add_entry("shipped", *columns, "", line.due, None, lane.entry_detail)
        if not lane.is_own_site:
            shipment = InTransitShipment("delivery", lane.name, lane.events, point, quantity, 0)
            shipment.line = line
            self._transit.dispatch_shipment(shipment, lane)
        elif day > line.due or self._ledger.is_journaling:
            self._order_book.record_delivery(line, quantity, day)


def _compute_shippable(
    line: OrderLine, lane: LaneSource, point: StockPoint, requested: int, day: int, pending: PendingUsage | None
) -> int:
    """Return how much of `requested` the stock at `point` and the capacity and lot sizes of `lane` allow."""
    stock = point.free + line.get_reserved_quantity(point) if line.reservations else point.free
    if pending:
        stock -= pending[point]
        capacity = lane.get_remaining_capacity(day, point.item, pending.weights.get(lane, 0), pending[lane])
    else:
        capacity = lane.get_remaining_capacity(day, point.item) if lane.is_limited else UNLIMITED
    quantity = min(requested, stock, capacity)
    return lane.round_down_to_lot(quantity, point.increment) if lane.has_lots else quantity - quantity % point.increment
