"""A cache of the first plan, which all replications share."""

import copy

from supplylab.agent.plan import Plan, Planner
from supplylab.scenarios.scenario import Scenario


class FirstPlanCache:
    """A planner that has already planned for `view`. Given a different first view, it resets and plans again.

    Use it only for planners whose plan depends on nothing but the view, which declare `is_first_plan_reusable`.
    """

    def __init__(self, planner: Planner, view: Scenario) -> None:
        self._initial_planner, self._view = copy.deepcopy(planner), view
        self._first_plan: Plan | None = planner.plan(view)
        self.planner = planner

    def plan(self, view: Scenario) -> Plan:
        """Return the cached plan if this is the first call and `view` is unchanged, or else a new plan."""
        first_plan, self._first_plan = self._first_plan, None
        if first_plan is not None:
            if view == self._view:
                return first_plan
            self.planner = copy.deepcopy(self._initial_planner)
        return self.planner.plan(view)

    def __deepcopy__(self, memo: dict[int, object]) -> FirstPlanCache:
        """Copy only the planner: the view and the plan are large and immutable."""
        duplicate = copy.copy(self)
        duplicate.planner = copy.deepcopy(self.planner, memo)
        return duplicate
