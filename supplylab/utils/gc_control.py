"""Every call to the cyclic garbage collector, each with the cost that it avoids."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

REPLICATION_GC_THRESHOLD = 200_000  # at a threshold of 700, scanning a growing journal doubles a replication's time
COMMAND_GC_THRESHOLD = 50_000  # a journal has millions of rows, which the collector would scan repeatedly


@contextmanager
def pause_gc() -> Iterator[None]:
    """Disable automatic collection within a block or a decorated function.

    Rows and plans hold no reference cycles, so scanning them repeatedly while they are built only takes time.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def raise_gc_threshold(threshold: int = REPLICATION_GC_THRESHOLD) -> Iterator[None]:
    """Collect only every `threshold` net allocations within a block or a decorated function."""
    previous_thresholds = gc.get_threshold()
    gc.set_threshold(threshold)
    try:
        yield
    finally:
        gc.set_threshold(*previous_thresholds)


def collect_garbage(*, freeze: bool = False) -> None:
    """Run a full collection now, so that garbage does not accumulate and delay a later query.

    With `freeze`, later collections skip the surviving objects. Scanning a session's scenario, journal and order
    history takes longer than most queries.
    """
    gc.collect()
    if freeze:
        gc.freeze()
