"""Print a plan for the people who execute it."""

from supplylab.experiments.analysis.journal import VERBS, get_action
from supplylab.interfaces.terminal import print_lines, print_list, print_paragraph, print_table
from supplylab.reports.diagnostic_text import describe_shortage, format_location
from supplylab.reports.formatting import format_count, format_day, format_money, format_percent
from supplylab.reports.preview import Preview
from supplylab.sim.ledger import Entry
from supplylab.utils.quantities import format_units

MAX_ACTIONS, MAX_SHORTAGES = 40, 10
_COST_LABELS = {"logistics": "transport and holding", "customer service": "penalties for late or lost orders"}


def print_preview(preview: Preview, show_all: bool) -> None:
    """Print the rules, actions, shortages and costs of `preview`. Long lists are truncated unless `show_all`."""
    view, outcome, actions = preview.view, preview.outcome, preview.actions
    scope = "if the forecast holds" if view.demand else "for the open orders"
    print_lines(f"{view.name}: the plan of {preview.planner}, {scope}", *filter(None, [preview.plan.note]), "")
    if preview.warning:
        print_paragraph(f"Warning: {preview.warning}")
        print_lines("")
    if rules := preview.plan.rules:
        rows = [[rule.site, rule.item, rule.source, rule.summary] for rule in rules]
        print_table(["Site", "Item", "Source", "Rule"], rows, text_columns=4)
        print_lines("")
    rows = [_format_action(entry, preview) for entry in (actions if show_all else actions[:MAX_ACTIONS])]
    print_table(["Day", "Action", "Item", "Location", "Units", "Cost"], rows, text_columns=4)
    if len(rows) < len(actions):
        print_lines(f"and {format_count(len(actions) - len(rows), 'more row')}, which --all prints")

    shortages = list(map(describe_shortage, preview.shortage_groups))
    if not show_all and len(shortages) > MAX_SHORTAGES:
        shortages[MAX_SHORTAGES:] = [f"and {len(shortages) - MAX_SHORTAGES:,} more, which --all prints"]
    print_list("Projected shortages", shortages)
    if outcome.fill_rate is not None:
        print_lines("", _describe_fill_rate(outcome.fill_rate, preview))
    for note in preview.notes:
        print_paragraph(note)
    print_lines("")
    costs = preview.cost_by_specialist | {"stock change": outcome.costs["stock_change"], "total": outcome.cost}
    rows = [[_COST_LABELS.get(name, name), format_money(cost, outcome.cost)] for name, cost in costs.items()]
    print_table(["Category", f"Cost {view.currency or ''}".strip()], [*rows[:-2], None, *rows[-2:]])


def _format_action(entry: Entry, preview: Preview) -> list[str]:
    location = format_location(get_action(entry)) + (f", for {entry.order}" if entry.order else "")
    day, cost = format_day(preview.view, entry.day), format_money(entry.cost, preview.outcome.cost)
    return [day, VERBS[entry.kind], entry.item, location, format_units(entry.quantity), cost]


def _describe_fill_rate(fill_rate: float, preview: Preview) -> str:
    text, view = f"Fill rate {format_percent(fill_rate)}", preview.view
    if excluded := preview.excluded_orders:
        return f"{text}, not counting the {format_count(len(excluded), 'order line')} that the plan leaves out."
    period = f" for demand due by day {format_day(view, view.days - 1)}" if view.has_later_demand else ""
    return f"{text}." if preview.shortages else f"{text}. No shortage is projected{period}."
