"""A summary of one replication's journal for comparisons and charts, small enough to keep for every replication."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from supplylab.experiments.analysis import journal
from supplylab.experiments.analysis.event_impacts import EventImpacts, compute_event_impacts
from supplylab.scenarios.resolution import ResolvedScenario
from supplylab.sim.events import ScheduledEvent, Timeline
from supplylab.sim.ledger import ServiceFailure
from supplylab.sim.random_streams import RandomSampler
from supplylab.sim.scores import Outcome
from supplylab.sim.stock_history import StockHistory
from supplylab.utils.arrays import Floats
from supplylab.utils.gc_control import pause_gc
from supplylab.utils.grouping import group_by, sum_by_key
from supplylab.utils.quantities import UNIT


class Segment(NamedTuple):
    customer: str
    item: str


@dataclass(frozen=True)
class DailySummary:
    """Arrays have one value for each day from day 0. Service is counted on the due day, in units."""

    due: Floats
    shortfall: Floats  # due on that day, and late or lost
    undelivered: Floats  # due by that day, and not with the customer at its end
    backlog: Floats
    stock: dict[str, NDArray[np.float32]]  # by item; the largest field
    hours: dict[str, Floats]  # by line
    due_by_segment: dict[Segment, float]
    shortfall_by_segment: dict[Segment, float]
    units_by_days_late: dict[int | None, float]  # the key None means lost
    sales_late: float
    sales_lost: float
    late_lines: dict[tuple[str, str], journal.LateOrderLine]  # of the rows of `orders`, by order and item
    event_impacts: EventImpacts
    actions: dict[journal.Action, float]  # units
    scheduled_events: list[ScheduledEvent]


@dataclass(frozen=True)
class SummarizedOutcome(Outcome):
    daily_summary: DailySummary = field(compare=False)  # derived from the other fields, and == on arrays is elementwise


@pause_gc()
def add_daily_summary(outcome: Outcome, resolved: ResolvedScenario, sampler: RandomSampler) -> SummarizedOutcome:
    """Return `outcome` with a summary of its journal. Only the first replication keeps the journal itself."""
    kept = replace(outcome, entries=[], stock_history=StockHistory()) if sampler.replication else outcome
    return SummarizedOutcome(**vars(kept), daily_summary=_build_daily_summary(resolved, outcome, sampler))


def compute_daily_shortfalls(failures: Sequence[ServiceFailure], days: int) -> tuple[Floats, Floats]:
    """Return the series `shortfall` and `undelivered` of a `DailySummary`."""
    opened = _sum_by_day(days, ((row.due, row.quantity) for row in failures))
    closed = _sum_by_day(days, ((row.due + row.days_late + row.is_lost, row.quantity) for row in failures))
    return opened / UNIT, (opened - closed).cumsum() / UNIT


def _sum_by_day(days: int, pairs: Iterable[tuple[int, float]]) -> Floats:
    """Sum (day, value) `pairs` by day, without the run-out."""
    values, sums = np.zeros(days), sum_by_key(pair for pair in pairs if pair[0] < days)
    values[list(sums)] = list(sums.values())
    return values


def _build_daily_summary(resolved: ResolvedScenario, outcome: Outcome, sampler: RandomSampler) -> DailySummary:
    scenario, catalog, entries = resolved.scenario, resolved.catalog, journal.group_by_kind(outcome.entries)
    days, end = scenario.days, scenario.simulation_end
    scored_days = range(scenario.warmup, days)
    placed = [entry for entry in entries["order_placed"] if entry.due in scored_days]
    late_lines = [line for line in journal.find_late_lines(entries) if line.due in scored_days]
    order_ids = set(map(attrgetter("id"), scenario.orders))
    shortfall, undelivered = compute_daily_shortfalls(outcome.service_failures, days)
    # What a finite scenario loses on its last day has already been counted as backlog.
    lost = _sum_by_day(days, ((entry.day, entry.quantity) for entry in entries["lost"] if entry.day < end - 1))
    hours_by_line = group_by(journal.iter_line_hours(catalog, entries), itemgetter(0))
    lateness = ((None if row.is_lost else row.days_late, row.quantity / UNIT) for row in outcome.service_failures)
    due = sum_by_key(((entry.party, entry.item), entry.quantity) for entry in placed)
    actions = (entry for kind in journal.VERBS for entry in entries[kind] if entry.day < days)
    action_groups = group_by(actions, attrgetter("kind", "item", "site", "party", "detail.mode")).values()
    events = [event for event in Timeline(scenario, sampler).scheduled_events if event.start < days]
    return DailySummary(
        due=_sum_by_day(days, map(attrgetter("due", "quantity"), placed)),
        shortfall=shortfall,
        undelivered=undelivered,
        backlog=outcome.stock_history.compute_daily_past_due() + lost,
        stock={item: daily.astype(np.float32) for item, daily in outcome.stock_history.compute_daily_stock().items()},
        hours={line: _sum_by_day(days, map(itemgetter(1, 2), rows)) for line, rows in hours_by_line.items()},
        due_by_segment={Segment(*pair): units for pair, units in due.items()},
        shortfall_by_segment=sum_by_key((Segment(line.customer, line.item), line.units) for line in late_lines),
        units_by_days_late=sum_by_key(lateness),
        sales_late=sum(line.late * catalog.items[line.item].price for line in late_lines),
        sales_lost=sum(line.lost * catalog.items[line.item].price for line in late_lines),
        late_lines={(line.order, line.item): line for line in late_lines if line.order in order_ids},
        event_impacts=compute_event_impacts(entries, events),
        actions=sum_by_key((journal.get_action(rows[0]), sum(e.quantity for e in rows)) for rows in action_groups),
        scheduled_events=events,
    )
