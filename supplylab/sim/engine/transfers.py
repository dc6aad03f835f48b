"""Transfer orders between sites. Quantities are in microunits."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from supplylab.sim.engine.entities import InTransitShipment, TransferOrder
from supplylab.sim.engine.job_queue import JobQueue
from supplylab.sim.engine.review_queue import ReviewQueue
from supplylab.sim.engine.state import RunState
from supplylab.sim.engine.stock_counter import StockCounter
from supplylab.sim.engine.stock_losses import StockLosses
from supplylab.sim.engine.transit import Transit
from supplylab.sim.ledger import Ledger
from supplylab.utils.quantities import round_down


@dataclass(eq=False)
class Transfers:
    """Keeps one queue of transfer orders per origin site, in `queues` under the site's rank."""

    _state: RunState
    _ledger: Ledger
    _review_queue: ReviewQueue
    _stock_counter: StockCounter
    _stock_losses: StockLosses
    _transit: Transit
    queues: dict[int, JobQueue[TransferOrder]] = field(default_factory=lambda: defaultdict(JobQueue))

    def __iter__(self) -> Iterator[TransferOrder]:
        return (order for rank in sorted(self.queues) for order in self.queues[rank])

    def add_order(self, order: TransferOrder) -> None:
        """Queue `order`, and move its quantity from the origin's inventory position to the destination's."""
        origin, point, quantity = order.origin, order.point, order.remaining
        self.queues[order.lane.origin_rank].add_job(order)
        point.pending_orders[order] = None
        point.position += quantity
        origin.position -= quantity
        if origin.position <= origin.trigger:
            self._review_queue.schedule_review(origin)
        if self._ledger.is_journaling:
            columns = origin.site, point.item, quantity, 0, point.site, order.number
            self._ledger.add_entry("transfer_queued", *columns, detail=order.lane.entry_detail)

    def cancel_order(self, order: TransferOrder) -> None:
        """Cancel the quantity of `order` that has not departed."""
        self.queues[order.lane.origin_rank].remove_job(order)
        del order.point.pending_orders[order]
        self._review_queue.adjust_position(order.point, -order.remaining)
        self._review_queue.adjust_position(order.origin, order.remaining)

    def process_queues(self) -> None:
        """Dispatch as much of each order as stock and capacity allow, oldest first. A blocked one is skipped."""
        for rank in sorted(self.queues):
            if not self.queues[rank].process_jobs(self._dispatch_order):
                del self.queues[rank]

    def _dispatch_order(self, order: TransferOrder) -> bool:
        """Return whether any quantity of `order` departed."""
        day, origin, lane, quantity = self._state.day, order.origin, order.lane, order.remaining
        if origin.free < quantity or lane.is_limited:
            capacity = lane.get_remaining_capacity(day, origin.item)
            quantity = round_down(min(quantity, origin.free, capacity), origin.increment)
            if lane.has_lots and quantity < order.remaining:  # the last shipment of an order may be of any size
                quantity = lane.round_down_to_lot(quantity, origin.increment)
            if quantity <= 0:
                return False
        point, number = order.point, order.number
        origin.free -= quantity
        if self._stock_counter.is_enabled:
            self._stock_counter.record_movement(origin, quantity)
        order.remaining -= quantity
        if not order.remaining:
            del point.pending_orders[order]
        cost = lane.add_load(quantity, day, origin.item) if lane.is_load_tracked else 0
        if cost or self._ledger.is_journaling:
            columns = origin.site, origin.item, quantity, cost, point.site, number
            self._ledger.add_entry("transferred", *columns, detail=lane.entry_detail)
        if origin.lots is None:
            shipment = InTransitShipment("transfer", lane.name, lane.events, point, quantity, number, origin)
            self._transit.dispatch_shipment(shipment, lane)
            return True
        for expires, size in self._stock_losses.issue_lots(origin, quantity):  # each lot keeps its expiry day
            shipment = InTransitShipment("transfer", lane.name, lane.events, point, size, number, origin, expires)
            self._transit.dispatch_shipment(shipment, lane)
        return True
