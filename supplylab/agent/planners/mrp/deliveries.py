"""The shipment plan: the origin, lane and departure day of each customer order."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from supplylab.agent.planners.common.demand_forecast import DemandForecast
from supplylab.agent.planners.common.planning_point import PlanningPoint, ShortagePenalty, SupplyMode
from supplylab.agent.planners.common.requirements import get_backorder_limit
from supplylab.agent.planners.common.sourcing import Sourcing
from supplylab.agent.planners.common.supply_option import SupplyOption
from supplylab.inventory.lot_sizing import PACK_TOLERANCE
from supplylab.scenarios.costs import resolve_penalties
from supplylab.scenarios.tables import Order
from supplylab.utils.arrays import Floats, shift_series
from supplylab.utils.grouping import group_by


class Departure(NamedTuple):
    """A planned shipment of `quantity` units of `order` by `option` on `day`."""

    order: Order
    option: SupplyOption
    day: int
    quantity: float
    cost: float = 0


class DeliveryPlanner:
    """Convert forecasts and open orders into requirements at the points of `sourcing`."""

    def __init__(self, sourcing: Sourcing) -> None:
        self._sourcing = sourcing
        self._network = sourcing.network
        self._catalog = sourcing.network.catalog
        self._today = sourcing.network.view.today
        self._day_count = len(sourcing.network.days)
        self._horizon = sourcing.network.horizon
        self._booked_departures: list[Departure] = []  # where there are several lanes, or a fixed cost or capacity
        self._rule_departures: list[Departure] = []  # left to the shipping rule
        # The mean of each forecast, with the minimum and maximum days from order to departure.
        self._forecast_windows: list[tuple[PlanningPoint, Floats, int, int]] = []

    def add_forecast(self, forecast: DemandForecast) -> None:
        """Add `forecast` to the requirements at the origin of its default route."""
        customer = self._catalog.customers[forecast.customer]
        late_cost, shortage_cost = resolve_penalties(self._catalog.items[forecast.item], customer)
        option = self._sourcing.find_default_route(forecast.customer, forecast.item, forecast.due_in, late_cost)
        if not option:
            return
        point = self._get_origin(option)
        notice_days = max(0, forecast.due_in - option.lead_days)
        due_days = np.arange(self._day_count) + forecast.due_in
        is_planned = due_days < self._horizon.day_count
        mean, backorder_limit_days = forecast.mean * is_planned, get_backorder_limit(customer)
        point.requirements += shift_series(mean, notice_days)
        point.variance += shift_series(forecast.variance * is_planned, notice_days)
        if (last_day := self._horizon.last_ship_day) < self._day_count:  # lines due by then and still open are lost
            is_truncated = (due_days <= last_day) & (due_days + backorder_limit_days > last_day)
            point.expiring[int(last_day)] += mean[is_truncated].sum()
            mean = mean * ~is_truncated
        point.expiring += shift_series(mean, forecast.due_in + backorder_limit_days)
        point.notice_days = min(point.notice_days, notice_days)
        point.fill_target = max(point.fill_target, customer.fill_target or 0)
        _add_penalty(point, late_cost, shortage_cost - point.cost - option.unit_cost, backorder_limit_days)
        self._forecast_windows.append((point, forecast.mean, max(0, notice_days - customer.max_early), notice_days))

    def plan_orders(self, orders: list[Order]) -> None:
        """Plan the open `orders` by due day and priority. Call it after all forecasts are added."""
        customers, view = self._catalog.customers, self._network.view
        booked: defaultdict[tuple[str, str], float] = defaultdict(float)
        for shipment in view.shipments:
            booked[shipment.order, shipment.item] += shipment.quantity
            if (day := max(0, shipment.day - self._today)) < self._day_count:
                self._sourcing.points[shipment.site, shipment.item].add_requirement(day, shipment.quantity)
        by_order = group_by(orders, lambda line: line.id)
        order_due_days = {order_id: min(line.due_day for line in lines) for order_id, lines in by_order.items()}
        forecast_requirements = {point: point.requirements.copy() for point, *_ in self._forecast_windows}
        for order in sorted(orders, key=lambda order: (order.due_day, self._get_priority(order))):
            quantity = order.quantity - order.shipped - booked[order.id, order.item]
            ships_complete = not customers[order.customer].partial
            if quantity > 1e-9:
                due_day = order_due_days[order.id] if ships_complete else order.due_day
                self._plan_line(order, quantity, due_day - self._today, ships_complete)
        for point, requirements in forecast_requirements.items():
            point.available -= np.cumsum(requirements)
        for point, mean, first_offset, notice_days in self._forecast_windows:
            # The shipping rule ships as early as allowed, which takes stock from orders with less notice.
            if first_offset < (last_offset := notice_days - point.notice_days):
                point.early_shipments += np.cumsum(shift_series(mean, first_offset) - shift_series(mean, last_offset))

    def list_bookings(self) -> list[Departure]:
        """Return the departures to book, after netting.

        They include orders that the shipping rule would serve at the expense of an earlier one.
        """
        deferred = []
        by_origin = group_by(self._rule_departures, lambda departure: self._get_origin(departure.option))
        for point, departures in by_origin.items():
            if point.has_shortage or point.variance.any():
                continue
            lowest_priority = -math.inf
            for departure in departures:
                order, option, day, *_ = departure
                priority = self._get_priority(order)
                if priority < lowest_priority and self._get_allowed_days(order, option)[day]:
                    deferred.append(departure)
                lowest_priority = max(lowest_priority, priority)
        return self._booked_departures + [d for d in deferred if self._catalog.customers[d.order.customer].partial]

    def _get_origin(self, option: SupplyOption) -> PlanningPoint:
        return self._sourcing.points[option.origin]

    def _get_priority(self, order: Order) -> int:
        return self._catalog.customers[order.customer].priority if order.priority is None else order.priority

    def _plan_line(self, order: Order, quantity: float, due_day: int, ships_complete: bool) -> None:
        customer = self._catalog.customers[order.customer]
        late_cost, shortage_cost = resolve_penalties(self._catalog.items[order.item], customer, order)
        routes = self._network.list_routes(order.customer, order.item)

        if not (route := self._sourcing.find_default_route(order.customer, order.item, due_day, late_cost)):
            return
        for option in routes:
            lost_margin = shortage_cost - self._sourcing.compute_unit_cost(option)
            _add_penalty(self._get_origin(option), late_cost, lost_margin, get_backorder_limit(customer))
        is_planned = order.due_day - self._today < self._horizon.day_count
        if is_planned and not ships_complete and (len(routes) > 1 or route.total_fixed_cost or route.capacity_usages):
            while quantity > 1e-9 and (departure := self._find_next_departure(order, routes, quantity, late_cost)):
                self._get_origin(departure.option).add_requirement(departure.day, departure.quantity)
                departure.option.paid_days.add(departure.day)
                departure.option.book_capacity(departure.day, departure.quantity)
                self._booked_departures.append(departure)
                quantity -= departure.quantity
        point = self._get_origin(route)
        day = route.latest_start[due_day] if 0 <= due_day < self._day_count else due_day - route.lead_time.rounded_mean
        day = max(0, day - math.ceil(route.lead_time.sd))
        if quantity > 1e-9 and is_planned and day < self._day_count:
            point.add_requirement(day, quantity)
            if (deadline := self._horizon.get_deadline(due_day, customer.patience)) < self._day_count:
                point.expiring[max(day, int(deadline))] += quantity
            self._rule_departures.append(Departure(order, route, day, quantity))
        if point.notice_days < day:
            point.early_shipments[max(0, day - customer.max_early) : day - int(point.notice_days)] += quantity

    def _find_next_departure(
        self, order: Order, routes: list[SupplyOption], quantity: float, late_cost: float
    ) -> Departure | None:
        """Return one shipment of all of `quantity`, or a first partial shipment, whichever costs less in total."""
        limits = {option: self._compute_max_shipment(order, option) for option in routes}
        complete = self._find_cheapest_departure(order, limits, quantity, late_cost)
        candidates = [(complete.cost, complete)] if complete else []
        for option, limit in limits.items():
            on_time = limit * (option.arrival <= order.due_day - self._today)
            size = min(on_time.max() or limit[np.argmax(limit > 0)], option.round_down(quantity))
            partial = 0 < size < quantity and self._find_cheapest_departure(order, {option: limit}, size, late_cost)
            if partial:
                remaining = {
                    r: self._compute_max_shipment(order, r, size * (r.origin == option.origin)) for r in routes
                }
                remaining[option][partial.day] = 0
                remainder = self._find_cheapest_departure(order, remaining, quantity - size, late_cost)
                # If no single shipment can take the remainder, the lowest cost per unit goes first.
                cost = partial.cost + remainder.cost if remainder else 1e15 * (1 + partial.cost / size)
                candidates.append((cost, partial))
        return min(candidates, key=lambda candidate: candidate[0])[1] if candidates else None

    def _get_allowed_days(self, order: Order, option: SupplyOption) -> Floats:
        customer = self._catalog.customers[order.customer]
        due_day = order.due_day - self._today
        last_day = max(0, self._horizon.get_deadline(due_day, customer.patience))
        is_in_window = (option.arrival >= due_day - customer.max_early) & (np.arange(self._day_count) <= last_day)
        return np.asarray(option.is_open & is_in_window)

    def _compute_max_shipment(self, order: Order, option: SupplyOption, claimed: float = 0) -> Floats:
        """Return the largest quantity that can ship on each day, after `claimed` units of the origin's supply."""
        limit = np.minimum.accumulate(self._get_origin(option).available[SupplyMode.EXPEDITED, ::-1])[::-1] - claimed
        if option.capacity_usages:
            limit = np.minimum(limit, [option.get_remaining_capacity(day) for day in range(self._day_count)])
        limit = np.floor(np.clip(limit, 0, order.quantity) / option.pack_size + PACK_TOLERANCE) * option.pack_size
        return np.asarray(limit * self._get_allowed_days(order, option))

    def _find_cheapest_departure(
        self, order: Order, limits: dict[SupplyOption, Floats], quantity: float, late_cost: float
    ) -> Departure | None:
        """Return the cheapest departure within `limits`. Ties go to the latest day, which more orders can share."""
        candidates = []
        for option, limit in limits.items():
            if quantity < option.min_quantity or abs(option.round_up(quantity) - quantity) > 1e-6:
                continue
            point = self._get_origin(option)
            fixed_cost = option.fixed_cost + np.maximum(0, option.min_charge - quantity * option.price)
            fixed_cost[list(option.paid_days)] = 0
            days_late = np.maximum(0, option.arrival + option.lead_time.sd - (order.due_day - self._today))
            premium = np.clip(quantity - point.available[SupplyMode.REGULAR], 0, quantity) * point.expedite_premium
            unit_cost = point.cost + option.price + late_cost * days_late + 1e-9 * days_late
            cost = fixed_cost + premium + quantity * unit_cost
            cost[limit < quantity - 1e-9] = math.inf
            day = self._day_count - 1 - int(np.argmin(cost[::-1]))
            if cost[day] < math.inf:
                candidates.append(Departure(order, option, day, round(float(quantity), 6), float(cost[day])))
        return min(candidates, key=lambda departure: departure.cost, default=None)


def _add_penalty(point: PlanningPoint, late_cost: float, lost_margin: float, backorder_limit_days: float) -> None:
    point.has_customers = True
    point.penalties.add(ShortagePenalty(late_cost, max(0, lost_margin), backorder_limit_days))
