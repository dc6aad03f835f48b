"""All customer order lines of one replication, firm and sampled, in order of the day placed."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, chain, count
from typing import Any

import numpy as np

from supplylab.scenarios.calendars import compute_day_fractions, extend_to_periods
from supplylab.scenarios.distributions import MAX_VALUE
from supplylab.scenarios.resolution import ResolvedScenario
from supplylab.scenarios.tables import Demand, Order
from supplylab.scenarios.tables.rows import intern_fields_set
from supplylab.scenarios.tables.work_in_progress import PastOrder
from supplylab.sim.engine.allocation_queue import AllocationQueue
from supplylab.sim.engine.entities import OrderLine, OrderTerms
from supplylab.sim.engine.network import Network
from supplylab.sim.ledger import Ledger
from supplylab.sim.random_streams import PRESAMPLE_DAYS
from supplylab.utils.arrays import Floats
from supplylab.utils.quantities import UNIT, to_microunits

HISTORY_DAYS = 182  # the length of the order history in a view
_BLOCK_SIZE = 1024  # lines unpacked at a time: few enough to be still in the CPU cache on their day


class DemandStream:
    """Samples demand in blocks of days and stores it in columns. `lines` creates each `OrderLine` on demand.

    The constructor sets `ledger.units_due` and `ledger.orders_due`.
    """

    def __init__(self, resolved: ResolvedScenario, ledger: Ledger, network: Network, queue: AllocationQueue) -> None:
        self._scenario = scenario = resolved.scenario
        self._items, self._network, self._allocation_queue = resolved.items, network, queue
        self._forecast_pairs = {(row.customer, row.item) for row in scenario.forecast_demand}
        self._terms: list[OrderTerms] = []
        self._terms_indices: dict[tuple[object, ...], int] = {}
        # A line placed after the last scored day is never scored, so it must not be due by then.
        rows = (row for row in scenario.orders if not row.due_day < scenario.days <= row.placed_day)
        self._orders = [row for row in rows if row.quantity]
        self._ids = np.array([*(row.id for row in self._orders), None], dtype=object)
        # Columns: index in `_terms`, index in `_orders` or -1, microunits, day placed, due day.
        # Within a day, sampled lines come first.
        self._table = np.zeros((5, 0), np.int64)
        self.daily_line_counts: list[int] = []  # the lines placed on each day sampled so far
        self._past_orders: list[PastOrder] = []
        self.sample_until(min(scenario.days + PRESAMPLE_DAYS, scenario.simulation_end))

        _, indices, quantities, placed, due = self._table
        is_scored, is_firm = (due >= scenario.warmup) & (due < scenario.days), indices >= 0
        ledger.units_due = sum(quantities[is_scored].tolist())
        ledger.orders_due = int(np.sum(is_scored & ~is_firm)) + len(set(self._ids[indices[is_scored & is_firm]]))
        self.initial_line_count = int(np.sum(placed < scenario.today))

    def sample_until(self, end: int) -> None:
        """Extend `daily_line_counts` to the day before `end`, and replace `lines` with the lines of the added days."""
        today, start = self._scenario.today, len(self.daily_line_counts)
        firm = np.fromiter(self._iter_firm_orders(start, end), (np.int64, 5)).T
        table = np.hstack([*self._sample_orders(max(start, today), end), firm])
        placed, first_index = table[3], self._table.shape[1]
        self.daily_line_counts += np.bincount(placed[placed >= today], minlength=end)[start:].tolist()
        self._day_offsets: list[int] = []  # computed on demand by `get_history`
        self._table = np.hstack([self._table, table[:, np.argsort(placed, kind="stable")]])
        blocks = map(self._build_lines, range(first_index, self._table.shape[1], _BLOCK_SIZE))
        self.lines: Iterator[OrderLine] = chain.from_iterable(blocks)

    def get_history(self, today: int) -> tuple[PastOrder, ...]:
        """Return the orders placed in the `HISTORY_DAYS` days before `today`."""
        self._day_offsets = self._day_offsets or list(accumulate(self.daily_line_counts, initial=0))
        start, stop = (self.initial_line_count + n for n in (len(self._past_orders), self._day_offsets[today]))
        for terms, _, quantity, placed, due in zip(*self._get_columns(start, stop), strict=True):
            row = PastOrder(customer=terms.customer.id, item=terms.item, quantity=quantity / UNIT, day=placed, due=due)
            self._past_orders.append(intern_fields_set(row))
        initial_history = (row for row in self._scenario.history if row.day >= today - HISTORY_DAYS)
        return *initial_history, *self._past_orders[self._day_offsets[max(0, today - HISTORY_DAYS)] :]

    def _build_lines(self, start: int) -> Iterator[OrderLine]:
        terms, ids, quantities, placed, due = self._get_columns(start, start + _BLOCK_SIZE)
        return map(OrderLine, terms, ids, quantities, quantities, placed, due, count(start))

    def _get_columns(self, start: int, stop: int) -> tuple[list[Any], ...]:
        """Return the terms, ids, quantities, days placed and due days of the lines `start` to `stop`."""
        terms_indices, order_indices, *columns = self._table[:, start:stop]
        # The garbage collector does not traverse object arrays, so the terms stay in a list.
        terms = list(map(self._terms.__getitem__, terms_indices.tolist()))
        return terms, *(column.tolist() for column in (self._ids[order_indices], *columns))

    def _iter_firm_orders(self, start: int, end: int) -> Iterator[tuple[int, ...]]:
        for index, row in enumerate(self._orders):
            if start <= max(row.placed_day, 0) < end:
                key = row.customer, row.item, row.priority, row.late_cost, row.shortage_cost
                if key not in self._terms_indices:
                    self._terms_indices[key] = self._add_terms(row.customer, row.item, row)
                quantity = to_microunits(row.quantity) - to_microunits(row.shipped)
                yield self._terms_indices[key], index, quantity, row.placed_day, row.due_day

    def _sample_orders(self, start: int, end: int) -> Iterator[np.ndarray]:
        row_counts = Counter((row.customer, row.item) for row in self._scenario.demand)
        for row in self._scenario.demand:
            if days := row.get_order_days(start, end):
                sizes = self._sample_sizes(row, days, is_integer=not self._items[row.item].fractional)
                quantities = np.rint(np.minimum(sizes, MAX_VALUE) * UNIT).astype(np.int64)
                offsets, terms_index = np.flatnonzero(quantities), self._add_terms(row.customer, row.item, None)
                if row_counts[row.customer, row.item] > 1:
                    self._terms[terms_index].label += f"@{row.start}"
                ones, placed = np.ones_like(offsets), offsets + days.start
                yield np.array([ones * terms_index, -ones, quantities[offsets], placed, placed + row.due_in])

    def _sample_sizes(self, row: Demand, days: range, is_integer: bool) -> Floats:
        """Return the order size on each of `days`. A period's quantity is sampled once, and split over its days."""
        sampler, timeline, key = self._network.sampler, self._network.timeline, ("demand", row.key)
        if row.every == 1 and (row.size_distribution.sd or not row.by_week):
            scale = timeline.compute_demand_factors(row, days) * compute_day_fractions(row, days, timeline.calendars)
            return sampler.sample_values(key, row.size_distribution, days, is_integer, scale)
        # A constant is split by week, so that the unconsumed part of a week's forecast is exact.
        periodic = row if row.every > 1 else row.model_copy(update={"every": 7, "start": -row.due_in})
        span = extend_to_periods(periodic, days)
        scale = timeline.compute_demand_factors(row, span) * compute_day_fractions(row, span, timeline.calendars)
        weights = (scale * np.isin(span, row.get_order_days(span.start, span.stop))).reshape(-1, periodic.every)
        first_period, cumulative_weights = (span.start - periodic.start) // periodic.every, weights.cumsum(axis=1)
        periods = range(first_period, first_period + len(weights))
        totals = sampler.sample_values(key, row.size_distribution, periods, is_integer, cumulative_weights[:, -1])
        cumulative = totals[:, None] * cumulative_weights / np.maximum(cumulative_weights[:, -1:], 1e-12)
        sizes = np.diff(np.floor(cumulative + 0.5) if is_integer else cumulative.round(6), prepend=0).ravel()
        return np.asarray(sizes[days.start - span.start :][: len(days)])

    def _add_terms(self, customer: str, item: str, order: Order | None) -> int:
        """Create the terms for orders of `item` by `customer`, and return their index."""
        network, catalog = self._network, self._network.catalog
        lanes = catalog.list_lanes(customer, item, to_customer=True)
        routes = tuple((network.get_lane(lane), network.get_point(lane.origin, item)) for lane in lanes)
        backlog = self._allocation_queue.get_backlog(tuple(dict.fromkeys(point for _, point in routes)))
        is_unforecast = (customer, item) not in self._forecast_pairs
        terms = OrderTerms(catalog.customers[customer], self._items[item], order, routes, backlog, is_unforecast)
        self._terms.append(terms)
        return len(self._terms) - 1
