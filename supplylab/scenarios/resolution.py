"""Resolve a scenario for simulation: routing steps as items, holding costs from a rate, forecasts net of orders."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from supplylab.scenarios.calendars import build_calendars, compute_mean_orders
from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.costs import compute_standard_costs, derive_item_penalties
from supplylab.scenarios.routing_steps import expand_steps
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables import Demand, Item
from supplylab.utils.arrays import Floats
from supplylab.utils.grouping import group_by

_ForecastKey = tuple[str | None, str | None, str]  # customer (None for all), site, item


@dataclass(frozen=True, eq=False)
class ResolvedScenario:
    """A scenario in the form that is simulated, with its derived data. Build it once per case and pass it down."""

    scenario: Scenario

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.scenario)

    @cached_property
    def items(self) -> dict[str, Item]:
        """The items by id, each with a late cost and a shortage cost."""
        return derive_item_penalties(self.scenario, self.catalog)


def resolve_scenario(scenario: Scenario | ResolvedScenario) -> ResolvedScenario:
    """Return `scenario` with its routing steps, `holding_rate` and `includes_orders` expanded into plain rows.

    A `ResolvedScenario` is returned as it is. A planner's view needs no expansion.
    """
    if isinstance(scenario, ResolvedScenario):
        return scenario
    if expanded_tables := expand_steps(scenario):
        scenario = scenario.model_copy(update=expanded_tables)
    changes: dict[str, Any] = {
        table: _consume_forecast(scenario, rows)
        for table, rows in (("demand", scenario.demand), ("forecast", scenario.forecast))
        if rows and any(row.includes_orders for row in rows)
    }
    if scenario.holding_rate is not None:
        changes |= {"items": _derive_holding_costs(scenario, scenario.holding_rate), "holding_rate": None}
    return ResolvedScenario(scenario.model_copy(update=changes) if changes else scenario)


def _derive_holding_costs(scenario: Scenario, annual_rate: float) -> tuple[Item, ...]:
    """Return the items, with `annual_rate` of the standard cost as the daily `holding_cost` where none is given."""
    costs = compute_standard_costs(Catalog(scenario))
    return tuple(
        item.model_copy(update={"holding_cost": annual_rate * costs[item.id] / 365})
        if "holding_cost" not in item.model_fields_set
        else item
        for item in scenario.items
    )


def _consume_forecast(scenario: Scenario, rows: tuple[Demand, ...]) -> tuple[Demand, ...]:
    """Return `rows` with each week's forecast reduced by the orders due in that week, to a minimum of 0."""
    calendars = build_calendars(scenario)
    weeks = max((order.due_day // 7 for order in scenario.orders if order.due_day > 0), default=0) + 1
    home_sites = {customer: lanes[0].origin for customer, lanes in Catalog(scenario).customer_lanes.items()}

    def get_forecast_key(row: Demand) -> _ForecastKey:
        return None if row.includes_orders == "all" else row.customer, home_sites.get(row.customer), row.item

    expected: defaultdict[_ForecastKey, Floats] = defaultdict(lambda: np.zeros(weeks))
    for row in rows:
        if row.includes_orders and (days := row.get_order_days(scenario.today, 7 * weeks - row.due_in)):
            due_weeks = (np.arange(days.start, days.stop) + row.due_in) // 7
            expected[get_forecast_key(row)] += np.bincount(due_weeks, compute_mean_orders(row, days, calendars), weeks)
    remaining = {key: weekly.copy() for key, weekly in expected.items()}
    pooled_keys = group_by((key for key in remaining if key[0] is None), lambda key: key[2])
    for order in scenario.orders:
        site = home_sites.get(order.customer)
        # An order consumes its customer's forecast, else the pooled forecast of its site, else that of any site.
        candidates = (order.customer, site, order.item), (None, site, order.item), *pooled_keys.get(order.item, ())
        key = next(filter(remaining.__contains__, candidates), None)
        if key and order.placed_day < scenario.today <= order.due_day:
            remaining[key][order.due_day // 7] -= order.quantity

    def subtract_orders(row: Demand) -> Demand:
        factors = np.ones(max(weeks, len(row.by_week)))
        factors[: len(row.by_week)] = row.by_week
        if (key := get_forecast_key(row)) in remaining:
            factors[:weeks] *= np.divide(remaining[key].clip(0), expected[key], np.ones(weeks), where=expected[key] > 0)
        by_week = factors[: np.flatnonzero(factors != 1).max(initial=-1) + 1]
        return row.model_copy(update={"includes_orders": False, "by_week": tuple(by_week.tolist())})

    return tuple(subtract_orders(row) if row.includes_orders else row for row in rows)
