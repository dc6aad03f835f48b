"""Planning horizons. In an ongoing scenario they do not depend on `days`, so neither does a plan."""

import math
from collections import defaultdict
from collections.abc import Iterable

from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.columns import parse_weekdays
from supplylab.scenarios.scenario import RUN_OUT_DAYS, Scenario
from supplylab.scenarios.tables import Offer, Routing, Supply

NOMINAL_DAYS = 91  # the run length for which planners size their work in an ongoing scenario
BUILD_AHEAD_DAYS = 42  # beyond the lead times, within which a later order can affect a finite run


def compute_cumulative_lead_times(view: Scenario, catalog: Catalog) -> dict[str, int]:
    """Return, by item, the days from buying a component to delivering the item, by the slowest sources."""

    def find_slowest(rows: Iterable[Supply]) -> float:
        return float(max((row.lead_time.mean + 2 * row.lead_time.sd for row in rows), default=0))

    site_days = dict.fromkeys(catalog.sites, 0.0)  # days between sites, over at most three lanes
    for _ in range(3 if catalog.site_lanes else 0):
        site_days = dict.fromkeys(site_days, 0.0) | {
            site: max(site_days[lane.origin] + find_slowest([lane]) for lane in lanes)
            for site, lanes in catalog.site_lanes.items()
        }
    supply_days: defaultdict[str, float] = defaultdict(float)
    sources: list[Offer | Routing] = [*view.offers, *view.routings]
    for row in sources:
        supply_days[row.item] = max(supply_days[row.item], find_slowest([row]))
    for item in catalog.topological_order:
        components = catalog.components.get(item, ())
        supply_days[item] += max((supply_days[row.component] + 1 for row in components), default=0)
    transfer_days = max(site_days.values(), default=0)
    delivery_days = find_slowest(lane for lanes in catalog.customer_lanes.values() for lane in lanes)
    week_ratio = 7 / min((sum(parse_weekdays(row.workdays)) for row in view.calendars), default=7)  # days per workday
    return {item: math.ceil(week_ratio * (days + transfer_days + delivery_days)) for item, days in supply_days.items()}


def get_nominal_days(scenario: Scenario, ongoing_days: int = NOMINAL_DAYS) -> int:
    """Return the run length from which review intervals and work limits are derived: `ongoing_days`, if ongoing."""
    return ongoing_days if scenario.is_ongoing else scenario.days


class Horizon:
    """The planning horizon of `view`, in days counted from today."""

    def __init__(self, view: Scenario, catalog: Catalog) -> None:
        self.lead_time = max(compute_cumulative_lead_times(view, catalog).values(), default=0)
        self.is_ongoing = view.is_ongoing
        period_days = view.days - view.today
        # The last day on which a line that is due within the reporting period can leave.
        self.last_ship_day = math.inf if self.is_ongoing else period_days - 1
        self.day_count = period_days  # demand that is due later is ignored
        if self.is_ongoing:
            self.day_count = self.lead_time + RUN_OUT_DAYS
        elif (demand_days := view.demand_end - view.today) > period_days:
            # An order that cannot be on time is still planned for, as late as the lead time makes it.
            limit = period_days + self.lead_time + BUILD_AHEAD_DAYS
            self.day_count = int(min(max(demand_days, self.lead_time + 1), limit))

    @property
    def dry_run_days(self) -> int:
        """The length of a simulation in which today's decisions show their effect."""
        return max(NOMINAL_DAYS, 3 * self.lead_time) if self.is_ongoing else self.day_count

    def get_deadline(self, due: int, backorder_limit_days: int | None) -> float:
        """Return the last day on which a line that is due on day `due` can leave before it is lost."""
        deadline = math.inf if backorder_limit_days is None else due + backorder_limit_days
        return min(deadline, self.last_ship_day) if due <= self.last_ship_day else deadline

    def get_max_wait(self, day: int = 0) -> int:
        """Return the most days for which a unit that is due on `day` can be backordered."""
        return int(min(self.get_deadline(day, None), self.day_count - 1)) - day
