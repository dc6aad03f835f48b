"""The parameters of a stock point's reorder rules, and their analytic initial values."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from supplylab.agent.planners.common.demand_profile import DemandProfile
from supplylab.agent.planners.common.supply_option import SupplyOption
from supplylab.inventory.lot_sizing import compute_eoq
from supplylab.inventory.reorder_point import compute_exposure_days, compute_reorder_point
from supplylab.inventory.safety_stock import compute_safety_factor, compute_service_level
from supplylab.scenarios.catalog import SiteItem
from supplylab.scenarios.tables import Lane, Rule

MIN_SERVICE_LEVEL, MAX_SERVICE_LEVEL = 0.3, 0.995
MIN_LOT_DAYS = 1.5  # days of demand; a smaller lot would be ordered daily anyway
NONBINDING_CAP_DAYS = 4  # days of demand beyond a lot, at which an order cap rarely binds


@dataclass(frozen=True)
class ReorderPolicy:
    """The tunable reorder rules of one stock point.

    `levels` holds `reorder` and `lot`, and optionally `cap` and `expedite`. `step_sizes` holds the initial search step
    of each tunable level.
    """

    regular_source: Mapping[str, Any]  # the `Rule` columns that identify the source
    expedited_source: Mapping[str, Any]
    rate: float
    tier: object  # policies of one tier are first moved together
    is_discrete: bool
    has_fixed_lots: bool
    levels: Mapping[str, float] = field(default_factory=dict)
    step_sizes: Mapping[str, float] = field(default_factory=dict)
    safety_stock: float = 0  # as stated
    exposure_days: float = 0  # of demand that the reorder point must cover on top of the safety stock

    def shift_level(self, name: str, step_count: float) -> ReorderPolicy:
        """Move level `name` by `step_count` steps.

        A larger lot lowers the reorder point, as stock is low less often.
        """
        change = {name: step_count * self.step_sizes[name]}
        if name == "lot":
            change["reorder"] = -0.2 * change[name]
        levels = {key: level + change.get(key, 0) for key, level in self.levels.items()}
        return replace(self, levels=levels | {"lot": max(0, levels["lot"])})

    def scale_levels(self, factor: float) -> ReorderPolicy:
        """Return the policy for demand that is `factor` times as high."""
        levels = {name: level * (math.sqrt(factor) if name == "lot" else factor) for name, level in self.levels.items()}
        return replace(self, levels=levels, rate=self.rate * factor)

    def iter_rules(self) -> Iterator[Rule]:
        """Yield the rules. The expedited rule comes first, so that the regular rule counts its orders."""
        levels = {name: round(value, None if self.is_discrete else 2) for name, value in self.levels.items()}
        if self.safety_stock:
            min_level = math.ceil(compute_reorder_point(self.rate, self.exposure_days, self.safety_stock) - 1e-9)
            levels["reorder"] = max(levels["reorder"], min_level)
        if levels.get("expedite", -1) >= 0:
            yield Rule(**self.expedited_source, order_up_to=levels["expedite"])
        is_capped = "cap" in levels and 0 < levels["cap"] < levels["lot"] + NONBINDING_CAP_DAYS * self.rate
        columns = {**self.regular_source, "reorder_point": levels["reorder"]}
        columns["max_order"] = levels["cap"] if is_capped else None
        if self.has_fixed_lots and levels["lot"]:
            yield Rule(**columns, quantity=levels["lot"])
        else:
            yield Rule(**columns, order_up_to=levels["reorder"] + levels["lot"])


def build_analytic_policies(profile: DemandProfile) -> list[ReorderPolicy]:
    """Return policies with economic lots, and newsvendor safety stock for each point's share of the variance."""
    fixed_lot_keys = {(rule.site, rule.item) for rule in profile.network.view.rules if rule.quantity}
    site_items = (point.site_item for point in reversed(profile.sourcing.upstream_first) if point.regular_option)
    return [_build_policy(profile, key, key in fixed_lot_keys) for key in site_items if key in profile.demand]


