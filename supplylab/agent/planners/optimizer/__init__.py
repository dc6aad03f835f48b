"""The MILP planner: optimal for a deterministic order book, and rolling-horizon with buffers under uncertainty."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from supplylab.agent.plan import Plan
from supplylab.agent.planners.common.demand_forecast import DemandForecast, forecast_orders, is_uncertain
from supplylab.agent.planners.common.demand_profile import DemandProfile
from supplylab.agent.planners.common.horizon import Horizon, get_nominal_days
from supplylab.agent.planners.common.requirements import list_requirements
from supplylab.agent.planners.common.supply_network import FIXED_COST_COLUMNS, SupplyNetwork
from supplylab.agent.planners.mrp import Mrp
from supplylab.agent.planners.optimizer.formulation import Formulation
from supplylab.agent.planners.optimizer.highs import OPTIMALITY_GAP, NoSolutionError, Solution
from supplylab.agent.planners.optimizer.search import (
    MAX_BINARIES,
    MAX_COLD_START_BINARIES,
    MAX_FAST_ROOT_COLUMNS,
    SHORT_SEARCH_FRACTION,
)
from supplylab.agent.planners.optimizer.steps import build_steps, partition_queued_work
from supplylab.agent.planners.optimizer.uncertainty import (
    UncertaintyTerms,
    build_safety_stock_terms,
    build_uncertainty_terms,
)
from supplylab.agent.replication import simulate_replication
from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables.work_in_progress import NumberedRow
from supplylab.sim.parallel.replication_count import count_row_days
from supplylab.sim.random_streams import MeanSampler

LOOKAHEAD_DAYS = 24  # beyond the lead times
MAX_HORIZON_DAYS = 730
MAX_FULL_SEARCH_DAYS = 400
MAX_FULL_SEARCHES = 3  # per run; after that, and under uncertainty, only small programs get a short search
MAX_FAILED_SEARCHES = 2  # searches whose plan cost more than predicted; more would take minutes and also fail
MAX_COST_OVERRUN = 0.01  # the fraction by which a plan may cost more than predicted
MAX_COLUMNS = 12_000
WORK_PER_POINT_DAY = 20  # row-days of work to plan one stock point for one day
MAX_DAILY_REVIEW_WORK = 6_000_000  # row-days up to which the review is daily


class Attempt(NamedTuple):
    """A `solution`, the `plan` made from it, and the plan's simulated `cost`."""

    plan: Plan
    solution: Solution
    cost: float

    @property
    def is_within_tolerance(self) -> bool:
        """Whether the cost overrun is too small, relative to the solution's gap, to justify another solve."""
        overrun = min(MAX_COST_OVERRUN, self.solution.gap / 4) if self.solution.gap > OPTIMALITY_GAP else 0
        return self.cost <= self.solution.cost + 1e-3 + overrun * abs(self.solution.cost)


