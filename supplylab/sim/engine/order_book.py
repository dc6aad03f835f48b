"""Open customer order lines, with their reservations and bookings. Quantities are in microunits."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import heappush

from supplylab.sim.engine.allocation_queue import AllocationQueue
from supplylab.sim.engine.entities import Booking, OrderLine, StockPoint, StockReservation
from supplylab.sim.engine.replan_trigger import ReplanTrigger
from supplylab.sim.engine.review_queue import ReviewQueue
from supplylab.sim.engine.state import RunState
from supplylab.sim.engine.stock_counter import StockCounter
from supplylab.sim.ledger import EntryKind, Ledger


@dataclass(eq=False)
class OrderBook:
    """Indexes the open lines. For speed, a line that ships on the day it is placed is usually never indexed."""

    _state: RunState
    _ledger: Ledger
    _replan_trigger: ReplanTrigger
    _review_queue: ReviewQueue
    _allocation_queue: AllocationQueue
    _stock_counter: StockCounter
    orders: dict[str, dict[str, OrderLine]] = field(default_factory=dict)  # by order id and item
    reservations: dict[int, StockReservation] = field(default_factory=dict)  # by number
    bookings: dict[int, list[Booking]] = field(default_factory=dict)  # by departure day
    deadlines: dict[int, list[OrderLine]] = field(default_factory=dict)  # by the day on which they are lost
    lost_in_run_out: Counter[str] = field(default_factory=Counter)  # by item, of the lines due by the last day

    def __iter__(self) -> Iterator[OrderLine]:
        lines = (line for order in self.orders.values() for line in order.values())
        return iter(sorted(lines, key=lambda line: line.rank))

    def receive_lines(self, lines: Iterable[OrderLine]) -> None:
        """Subtract new `lines` from the inventory position, and queue them for the shipping rule."""
        queue = self._allocation_queue
        for line in lines:
            terms = line.terms
            point = terms.primary_point
            point.position -= line.open
            if point.position <= point.trigger:
                self._review_queue.schedule_review(point)
            heappush(queue.ready, (terms.priority if queue.is_by_priority else 0, line.due, line.rank, line))
            if terms.is_indexed_on_entry:
                self.add_line(line)
                if terms.is_unforecast and line.placed == self._state.day:
                    self._replan_trigger.request_replan("orders")
            if self._ledger.is_journaling:
                self.add_line_entry("order_placed", line, line.open, note=f"due on day {line.due}")

    def add_line(self, line: OrderLine) -> None:
        """Index `line`, and register the day on which it is lost."""
        terms, line.is_in_book = line.terms, True
        self.orders.setdefault(line.id, {})[terms.item] = line
        terms.primary_point.open_order_lines[line] = None
        self._stock_counter.mark_line_changed(line)
        if terms.customer.patience is not None:
            self.deadlines.setdefault(max(line.due + terms.customer.patience, self._state.day), []).append(line)

    def update_line(self, line: OrderLine) -> None:
        """Register a change in `line.open`, and remove the line if that is 0."""
        self._stock_counter.mark_line_changed(line)
        if not line.open:
            order = self.orders[line.id]
            del order[line.terms.item], line.terms.primary_point.open_order_lines[line]
            if not order:
                del self.orders[line.id]

    def reschedule_line(self, line: OrderLine, due: int) -> None:
        """Set the due day of the open `line` to `due`, and requeue it."""
        for lines in self.deadlines.values():
            lines[:] = [other for other in lines if other is not line]
        line.due = due
        self.add_line(line)
        self._allocation_queue.requeue_line(line)

    def add_reservation(self, reservation: StockReservation) -> None:
        """Move the quantity of `reservation` from free to reserved stock."""
        line, point = reservation.line, reservation.point
        point.free -= reservation.quantity
        point.reserved += reservation.quantity
        line.reservations = [*(line.reservations or ()), reservation]
        self.reservations[reservation.number] = reservation
        while line.terms.backlog:  # the line may be among those that wait for free stock
            self._allocation_queue.promote_head(line.terms.backlog)

    def reduce_reservation(self, reservation: StockReservation, quantity: int) -> None:
        """Return `quantity` of `reservation` to free stock."""
        line, point = reservation.line, reservation.point
        point.free += quantity
        point.reserved -= quantity
        reservation.quantity -= quantity
        if not reservation.quantity:
            del self.reservations[reservation.number]
            line.reservations = [other for other in line.reservations or () if other is not reservation] or None
        for backlog in filter(None, point.backlogs):
            self._allocation_queue.promote_head(backlog)

    def release_reserved(self, line: OrderLine, quantity: int, point: StockPoint | None = None) -> None:
        """Release up to `quantity` of the stock reserved for `line` at `point`. Default: at any stock point."""
        for reservation in line.reservations or ():
            if quantity > 0 and point in (None, reservation.point):
                released = min(quantity, reservation.quantity)
                self.reduce_reservation(reservation, released)
                quantity -= released

    def list_bookings(self) -> list[Booking]:
        """Return all bookings, in order of departure day."""
        return [booking for day in sorted(self.bookings) for booking in self.bookings[day]]

    def add_booking(self, booking: Booking) -> None:
        """Add `booking`, whose quantity the shipping rule then excludes."""
        booking.line.booked += booking.quantity
        self.bookings.setdefault(booking.day, []).append(booking)

    def cancel_booking(self, booking: Booking) -> None:
        """Remove `booking`, and return its quantity to the shipping rule."""
        booking.line.booked -= booking.quantity
        self.bookings[booking.day].remove(booking)

    def cancel_line_bookings(self, line: OrderLine) -> None:
        """Cancel all bookings of `line`."""
        for booking in self.list_bookings() if line.booked else ():
            if booking.line is line:
                self.cancel_booking(booking)

    def record_delivery(self, line: OrderLine, quantity: int, arrival: int, kind: EntryKind = "delivered") -> None:
        """Score and journal `quantity` of `line` that reaches the customer on the day `arrival`."""
        if days_late := max(0, arrival - line.due):
            self._ledger.add_service_failure(line.id, line.due, quantity, days_late, is_lost=False)
        note = f"{days_late} days late" if days_late > 1 else "1 day late" if days_late else ""
        self.add_line_entry(kind, line, quantity, quantity * days_late * line.terms.late_cost, note, days_late)

    def mark_lost(self, lines: list[OrderLine]) -> None:
        """Close what is open of `lines` as lost sales, and charge the shortage and late costs."""
        day = self._state.day
        lines = sorted([line for line in lines if line.open], key=lambda line: line.rank)
        for line in lines:
            terms, quantity, days_late = line.terms, line.open, day - line.due
            self._ledger.add_service_failure(line.id, line.due, quantity, days_late, is_lost=True)
            self.add_line_entry("lost", line, quantity, quantity * terms.shortage_cost, days_late=days_late)
            if days_late:
                late_cost = quantity * days_late * terms.late_cost
                self.add_line_entry("waited", line, quantity, late_cost, f"since day {line.due}")
            if line.due < self._state.scored_days.stop <= day:
                self.lost_in_run_out[terms.item] += quantity
            self.release_reserved(line, quantity)
            self.cancel_line_bookings(line)
            terms.primary_point.position += quantity
            line.open = 0
            self.update_line(line)
        for order_id in dict.fromkeys(line.id for line in lines if line.terms.is_ship_complete):
            for line in self.orders.get(order_id, {}).values():  # the other lines no longer wait for the lost one
                self._allocation_queue.requeue_line(line)

    def add_line_entry(
        self,
        kind: EntryKind,
        line: OrderLine,
        quantity: int,
        cost: float = 0,
        note: str = "",
        days_late: int | None = None,
    ) -> None:
        """Add a ledger entry with the site, item, customer, order id and due day of `line`."""
        if cost or self._ledger.is_journaling:
            terms = line.terms
            site, customer = terms.primary_point.site, terms.customer.id
            self._ledger.add_entry(
                kind, site, terms.item, quantity, cost, customer, None, line.id, note, line.due, days_late
            )
