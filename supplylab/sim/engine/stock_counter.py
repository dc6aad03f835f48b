"""The end-of-day stock count, for the stock history and overflow costs. Only changed stock points are counted."""

from array import array
from collections import Counter

from supplylab.scenarios.catalog import Catalog
from supplylab.sim.engine.entities import OrderLine, StockPoint
from supplylab.sim.engine.state import RunState
from supplylab.sim.ledger import Ledger
from supplylab.sim.stock_history import StockHistory
from supplylab.utils.quantities import UNIT, to_microunits


class StockCounter:
    """Charges overflow at sites with a capacity and, if `has_history`, writes `stock_history`."""

    def __init__(self, state: RunState, ledger: Ledger, catalog: Catalog, *, has_history: bool) -> None:
        self._state, self._ledger, self._catalog, self._has_history = state, ledger, catalog, has_history
        self._capacitated_sites = [site for site in catalog.tables.sites if site.capacity is not None]
        self.is_enabled = has_history or bool(self._capacitated_sites)  # callers on the hot path test this first
        self.stock_history = StockHistory(state.day, state.scored_days)
        self.overflow_cost = 0.0
        self._changed_points: dict[StockPoint, None] = {}
        self._in_transit: Counter[StockPoint] = Counter()  # transfers, by origin
        self._volumes: Counter[StockPoint] = Counter()
        self._site_volumes: Counter[str] = Counter()
        self._lines_to_check: dict[int, set[OrderLine]] = {}  # by day
        self._past_due: dict[OrderLine, int] = {}
        self._backlogs: Counter[StockPoint] = Counter()

    def record_movement(self, point: StockPoint, in_transit_change: int = 0) -> None:
        """Mark `point` as changed, and add `in_transit_change` to its outbound transfers in transit."""
        self._changed_points[point] = None
        if in_transit_change:
            self._in_transit[point] += in_transit_change

    def mark_line_changed(self, line: OrderLine) -> None:
        """Include `line`, which is new in the order book or has changed, in today's backlog count."""
        if self._has_history:
            self._lines_to_check.setdefault(self._state.day, set()).add(line)

    def count_stock(self) -> None:
        """Run the count at the close of the day."""
        if self._capacitated_sites:
            self._charge_overflow()
        if self._has_history:
            self._count_backlog()
            self._write_snapshots()
        self._changed_points.clear()

    def _charge_overflow(self) -> None:
        """Charge each site for the volume on hand above its capacity."""
        for point in self._changed_points:
            volume = round(point.on_hand * self._catalog.items[point.item].volume)
            self._site_volumes[point.site] += volume - self._volumes[point]
            self._volumes[point] = volume
        for site in self._capacitated_sites:
            if (excess := self._site_volumes[site.id] - to_microunits(site.capacity or 0)) > 0:
                cost = excess / UNIT * site.overflow_cost
                self.overflow_cost += cost if self._state.day in self._state.scored_days else 0
                self._ledger.add_entry("overflow", site.id, "", excess, cost)

    def _count_backlog(self) -> None:
        day = self._state.day
        for line in self._lines_to_check.pop(day, ()):
            change = -self._past_due.pop(line, 0)
            if line.open and line.due > day:
                self._lines_to_check.setdefault(line.due, set()).add(line)
            elif line.open:
                self._past_due[line] = line.open
                change += line.open
            if change and line.terms.routes:
                self._backlogs[line.terms.primary_point] += change
                self.record_movement(line.terms.primary_point)

    def _write_snapshots(self) -> None:
        day, history = self._state.day, self.stock_history
        for point in self._changed_points:
            if (site_item := (point.site, point.item)) not in history.snapshots:
                history.snapshots[site_item], history.holding_costs[site_item] = array("d"), point.holding_cost
            snapshot = day, point.on_hand, self._in_transit.get(point, 0), self._backlogs.get(point, 0)
            history.snapshots[site_item].extend(snapshot)
        history.entry_offsets.append(len(self._ledger.entries))
