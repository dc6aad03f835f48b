"""The charts of sweeps and stress tests."""

import numpy as np
from matplotlib.figure import Figure

from supplylab.experiments.stress import StressData
from supplylab.experiments.sweep import SweepData
from supplylab.reports.charts import style
from supplylab.reports.charts.style import shorten_text
from supplylab.reports.comparison_text import describe_weakest_point, format_point_label
from supplylab.reports.formatting import format_currency, format_list, format_percent

MAX_AXIS_LABELS = 12


def _get_metric_labels(sweep: SweepData) -> dict[str, str]:
    service = {"fill_rate": "fill rate"} if sweep.frontier else {}
    return service | {"cost": style.format_money_label("cost", sweep.scenario)}


def _describe_lowest_cost(sweep: SweepData) -> str:
    cost = format_currency(sweep.scenario, sweep.cheapest.get_mean("cost"))
    return f"the cost is lowest, {cost}, with {format_point_label(sweep, sweep.cheapest)}"


@style.apply_style()
def plot_curve(sweep: SweepData) -> Figure:
    """Plot the fill rate and the cost against the one input of `sweep`."""
    (axis,), metrics = sweep.inputs, _get_metric_labels(sweep)
    figure = style.create_chart(_describe_lowest_cost(sweep), 1.2 + 2 * len(metrics))
    panels = figure.subplots(len(metrics), sharex=True, squeeze=False)[:, 0]
    positions = np.array(axis.numbers or range(len(axis.values)))
    order = positions.argsort()
    for axes, (name, label) in zip(panels, metrics.items(), strict=True):
        scores = [point.estimate_score(name) for point in sweep.points]
        mean, low, high = np.array([list(vars(one).values()) if one else [np.nan] * 3 for one in scores])[order].T
        (line,) = axes.plot(positions[order], mean, "o-" if axis.numbers else "o", color=style.BLUE)
        bars = axes.vlines(positions[order], low, high, color=style.BLUE, alpha=0.3, linewidth=7)
        style.set_number_axis(axes.yaxis, label, percent=name == "fill_rate")
    if not axis.numbers:
        panels[-1].set_xticks(positions, [shorten_text(value, 80 // len(positions) + 4) for value in axis.values])
    panels[-1].set_xlabel(shorten_text(axis.name, 90))
    if sweep.replications > 1:
        style.add_legend(figure, [line, bars], ["mean", "95% interval"])
    return figure


@style.apply_style()
def plot_heat_map(sweep: SweepData) -> Figure:
    """Plot the fill rate and the cost over the two inputs of `sweep`."""
    (row_input, column_input), metrics = sweep.inputs, _get_metric_labels(sweep)
    shape = len(row_input.values), len(column_input.values)
    panel_height = 1.2 + 0.3 * min(MAX_AXIS_LABELS, max(shape[0], 6))
    figure = style.create_chart(_describe_lowest_cost(sweep), len(metrics) * panel_height)
    for axes, (name, label) in zip(figure.subplots(len(metrics), squeeze=False)[:, 0], metrics.items(), strict=True):
        means = np.reshape([point.get_mean(name) for point in sweep.points], shape)
        cells = axes.imshow(means, cmap="cividis" if name == "fill_rate" else "cividis_r", aspect="auto")
        style.set_number_axis(figure.colorbar(cells).ax.yaxis, label, percent=name == "fill_rate")
        for (row, column), mean in np.ndenumerate(means if max(shape) <= MAX_AXIS_LABELS else np.zeros((0, 0))):
            is_dark = sum(cells.to_rgba(np.array([mean]))[0][:3]) < 1.5
            text = format_percent(mean) if name == "fill_rate" else style.format_rounded(mean)
            axes.text(column, row, text, ha="center", va="center", fontsize=8, color="white" if is_dark else "black")
        for axis, values in (axes.xaxis, column_input.values), (axes.yaxis, row_input.values):
            indices = range(0, len(values), -(-len(values) // MAX_AXIS_LABELS))
            axis.set_ticks(indices, [shorten_text(values[index], 70 // len(indices) + 2) for index in indices])
        axes.set_xlabel(shorten_text(column_input.name, 80))
        axes.set_title(f"rows: {shorten_text(row_input.name, 80)}")
    return figure


@style.apply_style()
def plot_frontier(sweep: SweepData) -> Figure:
    """Plot each point's cost before penalties against its fill rate, and join the Pareto-efficient points."""
    frontier = sweep.frontier
    low, high = frontier[0], frontier[-1]
    title = f"{format_point_label(sweep, high)} gives both the best fill rate and the lowest cost before penalties"
    if low is not high:
        extra = format_currency(sweep.scenario, high.operating_cost - low.operating_cost)
        rates = f"{format_percent(low.get_mean('fill_rate'))} to {format_percent(high.get_mean('fill_rate'))}"
        title = f"raising the fill rate from {rates} costs {extra} more, before penalties"
    figure = style.create_chart(title, 4.6, "Frontier")
    axes = figure.subplots()
    dominated = [point for point in sweep.points if point not in frontier]
    crosses, line = (
        axes.plot([p.get_mean("fill_rate") for p in points], [p.operating_cost for p in points], marker, color=color)[0]
        for points, marker, color in ((dominated, "x", style.GRAY), (frontier, "o-", style.BLUE))
    )
    axes.margins(0.15)
    label_positions = np.array([[np.inf, np.inf]])
    for point in reversed(frontier):
        anchor = point.get_mean("fill_rate"), point.operating_cost
        axes.autoscale_view()
        position = axes.transLimits.transform(anchor)
        if (abs(label_positions - position) > (0.14, 0.055)).any(axis=1).all():  # overlaps no other label
            label = shorten_text(", ".join(point.values), 16)
            axes.annotate(label, anchor, (-6, 5), textcoords="offset points", ha="right")
            label_positions = np.vstack([label_positions, position])
    style.set_number_axis(axes.xaxis, "fill rate", percent=True)
    axes.set_xticks([x for x in axes.get_xticks() if axes.get_xlim()[0] <= x <= min(1, axes.get_xlim()[1])])
    style.set_number_axis(axes.yaxis, style.format_money_label("cost before penalties", sweep.scenario))
    names = " and ".join(one.name for one in sweep.inputs)
    axes.set_title(f"labels: {shorten_text(names, 90)}")
    legend = {"efficient frontier": line} | ({"dominated": crosses} if dominated else {})
    style.add_legend(figure, list(legend.values()), list(legend))
    return figure


@style.apply_style()
def plot_weak_points(stress: StressData) -> Figure:
    """Plot the time to survive and the extra cost of the highest-ranked outages."""
    rows = stress.outages[: style.MAX_ROWS]
    figure = style.create_chart(describe_weakest_point(stress), 1.3 + 0.34 * len(rows))
    left, right = figure.subplots(1, 2, sharey=True)
    positions = range(len(rows))
    bars = left.barh(positions, [row.time_to_survive or 0 for row in rows], 0.6, color=style.BLUE)
    survival = ["never" if row.time_to_survive is None else str(row.time_to_survive) for row in rows]
    labels = ["inconclusive" if row.is_inconclusive else text for row, text in zip(rows, survival, strict=True)]
    left.bar_label(bars, labels, padding=3)
    left.set_xlim(0, 1.2 * max(5, *(row.time_to_survive or 0 for row in rows)))
    left.set_title("Days to first service impact")
    style.set_number_axis(left.xaxis, "days")
    colors = [style.GRAY if row.cost.is_zero_included else style.RED for row in rows]
    costs = [row.cost.mean for row in rows]
    bars = right.barh(positions, costs, 0.6, color=colors, xerr=[row.cost.margin for row in rows])
    right.bar_label(bars, [style.format_rounded(cost) for cost in costs], padding=3)
    right.margins(x=0.25)  # space for the labels
    right.axvline(0, color="black", linewidth=0.8)
    right.set_title(f"Extra cost, {stress.days:,}-day outage")
    right.tick_params(axis="y", length=0)
    label = "mean and 95% interval" if len(stress.base) > 1 else "cost"
    style.set_number_axis(right.xaxis, style.format_money_label(label, stress.scenario), 4)
    style.set_row_labels(left, [f"{shorten_text(row.target, 24)} ({format_list(row.kinds)})" for row in rows], 44)
    return figure
