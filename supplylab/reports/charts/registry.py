"""The charts of each experiment, by name. To add one, write its plot function and list it here."""

from collections.abc import Sequence
from functools import partial

from supplylab.experiments.differences import PairedDifference
from supplylab.experiments.run_data import RunData, build_labels
from supplylab.experiments.stress import StressData
from supplylab.experiments.sweep import SweepData
from supplylab.reports.charts import costs, network, schedule, stock, sweeps
from supplylab.reports.charts.factories import ChartFactories

MAX_CASES = 5


def build_run_charts(runs: Sequence[RunData], differences: Sequence[PairedDifference] = ()) -> ChartFactories:
    """Return the charts that have data to show. Charts of a single run show the last of `runs`."""
    shown, last = runs[:MAX_CASES], runs[-1]
    label = build_labels(runs)[-1] if len(runs) > 1 else ""
    summaries = last.daily_summaries
    charts: ChartFactories = {"stock": partial(stock.plot_stock_and_backlog, shown)}
    for number, difference in enumerate(differences[:MAX_CASES], 1):
        charts[f"waterfall-{number}".removesuffix("-1")] = partial(costs.plot_waterfall, difference)
    if any(any(run.costs.values()) for run in shown):
        charts["costs"] = partial(costs.plot_cost_by_kind, shown)
    if last.stockouts:
        charts["run-outs"] = partial(stock.plot_stockout_dates, last, label)
    if any(summary.units_by_days_late for run in shown for summary in run.daily_summaries):
        charts["lateness"] = partial(costs.plot_lateness_histogram, shown)
    if any(summary.hours for summary in summaries) and any(line.hours for line in last.scenario.lines):
        charts["line-load"] = partial(schedule.plot_line_load, last, label)
    if summaries[0].actions:
        charts["timeline"] = partial(schedule.plot_timeline, last, label)
        charts["network"] = partial(network.plot_network, last, label)
    return charts


def build_sweep_charts(sweep: SweepData) -> ChartFactories:
    """Return a curve for one input or a heat map for two, and the efficient frontier if anything was due."""
    plots = {"curve": sweeps.plot_curve} if len(sweep.inputs) == 1 else {"heat-map": sweeps.plot_heat_map}
    plots |= {"frontier": sweeps.plot_frontier} if sweep.frontier else {}
    return {name: partial(plot, sweep) for name, plot in plots.items()}


def build_stress_charts(stress: StressData) -> ChartFactories:
    """Return the chart that ranks the outages."""
    return {"weak-points": partial(sweeps.plot_weak_points, stress)}
