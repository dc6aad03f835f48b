"""The chart of a demand backtest."""

import math
from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from supplylab.forecasting.backtest import Backtest
from supplylab.reports.charts.style import BLUE, add_legend, apply_style, create_chart, set_number_axis, shorten_text


@apply_style()
def plot_backtest(title: str, backtests: Mapping[str, Backtest], period: str, labels: Sequence[str]) -> Figure:
    """Plot each item's orders against its holdout prediction. `labels` name each `period`, a week or a month."""
    column_count = min(2, len(backtests))
    row_count = math.ceil(len(backtests) / column_count)
    figure = create_chart(title, 0.7 + 1.9 * row_count)
    label_step = math.ceil(len(labels) / 4)
    for number, (item, backtest) in enumerate(backtests.items(), 1):
        axes = figure.add_subplot(row_count, column_count, number, title=shorten_text(item))
        holdout = [len(labels) - backtest.holdout_count - 0.5, len(labels) - 0.5]
        handles = [
            *axes.plot(backtest.actual, color="black", linewidth=1),
            *axes.plot(holdout, [backtest.mean] * 2, color=BLUE, linestyle="--"),
            axes.fill_between(holdout, backtest.low, backtest.high, color=BLUE, alpha=0.2, linewidth=0),
        ]
        axes.set_ylim(bottom=0)
        axes.set_xticks(range(0, len(labels), label_step), labels[::label_step])
        set_number_axis(axes.yaxis, f"units a {period}", 4)
    add_legend(figure, handles, ["ordered", f"mean, fitted on the earlier {period}s", "90% prediction interval"])
    return figure
