"""Demand forecasts from a view: the stated forecast, corrected for the bias and variance of past orders."""

from collections import Counter
from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

import numpy as np

from supplylab.forecasting.bias import estimate_daily_demand, estimate_forecast_errors, sum_by_week
from supplylab.scenarios.calendars import compute_day_fractions
from supplylab.scenarios.distributions import build_constant, parse
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables import Demand, Event
from supplylab.scenarios.tables.work_in_progress import PastOrder
from supplylab.sim.engine.demand import HISTORY_DAYS
from supplylab.sim.events import Timeline, list_open_risks
from supplylab.sim.random_streams import MeanSampler, is_stochastic
from supplylab.utils.arrays import Floats
from supplylab.utils.grouping import group_by

MIN_ORDER_DAYS = 4  # days with orders that are required to treat them as recurring


class DemandForecast(NamedTuple):
    """A customer's future orders for an item. `mean` and `variance` are by order day, counted from today."""

    customer: str
    item: str
    due_in: int
    mean: Floats
    variance: Floats


def forecast_orders(view: Scenario, timeline: Timeline, day_count: int) -> list[DemandForecast]:
    """Return the forecasts for the next `day_count` days, one per customer, item and `due_in`."""
    history_days = min(HISTORY_DAYS, view.today - min([0, *(row.day for row in view.history[:1])]))
    days = range(view.today - history_days, view.today + day_count)
    stated, history = _compute_stated_forecasts(view, timeline, days), _drop_delivery_schedules(view.history)

    pair_indices = {pair: index for index, pair in enumerate(dict.fromkeys(key[:2] for key in stated))}
    past_series = np.zeros((3, len(pair_indices), history_days))  # forecast, stated variance and actual orders
    past_forecast, _, ordered = past_series
    for key, values in stated.items():
        past_series[:2, pair_indices[key[:2]]] += values[:, :history_days]
    for order in history:
        index = pair_indices.get((order.customer, order.item))
        if index is not None and days.start <= order.day < view.today:
            ordered[index, order.day - days.start] += order.quantity
    common_bias, bias, excess_variance = estimate_forecast_errors(*sum_by_week(past_series))
    past_daily_mean = past_forecast.sum(axis=1) / np.maximum(np.count_nonzero(past_forecast, axis=1), 1)

    forecasts = []
    for (customer, item, due_in), (mean, variance) in stated.items():
        index = pair_indices[customer, item]
        factor = bias[index]
        if factor > common_bias and past_daily_mean[index]:  # bias on a small forecast says little about a large one
            scale = np.maximum(mean[history_days:], past_daily_mean[index])
            factor = common_bias + (factor - common_bias) * past_daily_mean[index] / scale
        mean, variance = mean[history_days:] * factor, variance[history_days:] * factor**2
        if excess_variance[index]:
            variance = variance + excess_variance[index] * mean * np.convolve(mean, np.ones(7))[3 : 3 + day_count]
        forecasts.append(DemandForecast(customer, item, due_in, mean, variance))
    return forecasts + _forecast_from_history(view, history, history_days, day_count)


def _drop_delivery_schedules(history: Sequence[PastOrder]) -> Sequence[PastOrder]:
    """Drop rare blanket orders from `history`: weeks of deliveries ordered on one day do not predict other days."""
    distant = {(row.customer, row.item, row.day, row.due) for row in history if row.due and row.due > row.day + 7}
    schedules = [day for day, date_count in Counter(order[:3] for order in distant).items() if date_count > 1]
    schedule_counts = Counter(day[:2] for day in schedules)
    blankets = {day for day in schedules if schedule_counts[day[:2]] < MIN_ORDER_DAYS}
    return [row for row in history if (row.customer, row.item, row.day) not in blankets] if blankets else history


def _compute_stated_forecasts(view: Scenario, timeline: Timeline, days: range) -> dict[tuple[str, str, int], Floats]:
    """Return the uncorrected means and variances over `days`, as two rows, by customer, item and `due_in`."""
    discrete_items = {item.id for item in view.items if not item.fractional}
    stated: dict[tuple[str, str, int], Floats] = {}
    for row in view.demand:
        if window := row.get_order_days(days.start, days.stop):
            factors = timeline.compute_demand_factors(row, window)
            fractions = compute_day_fractions(row, window, timeline.calendars)
            mean = row.daily.mean
            variance = row.size_distribution.sd**2 or (mean % 1 * (1 - mean % 1) if row.item in discrete_items else 0)
            if (key := (row.customer, row.item, row.due_in)) not in stated:
                stated[key] = np.zeros((2, len(days)))
            span = slice(window.start - days.start, window.stop - days.start)
            stated[key][0, span] += mean * factors * fractions
            stated[key][1, span] += variance * factors**2 * fractions
    return stated


def build_corrected_view(view: Scenario, days: int) -> Scenario:
    """Return `view` for dry runs: it ends on day `days`, and its demand is corrected by the order history."""
    if days != view.days:
        view = view.model_copy(update={"days": days, "ongoing": view.is_ongoing})
    if not view.history:
        return view
    timeline = Timeline(view, MeanSampler())
    day_count = min(days - view.today, HISTORY_DAYS)
    uncorrected = forecast_orders(view.model_copy(update={"history": ()}), timeline, day_count)
    stated = {forecast[:3]: forecast.mean.sum() for forecast in uncorrected}
    biases, added_rows = {}, []
    for customer, item, due_in, mean, variance in forecast_orders(view, timeline, day_count):
        if (total := stated.get((customer, item, due_in))) is None:
            daily = parse(f"gamma({mean[0]}, {variance[0] ** 0.5})")
            added_rows.append(Demand(customer=customer, item=item, daily=daily, due_in=due_in))
        elif total and abs(bias := mean.sum() / total - 1) > 0.01:
            event = Event(target=customer, item=item, effect="demand", value=1 + bias, start=build_constant(0))
            biases[customer, item] = event
    return view.model_copy(update={"demand": (*view.demand, *added_rows), "events": (*view.events, *biases.values())})


def is_uncertain(view: Scenario) -> bool:
    """Return whether two dry runs of `view` can differ."""
    return is_stochastic(view) or bool(list_open_risks(view))


def _forecast_from_history(
    view: Scenario, history: Sequence[PastOrder], history_days: int, day_count: int
) -> list[DemandForecast]:
    """Extrapolate `history` for the customers and items that have recurring orders but no stated forecast."""
    forecast_pairs = {(row.customer, row.item) for row in view.demand}
    unforecast = (row for row in history if (row.customer, row.item) not in forecast_pairs)
    recent = (row for row in unforecast if 0 < view.today - row.day <= history_days)
    is_in_horizon = np.arange(day_count) < (day_count if view.is_ongoing else view.days - view.today)
    forecasts = []
    for (customer, item), orders in group_by(recent, lambda row: (row.customer, row.item)).items():
        if len({row.day for row in orders}) >= MIN_ORDER_DAYS:
            ages = [view.today - 1 - row.day for row in orders]
            daily = np.bincount(ages, [row.quantity for row in orders], minlength=history_days)
            mean, variance = estimate_daily_demand(daily)
            due_in = median_low(max(0, (row.day if row.due is None else row.due) - row.day) for row in orders)
            forecasts.append(DemandForecast(customer, item, due_in, mean * is_in_horizon, variance * is_in_horizon))
    return forecasts
