"""The pass rates of a routine's versions."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from supplylab.reports.charts.style import BLUE, GRAY, GREEN, add_legend, apply_style, create_chart, set_number_axis

_SET_STYLES = {"training": (GRAY, "o"), "validation": (BLUE, "s"), "final": (GREEN, "D")}


@apply_style()
def plot_pass_rates(title: str, rows: Sequence[Sequence[Any]]) -> Figure:
    """Plot `rows`: each is a version's number, parent and verdict, then an `Estimate` or None for each case set."""
    figure = create_chart(title, 4)
    axes = figure.add_subplot()
    for index, (name, (color, marker)) in enumerate(_SET_STYLES.items()):
        rates = {number + 0.12 * (index - 1): scores[index] for number, _, _, *scores in rows if scores[index]}
        if rates:
            errors = zip(*((rate.mean - rate.low, rate.high - rate.mean) for rate in rates.values()), strict=True)
            means = [rate.mean for rate in rates.values()]
            axes.errorbar(list(rates), means, list(errors), fmt=marker, color=color, label=f"{name} cases")
    axes.set_xticks([number for number, *_ in rows], [f"{number}\n{verdict}" for number, _, verdict, *_ in rows])
    axes.set(xlabel="version", xlim=(-0.5, len(rows) - 0.5), ylim=(-0.03, 1.03))
    set_number_axis(axes.yaxis, "pass rate, with its 95% interval", 6, percent=True)
    add_legend(figure, *axes.get_legend_handles_labels())
    return figure
