"""Customer demand in the formulation: each order line ships on some days and lanes, or is lost."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from supplylab.agent.planners.common.demand_forecast import DemandForecast
from supplylab.agent.planners.common.requirements import Requirement, get_backorder_limit
from supplylab.agent.planners.common.supply_option import SupplyOption
from supplylab.agent.planners.optimizer.flows import TIE_BREAK_COST, Flow, Flows
from supplylab.agent.planners.optimizer.highs import TOLERANCE, Ints, VariableKind
from supplylab.scenarios.costs import resolve_penalties
from supplylab.utils.arrays import Floats, shift_series
from supplylab.utils.grouping import group_by

BACKLOG_POOLING_DAYS = 30  # lines that can stay open for longer, up to the horizon, share one backlog


class Dispatch(NamedTuple):
    """A shipment in a solution: `quantity` units of `requirement` by `option` on `day`."""

    requirement: Requirement
    option: SupplyOption
    day: int
    quantity: float


class FulfillmentConstraints:
    """The shipment, backlog and lost-sale columns for `requirements` and forecasts."""

    def __init__(self, flows: Flows, requirements: list[Requirement]) -> None:
        self._flows, self._program, self._network = flows, flows.program, flows.network
        self._last_day = flows.day_count - 1
        self._already_booked = {row.order for row in flows.network.view.shipments}
        self._loads: list[tuple[list[Requirement], Ints, Flow]] = []  # with each column's line index
        self._backlogs: list[tuple[list[Requirement], Ints, list[Flow]]] = []  # with each line's entry column
        self._complete_order_columns: dict[tuple[str, int], Ints] = {}
        groups = group_by(requirements, lambda r: (r.order.customer, r.order.item, r.late_cost, r.shortage_cost))
        for group in groups.values():
            self._add_orders(group)
        self._charge_deliveries_in_transit()

    def add_forecast(self, forecast: DemandForecast, departures: Floats, route: SupplyOption, surcharge: float) -> None:
        """Add `forecast`, whose orders enter a backlog on their `departures` days by the default `route`."""
        catalog, program = self._network.catalog, self._program
        customer = catalog.customers[forecast.customer]
        late_cost, shortage_cost = resolve_penalties(catalog.items[forecast.item], customer)
        transit_days = min(forecast.due_in, route.lead_time.rounded_mean)
        max_days = int(min(self._last_day, get_backorder_limit(customer) + transit_days))
        total = np.cumsum(departures)
        max_backlog = total - shift_series(total, max_days)
        if self._network.horizon.last_ship_day < self._last_day:  # after that day, only units not yet due stay open
            last_day = int(self._network.horizon.last_ship_day)
            not_due = departures[max(0, last_day + 1 - transit_days) : last_day + 1].sum()
            max_backlog[last_day] = min(max_backlog[last_day], not_due)
        rows = self._add_backlog(forecast.item, late_cost, shortage_cost, departures, max_backlog)
        for option in self._network.list_routes(forecast.customer, forecast.item):
            self._add_backlog_shipments(rows, option, late_cost, max_backlog + departures, transit_days, surcharge)
        late_days = np.minimum(max_days - transit_days, np.arange(self._last_day, -1, -1)).clip(0)
        program.add_entries(rows, program.add_columns(shortage_cost + late_cost * late_days, departures))

    def iter_dispatches(self, values: Floats) -> Iterator[Dispatch]:
        """Yield the shipments for open order lines in the solution `values`."""
        for lines, line_indices, flow in self._loads:
            for index in np.flatnonzero((units := flow.get_quantities(values)) > TOLERANCE):
                yield Dispatch(lines[line_indices[index]], flow.option, int(flow.days[index]), float(units[index]))
        for lines, entry_columns, flows in self._backlogs:
            queue = list(zip(lines, values[entry_columns].tolist(), strict=True))
            queue.sort(key=lambda entry: -_get_backlog_day(entry[0]))
            loads = [
                (int(day), flow.option, quantity)
                for flow in flows
                for day, quantity in zip(flow.days, flow.get_quantities(values), strict=True)
            ]
            for day, option, quantity in sorted(loads, key=lambda load: load[0]):
                while quantity > TOLERANCE and queue:
                    line, remaining = queue.pop()
                    if (shipped := min(quantity, remaining)) > TOLERANCE:
                        yield Dispatch(line, option, day, float(shipped))
                    quantity -= shipped
                    if remaining - shipped > TOLERANCE:
                        queue.append((line, remaining - shipped))

    def _add_orders(self, lines: list[Requirement]) -> None:
        """Add order `lines` that have the same customer, item and penalties."""
        flows, program = self._flows, self._program
        first = lines[0]
        customer = self._network.catalog.customers[first.order.customer]
        item = first.order.item
        quantities = np.array([line.quantity for line in lines])
        line_days = [(line.placed_day, line.due_day, min(line.deadline, self._last_day)) for line in lines]
        placed, due, deadline = np.array(line_days, int).T
        ships_complete = not customer.partial and flows.is_exact
        is_pooled = (deadline == self._last_day) & (due + BACKLOG_POOLING_DAYS < self._last_day) & (placed <= due)
        is_pooled &= flows.is_lower_bound or not ships_complete
        rows = program.add_rows(len(lines), quantities, quantities)
        closing_cost = self._get_closing_cost(item, first.late_cost, first.shortage_cost)
        unshipped = np.where([line.deadline > self._last_day for line in lines], closing_cost, first.shortage_cost)
        lost_cost = (unshipped + first.late_cost * (deadline - due)) * flows.scored_mask[deadline]
        lost_cost = np.where(due <= self._last_day, lost_cost, flows.standard_costs[item])
        program.add_entries(rows, program.add_columns(lost_cost))

        shipments, routes = [], self._network.list_routes(customer.id, item)
        for option in routes:
            earliest = due - customer.max_early - self._get_early_allowance(option, lines)
            first_days = np.searchsorted(np.maximum.accumulate(option.arrival), earliest)
            last_days = np.where(is_pooled, due, deadline)
            line_indices, days = _expand_day_ranges(np.maximum(placed, first_days), last_days)
            is_allowed = option.is_open[days] & (option.arrival[days] >= earliest[line_indices])
            line_indices, days = line_indices[is_allowed], days[is_allowed]
            flow = self._add_shipments(option, days, due[line_indices], first.late_cost, quantities[line_indices])
            program.add_entries(rows[line_indices], flow.columns, flow.scale)
            self._loads.append((lines, line_indices, flow))
            shipments.append((line_indices, flow))
        if ships_complete:
            for index in np.flatnonzero(~is_pooled):
                line_loads = [(flow, line_indices == index) for line_indices, flow in shipments]
                self._require_complete_order(lines[index], deadline[index], line_loads)
        if is_pooled.any():
            pooled_lines = [lines[index] for index in np.flatnonzero(is_pooled)]
            entry_days = np.array([_get_backlog_day(line) for line in pooled_lines])
            upper_bounds = np.cumsum(np.bincount(entry_days, quantities[is_pooled], flows.day_count), dtype=float)
            backlog = self._add_backlog(item, first.late_cost, first.shortage_cost, 0 * upper_bounds, upper_bounds)
            loads = [self._add_backlog_shipments(backlog, r, first.late_cost, upper_bounds, 0, 0) for r in routes]
            entry_costs = first.late_cost * (entry_days - due[is_pooled]) * flows.scored_mask[entry_days]
            entry_columns = program.add_columns(entry_costs)
            program.add_entries(rows[is_pooled], entry_columns)
            program.add_entries(backlog[entry_days], entry_columns, -1)
            self._backlogs.append((pooled_lines, entry_columns, loads))

    def _get_closing_cost(self, item: str, late_cost: float, shortage_cost: float) -> float:
        """Return the cost of a unit that is still backordered at the horizon, beyond its lateness so far.

        The bound of an ongoing scenario must allow for the unit shipping on the next day, at its standard cost.
        """
        if self._flows.is_lower_bound and self._network.horizon.is_ongoing:
            return min(shortage_cost, late_cost + self._flows.standard_costs[item])
        return shortage_cost

    def _get_early_allowance(self, option: SupplyOption, lines: list[Requirement]) -> Floats | float:
        """Return the extra days of earliness that the bound allows: the simulation checks only the expected arrival."""
        if not self._flows.is_lower_bound:
            return 0
        is_uncertain = not option.lead_time.is_integer or bool(option.events)
        return np.array([math.inf if is_uncertain or line.order.id in self._already_booked else 0 for line in lines])

    def _add_backlog(self, item: str, late_cost: float, shortage_cost: float, inflow: Floats, limit: Floats) -> Ints:
        """Add and return the balance rows of a backlog of due units, with at most `limit` open at the end of a day."""
        daily_cost = late_cost * self._flows.scored_mask
        daily_cost[-1] = self._get_closing_cost(item, late_cost, shortage_cost)
        return self._program.add_balance(inflow, self._program.add_columns(daily_cost, limit))

    def _add_backlog_shipments(
        self, rows: Ints, route: SupplyOption, late_cost: float, limit: Floats, transit_days: int, surcharge: float
    ) -> Flow:
        """Ship from the backlog `rows` by `route`. `limit` is the largest backlog on each day."""
        days = np.flatnonzero(route.is_open)
        upper_bounds = np.ceil(np.maximum.accumulate(limit))[days]
        flow = self._add_shipments(route, days, days + transit_days, late_cost, upper_bounds, surcharge)
        self._program.add_entries(rows[days], flow.columns, flow.scale)
        return flow

    def _add_shipments(
        self, option: SupplyOption, days: Ints, due: Ints, late_cost: float, upper_bounds: Floats, surcharge: float = 0
    ) -> Flow:
        flows = self._flows
        arrival = option.arrival[days]
        # A random lead time is averaged over 20 equally likely values.
        is_fixed = flows.is_lower_bound or not option.lead_time.sd
        deviations = 0 if is_fixed else option.lead_time.quantile_values[25::50] - option.lead_time.mean
        late = np.maximum(0, (arrival - due)[:, None] + deviations).mean(axis=1)
        late *= flows.scored_mask[np.minimum(arrival, self._last_day)]
        cost = (option.price[days] + flows.standard_costs[option.item]) * flows.scored_mask[days] + late_cost * late
        aux_cost = TIE_BREAK_COST * days / flows.day_count + surcharge * (days >= flows.exact_days)
        return flows.add_start_columns(option, days, cost, upper_bounds, aux_cost)

    def _require_complete_order(self, line: Requirement, deadline: int, loads: list[tuple[Flow, np.ndarray]]) -> None:
        """Require all open lines of the order of `line` to ship on one day."""
        program = self._program
        key = line.order.id, line.placed_day
        if key not in self._complete_order_columns:
            costs = np.zeros(self._flows.day_count - line.placed_day)
            self._complete_order_columns[key] = program.add_columns(costs, 1, VariableKind.BINARY)
        ship_indicators = self._complete_order_columns[key][: deadline + 1 - line.placed_day]
        rows = program.add_rows(len(ship_indicators), 0, 0)
        program.add_entries(rows, ship_indicators, -line.quantity)
        for flow, is_line in loads:
            program.add_entries(rows[flow.days[is_line] - line.placed_day], flow.columns[is_line], flow.scale)

    def _charge_deliveries_in_transit(self) -> None:
        view, catalog = self._network.view, self._network.catalog
        lines = {(order.id, order.item): order for order in view.orders} if view.deliveries else {}
        for row in view.deliveries:
            order = lines[row.order, row.item]
            events = self._network.timeline.get_events("mode", row.mode or "")
            arrival = events.find_open_day(max(row.day, view.today), row.item)
            late_cost, _ = resolve_penalties(catalog.items[row.item], catalog.customers[order.customer], order)
            is_scored = self._flows.scored_mask[min(arrival - view.today, self._last_day)]
            self._program.constant += row.quantity * late_cost * max(0, arrival - order.due_day) * is_scored


def _get_backlog_day(line: Requirement) -> int:
    return max(line.due_day + 1, 0)


def _expand_day_ranges(first_days: Ints, last_days: Ints) -> tuple[Ints, Ints]:
    """Return the range index and the day for every day of the inclusive ranges from `first_days` to `last_days`."""
    counts = np.maximum(last_days - first_days + 1, 0)
    range_indices = np.repeat(np.arange(len(counts)), counts)
    return range_indices, np.arange(counts.sum()) - (np.cumsum(counts) - counts - first_days)[range_indices]
