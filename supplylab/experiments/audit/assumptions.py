"""The defaults and derived penalties that apply where a scenario gives no value."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter

from pydantic import BaseModel

from supplylab.scenarios.costs import resolve_penalties
from supplylab.scenarios.resolution import ResolvedScenario


@dataclass(frozen=True)
class AssumedPenalty:
    """A derived `late_cost` (per unit and day) or `shortage_cost` (per unit), as `column` says.

    It comes from the customers' fill target, or else from the item's value.
    """

    column: str
    item: str
    customers: tuple[str, ...]
    cost: float
    is_from_fill_target: bool


def find_assumed_penalties(resolved: ResolvedScenario) -> Iterator[AssumedPenalty]:
    """Yield the derived penalties that some order would pay, with the customers grouped by item and fill target."""
    scenario, catalog = resolved.scenario, resolved.catalog
    for column in ("late_cost", "shortage_cost"):
        fill_targets = {  # of the customers with no value in `column`
            row.id: row.fill_target if column == "late_cost" else None
            for row in scenario.customers
            if getattr(row, column) is None
        }
        groups: defaultdict[tuple[str, float | None], dict[str, None]] = defaultdict(dict)
        orders = [row for row in scenario.orders if getattr(row, column) is None]
        for customer, item in map(attrgetter("customer", "item"), [*orders, *scenario.demand]):
            if customer in fill_targets and getattr(catalog.items[item], column) is None:
                groups[item, fill_targets[customer]][customer] = None
        for (item, _), customers in groups.items():
            cost = getattr(resolve_penalties(resolved.items[item], catalog.customers[next(iter(customers))]), column)
            yield AssumedPenalty(column, item, tuple(customers), cost, cost != getattr(resolved.items[item], column))


def count_default_values(rows: Iterable[BaseModel], columns: Iterable[str]) -> dict[str, int]:
    """Return how many `rows` leave each of `columns` at its default. Columns that every row sets are omitted."""
    field_sets = Counter(frozenset(row.model_fields_set) for row in rows)
    counts = {column: sum(n for fields, n in field_sets.items() if column not in fields) for column in columns}
    return {column: count for column, count in counts.items() if count}