def _build_policy(profile: DemandProfile, site_item: SiteItem, has_fixed_lots: bool) -> ReorderPolicy:
    point, demand = profile.sourcing.points[site_item], profile.demand[site_item]
    option = point.regular_option
    assert option
    lead_days = option.lead_days
    rate = demand.rate if demand.variance else 0
    holding_cost = max(point.holding_cost, 1e-9)
    lot = min(compute_eoq(option.total_fixed_cost, rate, holding_cost), rate * len(demand.mean) / 2)
    lot = max(lot, option.min_quantity) if max(lot, option.min_quantity) > MIN_LOT_DAYS * rate else 0
    notice_days = min((days for downstream_days, days in demand.variance if not downstream_days), default=0)

    def compute_level(source: SupplyOption, days: int, shortage_cost: float) -> tuple[float, float]:
        demand_std_dev = demand.compute_active_mean(demand.compute_buffer_std_dev(days, 1))
        std_dev = math.hypot(demand_std_dev, rate * source.lead_time.sd)
        holding_days = max(1, lot / max(rate, 1e-9) / 2)
        service_level = compute_service_level(shortage_cost, holding_cost * holding_days)
        safety_stock = compute_safety_factor(service_level, MIN_SERVICE_LEVEL, MAX_SERVICE_LEVEL) * std_dev
        first_step = max(std_dev, rate / 2, option.pack_size)
        return compute_reorder_point(rate, compute_exposure_days(days, 1, notice_days), safety_stock), first_step

    penalty = demand.compute_daily_penalty(lead_days + 1)
    expedited = profile.find_expedited_option(option, 1) if rate else None
    levels = {"lot": lot}
    step_sizes = {"lot": max(lot / 3, option.pack_size)} if lot else {}
    if expedited:
        levels["expedite"], step_sizes["expedite"] = compute_level(expedited, expedited.lead_days, penalty)
        penalty = min(penalty, 2 * profile.compute_premium(expedited) / (lead_days - expedited.lead_days))
    levels["reorder"], step_sizes["reorder"] = compute_level(option, lead_days, penalty)
    if not rate:
        levels["reorder"] = 0
    has_lost_sales = demand.penalties[1] < 2 * demand.penalties[0] or demand.penalties[-1] == demand.penalties[-2]
    # With lost sales or an expedited source, smoother orders are cheaper.
    if rate and not lot and lead_days and (expedited or has_lost_sales):
        step_sizes["cap"] = max(demand.compute_active_mean(demand.compute_buffer_std_dev(0, 1)), option.pack_size)
        levels["cap"] = rate + step_sizes["cap"]
    has_fixed_lots |= lot > 0 and option.pack_size > lot / 2
    if lot:  # the expected undershoot of the reorder point is half a day's demand
        levels["reorder"] -= rate / 2
        if not has_fixed_lots and not option.min_quantity:
            levels["lot"] -= rate / 2
    return ReorderPolicy(
        regular_source=_get_source_columns(option),
        expedited_source=_get_source_columns(expedited) | {"horizon": expedited.lead_days} if expedited else {},
        rate=rate,
        tier=(type(option.row), min((downstream_days for downstream_days, _ in demand.variance), default=0) > 0),
        is_discrete=option.is_discrete,
        has_fixed_lots=has_fixed_lots,
        levels=levels,
        step_sizes=step_sizes,
        safety_stock=profile.network.catalog.safety_stocks.get(site_item, 0),
        exposure_days=compute_exposure_days(lead_days, 1, notice_days),
    )


def _get_source_columns(option: SupplyOption) -> dict[str, Any]:
    row, columns = option.row, {"site": option.site_item[0], "item": option.item}
    if isinstance(row, Lane):
        return columns | {"source": row.origin, "mode": row.mode}
    return columns | {"source": row.resource_id}
