"""The default planner. It selects another by the scenario's structure and size, and by dry runs if affordable."""

import math
from copy import deepcopy
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from supplylab.agent.plan import Plan, Planner
from supplylab.agent.planners.common.demand_forecast import build_corrected_view, is_uncertain
from supplylab.agent.planners.common.horizon import Horizon
from supplylab.agent.planners.current import Current
from supplylab.agent.planners.first_plan_cache import FirstPlanCache
from supplylab.agent.planners.mrp import Mrp
from supplylab.agent.planners.optimizer import Optimizer
from supplylab.agent.planners.optimizer.search import MAX_ACCEPTABLE_GAP
from supplylab.agent.planners.tuned import MAX_DRY_RUN_DAYS, Tuned, is_steady
from supplylab.agent.replication import rehearse
from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.scenario import Scenario
from supplylab.sim.parallel.replication_count import count_row_days
from supplylab.utils.grouping import group_by

# Work is measured by `count_row_days`.
MAX_RUN_WORK = 10_000_000
MAX_DRY_RUN_WORK = 700_000
MAX_TUNING_WORK = 40_000  # for one dry run
LONG_RUN_DAYS = 500
HANDOVER_DAYS = 31  # before which a long run is planned exactly as a short one
HIGH_SETUP_FRACTION = 0.25  # of a day, to set a line up once for each of its items
MIN_DRY_RUNS, MAX_DRY_RUNS = 6, 30
_PLANNERS: dict[str, Any] = {"optimizer": Optimizer, "mrp": Mrp, "tuned": Tuned, "current": Current}


class Auto:
    """Select a planner on the first call of `plan`, and delegate to it."""

    is_first_plan_reusable = True

    def __init__(self) -> None:
        self._first_day = 0
        self._known_event_keys: set[object] = set()
        self._replanner: Planner | None = None
        self._rule_planner: Planner | None = None  # takes over on `_handover_day`, except during a disruption
        self._handover_day = 0
        self._planner_name = ""  # of the planner that acts on most days

    def estimate_work(self, scenario: Scenario) -> float:
        """Return the work estimate for `scenario` of the planner that acts on most days."""
        name = self._planner_name or ("tuned" if _is_long_and_steady(scenario) else _choose_replanner(scenario)[0])
        return float(_PLANNERS[name]().estimate_work(scenario))

    def plan(self, view: Scenario) -> Plan:
        """Return the selected planner's plan for `view`. The note of the first plan explains the selection."""
        reason = "" if self._replanner else self._choose_planners(view)
        assert self._replanner
        if self._rule_planner and view.today >= self._handover_day and not self._is_disrupted(view):
            plan = self._rule_planner.plan(view).model_copy(update={"replan_on": ("events", "orders")})
        else:
            plan = self._replanner.plan(view)
            if self._rule_planner and not plan.review_day:
                plan = plan.model_copy(update={"review_day": view.today + 7})
        return plan.model_copy(update={"note": f"{reason} {plan.note}".strip()})

    def _choose_planners(self, view: Scenario) -> str:
        self._first_day = self._handover_day = view.today
        self._known_event_keys = {event.key for event in view.events}
        dry_run_view = build_corrected_view(view, view.today + Horizon(view, Catalog(view)).dry_run_days)
        preferred, preference_reason = _choose_replanner(dry_run_view)
        self._planner_name, self._replanner, reason = _select_planner(dry_run_view, preferred, preference_reason)
        if self._planner_name == "current":
            self._rule_planner, self._replanner = _FixedPlan(Current().plan(view)), _create_planner(preferred, view)
        elif _is_long_and_steady(view):
            tuned = Tuned(ongoing_days=MAX_DRY_RUN_DAYS)
            tuned.plan(view)
            self._planner_name, self._rule_planner, self._handover_day = "tuned", tuned, view.today + HANDOVER_DAYS
            reason += f" Tuned rules take over on day {self._handover_day}, as demand is steady over a long run."
        return reason

    def _is_disrupted(self, view: Scenario) -> bool:
        """Return whether an unforecast order or an event that was unknown on the first day still has an effect."""
        forecast_pairs = {(row.customer, row.item) for row in view.demand}
        new_orders = (row for row in view.orders if row.placed_day >= self._first_day)
        if any((row.customer, row.item) not in forecast_pairs for row in new_orders):
            return True
        new_events = (event for event in view.events if event.key not in self._known_event_keys)
        end_days = [event.start.mean + (event.days.mean if event.days else math.inf) for event in new_events]
        return bool(end_days) and view.today < max(end_days) + Horizon(view, Catalog(view)).lead_time


