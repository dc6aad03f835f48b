"""Stock and backorders over time, and the days on which stock reaches zero."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from supplylab.experiments.run_data import RunData, build_labels
from supplylab.reports.charts import style
from supplylab.reports.charts.style import shorten_text
from supplylab.reports.formatting import format_count, format_day_phrase, format_list, format_percent
from supplylab.utils.arrays import Floats

MAX_ITEMS = 3


@style.apply_style()
def plot_stock_and_backlog(runs: Sequence[RunData]) -> Figure:
    """Plot the daily median of stock and backorders for each of `runs`, with a band from P10 to P90."""
    scenario = max((run.scenario for run in runs), key=lambda one: one.days)
    names = build_labels(runs)
    items = _select_top_items(runs)
    rates = [(run.scores["fill_rate"], shorten_text(name)) for run, name in zip(runs, names, strict=True)]
    title = format_list(f"{format_percent(rate.mean)} ({name})" for rate, name in rates if rate)
    figure = style.create_chart(f"Fill rate: {title}" if title else "Nothing was due", 2.6 + 1.4 * len(items))
    panels = list(figure.subplots(len(items) + 1, sharex=True, squeeze=False)[:, 0])
    for axes, item in zip(panels, [*items, None], strict=True):
        for run, color, dash in zip(runs, style.COLORS, style.DASHES, strict=False):
            low, median, high = np.quantile(_build_daily_series(run, item), [0.1, 0.5, 0.9], axis=0)
            days = range(run.scenario.today, run.scenario.days)
            axes.step(days, median, where="mid", color=color, linestyle=dash)
            band = axes.fill_between(days, low, high, step="mid", color=color, alpha=0.18, linewidth=0)
        axes.set_title(f"{shorten_text(item)} on hand, all sites" if item else "Backorders and lost sales, all items")
        axes.set_ylim(0, max(1, axes.get_ylim()[1]))
        style.set_number_axis(axes.yaxis, "units", 4)
    shades, events = style.shade_events(panels, runs)
    style.set_time_axis(panels[-1], scenario)
    bands = [band] if len(runs[0].outcomes) > 1 else []
    lines = list(panels[0].lines)
    style.add_legend(figure, [*lines, *bands, *shades], [*names[: len(lines)], *["P10 to P90"] * len(bands), *events])
    return figure


def _build_daily_series(run: RunData, item: str | None) -> Floats:
    """Return, by replication and day, the stock of `item`, or the backorders if `item` is None."""
    zeros = np.zeros(run.scenario.days)
    rows = [summary.backlog if item is None else summary.stock.get(item, zeros) for summary in run.daily_summaries]
    return np.array(rows, dtype=np.float64)[:, run.scenario.today :]


def _select_top_items(runs: Sequence[RunData]) -> list[str]:
    """Select the item that events affect most, then those with the largest shortfall, then those most in demand."""
    impact: Counter[str] = Counter()
    shortfall: Counter[str] = Counter()
    demand: Counter[str] = Counter()
    for summary in (summary for run in runs for summary in run.daily_summaries):
        for (_, _, item), (_, units) in summary.event_impacts.items():
            impact[item] += round(units)
        for counter, units_by_segment in (shortfall, summary.shortfall_by_segment), (demand, summary.due_by_segment):
            for segment, units in units_by_segment.items():
                counter[segment.item] += round(units)
    ranked = [item for item, _ in (*(+impact).most_common(1), *shortfall.most_common(), *demand.most_common())]
    stocked = dict.fromkeys(item for run in runs for item in run.daily_summaries[0].stock)
    return [item for item in dict.fromkeys([*ranked, *stocked]) if item in stocked][:MAX_ITEMS]


@style.apply_style()
def plot_stockout_dates(run: RunData, case: str = "") -> Figure:
    """Plot the first day on which each item ends with no stock.

    That is no shortage in a just-in-time plan, so the title also gives the fill rate.
    """
    scenario, stockouts = run.scenario, run.stockouts
    rows = stockouts[: style.MAX_ROWS]
    first, has_replications = rows[0], len(run.outcomes) > 1
    title = f"on-hand stock of {shorten_text(first.item)} reaches zero on {format_day_phrase(scenario, first.day)}"
    if has_replications:
        title += f", in {first.affected_fraction:.0%} of runs"
    if len(rows) < len(stockouts):
        title += f" ({len(rows)} of {len(stockouts):,} such items are shown)"
    if fill_rate := run.scores["fill_rate"]:
        title += f"; the overall fill rate is {format_percent(fill_rate.mean)}"
    figure = style.create_chart(title, 1.5 + 0.32 * len(rows), case)
    axes, positions = figure.subplots(), range(len(rows))
    days, earliest, latest = np.array([(row.day, row.earliest, row.latest) for row in rows]).T
    spans = axes.hlines(positions, earliest, latest, color=style.BLUE, alpha=0.35, linewidth=5)
    (dots,) = axes.plot(days, positions, "o", color=style.BLUE, clip_on=False)
    shades, events = style.shade_events([axes], [run])
    style.set_row_labels(axes, [row.item for row in rows])
    style.set_time_axis(axes, scenario)
    notes = [f"{format_count(round(row.stockout_days), 'day')} at zero" for row in rows]
    legend: dict[str, Artist] = {"first day that ends with zero at all sites": dots}
    if has_replications:
        notes = [f"{row.affected_fraction:.0%} of runs, {note}" for row, note in zip(rows, notes, strict=True)]
        legend["earliest to latest"] = spans
    right_axis = axes.secondary_yaxis("right")
    right_axis.set_ticks(positions, notes)
    right_axis.tick_params(length=0)
    style.add_legend(figure, [*legend.values(), *shades], [*legend, *events])
    return figure
