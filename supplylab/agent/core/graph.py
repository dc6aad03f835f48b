"""Validation and execution of a directed acyclic graph of tasks."""

import operator
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from graphlib import CycleError, TopologicalSorter
from typing import Any, Protocol


class Task(Protocol):
    """A graph node. `after` holds the ids of its predecessors, and a lower `priority` runs first."""

    @property
    def id(self) -> str: ...
    @property
    def after(self) -> Sequence[str]: ...
    @property
    def priority(self) -> int: ...


# Yields blocking calls, and is sent the result of each.
type TaskGenerator[Result] = Generator[Callable[[], Any], Any, Result]


def faults(tasks: Sequence[Task]) -> list[str]:
    """Return a message for each duplicate id and unknown predecessor in `tasks`, and for one cycle if there is any."""
    counts = Counter(task.id for task in tasks)
    errors = [f"the id {id!r} is used {count} times" for id, count in counts.items() if count > 1]
    errors += [
        f"{task.id!r} comes after {id!r}, which does not exist"
        for task in tasks
        for id in task.after
        if id not in counts
    ]
    try:
        TopologicalSorter({task.id: task.after for task in tasks if task.after}).prepare()
    except CycleError as error:
        errors.append(f"these wait for each other: {' after '.join(map(repr, error.args[1][::-1]))}")
    return errors


def rounds[T: Task](tasks: Sequence[T]) -> Iterator[list[T]]:
    """Yield `tasks` in topological generations, each sorted by priority and then by index."""
    sorter = _build_sorter(tasks)
    while ready := sorter.get_ready():
        yield [tasks[index] for index in _sort_by_priority(ready, tasks)]
        sorter.done(*ready)


def filter_runnable[T: Task](tasks: Sequence[T], failed_ids: Iterable[str]) -> list[T]:
    """Return the `tasks` that are not in `failed_ids` and have no direct or indirect predecessor that is."""
    blocked_ids = set(failed_ids)
    for batch in rounds(tasks):
        blocked_ids.update(task.id for task in batch if not blocked_ids.isdisjoint(task.after))
    return [task for task in tasks if task.id not in blocked_ids]


def carry_out[T: Task](tasks: Sequence[T], start: Callable[[T], TaskGenerator[None]], concurrency: int = 8) -> None:
    """Run the generator `start(task)` for each of `tasks` once its predecessors have finished.

    In each round, the ready tasks advance one at a time, by priority and index, until each ends or yields a blocking
    call. Those calls then run on up to `concurrency` threads. The outcome is thus independent of their timing.
    """
    sorter = _build_sorter(tasks)
    running: dict[int, TaskGenerator[None]] = {}
    results: dict[int, Any] = {}
    while sorter.is_active():
        running |= {index: start(tasks[index]) for index in sorter.get_ready()}
        calls = {}
        for index in _sort_by_priority(running, tasks):
            try:
                calls[index] = running[index].send(results.get(index))
            except StopIteration:
                del running[index]
                sorter.done(index)
        if calls:
            with ThreadPoolExecutor(concurrency) as pool:
                results = dict(zip(calls, pool.map(operator.call, calls.values()), strict=True))


def run_to_completion[Result](generator: TaskGenerator[Result]) -> Result:
    """Run `generator`, making each call that it yields on this thread, and return its result."""
    try:
        call = next(generator)
        while True:
            call = generator.send(call())
    except StopIteration as stop:
        result: Result = stop.value
        return result


def _build_sorter(tasks: Sequence[Task]) -> TopologicalSorter[int]:
    indexes = {task.id: index for index, task in enumerate(tasks)}
    predecessors = {indexes[task.id]: [indexes[id] for id in task.after if id in indexes] for task in tasks}
    sorter = TopologicalSorter(predecessors)
    sorter.prepare()
    return sorter


def _sort_by_priority(indexes: Iterable[int], tasks: Sequence[Task]) -> list[int]:
    return sorted(indexes, key=lambda index: (tasks[index].priority, index))
