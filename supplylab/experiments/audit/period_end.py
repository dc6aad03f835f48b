"""End-of-period effects: forecasts that end near the last day, and lead times that pass it."""

from supplylab.agent.planners.common.horizon import compute_cumulative_lead_times
from supplylab.scenarios import Scenario
from supplylab.scenarios.resolution import ResolvedScenario
from supplylab.utils.grouping import group_by


def find_ending_forecasts(resolved: ResolvedScenario) -> dict[str, int]:
    """Return, by item, the last day of a forecast that ends within the item's cumulative lead time of the last day."""
    scenario = resolved.scenario
    lead_times = compute_cumulative_lead_times(scenario, resolved.catalog)
    rows_by_item = group_by(scenario.forecast_demand, lambda row: row.item)
    ends = {item: max(row.end for row in rows) for item, rows in rows_by_item.items()}
    return {item: int(end) - 1 for item, end in ends.items() if abs(end - scenario.days) <= lead_times[item]}


def find_long_lead_times(scenario: Scenario) -> dict[str, float]:
    """Return, by item, the shortest mean lead time in days, where purchases serve only demand after the last day."""
    lead_times = {row.item: row.lead_time.mean for row in sorted(scenario.offers, key=lambda row: -row.lead_time.mean)}
    too_long = {item: days for item, days in lead_times.items() if days >= scenario.days - scenario.today}
    return too_long if too_long and scenario.has_later_demand else {}
