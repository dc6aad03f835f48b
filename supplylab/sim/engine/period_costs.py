"""The costs that belong to no single operation: holding, and the change in stock value over the scored days."""

from collections import Counter

from supplylab.scenarios.costs import compute_standard_costs
from supplylab.sim.engine.entities import OrderLine
from supplylab.sim.engine.network import Network
from supplylab.sim.engine.order_book import OrderBook
from supplylab.sim.engine.state import RunState
from supplylab.sim.engine.transit import Transit
from supplylab.sim.ledger import Ledger
from supplylab.utils.quantities import UNIT


class PeriodCosts:
    """Opens and closes the scored period. `opening_value` and `closing_value` are stock at standard cost."""

    def __init__(self, state: RunState, ledger: Ledger, network: Network, book: OrderBook, transit: Transit) -> None:
        self._state, self._ledger, self._network, self._order_book = state, ledger, network, book
        self._transit, self._is_closed = transit, False
        self._opening_quantities: Counter[str] = Counter()
        self._closing_quantities: Counter[str] = Counter()  # net of open orders
        self._standard_costs: dict[str, float] = {}
        self._backorders: list[OrderLine] = []  # due by the last scored day, and open at its close
        self.opening_value = self.closing_value = 0.0

    def open_period(self, _: object) -> None:
        """Count the opening stock, at the start of the first scored day."""
        self._opening_quantities = self._count_owned_quantities()

    def _count_owned_quantities(self) -> Counter[str]:
        """Return the microunits on hand or inbound (bought, made or transferred), by item."""
        owned: Counter[str] = Counter()
        for point in self._network.points.values():
            owned[point.item] += point.on_hand + sum(shipment.quantity for shipment in point.inbound)
        return owned

    def compute_cost_so_far(self) -> float:
        """Return the costs charged so far, with holding up to the previous day's close, and without `stock_change`."""
        costs = self._ledger.costs
        return sum(costs.values()) - costs["stock_change"] + (0 if self._is_closed else self._compute_holding_so_far())

    def _compute_holding_so_far(self) -> float:
        """The running totals charge stock in advance up to the last scored day, so subtract the days to come."""
        held = [(point, point.on_hand) for point in self._network.points.values()]
        held += [(shipment.origin, shipment.quantity) for shipment in self._transit if shipment.origin]
        prepaid = self._state.scored_days_remaining * sum(quantity * point.holding_cost for point, quantity in held)
        return self._sum_running_totals() - prepaid

    def _sum_running_totals(self) -> float:
        return sum(point.microunit_days * point.holding_cost for point in self._network.points.values())

    def close_period(self, overflow_cost: float) -> None:
        """Charge holding plus `overflow_cost`, and count the closing stock, at the close of the last scored day."""
        # Holding comes from running totals even with a journal, so that an idle item takes no time.
        self._ledger.costs["holding"], self._is_closed = self._sum_running_totals() + overflow_cost, True
        self._backorders = [line for line in self._order_book if line.due <= self._state.day]
        if self._state.day + 1 == self._state.end:
            self._order_book.mark_lost(self._backorders)
        self._charge_deliveries_in_transit()

        self._standard_costs = compute_standard_costs(self._network.catalog, self._network.find_lowest_price)
        self._closing_quantities = self._count_owned_quantities()
        self.opening_value, self.closing_value = (
            sum(quantity / UNIT * self._standard_costs[item] for item, quantity in owned.items())
            for owned in (self._opening_quantities, self._closing_quantities)
        )
        for line in self._order_book:
            self._closing_quantities[line.terms.item] -= line.open

    def has_backorders(self) -> bool:
        """Return whether a line that was due by the last scored day is still open."""
        while self._backorders and not self._backorders[-1].open:
            self._backorders.pop()
        return bool(self._backorders)

    def close_run(self) -> None:
        """Mark the remaining backorders as lost and charge the stock change, at the end of the run-out."""
        self._order_book.mark_lost(self._backorders)
        self._charge_deliveries_in_transit()
        self._closing_quantities.update(self._order_book.lost_in_run_out)  # only shipped units count as committed
        for item in sorted(self._opening_quantities.keys() | self._closing_quantities.keys()):
            if decrease := self._opening_quantities[item] - self._closing_quantities[item]:
                self._ledger.add_entry("stock_change", "", item, decrease, decrease / UNIT * self._standard_costs[item])

    def _charge_deliveries_in_transit(self) -> None:
        for shipment in self._transit.pop_deliveries():
            assert shipment.line
            arrival = shipment.events.find_open_day(max(shipment.arrival_day, self._state.day + 1), shipment.point.item)
            self._order_book.record_delivery(shipment.line, shipment.quantity, arrival, "under_way")
