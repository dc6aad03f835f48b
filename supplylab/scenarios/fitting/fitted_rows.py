"""Fit scenario rows to rows of history, and keep the estimates behind each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from statistics import median_low
from typing import Any

import numpy as np

from supplylab.errors import InputError
from supplylab.scenarios.fitting.estimators import (
    Interval,
    estimate_mean,
    estimate_ratio,
    estimate_std_dev,
    fit_demand_distribution,
    fit_lead_time_distribution,
    trim_inactive_days,
)
from supplylab.scenarios.importing.mapping_builder import DEFAULT_IDS
from supplylab.utils.arrays import Floats
from supplylab.utils.grouping import group_by

Rows = Sequence[dict[str, Any]]
MAX_HISTORY_DAYS = 7320  # 20 years
CALENDAR_ID = "order days"


@dataclass(frozen=True)
class FittedRow:
    """A scenario `row` with its `estimates` by name, from `sample_size` days, receipts or periods.

    `pattern` names the demand pattern, and is empty in other tables.
    """

    row: dict[str, Any]
    pattern: str
    sample_size: int
    estimates: dict[str, Interval]


class DailyOrders:
    """Past orders as daily quantities for each pair of customer and item. Days without an order count as 0.

    `days` is a range of date ordinals, and `period_days` is 1, 7 or 30 for daily, weekly or monthly data.
    `observed_days` indexes the observations in `days`: working days, or the first day of each week or month.
    Raises `InputError` if `rows` span more than `MAX_HISTORY_DAYS`.
    """

    def __init__(self, rows: Rows, has_dates: bool) -> None:
        self.days = range(min(row["day"] for row in rows), max(row["day"] for row in rows) + 1)
        if len(self.days) > MAX_HISTORY_DAYS:
            date_range = " to ".join(str(date.fromordinal(day)) for day in (self.days[0], self.days[-1]))
            raise InputError(f"the orders run from {date_range}, and the limit is 20 years; fix the wrong date")
        self.rows_by_pair = group_by(rows, lambda row: (row.get("customer", DEFAULT_IDS["customer"]), row["item"]))
        order_dates = [date.fromordinal(day) for day in {row["day"] for row in rows}]
        # A weekday without orders is a non-working day only if that absence is unlikely to be random.
        self.weekdays = sorted({day.weekday() for day in order_dates})
        if (len(self.weekdays) / 7) ** len(order_dates) > 1e-4:
            self.weekdays = list(range(7))
        if len(order_dates) > 2 and {day.day for day in order_dates} == {1}:
            self.period_days = 30
        else:
            self.period_days = 7 if len(self.weekdays) == 1 else 1
        if self.period_days == 1 and not has_dates:
            self.weekdays = list(range(7))
        dates = map(date.fromordinal, self.days)
        is_observed = [day.day == 1 if self.period_days == 30 else day.weekday() in self.weekdays for day in dates]
        self.observed_days = np.flatnonzero(is_observed)
        self.has_dates = has_dates
        self.has_days_off = self.period_days == 1 and len(self.weekdays) < 7

    def sum_by_day(self, pair: tuple[str, str]) -> Floats:
        """Return the quantity that the (customer, item) `pair` ordered on each of `days`."""
        rows = self.rows_by_pair[pair]
        days = [row["day"] - self.days.start for row in rows]
        return np.asarray(np.bincount(days, [row["quantity"] for row in rows], len(self.days)), dtype=float)


def _estimate_mean_and_sd(sample: Floats) -> dict[str, Interval]:
    return {"mean": estimate_mean(sample), "sd": estimate_std_dev(sample)}


def fit_demand(orders: DailyOrders) -> list[FittedRow]:
    """Fit a `demand` row for each customer and item in `orders`."""
    every = orders.period_days if orders.period_days > 1 else None
    shared_columns = {"every": every, "calendar": CALENDAR_ID if orders.has_days_off else None}
    fits = []
    for (customer, item), rows in orders.rows_by_pair.items():
        daily = trim_inactive_days(orders.sum_by_day((customer, item))[orders.observed_days])
        pattern, distribution = fit_demand_distribution(daily)
        due_in = median_low(max(0, row.get("due", row["day"]) - row["day"]) for row in rows)
        row = {"customer": customer, "item": item, "daily": distribution.text, "due_in": due_in} | shared_columns
        fits.append(FittedRow(row, pattern, len(daily), _estimate_mean_and_sd(daily)))
    return fits


def fit_lead_times(receipts: Rows) -> list[FittedRow]:
    """Fit a lead time distribution for each supplier, item and site in `receipts`."""
    fits = []
    for (supplier, item, site), rows in group_by(receipts, lambda r: (r["supplier"], r["item"], r.get("site"))).items():
        sample = np.array([row["received"] - row["placed"] for row in rows], dtype=float)
        row = {"supplier": supplier, "item": item, "site": site, "lead_time": fit_lead_time_distribution(sample).text}
        fits.append(FittedRow(row, "", len(sample), _estimate_mean_and_sd(sample)))
    return fits


def fit_forecasts(forecasts: Rows, orders: DailyOrders) -> list[FittedRow]:
    """Fit each item's bias (`orders` as a multiple of `forecasts`) and its relative error after that correction.

    Raises `InputError` if `orders` cover no forecast period in full.
    """
    pairs_by_item = group_by(orders.rows_by_pair, lambda pair: pair[1])
    first_day, fits = orders.days.start, []
    for item, rows in group_by(forecasts, lambda row: row["item"]).items():
        customers = {DEFAULT_IDS["customer"], *(row.get("customer") for row in rows)}
        pairs = [pair for pair in pairs_by_item.get(item, ()) if None in customers or pair[0] in customers]
        daily = sum(map(orders.sum_by_day, pairs), np.zeros(len(orders.days)))
        periods = group_by(rows, lambda row: (row["start"] - first_day, row["every"]))
        # The history starts and ends with an order, so it may miss a weekend at either end of a period.
        end = len(daily) + max(2, orders.period_days)
        complete = [(start, days) for start, days in periods if start >= -2 and start + days <= end]
        forecast = np.array([sum(row["daily"] for row in periods[key]) for key in complete])
        if forecast.any():
            actual = np.array([daily[max(start, 0) : start + days].sum() for start, days in complete])
            bias = estimate_ratio(actual, forecast)
            scale = bias.value * math.sqrt(np.mean(forecast**2))
            error = estimate_std_dev((actual - bias.value * forecast) / scale) if scale else Interval(0)
            row = {"item": item, "bias": round(bias.value, 4), "error": round(error.value, 4), "every": complete[0][1]}
            fits.append(FittedRow(row, "", len(complete), {"bias": bias, "error": error}))
    if not fits:
        raise InputError("the order history does not fully cover any forecast period")
    return fits
