"""The record of a run: costs by kind, service failures, and optionally a journal of every transaction."""

from operator import attrgetter
from typing import Literal, NamedTuple, Protocol

from supplylab.utils.quantities import to_units

EventKind = Literal["event_announced", "event_began", "event_ended"]
EntryKind = (
    EventKind
    | Literal["opening_stock", "opening_inbound", "holding", "overflow", "expired", "destroyed", "stock_change"]
    | Literal["purchased", "order_fee", "turned_away", "transfer_queued", "transferred", "held_up", "received"]
    | Literal["run_queued", "setup", "overtime", "consumed", "made", "scrapped"]
    | Literal["order_placed", "reserved", "booked", "shipped", "short", "delivered", "under_way", "backlog", "lost"]
    | Literal["waited", "notice", "promised", "order_raised", "order_cancelled", "due_changed", "credited"]
    | Literal["rule_set", "rule_dropped", "expedited", "cancelled", "refused", "skipped"]
)
ACCOUNTS: dict[EntryKind, str] = {  # the cost kind that each entry kind is charged to
    "purchased": "purchase",
    "order_fee": "ordering",
    "made": "production",
    "setup": "setup",
    "overtime": "overtime",
    "transferred": "transport",
    "shipped": "transport",
    "holding": "holding",
    "overflow": "holding",
    "delivered": "lateness",
    "under_way": "lateness",
    "waited": "lateness",
    "lost": "shortage",
    "credited": "credits",
    "stock_change": "stock_change",
}
COST_KINDS = tuple(dict.fromkeys(ACCOUNTS.values()))
_PENALTY_ACCOUNTS = ("lateness", "shortage")
# The header of journal.csv, which is a documented file format.
JOURNAL_COLUMNS = "day kind site item quantity cost cost_kind party order number note due days_late".split()  # noqa: SIM905
get_journal_columns = attrgetter(*JOURNAL_COLUMNS)


class EntryDetail(NamedTuple):
    """The values that only some entry kinds have."""

    mode: str = ""  # of the lane: `transfer_queued`, `transferred`, `shipped`
    event: str = ""  # the event's label: each `EventKind`, `held_up`, `turned_away`, `destroyed`
    credit: float = 0  # the amount, also on a day that is not scored: `credited`


NO_DETAIL = EntryDetail()


class Entry(NamedTuple):
    """One row of the journal."""

    day: int
    kind: EntryKind
    site: str
    item: str
    quantity: float  # in units
    cost: float  # what it added to the score: 0 in the warmup, and for most kinds in the run-out
    cost_kind: str
    party: str
    order: str
    number: int | None
    note: str  # for display only; code reads `detail`
    due: int | None  # the due day of the order line, or the promised day
    days_late: int | None
    detail: EntryDetail = NO_DETAIL


class ServiceFailure(NamedTuple):
    """A `quantity`, in microunits, that did not reach the customer by its `due` day."""

    order: str
    due: int
    quantity: int
    days_late: int
    is_lost: bool


class DayCounter(Protocol):
    """The part of the engine's `RunState` that the ledger reads. The engine imports the ledger, not the reverse."""

    day: int


class Ledger:
    """Accumulates the costs and service failures of `scored_days` and, if `is_journaling`, keeps `entries`.

    Callers on the hot path guard `add_entry` with `if cost or ledger.is_journaling`.
    """

    def __init__(self, state: DayCounter, scored_days: range, is_journaling: bool) -> None:
        self._state, self.scored_days, self.is_journaling = state, scored_days, is_journaling
        self.entries: list[Entry] = []  # the journal, without the end-of-day rows of `StockHistory`
        self.costs = dict.fromkeys(COST_KINDS, 0.0)
        self.units_due = self.orders_due = 0  # `units_due` is in microunits
        self.service_failures: list[ServiceFailure] = []

    def add_entry(
        self,
        kind: EntryKind,
        site: str = "",
        item: str = "",
        quantity: int = 0,
        cost: float = 0,
        party: str = "",
        number: int | None = None,
        order: str = "",
        note: str = "",
        due: int | None = None,
        days_late: int | None = None,
        detail: EntryDetail = NO_DETAIL,
    ) -> None:
        """Charge `cost`, and journal it. `quantity` is in microunits; `note` defaults to the text in `detail`."""
        day = self._state.day
        if cost and (day in self.scored_days or self._is_charged_in_run_out(kind, due)):
            self.costs[ACCOUNTS[kind]] += cost
        else:
            cost = 0
        if self.is_journaling:
            units, charge, account = to_units(quantity), cost and round(cost, 9), ACCOUNTS[kind] if cost else ""
            if detail is not NO_DETAIL:
                note = note or detail.mode or detail.event
            row = day, kind, site, item, units, charge, account, party, order, number, note, due, days_late, detail
            self.entries.append(tuple.__new__(Entry, row))  # twice as fast as calling Entry

    def _is_charged_in_run_out(self, kind: EntryKind, due: int | None) -> bool:
        """After the last scored day, only the stock change and the penalties of lines due by then are charged."""
        is_penalty = due is not None and due < self.scored_days.stop and ACCOUNTS[kind] in _PENALTY_ACCOUNTS
        return self._state.day >= self.scored_days.stop and (is_penalty or kind == "stock_change")

    def add_service_failure(self, order: str, due: int, quantity: int, days_late: int, *, is_lost: bool) -> None:
        """Record that `quantity` microunits of `order` were late or lost, if `due` is a scored day."""
        if due in self.scored_days:
            self.service_failures.append(tuple.__new__(ServiceFailure, (order, due, quantity, days_late, is_lost)))
