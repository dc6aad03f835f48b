"""The demand that is due during a run."""

from dataclasses import dataclass

import numpy as np

from supplylab.scenarios import Scenario
from supplylab.scenarios.calendars import build_calendars, compute_mean_orders
from supplylab.scenarios.resolution import ResolvedScenario
from supplylab.scenarios.tables import Demand
from supplylab.utils.arrays import Floats

EARLY_END_FRACTION = 0.75  # of the run's days
EARLY_END_MARGIN_DAYS = 14


@dataclass(frozen=True)
class DemandSummary:
    """Mean units by due day. `demand` is in addition to `orders`, and `forecast` is as the scenario gives it."""

    orders: Floats
    demand: Floats
    forecast: Floats

    @property
    def early_end_day(self) -> int | None:
        """The last day on which anything is due, if that is well before the end of the run."""
        due_days, day_count = np.flatnonzero(self.orders + self.demand), len(self.orders)
        limit = min(EARLY_END_FRACTION * day_count, day_count - EARLY_END_MARGIN_DAYS)
        return int(due_days[-1]) if due_days.size and due_days[-1] < limit else None

    def sum_by_week(self, today: int) -> dict[int, list[float]]:
        """Return the three series' totals by each week's first day, from the week of `today`. Empty if all are 0."""
        series = self.orders, self.demand, self.forecast
        first_days = range(today // 7 * 7, len(self.orders), 7) if any(map(np.any, series)) else ()
        return {day: [round(float(units[day : day + 7].sum()), 2) for units in series] for day in first_days}


def summarize_demand(scenario: Scenario, resolved: ResolvedScenario) -> DemandSummary:
    """Total the units due on each day. Overdue orders count on the first day."""
    orders, calendars = np.zeros(scenario.days), build_calendars(scenario)
    for row in scenario.orders:
        if row.due_day < scenario.days:
            orders[max(row.due_day, scenario.today)] += row.quantity - row.shipped

    def compute_mean_due(rows: tuple[Demand, ...]) -> Floats:
        due = np.zeros(scenario.days)
        for row in rows:
            if days := row.get_order_days(scenario.today, scenario.days - row.due_in):
                due[days.start + row.due_in : days.stop + row.due_in] += compute_mean_orders(row, days, calendars)
        return due

    return DemandSummary(orders, compute_mean_due(resolved.scenario.demand), compute_mean_due(scenario.forecast_demand))


def is_forecast_unused(scenario: Scenario) -> bool:
    """Return whether there is a `forecast` but no future order: users put expected sales there, not in `demand`."""
    has_future_orders = any(row.placed_day > scenario.today for row in scenario.orders)
    return bool(scenario.forecast) and not scenario.demand and not has_future_orders


def has_demand_overlap(scenario: Scenario) -> bool:
    """Return whether `demand` looks like a sales forecast that includes `orders`, but lacks `includes_orders`."""
    ordered = {(row.customer, row.item) for row in scenario.orders}
    overlaps = any(row.every > 1 and (row.customer, row.item) in ordered for row in scenario.demand)
    return overlaps and not any(row.includes_orders for row in scenario.demand)
