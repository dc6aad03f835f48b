"""Shipments in transit to a site or a customer. Each day with arrivals is one SimPy event."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from supplylab.sim.engine.allocation_queue import AllocationQueue
from supplylab.sim.engine.clock import Clock, Phase
from supplylab.sim.engine.entities import InTransitShipment
from supplylab.sim.engine.order_book import OrderBook
from supplylab.sim.engine.sources import SupplySource
from supplylab.sim.engine.state import RunState
from supplylab.sim.engine.stock_counter import StockCounter
from supplylab.sim.engine.stock_losses import StockLosses
from supplylab.sim.ledger import EntryDetail, Ledger


@dataclass(eq=False)
class Transit:
    """Schedules and receives shipments, and holds those whose carrier is closed on their arrival day."""

    _state: RunState
    _ledger: Ledger
    _clock: Clock
    _allocation_queue: AllocationQueue
    _stock_counter: StockCounter
    _order_book: OrderBook
    _stock_losses: StockLosses
    _arrivals: dict[int, list[InTransitShipment]] = field(default_factory=dict)  # by day
    _held: list[InTransitShipment] = field(default_factory=list)

    def __iter__(self) -> Iterator[InTransitShipment]:
        return iter(sorted(chain(self._held, *self._arrivals.values()), key=InTransitShipment.get_sort_key))

    def dispatch_shipment(self, shipment: InTransitShipment, source: SupplySource) -> None:
        """Start `shipment` today with the lead time of `source`. With lead time 0 it is received at once."""
        day = self._state.day
        lead_days = source.sample_lead_days(day) if source.has_random_lead else source.lead_days
        shipment.expected_day, due = day + source.lead_days, day + lead_days
        if source.is_irregular:
            events, calendar, item = source.events, source.calendar, shipment.point.item
            shipment.expected_day = due = events.compute_due_day(day, source.lead_days, calendar, item)
            if lead_days != source.lead_days:
                due = events.compute_due_day(day, lead_days, calendar, item)
        if due == day:
            self._state.has_stock_moved = True
            self._receive_shipment(shipment)
        else:
            self.schedule_arrival(shipment, due)

    def schedule_arrival(self, shipment: InTransitShipment, day: int) -> None:
        """Schedule `shipment` for the Arrivals phase of `day`."""
        shipment.arrival_day = day
        if shipment.line is None:
            shipment.point.inbound[shipment] = None
        if day in self._arrivals:
            self._arrivals[day].append(shipment)
        else:
            self._arrivals[day] = [shipment]
            self._clock.call_at(day, Phase.ARRIVALS, self._process_arrivals)

    def pop_deliveries(self) -> list[InTransitShipment]:
        """Remove and return all shipments in transit to customers."""
        deliveries = [shipment for shipment in self if shipment.line]
        for batch in (self._held, *self._arrivals.values()):
            batch[:] = [shipment for shipment in batch if not shipment.line]
        return deliveries

    def release_held(self) -> None:
        """Reschedule all held shipments for today. Those whose carrier is still closed are held again."""
        held, self._held = self._held, []
        for shipment in held:
            self.schedule_arrival(shipment, self._state.day)

    def _process_arrivals(self, _: object) -> None:
        day = self._state.day
        batch = self._arrivals.pop(day)
        if self._ledger.is_journaling:
            batch.sort(key=InTransitShipment.get_sort_key)
        for shipment in batch:
            if shipment.events and (closure := shipment.events.find_closure(day, shipment.point.item)):
                if not shipment.is_held:
                    site, order = ("", shipment.line.id) if shipment.line else (shipment.point.site, "")
                    columns = site, shipment.point.item, shipment.quantity, 0, shipment.carrier, shipment.number or None
                    self._ledger.add_entry("held_up", *columns, order, detail=EntryDetail(event=closure.row.label))
                shipment.is_held = True
                self._held.append(shipment)
            else:
                self._receive_shipment(shipment)

    def _receive_shipment(self, shipment: InTransitShipment) -> None:
        state, point, origin, quantity = self._state, shipment.point, shipment.origin, shipment.quantity
        if shipment.line is not None:
            self._order_book.record_delivery(shipment.line, quantity, state.day)
            return
        point.inbound.pop(shipment, None)
        point.free += quantity
        point.microunit_days += quantity * state.scored_days_remaining
        if origin is not None:  # a transfer is charged its origin's holding cost until it arrives
            origin.microunit_days -= quantity * state.scored_days_remaining
        if self._stock_counter.is_enabled:
            self._stock_counter.record_movement(point)
            if origin is not None:
                self._stock_counter.record_movement(origin, -quantity)
        for backlog in point.backlogs:
            if backlog:
                self._allocation_queue.promote_head(backlog)
        if self._ledger.is_journaling:
            self._ledger.add_entry("received", point.site, point.item, quantity, 0, shipment.carrier, shipment.number)
        if point.lots is not None:
            self._stock_losses.add_lot(point, quantity, shipment.expires)
