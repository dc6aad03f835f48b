"""Loads a scenario's stock, orders and work in progress into the engine. `sim.view` does the inverse."""

from collections.abc import Iterable
from dataclasses import dataclass

from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables.work_in_progress import Delivery, Inbound, NumberedRow
from supplylab.sim.engine import entities
from supplylab.sim.engine.entities import InTransitShipment, OrderLine, ShipmentKind, TransferOrder, WorkOrder
from supplylab.sim.engine.network import Network
from supplylab.sim.engine.order_book import OrderBook
from supplylab.sim.engine.production import Production
from supplylab.sim.engine.state import RunState
from supplylab.sim.engine.stock_counter import StockCounter
from supplylab.sim.engine.stock_losses import StockLosses
from supplylab.sim.engine.transfers import Transfers
from supplylab.sim.engine.transit import Transit
from supplylab.sim.events import NO_EVENTS
from supplylab.sim.ledger import Ledger
from supplylab.utils.quantities import to_microunits


@dataclass
class InitialStateLoader:
    """Creates the entities for the opening rows of a scenario. Rows with a quantity of 0 are skipped."""

    _state: RunState
    _ledger: Ledger
    _network: Network
    _stock_counter: StockCounter
    _order_book: OrderBook
    _transit: Transit

    def load_stock(self, scenario: Scenario, stock_losses: StockLosses) -> None:
        """Load the tables `stock` and `inbound`."""
        for row in scenario.stock:
            point = self._network.get_point(row.site, row.item)
            if quantity := to_microunits(row.quantity):
                point.free += quantity
                point.position += quantity
                point.microunit_days += quantity * self._state.scored_days_remaining
                self._stock_counter.record_movement(point)
                self._ledger.add_entry("opening_stock", row.site, row.item, quantity)
                if point.lots is not None:
                    stock_losses.add_lot(point, quantity, row.expires)
        for inbound in scenario.inbound:
            if inbound.quantity:
                self._load_inbound(inbound)

    def load_supply_orders(self, scenario: Scenario, production: Production, transfers: Transfers) -> None:
        """Load the tables `runs` and `transfers`."""
        network, catalog = self._network, self._network.catalog
        for run in sorted(scenario.runs, key=lambda run: run.day):
            if run.quantity:
                routing, number = network.get_routing(catalog.find_routing(run.item, run.line)), self._get_number(run)
                production.add_order(WorkOrder(number, routing, to_microunits(run.quantity), run.day, run.overtime))
        for row in scenario.transfers:
            if quantity := to_microunits(row.quantity):
                lane = network.get_lane(catalog.find_lane(row.origin, row.destination, row.mode, row.item))
                points = network.get_point(row.origin, row.item), network.get_point(row.destination, row.item)
                transfers.add_order(TransferOrder(self._get_number(row), lane, *points, quantity))

    def load_customer_orders(self, scenario: Scenario, initial_lines: Iterable[OrderLine]) -> None:
        """Load `initial_lines`, placed before the first day, and `reservations`, `shipments` and `deliveries`."""
        network, book = self._network, self._order_book
        lines = {(line.id, line.terms.item): line for line in initial_lines}
        book.receive_lines(line for line in lines.values() if line.open)
        for line in lines.values():
            if line.open and not line.is_in_book:
                book.add_line(line)
        for reserved in scenario.reservations:
            if reserved.quantity:
                line, point = lines[reserved.order, reserved.item], network.get_point(reserved.site, reserved.item)
                quantity = to_microunits(reserved.quantity)
                book.add_reservation(entities.StockReservation(self._get_number(reserved), line, point, quantity))
        for row in scenario.shipments:
            if row.quantity:
                line, point = lines[row.order, row.item], network.get_point(row.site, row.item)
                customer, quantity = line.terms.customer.id, to_microunits(row.quantity)
                lane_row = network.catalog.find_lane(row.site, customer, row.mode, row.item, to_customer=True)
                lane, day = network.get_lane(lane_row), max(row.day, self._state.day)
                book.add_booking(entities.Booking(self._get_number(row), line, lane, point, quantity, day))
        for delivery in scenario.deliveries:
            if delivery.quantity:
                self._load_delivery(delivery, lines[delivery.order, delivery.item])

    def _get_number(self, row: NumberedRow) -> int:
        return row.number or self._state.allocate_number()

    def _load_inbound(self, row: Inbound) -> None:
        network, quantity, number = self._network, to_microunits(row.quantity), self._get_number(row)
        point = network.get_point(row.site, row.item)
        origin = network.get_point(row.origin, row.item) if row.origin else None
        target = network.catalog.find_event_target(row)
        carrier, events = (target[1], network.timeline.get_events(*target)) if target else (row.line or "", NO_EVENTS)
        kind: ShipmentKind = "transfer" if target and target[0] == "mode" else "run" if row.line else "purchase"
        shipment = InTransitShipment(kind, carrier, events, point, quantity, number, origin, row.expires)
        self._schedule_shipment(shipment, row.day)
        point.position += quantity
        if origin:
            origin.microunit_days += quantity * self._state.scored_days_remaining
            self._stock_counter.record_movement(origin, quantity)
        self._ledger.add_entry("opening_inbound", row.site, row.item, quantity, 0, carrier, number)

    def _load_delivery(self, row: Delivery, line: OrderLine) -> None:
        events = self._network.timeline.get_events("mode", row.mode) if row.mode else NO_EVENTS
        point, quantity = line.terms.primary_point, to_microunits(row.quantity)
        shipment = InTransitShipment("delivery", row.mode or "", events, point, quantity, 0, line=line)
        self._schedule_shipment(shipment, row.day)
        line.quantity += quantity
        if line.due in self._state.scored_days:
            self._ledger.units_due += quantity

    def _schedule_shipment(self, shipment: InTransitShipment, expected_day: int) -> None:
        shipment.expected_day = expected_day
        self._transit.schedule_arrival(shipment, max(expected_day, self._state.day))
