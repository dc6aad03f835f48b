"""Charts over time: the load of each line, and a timeline of the plan."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from supplylab.experiments.analysis.journal import VERBS
from supplylab.experiments.run_data import RunData
from supplylab.reports.charts import style
from supplylab.reports.charts.style import shorten_text
from supplylab.reports.formatting import format_count, format_list
from supplylab.scenarios.calendars import build_calendars
from supplylab.utils.grouping import group_by, sum_by_key

MAX_LINES, MAX_ACTIONS = 4, 16
_MARKERS = dict(zip(VERBS.values(), zip(style.COLORS, "os>D", strict=False), strict=True))


@style.apply_style()
def plot_line_load(run: RunData, case: str = "") -> Figure:
    """Plot the mean daily hours of the `MAX_LINES` lines with the highest utilisation, against their capacity."""
    scenario, zeros = run.scenario, np.zeros(run.scenario.days)
    days = range(scenario.today, scenario.days)
    capacity = {line.id: line.hours for line in scenario.lines if line.hours}
    summaries, calendars = run.daily_summaries, build_calendars(scenario)
    used = {line: np.mean([summary.hours.get(line, zeros) for summary in summaries], axis=0)[days] for line in capacity}
    line_calendars = {line.id: calendars[line.calendar] for line in scenario.lines if line.calendar}
    workdays = {line: calendar.is_workday(np.array(days)).sum() for line, calendar in line_calendars.items()}
    daily = {line: used[line].sum() / max(1, workdays.get(line, len(days))) for line in capacity}
    lines = sorted(capacity, key=lambda line: -daily[line] / capacity[line])[:MAX_LINES]
    top, day = lines[0], "working day" if lines[0] in workdays else "day"
    hours = f"{daily[top]:.1f} of {capacity[top]:g} hours a {day} ({daily[top] / capacity[top]:.0%})"
    title = f"{shorten_text(top)} {'has the highest utilisation, and ' if len(capacity) > 1 else ''}works {hours}"
    figure = style.create_chart(title, 1.3 + 1.4 * len(lines), case or "Load")
    panels = list(figure.subplots(len(lines), sharex=True, squeeze=False)[:, 0])
    for axes, line in zip(panels, lines, strict=True):
        load = axes.stairs(used[line], np.arange(days.start - 0.5, days.stop), fill=True, color=style.BLUE)
        limit = axes.axhline(capacity[line], color=style.RED, linestyle="--")
        axes.set_title(shorten_text(line))
        axes.set_ylim(0, 1.1 * max(capacity[line], used[line].max()))
        style.set_number_axis(axes.yaxis, "hours", 4)
    shades, events = style.shade_events(panels, [run])
    style.set_time_axis(panels[-1], scenario)
    style.add_legend(figure, [load, limit, *shades], ["work and setups, mean", "regular hours a day", *events])
    return figure


@style.apply_style()
def plot_timeline(run: RunData, case: str = "") -> Figure:
    """Plot the highest-cost actions of the first replication. A marker's area is relative to its row's largest."""
    scenario, verbs = run.scenario, list(VERBS.values())
    actions = [entry for entry in run.period_entries if entry.kind in VERBS]
    groups = group_by(actions, lambda e: (VERBS[e.kind], e.item, e.party if e.kind == "purchased" else ""))
    ranked = sorted(groups, key=lambda row: (-sum(entry.cost for entry in groups[row]), -len(groups[row])))
    rows = sorted(ranked[:MAX_ACTIONS], key=lambda row: verbs.index(row[0]))
    day_counts = {verb: len({e.day for e in actions if e.kind == kind}) for kind, verb in VERBS.items()}
    title = "the plan " + format_list(f"{verb}s on {format_count(n, 'day')}" for verb, n in day_counts.items() if n)
    if len(rows) < len(groups):
        title += f"; the {len(rows)} highest-cost rows of {len(groups):,} are shown"
    figure = style.create_chart(title, 1.5 + 0.3 * len(rows), case)
    axes = figure.subplots()
    max_area = float(np.clip(300_000 / (scenario.days - scenario.today) ** 2, 25, 130))
    for index, row in enumerate(rows):
        units = sum_by_key((entry.day, entry.quantity) for entry in groups[row])
        color, marker = _MARKERS[row[0]]
        areas = max_area * np.array(list(units.values())) / max(units.values())
        axes.scatter(list(units), [index] * len(units), areas + 2, color, marker=marker, linewidths=0, clip_on=False)
    style.set_row_labels(axes, [_format_row_label(*row) for row in rows], 50)
    axes.grid(True, axis="y")
    shades, events = style.shade_events([axes], [run])
    style.set_time_axis(axes, scenario)
    label = "area: units, relative to the row" + (" (run 1)" if len(run.outcomes) > 1 else "")
    style.add_legend(figure, [Line2D([], [], marker="o", linestyle="", color=style.GRAY), *shades], [label, *events])
    return figure


def _format_row_label(verb: str, item: str, supplier: str) -> str:
    name = f"{verb} {shorten_text(item, 20)}"
    return f"{name} from {shorten_text(supplier, 18)}" if supplier else name
