"""End-of-day stock and backlog. Only changes are stored; the journal's daily rows are generated from them."""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise

import numpy as np

from supplylab.scenarios.catalog import SiteItem
from supplylab.sim.ledger import NO_DETAIL, Entry
from supplylab.utils.arrays import Floats
from supplylab.utils.quantities import UNIT, to_units

# A snapshot is four numbers: the day, and the microunits on hand, in transit to other sites, and past due.
_RECORD_WIDTH, _ON_HAND, _PAST_DUE = 4, 1, 3
_EMPTY_COLUMNS = None, None, NO_DETAIL  # `due`, `days_late` and `detail` of an entry


@dataclass
class StockHistory:
    """Snapshots by site and item. Each is valid from the close of its day until the next one."""

    first_day: int = 0
    scored_days: range = range(0)
    snapshots: dict[SiteItem, array[float]] = field(default_factory=dict)
    holding_costs: dict[SiteItem, float] = field(default_factory=dict)  # per microunit and day
    entry_offsets: list[int] = field(default_factory=list)  # the number of ledger entries at each day's close

    def get_on_hand(self, site_item: SiteItem, day: int) -> float:
        """Return the units of `site_item` on hand at the close of `day`."""
        return self._get_snapshot(site_item, day)[_ON_HAND] / UNIT

    def compute_daily_stock(self) -> dict[str, Floats]:
        """Return, for each item that was ever on hand, its units at all sites from day 0 to the last scored day."""
        totals: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(self.scored_days.stop))
        for site_item in sorted(self.snapshots):
            totals[site_item[1]] += self._build_daily_series(site_item, _ON_HAND)
        return {item: series / UNIT for item, series in totals.items() if series.any()}

    def compute_daily_past_due(self) -> Floats:
        """Return the past-due units of all items, from day 0 to the last scored day."""
        keys = (key for key, snapshots in self.snapshots.items() if any(snapshots[_PAST_DUE::_RECORD_WIDTH]))
        return sum((self._build_daily_series(key, _PAST_DUE) for key in keys), np.zeros(self.scored_days.stop)) / UNIT

    def iter_journal(self, entries: Sequence[Entry]) -> Iterator[Entry]:
        """Yield the full journal: the ledger's `entries`, with the `holding` and `backlog` rows after each day."""
        changed_by_day = defaultdict(list)
        for site_item, snapshots in self.snapshots.items():
            for snapshot_day in snapshots[::_RECORD_WIDTH]:
                changed_by_day[snapshot_day].append(site_item)
        # Every row's cost changes at both ends of the scored days.
        changed_by_day[self.scored_days.start] = changed_by_day[self.scored_days.stop] = list(self.snapshots)
        rows: dict[SiteItem, list[tuple[object, ...]]] = {site_item: [] for site_item in sorted(self.snapshots)}
        for day, (start, end) in enumerate(pairwise([0, *self.entry_offsets]), self.first_day):
            yield from entries[start:end]
            for site_item in changed_by_day[day]:
                rows[site_item] = list(self._iter_rows(site_item, day))
            yield from [tuple.__new__(Entry, (day, *row)) for row in chain.from_iterable(rows.values())]
        yield from entries[self.entry_offsets[-1] if self.entry_offsets else 0 :]

    def _get_snapshot(self, site_item: SiteItem, day: int) -> Sequence[float]:
        snapshots = self.snapshots.get(site_item) or array("d")
        end = _RECORD_WIDTH * bisect_right(memoryview(snapshots)[::_RECORD_WIDTH], day)
        return snapshots[end - _RECORD_WIDTH : end] if end else (day, 0, 0, 0)

    def _iter_rows(self, site_item: SiteItem, day: int) -> Iterator[tuple[object, ...]]:
        """Yield the fields of each end-of-day entry, without the first, `day`."""
        _, on_hand, in_transit, past_due = map(int, self._get_snapshot(site_item, day))
        for quantity, note in (on_hand, ""), (in_transit, "in transit"):
            if quantity:
                cost = quantity * self.holding_costs[site_item] if day in self.scored_days else 0
                charge = round(cost, 9), "holding" if cost else ""
                yield "holding", *site_item, to_units(quantity), *charge, "", "", None, note, *_EMPTY_COLUMNS
        if past_due:
            yield "backlog", *site_item, to_units(past_due), 0, "", "", "", None, "", *_EMPTY_COLUMNS

    def _build_daily_series(self, site_item: SiteItem, column: int) -> Floats:
        snapshots = np.frombuffer(self.snapshots[site_item]).reshape(-1, _RECORD_WIDTH)
        lengths = np.diff([0, *snapshots[:, 0], self.first_day + len(self.entry_offsets)]).astype(int)
        return np.repeat([0, *snapshots[:, column]], lengths)[: self.scored_days.stop]
