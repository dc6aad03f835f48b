"""Reorder rules tuned by simulation."""

import math
from collections.abc import Sequence
from statistics import fmean

from supplylab.agent.plan import Plan
from supplylab.agent.planners.common.demand_forecast import build_corrected_view, forecast_orders, is_uncertain
from supplylab.agent.planners.common.demand_profile import DemandProfile
from supplylab.agent.planners.common.horizon import Horizon
from supplylab.agent.planners.common.requirements import list_requirements
from supplylab.agent.planners.common.supply_network import SupplyNetwork
from supplylab.agent.planners.tuned.policies import ReorderPolicy, build_analytic_policies
from supplylab.agent.planners.tuned.search import Rules, build_rules, optimize_policies
from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.scenario import Scenario
from supplylab.sim.parallel.replication_count import count_row_days
from supplylab.sim.random_streams import RandomSampler
from supplylab.sim.scores import Outcome
from supplylab.sim.world import World

WORK_BUDGET = 4_000_000  # simulated row-days: about ten seconds
MAX_DRY_RUN_DAYS = 2_000
MIN_DRY_RUNS, MAX_DRY_RUNS = 8, 40  # per trial
MIN_TRIALS = 40  # takes priority over `MIN_DRY_RUNS` if the budget cannot cover both
TRIALS_PER_LEVEL = 25
REVIEW_DAYS = 28  # between checks for a change in demand
DRIFT_THRESHOLD = 0.15  # the relative change in demand above which levels are scaled


class Tuned:
    """Tune reorder rules once, then scale their levels if the forecast or order history shows that demand changed."""

    is_first_plan_reusable = True

    def __init__(self, budget: float | None = None, ongoing_days: int = 0) -> None:
        """`budget` limits the row-days simulated. Each dry run of an ongoing scenario lasts at least `ongoing_days`."""
        self._ongoing_days = ongoing_days
        self._budget = budget or WORK_BUDGET
        self._first_day = 0
        self._policies: list[ReorderPolicy] = []
        self._rules: Rules | None = None

    def estimate_work(self, scenario: Scenario) -> float:
        """Return the work of a run of `scenario` after tuning, as a multiple of simulating it."""
        return 2

    def plan(self, view: Scenario) -> Plan:
        """Return reorder rules for `view`: tuned on the first call, and scaled on later calls."""
        note = ""
        if self._rules is None:
            self._first_day = view.today
            note = self._tune_rules(view)
        elif self._policies:
            rates = {_get_site_item(policy): policy.rate for policy in _compute_initial_policies(view)}
            scaled = []
            for policy in self._policies:
                factor = rates.get(_get_site_item(policy), 0) / policy.rate if policy.rate else 1
                scaled.append(policy.scale_levels(factor) if abs(factor - 1) > DRIFT_THRESHOLD else policy)
            self._rules = build_rules(scaled)
        # The review interval doubles while the forecast is constant.
        review_days = max(REVIEW_DAYS, view.today - self._first_day) if is_steady(view) else REVIEW_DAYS
        has_review = view.is_ongoing or view.today + review_days + REVIEW_DAYS < view.days
        review_day = view.today + review_days if has_review else None
        return Plan(rules=self._rules or (), review_day=review_day, replan_on=(), note=note)

    def _tune_rules(self, view: Scenario) -> str:
        initial = _compute_initial_policies(view)
        max_trials = TRIALS_PER_LEVEL * max(2, sum(len(policy.step_sizes) for policy in initial))
        catalog = Catalog(view)
        horizon = Horizon(view, catalog)
        day_count = max(self._ongoing_days, horizon.dry_run_days) if horizon.is_ongoing else horizon.dry_run_days
        dry_run_view = build_corrected_view(view, view.today + min(day_count, MAX_DRY_RUN_DAYS))
        max_dry_runs = int(self._budget / count_row_days(dry_run_view))
        is_stochastic = is_uncertain(dry_run_view)
        min_count = min(MIN_DRY_RUNS, max_dry_runs // MIN_TRIALS)
        dry_run_count = max(min_count, min(MAX_DRY_RUNS, max_dry_runs // max_trials), 1) if is_stochastic else 1

        def compute_cost(rules: Rules) -> float:
            return fmean(outcome.cost for outcome in _simulate_rules(dry_run_view, range(dry_run_count), rules))

        tuned = optimize_policies(initial, compute_cost, min(max_trials, max_dry_runs // dry_run_count))

        holdout = range(dry_run_count, 3 * dry_run_count if is_stochastic else 2)
        candidates = {build_rules(tuned): tuned, build_rules(initial): initial, view.rules: []}
        outcomes = {rules: _simulate_rules(dry_run_view, holdout, rules) for rules in candidates}
        if any(catalog.safety_stocks.values()):  # the current rules may not hold the stated safety stock
            candidates = {build_rules(tuned): tuned, build_rules(initial): initial}
        self._rules = min(candidates, key=lambda rules: fmean(outcome.cost for outcome in outcomes[rules]))
        self._policies = candidates[self._rules]
        before, after = (_format_outcomes(outcomes[rules]) for rules in (view.rules, self._rules))
        if self._rules == view.rules:
            return f"No rules that were tried improve on the current rules, which give {before} in simulation."
        return f"In independent simulations, the current rules give {before}, and the tuned rules give {after}."


def is_steady(view: Scenario) -> bool:
    """Return whether the forecast of `view` is constant from today to the end."""
    rows = view.forecast_demand
    end = math.inf if view.is_ongoing else view.days
    return bool(rows) and all(row.start <= view.today and row.end >= end for row in rows)


def _compute_initial_policies(view: Scenario) -> list[ReorderPolicy]:
    """Return analytic policies for the demand over the days that an order placed today affects."""
    catalog = Catalog(view)
    horizon = Horizon(view, catalog)
    network = SupplyNetwork(view, catalog, horizon, 2 * horizon.lead_time + 2 * REVIEW_DAYS)
    forecasts = forecast_orders(view, network.timeline, len(network.days))
    requirements = () if forecasts else list_requirements(network)
    return build_analytic_policies(DemandProfile(network, forecasts, requirements, net_of_stock=False))


def _get_site_item(policy: ReorderPolicy) -> tuple[str, str]:
    return policy.regular_source["site"], policy.regular_source["item"]


def _simulate_rules(view: Scenario, replications: range, rules: Rules) -> list[Outcome]:
    scenario = view.model_copy(update={"rules": rules, "shipping_rule": "priority"})
    return [World(scenario, RandomSampler(0, index, is_dry_run=True)).run_simulation() for index in replications]


def _format_outcomes(outcomes: Sequence[Outcome]) -> str:
    rates = [outcome.fill_rate for outcome in outcomes if outcome.fill_rate is not None]
    service = f" and a fill rate of {fmean(rates):.1%}" if rates else ""
    return f"a cost of {fmean(outcome.cost for outcome in outcomes):,.0f}{service}"
