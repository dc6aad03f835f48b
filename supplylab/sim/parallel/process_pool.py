"""A pool of local worker processes, which exit when their parent does."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from supplylab.errors import InconclusiveError


@contextmanager
def open_process_pool(jobs: int | None, max_workers: int) -> Iterator[tuple[Executor, int]]:
    """Yield an executor and its number of workers: `jobs` (default: the CPU count), up to `max_workers`.

    Any exception kills the workers. Raises `InconclusiveError` if a worker is killed or crashes.
    """
    # Slow to import. Its workers need no `__main__` guard, and accept planners defined in a notebook.
    from joblib.externals import loky

    worker_count = min(jobs or loky.cpu_count(), max_workers)
    single_thread_env = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    executor = loky.get_reusable_executor(
        worker_count, env=single_thread_env, initializer=_initialize_worker, initargs=(os.getpid(),)
    )
    try:
        _start_workers(executor)
        yield executor, worker_count
    except BaseException as error:
        executor.shutdown(kill_workers=True)
        if isinstance(error, loky.process_executor.TerminatedWorkerError):
            raise InconclusiveError(
                "a worker process was killed or crashed; if memory ran out, use fewer processes, such as --jobs 1"
            ) from error
        raise


def _start_workers(executor: Executor) -> None:
    """Start the workers with SIGINT blocked, so that Ctrl-C during their start-up prints no traceback."""
    if os.name == "posix":
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # first, since starting it unblocks SIGINT
        previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            executor.submit(int)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


def _initialize_worker(parent_pid: int) -> None:
    """Ignore SIGINT, which the parent handles, and exit when the parent does, even if it is killed."""

    def exit_with_parent() -> None:
        while os.getppid() == parent_pid:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # on other systems, an orphan's parent PID does not change
        threading.Thread(target=exit_with_parent, daemon=True).start()
