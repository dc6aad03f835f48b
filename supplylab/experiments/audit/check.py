"""Checks of the data in a scenario: the value of its opening stock, and likely errors."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

from supplylab.scenarios import Scenario
from supplylab.scenarios.costs import compute_standard_costs
from supplylab.scenarios.resolution import ResolvedScenario
from supplylab.scenarios.sheets.sheet import normalize_name
from supplylab.utils.grouping import group_by


@dataclass(frozen=True)
class OpeningStock:
    """Values at standard cost, and why an ERP system's figure may differ."""

    on_hand: float
    on_order: float
    ignored_cost_count: int  # items whose `cost` is ignored, because they have an offer or a routing
    on_hand_at_item_cost: float  # with those costs in place of the standard costs


@dataclass(frozen=True)
class RowCounts:
    """Counts of the rows whose dates are outside the run."""

    overdue_orders: int
    overdue_inbound: int
    expired_stock: int
    unscored_orders: int  # placed or due after the last day


def compute_opening_stock(resolved: ResolvedScenario) -> OpeningStock:
    """Value the `stock` and `inbound` rows."""
    scenario, costs = resolved.scenario, compute_standard_costs(resolved.catalog)
    on_hand, on_order = (sum(r.quantity * costs[r.item] for r in rows) for rows in (scenario.stock, scenario.inbound))
    supplied = {row.item for row in scenario.offers} | {row.item for row in scenario.routings}
    ignored = {row.id: row.cost for row in scenario.items if row.cost and row.id in supplied}
    at_item_cost = sum(row.quantity * ignored.get(row.item, costs[row.item]) for row in scenario.stock)
    return OpeningStock(on_hand, on_order, len(ignored), at_item_cost)


def count_rows_outside_run(scenario: Scenario) -> RowCounts:
    """Count the rows that are dated before the first day or after the last."""
    return RowCounts(
        overdue_orders=sum(row.due_day < scenario.today and row.quantity > row.shipped for row in scenario.orders),
        overdue_inbound=sum(row.day < scenario.today for row in scenario.inbound),
        expired_stock=sum(row.expires is not None and row.expires < scenario.today for row in scenario.stock),
        unscored_orders=sum(max(row.due_day, row.placed_day) >= scenario.days for row in scenario.orders),
    )


def find_similar_ids(ids: Iterable[str]) -> list[list[str]]:
    """Group the `ids` that differ only in spelling. Ids are exact: `Leeds` is not `LEEDS`, and `0417` is not `417`."""
    groups = group_by(sorted(ids), lambda name: normalize_name(unicodedata.normalize("NFKC", name)).lstrip("0"))
    return [group for group in groups.values() if len(group) > 1]


def find_dominated_modes(scenario: Scenario) -> dict[tuple[str, str], list[str]]:
    """Return, by origin and destination, the modes that compete with a free and instant standard lane.

    `import` drafts such lanes, and a row with another mode does not replace one.
    """
    return {
        route: modes
        for route, lanes in group_by(scenario.lanes, attrgetter("origin", "destination")).items()
        if any(lane.model_fields_set == {"origin", "destination"} for lane in lanes)
        and (modes := list(dict.fromkeys(lane.mode for lane in lanes if lane.mode != "standard")))
    }
