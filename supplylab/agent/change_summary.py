"""A summary of the days that an agent skipped. It holds only past events and information from today's view."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from supplylab.agent.tool_text import format_table
from supplylab.sim.ledger import Entry
from supplylab.sim.operations.queries import Queries
from supplylab.sim.world import World
from supplylab.utils.grouping import sum_by_key
from supplylab.utils.quantities import to_units

MAX_ROWS_SHOWN = 8
_ACTIVITY_KINDS = {
    "ordered in these days": ("order_placed",),
    "supplied in these days": ("purchased", "made", "transferred"),
}
_EVENT_TRANSITIONS = {"event_announced": "announced", "event_began": "began", "event_ended": "ended"}
Rows = list[dict[str, Any]]


class ChangeSummary:
    """Create it before `world` advances, and convert it to text afterwards. Its length is bounded."""

    def __init__(self, world: World) -> None:
        self._world, self._start_index = world, len(world.ledger.entries)
        self._expected_arrivals = {shipment: shipment.estimate_arrival(world.day) for shipment in world.transit}

    def __str__(self) -> str:
        entries = self._world.ledger.entries[self._start_index :]
        cost = self._world.period_costs.compute_cost_so_far()
        exceptions = _format_tables(self._iter_tables(entries)) or ["No event, delay or late order."]
        activity = _format_tables((title, _sum_entries(entries, kinds)) for title, kinds in _ACTIVITY_KINDS.items())
        return "\n".join([*exceptions, *activity, f"Cost so far, before stock_change: {cost:.0f}"])

    def _iter_tables(self, entries: Sequence[Entry]) -> Iterator[tuple[str, Rows]]:
        world = self._world
        events = [
            {"day": entry.day, "what": transition, "target": entry.party, "event": entry.detail.event}
            for entry in reversed(entries)
            if (transition := _EVENT_TRANSITIONS.get(entry.kind))
        ]
        yield "events, latest first", events
        if events:
            open_events = (row for row in Queries(world).get_events() if row.probability is None)
            rows = [row.model_dump(mode="json", exclude_defaults=True) for row in open_events]
            yield "events that are not over", rows
        delays = sorted(self._iter_delayed_shipments(), key=lambda row: row["was_day"] - row["now_day"])
        yield "goods now expected later", delays
        incidents = [
            {"day": row.day, "what": row.kind, "item": row.item, "units": row.quantity, "at": row.site or row.order}
            for row in reversed(entries)
            if row.kind in ("held_up", "destroyed", "expired")
        ]
        yield "goods held up, destroyed or expired", incidents
        yield "orders late or lost", list_service_failures(entries)
        overdue = sorted((line for line in world.order_book if line.due < world.day), key=lambda line: line.due)
        rows = [
            {"order": line.id, "item": line.terms.item, "open": to_units(line.open), "due": line.due}
            for line in overdue
        ]
        yield "open orders past due", rows

    def _iter_delayed_shipments(self) -> Iterator[dict[str, Any]]:
        for shipment in self._world.transit:
            previous_day = self._expected_arrivals.get(shipment, shipment.expected_day)
            current_day = shipment.estimate_arrival(self._world.day)
            if current_day > previous_day:
                target = shipment.line.id if shipment.line else shipment.point.site
                fields = {"item": shipment.point.item, "units": to_units(shipment.quantity), "via": shipment.carrier}
                yield fields | {"to": target, "was_day": previous_day, "now_day": current_day}


def list_service_failures(journal: Sequence[Entry]) -> Rows:
    """Return the units in `journal` that were late, lost or short of their booking, by order line, largest first."""
    labels = {"lost": "never delivered", "short": "short of the booking"}
    rows = (row for row in journal if row.kind in labels or (row.kind in ("delivered", "under_way") and row.days_late))
    totals = _sum_and_sort(((row.order, row.item, labels.get(row.kind, row.note)), row.quantity) for row in rows)
    return [{"order": order, "item": item, "units": units, "how": label} for (order, item, label), units in totals]


def _sum_entries(entries: Sequence[Entry], kinds: tuple[str, ...]) -> Rows:
    totals = _sum_and_sort(((row.kind, row.item, row.party), row.quantity) for row in entries if row.kind in kinds)
    return [{"what": kind, "item": item, "party": party, "units": round(n, 6)} for (kind, item, party), n in totals]


def _sum_and_sort[K](pairs: Iterable[tuple[K, float]]) -> list[tuple[K, float]]:
    return sorted(sum_by_key(pairs).items(), key=lambda pair: -pair[1])


def _format_tables(tables: Iterable[tuple[str, Rows]]) -> list[str]:
    return [f"# {title}\n{format_table(rows, MAX_ROWS_SHOWN)}" for title, rows in tables if rows]
