"""The default number of replications, from the computational cost of one."""

from supplylab.scenarios.scenario import Scenario
from supplylab.sim.random_streams import is_stochastic

MIN_REPLICATIONS, MAX_REPLICATIONS = 5, 100
_ROW_DAY_BUDGET = 1_500_000  # a few seconds of CPU time under reorder rules


def compute_default_count(scenario: Scenario, effort: float = 1) -> int:
    """Return 1 for a deterministic `scenario`, or else the number of replications that fit a fixed work budget.

    `effort` is the cost of simulating a day under the planner, as a multiple of that under reorder rules.
    """
    if not is_stochastic(scenario):
        return 1
    affordable_count = int(_ROW_DAY_BUDGET / (effort * count_row_days(scenario)))
    return max(MIN_REPLICATIONS, min(MAX_REPLICATIONS, affordable_count // 5 * 5))


def count_row_days(scenario: Scenario) -> int:
    """Return the work of one replication under reorder rules. One core simulates about 300,000 row-days a second."""
    row_count = 1 + sum(map(len, (scenario.demand, scenario.offers, scenario.routings, scenario.lanes)))
    return row_count * (scenario.days - scenario.today) + len(scenario.orders)
