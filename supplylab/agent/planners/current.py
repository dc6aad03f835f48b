"""The planner that represents the company's current practice."""

from supplylab.agent.plan import Plan
from supplylab.scenarios.scenario import Scenario


class Current:
    """Follow the scenario's own reorder rules, and never replan."""

    def estimate_work(self, scenario: Scenario) -> float:
        """Return the work of a run of `scenario`, as a multiple of simulating it."""
        return 1

    def plan(self, view: Scenario) -> Plan:
        """Return the reorder rules and the shipping rule of `view`."""
        return Plan(rules=view.rules, shipping_rule=view.shipping_rule, replan_on=())
