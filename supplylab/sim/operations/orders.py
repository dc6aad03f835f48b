"""The operations that fulfill customer orders. None of them can change or cancel a customer order."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Annotated

from pydantic import Field

from supplylab.scenarios.columns import Day, Id, Positive
from supplylab.scenarios.definition import ShippingRule
from supplylab.scenarios.limits import MAX_DAYS
from supplylab.sim.engine.entities import Booking, OrderLine, Route, StockReservation
from supplylab.sim.engine.sources import LaneSource
from supplylab.sim.operations.arguments import (
    DeadlineDay,
    Order,
    Refusal,
    WorkNumber,
    format_quantity,
    refuse_on_lookup_error,
)
from supplylab.sim.operations.supply import Operations, Receipt
from supplylab.sim.projection import Projection
from supplylab.sim.view import build_shipment_row
from supplylab.utils.quantities import format_units, round_down, to_units

OrderItem = Annotated[Id | None, Field(description="The order line's item. Default: every open line.")]
OpenUnits = Annotated[Positive | None, Field(description="Units. Default: all that are left.")]
LineQuantities = list[tuple[OrderLine, int]]


class OrderOperations(Operations):
    """The tools for reservations, shipments and the shipping rule, and the tool that cancels work."""

    def reserve(
        self,
        order: Order,
        item: OrderItem = None,
        quantity: OpenUnits = None,
        site: Annotated[Id | None, Field(description="Default: the site that usually serves the customer.")] = None,
    ) -> Receipt:
        """Set stock on hand aside, so that it serves only this order."""
        self._check_ids(site=site)
        world, requests = self._world, []
        for line, microunits in self._resolve_quantities(order, item, quantity, "reserved"):
            point = self._list_routes(line, site, None)[0][1]
            if microunits > point.free:
                free = f"{format_quantity(round_down(point.free, point.increment), point.item)} at {point.site}"
                raise Refusal(f"only {free} are on hand and unreserved, not {format_quantity(microunits)}")
            requests.append((line, point, microunits))
        numbers = []
        for line, point, microunits in requests:
            numbers.append(world.state.allocate_number())
            world.order_book.add_reservation(StockReservation(numbers[-1], line, point, microunits))
            customer = line.terms.customer.id
            world.ledger.add_entry("reserved", point.site, point.item, microunits, 0, customer, numbers[-1], order)
        summary = ", ".join(f"{format_quantity(amount, point.item)} at {point.site}" for _, point, amount in requests)
        return Receipt(f"{summary} reserved for {order}", tuple(numbers), world.day)

    def ship(
        self,
        order: Order,
        item: OrderItem = None,
        quantity: OpenUnits = None,
        site: Annotated[Id | None, Field(description="The site that sends. Default: the best with stock.")] = None,
        mode: Annotated[Id | None, Field(description="Default: the least freight plus late cost.")] = None,
        day: Annotated[Day | None, Field(description="The day it leaves. Default: today.")] = None,
        by: DeadlineDay = None,
    ) -> Receipt:
        """Book a shipment to the customer. It leaves at the end of its day, with as much as there is then."""
        self._check_ids(site=site, mode=mode)
        world = self._world
        day = world.day if day is None else day
        lines = world.order_book.orders.get(order, {}).values()
        is_due_after_run = any(line.due >= world.scenario.days for line in lines)
        end = world.day + MAX_DAYS if is_due_after_run or world.end > world.scenario.days else world.end
        if not world.day <= day < end:
            raise Refusal(f"a shipment can leave on days {world.day} to {end - 1}, not {day}")
        quantities = self._resolve_quantities(order, item, quantity, "booked")
        bookings = self._build_bookings(quantities, day, site, mode)
        arrival = self._estimate_last_arrival(bookings)
        warning = self._format_shortfall(bookings) if self._has_estimates or by is not None else ""
        if by is not None and (arrival > by or warning):
            reason = warning or f"leaving on day {day}, it would arrive on day {arrival}"
            advice = self._suggest_on_time_lane(quantities, by) or "`get_shipping_options` lists the lanes"
            message = f"{order} cannot arrive by day {by} this way: {reason}; {advice}"
            raise Refusal(message, party=bookings[0].lane.name, site=bookings[0].point.site)
        world.state.last_number += len(bookings)
        for booking in bookings:
            world.order_book.add_booking(booking)
            fields = booking.point.site, booking.point.item, booking.quantity, 0, booking.line.terms.customer.id
            world.ledger.add_entry("booked", *fields, booking.number, order, f"to leave on day {day}")
        freight = sum(b.lane.quote_freight(b.quantity, day, b.point.item, world.day) for b in bookings)
        fees = sum(lane.shipment_cost for lane in {booking.lane for booking in bookings})
        loads = ", ".join(f"{format_quantity(b.quantity, b.point.item)} from {_format_lane(b.lane)}" for b in bookings)
        message = f"{order}: {loads} to leave on day {day} and arrive on day {arrival}"
        if warning:
            message += f"; but {warning}"
        return Receipt(message, tuple(booking.number for booking in bookings), arrival, round(freight + fees, 6))

    def cancel(self, number: WorkNumber) -> Receipt:
        """Cancel what has not started of a run, transfer or booked shipment, or free a reservation."""
        world = self._world
        if run := next((run for run in world.production if run.number == number), None):
            point, quantity = run.routing.point, run.remaining
            world.production.cancel_order(run)
        elif transfer := next((transfer for transfer in world.transfers if transfer.number == number), None):
            point, quantity = transfer.origin, transfer.remaining
            world.transfers.cancel_order(transfer)
        elif booking := next((entry for entry in world.order_book.list_bookings() if entry.number == number), None):
            point, quantity = booking.point, booking.quantity
            world.order_book.cancel_booking(booking)
        elif reservation := world.order_book.reservations.get(number):
            point, quantity = reservation.point, reservation.quantity
            world.order_book.reduce_reservation(reservation, quantity)
        else:
            raise Refusal(
                f"nothing with number {number} is waiting. Purchases, and goods that have left, cannot be cancelled; "
                "`get_work` lists what can"
            )
        world.ledger.add_entry("cancelled", point.site, point.item, quantity, number=number)
        return Receipt(f"{format_quantity(quantity, point.item)} of number {number} cancelled", (number,))

    def set_shipping_rule(
        self, rule: Annotated[ShippingRule, Field(description="Which orders go first; booked_only sends none.")]
    ) -> Receipt:
        """Choose how open orders leave when no shipment is booked for them. They do so by `priority` at first."""
        self._world.fulfillment.set_rule(rule)
        self._world.ledger.add_entry("rule_set", note=f"shipping: {rule}")
        return Receipt(f"the shipping rule is {rule}")

    def _resolve_quantities(self, order: str, item: str | None, quantity: float | None, state: str) -> LineQuantities:
        """Return each selected line with the microunits to act on.

        They come from its open quantity that is not yet in `state`, which is `reserved` or `booked`.
        """
        lines = self._find_open_lines(order, item)
        available = [line.open - (line.booked if state == "booked" else line.total_reserved) for line in lines]
        if not any(available):
            raise Refusal(f"all that is open of {order} is already {state}; `cancel` frees it")
        if quantity is None:
            return [(line, microunits) for line, microunits in zip(lines, available, strict=True) if microunits]
        if len(lines) > 1:
            raise Refusal(f"say which item the quantity is for: {', '.join(line.terms.item for line in lines)}")
        item = lines[0].terms.item
        if (microunits := self._convert_quantity(item, quantity)) > available[0]:
            raise Refusal(f"only {format_quantity(available[0], item)} of {order} are open and not {state}")
        return [(lines[0], microunits)]

    def _build_bookings(self, lines: LineQuantities, day: int, site: str | None, mode: str | None) -> list[Booking]:
        return [
            Booking(number, line, *self._choose_route(line, microunits, day, site, mode), microunits, day)
            for number, (line, microunits) in enumerate(lines, self._world.state.last_number + 1)
        ]

    def _estimate_last_arrival(self, bookings: list[Booking]) -> int:
        return max(b.lane.estimate_arrival(b.day, b.point.item, self._world.day) for b in bookings)

    def _suggest_on_time_lane(self, quantities: LineQuantities, by: int) -> str:
        """Describe the cheapest lane and a day with which `quantities` arrive by day `by`, if there are any."""
        days = range(self._world.day, min(by + 1, self._world.end))

        def iter_on_time_bookings(lane: LaneSource, candidate_days: Iterable[int]) -> Iterator[list[Booking]]:
            for day in candidate_days:
                with suppress(Refusal):
                    bookings = self._build_bookings(quantities, day, lane.row.origin, lane.name or None)
                    if self._estimate_last_arrival(bookings) <= by:
                        yield bookings

        for lane, _ in quantities[0][0].terms.routes:
            # Try the first feasible day, before other orders take the stock, and the last, after most receipts.
            for candidate_days in days, reversed(days):
                bookings = next(iter_on_time_bookings(lane, candidate_days), None)
                if bookings and not self._format_shortfall(bookings):
                    return f"leaving {_format_lane(lane)} on day {bookings[0].day} would work"
        return ""

    def _list_routes(self, line: OrderLine, site: str | None, mode: str | None) -> list[Route]:
        """Return the routes of `line` that match `site` and `mode`. Raises `Refusal` if there is none."""
        terms = line.terms
        routes = [route for route in terms.routes if site in (None, route[1].site) and mode in (None, route[0].name)]
        if site and mode is None and routes and routes[0][0].is_own_site:
            return routes[:1]
        if not routes:
            origin = site or terms.primary_point.site or "any site"
            with refuse_on_lookup_error():
                self._world.catalog.find_lane(origin, terms.customer.id, mode, terms.item, to_customer=True)
        return routes

    def _choose_route(self, line: OrderLine, microunits: int, day: int, site: str | None, mode: str | None) -> Route:
        """Return the best route: feasible first, then in stock, then cheapest. Raises `Refusal` if none is feasible."""
        today, terms = self._world.day, line.terms

        def find_route_error(lane: LaneSource) -> str:
            if (first_day := lane.find_start_day(lane.blocking_events.filter_known(today), day, terms.item)) > day:
                return f"nothing can leave {_format_lane(lane)} on day {day}; it can on day {first_day}"
            if lane.has_lots and microunits != (lot := lane.round_up_to_lot(microunits, terms.primary_point.increment)):
                return f"{_format_lane(lane)} has a minimum load or takes packs: {format_quantity(lot)} would work"
            if (days_early := line.due - terms.max_early - lane.estimate_arrival(day, terms.item, today)) > 0:
                limit = f"{terms.customer.id} takes {line.id} at most {terms.max_early} days early"
                return f"{limit}; it can leave on day {day + days_early}"
            return ""

        def rank_route(route: Route) -> tuple[bool, bool, float]:
            lane, point = route
            days_late = lane.estimate_days_late(lane.estimate_arrival(day, terms.item, today), line.due)
            freight = lane.quote_freight(microunits, day, terms.item, today) + lane.shipment_cost
            cost = freight + microunits * days_late * terms.late_cost
            return bool(find_route_error(lane)), point.free + line.get_reserved_quantity(point) < microunits, cost

        routes = self._list_routes(line, site, mode)
        best = min(routes, key=rank_route) if len(routes) > 1 else routes[0]
        lane, point = best
        if reason := find_route_error(lane):
            if lane.blocking_events.find_closure(day, terms.item):
                raise Refusal(reason, party=lane.name, site=point.site)
            raise Refusal(reason)
        return best

    def _format_shortfall(self, bookings: list[Booking]) -> str:
        """Describe the `bookings` that are projected to leave incomplete. The text is empty if there are none."""
        day, rows = bookings[0].day, [build_shipment_row(booking) for booking in bookings]
        shipped: dict[int | None, float] = {booking.number: 0 for booking in bookings}
        for _, entries in Projection(self._world, horizon_days=day - self._world.day + 1, shipments=rows).iter_days():
            shipped |= {entry.number: entry.quantity for entry in entries if entry.kind == "shipped"}
        shortfalls = [
            f"{format_units(shipped[booking.number])} {booking.point.item}"
            for booking in bookings
            if shipped[booking.number] < to_units(booking.quantity)
        ]
        reason = ", as the customer takes only whole orders" if bookings[0].line.terms.is_ship_complete else ""
        return f"as things stand only {' and '.join(shortfalls)} can leave on day {day}{reason}" if shortfalls else ""


def _format_lane(lane: LaneSource) -> str:
    return lane.row.origin if lane.is_own_site else f"{lane.row.origin} by {lane.name}"
