"""The notices sent to customers, and whether their promises were kept, according to the journal."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from supplylab.sim.ledger import Entry
from supplylab.utils.grouping import group_by

PromiseStatus = Literal["kept", "broken", "not due by the end", "no date given"]


class Notice(NamedTuple):
    """A notice to a customer. The field names are keys of the MCP server's `finish` answer."""

    day: int
    customer: str
    order: str
    text: str
    promise: PromiseStatus


def list_notices(journal: Sequence[Entry], days: int) -> list[Notice]:
    """Return the notices of a run of `days` days, sorted by day.

    A promise is kept if, by each day that it names, all the units promised by then have arrived.
    """
    orders = {entry.order for entry in journal if entry.kind == "notice"}
    rows = (entry for entry in journal if entry.order in orders and entry.kind in ("notice", "promised", "delivered"))
    notices = [
        Notice(entry.day, entry.party, entry.order, entry.note, _evaluate_promise(entries[index + 1 :], days))
        for entries in group_by(rows, lambda entry: entry.order).values()
        for index, entry in enumerate(entries)
        if entry.kind == "notice"
    ]
    return sorted(notices, key=lambda notice: notice.day)


def count_promises(notices: Iterable[Notice]) -> Counter[PromiseStatus]:
    """Return the number of `notices` with each status, in order of first occurrence."""
    return Counter(notice.promise for notice in notices)


def _evaluate_promise(next_entries: list[Entry], days: int) -> PromiseStatus:
    promised = [(e.item, e.due or 0, e.quantity) for e in takewhile(lambda e: e.kind == "promised", next_entries)]
    arrived = [(entry.item, entry.day, entry.quantity) for entry in next_entries if entry.kind == "delivered"]

    def sum_units(rows: list[tuple[str, int, float]], item: str, last_day: int) -> float:
        return round(sum(quantity for row_item, day, quantity in rows if row_item == item and day <= last_day), 6)

    if unmet := [day for item, day, _ in promised if sum_units(arrived, item, day) < sum_units(promised, item, day)]:
        return "broken" if min(unmet) < days else "not due by the end"
    return "kept" if promised else "no date given"
