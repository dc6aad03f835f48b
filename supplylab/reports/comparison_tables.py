"""The tables of a comparison. Each has rows for every pair of cases, with the largest changes first."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from supplylab.experiments.differences import MetricChange, PairedDifference
from supplylab.reports.diagnostic_text import format_location
from supplylab.reports.formatting import DAY, MONEY, PERCENT, SCORE_FORMATS, TEXT, UNITS, NumberFormat
from supplylab.reports.table import Table

Rows = Iterable[Sequence[Any]]
_METRICS = SCORE_FORMATS | {"cash_spent": MONEY, "penalties": MONEY, "closing_stock": MONEY}
_DIFFERENCE_COLUMNS = {name: kind.difference for name, kind in _METRICS.items()}
_DIFFERENCE_COLUMNS |= {"sales_late": MONEY.difference, "sales_lost": MONEY.difference}
_DIFFERENCE_COLUMNS |= {"first_service_impact": DAY, "recovers": DAY}
_CHANGE_COLUMNS = {"before": UNITS, "after": UNITS, "change": UNITS.difference}
_ORDER_COLUMNS = {"order": TEXT, "customer": TEXT, "item": TEXT, "due": DAY, "share_of_runs": PERCENT}
_ORDER_COLUMNS |= dict.fromkeys(("more_units_missed", "more_days_late", "fewer_days_late", "more_units_lost"), UNITS)
_ACTION_COLUMNS = {"do": TEXT, "item": TEXT, "where": TEXT, **_CHANGE_COLUMNS}


def build_tables(differences: Sequence[PairedDifference]) -> dict[str, Table]:
    """Build the tables of `differences`, by name."""

    def build_table(
        title: str,
        columns: Mapping[str, NumberFormat],
        get_rows: Callable[[PairedDifference], Rows],
        pairs: Sequence[PairedDifference] = differences,
        is_transposed: bool = False,
    ) -> Table:
        rows = [[pair.label, pair.base_label, *row] for pair in pairs for row in get_rows(pair)]
        return Table(title, {"case": TEXT, "against": TEXT, **columns}, rows, start, is_transposed, 2)

    def build_shortfall_table(
        dimension: str, column: str, get_changes: Callable[[PairedDifference], Iterable[tuple[Any, MetricChange]]]
    ) -> Table:
        def get_rows(pair: PairedDifference) -> Rows:
            return ([key, *metric] for key, metric in get_changes(pair) if metric.change.low or metric.change.high)

        columns = {column: DAY if column == "week_from" else TEXT, **_CHANGE_COLUMNS}
        return build_table(f"Units late or lost, by {dimension}", columns, get_rows)

    start = differences[0].base.scenario.start
    planners_first = sorted(differences, key=lambda pair: not pair.is_planner_change)
    return {
        "differences": build_table("Differences", _DIFFERENCE_COLUMNS, _iter_difference_rows, is_transposed=True),
        "customers": build_shortfall_table("customer", "customer", lambda p: p.compute_segment_changes("customer")),
        "items": build_shortfall_table("item", "item", lambda pair: pair.compute_segment_changes("item")),
        "weeks": build_shortfall_table("due week", "week_from", lambda pair: pair.weekly_changes.items()),
        "orders": build_table("Open orders that are served worse", _ORDER_COLUMNS, _iter_order_rows),
        "actions": build_table("Actions that differ, in units", _ACTION_COLUMNS, _iter_action_rows, planners_first),
    }


def _iter_difference_rows(pair: PairedDifference) -> Rows:
    sales = [metric.change if pair.has_prices else None for metric in pair.sales_changes.values()]
    first_day = pair.first_impact and pair.first_impact.median_day
    yield [*map(pair.estimate_change, _METRICS), *sales, first_day, pair.recovery_day]


def _iter_order_rows(pair: PairedDifference) -> Rows:
    for *line, units, days, lost in pair.order_impacts:
        # A line can have more late units and yet be complete sooner. Columns that are all None are hidden.
        yield [*line, max(0.0, units), max(0.0, days), max(0.0, -days) or None, max(0.0, lost) or None]


def _iter_action_rows(pair: PairedDifference) -> Rows:
    return ([action.verb, action.item, format_location(action), *metric] for action, metric in pair.action_changes)
