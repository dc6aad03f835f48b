"""A deterministic look-ahead. It simulates the view with mean values, so there is no second model to keep in step."""

from collections.abc import Iterator, Mapping, Sequence

from supplylab.scenarios.tables import Demand
from supplylab.scenarios.tables.work_in_progress import NumberedRow
from supplylab.sim.engine.clock import Phase
from supplylab.sim.ledger import Entry
from supplylab.sim.linked_items import find_linked_items
from supplylab.sim.random_streams import MeanSampler
from supplylab.sim.view import build_view
from supplylab.sim.world import World

MAX_PROJECTION_DAYS = 366
Arrivals = list[tuple[int, float]]  # the day of each receipt, with the cumulative units


class Projection:
    """Simulates the open supply, open orders, rules and announced events of `world` for up to `horizon_days`.

    With `forecast`, it includes the forecast demand. With `item_id`, it is valid only for that item.
    `added_rows` holds trial rows by table name.
    """

    def __init__(
        self,
        world: World,
        *,
        forecast: bool = False,
        horizon_days: int = MAX_PROJECTION_DAYS,
        item_id: str | None = None,
        **added_rows: Sequence[NumberedRow],
    ) -> None:
        view, self._horizon_days = build_view(world), min(horizon_days, MAX_PROJECTION_DAYS)
        items = find_linked_items(item_id, view) if item_id else world.items
        demand = (_truncate_demand(row, view.today + horizon_days) for row in view.demand if row.item in items)
        tables = {table: (*getattr(view, table), *rows) for table, rows in added_rows.items()}
        tables["rules"] = tuple(row for row in view.rules if row.item in items)
        tables["demand"] = tuple(demand) if forecast else ()
        scenario = view.model_copy(update={"days": view.today + MAX_PROJECTION_DAYS + 1, **tables})
        self.world = World(scenario, MeanSampler(), journal=True, stock_history=False)

    def iter_days(self) -> Iterator[tuple[int, list[Entry]]]:
        """Simulate each day to its close, and yield it with its journal entries."""
        entries, first_day = self.world.ledger.entries, self.world.day
        for day in range(first_day, first_day + self._horizon_days):
            self.world.run_to(day + 1, Phase.DAY_START)
            yield day, [entry for entry in entries if entry.day == day]
            entries.clear()

    def simulate_arrivals(self, quantities: Mapping[int, float]) -> dict[int, Arrivals]:
        """Simulate until `quantities`, in units by work order or transfer number, are received. Return the receipts."""
        arrivals: dict[int, Arrivals] = {number: [] for number in quantities}
        pending_numbers = set(quantities)
        for day, entries in self.iter_days():
            for entry in entries:
                if entry.kind == "received" and entry.number is not None and entry.number in pending_numbers:
                    receipts = arrivals[entry.number]
                    receipts.append((day, round(entry.quantity + (receipts[-1][1] if receipts else 0), 6)))
                    if receipts[-1][1] >= quantities[entry.number]:
                        pending_numbers.remove(entry.number)
            if not pending_numbers:
                break
        return arrivals


def find_finish_day(arrivals: Arrivals, quantity: float) -> int | None:
    """Return the first day on which `arrivals` total `quantity` units, or None."""
    return next((day for day, total in arrivals if total >= quantity), None)


def _truncate_demand(row: Demand, last_day: int) -> Demand:
    """End `row` after the period that holds `last_day`, since a quantity is split over a week or `every` days."""
    days = max(1, last_day + max(7, row.every) - row.start)
    return row if row.days is not None and row.days <= days else row.model_copy(update={"days": days})
