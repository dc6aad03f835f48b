"""Paired differences between two runs on the same random numbers, taken replication by replication."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median_low
from typing import Literal, NamedTuple

import numpy as np

from supplylab.experiments.analysis.daily_summary import DailySummary
from supplylab.experiments.analysis.journal import Action
from supplylab.experiments.run_data import RunData
from supplylab.sim.scores import estimate_score_change
from supplylab.utils.arrays import Floats
from supplylab.utils.grouping import sum_by_key
from supplylab.utils.intervals import Estimate, estimate_difference, estimate_mean

_RECOVERY_THRESHOLD = 0.01  # service has recovered when the excess shortfall is below this fraction of daily demand
QUANTITY_TOLERANCE = 1e-6


class MetricChange(NamedTuple):
    before: float
    after: float
    change: Estimate


class FirstServiceImpact(NamedTuple):
    """The first day on which late or backordered units exceed those of the base case."""

    median_day: int  # over the affected replications
    earliest_day: int
    affected_fraction: float  # of all replications, in (0, 1]


class OrderImpact(NamedTuple):
    """An order line that is served worse than in the base case. Differences are means over those replications."""

    order: str
    customer: str
    item: str
    due: int
    affected_fraction: float
    extra_units: float  # late or lost
    extra_days_late: float
    extra_lost: float


def find_first_impact(shortfall: Floats, undelivered: Floats, lateness: Estimate | None) -> FirstServiceImpact | None:
    """Return None unless `shortfall` or `lateness` rises significantly.

    The arrays hold the excess over the base case, in units, by replication and day.
    """
    if max(estimate_mean(shortfall.sum(axis=1).tolist()).low, lateness.low if lateness else 0) <= QUANTITY_TOLERANCE:
        return None
    days = [int(np.argmax(row)) for row in np.maximum(shortfall, undelivered) > QUANTITY_TOLERANCE if row.any()]
    return FirstServiceImpact(median_low(days), min(days), len(days) / len(shortfall)) if days else None


@dataclass(frozen=True)
class PairedDifference:
    """The run `case` against the run `base`."""

    base: RunData
    case: RunData
    base_label: str
    label: str

    @property
    def is_planner_change(self) -> bool:
        """Whether the planner differs, rather than the scenario."""
        return self.base.scenario is self.case.scenario

    @property
    def has_prices(self) -> bool:
        return any(item.price for item in self.case.scenario.items)

    def estimate_change(self, metric: str) -> Estimate | None:
        """Estimate the change in `metric`: a score, `cash_spent`, `penalties` or `closing_stock`."""
        return estimate_score_change(metric, self.base.outcomes, self.case.outcomes)

    def compute_changes[K](self, get_values: Callable[[DailySummary], Mapping[K, float]]) -> dict[K, MetricChange]:
        """Return the change for each key that `get_values` gives in either run. A missing key counts as 0."""
        sides = [list(map(get_values, run.daily_summaries)) for run in (self.base, self.case)]
        changes = {}
        for key in dict.fromkeys(key for side in sides for values in side for key in values):
            before, after = ([values.get(key, 0.0) for values in side] for side in sides)
            changes[key] = MetricChange(fmean(before), fmean(after), estimate_difference(before, after))
        return changes

    def compute_segment_changes(self, field: Literal["customer", "item"]) -> list[tuple[str, MetricChange]]:
        """Return the change in late or lost units by `field`, largest first."""
        changes = self.compute_changes(
            lambda summary: sum_by_key((getattr(key, field), n) for key, n in summary.shortfall_by_segment.items())
        )
        return sorted(changes.items(), key=lambda pair: -abs(pair[1].change.mean))

    @property
    def weekly_changes(self) -> dict[int, MetricChange]:
        """The change in late or lost units, by the first day of the week in which they were due."""
        return self.compute_changes(
            lambda s: {day: float(s.shortfall[day : day + 7].sum()) for day in range(0, len(s.shortfall), 7)}
        )

    @cached_property
    def sales_changes(self) -> dict[str, MetricChange]:
        """The change in `late` and in `lost` sales: in money if `has_prices`, and otherwise in units."""

        def get_sales(summary: DailySummary) -> dict[str, float]:
            if self.has_prices:
                return {"late": summary.sales_late, "lost": summary.sales_lost}
            lost = summary.units_by_days_late.get(None, 0)
            return {"late": float(summary.shortfall.sum()) - lost, "lost": lost}

        return self.compute_changes(get_sales)

    @cached_property
    def action_changes(self) -> list[tuple[Action, MetricChange]]:
        """The significant changes in units by action, sorted by squared change over volume."""
        changes = self.compute_changes(lambda summary: summary.actions).items()
        significant = [(action, metric) for action, metric in changes if not metric.change.is_zero_included]
        return sorted(significant, key=lambda pair: -(pair[1].change.mean ** 2) / max(pair[1].before, pair[1].after))

    @property
    def order_impacts(self) -> list[OrderImpact]:
        """The rows of `orders` that are served worse, sorted by expected extra units and then by due day."""
        extras_by_line = defaultdict(list)
        for base, case in zip(self.base.daily_summaries, self.case.daily_summaries, strict=True):
            for key, line in case.late_lines.items():
                old = base.late_lines.get(key)
                extras = [getattr(line, name) - getattr(old, name, 0) for name in ("units", "days_late", "lost")]
                if max(extras) > 0:
                    extras_by_line[line.order, line.customer, line.item, line.due].append(extras)
        impacts = [
            OrderImpact(*line_key, len(rows) / len(self.case.outcomes), *map(fmean, zip(*rows, strict=True)))
            for line_key, rows in extras_by_line.items()
        ]
        return sorted(impacts, key=lambda impact: (-impact.affected_fraction * impact.extra_units, impact.due))

    def _build_daily_series(self, run: RunData, name: str) -> Floats:
        days = max(self.base.scenario.days, self.case.scenario.days)
        values = np.array([getattr(summary, name) for summary in run.daily_summaries])
        return np.pad(values, [(0, 0), (0, days - run.scenario.days)])

    def _compute_excess(self, name: str) -> Floats:
        return self._build_daily_series(self.case, name) - self._build_daily_series(self.base, name)

    @cached_property
    def first_impact(self) -> FirstServiceImpact | None:
        shortfall, undelivered = map(self._compute_excess, ("shortfall", "undelivered"))
        return find_first_impact(shortfall, undelivered, self.estimate_change("lateness"))

    @cached_property
    def recovery_day(self) -> int | None:
        """The day from which service matches the base case. None if it is still worse on the last due day."""
        if not self.first_impact:
            return None
        due = self._build_daily_series(self.case, "due").mean(axis=0)
        series = (self._compute_excess("shortfall"), due), (self._compute_excess("backlog"), due[due > 0].mean())
        large = [
            (day, excess[:, day].tolist())
            for excess, demand in series
            for day in np.flatnonzero(excess.mean(axis=0) > _RECOVERY_THRESHOLD * demand).tolist()
        ]
        significant_days = [day for day, values in large if estimate_mean(values).low > 0]
        last_day: int = max([self.first_impact.median_day, *(significant_days or (day for day, _ in large))])
        return last_day + 1 if due[last_day + 1 :].any() else None
