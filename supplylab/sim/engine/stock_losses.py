"""Expiry, scrap and write-offs. Quantities are in microunits.

The oldest stock is always issued first, so a stock point's lots are updated only when their ages are needed.
"""

from bisect import insort

from supplylab.sim.engine.entities import Lot, StockPoint
from supplylab.sim.engine.order_book import OrderBook
from supplylab.sim.engine.review_queue import ReviewQueue
from supplylab.sim.engine.sources import SupplySource
from supplylab.sim.engine.state import RunState
from supplylab.sim.engine.stock_counter import StockCounter
from supplylab.sim.ledger import NO_DETAIL, EntryDetail, EntryKind, Ledger
from supplylab.utils.quantities import UNIT, UNLIMITED, round_down, round_up

NO_EXPIRY = UNLIMITED


class StockLosses:
    """Tracks the lots of perishable items, and removes stock that expires, is scrapped or is destroyed."""

    def __init__(
        self, state: RunState, ledger: Ledger, review_queue: ReviewQueue, counter: StockCounter, order_book: OrderBook
    ) -> None:
        self._state, self._ledger, self._review_queue = state, ledger, review_queue
        self._stock_counter, self._order_book = counter, order_book
        self.expiring: dict[int, set[StockPoint]] = {}  # by day

    def get_expiry_day(self, point: StockPoint) -> int:
        """Return the last usable day of stock that is made or received at `point` today."""
        return NO_EXPIRY if point.shelf_life is None else self._state.day + point.shelf_life

    def add_lot(self, point: StockPoint, quantity: int, expires: int | None) -> None:
        """Record that `quantity`, just added to `point`, is usable until `expires`. Default: for its shelf life."""
        lots = _trim_lots(point, point.on_hand - quantity)
        expires = self.get_expiry_day(point) if expires is None else expires
        if expires < self._state.day:
            self._write_off(point, quantity, "expired")
        elif quantity:
            insort(lots, (expires, quantity))
            self.expiring.setdefault(expires, set()).add(point)

    def issue_lots(self, point: StockPoint, quantity: int) -> list[Lot]:
        """Remove and return the lots that make up `quantity`, which was just taken from `point`."""
        return _merge_lots(_pop_oldest(_trim_lots(point, point.on_hand + quantity), point.on_hand))

    def list_lots(self, point: StockPoint) -> list[Lot]:
        """Return the lots on hand at `point`, oldest first. There is always at least one."""
        lots = [] if point.lots is None else _merge_lots(_trim_lots(point, point.on_hand))
        return lots or [(NO_EXPIRY, point.on_hand)]

    def expire_lots(self) -> None:
        """Write off the lots whose last usable day is today."""
        day = self._state.day
        for point in sorted(self.expiring.pop(day), key=lambda point: (point.site, point.item)):
            if expired_quantity := sum(quantity for expires, quantity in self.list_lots(point) if expires <= day):
                self._write_off(point, expired_quantity, "expired")

    def destroy_stock(self, point: StockPoint, fraction: float, event_label: str) -> None:
        """Write off `fraction` of the stock on hand at `point`, rounded to the nearest increment."""
        nearest = round_down(round(point.on_hand * fraction) + point.increment // 2, point.increment)
        quantity = point.on_hand if fraction == 1 else min(point.on_hand, nearest)
        self._write_off(point, quantity, "destroyed", EntryDetail(event=event_label))

    def apply_scrap(self, source: SupplySource, point: StockPoint, quantity: int, remaining: int, number: int) -> int:
        """Journal the scrap in `quantity` of the order `number`, and return the net quantity.

        `remaining` is what the order has yet to start. Counting from its end keeps its yield however it is split.
        """
        if source.yield_rate == UNIT:
            return quantity
        net_quantity = source.compute_net_quantity(quantity + remaining, point.increment)
        net_quantity -= source.compute_net_quantity(remaining, point.increment)
        if net_quantity < quantity:
            self._ledger.add_entry("scrapped", point.site, point.item, quantity - net_quantity, 0, source.name, number)
        return net_quantity

    def _write_off(self, point: StockPoint, quantity: int, kind: EntryKind, detail: EntryDetail = NO_DETAIL) -> None:
        """Remove `quantity` from `point`: free stock first, then the latest reservations."""
        for _, reservation in sorted(self._order_book.reservations.items(), reverse=True):
            if reservation.point is point and point.free < quantity:
                shortfall = round_up(quantity - point.free, point.increment)
                self._order_book.reduce_reservation(reservation, min(reservation.quantity, shortfall))
        point.free -= quantity
        point.microunit_days -= quantity * self._state.scored_days_remaining
        self._stock_counter.record_movement(point)
        self._review_queue.adjust_position(point, -quantity)
        self._ledger.add_entry(kind, point.site, point.item, quantity, detail=detail)


def _trim_lots(point: StockPoint, kept_quantity: int) -> list[Lot]:
    """Reduce the lots of the perishable `point` to the newest `kept_quantity`, and return them."""
    assert point.lots is not None
    _pop_oldest(point.lots, kept_quantity)
    return point.lots


def _pop_oldest(lots: list[Lot], kept_quantity: int) -> list[Lot]:
    """Remove and return all of `lots` but the newest `kept_quantity`."""
    removed, surplus = [], sum(quantity for _, quantity in lots) - kept_quantity
    while surplus > 0:
        expires, quantity = lots.pop(0)
        if quantity > surplus:
            lots.insert(0, (expires, quantity - surplus))
        removed.append((expires, min(quantity, surplus)))
        surplus -= quantity
    return removed


def _merge_lots(lots: list[Lot]) -> list[Lot]:
    totals: dict[int, int] = {}
    for expires, quantity in lots:
        totals[expires] = totals.get(expires, 0) + quantity
    return list(totals.items())
