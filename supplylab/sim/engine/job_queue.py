"""The FIFO queue of a line's work orders or a site's transfers. Blocked jobs cost no time, however many there are."""

from bisect import bisect_right, insort
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain
from operator import attrgetter
from typing import Protocol

_SEQUENCE_KEY = attrgetter("sequence")


class QueuedJob(Protocol):
    """A job whose position in its queue is `sequence`. It is complete when `remaining` is 0."""

    sequence: int
    remaining: int

    @property
    def group_key(self) -> Hashable:
        """If a job is blocked, so is every other job with the same key."""


class JobQueue[J: QueuedJob]:
    """Tries jobs in sequence. Once one is blocked, the rest of its group are skipped until a job makes progress."""

    def __init__(self) -> None:
        self._ready: list[J] = []
        self._blocked: dict[Hashable, list[J]] = {}  # by group key, each list in sequence
        self._last_sequence = 0

    def __iter__(self) -> Iterator[J]:
        return iter(sorted(chain(self._ready, *self._blocked.values()), key=_SEQUENCE_KEY))

    def list_head_jobs(self) -> list[J]:
        """Return, in sequence, a subset of the jobs that includes the first of each group."""
        return sorted([*self._ready, *(jobs[0] for jobs in self._blocked.values())], key=_SEQUENCE_KEY)

    def add_job(self, job: J) -> None:
        """Append `job` to the queue."""
        job.sequence = self._last_sequence = self._last_sequence + 1
        self._ready.append(job)

    def remove_job(self, job: J) -> None:
        """Remove `job`, and unblock all others."""
        self._ready = [other for other in self if other is not job]
        self._blocked.clear()

    def move_to_front(self, job: J) -> None:
        """Make `job` the first in the queue."""
        self.remove_job(job)
        self._last_sequence += 1
        job.sequence = -self._last_sequence
        self._ready.insert(0, job)

    def process_jobs(self, advance_job: Callable[[J], bool]) -> bool:
        """Call `advance_job`, which returns whether it made progress, on the jobs. Return whether any job remains."""
        worklist, blocked = self._ready, self._blocked
        self._ready = []
        if blocked:
            self._requeue_blocked(list(blocked), -self._last_sequence - 1, worklist)
        skipped_keys: list[Hashable] = []
        for job in worklist:  # `_requeue_blocked` inserts into it, always after the current job
            group_key = job.group_key if blocked else None  # read first, since progress can change it
            if not advance_job(job):
                insort(blocked.setdefault(job.group_key, []), job, key=_SEQUENCE_KEY)
                skipped_keys.append(job.group_key)
                continue
            if job.remaining:
                self._ready.append(job)
            if blocked:
                self._requeue_blocked({group_key, *skipped_keys}, job.sequence, worklist)
                skipped_keys.clear()
        return bool(self._ready or blocked)

    def _requeue_blocked(self, group_keys: Iterable[Hashable], sequence: int, worklist: list[J]) -> None:
        """For each of `group_keys`, move the first blocked job after `sequence` to `worklist`."""
        for group_key in group_keys:
            jobs = self._blocked.get(group_key, [])
            if (index := bisect_right(jobs, sequence, key=_SEQUENCE_KEY)) < len(jobs):
                insort(worklist, jobs.pop(index), key=_SEQUENCE_KEY)
                if not jobs:
                    del self._blocked[group_key]
