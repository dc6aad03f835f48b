"""Net requirements of one planning point: plan an order whenever projected stock falls below safety stock."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from supplylab.agent.planners.common.planning_point import PlanningPoint, ShortagePenalty, SupplyMode
from supplylab.agent.planners.common.sourcing import Sourcing
from supplylab.agent.planners.common.supply_option import SupplyOption
from supplylab.agent.planners.mrp.finite_loading import Schedule
from supplylab.inventory.lot_sizing import compute_economic_cycle
from supplylab.inventory.reorder_point import compute_exposure_days
from supplylab.inventory.safety_stock import (
    adjust_for_skew,
    compute_gamma_safety_factor,
    compute_safety_factor,
    compute_service_level,
)
from supplylab.utils.arrays import Floats, shift_series

MAX_SERVICE_LEVEL = 0.995  # where customers are served
MAX_UPSTREAM_SERVICE_LEVEL = 0.95  # where the next stage holds a buffer too
_TOLERANCE = 1e-7


class Netting:
    """The netting of `point`, which loads its planned orders into `schedule`."""

    def __init__(
        self, point: PlanningPoint, sourcing: Sourcing, schedule: Schedule, review_days: int, bucket_days: int
    ) -> None:
        """Every lot covers at least `bucket_days`. A stated safety stock replaces the computed one."""
        self._bucket_days = bucket_days
        self._point, self._sourcing, self._schedule, self._review_days = point, sourcing, schedule, review_days
        self._horizon = sourcing.network.horizon
        self._variance = point.variance.cumsum()
        self._requirements = point.requirements.tolist()
        self._stock_changes = (point.receipts - point.requirements).tolist()
        stated = sourcing.network.catalog.safety_stocks.get(point.site_item)
        safety_stock = self._compute_safety_stock() if stated is None else stated
        self._target = (safety_stock + point.early_shipments).tolist()
        self._resupply_day = 0
        self._shortfall: Floats | None = None  # cumulative; tracked only where long runs compete for a line
        if point in schedule.cycles.loads:
            self._shortfall = np.maximum.accumulate(self._target - np.cumsum(self._stock_changes))
            schedule.cycles.update_claims(point, self._shortfall)

    def iter_orders(self) -> Iterator[tuple[int, float]]:
        """Yield the day and urgency of each order before planning it, to interleave points that share resources."""
        point, level = self._point, 0.0
        loss_factors = self._sourcing.network.compute_loss_factors(point.site_item)
        max_backlog = (point.requirements - point.expiring).cumsum().tolist()
        changes = self._stock_changes
        if point.expired_quantity is not None:
            waste = _compute_waste(point.expired_quantity, point.requirements)
            changes = (point.receipts - waste - point.requirements).tolist()
        deferrable_day = self._find_first_deferrable_day()
        for day, target in enumerate(self._target):
            if loss_factors and day in loss_factors and level > 0:
                level *= loss_factors[day]
            level += changes[day]
            if level < target - _TOLERANCE:
                if day >= deferrable_day:
                    break
                yield day, level / (target + self._requirements[day] or 1)
                level += (planned := self._plan_order(day, level))
                if point.late_receipts or (planned and self._shortfall is not None):
                    self._record_run_output(planned, changes)
                point.has_shortage |= level < -_TOLERANCE
                level = max(level, -max_backlog[day])  # lost sales leave the backlog
        self._propagate_upstream()

    def _record_run_output(self, planned: float, changes: list[float]) -> None:
        """Add a run's late receipts to `changes`, and update the point's claim on line hours."""
        while self._point.late_receipts:
            day, quantity = self._point.late_receipts.pop()
            planned += quantity
            if day < len(changes):
                self._stock_changes[day] += quantity
                if changes is not self._stock_changes:
                    changes[day] += quantity
        if self._shortfall is not None:
            self._shortfall -= planned
            self._schedule.cycles.update_claims(self._point, self._shortfall)

    def _find_first_deferrable_day(self) -> float:
        """Return the first day whose orders can be left to a later review, as they use no shared resource."""
        options = self._point.options
        if not options or any(option.inputs or option.capacity_usages or option.total_fixed_cost for option in options):
            return math.inf
        return max(bisect_left(option.latest_start, self._review_days) for option in options)

    def _get_exposure_days(self, option: SupplyOption) -> int:
        """Return the days of demand that are still unknown when `option` starts."""
        notice_days = self._point.notice_days if self._point.notice_days < math.inf else 0
        return compute_exposure_days(option.lead_days, self._review_days, int(notice_days))

    def _compute_std_dev(self, option: SupplyOption) -> Floats:
        """Return, by day, the standard deviation of demand over the exposure days of `option`."""
        variance = self._variance - shift_series(self._variance, self._get_exposure_days(option))
        return np.asarray(np.sqrt(np.maximum(0, variance)))

    def _compute_safety_stock(self) -> Floats:
        """Return the safety stock by day, for the fill target or the critical ratio, capped by the shelf life."""
        point, option = self._point, self._point.regular_option
        if option is None or not (self._variance[-1] or option.lead_time.sd):
            return np.zeros(len(self._requirements))
        wait_days = max(1, (option.lead_time.mean + self._review_days) / 2)
        penalty = point.compute_penalty(wait_days, max(self._horizon.get_max_wait(), 1))
        max_level = MAX_SERVICE_LEVEL if point.has_customers else MAX_UPSTREAM_SERVICE_LEVEL
        factor = compute_safety_factor(compute_service_level(penalty, point.holding_cost * wait_days), 0.5, max_level)
        days = np.arange(len(self._requirements))
        total = point.requirements.cumsum()
        std_dev = self._compute_std_dev(option)
        if point.fill_target:
            rate = total[-1] / len(total)
            cycle_demand = max(self._review_days, self._compute_cycle_days(option)) * rate
            mean = max(self._get_exposure_days(option) * rate, rate)
            sigma = math.hypot(std_dev.max(), option.lead_time.sd * rate)
            allowed = (1 - point.fill_target) / (2 if option.inputs else 1)  # the other half is for its inputs
            factor = compute_gamma_safety_factor(allowed * cycle_demand / sigma, mean / sigma) if sigma and rate else 0
        else:
            variation = std_dev.max() * len(total) / (total[-1] * max(self._get_exposure_days(option), 1) or 1)
            factor = adjust_for_skew(factor, variation)
        lead_time_buffer = np.interp(days + factor * option.lead_time.sd, days, total) - total
        cap = np.interp(days + point.shelf_life, days, total) - total if point.shelf_life < len(days) else math.inf
        return np.asarray(np.minimum(np.hypot(factor * std_dev, lead_time_buffer), cap))

    def _compute_cycle_days(self, option: SupplyOption) -> float:
        """Return the days between economic lots, capped at the planning horizon."""
        daily_holding = self._point.holding_cost * self._point.requirements.mean()
        cycle_days = compute_economic_cycle(option.total_fixed_cost, daily_holding) if daily_holding else 0
        return min(cycle_days, len(self._requirements))

    def _plan_order(self, day: int, level: float) -> float:
        """Order from the cheapest option first, and from others only if waiting costs more.

        Return the planned units.
        """
        point, target, planned = self._point, self._target[day], 0.0
        extras = {option: self._compute_lot_extension(option, day, len(self._requirements)) for option in point.options}
        if point.regular_option and len(point.options) == 1:
            return self._fill_to_level(point.regular_option, day, level, target, extras[point.regular_option])
        costs = {option: self._compute_unit_cost(option, day, target - level + extras[option]) for option in extras}
        regular = min(filter(self._is_replenishable, point.options), key=costs.__getitem__, default=None)
        for option in sorted(point.options, key=costs.__getitem__):
            min_level, extra = target, extras[option]
            if regular is None:
                shortage_cost = point.compute_penalty(math.inf, self._horizon.get_max_wait(day))
                min_level = 0 if costs[option] - point.cost < shortage_cost else -math.inf
            elif costs[option] > costs[regular] + 1e-9:
                min_level, extra = self._compute_expedite_targets(option, regular, costs[regular], day, level + planned)
            planned += self._fill_to_level(option, day, level + planned, min_level, extra)
            if level + planned >= target - _TOLERANCE:
                break
        return planned

    def _fill_to_level(self, option: SupplyOption, day: int, level: float, min_level: float, extra: float) -> float:
        """Raise `level` to `min_level` by `option`, and return the increase.

        Inputs are expedited only for backorders.
        """
        planned = 0.0
        for mode, goal in ((SupplyMode.REGULAR, min_level), (SupplyMode.EXPEDITED, min(min_level, 0))):
            if (required := goal - level - planned) > _TOLERANCE:
                min_lot = min(self._compute_break_even_lot(option, level + planned), (required + extra) / 2)
                planned += self._schedule.load_quantity(option, day, required, extra, mode, min_lot)
                extra = 0
        return planned

    def _compute_break_even_lot(self, option: SupplyOption, level: float) -> float:
        """Return the smallest lot that justifies a fixed cost, if the order only replenishes safety stock."""
        if level < -_TOLERANCE or not option.total_fixed_cost:
            return 0
        return 4 * option.total_fixed_cost / self._penalty_until_review

    @cached_property
    def _penalty_until_review(self) -> float:
        return self._point.compute_penalty(self._review_days, self._horizon.get_max_wait()) or _TOLERANCE

    def _is_replenishable(self, option: SupplyOption) -> bool:
        points = self._sourcing.points
        return option is self._point.regular_option or all(points[source].regular_option for source, _ in option.inputs)

    def _compute_lot_extension(self, option: SupplyOption, day: int, end_day: int) -> float:
        """Return the later requirements to add to a lot while holding them costs less than another fixed cost."""
        point = self._point
        target = self._target
        changes = self._stock_changes
        fixed_cost = option.total_fixed_cost
        extra = holding = 0.0
        cycle = self._schedule.cycles.by_option.get(option)
        level, covered_until = target[day], day + (cycle.days if cycle else self._bucket_days)
        fresh_until = day + point.shelf_life + 1 - (option.lead_days if option.inputs else 0)
        for future_day in range(day + 1, min(end_day if fixed_cost else covered_until, end_day, fresh_until)):
            level += changes[future_day]
            if (increase := target[future_day] - level - extra) > 0.0:
                overflows = point.overflow_cost and target[day] + extra + increase > point.storage_limit
                daily_cost = point.holding_cost + point.overflow_cost if overflows else point.holding_cost
                holding += increase * (future_day - day) * daily_cost
                if holding > fixed_cost and future_day >= covered_until:
                    break
                extra += increase
        return extra

    def _compute_unit_cost(self, option: SupplyOption, day: int, quantity: float) -> float:
        """Return the cost per unit of a lot, including its fixed cost and the holding of any surplus from a minimum."""
        start_day = option.latest_start[day]
        price = option.unit_cost if start_day < 0 else float(option.price[start_day])
        cost = self._sourcing.compute_unit_cost(option) + (price - option.unit_cost) / option.yield_rate
        lot = option.compute_net_quantity(max(option.compute_gross_quantity(quantity), option.min_quantity))
        future_demand = self._requirements[day : day + self._point.shelf_life + 1]
        used = min(lot, max(quantity, sum(future_demand))) if lot > quantity + 1 else quantity
        surplus_unit_days = (lot - used) * (self._horizon.day_count - day)
        surplus_unit_days += (used - quantity) * (len(self._requirements) - day) / 4
        surplus_cost = (lot - used) * max(0, cost - self._point.cost)
        fixed_cost = option.total_fixed_cost - min(option.min_charge, lot * price)
        return cost + (fixed_cost + surplus_unit_days * self._point.holding_cost + surplus_cost) / used

    def _compute_expedite_targets(
        self, option: SupplyOption, regular: SupplyOption, regular_cost: float, day: int, level: float
    ) -> tuple[float, float]:
        """Return the stock level for the costlier `option`, and the lot extension until `regular` can deliver."""
        if option.latest_start[day] < 0:
            return -math.inf, 0
        self._resupply_day = max(self._resupply_day, day + 1)
        day_count = len(self._requirements)
        while self._resupply_day < day_count and not self._schedule.can_deliver(regular, self._resupply_day):
            self._resupply_day += 1
        wait_days = self._resupply_day - day if self._resupply_day < day_count else math.inf
        extra = self._compute_lot_extension(option, day, self._resupply_day)
        quantity = max(-level, option.pack_size, self._requirements[day]) + extra
        premium = self._compute_unit_cost(option, day, quantity) - regular_cost
        penalty = self._point.compute_penalty(wait_days, self._horizon.get_max_wait(day))
        if premium >= penalty:
            return -math.inf, 0
        if premium <= 0:
            return self._target[day], extra
        factor = compute_safety_factor(1 - premium / penalty, 0.5, MAX_SERVICE_LEVEL)
        return min(self._target[day], factor * float(self._compute_std_dev(option)[day])), extra

    def _propagate_upstream(self) -> None:
        point = self._point
        for option in point.options:
            lead_days, is_regular = option.lead_days, option is point.regular_option
            input_penalties = {  # by quantity per unit
                n: {ShortagePenalty(late / n, margin / n, limit) for late, margin, limit in point.penalties}
                for n in {quantity_per for _, quantity_per in option.inputs}
            }
            variance = point.variance[lead_days:] if is_regular and self._variance[-1] else point.variance[:0]
            target = 1 - (1 - point.fill_target) / 2 / max(len(option.inputs), 1) if point.fill_target else 0
            for site_item, quantity_per in option.inputs:
                source = self._sourcing.points[site_item]
                source.penalties = _select_dominant_penalties(source.penalties | input_penalties[quantity_per])
                source.fill_target = max(source.fill_target, target if is_regular else 0)
                if variance.size:
                    source.variance[: variance.size] += variance if quantity_per == 1 else variance * quantity_per**2
                    source.notice_days = min(source.notice_days, max(0, point.notice_days - lead_days))


def _compute_waste(expired: Floats, requirements: Floats) -> Floats:
    """Return the units that expire unused at the start of each day, if the oldest stock is issued first."""
    used_before = np.cumsum(requirements) - requirements
    return np.diff(np.maximum.accumulate(np.maximum(expired - used_before, 0)), prepend=0)


def _select_dominant_penalties(penalties: set[ShortagePenalty]) -> set[ShortagePenalty]:
    """Keep the highest and the least tolerant of `penalties`, to bound the set at a widely used component."""
    if len(penalties) <= 1:
        return penalties
    return {max(penalties), max(penalties, key=lambda penalty: (-penalty.backorder_limit_days, penalty))}
