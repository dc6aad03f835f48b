"""Run replications in this process, in a process pool or on a cluster."""

import math
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from functools import lru_cache
from itertools import batched, groupby, islice
from typing import Any

from supplylab.errors import InputError
from supplylab.sim.parallel.cluster import check_version, connect_cluster, get_local_version
from supplylab.sim.parallel.process_pool import open_process_pool
from supplylab.utils.gc_control import pause_gc, raise_gc_threshold

ProgressCallback = Callable[[int, int], None]  # completed count, total count
Task = tuple[int, int]  # case index, replication index

_MIN_POOL_SECONDS = 2.0  # estimated work that justifies a pool, which takes about 1 s to start
_BATCHES_PER_WORKER = 8  # an interruption loses only the batches in progress


def run_replications[T](
    simulate: Callable[[int], T],
    count: int,
    jobs: int | None = None,
    progress: ProgressCallback | None = None,
    cluster: str | None = None,
) -> list[T]:
    """Return `simulate(index)` for each index below `count`, in order. See `run_tasks` for the other parameters."""
    results = dict(run_tasks([simulate], [(0, index) for index in range(count)], jobs, progress, cluster))
    return [results[0, index] for index in range(count)]


def run_tasks[T](
    cases: Sequence[Callable[[int], T]],
    tasks: Sequence[Task],
    jobs: int | None = None,
    progress: ProgressCallback | None = None,
    cluster: str | None = None,
) -> Iterator[tuple[Task, T]]:
    """Yield each of `tasks` with its result, in order of completion, and report to `progress` after each.

    Tasks run in `jobs` processes, or on the Dask scheduler at `cluster`. With neither, they start in this process and
    move to a pool if they are slow. That timing affects only where they run, never a result.
    Raises `InputError` if `jobs` is invalid, or if a case must be sent to a worker and cannot be pickled.
    """
    if jobs is not None and cluster:
        raise InputError("give either `jobs` or `cluster`, not both")
    if jobs is not None and jobs < 1:
        raise InputError(f"`jobs` must be at least 1, got {jobs}")
    report_progress = progress or (lambda done_count, total: None)
    report_progress(0, len(tasks))
    for done_count, result in enumerate(_iter_results(cases, deque(tasks), jobs, cluster), 1):
        yield result
        report_progress(done_count, len(tasks))


def _iter_results[T](
    cases: Sequence[Callable[[int], T]], pending: deque[Task], jobs: int | None, cluster: str | None
) -> Iterator[tuple[Task, T]]:
    is_first = True
    while pending and not cluster and (jobs in (None, 1) or len(pending) == 1):
        start_time, task = time.perf_counter(), pending.popleft()
        yield from _run_batch(cases[task[0]], [task])
        elapsed = time.perf_counter() - start_time
        # The first task includes import time, so its duration is a useful estimate only if it is long.
        is_slow = len(pending) * elapsed > _MIN_POOL_SECONDS and (not is_first or elapsed > 1)
        if jobs is None and len(pending) > 1 and is_slow:
            break
        is_first = False
    if not pending:
        return
    completed = set()
    try:
        for task, result in _distribute_tasks(cases, pending, jobs, cluster):
            completed.add(task)
            yield task, result
    except (pickle.PicklingError, BrokenExecutor) as error:
        if jobs or cluster:
            raise InputError(
                "the planner cannot be sent to another process, as it may hold a lock or an open file; use --jobs 1"
            ) from error
        yield from _iter_results(cases, deque(task for task in pending if task not in completed), 1, None)


def _distribute_tasks[T](
    cases: Sequence[Callable[[int], T]], tasks: Sequence[Task], jobs: int | None, cluster: str | None
) -> Iterator[tuple[Task, T]]:
    with connect_cluster(cluster) if cluster else open_process_pool(jobs, len(tasks)) as (executor, worker_count):
        pickled_cases: list[Any] = [_PickledCase(case) for case in cases]
        batches = _iter_batches(tasks, math.ceil(len(tasks) / (worker_count * _BATCHES_PER_WORKER)))
        version = get_local_version()
        futures = (executor.submit(_run_worker_batch, version, pickled_cases[batch[0][0]], batch) for batch in batches)
        running = set(islice(futures, worker_count + 2))  # loky prints a traceback if it is stopped with a long queue
        while running:
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (result for future in finished for result in future.result())
            running.update(islice(futures, len(finished)))


class _PickledCase:
    """A wrapper that unpickles as `case`, which is pickled once and unpickled once per worker, not once per batch."""

    def __init__(self, case: object) -> None:
        self._case = case

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle_case, (_pickle_case(self),)


@lru_cache(maxsize=1)
def _pickle_case(pickled_case: _PickledCase) -> bytes:
    import cloudpickle  # unlike pickle, it handles a planner defined in a notebook

    return bytes(cloudpickle.dumps(pickled_case._case))


@lru_cache(maxsize=1)
def _unpickle_case(payload: bytes) -> object:
    with pause_gc():
        return pickle.loads(payload)


def _iter_batches(tasks: Iterable[Task], size: int) -> Iterator[Sequence[Task]]:
    for _, group in groupby(tasks, lambda task: task[0]):
        yield from batched(group, size, strict=False)


def _run_worker_batch[T](version: str, simulate: Callable[[int], T], batch: Sequence[Task]) -> list[tuple[Task, T]]:
    """Run `batch` after checking the client's `version`, since a worker can join a cluster after the first check."""
    check_version("a worker", get_local_version(), version)
    return _run_batch(simulate, batch)


def _run_batch[T](simulate: Callable[[int], T], batch: Sequence[Task]) -> list[tuple[Task, T]]:
    with raise_gc_threshold():
        return [(task, simulate(task[1])) for task in batch]
