"""Connect to a Dask cluster, to run replications on other machines."""

import importlib
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any

from supplylab.errors import InconclusiveError, InputError

_TIMEOUT_SECONDS = 10


@contextmanager
def connect_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """Yield an executor for the Dask scheduler at `address`, and its number of workers.

    Raises `InputError` if Dask is missing or `address` is invalid, and `InconclusiveError` if the cluster is
    unreachable, has no workers, has another version of supplylab, or does not finish the work.
    """
    try:
        import distributed
    except ImportError:
        raise InputError('a cluster needs Dask; in your clone, run: pip install ".[cluster]"') from None
    try:
        client = distributed.Client(address, timeout=_TIMEOUT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(f"{address!r} is not a scheduler's address, such as tcp://host:8786: {error}") from None
    except OSError:
        raise InconclusiveError(f"no Dask scheduler answers at {address}; start one with `dask scheduler`") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_TIMEOUT_SECONDS)
        except TimeoutError:
            raise InconclusiveError(f"the scheduler has no workers; start one with `dask worker {address}`") from None
        _check_worker_versions(client)
        try:
            yield client.get_executor(pure=False), len(client.nthreads()) or 1
        except (distributed.KilledWorker, CancelledError) as error:
            raise InconclusiveError(f"the cluster at {address} did not finish the work: {error}") from None


def get_local_version() -> str:
    """Return the version of the supplylab package that this process has loaded."""
    return str(importlib.import_module("supplylab").__version__)


def _check_worker_versions(client: Any) -> None:
    def get_version() -> str | None:  # nested, so that it is pickled by value and runs without supplylab
        try:
            return str(importlib.import_module("supplylab").__version__)
        except ImportError:
            return None

    for address, version in client.run(get_version).items():
        check_version(f"the worker at {address}", version, get_local_version())


def check_version(worker: str, worker_version: str | None, client_version: str) -> None:
    """Raise `InconclusiveError` if the versions differ, since results from `worker` would not match local ones."""
    if worker_version != client_version:
        installed = f"supplylab {worker_version}" if worker_version else "no supplylab"
        message = f"{worker} has {installed}, and the client has {client_version}; install the same version"
        raise InconclusiveError(message)
