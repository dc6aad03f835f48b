"""The theme of the charts, and their shared axes, labels and legends."""

import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from supplylab.agent.core.messages import sanitize_text
from supplylab.experiments.run_data import RunData
from supplylab.reports.charts.fonts import add_fallback_fonts, warn_missing_font
from supplylab.reports.formatting import format_list
from supplylab.scenarios import Scenario
from supplylab.version import __version__

# The Okabe-Ito palette, for colour-blind readers. Lines also differ in their dash pattern, for print.
COLORS = BLUE, RED, GREEN, PINK, AMBER = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"
DASHES = "-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))
GRAY = "#8c8c8c"
MAX_ROWS = 12
_STYLE: Any = {
    "text.parse_math": False,  # a `$` in an id is literal
    "font.size": 10,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.1,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "supplylab",  # so that the same results give the same file
}


@contextmanager
def apply_style() -> Iterator[None]:
    """Apply the theme, as a context manager or a decorator."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `render_png` warns once; an SVG keeps the text
        yield


class Chart(Figure):
    """A figure that uses fallback fonts, and that a notebook can display."""

    def draw(self, renderer: RendererBase) -> None:
        add_fallback_fonts(self)
        super().draw(renderer)

    def _repr_png_(self) -> bytes:
        """Render the chart for a notebook, without pyplot."""
        return render_png(self)


@apply_style()
def render_png(figure: Figure) -> bytes:
    """Render `figure` as PNG. Log a warning if no installed font has one of its characters."""
    if add_fallback_fonts(figure):
        warn_missing_font()
    data = io.BytesIO()
    figure.savefig(data, format="png", dpi=120, metadata={"Software": f"supplylab {__version__}"})
    return data.getvalue()


@apply_style()
def render_svg(figure: Figure) -> bytes:
    """Render `figure` as reproducible SVG, with its text as text."""
    data = io.BytesIO()
    figure.savefig(data, format="svg", metadata={"Date": None, "Creator": f"supplylab {__version__}"})
    return data.getvalue()


def create_chart(title: str, height: float, case: str = "") -> Figure:
    """Create an empty chart, `height` inches tall without its `title`. `case`, if given, prefixes the title."""
    title = f"{shorten_text(case, 50)}: {title}" if case else title[0].upper() + title[1:]
    lines = textwrap.wrap(shorten_text(title, 240), 80)
    figure = Chart(figsize=(9, height + 0.22 * len(lines)), layout="constrained")
    figure.suptitle("\n".join(lines), x=0.01, ha="left", fontweight="bold")
    return figure


def shorten_text(text: str, limit: int = 34) -> str:
    """Return one printable line of at most `limit` characters. It omits the middle, as ids often differ at the end."""
    text = sanitize_text(text)
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[len(text) - (limit - 1) // 2 :]}"


def format_compact(value: float, _: object = None) -> str:
    """Format `value` like `1.25M`, `340k` or `1,200`. The second parameter is for `FuncFormatter`."""
    for size, suffix in (1e12, "T"), (1e9, "bn"), (1e6, "M"), (1e4, "k"):
        if abs(value) >= size:
            return f"{value / (1e3 if suffix == 'k' else size):.4g}{suffix}"
    return f"{value + 0:,.4g}" if abs(value) < 1000 else f"{value:,.0f}"


def format_rounded(value: float) -> str:
    """Format `value` compactly, with 3 significant digits."""
    return format_compact(float(f"{value:.3g}"))


def set_number_axis(axis: Axis, label: str, bin_count: int = 5, *, percent: bool = False) -> None:
    """Give `axis` a `label`, a grid and at most `bin_count` intervals. With `percent`, 1 is shown as 100%."""
    axis.set_major_locator(MaxNLocator(bin_count, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter((lambda value, _: f"{100 * value:.4g}%") if percent else format_compact))
    axis.set_label_text(label)
    axis.grid(True)


def format_money_label(label: str, scenario: Scenario) -> str:
    """Append the currency of `scenario` to `label`, if it has one."""
    return f"{label} ({shorten_text(scenario.currency)})" if scenario.currency else label


def set_row_labels(axes: Axes, names: Sequence[str], limit: int = 34) -> None:
    """Label the rows from the top down with `names`, each shortened to `limit` characters."""
    axes.set_yticks(range(len(names)), [shorten_text(name, limit) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def add_legend(figure: Figure, handles: Sequence[Any], names: Sequence[str]) -> None:
    """Add a legend below the axes, in as many columns as `names` allow."""
    names = [shorten_text(name, 48) for name in names]
    column_count = max(1, 100 // (max(map(len, names), default=0) + 6))
    figure.legend(handles, names, loc="outside lower center", ncols=column_count)


def set_time_axis(axes: Axes, scenario: Scenario) -> None:
    """Set the x axis to the days of `scenario`, labelled with dates if it has a `start`."""
    days, start = range(scenario.today, scenario.days), scenario.start
    step = next(step for step in (1, 2, 3, *(7 * 2**power for power in range(20))) if len(days) <= 8 * step)
    date_format = "%d %b" if len(days) < 366 else "%b %Y"
    labels = [f"{start + timedelta(day):{date_format}}" if start else str(day) for day in days[::step]]
    axes.set_xticks(days[::step], labels)
    axes.set_xlim(days.start - 0.5, days.stop - 0.5)
    axes.set_xlabel(f"date, from {start + timedelta(days.start)}" if start else "day")


def shade_events(panels: Sequence[Axes], runs: Sequence[RunData]) -> tuple[list[Any], list[str]]:
    """Shade the first replication's events in `panels`. Return one legend handle and label, or none if no event."""
    events = dict.fromkeys(event for run in runs for event in run.daily_summaries[0].scheduled_events)
    spans = {(event.start, event.start + 1 if event.row.effect == "loss" else event.end) for event in events}
    shades = [
        axes.axvspan(start - 0.5, end - 0.5, facecolor="#e8e8e8", edgecolor="white", zorder=0)
        for start, end in sorted(spans)
        for axes in panels
    ]
    names = dict.fromkeys(event.row.label for event in events)
    legend = format_list((shorten_text(name, 48 if len(names) == 1 else 20) for name in names), max_count=3)
    return ([shades[0]], [legend]) if shades else ([], [])
