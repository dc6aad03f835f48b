"""The validated scenario: settings and flat tables."""

from typing import Any

from supplylab.scenarios.definition import Settings, Tables
from supplylab.scenarios.validation.rows import validate_scenario

RUN_OUT_DAYS = 182  # the most days simulated after the last day of an ongoing scenario, to clear its backorders


class Scenario(Tables, Settings):
    """A supply chain and its demand over a number of days. Rows may be row objects or dicts.

    The constructor validates its arguments, and raises a `ScenarioError` that lists every error.
    """

    def __init__(self, **data: Any) -> None:
        super().__init__(**validate_scenario(data))

    @property
    def is_ongoing(self) -> bool:
        """Whether business continues after the last day. Otherwise the scenario is finite."""
        return self.ongoing or any(row.end > self.days for row in (*self.demand, *(self.forecast or ())))

    @property
    def simulation_end(self) -> int:
        """The first day that is never simulated."""
        return self.days + RUN_OUT_DAYS * self.is_ongoing

    @property
    def demand_end(self) -> float:
        """The day after the last due day of `orders`, `demand` and `forecast`. It is infinite if a row has no end."""
        order_ends = (row.due_day + 1 for row in self.orders if row.quantity > row.shipped)
        return max([self.today, *order_ends, *(row.end + row.due_in for row in (*self.demand, *self.forecast_demand))])

    @property
    def has_later_demand(self) -> bool:
        """Whether any demand is due after the last day, so that a plan may have steps after it."""
        return self.is_ongoing or self.demand_end > self.days
