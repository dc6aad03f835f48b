"""Trace late and lost units through the journal, from the stockout upstream to a root cause."""

from functools import cached_property
from itertools import count, takewhile
from operator import attrgetter

from supplylab.experiments.analysis.causes import Cause, CauseKind, DiagnosedOrderLine, Fact, Finding, Route, Source
from supplylab.experiments.analysis.journal import LateOrderLine, find_late_lines, group_by_kind, iter_line_hours
from supplylab.scenarios.calendars import WorkCalendar
from supplylab.scenarios.catalog import OWN_SITE_MODE, SiteItem
from supplylab.scenarios.resolution import ResolvedScenario
from supplylab.scenarios.tables import Lane, Offer, Routing, Supply
from supplylab.sim.events import ScheduledEvent, Timeline
from supplylab.sim.ledger import Entry
from supplylab.sim.random_streams import Sampler
from supplylab.sim.scores import Outcome
from supplylab.utils.grouping import group_by, sum_by_key

SearchPath = tuple[SiteItem, ...]  # the stock points visited, which prevents cycles
_SATURATION_THRESHOLD = 0.8  # the utilization from which a capacity counts as a constraint
_NEGLIGIBLE_FRACTION = 0.02  # of the mean daily receipts
_INDEPENDENT_KINDS = CauseKind.EVENT, CauseKind.LEAD_TIME, CauseKind.NO_SUPPLY


