"""The operations that change a customer order. They are available to the order desk, and never to a planner."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from supplylab.sim.engine.entities import OrderLine
from supplylab.sim.ledger import EntryDetail, EntryKind
from supplylab.sim.operations.arguments import OperationBase, Refusal, format_quantity
from supplylab.sim.order_history import OrderRecord, build_order_records, project_last_arrivals
from supplylab.sim.world import World
from supplylab.utils.quantities import format_units, to_units


class ForbiddenChange(Refusal):
    """The change can never be made, for example because the units have shipped or it was made already."""


class DeskOperations(OperationBase):
    """Atomic changes to orders: each succeeds, or raises `Refusal` and changes nothing.

    The world must keep a journal, and be at the start of the Decide phase.
    """

    def cancel_order(self, order: str, item: str | None = None) -> None:
        """Cancel the open quantity of the line of `order` for `item`, or of every line if `item` is None."""
        for line in self._find_changeable_lines(order, item):
            self._resize_line(line, -line.open)

    def set_quantity(self, order: str, item: str, quantity: float) -> None:
        """Set the total of the line of `order` for `item` to `quantity` units, including those already shipped."""
        line = self._find_changeable_lines(order, item)[0]
        record = build_order_records(self._world)[order].lines[item]
        microunits = self._convert_quantity(item, quantity)
        if microunits == record.quantity:
            raise ForbiddenChange(f"{order} is already for {format_units(quantity)} {item}")
        if microunits < record.shipped:
            shipped = format_quantity(record.shipped, item)
            raise ForbiddenChange(f"{shipped} of {order} have shipped, and cannot be cancelled")
        self._resize_line(line, microunits - record.quantity)

    def set_due(self, order: str, day: int) -> None:
        """Set the due day of every line of `order`, provided that all are projected to arrive by `day`."""
        world, lines = self._world, self._find_changeable_lines(order, None)
        record = build_order_records(world)[order]
        if record.sum_column("shipped") or record.sum_column("lost"):
            raise ForbiddenChange(f"part of {order} is no longer open, so its date cannot change")
        if all(line.due == day for line in lines):
            raise ForbiddenChange(f"{order} is already due on day {day}")
        if not world.day <= day < world.scenario.days:
            raise Refusal(f"the day must be from {world.day} to {world.scenario.days - 1}")
        arrivals = project_last_arrivals(world, [record], partial(_reschedule_order, order=order, day=day)).values()
        if None in arrivals:
            raise Refusal(f"{order} has no expected arrival, so no day can be agreed")
        if (arrival := max(arrival or 0 for arrival in arrivals)) > day:
            raise Refusal(f"{order} cannot arrive by day {day}; the earliest is day {arrival}")
        with self._update_due_counts(order):
            _reschedule_order(world, order, day)
            for line in lines:
                self._record_change("due_changed", line, line.open, f"due on day {day}")

    def credit_order(self, order: str, amount: float) -> None:
        """Credit `amount` to the customer. An order gets one credit, capped at its value if all items have prices."""
        world, record = self._world, build_order_records(self._world)[order]
        if record.credit:
            raise ForbiddenChange(f"{order} has already had a credit")
        if all(world.items[item].price for item in record.lines) and amount > (value := self.compute_value(record)):
            raise ForbiddenChange(f"{order} is worth only {format_units(value)}")
        note, detail = f"a credit of {amount}", EntryDetail(credit=amount)
        world.ledger.add_entry("credited", cost=amount, party=record.customer, order=order, note=note, detail=detail)

    def compute_value(self, record: OrderRecord, column: str = "quantity") -> float:
        """Return the sales value of the quantities in `column` of the lines of `record`."""
        items = self._world.items
        values = (to_units(getattr(line, column)) * (items[item].price or 0) for item, line in record.lines.items())
        return round(sum(values), 2)

    def _find_changeable_lines(self, order: str, item: str | None) -> list[OrderLine]:
        record = build_order_records(self._world)[order]
        if item is not None and item not in record.lines:
            raise Refusal(f"{order} has no line for {item}; it has {', '.join(record.lines)}")
        if not (record.lines[item].open if item else record.sum_column("open")):
            subject = f"the {item} of {order}" if item else order
            raise ForbiddenChange(f"nothing of {subject} is still open: it has shipped, or was cancelled or lost")
        return self._find_open_lines(order, item)

    def _resize_line(self, line: OrderLine, delta: int) -> None:
        """Change the quantity of `line` by `delta` microunits, and release reservations and bookings that exceed it."""
        world = self._world
        with self._update_due_counts(line.id):
            line.open += delta
            line.quantity += delta
            world.review_queue.adjust_position(line.terms.primary_point, -delta)
            world.order_book.release_reserved(line, line.total_reserved - line.open)
            if line.booked > line.open:
                world.order_book.cancel_line_bookings(line)
            world.order_book.update_line(line)
            self._record_change("order_raised" if delta > 0 else "order_cancelled", line, abs(delta))
        # A ship-complete order that waited for this line may be able to leave now.
        for other in world.order_book.orders.get(line.id, {}).values():
            world.order_book.reschedule_line(other, other.due)

    @contextmanager
    def _update_due_counts(self, order: str) -> Iterator[None]:
        """Adjust the ledger's units and orders due by the change that the block makes to `order`."""
        ledger, before = self._world.ledger, self._sum_scored_quantity(order)
        yield
        after = self._sum_scored_quantity(order)
        ledger.units_due += after - before
        ledger.orders_due += bool(after) - bool(before)

    def _sum_scored_quantity(self, order: str) -> int:
        """Return the microunits of `order` due on scored days, plus 1 if a future line is due on one too."""
        world, scored_days = self._world, self._world.ledger.scored_days
        lines = build_order_records(world)[order].lines.values()
        placed_quantity = sum(line.quantity for line in lines if line.due in scored_days)
        future_rows = (row for row in world.scenario.orders if row.id == order and row.placed_day >= world.day)
        return placed_quantity + any(row.quantity and row.due_day in scored_days for row in future_rows)

    def _record_change(self, kind: EntryKind, line: OrderLine, quantity: int, note: str = "") -> None:
        self._world.order_book.add_line_entry(kind, line, quantity, note=note)
        self._world.replan_trigger.request_replan("orders")


def _reschedule_order(world: World, order: str, day: int) -> None:
    """Set the due `day` of `order`, and cancel its bookings, so that the shipping rule applies to it again."""
    for line in list(world.order_book.orders[order].values()):
        world.order_book.cancel_line_bookings(line)
        world.order_book.reschedule_line(line, day)
