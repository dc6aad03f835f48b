"""Work orders, and the hours that lines spend on them. Quantities are in microunits."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from supplylab.sim.engine.entities import InTransitShipment, WorkOrder
from supplylab.sim.engine.job_queue import JobQueue
from supplylab.sim.engine.review_queue import ReviewQueue
from supplylab.sim.engine.sources import ProductionLine
from supplylab.sim.engine.state import RunState
from supplylab.sim.engine.stock_counter import StockCounter
from supplylab.sim.engine.stock_losses import StockLosses
from supplylab.sim.engine.transit import Transit
from supplylab.sim.ledger import Ledger
from supplylab.utils.quantities import UNIT, UNLIMITED, round_down

_HOURS_TOLERANCE = 1e-9  # so that 8 hours make 20 units of 0.4 hours despite floating-point error


@dataclass(eq=False)
class Production:
    """Keeps one queue of work orders per line. `released` holds the orders that join a queue later, by day."""

    _state: RunState
    _ledger: Ledger
    _review_queue: ReviewQueue
    _stock_counter: StockCounter
    _stock_losses: StockLosses
    _transit: Transit
    queues: dict[ProductionLine, JobQueue[WorkOrder]] = field(default_factory=lambda: defaultdict(JobQueue))
    released: dict[int, list[WorkOrder]] = field(default_factory=dict)

    def __iter__(self) -> Iterator[WorkOrder]:
        yield from (order for line in self._list_busy_lines() for order in self.queues[line])
        yield from (order for day in sorted(self.released) for order in self.released[day])

    def _list_busy_lines(self) -> list[ProductionLine]:
        return sorted(self.queues, key=lambda line: line.rank)

    def add_order(self, order: WorkOrder) -> None:
        """Release `order`. It counts in inventory positions at once, even if it joins its queue on a later day."""
        self._update_positions(order, 1)
        order.routing.point.pending_orders[order] = None
        if order.day > self._state.day:
            self.released.setdefault(order.day, []).append(order)
            for component, *_ in order.routing.components:
                component.future_work_orders.append(order)
        else:
            self._enqueue_order(order)

    def enqueue_released(self) -> None:
        """Queue the orders that were released for today."""
        for order in self.released.pop(self._state.day, ()):
            self._enqueue_order(order)

    def cancel_order(self, order: WorkOrder) -> None:
        """Cancel the remaining quantity of `order`, and discard partial work that no other order can continue."""
        self._update_positions(order, -1)
        del order.routing.point.pending_orders[order]
        order.remaining, line = 0, order.routing.line
        if order.day > self._state.day:
            self.released[order.day].remove(order)
            return
        self.queues[line].remove_job(order)
        if not any(other.routing.row.item == line.set_up_for for other in self.queues[line]):
            if line.progress is not None and line.progress < 0:  # the setup is incomplete
                line.set_up_for = None
            line.progress = None

    def _update_positions(self, order: WorkOrder, sign: int) -> None:
        self._review_queue.adjust_position(order.routing.point, sign * order.net_quantity)
        for point, quantity in order.routing.list_requirements(order.remaining):
            self._review_queue.adjust_position(point, -sign * quantity)

    def _enqueue_order(self, order: WorkOrder) -> None:
        routing, point = order.routing, order.routing.point
        self.queues[routing.line].add_job(order)
        self._ledger.add_entry("run_queued", point.site, point.item, order.remaining, 0, routing.name, order.number)

    def process_queues(self) -> None:
        """Produce as much of each order as stock and hours allow, oldest first. A blocked one is skipped."""
        for line in self._list_busy_lines():
            if line.day != self._state.day:
                line.start_day(self._state.day)
            if not (line.hours or line.overtime):
                continue
            queue = self.queues[line]
            if line.progress is not None:  # a unit that spans days is finished first
                started = (order for order in queue.list_head_jobs() if order.routing.row.item == line.set_up_for)
                if order := next(started, None):
                    self._advance_order(order, order.routing.point.increment)
            if not queue.process_jobs(self._process_order):
                del self.queues[line]

    def _process_order(self, order: WorkOrder) -> bool:
        routing = order.routing
        has_hours = routing.line.hours_left > _HOURS_TOLERANCE or order.overtime or not routing.row.hours_per_unit
        return not order.remaining or (has_hours and self._advance_order(order, order.remaining))

    def _advance_order(self, order: WorkOrder, max_quantity: int) -> bool:
        """Work on up to `max_quantity` of `order`, and return whether any work was done."""
        routing, day = order.routing, self._state.day
        line, row, point = routing.line, routing.row, routing.point
        requested = round_down(min(max_quantity, routing.compute_max_quantity()), point.increment)
        if not requested:
            return False
        hours_left = daily_hours = math.inf  # the minimum over the line and its crew
        for resource in routing.lines:
            if resource.day != day:
                resource.start_day(day)
            if resource.events and resource.events.find_closure(day, routing.product):
                return False
            hours_left = min(hours_left, resource.hours_left + resource.overtime_left * order.overtime)
            daily_hours = min(daily_hours, resource.hours + resource.overtime * order.overtime)
        if not daily_hours:
            return False
        is_set_up = line.set_up_for == row.item or row.item in line.set_up_today
        # The hours already spent on the next increment; negative while setup hours remain.
        progress = -row.setup_hours if not is_set_up else (line.progress or 0) if line.set_up_for == row.item else 0
        hours, increment_hours = hours_left + progress, row.hours_per_unit * point.increment / UNIT
        count = max(hours, 0) / increment_hours * (1 + 1e-12) + _HOURS_TOLERANCE if increment_hours else UNLIMITED
        quantity = 0 if hours < -_HOURS_TOLERANCE else min(requested, math.floor(count) * point.increment)
        spans_days = (increment_hours if quantity else increment_hours - progress) > daily_hours + _HOURS_TOLERANCE
        is_resumed = line.progress is not None and line.set_up_for == row.item
        if not (quantity or ((spans_days or is_resumed) and hours_left > _HOURS_TOLERANCE)):
            return False

        if not is_set_up and (row.setup_cost or row.setup_hours):
            columns = point.site, row.item, 0, row.setup_cost, routing.name, order.number
            self._ledger.add_entry("setup", *columns, note=f"{row.setup_hours:g} hours")
        line.set_up_for, line.progress = row.item, None
        if line.row.daily_setup:
            line.set_up_today.add(row.item)
        unused_hours = hours - quantity / UNIT * row.hours_per_unit
        if quantity < requested and (not quantity or (spans_days and unused_hours > _HOURS_TOLERANCE)):
            line.progress, unused_hours = round(unused_hours, 9), 0
        for resource in routing.lines:
            if overtime := resource.consume_hours(hours_left - unused_hours, order.overtime):
                columns = point.site, row.item, 0, overtime * resource.row.overtime_cost, resource.row.id, order.number
                self._ledger.add_entry("overtime", *columns, note=f"{overtime:g} hours")
        if quantity:
            self._produce_quantity(order, quantity)
        return True

    def _produce_quantity(self, order: WorkOrder, quantity: int) -> None:
        state, ledger, routing, number = self._state, self._ledger, order.routing, order.number
        point, needed_before = routing.point, routing.list_requirements(order.remaining)
        order.remaining -= quantity
        needed_after = routing.list_requirements(order.remaining)
        # The difference of two totals keeps an order's consumption exact however it is split.
        for (component, before), (_, after) in zip(needed_before, needed_after, strict=True):
            component.free -= before - after
            component.microunit_days -= (before - after) * state.scored_days_remaining
            self._stock_counter.record_movement(component)
            if ledger.is_journaling:
                ledger.add_entry("consumed", component.site, component.item, before - after, 0, routing.name, number)
        if not order.remaining:
            del point.pending_orders[order]
        cost = quantity * routing.unit_cost * routing.line.events.get_factor("cost", state.day, routing.product)
        ledger.add_entry("made", point.site, point.item, quantity, cost, routing.name, number)
        if net_quantity := self._stock_losses.apply_scrap(routing, point, quantity, order.remaining, number):
            shipment = InTransitShipment("run", routing.name, routing.events, point, net_quantity, number)
            if point.lots is not None:
                shipment.expires = self._stock_losses.get_expiry_day(point)
            self._transit.dispatch_shipment(shipment, routing)
