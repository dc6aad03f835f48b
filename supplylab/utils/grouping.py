"""Group and sum by key."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable


def group_by[R, K: Hashable](rows: Iterable[R], key: Callable[[R], K]) -> dict[K, list[R]]:
    """Group `rows` by `key(row)`, preserving their order."""
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def sum_by_key[K: Hashable](pairs: Iterable[tuple[K, float]]) -> dict[K, float]:
    """Sum the values of the (key, value) `pairs` for each key."""
    sums: defaultdict[K, float] = defaultdict(float)
    for key, value in pairs:
        sums[key] += value
    return dict(sums)