class RootCauseAnalyzer:
    """Diagnoses the journal of one replication. `sampler` must be the one that produced `outcome`."""

    def __init__(self, resolved: ResolvedScenario, outcome: Outcome, sampler: Sampler) -> None:
        self._scenario, self._catalog = resolved.scenario, resolved.catalog
        self._timeline = Timeline(resolved.scenario, sampler)
        self._get_on_hand = outcome.stock_history.get_on_hand
        self._entries = entries = group_by_kind(outcome.entries)
        self._late_lines = find_late_lines(entries)
        get_point = attrgetter("site", "item")
        line_keys = {(line.order, line.item) for line in self._late_lines}

        def group_late_line_entries(kind: str) -> dict[tuple[str, str], list[Entry]]:
            return group_by((e for e in entries[kind] if (e.order, e.item) in line_keys), attrgetter("order", "item"))

        self._placed, self._shipped, self._lost = map(group_late_line_entries, ("order_placed", "shipped", "lost"))
        self._receipts = group_by(entries["received"], get_point)
        self._purchases = group_by(entries["purchased"], get_point)
        self._written_off = group_by([*entries["destroyed"], *entries["expired"]], get_point)
        self._delayed = group_by(entries["held_up"], lambda entry: (entry.order or entry.site, entry.item))
        self._arrival_days = {entry.number: entry.day for entry in entries["received"]}
        self._queued_days = {(entry.party, entry.item): entry.day for entry in reversed(entries["run_queued"])}
        self._stockout_causes: dict[tuple[SiteItem, int], Cause] = {}

    @cached_property
    def _used_capacity(self) -> dict[object, float]:
        """Hours by line and day, units by offer and week, and units by lane and day."""
        entries = self._entries
        hours = iter_line_hours(self._catalog, entries)
        used: list[tuple[object, float]] = [((line, day), amount) for line, day, amount in hours]
        used += [((e.party, e.site, e.item, e.day // 7), e.quantity) for e in entries["purchased"]]
        loads = *entries["transferred"], *entries["shipped"]
        used += [((e.site, e.party, e.detail.mode, e.day), e.quantity) for e in loads]
        return sum_by_key(used)

    def diagnose_late_lines(self, order: str | None = None) -> list[DiagnosedOrderLine]:
        """Return the scored late or lost order lines by due day, or those of `order`, scored or not."""
        scored_days = range(self._scenario.warmup, self._scenario.days)
        lines = (line for line in self._late_lines if (line.order == order if order else line.due in scored_days))
        return list(map(self._diagnose_line, lines))

    def _diagnose_line(self, line: LateOrderLine) -> DiagnosedOrderLine:
        key = line.order, line.item
        if not (lanes := self._catalog.list_lanes(line.customer, line.item, to_customer=True)):
            cause = _build_cause(CauseKind.NO_SUPPLY, Finding(Fact.NO_LANE, line.customer))
            return DiagnosedOrderLine(**vars(line), cause=cause, last_cause=None)
        shipments = self._shipped.get(key, [])
        used = [(entry.site, entry.detail.mode) for entry in shipments[-1:]]
        lane = next((lane for lane in lanes if (lane.origin, lane.mode) in used), lanes[0])
        start = self._find_latest_start(lane, line.due)
        first, last = self._find_first_cause(line, lane, start), None
        last_open_day = self._lost[key][-1].day if key in self._lost else shipments[-1].day - 1 if shipments else start
        if last_open_day > max(start, self._scenario.today - 1):
            last = self._find_blocker(lane, line.item, last_open_day, ())
        last = last if last and last.key != first.key else None
        return DiagnosedOrderLine(**vars(line), cause=first, last_cause=last)

    def _find_first_cause(self, line: LateOrderLine, lane: Lane, start: int) -> Cause:
        key = line.order, line.item
        if line.due < self._scenario.today:
            return _build_cause(CauseKind.OVERDUE, Finding(Fact.OVERDUE, "", (line.due, self._scenario.today)))
        if held := self._delayed.get(key):
            return _build_cause(CauseKind.EVENT, Finding(Fact.SHIPMENT_HELD, held[0].detail.event))
        if (placed := self._placed.get(key)) and start < placed[0].day <= line.due:
            return self._build_lead_time_cause(Fact.SHORT_NOTICE, lane, placed[0].day)
        if (shipments := self._shipped.get(key)) and shipments[-1].day <= start and not line.lost:
            return self._diagnose_delay(lane, line.item, shipments[-1].day, Fact.SHIPMENT_DELAYED, Fact.SHIPMENT_SLOW)
        if cause := self._find_blocker(lane, line.item, start, ()):
            return cause
        if not self._catalog.customers[line.customer].partial:
            return _build_cause(CauseKind.HELD_BACK, Finding(Fact.INCOMPLETE_ORDER, line.customer))
        return Cause(CauseKind.HELD_BACK, line.item, (Finding(Fact.NOT_SHIPPED, lane.origin),))

    def _get_calendar(self, supply: Supply) -> WorkCalendar | None:
        row = self._catalog.lines[supply.line] if isinstance(supply, Routing) else supply
        return self._timeline.calendars.get(row.calendar)

    def _build_lead_time_cause(self, fact: Fact, supply: Supply, day: int) -> Cause:
        finding = Finding(fact, _get_source(supply), (day, day), lead_time=str(supply.lead_time))
        return _build_cause(CauseKind.LEAD_TIME, finding._replace(has_calendar=bool(self._get_calendar(supply))))

    def _find_latest_start(self, supply: Supply, day: int) -> int:
        """Return the last start day from which `supply` arrives by `day` at its mean lead time."""
        lead_time, calendar = supply.lead_time.rounded_mean, self._get_calendar(supply)
        starts = count(day - lead_time, -1)
        return next(start for start in starts if not calendar or calendar.add_workdays(start, lead_time) <= day)

    def _diagnose_delay(self, supply: Supply, item: str, day: int, event_fact: Fact, random_fact: Fact) -> Cause:
        if event := self._find_active_event(supply, item, day):
            return _build_cause(CauseKind.EVENT, Finding(event_fact, event.row.label, (day, day)))
        return self._build_lead_time_cause(random_fact, supply, day)

    def _diagnose_stockout(self, point: SiteItem, day: int, path: SearchPath) -> Cause:
        item, purchases = point[1], self._purchases.get(point, [])
        for held in self._delayed.get(point, ()):
            if held.day <= day < self._arrival_days.get(held.number, day + 1):
                purchase = next((entry for entry in purchases if entry.number == held.number), None)
                fact, entry = (Fact.PURCHASE_HELD, purchase) if purchase else (Fact.INBOUND_HELD, held)
                return _build_cause(CauseKind.EVENT, Finding(fact, held.detail.event, (entry.day, entry.day)))
        supply = self._find_main_supply(point, path)
        start = self._find_latest_start(supply, day) if supply else self._scenario.today
        for entry in (entry for entry in self._written_off.get(point, ()) if start - 1 <= entry.day <= day):
            days = entry.day, entry.day
            if entry.kind != "expired":
                return _build_cause(CauseKind.EVENT, Finding(Fact.DESTROYED, entry.detail.event, days))
            if entry.quantity > self._compute_negligible_quantity(point):
                return _build_cause(CauseKind.EXPIRY, Finding(Fact.EXPIRED, item, days, quantity=entry.quantity))
        if not supply:
            return _build_cause(CauseKind.NO_SUPPLY, Finding(Fact.NO_SUPPLY, item))
        for entry in (entry for entry in purchases if entry.party == supply.resource_id):
            if entry.day <= start and self._arrival_days.get(entry.number, day + 1) > day:
                return self._diagnose_delay(supply, item, entry.day, Fact.PURCHASE_DELAYED, Fact.PURCHASE_SLOW)
        if cause := self._find_blocker(supply, item, start, path):
            return cause
        for event in self._timeline.scheduled_events:
            if event.start <= day and start < event.end and self._is_demand_surge(event, item):
                return _build_cause(CauseKind.EVENT, Finding(Fact.DEMAND_SURGE, event.row.label))
        for entry in reversed(self._entries["refused"]):
            if entry.item == item and entry.day <= day:
                return Cause(CauseKind.FAILED_STEP, item, (Finding(Fact.STEP_REFUSED, entry.note, (entry.day,) * 2),))
        return Cause(CauseKind.UNDER_ORDERED, item, (Finding(Fact.UNDER_ORDERED, _get_source(supply), (start, start)),))

    def _compute_negligible_quantity(self, point: SiteItem) -> float:
        """Return the quantity below which stock at `point` is a residue that explains nothing."""
        received = sum(entry.quantity for entry in self._receipts.get(point, ()))
        return _NEGLIGIBLE_FRACTION * received / (self._scenario.days - self._scenario.today)

    def _is_demand_surge(self, event: ScheduledEvent, item: str) -> bool:
        row = event.row
        if row.effect != "demand" or (row.value or 0) <= 1:
            return False
        affected = (demand for demand in self._scenario.demand if row.target in (demand.customer, demand.item))
        return any(self._is_made_from(demand.item, item) for demand in affected if row.item in (None, demand.item))

    def _is_made_from(self, product: str, item: str) -> bool:
        bom_lines = self._catalog.components.get(product, ())
        return product == item or any(self._is_made_from(row.component, item) for row in bom_lines)

    def _find_main_supply(self, point: SiteItem, path: SearchPath) -> Supply | None:
        """Return the offer, routing or lane that delivered the largest quantity to `point`."""
        supplies: list[Supply] = [rows[0] for rows in self._catalog.offers.get(point, {}).values()]
        supplies += self._catalog.routings.get(point, ())
        supplies += [lane for lane in self._catalog.list_lanes(*point) if (lane.origin, point[1]) not in path]
        received = sum_by_key((entry.party, entry.quantity) for entry in self._receipts.get(point, ()))
        return max(supplies, key=lambda row: received.get(row.resource_id, 0), default=None)

    def _find_blocker(self, supply: Supply, item: str, start: int, path: SearchPath) -> Cause | None:
        """Return what prevented `supply` from starting `item` on `start`, the last day that was early enough."""
        today = self._scenario.today
        if start < today and supply.lead_time.mean:
            return self._build_lead_time_cause(Fact.LEAD_TIME, supply, start)
        start = max(start, today)
        if cause := self._find_stoppage(supply, item, start, path):
            return cause
        calendar = self._get_calendar(supply)
        workdays = (day for day in range(start, today - 1, -1) if not calendar or calendar.is_workday(day))
        if not (full_days := list(takewhile(lambda day: self._is_at_capacity(supply, day), workdays))):
            return None
        finding = Finding(Fact.AT_CAPACITY, _get_source(supply), (full_days[-1], start))
        # A source that is at capacity from the day on which an event ends is clearing that event's backlog.
        earlier = self._find_stoppage(supply, item, full_days[-1] - 1, path) if full_days[-1] > today else None
        if earlier and earlier.kind == CauseKind.EVENT:
            return earlier.prepend_finding(finding._replace(fact=Fact.CATCHING_UP))
        return _build_cause(CauseKind.CAPACITY, finding)

    def _find_stoppage(self, supply: Supply, item: str, day: int, path: SearchPath) -> Cause | None:
        shortage = self._find_input_shortage(supply, item, day, path)
        event = self._find_active_event(supply, item, day)
        # No inputs are ordered for a closed source, so their shortage counts only if it has an independent cause.
        if not event or (shortage and shortage.kind in _INDEPENDENT_KINDS):
            return shortage
        finding = Finding(Fact.DISRUPTED, event.row.target, (event.start, event.end - 1), event=event.row)
        return Cause(CauseKind.EVENT, event.row.label, (finding,))

    def _find_input_shortage(self, supply: Supply, item: str, day: int, path: SearchPath) -> Cause | None:
        is_fractional = self._catalog.items[item].fractional
        for point, usage in self._list_inputs(supply, item):
            minimum = max(1e-6, self._compute_negligible_quantity(point)) if is_fractional else usage
            if self._get_on_hand(point, day) < minimum:
                fact, source, since = Fact.STOCKOUT, point[0], self._scenario.today
                if isinstance(supply, Routing):
                    fact, source = Fact.COMPONENT_SHORTAGE, supply.line
                    since = self._queued_days.get((supply.line, item), day)
                if (point, day) not in self._stockout_causes:
                    self._stockout_causes[point, day] = self._diagnose_stockout(point, day, (*path, point))
                days = self._find_stockout_period(point, minimum, day, since)
                return self._stockout_causes[point, day].prepend_finding(Finding(fact, source, days, point[1]))
        return None

    def _find_stockout_period(self, point: SiteItem, minimum: float, day: int, since: int) -> tuple[int, int]:
        """Return the first and last of the days around `day` with no receipt and less than `minimum` on hand."""
        receipt_days = {entry.day for entry in self._receipts.get(point, ())}

        def is_stockout_day(other_day: int) -> bool:
            return self._get_on_hand(point, other_day) < minimum and other_day not in receipt_days

        before, after = range(day - 1, since - 1, -1), range(day + 1, self._scenario.days)
        return min([day, *takewhile(is_stockout_day, before)]), max([day, *takewhile(is_stockout_day, after)])

    def _find_active_event(self, supply: Supply, item: str, day: int) -> ScheduledEvent | None:
        site = self._catalog.get_origin_site(supply)
        events = self._timeline.get_supply_events(supply) + (self._timeline.get_site_closures(site) if site else [])
        active = (event for event in events if event.start <= day < event.end and event.row.item in (None, item))
        return next(filter(_is_disruptive, active), None)

    def _list_inputs(self, supply: Supply, item: str) -> list[tuple[SiteItem, float]]:
        if isinstance(supply, Routing):
            site = self._catalog.lines[supply.line].site
            return [((site, row.component), row.quantity) for row in self._catalog.components.get(item, ())]
        return [((supply.origin, item), 1)] if isinstance(supply, Lane) else []

    def _is_at_capacity(self, supply: Supply, day: int) -> bool:
        key: object
        if isinstance(supply, Offer):
            limit, key = supply.weekly_capacity, (supply.supplier, supply.site, supply.item, day // 7)
        elif isinstance(supply, Routing):
            limit, key = self._catalog.lines[supply.line].hours, (supply.line, day)
        else:
            limit, key = supply.capacity, (supply.origin, supply.destination, supply.mode, day)
        return limit is not None and self._used_capacity.get(key, 0) >= _SATURATION_THRESHOLD * limit


def _build_cause(kind: CauseKind, finding: Finding) -> Cause:
    return Cause(kind, finding.source, (finding,))


def _get_source(supply: Supply) -> Source:
    """Return the supplier, line or mode, or the route of a lane that has no mode of its own."""
    if isinstance(supply, Lane) and supply.mode in (OWN_SITE_MODE, Lane.model_fields["mode"].default):
        return Route(supply.origin, supply.destination)
    return supply.resource_id


def _is_disruptive(event: ScheduledEvent) -> bool:
    """Return whether `event` is a closure, a delay, or a factor below 1 on anything but cost."""
    return event.row.effect == "delay" or (event.row.effect != "cost" and (event.row.value or 0) < 1)
