"""Acts when an event is announced, begins or ends.

An effect that lasts for some days is read from `TargetEvents` where it applies. An effect that acts once, when its
event begins, is a method of `Disruptions` that is listed in `INSTANT_EFFECTS`.
"""

from dataclasses import dataclass
from functools import partial

from supplylab.scenarios.tables import Event
from supplylab.sim.engine.clock import Clock, Phase
from supplylab.sim.engine.network import Network
from supplylab.sim.engine.replan_trigger import ReplanTrigger
from supplylab.sim.engine.state import RunState
from supplylab.sim.engine.stock_losses import StockLosses
from supplylab.sim.engine.transit import Transit
from supplylab.sim.events import ScheduledEvent
from supplylab.sim.ledger import EntryDetail, EventKind, Ledger


@dataclass(eq=False)
class Disruptions:
    """Journals events, applies their instant effects, and requests a replan when one brings new information."""

    _state: RunState
    _ledger: Ledger
    _clock: Clock
    _network: Network
    _replan_trigger: ReplanTrigger
    _stock_losses: StockLosses
    _transit: Transit

    def schedule_events(self) -> None:
        """Schedule all transitions of all events at once, so that those of one day run in table order."""
        for event in self._network.timeline.scheduled_events:
            if event.row.notice:
                self._schedule_transition(event, "event_announced", event.announcement_day)
            self._schedule_transition(event, "event_began", event.start)
            if event.row.effect not in INSTANT_EFFECTS:
                self._schedule_transition(event, "event_ended", event.end)

    def _schedule_transition(self, event: ScheduledEvent, kind: EventKind, day: int) -> None:
        if day >= self._state.day:
            self._clock.call_at(day, Phase.EVENTS, partial(self._apply_transition, event, kind))

    def _apply_transition(self, event: ScheduledEvent, kind: EventKind, _: object) -> None:
        row, day = event.row, self._state.day
        self._ledger.add_entry(kind, item=row.item or "", party=row.target, detail=EntryDetail(event=row.label))
        should_replan = day == event.announcement_day
        if kind == "event_ended":
            self._transit.release_held()
            should_replan = not event.is_end_known(day - 1)
        elif kind == "event_began" and row.effect in INSTANT_EFFECTS:
            INSTANT_EFFECTS[row.effect](self, row)
            should_replan = True
        if should_replan:
            self._replan_trigger.request_replan("events")

    def apply_loss(self, row: Event) -> None:
        """Destroy the fraction `row.value` of the stock on hand at the site `row.target`."""
        for (site, item), point in sorted(self._network.points.items()):
            if site == row.target and row.item in (None, item) and point.on_hand:
                self._stock_losses.destroy_stock(point, row.value or 0, row.label)


INSTANT_EFFECTS = {"loss": Disruptions.apply_loss}