@dataclass(frozen=True)
class _FixedPlan:
    """The scenario's own rules, which the view no longer contains once another plan has replaced them."""

    rules: Plan

    def plan(self, view: Scenario) -> Plan:
        return self.rules


def _select_planner(view: Scenario, preferred: str, reason: str) -> tuple[str, Planner, str]:
    """Return the name of the planner that is cheapest in dry runs of `view`, the planner, and a note."""
    names = list(dict.fromkeys([preferred, "mrp"]))
    if (view.rules or preferred == "optimizer") and not any(row.safety_stock for row in view.stock):
        names.append("current")
    is_stochastic = is_uncertain(view)
    max_count = int(MAX_DRY_RUN_WORK / sum(_estimate_total_work(name, view) for name in names))
    run_count = min(max_count, MAX_DRY_RUNS if is_stochastic else 1)
    selected, planner = preferred, _create_planner(preferred, view)
    caches: dict[str, FirstPlanCache] = {}
    if preferred == "optimizer" and not is_stochastic:
        optimizer = _create_optimizer(view)
        planner = caches[preferred] = FirstPlanCache(optimizer, view)
        if optimizer.gap > MAX_ACCEPTABLE_GAP:  # its plan may be poor, so a dry run is justified at any cost
            run_count = 1
    if len(names) > 1 and run_count >= (MIN_DRY_RUNS if is_stochastic else 1):
        caches = {name: caches.get(name) or FirstPlanCache(_create_planner(name, view), view) for name in names}
        costs = {name: [rehearse(view, deepcopy(caches[name]), n).cost for n in range(run_count)] for name in names}
        cheaper = [name for name in names if _is_cheaper(costs[name], costs[preferred])]
        selected = min(cheaper, key=lambda name: sum(costs[name]), default=preferred)
        planner = caches[selected]
        results = ", ".join(f"{name} {fmean(costs[name]):,.0f}" for name in names)
        reason = f"{'it had the lowest simulated cost' if cheaper else reason} (simulated cost: {results})"
    return selected, planner, f"auto chose {selected}, as {reason}."


def _create_planner(name: str, view: Scenario) -> Planner:
    return _create_optimizer(view) if name == "optimizer" else _PLANNERS[name]()


def _create_optimizer(view: Scenario) -> Optimizer:
    """Limit it to small models if setups are long: a large search takes minutes, and rolling horizons shorten runs."""
    return Optimizer(small_models_only=_has_long_setups(view))


def _estimate_total_work(name: str, scenario: Scenario) -> float:
    return float(_PLANNERS[name]().estimate_work(scenario) * count_row_days(scenario))


def _is_long_and_steady(scenario: Scenario) -> bool:
    """Return whether replanning up to the last day would be slow, and tuned reorder rules are competitive."""
    days = scenario.days - scenario.today
    is_long = is_steady(scenario) and days >= LONG_RUN_DAYS
    return is_long and count_row_days(scenario) / days * LONG_RUN_DAYS <= MAX_TUNING_WORK


def _choose_replanner(scenario: Scenario) -> tuple[str, str]:
    """Return `mrp` or `optimizer`, whichever suits `scenario`, and the reason."""
    if _estimate_total_work("optimizer", scenario) > MAX_RUN_WORK:
        return "mrp", "the optimiser would take too long on a scenario of this size"
    if scenario.forecast_demand and _has_long_setups(scenario):
        return "mrp", "setups take many hours, and on a forecast it plans longer runs than the optimiser"
    return "optimizer", "the scenario is small enough to optimise"


def _has_long_setups(scenario: Scenario) -> bool:
    by_line = group_by((row for row in scenario.routings if row.setup_hours), lambda row: row.line)
    lines = (line for line in scenario.lines if not line.daily_setup and len(by_line.get(line.id, ())) > 1)
    return any(sum(row.setup_hours for row in by_line[line.id]) > HIGH_SETUP_FRACTION * line.hours for line in lines)


def _is_cheaper(costs: list[float], baseline_costs: list[float]) -> bool:
    """Return whether `costs` are below `baseline_costs` by more than one standard error of the paired difference."""
    savings = [other - cost for cost, other in zip(costs, baseline_costs, strict=True)]
    return fmean(savings) > 1e-6 + (stdev(savings) / math.sqrt(len(savings)) if len(savings) > 1 else 0)
