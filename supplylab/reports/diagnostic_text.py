"""The wording of journal analyses: actions, late order lines and their root causes."""

from supplylab.experiments.analysis.causes import Cause, CauseKind, DiagnosedOrderLine, Fact, Finding, LineGroup, Route
from supplylab.experiments.analysis.journal import Action
from supplylab.reports.formatting import format_count
from supplylab.utils.quantities import format_units

_TEMPLATES = {
    Fact.NO_LANE: "no lane reaches {source}",
    Fact.OVERDUE: "it was already {duration} overdue at the start",
    Fact.SHORT_NOTICE: "it was placed on day {day}, and {source} takes {lead_time}",
    Fact.LEAD_TIME: "{source} takes {lead_time}, so none could arrive in time",
    Fact.INCOMPLETE_ORDER: "{source} takes only whole orders, and this one was not complete",
    Fact.NOT_SHIPPED: "{source} had stock, but it was reserved or the plan shipped it later",
    Fact.SHIPMENT_HELD: 'its delivery was held by the event "{source}"',
    Fact.PURCHASE_HELD: 'the purchase of day {day} was held by the event "{source}"',
    Fact.INBOUND_HELD: 'the delivery due on day {day} was held by the event "{source}"',
    Fact.SHIPMENT_DELAYED: 'it left in time, but was delayed by the event "{source}"',
    Fact.PURCHASE_DELAYED: 'the purchase of day {day} was delayed by the event "{source}"',
    Fact.SHIPMENT_SLOW: "it left in time, but took longer than usual with {source}",
    Fact.PURCHASE_SLOW: "the purchase of day {day} took longer than usual with {source}",
    Fact.DESTROYED: 'the event "{source}" destroyed its stock on day {day}',
    Fact.EXPIRED: "{quantity} {source} expired on day {day}",
    Fact.NO_SUPPLY: "it has no source of supply there",
    Fact.DEMAND_SURGE: 'the extra demand of the event "{source}" consumed what was ordered',
    Fact.STEP_REFUSED: "on day {day} the plan was refused at step {source}",
    Fact.UNDER_ORDERED: "too little had been {ordered} {source} by day {day}",
    Fact.AT_CAPACITY: "{source} was at its capacity {period}",
    Fact.CATCHING_UP: "{source} was at its capacity {period}, clearing a backlog",
    Fact.DISRUPTED: "{source} {effect} {period}{event_name}",
    Fact.COMPONENT_SHORTAGE: "{source} waited for {item} {period}",
    Fact.STOCKOUT: "{source} was out of {item} {period}",
}
_EFFECTS = {"closed": "was closed", "delay": "had a longer lead time", "capacity": "had reduced capacity"}


def format_location(action: Action) -> str:
    """Return the supplier and site, the line, or the lane of `action`."""
    if action.verb == "buy":
        return f"from {action.party} to {action.site}"
    if action.verb == "make":
        return f"on {action.party}"
    return f"{action.site} to {action.party}" + (f" by {action.mode}" if action.mode else "")


def format_cause_source(cause: Cause) -> str:
    """Return the event, supplier, line, lane or item at the root of `cause`."""
    return "the start" if cause.kind == CauseKind.OVERDUE else _format_source(cause.source)


def describe_causes(line: DiagnosedOrderLine) -> str:
    """Return the chain from `line` to its first cause, and to its last if that differs, without a full stop."""
    causes = filter(None, (line.cause, line.last_cause))
    return ". Later, ".join("; ".join(map(_describe_finding, cause.chain)) for cause in causes)


def describe_late_line(line: DiagnosedOrderLine) -> str:
    """Return a sentence on how late `line` was, and why."""
    late = f"was {'up to ' if line.lost else ''}{format_count(line.days_late, 'day')} late with"
    outcomes = (late, line.late), ("never received", line.lost)
    clauses = [f"{verb} {format_units(units)} {line.item}" for verb, units in outcomes if units]
    return f"{line.order} {' and '.join(clauses)}, due on day {line.due}: {describe_causes(line)}."


def describe_shortage(group: LineGroup) -> str:
    """Return a sentence on order lines with the same customer, item and cause."""
    first, sizes = group.lines[0], []
    if group.late:
        days_late = max(line.days_late for line in group.lines if line.late)
        sizes.append(f"{format_units(group.late)} up to {format_count(days_late, 'day')} late")
    if group.lost:
        sizes.append(f"{format_units(group.lost)} never delivered")
    orders = first.order if len(group.lines) == 1 else format_count(len(group.lines), "order")
    subject = f"{first.item} for {first.customer} ({orders}, due from day {first.due})"
    return f"{subject}: {', '.join(sizes)}. Why: {describe_causes(first)}."


def _format_source(source: str | Route) -> str:
    return f"the lane from {source.origin} to {source.destination}" if isinstance(source, Route) else source


def _describe_finding(finding: Finding) -> str:
    (first, last), event = finding.days, finding.event
    lead_time_unit = ("working " if finding.has_calendar else "") + ("day" if finding.lead_time == "1" else "days")
    return _TEMPLATES[finding.fact].format(
        source=_format_source(finding.source),
        item=finding.item,
        day=first,
        period=f"on day {first}" if first == last else f"from day {first} to {last}",
        duration=format_count(last - first, "day"),
        quantity=format_units(finding.quantity),
        lead_time=f"{finding.lead_time} {lead_time_unit}",
        ordered="sent on" if isinstance(finding.source, Route) else "ordered from",
        effect=event and _EFFECTS.get(event.effect, "was disrupted"),
        event_name=f', during the event "{event.name}"' if event and event.name else "",
    )
