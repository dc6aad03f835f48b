"""Sentences for the results of `experiments.audit`. `check` prints them all, and other reports quote some."""

from collections.abc import Iterable, Iterator

from supplylab.experiments.audit import period_end
from supplylab.experiments.audit.assumptions import count_default_values, find_assumed_penalties
from supplylab.experiments.audit.check import find_similar_ids
from supplylab.experiments.audit.demand_summary import is_forecast_unused
from supplylab.experiments.audit.infeasibility import InfeasibilityKind, find_infeasibilities
from supplylab.experiments.audit.unused_sources import find_unused_sources
from supplylab.reports.formatting import format_count, format_day, format_list, format_money
from supplylab.scenarios import Scenario
from supplylab.scenarios.resolution import ResolvedScenario, resolve_scenario

MAX_ITEMS_NAMED = 10
_DEFAULT_DESCRIPTIONS = {  # the defaults that can change a score
    "items": {"holding_cost": "0, so holding stock costs nothing", "fractional": "false: whole units only"},
    "stock": {"quantity": "0"},
    "bom": {"quantity": "1"},
    "offers": {
        "lead_time": "0: it arrives at once",
        "unit_cost": "0: it is free",
        "order_cost": "0",
        "min_quantity": "0",
        "pack_size": "any quantity",
        "weekly_capacity": "no limit",
    },
    "lines": {"daily_setup": "false: it stays set up overnight"},
    "routings": {"setup_hours": "0", "setup_cost": "0", "unit_cost": "0", "lead_time": "0"},
    "lanes": {
        "mode": "standard",
        "lead_time": "0: it arrives at once",
        "unit_cost": "0",
        "shipment_cost": "0",
        "capacity": "no limit",
    },
    "customers": {
        "patience": "backorders wait to the end",
        "priority": "1",
        "partial": "true: an order may ship in parts",
        "max_early": "7 days",
    },
    "orders": {"placed": "in the book before day 0", "due": "the day placed, or day 0"},
    "demand": {"due_in": "0: due on the day placed", "start": "day 0", "days": "to the end"},
    "forecast": {"due_in": "0: due on the day placed", "start": "day 0", "days": "to the end"},
    "events": {"days": "to the end", "notice": "0: it comes without warning"},
    "risks": {"days": "to the end", "notice": "0: it comes without warning"},
    "rules": {"reorder_point": "the same as order_up_to", "review_days": "1", "max_order": "no limit"},
    "inbound": {"source": "the item's supplier there, if it has just one"},
    "runs": {"day": "0"},
}
_INFEASIBILITY_TEMPLATES = {
    InfeasibilityKind.NO_LANE: "No lane reaches {customer}; give the customer a `site`, or add a row to `lanes`.",
    InfeasibilityKind.NO_SOURCE: "{item} is ordered, but nobody makes, sells or stocks it.",
    InfeasibilityKind.NO_ITEM_LANE: "{customer} orders {item}, but every lane to them is for another item.",
    InfeasibilityKind.NO_SITE_LANE: "{customer} orders {item}, but no lane brings it to {sites}, which serves them.",
    InfeasibilityKind.NO_COMPONENTS: "{item} cannot be made at {sites}: nothing brings {components} there.",
    InfeasibilityKind.NO_ROUTING: "{item} has components, but no row in `routings` makes it.",
    InfeasibilityKind.NO_DEMAND: "Nothing is ordered: there are no `orders` and no `demand`.",
}
_SOURCE_TEMPLATES = {"offer": "{} from {} to {}", "routing": "{} on {}", "lane": "{} from {} to {}"}


def describe_assumed_penalties(scenario: Scenario | ResolvedScenario) -> Iterator[str]:
    """Yield a line for each derived penalty that some order would pay."""
    for penalty in find_assumed_penalties(resolve_scenario(scenario)):
        cost = format_money(penalty.cost) if penalty.cost >= 1 else f"{penalty.cost:.3g}"
        unit = "a unit a day" if penalty.column == "late_cost" else "a unit"
        origin = "the fill target" if penalty.is_from_fill_target else "its value"
        yield f"{penalty.column} of {penalty.item} for {format_list(penalty.customers)}: {cost} {unit}, from {origin}"


