"""The operation that notifies a customer of the status of an order."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field

from supplylab.sim.engine.entities import OrderLine
from supplylab.sim.engine.sources import LaneSource
from supplylab.sim.operations.arguments import Order, Refusal
from supplylab.sim.operations.notice_text import DeliveryPromise, find_quantity_or_date
from supplylab.sim.operations.orders import OrderOperations
from supplylab.sim.operations.supply import Receipt
from supplylab.sim.order_history import LineRecord, OrderRecord, project_last_arrivals
from supplylab.utils.quantities import to_microunits


class NoticeOperations(OrderOperations):
    """The tool for customer notices, in addition to those for orders."""

    def iter_planned_shipments(self, order: str) -> Iterable[Mapping[str, Any]]:
        """Return the arguments, with `day`, of a plan's pending `ship` calls for `order`. Subclasses override it."""
        return ()

    def notify(
        self,
        order: Order,
        message: Annotated[str, Field(max_length=2000, description="Words to add, with no quantity or date.")] = "",
    ) -> Receipt:
        """Tell a customer how an order stands. The quantities and days are filled in. Nothing is really sent."""
        world = self._world
        promises = [
            DeliveryPromise(line, shipment.quantity, "have left, to arrive on", shipment.estimate_arrival(world.day))
            for shipment in world.transit
            if (line := shipment.line) and line.id == order
        ]
        if order in world.order_book.orders or not promises:
            promises += self._iter_unshipped_promises(order)
        customer = promises[0].line.terms.customer.id
        ids = {order, customer, *(promise.line.terms.item for promise in promises)}
        if match := find_quantity_or_date(message, ids):
            raise Refusal(f"quantities and dates are filled in from the records; leave {match!r} out of the message")
        notice = f"{order}: {'; '.join(map(str, promises))}. {message}".strip()
        world.ledger.add_entry("notice", party=customer, order=order, note=notice)
        for line, quantity, _, arrival in promises:
            if arrival is not None:
                fields = line.terms.item, quantity, 0, customer
                world.ledger.add_entry("promised", "", *fields, order=order, note=f"by day {arrival}", due=arrival)
        return Receipt(f"{customer} was told: {notice}", day=world.day)

    def _iter_unshipped_promises(self, order: str) -> Iterator[DeliveryPromise]:
        """Yield promises for the open quantity of `order`: booked shipments by day, planned ones, and the rest."""
        today = self._world.day
        undated = {line: line.open for line in self._find_open_lines(order, None)}

        def build_promise(line: OrderLine, microunits: int, lane: LaneSource, day: int, state: str) -> DeliveryPromise:
            undated[line] -= microunits
            arrival = lane.estimate_arrival(day, line.terms.item, today)
            return DeliveryPromise(line, microunits, f"are {state} to leave on day {day} and arrive on", arrival)

        for booking in self._world.order_book.list_bookings():
            if booking.line in undated:
                yield build_promise(booking.line, booking.quantity, booking.lane, booking.day, "booked")
        for call in self.iter_planned_shipments(order):
            for line, remaining in undated.items():
                microunits = to_microunits(call["quantity"]) if "quantity" in call else remaining
                if 0 < microunits <= remaining and call.get("item", line.terms.item) == line.terms.item:
                    with suppress(Refusal):  # the step will be refused too, so it promises nothing
                        lane, _ = self._choose_route(line, microunits, call["day"], call.get("site"), call.get("mode"))
                        yield build_promise(line, microunits, lane, call["day"], "planned")
        unplanned = {line: remaining for line, remaining in undated.items() if remaining > 0}
        arrivals = self._project_arrivals(order, unplanned)
        for line, remaining in unplanned.items():
            day = arrivals[order, line.terms.item]
            yield DeliveryPromise(line, remaining, "have no date yet" if day is None else "are expected by", day)

    def _project_arrivals(self, order: str, lines: Iterable[OrderLine]) -> dict[tuple[str, str], int | None]:
        """Return the projected last arrival of each of `lines`. It uses the order book, as there may be no journal."""
        records = []
        for line in lines:
            in_transit = sum(shipment.quantity for shipment in self._world.transit if shipment.line is line)
            outstanding = {line.terms.item: LineRecord(line.due, line.due, ordered=line.open + in_transit)}
            records.append(OrderRecord(order, line.terms.customer.id, outstanding))
        return project_last_arrivals(self._world, records)
