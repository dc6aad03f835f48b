"""`fit`: write the tables that are fitted to history, with a summary and a backtest chart."""

import calendar
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from supplylab.errors import InputError
from supplylab.experiments.fit import backtest_demand, fit_tables
from supplylab.reports.audit_text import describe_similar_ids
from supplylab.reports.charts.backtest import plot_backtest
from supplylab.reports.charts.style import render_png
from supplylab.reports.export import write_directory
from supplylab.reports.formatting import format_count, format_list
from supplylab.scenarios.fitting.fitted_rows import CALENDAR_ID, DailyOrders, FittedRow
from supplylab.scenarios.fitting.history import HistoryReader
from supplylab.scenarios.serialization import to_csv

_ESTIMATE_COLUMNS = ["table", "key", "pattern", "observations", "estimate", "value", "low", "high", "format"]
_ID_COLUMNS = "customer", "supplier", "item", "site"


@dataclass(frozen=True)
class Fit:
    """The fitted `tables` by file stem, a `summary` in sentences, and `notes` on how the history was read."""

    tables: dict[str, list[FittedRow]]
    summary: list[str]
    notes: list[str]


def fit_history(files: Mapping[str, Path], out: Path, headers: Mapping[str, str], locale: Mapping[str, Any]) -> Fit:
    """Fit `files` (any of `orders`, `receipts` and `forecasts`), and write the results to the directory `out`.

    `headers` maps column names to the files' headers. `locale` has any of `date_order`, `decimal` and `encoding`.
    """
    if "orders" not in files and files.keys() != {"receipts"}:
        raise InputError("give --orders, --receipts or both; --forecasts are measured against --orders")
    reader = HistoryReader(headers, locale)
    rows = {kind: reader.read_rows(path, kind) for kind, path in files.items()}
    orders = DailyOrders(rows["orders"], reader.has_dates) if "orders" in rows else None
    tables = fit_tables(rows, orders)
    summary, contents = _report_demand_fit(orders, tables["demand"]) if orders else ([], {})
    if "lead_times" in tables:
        summary.append(f"Lead times for {format_count(len(tables['lead_times']), 'offer')}.")
    if fits := tables.get("forecast_errors"):
        bias, error = (np.median([fit.row[name] for fit in fits]) for name in ("bias", "error"))
        summary.append(f"For the median item, orders were {bias:.2f} times the forecast, with an error of {error:.0%}.")
    for kind in ("item", "customer", "supplier", "site"):
        summary += describe_similar_ids(kind, {row[kind] for table in rows.values() for row in table if kind in row})
    for name, fits in tables.items():
        columns = [column for column in fits[0].row if any(fit.row[column] is not None for fit in fits)]
        contents[f"{name}.csv"] = to_csv(columns, ([fit.row[column] for column in columns] for fit in fits))
    contents["estimates.csv"] = to_csv(_ESTIMATE_COLUMNS, _iter_estimate_rows(tables))
    if inputs := [path for path in files.values() if path.resolve() in {(out / name).resolve() for name in contents}]:
        raise InputError(f"{inputs[0]}: would be overwritten; choose another directory with --out")
    return Fit(tables, [*summary, *write_directory(out, contents)], reader.notes)


def _report_demand_fit(orders: DailyOrders, fits: list[FittedRow]) -> tuple[list[str], dict[str, str | bytes]]:
    """Return the summary of the demand table, and the files that accompany it."""
    summary = []
    contents: dict[str, str | bytes] = {}
    if orders.has_days_off:
        workdays = ", ".join(calendar.day_abbr[day] for day in orders.weekdays)
        contents["calendars.csv"] = to_csv(["id", "workdays"], [[CALENDAR_ID, workdays]])
        summary.append(f"Orders come only on {workdays}, so demand.csv needs calendars.csv.")
    patterns = Counter(fit.pattern for fit in fits).most_common()
    summary.append(f"Demand by customer and item: {format_list(f'{count:,} {name}' for name, count in patterns)}.")
    if result := backtest_demand(orders):
        period, backtests = "month" if orders.period_days > 7 else "week", result.by_item.values()
        covered, total = sum(one.covered_count for one in backtests), sum(one.holdout_count for one in backtests)
        title = f"{covered} of {total} holdout {period}s of the largest items are in the 90% prediction interval"
        days = enumerate(result.first_days, 1)
        labels = [f"{date.fromordinal(day):%d %b %y}" if orders.has_dates else f"{period} {n}" for n, day in days]
        contents["fit.png"] = render_png(plot_backtest(title, result.by_item, period, labels))
        summary.append(f"{title}.")
    return summary, contents


def _iter_estimate_rows(tables: Mapping[str, list[FittedRow]]) -> Iterator[list[object]]:
    for table, fits in tables.items():
        for fit in fits:
            key = ", ".join(fit.row[column] for column in _ID_COLUMNS if fit.row.get(column))
            for name, interval in fit.estimates.items():
                values = (value and float(f"{value:.5g}") for value in interval)
                yield [table, key, fit.pattern, fit.sample_size, name, *values, 1]
