"""Independent and dependent demand at each planning point: its mean, variance and shortage penalties."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from supplylab.agent.planners.common.demand_forecast import DemandForecast
from supplylab.agent.planners.common.requirements import Requirement, get_backorder_limit
from supplylab.agent.planners.common.sourcing import Sourcing
from supplylab.agent.planners.common.supply_network import SupplyNetwork
from supplylab.agent.planners.common.supply_option import SupplyOption
from supplylab.scenarios.catalog import SiteItem
from supplylab.scenarios.costs import resolve_penalties
from supplylab.utils.arrays import Floats, shift_series

SHORTAGE_DURATIONS = np.arange(1, 61)  # days for which a shortage can last
MINOR_PENALTY_WEIGHT = 1e-3  # for customers who are not the first to be backordered


class RoutedForecast(NamedTuple):
    """A forecast with its default `route`. `departures` is its mean by the day on which it must ship."""

    forecast: DemandForecast
    route: SupplyOption
    departures: Floats


class PointDemand:
    """The demand on one planning point. Arrays are by day, counted from today."""

    def __init__(self, day_count: int) -> None:
        self.mean = np.zeros(day_count)
        self.early_shipments = np.zeros(day_count)  # forecast orders that the shipping rule would ship early
        # Keyed by the days from this point to the customer's site, and the customer's days of notice.
        self.variance: defaultdict[tuple[int, int], Floats] = defaultdict(lambda: np.zeros(day_count))
        self._penalties = np.zeros(len(SHORTAGE_DURATIONS))
        self._weight = 0.0

    @property
    def penalties(self) -> Floats:
        """The cost of one unit short for each of `SHORTAGE_DURATIONS`, averaged over the affected customers."""
        return self._penalties / (self._weight or 1)

    @property
    def rate(self) -> float:
        """The mean demand in units per day, over the days that demand spans."""
        return self.compute_active_mean(self.mean)

    def compute_active_mean(self, daily: Floats) -> float:
        """Return the mean of `daily` from the first day with demand to the last."""
        days = np.flatnonzero(self.mean)
        return float(daily[days[0] : days[-1] + 1].mean()) if days.size else 0

    def add_penalties(self, penalties: Floats, weight: float) -> None:
        """Add `penalties`, by shortage duration, to the weighted average with `weight`."""
        self._penalties += penalties * weight
        self._weight += weight

    def compute_daily_penalty(self, exposure_days: int) -> float:
        """Return the shortage cost per unit and day, for geometric durations with a mean of half `exposure_days`."""
        mean_wait = 0.3 + max(1, exposure_days / 2)  # above 1, so that no duration has probability 0
        probabilities = (1 - 1 / mean_wait) ** (SHORTAGE_DURATIONS - 1)
        return float(probabilities @ self.penalties / (probabilities @ SHORTAGE_DURATIONS))

    def sum_next_days(self, days: float | Floats) -> Floats:
        """Return, for each day, the total mean demand of the following `days`."""
        total = np.cumsum(self.mean)
        index = np.arange(len(total))
        return np.asarray(np.interp(index + days, index, total) - total)

    def compute_buffer_std_dev(self, lead_days: int, review_days: int) -> Floats:
        """Return, by day, the standard deviation of demand to buffer here, net of what downstream points buffer."""
        total, downstream = np.zeros((2, len(self.mean)))
        for (offset, notice_days), variance in self.variance.items():
            total += _sum_rolling_window(variance, offset, offset + lead_days + review_days - notice_days)
            if offset > 0:
                downstream += _sum_rolling_window(variance, offset, offset + review_days - notice_days)
        return np.asarray(np.sqrt(total) - np.sqrt(downstream))


class DemandProfile:
    """Demand propagated upstream along each point's regular option, less its receipts if `net_of_stock`."""

    def __init__(
        self,
        network: SupplyNetwork,
        forecasts: Sequence[DemandForecast],
        requirements: Sequence[Requirement],
        *,
        net_of_stock: bool = True,
    ) -> None:
        self.network, self._net_of_stock = network, net_of_stock
        self._day_count = len(network.days)
        pairs = [*((f.customer, f.item) for f in forecasts), *((r.order.customer, r.order.item) for r in requirements)]
        with_safety_stock = {key: None for key, quantity in network.catalog.safety_stocks.items() if quantity}
        self.sourcing = Sourcing(network, [*network.list_origins(pairs), *with_safety_stock])
        self.demand: defaultdict[SiteItem, PointDemand] = defaultdict(lambda: PointDemand(self._day_count))
        self.forecasts = list(self._iter_routed_forecasts(forecasts))
        self._add_forecasts()
        for line in requirements:
            self._add_order(line)
        for point in reversed(self.sourcing.upstream_first):
            if point.regular_option and point.site_item in with_safety_stock:  # planned even without demand
                self.demand.setdefault(point.site_item, PointDemand(self._day_count))
                with_safety_stock |= dict.fromkeys(source for source, _ in point.regular_option.inputs)
            if point.regular_option and point.site_item in self.demand:
                self._propagate_upstream(point.site_item, point.regular_option, point.receipts * net_of_stock)

    def find_expedited_option(self, regular: SupplyOption, review_days: int) -> SupplyOption | None:
        """Return the fastest alternative to `regular` whose premium is below the shortage cost that it avoids."""
        penalty = self.demand[regular.site_item].compute_daily_penalty(regular.lead_days + review_days)
        options = self.sourcing.points[regular.site_item].options
        premiums = {option: self.compute_premium(option) for option in options}
        faster = (o for o in options if 0 <= premiums[o] + 1e-9 < penalty * (regular.lead_days - o.lead_days))
        return min(faster, key=lambda option: (option.lead_days, premiums[option]), default=None)

    def compute_premium(self, option: SupplyOption) -> float:
        """Return the unit cost of `option` above that of the regular option."""
        return self.sourcing.compute_unit_cost(option) - self.sourcing.points[option.site_item].cost

    def _iter_routed_forecasts(self, forecasts: Iterable[DemandForecast]) -> Iterable[RoutedForecast]:
        catalog = self.network.catalog
        for forecast in forecasts:
            late_cost = resolve_penalties(catalog.items[forecast.item], catalog.customers[forecast.customer]).late_cost
            if route := self.sourcing.find_default_route(forecast.customer, forecast.item, forecast.due_in, late_cost):
                is_planned = np.arange(self._day_count) + forecast.due_in < self.network.horizon.day_count
                departures = shift_series(forecast.mean * is_planned, _compute_notice_days(forecast, route))
                yield RoutedForecast(forecast, route, departures)

    def _add_forecasts(self) -> None:
        catalog = self.network.catalog
        min_notice: defaultdict[SiteItem, float] = defaultdict(lambda: math.inf)
        for forecast, route, _ in self.forecasts:
            min_notice[route.origin] = min(min_notice[route.origin], _compute_notice_days(forecast, route))
        for forecast, route, departures in self.forecasts:
            site_item = route.origin
            demand = self.demand[site_item]
            customer = catalog.customers[forecast.customer]
            notice_days = _compute_notice_days(forecast, route)
            # The shipping rule ships as early as allowed, which takes stock from orders with less notice.
            ship_delay = max(int(min_notice[site_item]), notice_days - customer.max_early)
            demand.mean += departures
            if ship_delay < notice_days:
                demand.early_shipments += shift_series(forecast.mean, ship_delay)
            is_planned = shift_series(departures, -notice_days) > 0
            demand.variance[0, ship_delay] += shift_series(forecast.variance * is_planned, ship_delay)
            costs = resolve_penalties(catalog.items[forecast.item], customer)
            weight = departures.sum() * (1 if notice_days == min_notice[site_item] else MINOR_PENALTY_WEIGHT)
            demand.add_penalties(self._compute_penalties(route, *costs, get_backorder_limit(customer)), weight)

    def _add_order(self, line: Requirement) -> None:
        order = line.order
        route = self.sourcing.find_default_route(order.customer, order.item, line.due_day, line.late_cost)
        if route and line.due_day < self._day_count:
            demand = self.demand[route.origin]
            demand.mean[max(0, line.due_day - route.lead_time.rounded_mean)] += line.quantity
            penalties = self._compute_penalties(route, line.late_cost, line.shortage_cost, line.deadline - line.due_day)
            demand.add_penalties(penalties, line.quantity * (MINOR_PENALTY_WEIGHT if demand.variance else 1))

    def _compute_penalties(
        self, route: SupplyOption, late_cost: float, shortage_cost: float, max_wait_days: float
    ) -> Floats:
        max_wait_days = min(max_wait_days, self.network.horizon.get_max_wait())
        margin = max(0, shortage_cost - self.sourcing.compute_unit_cost(route))
        late_days = np.minimum(SHORTAGE_DURATIONS, max_wait_days)
        return np.asarray(late_cost * late_days + margin * (max_wait_days < SHORTAGE_DURATIONS))

    def _propagate_upstream(self, site_item: SiteItem, option: SupplyOption, receipts: Floats) -> None:
        demand = self.demand[site_item]
        lead_days = option.lead_time.rounded_mean
        net_demand = np.diff(np.maximum.accumulate(np.cumsum(demand.mean - receipts).clip(0)), prepend=0)
        if not net_demand.any():
            return
        started = shift_series(net_demand, -lead_days) / option.yield_rate
        if self._net_of_stock:
            started[0] += net_demand[:lead_days].sum()
        for source, quantity_per in option.inputs:
            upstream = self.demand[source]
            upstream.mean += started * quantity_per
            upstream.add_penalties(demand.penalties / quantity_per, net_demand.sum() * quantity_per)
            for (offset, notice_days), variance in demand.variance.items():
                upstream.variance[offset + lead_days, notice_days] += variance * quantity_per**2


def _compute_notice_days(forecast: DemandForecast, route: SupplyOption) -> int:
    return max(0, forecast.due_in - route.lead_time.rounded_mean)


def _sum_rolling_window(variance: Floats, offset_days: int, window: int) -> Floats:
    """Return, for each day, the sum of `variance` over the `window` days that end `offset_days` after it."""
    total = np.concatenate([[0], np.cumsum(variance)])
    ends = np.arange(1, len(total)) + offset_days
    starts = ends - max(window, 0)
    return np.asarray((total.take(ends, mode="clip") - total.take(starts, mode="clip")).clip(0))
