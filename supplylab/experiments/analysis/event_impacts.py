"""What each event affected in one replication."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from supplylab.experiments.analysis.journal import VERBS, EntriesByKind
from supplylab.sim.events import ScheduledEvent
from supplylab.sim.ledger import Entry
from supplylab.utils.grouping import group_by, sum_by_key


class Impact(StrEnum):
    """A way in which an event affects operations. The values fill the column `hit` of the table `events`."""

    CLOSURE = "days closed"
    DELIVERY_HELD = "deliveries held"
    ORDER_REFUSED = "orders refused"
    STEP_REFUSED = "steps refused"
    STOCK_DESTROYED = "stocks destroyed"
    WORK_QUEUED = "runs and transfers kept waiting"
    ORDER_DELAYED = "orders delayed"
    PRICE_CHANGED = "orders at the changed price"
    CAPACITY_CHANGED = "lots under the changed capacity"
    DEMAND_CHANGED = "customer orders changed"


ImpactKey = tuple[str, Impact, str]  # event label, impact, item
EventImpacts = dict[ImpactKey, tuple[int, float]]  # the count and the units

_IMPACTS_BY_ENTRY_KIND = {
    "held_up": Impact.DELIVERY_HELD,
    "turned_away": Impact.ORDER_REFUSED,
    "destroyed": Impact.STOCK_DESTROYED,
}
_IMPACTS_BY_EFFECT = {  # impacts that have no journal entry of their own, with the entry kinds that they affect
    "closed": (Impact.WORK_QUEUED, ("run_queued", "transfer_queued")),
    "delay": (Impact.ORDER_DELAYED, VERBS),
    "cost": (Impact.PRICE_CHANGED, VERBS),
    "capacity": (Impact.CAPACITY_CHANGED, VERBS),
    "demand": (Impact.DEMAND_CHANGED, ("order_placed",)),
}


def compute_event_impacts(entries: EntriesByKind, events: Sequence[ScheduledEvent]) -> EventImpacts:
    """Count the journal `entries` that each of `events` affected, and the days of each closure."""
    closures = (event for event in events if event.row.effect == "closed")
    closed_days = sum_by_key(((e.row.label, Impact.CLOSURE, e.row.item or ""), e.end - e.start) for e in closures)
    impacts: EventImpacts = {key: (round(days), 0.0) for key, days in closed_days.items()}
    for key, pairs in group_by(_iter_impacts(entries, events), lambda pair: pair[0]).items():
        # A rejected rule requests the same units again, so summing them would count them twice.
        impacts[key] = len(pairs), sum(entry.quantity for _, entry in pairs if entry.kind != "turned_away")
    return impacts


def _iter_impacts(entries: EntriesByKind, events: Sequence[ScheduledEvent]) -> Iterator[tuple[ImpactKey, Entry]]:
    for kind, impact in _IMPACTS_BY_ENTRY_KIND.items():
        yield from (((entry.detail.event, impact, entry.item), entry) for entry in entries[kind])
    for event in events:
        row, days = event.row, range(event.start, event.end)
        if row.effect in _IMPACTS_BY_EFFECT:
            impact, kinds = _IMPACTS_BY_EFFECT[row.effect]
            for entry in (entry for kind in kinds for entry in entries[kind] if entry.day in days):
                if row.target in _get_targets(entry) and row.item in (None, entry.item):
                    yield (row.label, impact, entry.item), entry
        for entry in entries["refused"] if row.effect not in ("cost", "demand") else ():
            if entry.day in days and row.target in (entry.party, entry.site) and row.item in (None, entry.item or None):
                yield (row.label, Impact.STEP_REFUSED, entry.item), entry


def _get_targets(entry: Entry) -> tuple[str, ...]:
    if entry.kind == "order_placed":
        return entry.party, entry.item
    if entry.kind in ("run_queued", "transfer_queued"):
        return entry.site, entry.detail.mode or entry.party
    return (entry.detail.mode,) if entry.kind in ("transferred", "shipped") else (entry.party,)
