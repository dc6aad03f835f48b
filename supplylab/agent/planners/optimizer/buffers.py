"""The value of safety stock, in tiers. The solver trades it against holding cost, and consumes it in a disruption.

The daily value of a unit is the cost that it would avoid times the probability that it is needed. The weights were
fitted on `benchmarks/quarters.py`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from supplylab.agent.planners.common.demand_profile import SHORTAGE_DURATIONS, DemandProfile, PointDemand
from supplylab.agent.planners.common.supply_option import SupplyOption
from supplylab.agent.planners.optimizer.flows import BufferTiers
from supplylab.inventory.safety_stock import compute_stockout_probability
from supplylab.scenarios.catalog import SiteItem
from supplylab.scenarios.tables import TARGET_KINDS, Event, Offer
from supplylab.sim.events import Risk, list_open_risks
from supplylab.utils.arrays import Floats

TIER_STD_DEVS = np.array([0.6, 1.2, 1.9, 2.7, 3.6, 4.8])  # upper edges of the variability tiers
DISRUPTION_TIER_FRACTIONS = np.array([0.3, 0.6, 0.8, 1])  # upper edges of the disruption tiers, relative to the last
STD_DEV_WEIGHT, EARLY_WEIGHT = 1.1, 1.2
RISK_WEIGHT = 0.3  # downstream stock and replanning mitigate a disruption
SAFETY_STOCK_WEIGHT = 0.5  # of the daily shortage penalty, so that customers are served from safety stock
MIN_TIER_VALUE_FRACTION = 0.2  # of the holding cost


class ShortageRisk(NamedTuple):
    """A possible shortfall, by day: its mean `size`, its `std_dev`, and its `cost` per unit and day."""

    size: Floats
    std_dev: Floats
    cost: Floats

    def compute_marginal_value(self, levels: Floats) -> Floats:
        """Return the value of one more unit at each of `levels`, which has one row per day."""
        return self.cost[:, None] * compute_stockout_probability(levels, self.size[:, None], self.std_dev[:, None])


class Buffers:
    """The safety stock tiers of the points in `profile`, for a review interval of `review_days`."""

    def __init__(self, profile: DemandProfile, review_days: int) -> None:
        self._profile, self._review_days = profile, review_days
        self._days = np.arange(len(profile.network.days))
        self._risks = list_open_risks(profile.network.view)

    def compute_tiers(self, site_item: SiteItem) -> BufferTiers:
        """Return the tiers of `site_item`: its stated safety stock, then tiers for variability and for disruptions."""
        point, demand = self._profile.sourcing.points[site_item], self._profile.demand[site_item]
        if (regular := point.regular_option) is None:
            return []
        variability = list(self._iter_variability_risks(regular, demand))
        disruptions = [gap for risk in self._risks for gap in self._iter_disruption_risks(risk, regular, demand)]
        inner_edges = np.max([r.size[:, None] + r.std_dev[:, None] * TIER_STD_DEVS for r in variability], axis=0)
        outer_edge = np.max([inner_edges[:, -1], *(gap.size + gap.std_dev for gap in disruptions)], axis=0)
        outer_edges = inner_edges[:, -1:] + (outer_edge - inner_edges[:, -1])[:, None] * DISRUPTION_TIER_FRACTIONS
        edges = np.hstack([0 * inner_edges[:, :1], inner_edges, outer_edges])
        edges = edges.clip(self._profile.network.catalog.safety_stocks.get(site_item, 0))
        midpoints = (edges[:, 1:] + edges[:, :-1]) / 2
        values = np.sum([shortage.compute_marginal_value(midpoints) for shortage in variability + disruptions], axis=0)
        tiers = zip(np.diff(edges).T, values.T, strict=True)
        min_value = MIN_TIER_VALUE_FRACTION * point.holding_cost
        derived = [(size, value) for size, value in tiers if size[value > min_value].any()]
        return self.get_safety_stock_tiers(site_item) + derived

    def get_safety_stock_tiers(self, site_item: SiteItem) -> BufferTiers:
        """Return the stated safety stock as a tier whose value justifies replenishing it, but not delaying an order."""
        point, demand = self._profile.sourcing.points[site_item], self._profile.demand[site_item]
        quantity = self._profile.network.catalog.safety_stocks.get(site_item)
        if not (quantity and (option := point.regular_option)):
            return []
        penalty = demand.compute_daily_penalty(option.lead_days + self._review_days)
        penalty = penalty or self._profile.sourcing.compute_unit_cost(option) + option.total_fixed_cost + 1
        # Until the regular source can deliver, a shortfall is no reason to pay for a faster one.
        values = point.holding_cost + SAFETY_STOCK_WEIGHT * penalty * (self._days >= option.lead_days)
        return [(np.full(len(self._days), quantity), values)]

    def _iter_variability_risks(self, regular: SupplyOption, demand: PointDemand) -> Iterator[ShortageRisk]:
        """Yield the demand risks. Demand that only the expedited option covers costs its premium; the rest is short."""
        profile, review_days, days = self._profile, self._review_days, self._days
        expedited = profile.find_expedited_option(regular, review_days) or regular
        for option in dict.fromkeys([expedited, regular]):
            demand_std_dev = demand.compute_buffer_std_dev(option.lead_days, review_days)
            std_dev = np.hypot(demand_std_dev, demand.sum_next_days(2 * option.lead_time.sd) / 2) * STD_DEV_WEIGHT
            early = demand.early_shipments * np.minimum(days, option.lead_days + review_days - 1) * EARLY_WEIGHT
            cost = demand.compute_daily_penalty(option.lead_days + review_days)
            if option is not expedited:
                days_saved = option.lead_days - expedited.lead_days
                cost = min(cost, profile.compute_premium(expedited) / max(1, days_saved / 2))
            yield ShortageRisk(early, std_dev, np.where((days >= option.lead_days) | (option is expedited), cost, 0))

    def _iter_disruption_risks(self, risk: Risk, regular: SupplyOption, demand: PointDemand) -> Iterator[ShortageRisk]:
        """Yield the supply gap from `risk`. An alternative option fills part of it at a premium; the rest is short."""
        profile, row = self._profile, risk.row
        day_count = len(self._days)
        days, fraction = self._estimate_supply_gap(row, regular)
        if days <= 0 or fraction <= 0:
            return
        # End-of-day stock covers the next day's impact. A delay has its impact when the first late order was due.
        lag = regular.lead_days if row.effect == "delay" else 0
        impact_days = (risk.starts - profile.network.view.today + lag).clip(0).astype(int)
        impact_counts = np.bincount(impact_days, minlength=day_count + 1)[1 : day_count + 1]
        probability = impact_counts * risk.probability / len(impact_days) * RISK_WEIGHT
        shortfall = gap = demand.sum_next_days(days) * fraction
        std_dev = row.days.sd / days if row.days and row.effect != "delay" else 0
        options = profile.sourcing.points[regular.site_item].options
        others = (option for option in options if option is not regular and not self._is_affected(row, option))
        if other := min(others, key=profile.compute_premium, default=None):
            wait_days = min(days, max(0, other.lead_days - row.notice))
            uncovered = gap - _get_daily_capacity(other) * (days - wait_days)
            shortfall = np.maximum(demand.sum_next_days(wait_days) * fraction, uncovered)
            yield ShortageRisk(gap, gap * std_dev, probability * profile.compute_premium(other))
        penalty = demand.penalties[min(len(SHORTAGE_DURATIONS) - 1, int(days / 2))]
        yield ShortageRisk(shortfall, shortfall * std_dev, probability * penalty)

    def _estimate_supply_gap(self, risk: Event, regular: SupplyOption) -> tuple[float, float]:
        """Return the days and the fraction of demand that `risk` leaves without supply, given its notice."""
        value = risk.value or 0
        days = risk.days.mean if risk.days else self._profile.network.horizon.day_count
        if risk.effect == "demand":
            rows = (forecast for forecast, route, _ in self._profile.forecasts if route.origin == regular.site_item)
            is_targeted = any(risk.target in (row.customer, row.item) and risk.item in (None, row.item) for row in rows)
            return min(days, regular.lead_days + self._review_days - risk.notice), value - 1 if is_targeted else 0
        if not self._is_affected(risk, regular):
            return 0, 0
        if risk.effect == "delay":  # with any notice, more can be ordered before it begins
            return min(days, value), 0 if risk.notice and not regular.capacity else 1
        if risk.notice > regular.lead_days + (days if regular.capacity else 0):
            return 0, 0
        if risk.effect == "capacity" and regular.capacity:
            return days, 1 - value / max(self._compute_utilization(regular), 1e-9)
        return days, 1 if risk.effect == "closed" else 0

    def _is_affected(self, risk: Event, option: SupplyOption) -> bool:
        row, catalog = option.row, self._profile.network.catalog
        names = {row.resource_kind: row.resource_id, "site": catalog.get_origin_site(row)}
        is_targeted = any(names.get(kind) == risk.target for kind in TARGET_KINDS[risk.effect])
        return is_targeted and risk.item in (None, catalog.get_product(option.item))

    def _compute_utilization(self, option: SupplyOption) -> float:
        """Return the fraction of the capacity of `option` that regular supply uses."""
        options = (point.regular_option for point in self._profile.sourcing.points.values() if point.regular_option)
        used = sum(self._profile.demand[o.site_item].rate * o.usage for o in options if o.capacity is option.capacity)
        return used / (_get_daily_capacity(option) * option.usage or 1)


def _get_daily_capacity(option: SupplyOption) -> float:
    """Return the capacity of `option` in units per day."""
    if not (option.capacity and option.usage):
        return 1e15  # not infinite, as it may be multiplied by 0
    return float(option.capacity.limits.max()) / option.usage / (7 if isinstance(option.row, Offer) else 1)
