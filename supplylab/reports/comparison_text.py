"""The sentences that describe differences between cases: in a comparison, a sweep or a stress test."""

from collections.abc import Iterator

from supplylab.agent.planners.registry import BUILT_IN_PLANNERS
from supplylab.experiments.differences import PairedDifference
from supplylab.experiments.stress import Outage, StressData
from supplylab.experiments.sweep import SweepData, SweepPoint
from supplylab.reports import formatting as fmt
from supplylab.reports.audit_text import describe_unused_sources
from supplylab.reports.diagnostic_text import format_location
from supplylab.reports.run_text import format_planner, get_penalties_label
from supplylab.utils.intervals import Estimate

MIN_BASE_FILL_RATE = 0.9
MAX_ACTIONS = 4


def describe_low_fill_rate(fill_rate: Estimate | None, label: str | None, planner: str) -> Iterator[str]:
    """Yield a warning if the `fill_rate` of the base case `label` is so low that the scenario is probably wrong."""
    if fill_rate and fill_rate.mean < MIN_BASE_FILL_RATE:
        command = f"explain --planner {planner}`" if planner in BUILT_IN_PLANNERS else f"explain` with {planner}"
        yield (
            f"Before any change, {label or 'the scenario'} already misses {fmt.format_percent(1 - fill_rate.mean)} of "
            f"its demand. If the real company does better, fix the scenario first: `supplylab {command} says why."
        )


def format_point_label(sweep: SweepData, point: SweepPoint) -> str:
    return " and ".join(map(str, sweep.list_changes(point)))


def format_target(outage: Outage) -> str:
    return f"the {fmt.format_list(outage.kinds)} {outage.target}"


def describe_time_to_survive(outage: Outage) -> str:
    delay = f"after {fmt.format_count(outage.time_to_survive, 'day')}" if outage.time_to_survive else "at once"
    return f"without it, service is affected {delay}"


def describe_weakest_point(stress: StressData) -> str:
    """Return the main conclusion of `stress`, without a full stop."""
    first = stress.outages[0]
    if first.is_inconclusive:
        return "Inconclusive: service is worse in some replications, but no outage has a significant effect"
    if first.time_to_survive is None:
        return "No single outage affects service within the run"
    return f"The weakest point is {format_target(first)}: {describe_time_to_survive(first)}"


def summarize_difference(pair: PairedDifference) -> list[str]:
    """Return a paragraph on service, and one on cost."""
    fill_rate = f"{pair.label} against {pair.base_label}: {_describe_fill_rate(pair)}"
    service = [*_describe_sales(pair), *_describe_timing(pair), *_describe_tail(pair), *_describe_unused_sources(pair)]
    return [" ".join([fill_rate, *service]), " ".join([*_describe_costs(pair), *_describe_actions(pair)])]


def _describe_change(subject: str, change: Estimate, kind: fmt.NumberFormat, unit: str = "") -> str:
    """Return a clause on the `change` in `subject`, whose values have the format `kind`."""
    if change.low == change.high == 0:
        return f"{subject} does not change"
    if change.is_zero_included:
        return f"{subject} changes by {fmt.format_metric(kind.difference, change, unit)}"
    low, high = sorted([abs(change.low), abs(change.high)])
    size = fmt.format_metric(kind.difference, Estimate(abs(change.mean), low, high), unit, signed=False)
    return f"{subject} {'rises' if change.mean > 0 else 'falls'} by {size}"


def _join_clauses(*clauses: str) -> str:
    text = ", and ".join(clauses)
    return f"{text[0].upper()}{text[1:]}."


def _describe_fill_rate(pair: PairedDifference) -> str:
    before, after = pair.base.scores["fill_rate"], pair.case.scores["fill_rate"]
    if not (before and after and (change := pair.estimate_change("fill_rate"))):
        return "there is no fill rate to compare, as nothing is due."
    if before == after:
        return f"the fill rate stays at {fmt.format_percent(after.mean)}."
    levels = f"from {fmt.format_percent(before.mean)} to {fmt.format_percent(after.mean)}"
    if change.is_zero_included:
        return f"the fill rate goes {levels}: {_describe_change('it', change, fmt.PERCENT)}."
    return f"{_describe_change('the fill rate', change, fmt.PERCENT)}, {levels}."


def _describe_sales(pair: PairedDifference) -> Iterator[str]:
    subject, kind, unit = "the number of {} units", fmt.UNITS, ""
    if pair.has_prices:
        subject, kind, unit = "the value of {} sales", fmt.MONEY, pair.case.scenario.currency or ""
    changes = ((subject.format(status), metric.change) for status, metric in pair.sales_changes.items())
    if clauses := [_describe_change(name, change, kind, unit) for name, change in changes if change.low or change.high]:
        yield _join_clauses(*clauses)


def _describe_timing(pair: PairedDifference) -> Iterator[str]:
    if not (impact := pair.first_impact):
        return
    scenario = pair.case.scenario
    text = f"The first service impact is on {fmt.format_day_phrase(scenario, impact.median_day)}"
    if impact.earliest_day < impact.median_day:
        text += f" in the median run, and on {fmt.format_day_phrase(scenario, impact.earliest_day)} at the earliest"
    if impact.affected_fraction < 0.995:
        text += f"; {1 - impact.affected_fraction:.0%} of runs have none"
    yield f"{text}."
    if pair.recovery_day is None:
        yield "Service has not recovered by the last day on which anything is due."
    else:
        yield f"Service recovers on {fmt.format_day_phrase(scenario, pair.recovery_day)}."


def _describe_tail(pair: PairedDifference) -> Iterator[str]:
    (base_rate, base_cost), (rate, cost) = pair.base.tail_means, pair.case.tail_means
    if len(pair.case.outcomes) > 1 and base_rate is not None and rate is not None:
        rates = " against ".join(map(fmt.format_percent, (rate, base_rate)))
        costs = " against ".join(fmt.format_currency(pair.case.scenario, value or 0) for value in (cost, base_cost))
        yield f"In the worst 10% of runs the mean fill rate is {rates}, and the mean cost {costs}."


def _describe_unused_sources(pair: PairedDifference) -> Iterator[str]:
    if pair.case.planner == "current" and (sources := describe_unused_sources(pair.base.resolved, pair.case.resolved)):
        yield f"The reorder rules never use what was added ({fmt.format_list(sources, 3)}), so supply is unchanged."
        yield "Add a rule for it, or see what `--planner auto` does with it."


def _describe_costs(pair: PairedDifference) -> Iterator[str]:
    subjects = {
        "cash_spent": "cash spent",
        "penalties": f"the sum of {get_penalties_label(pair.base, pair.case)}",
        "closing_stock": "closing stock",
        "cost": "the cost, with penalties and stock change,",
    }
    for metric, subject in subjects.items():
        if change := pair.estimate_change(metric):
            yield _join_clauses(_describe_change(subject, change, fmt.MONEY, pair.case.scenario.currency or ""))


def _describe_actions(pair: PairedDifference) -> Iterator[str]:
    if pair.is_planner_change and pair.action_changes:
        clauses = []
        for action, (*_, change) in pair.action_changes[:MAX_ACTIONS]:
            size = f"{fmt.format_number(fmt.UNITS, abs(change.mean))} {'more' if change.mean > 0 else 'fewer'}"
            location = ("" if action.verb in ("buy", "make") else "from ") + format_location(action)
            clauses.append(f"{action.verb}s {size} units of {action.item} {location}")
        yield f"The {format_planner(pair.case)} {fmt.format_list(clauses)}."
