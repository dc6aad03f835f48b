"""The status of customer orders, read from the journal, and the projected arrival of their open quantities."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from supplylab.sim.ledger import Entry
from supplylab.sim.projection import Projection
from supplylab.sim.world import World
from supplylab.utils.quantities import to_microunits

Status = Literal["open", "part_shipped", "shipped", "delivered", "cancelled", "lost"]


@dataclass
class LineRecord:
    """The history of one order line, in microunits. `shipped` includes `delivered`."""

    first_due: int
    due: int
    ordered: int = 0
    added: int = 0
    cancelled: int = 0
    shipped: int = 0
    delivered: int = 0
    lost: int = 0

    @property
    def quantity(self) -> int:
        return self.ordered + self.added - self.cancelled

    @property
    def open(self) -> int:
        return self.quantity - self.shipped - self.lost


@dataclass
class OrderRecord:
    """The history of one order. `lines` and `delivered_on`, the day of the latest delivery, are by item."""

    id: str
    customer: str
    lines: dict[str, LineRecord] = field(default_factory=dict)
    delivered_on: dict[str, int] = field(default_factory=dict)
    credit: float = 0

    def sum_column(self, column: str) -> int:
        """Return the total of the `LineRecord` attribute `column` over all lines."""
        return sum(getattr(line, column) for line in self.lines.values())

    @property
    def first_due(self) -> int:
        return max(line.first_due for line in self.lines.values())

    @property
    def due(self) -> int:
        """The latest due day. A cancelled line counts only if all lines are cancelled."""
        return max((bool(line.quantity), line.due) for line in self.lines.values())[1]

    @property
    def status(self) -> Status:
        if self.sum_column("open"):
            return "part_shipped" if self.sum_column("shipped") else "open"
        if self.sum_column("shipped") > self.sum_column("delivered"):
            return "shipped"
        return "lost" if self.sum_column("lost") else "delivered" if self.sum_column("delivered") else "cancelled"

    def apply_entry(self, entry: Entry) -> None:
        """Update the record with `entry`, a journal entry of this order."""
        if entry.kind == "credited":
            self.credit += entry.detail.credit
        elif entry.kind == "order_placed":
            self.lines.setdefault(entry.item, LineRecord(entry.due or 0, entry.due or 0))
        elif entry.kind == "due_changed":
            self.lines[entry.item].due = entry.due or 0
        elif entry.kind == "delivered":
            self.delivered_on[entry.item] = entry.day
        if column := _COLUMN_BY_ENTRY_KIND.get(entry.kind):
            line = self.lines[entry.item]
            setattr(line, column, getattr(line, column) + to_microunits(entry.quantity))


_COLUMN_BY_ENTRY_KIND = {"order_placed": "ordered", "order_raised": "added", "order_cancelled": "cancelled"}
_COLUMN_BY_ENTRY_KIND |= {"shipped": "shipped", "delivered": "delivered", "lost": "lost"}


def build_order_records(world: World) -> dict[str, OrderRecord]:
    """Return every order placed so far, by id. `world` must keep a journal."""
    scenario, records = world.scenario, dict[str, OrderRecord]()
    for row in scenario.orders:
        if row.shipped and row.placed_day < scenario.today:  # shipped before the first journal entry
            line = LineRecord(row.due_day, row.due_day)
            line.ordered = line.shipped = line.delivered = to_microunits(row.shipped)
            records.setdefault(row.id, OrderRecord(row.id, row.customer)).lines[row.item] = line
    for delivery in scenario.deliveries:
        if delivery.quantity:
            records[delivery.order].lines[delivery.item].delivered -= to_microunits(delivery.quantity)
    for entry in world.ledger.entries:
        if entry.kind == "order_placed" and entry.order not in records:
            records[entry.order] = OrderRecord(entry.order, entry.party)
        if entry.order in records:
            records[entry.order].apply_entry(entry)
    return records


def project_last_arrivals(
    world: World, orders: Iterable[OrderRecord], apply_change: Callable[[World], None] | None = None
) -> dict[tuple[str, str], int | None]:
    """Return, by order id and item, the actual or projected arrival day of the last unit, or None if it is lost.

    The day is also None beyond the projection's horizon. The projection includes the forecast demand, and
    `apply_change` modifies its copy of `world` before it starts.
    """
    days: dict[tuple[str, str], int | None] = {}
    outstanding: dict[tuple[str, str], int] = {}
    for order in orders:
        for item, line in order.lines.items():
            if line.quantity > line.delivered:
                days[order.id, item] = None
                outstanding |= {} if line.lost else {(order.id, item): line.quantity - line.delivered}
            elif item in order.delivered_on:
                days[order.id, item] = order.delivered_on[item]
    if not outstanding:
        return days
    projection = Projection(world, forecast=True)
    if apply_change:
        apply_change(projection.world)
    for day, entries in projection.iter_days():
        for entry in entries:
            if entry.kind in ("delivered", "lost") and (key := (entry.order, entry.item)) in outstanding:
                outstanding[key] -= to_microunits(entry.quantity)
                if entry.kind == "lost" or outstanding[key] <= 0:
                    days[key] = None if entry.kind == "lost" else day
                    del outstanding[key]
        if not outstanding:
            break
    return days
