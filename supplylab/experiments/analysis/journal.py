"""Journal queries: the actions taken, the hours worked, and the order lines that were late or lost."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from supplylab.scenarios.catalog import Catalog
from supplylab.sim.ledger import Entry
from supplylab.utils.grouping import group_by

VERBS = {"purchased": "buy", "made": "make", "transferred": "move", "shipped": "ship"}  # tool names by entry kind
EntriesByKind = defaultdict[str, list[Entry]]


class Action(NamedTuple):
    """A kind of purchase, production, transfer or shipment. `party` is the supplier, line or destination."""

    verb: str
    item: str
    site: str
    party: str
    mode: str


@dataclass(frozen=True)
class LateOrderLine:
    """The units of one order line that were delivered after the day `due` (`late`) or never (`lost`)."""

    order: str
    customer: str
    item: str
    due: int
    late: float
    lost: float
    days_late: int

    @property
    def units(self) -> float:
        return self.late + self.lost


def group_by_kind(entries: Sequence[Entry]) -> EntriesByKind:
    return defaultdict(list, group_by(entries, attrgetter("kind")))


def get_action(entry: Entry) -> Action:
    """Return the action that `entry` records. Its kind must be in `VERBS`."""
    return Action(VERBS[entry.kind], entry.item, entry.site, entry.party, entry.detail.mode)


def find_late_lines(entries: EntriesByKind) -> list[LateOrderLine]:
    """Return each order line that was late or lost, scored or not, sorted by due day."""
    late_entries = [entry for kind in ("delivered", "under_way") for entry in entries[kind] if entry.days_late]
    lines = []
    for (order, item), rows in group_by([*late_entries, *entries["lost"]], attrgetter("order", "item")).items():
        lost = sum(row.quantity for row in rows if row.kind == "lost")
        late = round(sum(row.quantity for row in rows) - lost, 6)
        days_late = max(row.days_late or 0 for row in rows)
        lines.append(LateOrderLine(order, rows[0].party, item, rows[0].due or 0, late, lost, days_late))
    return sorted(lines, key=attrgetter("due"))


def iter_line_hours(catalog: Catalog, entries: EntriesByKind) -> Iterator[tuple[str, int, float]]:
    """Yield the line or crew, the day and the hours of each production and setup entry."""
    for (item, line), rows in group_by([*entries["made"], *entries["setup"]], attrgetter("item", "party")).items():
        routing = catalog.find_routing(item, line)
        for entry in rows:
            hours = entry.quantity * routing.hours_per_unit if entry.kind == "made" else routing.setup_hours
            yield line, entry.day, hours
            if routing.crew:
                yield routing.crew, entry.day, hours
