"""Material requirements planning: net demand through every level and site, within finite capacity."""

import heapq

from supplylab.agent.plan import Plan, Step
from supplylab.agent.planners.common.demand_forecast import forecast_orders
from supplylab.agent.planners.common.horizon import NOMINAL_DAYS, Horizon, get_nominal_days
from supplylab.agent.planners.common.sourcing import Sourcing
from supplylab.agent.planners.common.supply_network import FIXED_COST_COLUMNS, SupplyNetwork, assign_step_ids
from supplylab.agent.planners.mrp.allocation import iter_allocated_levels
from supplylab.agent.planners.mrp.deliveries import DeliveryPlanner
from supplylab.agent.planners.mrp.finite_loading import Schedule
from supplylab.agent.planners.mrp.netting import Netting
from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables import Order
from supplylab.utils.gc_control import pause_gc

LOOKAHEAD_DAYS = 42  # beyond the lead times, for lot sizing and for building ahead of tight capacity
MAX_HORIZON_DAYS = 730
MAX_DAILY_REVIEW_WORK = 2_000  # supply rows times days, up to which the review is daily
MAX_DAILY_LOTS_WORK = 100_000  # supply rows times days, up to which a lot may cover less than a review interval
_EARLY_START_COLUMNS = *FIXED_COST_COLUMNS, "weekly_capacity", "hours_per_unit", "capacity", "max_weight"


class Mrp:
    """Replan at each review and replan trigger, and release only what must start before the next review."""

    def estimate_work(self, scenario: Scenario) -> float:
        """Return the work of a run of `scenario`, as a multiple of simulating it."""
        return 1000 / _compute_review_interval(scenario)

    @pause_gc()
    def plan(self, view: Scenario) -> Plan:
        """Return the order releases and shipment bookings for `view`, up to the next review."""
        review_days, catalog = _compute_review_interval(view), Catalog(view)
        orders = [order for order in view.orders if order.quantity > order.shipped]
        horizon = Horizon(view, catalog)
        network = SupplyNetwork(view, catalog, horizon, _count_planned_days(view, horizon, orders, review_days))
        forecasts = forecast_orders(view, network.timeline, len(network.days))
        pairs = [*((order.customer, order.item) for order in orders), *((row.customer, row.item) for row in forecasts)]
        sourcing = Sourcing(network, [*network.list_origins(pairs), *catalog.safety_stocks])

        deliveries = DeliveryPlanner(sourcing)
        for forecast in forecasts:
            deliveries.add_forecast(forecast)
        deliveries.plan_orders(orders)
        schedule = _net_requirements(sourcing, review_days)

        is_small = _count_supply_row_days(view) <= 20 * MAX_DAILY_REVIEW_WORK
        return Plan(
            steps=_build_release_steps(schedule, deliveries, view.today, review_days),
            review_day=view.today + review_days,
            replan_on=("events", "orders", "failures") if is_small else ("events",),
        )


def _count_planned_days(view: Scenario, horizon: Horizon, orders: list[Order], review_days: int) -> int:
    """Return the days to plan: beyond the lead times and the next review, and up to the last open order."""
    lookahead_days = min(_get_lookahead_days(view), LOOKAHEAD_DAYS // 2 if _is_large(view) else LOOKAHEAD_DAYS)
    days_until_due = (order.due_day - view.today + 1 for order in orders)
    day_count = max([horizon.lead_time + review_days + lookahead_days, *days_until_due])
    return min(day_count, MAX_HORIZON_DAYS)


def _net_requirements(sourcing: Sourcing, review_days: int) -> Schedule:
    """Net level by level, from the customers upstream. Within a level, orders are planned by urgency."""
    is_large = _is_large(sourcing.network.view)
    bucket_days = review_days if is_large else 1
    schedule = Schedule(sourcing, review_days if is_large else len(sourcing.network.days), bucket_days)
    for level in iter_allocated_levels(sourcing):
        iterators = []
        for point in level:
            sourcing.component_hours.release_hours(point)
            iterators.append(Netting(point, sourcing, schedule, review_days, bucket_days).iter_orders())
        for _ in heapq.merge(*iterators):
            pass
        schedule.close_level()
    return schedule


def _build_release_steps(schedule: Schedule, deliveries: DeliveryPlanner, today: int, end_day: int) -> tuple[Step, ...]:
    """Return the steps that start before `end_day`, counted from `today`, and the shipments to book."""
    starts = sorted(schedule.starts.items(), key=lambda start: bool(start[0][0].regular_option))  # regular hours first
    steps = [option.build_step(today, day, quantity) for (option, day), quantity in starts if day < end_day]
    steps += [row.option.build_step(today, row.day, row.quantity, row.order) for row in deliveries.list_bookings()]
    return assign_step_ids(steps)


def _get_lookahead_days(view: Scenario) -> int:
    """Return the days beyond the lead times. Without fixed costs, capacities or events, nothing starts early."""
    tables = view.offers, view.routings, view.lanes
    has_constraints = any(vars(row).get(name) for table in tables for row in table for name in _EARLY_START_COLUMNS)
    return LOOKAHEAD_DAYS if view.events or has_constraints else 7


def _count_supply_row_days(scenario: Scenario, ongoing_days: int = NOMINAL_DAYS) -> int:
    days = get_nominal_days(scenario, ongoing_days)
    return (len(scenario.offers) + len(scenario.routings) + len(scenario.lanes) + 4) * days


def _is_large(scenario: Scenario) -> bool:
    """Daily lots take several times as long to plan, so an ongoing scenario must afford them for a year."""
    return _count_supply_row_days(scenario, 365) > MAX_DAILY_LOTS_WORK


def _compute_review_interval(scenario: Scenario) -> int:
    """Return the days between reviews, from 1 to 7. It is under 7 only for small scenarios with uncertainty."""
    if not (scenario.forecast_demand or any(row.lead_time.sd for row in scenario.offers)):
        return 7
    return min(7, 1 + _count_supply_row_days(scenario) // MAX_DAILY_REVIEW_WORK)
