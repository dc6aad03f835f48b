"""Purchase orders. Quantities are in microunits."""

from supplylab.sim.engine.entities import InTransitShipment, OfferSource
from supplylab.sim.engine.state import RunState
from supplylab.sim.engine.stock_losses import StockLosses
from supplylab.sim.engine.transit import Transit
from supplylab.sim.ledger import Ledger
from supplylab.utils.quantities import UNIT


class Purchasing:
    """Places purchase orders, and charges each supplier's shipment cost once per site and day."""

    def __init__(self, state: RunState, ledger: Ledger, stock_losses: StockLosses, transit: Transit) -> None:
        self._state, self._ledger, self._stock_losses, self._transit = state, ledger, stock_losses, transit
        self._paid_fees: dict[tuple[str, str], tuple[int, float]] = {}  # by supplier and site: last day, and its fee

    def get_shipment_fee(self, offer: OfferSource) -> float:
        """Return the part of the shipment cost of `offer` that today's orders have not paid yet."""
        day, paid = self._paid_fees.get((offer.name, offer.point.site), (-1, 0))
        return max(0, offer.shipment_cost - paid) if day == self._state.day else offer.shipment_cost

    def add_order(self, offer: OfferSource, quantity: int) -> int:
        """Order `quantity`, which must meet the terms and capacity of `offer`, and return the order number."""
        state, ledger, point, supplier = self._state, self._ledger, offer.point, offer.name
        day = state.day
        state.last_number = number = state.last_number + 1  # `allocate_number`, inlined
        if offer.capacity is not None:
            offer.week, offer.week_quantity = day // 7, offer.get_week_quantity(day) + quantity
        if offer.unit_cost or ledger.is_journaling:
            price = offer.compute_price(quantity, day)
            ledger.add_entry("purchased", point.site, point.item, quantity, price, supplier, number)
        if offer.order_cost:
            ledger.add_entry("order_fee", point.site, point.item, 0, offer.order_cost, supplier, number)
        if offer.shipment_cost and (fee := self.get_shipment_fee(offer)):
            self._paid_fees[supplier, point.site] = day, offer.shipment_cost
            ledger.add_entry("order_fee", point.site, "", 0, fee, supplier, number, note="shipment")
        if offer.yield_rate == UNIT or (quantity := self._stock_losses.apply_scrap(offer, point, quantity, 0, number)):
            point.position += quantity
            shipment = InTransitShipment("purchase", supplier, offer.events, point, quantity, number)
            self._transit.dispatch_shipment(shipment, offer)
        return number