class Optimizer:
    """Plan by solving a mixed-integer program. If the solver finds no solution, `Mrp` plans instead."""

    is_first_plan_reusable = True

    def __init__(self, small_models_only: bool = False) -> None:
        """With `small_models_only`, `Mrp` plans at each review at which the whole run cannot be searched in full."""
        self._small_models_only = small_models_only
        self.predicted_cost: float | None = None  # by the latest search of the whole run
        self.gap = 0.0  # the relative optimality gap of that search; infinite if it found no solution
        self._review_count = self._failed_search_count = 0

    def estimate_work(self, scenario: Scenario) -> float:
        """Return the work of a run of `scenario`, as a multiple of simulating it."""
        review_days = _compute_review_interval(scenario)
        review_count = (scenario.days - scenario.today) / review_days
        return review_count * _estimate_review_work(scenario, review_days) / count_row_days(scenario)

    def plan(self, view: Scenario) -> Plan:
        """Return the plan for `view`. Its note reports the first optimality gap, or a fallback to `Mrp`."""
        try:
            return self._solve_view(view)
        except NoSolutionError as error:
            return Mrp().plan(view).model_copy(update={"note": f"On day {view.today} {error}, so mrp planned instead."})
        finally:
            self._review_count += 1

    def _solve_view(self, view: Scenario) -> Plan:
        cleared_view = view.model_copy(update=dict.fromkeys(("runs", "transfers", "shipments", "reservations"), ()))
        catalog = Catalog(cleared_view)
        horizon = Horizon(view, catalog)
        review_days = _compute_review_interval(view)
        max_days = min(horizon.lead_time + review_days + LOOKAHEAD_DAYS, MAX_HORIZON_DAYS)
        network = SupplyNetwork(cleared_view, catalog, horizon, max_days)
        forecasts = [row for row in forecast_orders(view, network.timeline, len(network.days)) if row.mean.any()]
        has_forecast = forecasts or horizon.is_ongoing or any(row.end > network.days.stop for row in view.demand)
        plan = None
        can_search = horizon.day_count <= MAX_FULL_SEARCH_DAYS and self._failed_search_count < MAX_FAILED_SEARCHES
        if can_search and not has_forecast:
            try:
                plan = self._plan_full_horizon(view, SupplyNetwork(cleared_view, catalog, horizon, horizon.day_count))
            except NoSolutionError:  # fall back to the rolling horizon
                self.gap = math.inf
        if not plan and self._small_models_only:
            note = "" if self._review_count else "Setups are long, so mrp plans whenever a full search is too large."
            return Mrp().plan(view).model_copy(update={"note": note})
        return plan or self._plan_rolling_horizon(view, network, forecasts, review_days)

    def _plan_full_horizon(self, view: Scenario, network: SupplyNetwork) -> Plan | None:
        """Return the best plan found for the order book, or None if the program is too large to search."""
        requirements = list_requirements(network)
        firm_quantities, cancelled = partition_queued_work(view, network, self._review_count > 0)
        is_deterministic = not is_uncertain(view)
        is_full_search = is_deterministic and self._review_count < MAX_FULL_SEARCHES and self.gap < math.inf
        terms = UncertaintyTerms()
        if not is_deterministic:
            terms = build_uncertainty_terms(DemandProfile(network, [], requirements), 1)
        elif any(network.catalog.safety_stocks.values()):
            terms = build_safety_stock_terms(DemandProfile(network, [], requirements))
        model = Formulation(network, requirements, terms, len(network.days), firm_quantities)
        max_columns = MAX_FAST_ROOT_COLUMNS if self._small_models_only else MAX_COLUMNS
        max_binaries = MAX_BINARIES if is_full_search else MAX_COLD_START_BINARIES
        if model.program.binary_count > max_binaries or model.program.column_count > max_columns:
            return None
        if not is_deterministic:
            solution = model.program.build_solver().find_best_solution(SHORT_SEARCH_FRACTION)
            return Plan(steps=build_steps(model, solution.values, cancelled), review_day=view.today + 1)
        attempts = []
        for attempt in _iter_attempts(view, model, cancelled, 1 if is_full_search else SHORT_SEARCH_FRACTION):
            attempts.append(attempt)
            if attempt.is_within_tolerance:
                break
        best = min(reversed(attempts), key=lambda attempt: round(attempt.cost, 2))
        self.predicted_cost = best.solution.cost
        self.gap = replace(attempts[0].solution, cost=best.cost).gap
        self._failed_search_count += not best.is_within_tolerance
        note = "" if self._review_count else _format_gap_note(self.gap)
        update = {"note": note} if best.is_within_tolerance else {"review_day": view.today + 1}
        return best.plan.model_copy(update=update)

    def _plan_rolling_horizon(
        self, view: Scenario, network: SupplyNetwork, forecasts: list[DemandForecast], review_days: int
    ) -> Plan:
        covers_horizon = len(network.days) == network.horizon.day_count
        firm_quantities, cancelled = partition_queued_work(view, network, self._review_count > 0)
        requirements = [r for r in list_requirements(network) if covers_horizon or r.due_day < len(network.days)]
        terms = build_uncertainty_terms(DemandProfile(network, forecasts, requirements), review_days)
        model = Formulation(network, requirements, terms, review_days, firm_quantities)
        return Plan(
            steps=build_steps(model, model.program.build_solver().solve_by_diving().values, cancelled),
            # Orders placed before the next review must not take stock from orders that are due sooner.
            shipping_rule="earliest_due" if len({forecast.due_in for forecast in forecasts}) > 1 else "priority",
            review_day=view.today + review_days,
            replan_on=("events",),
        )


def _iter_attempts(
    view: Scenario, model: Formulation, cancelled: list[NumberedRow], effort: float
) -> Iterator[Attempt]:
    """Yield the best solution as a plan, then more restricted plans that the simulation follows more closely."""
    view = view.model_copy(update={"days": model.network.days.stop})  # the days that the solution's cost covers
    for is_restricted in (False, True):
        if is_restricted:
            model.forbid_same_day_components()
        try:
            solution = model.program.build_solver().find_best_solution(effort)
        except NoSolutionError:
            if is_restricted:  # the first solution still stands
                return
            raise
        steps = build_steps(model, solution.values, cancelled)
        # The shipping rule stays on for unforecast orders, unless it would ship stock that the plan needs.
        for plan in (Plan(steps=steps), Plan(steps=steps, shipping_rule="booked_only")):
            yield Attempt(plan, solution, simulate_replication(view, plan, MeanSampler()).outcome.cost)


def _estimate_review_work(scenario: Scenario, days: int) -> float:
    """Estimate the row-days of one review. Solve time is superlinear in size, and each binary needs two solves."""
    catalog = Catalog(scenario)
    served = {(row.customer, row.item) for row in scenario.forecast_demand}
    served |= {(order.customer, order.item) for order in scenario.orders}
    point_count = len(catalog.offers) + len(catalog.routings) + len(served)
    horizon = Horizon(scenario, catalog)
    size = point_count * min(horizon.day_count, horizon.lead_time + LOOKAHEAD_DAYS)
    rows = (vars(row) for table in (scenario.offers, scenario.routings, scenario.lanes) for row in table)
    binary_count = days * sum(any(map(row.get, FIXED_COST_COLUMNS)) for row in rows)
    # The coefficients are approximate: they only rank scenarios by solve time.
    return 1_500 + WORK_PER_POINT_DAY * size * (1 + size / 10_000) * (0.5 + binary_count / 20)


def _compute_review_interval(scenario: Scenario) -> int:
    return min(7, 1 + int(_estimate_review_work(scenario, 1) * get_nominal_days(scenario) / MAX_DAILY_REVIEW_WORK))


def _format_gap_note(gap: float) -> str:
    if gap <= 1.5 * OPTIMALITY_GAP:  # the solver measures its own gap a little differently
        return "The plan is optimal for what is known on the first day."
    return (
        "This is the best plan that the search found within its work limit. A cheaper one may exist, "
        f"but for what is known on the first day it would save at most {gap:.2%} of the cost."
    )
