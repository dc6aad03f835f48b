"""`check`: a scenario's contents, the assumptions that apply to it, and its infeasibilities."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from supplylab.experiments.audit.check import (
    RowCounts,
    compute_opening_stock,
    count_rows_outside_run,
    find_dominated_modes,
)
from supplylab.experiments.audit.demand_summary import DemandSummary, has_demand_overlap, summarize_demand
from supplylab.reports import audit_text
from supplylab.reports.formatting import format_count, format_day, format_list, format_money
from supplylab.scenarios import Scenario, ScenarioSource
from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.definition import ROWS
from supplylab.scenarios.loading import load_with_notes
from supplylab.scenarios.resolution import ResolvedScenario, resolve_scenario
from supplylab.utils.gc_control import pause_gc
from supplylab.utils.quantities import format_units


class Week(NamedTuple):
    """Units due in one week. `demand` is in addition to `orders`, and `forecast` is as the scenario gives it."""

    first_day: str
    orders: float
    demand: float
    forecast: float


@dataclass(frozen=True)
class Audit:
    """The report of `check`, in sentences. `treated` describes every row that was omitted or changed."""

    summary: list[str]
    assumed: list[str]
    infeasible: list[str]
    treated: list[str]
    warnings: list[str]
    weeks: list[Week]


@pause_gc()
def check(scenario: ScenarioSource) -> Audit:
    """Load `scenario` and audit it without simulating. Raise `ScenarioError`, with every error, if it is invalid."""
    scenario, notes = load_with_notes(scenario)
    resolved = resolve_scenario(scenario)
    demand, counts = summarize_demand(scenario, resolved), count_rows_outside_run(scenario)
    return Audit(
        summary=[*_describe_scenario(scenario, demand, counts), *_describe_opening_stock(resolved)],
        assumed=[*audit_text.describe_assumed_penalties(resolved), *audit_text.describe_column_defaults(scenario)],
        infeasible=audit_text.describe_infeasibilities(resolved),
        treated=[*(note.text for note in notes), *_describe_overdue_rows(counts)],
        warnings=list(_iter_warnings(scenario, resolved, demand)),
        weeks=[Week(format_day(scenario, day), *units) for day, units in demand.sum_by_week(scenario.today).items()],
    )


def _describe_scenario(scenario: Scenario, demand: DemandSummary, counts: RowCounts) -> Iterator[str]:
    start = f" from {scenario.start}" if scenario.start else ""
    warmup = f", of which the first {scenario.warmup:,} are not scored" if scenario.warmup else ""
    yield f"{scenario.name or 'The scenario'}: {format_count(scenario.days, 'day')}{start}{warmup}."
    if scenario.is_ongoing:
        yield "It is ongoing: demand continues after the last day, and backorders on that day can still be delivered."
    else:
        yield "It is finite: demand ends by the last day, and whatever is due and has not shipped by then is lost."
    sizes = (f"{table} {len(rows):,}" for table in ROWS if (rows := getattr(scenario, table)))
    yield f"Rows: {', '.join(sizes) or 'none'}."
    ordered = format_units(demand.orders.sum())
    yield f"Due within the run: {ordered} units from orders, and about {demand.demand.sum():,.0f} from demand."
    if counts.unscored_orders:
        yield f"Not scored, as they fall after the last day: {format_count(counts.unscored_orders, 'order line')}."


def _describe_opening_stock(resolved: ResolvedScenario) -> Iterator[str]:
    stock = compute_opening_stock(resolved)
    on_hand, on_order, at_item_cost = map(format_money, (stock.on_hand, stock.on_order, stock.on_hand_at_item_cost))
    if total := stock.on_hand + stock.on_order:
        yield f"Opening stock: {format_money(total)} at standard cost, with {on_hand} on hand and {on_order} on order."
    if count := stock.ignored_cost_count:
        comparison = f" At `cost`, the stock on hand would be {at_item_cost}." if at_item_cost != on_hand else ""
        yield (
            f"Standard cost ignores the `cost` of {format_count(count, 'item')} with an offer or a routing, "
            f"and is the lowest cost at which each can be bought or made.{comparison}"
        )


def _describe_overdue_rows(counts: RowCounts) -> Iterator[str]:
    if count := counts.overdue_orders:
        treatment = "These backorders incur their late cost, but are not in the service scores."
        yield f"Already overdue: {format_count(count, 'order line')}. {treatment}"
    if count := counts.overdue_inbound:
        yield f"Already late: {format_count(count, 'inbound row')}. These shipments arrive on the first day."
    if count := counts.expired_stock:
        yield f"Already expired: {format_count(count, 'stock row')}. This stock is written off on the first day."


def _iter_warnings(scenario: Scenario, resolved: ResolvedScenario, demand: DemandSummary) -> Iterator[str]:
    yield from audit_text.describe_unused_forecast(scenario)
    if (last_day := demand.early_end_day) is not None:
        yield (
            f"Nothing is due after day {format_day(scenario, last_day)}, and the run has {scenario.days:,} days. "
            "The remaining days do not test the plan: add `demand`, or lower `days`."
        )
    if has_demand_overlap(scenario):
        yield "`demand` comes on top of `orders`. If it is a sales forecast, give it `includes_orders: true`."
    yield from audit_text.describe_ending_forecasts(resolved)
    yield from audit_text.describe_long_lead_times(resolved.scenario)
    for kind, ids in Catalog(scenario).ids_by_kind.items():  # unresolved, so without the items that steps generate
        yield from audit_text.describe_similar_ids(kind, ids)
    for (origin, destination), modes in find_dominated_modes(scenario).items():
        yield (
            f"The standard lane from {origin} to {destination} is free and takes no time, "
            f"so nothing will go by {format_list(modes)}. Give it a cost and a lead time, or remove it."
        )