def describe_column_defaults(scenario: Scenario) -> Iterator[str]:
    """Yield a line for each default that `scenario` uses and that can change a score."""
    for table, descriptions in _DEFAULT_DESCRIPTIONS.items():
        rows = getattr(scenario, table) or ()
        for column, count in count_default_values(rows, descriptions).items():
            description = descriptions[column]
            if column == "holding_cost" and scenario.holding_rate is not None:
                description = f"{100 * scenario.holding_rate:g}% of the standard cost a year"
            scope = "" if count == len(rows) else f" (in {count:,} of {len(rows):,} rows)"
            yield f"{table}.{column}: {description}{scope}"
    if any(row.capacity is not None and not row.overflow_cost for row in scenario.sites):
        yield "sites.overflow_cost: 0, so a site's capacity changes nothing"
    if scenario.forecast is None and scenario.demand:
        yield "forecast: planners use the true demand as their forecast"
    if scenario.risks is None and any(event.probability is not None for event in scenario.events):
        yield "risks: planners know of the events that have a probability"


def describe_infeasibilities(scenario: Scenario | ResolvedScenario) -> list[str]:
    """Return a sentence for each order that no plan can serve, and each item that no plan can make."""
    sentences = []
    for gap in find_infeasibilities(resolve_scenario(scenario)):
        lists = {"sites": format_list(gap.sites), "components": format_list(gap.components)}
        sentences.append(_INFEASIBILITY_TEMPLATES[gap.kind].format_map(vars(gap) | lists))
    return sentences


def describe_unused_sources(base: Scenario | ResolvedScenario, case: Scenario | ResolvedScenario) -> list[str]:
    """Return a phrase for each supply source that `case` adds to `base` and that no reorder rule uses."""
    sources = find_unused_sources(resolve_scenario(base), resolve_scenario(case))
    return [_SOURCE_TEMPLATES[kind].format(*ids) for kind, ids in sources]


def describe_unused_forecast(scenario: Scenario) -> Iterator[str]:
    """Yield a warning if `scenario` has a forecast but no future demand."""
    if is_forecast_unused(scenario):
        yield (
            "No new order will come in: `forecast` only informs the planners. "
            "To simulate the orders that it predicts, name that table `demand`."
        )


def describe_ending_forecasts(scenario: Scenario | ResolvedScenario) -> Iterator[str]:
    """Yield a warning that names the items whose forecast ends near the last day, if there are any."""
    resolved = resolve_scenario(scenario)
    if last_days := period_end.find_ending_forecasts(resolved):
        names = _format_items([f"{item} (day {format_day(resolved.scenario, day)})" for item, day in last_days.items()])
        yield (
            f"Planned to run out, because the forecast ends within a cumulative lead time of the last day: {names}. "
            "If demand continues, add a forecast row with no `days`."
        )


def describe_long_lead_times(scenario: Scenario) -> Iterator[str]:
    """Yield a warning that names the items whose purchases arrive only after the last day, if there are any."""
    if lead_times := period_end.find_long_lead_times(scenario):
        names = _format_items([f"{item} ({days:g} days)" for item, days in lead_times.items()])
        yield (
            f"Purchases of these items arrive only after the last day: {names}. Planners order them, but a shortage "
            "after the last day is not scored, so judging these purchases needs `days` above the lead time."
        )


def describe_similar_ids(kind: str, ids: Iterable[str]) -> Iterator[str]:
    """Yield a warning for each group of `ids` that differ only in spelling. `kind` is a noun, such as `site`."""
    for group in find_similar_ids(ids):
        yield f"{format_list(map(repr, group))} are different {kind}s. If they are one, spell it one way."


def _format_items(names: list[str]) -> str:
    more = [f"and {format_count(len(names) - MAX_ITEMS_NAMED, 'more item')}"] if len(names) > MAX_ITEMS_NAMED else []
    return ", ".join([*names[:MAX_ITEMS_NAMED], *more])
