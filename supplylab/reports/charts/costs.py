"""Bar charts: cost by kind, the cost waterfall between two cases, and the distribution of lateness."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from supplylab.experiments.differences import PairedDifference
from supplylab.experiments.run_data import RunData, build_labels
from supplylab.reports.charts import style
from supplylab.reports.formatting import format_count, format_currency, format_percent
from supplylab.utils.intervals import Estimate, estimate_difference

_PENALTIES = ("lateness", "shortage")
_BINS = {"1 day": 1, "2 days": 2, "3 to 4": 4, "5 to 7": 7, "8 to 14": 14, "15 to 28": 28, "29 or more": math.inf}


def _format_cost_kind(kind: str, runs: Sequence[RunData]) -> str:
    if kind not in _PENALTIES:
        return kind.replace("_", " ")
    return f"{kind} (assumed penalty)" if any(run.assumed_penalties for run in runs) else f"{kind} (penalty)"


def _draw_grouped_bars(figure: Figure, rows: list[str], values: list[list[float]], runs: Sequence[RunData]) -> None:
    """Draw a labelled bar for each row and run. `values` is indexed by run, then by row."""
    axes, thickness = figure.axes[0], 0.8 / len(values)
    for index, (sizes, color) in enumerate(zip(values, style.COLORS, strict=False)):
        bars = axes.barh(np.arange(len(rows)) - 0.4 + (index + 0.5) * thickness, sizes, thickness, color=color)
        for bar, size in zip(bars, sizes, strict=True):
            label, anchor = style.format_rounded(size), (max(size, 0), bar.get_y() + thickness / 2)
            axes.annotate(label, anchor, (3, 0), textcoords="offset points", va="center", fontsize=8)
    axes.margins(x=0.12)
    axes.axvline(0, color="black", linewidth=0.8)
    style.set_row_labels(axes, rows)
    if len(runs) > 1:
        style.add_legend(figure, axes.containers, build_labels(runs))


def _choose_color(change: Estimate) -> str:
    if change.is_zero_included:
        return style.GRAY
    return style.RED if change.mean > 0 else style.BLUE


def _compute_height(row_count: int, runs: Sequence[RunData]) -> float:
    return 1.2 + row_count * (0.12 + 0.2 * len(runs)) + 0.15 * len(runs)


@style.apply_style()
def plot_cost_by_kind(runs: Sequence[RunData]) -> Figure:
    """Plot the mean cost of each kind for each of `runs`. The title describes the last run."""
    last = runs[-1]
    kinds = [kind for kind in last.costs if any(run.costs[kind] for run in runs)]
    largest = max(kinds, key=lambda kind: abs(last.costs[kind]))
    largest_cost, total = (format_currency(last.scenario, value) for value in (last.costs[largest], last.mean("cost")))
    title = f"the largest cost is {largest.replace('_', ' ')}, {largest_cost} of {total}"
    case = build_labels(runs)[-1] if len(runs) > 1 else ""
    figure = style.create_chart(title, _compute_height(len(kinds), runs), case)
    style.set_number_axis(figure.subplots().xaxis, style.format_money_label("mean cost", last.scenario))
    values = [[run.costs[kind] for kind in kinds] for run in runs]
    _draw_grouped_bars(figure, [_format_cost_kind(kind, runs) for kind in kinds], values, runs)
    return figure


@style.apply_style()
def plot_waterfall(difference: PairedDifference) -> Figure:
    """Plot the change in mean cost by kind. A change that is not significant is grey."""
    runs, scenario = (difference.base, difference.case), difference.case.scenario
    changes = {
        kind: change
        for kind in difference.case.costs
        if (change := estimate_difference(*([one.costs[kind] for one in run.outcomes] for run in runs))).mean
    }
    total = difference.estimate_change("cost")
    assert total
    movement = f"{'rises' if total.mean > 0 else 'falls'} by {format_currency(scenario, abs(total.mean))}"
    cases = f"from {style.shorten_text(difference.base_label, 50)} to {style.shorten_text(difference.label, 50)}"
    title = f"cost {movement if total.mean else 'does not change'} {cases}"
    if total.mean and total.is_zero_included:
        title += ", which is not significant"
    elif total.mean:
        title += f", mainly in {max(changes, key=lambda k: changes[k].mean * total.mean).replace('_', ' ')}"
    figure = style.create_chart(title, 1.2 + 0.36 * (len(changes) + 1))
    axes = figure.subplots()
    steps = [*changes.values(), total]
    sizes = np.array([step.mean for step in steps])
    starts = np.append((sizes.cumsum() - sizes)[:-1], 0)
    colors = [_choose_color(step) for step in steps]
    axes.barh(range(len(steps)), sizes, 0.6, starts, color=[*colors[:-1], "#333333"])
    axes.vlines((starts + sizes)[:-1], np.arange(len(changes)), np.arange(len(changes)) + 1, style.GRAY, linewidth=0.6)
    for row, (step, start) in enumerate(zip(steps, starts, strict=True)):
        sign = "+" if step.mean > 0 else ""
        suffix = " (not significant)" if step.mean and step.is_zero_included else ""
        text = f"{sign}{style.format_rounded(step.mean)}{suffix}"
        axes.annotate(text, (max(start, start + step.mean), row), (4, 0), textcoords="offset points", va="center")
    axes.use_sticky_edges = False
    low, high = axes.get_xlim()
    axes.set_xlim(low, high + 0.3 * (high - low))  # space for the labels
    style.set_row_labels(axes, [*(_format_cost_kind(kind, runs) for kind in changes), "total"])
    style.set_number_axis(axes.xaxis, style.format_money_label("change in mean cost", scenario))
    return figure


@style.apply_style()
def plot_lateness_histogram(runs: Sequence[RunData]) -> Figure:
    """Plot the mean units by days late. The title describes the run with the lowest fill rate."""

    def get_bin_name(days: int | None) -> str:
        return "never delivered" if days is None else next(name for name, limit in _BINS.items() if days <= limit)

    def compute_mean_units(run: RunData, name: str) -> float:
        histograms = (summary.units_by_days_late.items() for summary in run.daily_summaries)
        return fmean(sum(size for days, size in pairs if get_bin_name(days) == name) for pairs in histograms)

    def find_max_delay(run: RunData) -> int:
        return max((days or 0 for summary in run.daily_summaries for days in summary.units_by_days_late), default=0)

    last_bin = get_bin_name(max(map(find_max_delay, runs)))
    rows = [*list(_BINS)[: list(_BINS).index(last_bin) + 1], get_bin_name(None)]
    index = min(range(len(runs)), key=lambda i: fmean(outcome.fill_rate or 0 for outcome in runs[i].outcomes))
    outcomes, max_delay = runs[index].outcomes, find_max_delay(runs[index])
    on_time, delivered = (fmean(getattr(one, name) or 0 for one in outcomes) for name in ("fill_rate", "delivered"))
    late = format_percent(max(0, delivered - on_time))
    delay = format_count(max_delay, "day")
    title = f"{late} of units arrive late, by up to {delay}" if max_delay else "no unit is late"
    if delivered < 1:
        title += f", and {format_percent(1 - delivered)} are never delivered"
    case = build_labels(runs)[index] if len(runs) > 1 else ""
    figure = style.create_chart(title, _compute_height(len(rows), runs), case)
    axes = figure.subplots()
    style.set_number_axis(axes.xaxis, "mean units per run")
    axes.set_ylabel("days late")
    _draw_grouped_bars(figure, rows, [[compute_mean_units(run, row) for row in rows] for run in runs], runs)
    return figure
