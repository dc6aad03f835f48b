"""The queues of open order lines, which let the shipping rule try only the lines that may be able to ship."""

from collections.abc import Iterable
from heapq import heapify, heappop, heappush

from supplylab.sim.engine.entities import Backlog, LaneQueue, OrderLine, OrderTerms, QueueEntry, StockPoint


class AllocationQueue:
    """Each line that the rule may ship has exactly one entry: in `ready`, `deferred`, a backlog or a lane queue."""

    def __init__(self) -> None:
        self.is_by_priority = True
        self.ready: list[QueueEntry] = []  # a heap of the lines to try today
        self.deferred: dict[int, list[QueueEntry]] = {}  # by the day on which to try them
        self.lane_queues: dict[OrderTerms, LaneQueue] = {}
        self._backlogs: dict[tuple[StockPoint, ...], Backlog] = {}

    def get_backlog(self, points: tuple[StockPoint, ...]) -> Backlog:
        """Return the backlog of the lines that can ship from exactly `points`."""
        if points not in self._backlogs:
            self._backlogs[points] = Backlog(points)
        return self._backlogs[points]

    def add_line(self, line: OrderLine) -> None:
        """Add an entry for `line` to `ready`. `OrderBook.receive_lines` inlines this."""
        heappush(self.ready, (line.terms.priority if self.is_by_priority else 0, line.due, line.rank, line))

    def enqueue_entry(self, entry: QueueEntry, queue: Backlog | LaneQueue) -> None:
        """Make `entry` wait in `queue`."""
        entry[3].wait_queue = queue
        heappush(queue, entry)

    def promote_head(self, queue: Backlog | LaneQueue) -> None:
        """Move the first entry of `queue` to `ready`."""
        heappush(self.ready, heappop(queue))

    def promote_due(self, day: int) -> None:
        """Move the entries deferred to `day`, and the head of each unblocked lane queue, to `ready`."""
        for entry in self.deferred.pop(day, ()):
            heappush(self.ready, entry)
        for terms, queue in list(self.lane_queues.items()):
            if not queue:
                del self.lane_queues[terms]
            elif queue.can_move(day):
                self.promote_head(queue)

    def requeue_line(self, line: OrderLine) -> None:
        """Replace the entry of `line`, whose order has changed, with a new one in `ready`."""
        for entries in (self.ready, line.wait_queue or [], *self.deferred.values()):
            entries[:] = [entry for entry in entries if entry[3] is not line]
            heapify(entries)
        self.add_line(line)

    def rebuild_queues(self, lines: Iterable[OrderLine], *, is_by_priority: bool) -> None:
        """Discard all entries, and add `lines` to `ready` under a new sort order."""
        self.is_by_priority, self.deferred, self.lane_queues = is_by_priority, {}, {}
        for entries in (self.ready, *self._backlogs.values()):
            entries.clear()
        for line in lines:
            line.wait_queue = None
            self.add_line(line)
