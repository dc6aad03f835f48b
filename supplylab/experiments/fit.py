"""Fit demand, lead times and forecast errors to history, and backtest the demand fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from supplylab.forecasting.backtest import Backtest, run_backtest
from supplylab.scenarios.fitting.estimators import fit_demand_distribution, trim_inactive_days
from supplylab.scenarios.fitting.fitted_rows import DailyOrders, FittedRow, fit_demand, fit_forecasts, fit_lead_times
from supplylab.utils.arrays import Floats
from supplylab.utils.grouping import sum_by_key

HOLDOUT_FRACTION = 0.2  # of the periods, at the end of the history
MAX_BACKTEST_ITEMS = 6


@dataclass(frozen=True)
class DemandBacktest:
    """The backtests of the largest items. `first_days` has the date ordinal on which each week or month starts."""

    by_item: dict[str, Backtest]
    first_days: list[int]


def fit_tables(rows: Mapping[str, Sequence[dict[str, Any]]], orders: DailyOrders | None) -> dict[str, list[FittedRow]]:
    """Return the fitted rows by table name. `rows` may have `receipts`, and with `orders` also `forecasts`."""
    tables = {"demand": fit_demand(orders)} if orders else {}
    if "receipts" in rows:
        tables["lead_times"] = fit_lead_times(rows["receipts"])
    if orders and "forecasts" in rows:
        tables["forecast_errors"] = fit_forecasts(rows["forecasts"], orders)
    return tables


def backtest_demand(orders: DailyOrders) -> DemandBacktest | None:
    """Backtest the items with the most units, by week or month. Return None if the history is too short."""
    period_length = 1 if orders.period_days > 1 else len(orders.weekdays)
    days = orders.observed_days[len(orders.observed_days) % period_length :].reshape(-1, period_length)
    if not (holdout_count := round(HOLDOUT_FRACTION * len(days))):
        return None
    totals = sum_by_key((item, row["quantity"]) for (_, item), rows in orders.rows_by_pair.items() for row in rows)
    by_item = {}
    for item in sorted(totals, key=lambda item: -totals[item])[:MAX_BACKTEST_ITEMS]:
        series = [orders.sum_by_day(pair)[days] for pair in orders.rows_by_pair if pair[1] == item]
        by_item[item] = run_backtest(series, holdout_count, _fit_quantiles)
    return DemandBacktest(by_item, [orders.days[day] for day in days[:, 0]])


def _fit_quantiles(daily: Floats) -> ArrayLike:
    return fit_demand_distribution(trim_inactive_days(daily))[1].quantile_values
