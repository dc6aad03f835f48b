"""The sentences that describe a run, its method and its caveats."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from supplylab.agent.planners.registry import BUILT_IN_PLANNERS
from supplylab.experiments.analysis.causes import DiagnosedOrderLine, group_by_cause
from supplylab.experiments.cases import BaseCase
from supplylab.experiments.run_data import AgentRunData, RunData, compute_committed_stock_cost, find_future_orders
from supplylab.reports import audit_text
from supplylab.reports import formatting as fmt
from supplylab.reports.diagnostic_text import format_cause_source
from supplylab.scenarios import Scenario
from supplylab.scenarios.resolution import ResolvedScenario
from supplylab.scenarios.tables import Order
from supplylab.sim.scores import Outcome
from supplylab.utils.grouping import group_by
from supplylab.utils.quantities import format_units

MAX_ASSUMPTIONS, MAX_WARNINGS = 10, 5


def get_penalties_label(*runs: RunData) -> str:
    return "assumed penalties" if any(run.assumed_penalties for run in runs) else "penalties"


def format_planner(case: RunData | BaseCase) -> str:
    """Return `planner mrp` or `saved plan p.yaml`."""
    if case.is_plan:  # a `Plan` object has no file name, and is labelled "plan"
        return "saved plan" if case.planner == "plan" else f"saved plan {case.planner}"
    return f"planner {case.planner}"


def format_lines_and_units(orders: Sequence[Order]) -> str:
    """Return the number of `orders` and their open quantity."""
    units = format_units(sum(row.quantity - row.shipped for row in orders))
    return f"{fmt.format_count(len(orders), 'order line')} ({units} {'unit' if units == '1' else 'units'})"


def summarize_run(run: RunData) -> list[str]:
    """Return a sentence on service, two on cost, and one on the main cause of poor service."""
    service = "Nothing was due."
    if run.scores["fill_rate"]:
        fill_rate, otif = (fmt.format_estimate(name, run.scores[name]) for name in ("fill_rate", "otif"))
        service = f"{fill_rate} of units arrive on time, and {otif} of orders on time and in full."
    metrics = "cost", "cash_spent", "penalties", "closing_stock"
    cost, cash, penalties, stock = (fmt.format_currency(run.scenario, run.mean(name)) for name in metrics)
    cash += f", and {get_penalties_label(run)} come to {penalties}" if run.mean("penalties") else ""
    money = f"Cash spent is {cash}. With the change in stock, which closes at {stock}, the cost is {cost}."
    scope = " in the first replication" if len(run.outcomes) > 1 else ""
    return [service, money, *describe_main_cause(run.late_lines if run.plan else (), scope)]


def describe_main_cause(lines: Sequence[DiagnosedOrderLine], scope: str = "") -> Iterator[str]:
    """Yield a sentence on the root cause with the largest share of the units of `lines`, unless it is empty."""
    if groups := group_by_cause(lines):
        cause, units = groups[0].cause, groups[0].units
        fraction = units / sum(group.units for group in groups)
        size = f"{fmt.format_number(fmt.UNITS, units)} units, or {fraction:.0%} of those late or lost"
        yield f"The main cause of poor service{scope} is {format_cause_source(cause)} ({cause.kind}): {size}."


def describe_method(scenario: Scenario, replications: int, seed: int) -> str:
    """Return the size of the experiment, and how to read its numbers."""
    size = f"{fmt.format_count(replications, 'replication')} of {fmt.format_count(scenario.days, 'day')}"
    intervals = " Figures are means, with 95% intervals in brackets." if replications > 1 else ""
    return f"{size}, from seed {seed}.{intervals}" + (f" Money is in {scenario.currency}." if scenario.currency else "")


def describe_common_setup(cases: Iterable[RunData | BaseCase]) -> str:
    """Return a sentence that names the planners of `cases`, which share their random numbers."""
    planners = fmt.format_list(dict.fromkeys(f"the {format_planner(case)}" for case in cases))
    return f"The cases run under {planners}, on the same random numbers."


def describe_stock_change(scenario: Scenario, outcomes: Sequence[Outcome]) -> Iterator[str]:
    """Yield a note if `stock_change` charges for orders that are still open after the last day."""
    if (cost := compute_committed_stock_cost(scenario, outcomes)) > 0.005:
        amount = fmt.format_money(cost)
        yield f"The cost includes {amount} in `stock_change` for ordered units that leave after the last day."


def iter_notes(run: RunData) -> Iterator[str]:
    """Yield the caveats that a reader of the scores of `run` needs."""
    scenario = run.scenario
    yield from filter(None, [run.note])
    if run.is_static_plan and run.outcomes[0].fill_rate not in (None, 1) and (orders := find_future_orders(scenario)):
        yield (
            f"A saved plan does not react to the {format_lines_and_units(orders)} placed during the run, "
            "which `plan` leaves out. Without a saved plan, `run` plans again as orders come in."
        )
    if run.above_bound:
        excess, bound = fmt.format_metric(fmt.MONEY, run.above_bound), fmt.format_money(fmean(run.bounds))
        yield f"The cost is {excess} above {bound}, the lower bound with perfect information."
    yield from describe_stock_change(scenario, run.outcomes)
    yield from audit_text.describe_unused_forecast(scenario)
    yield from audit_text.describe_long_lead_times(scenario)
    if scenario.rules and not run.has_final_rules and run.planner not in BUILT_IN_PLANNERS:
        yield "The scenario's reorder rules did not act: a plan replaces them, and this one has none."
    if run.failures:
        reasons = " ".join(f"{row.step} on day {row.day}: {row.reason}." for row in run.failures[:MAX_WARNINGS])
        yield f"{fmt.format_count(len(run.failures), 'step')} of the first replication did not happen. {reasons}"
    if (run.costs["lateness"] or run.costs["shortage"]) and run.assumed_penalties:
        yield "Penalties for lateness and shortage are assumed; `supplylab check` prints them."
    yield from audit_text.describe_infeasibilities(run.resolved)[:MAX_WARNINGS]
    if isinstance(run, AgentRunData):
        if run.samples > 1:
            yield f"These are {run.samples} samples of the agent, each on the same random numbers."
        if roles := [role for role, usage in run.usage.items() if usage.unpriced and role != "agent"]:
            yield f"No price is known for the {fmt.format_list(roles)}, so the limits were those on tokens and calls."


def build_method_notes(runs: Mapping[str, RunData]) -> list[str]:
    """Return the method, notes and assumptions of `runs`, by label. A note on only some of them names those."""
    first = next(iter(runs.values()))
    pairs = ((note, label) for label, run in runs.items() for note in dict.fromkeys(iter_notes(run)))
    notes = [
        note if len(group) == len(runs) else f"For {fmt.format_list(label for _, label in group)}: {note}"
        for note, group in group_by(pairs, lambda pair: pair[0]).items()
    ]
    assumptions = _describe_assumptions(run.resolved for run in runs.values())
    return [describe_method(first.scenario, len(first.outcomes), first.seed), *notes, *assumptions]


def build_case_notes(case: BaseCase, replications: int) -> list[str]:
    """Return the method, notes and assumptions of a sweep or a stress test."""
    scenario = case.scenario
    notes = [f"{describe_method(scenario, replications, case.seed)} {describe_common_setup([case])}"]
    if case.changes:
        notes.append(f"Changed first: {'; '.join(map(str, case.changes))}")
    return [*notes, *audit_text.describe_long_lead_times(scenario), *_describe_assumptions([scenario])]


def _describe_assumptions(scenarios: Iterable[Scenario | ResolvedScenario]) -> list[str]:
    penalties = (line for scenario in scenarios for line in audit_text.describe_assumed_penalties(scenario))
    lines = [f"Assumed: {penalty}." for penalty in dict.fromkeys(penalties)]
    if len(lines) > MAX_ASSUMPTIONS:
        lines[MAX_ASSUMPTIONS:] = [f"`supplylab check` prints {len(lines) - MAX_ASSUMPTIONS:,} more."]
    return lines
