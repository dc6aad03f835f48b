"""Graph search."""

from collections.abc import Callable, Hashable, Iterable


def find_reachable[Node: Hashable](
    roots: Iterable[Node], get_neighbors: Callable[[Node], Iterable[Node]]
) -> list[Node]:
    """Return `roots` and every node reachable from them, in last-in-first-out order of discovery.

    `get_neighbors` is called once for each node, in that order. The order sets that of the solver's columns.
    """
    visited: dict[Node, None] = {}
    stack = list(roots)
    while stack:
        if (node := stack.pop()) not in visited:
            visited[node] = None
            stack += get_neighbors(node)
    return list(visited)
