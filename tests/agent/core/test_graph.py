from itertools import chain
from typing import NamedTuple

from hypothesis import given
from hypothesis import strategies as st

from supplylab.agent.core.graph import carry_out, filter_runnable, rounds


class Task(NamedTuple):
    id: str
    after: list
    priority: int = 1
    call_count: int = 0


@st.composite
def generate_graphs(draw, max_calls):
    tasks = []
    for number in range(draw(st.integers(0, 7))):
        after = [task.id for task in tasks if draw(st.booleans())]
        tasks.append(Task(str(number), after, draw(st.integers(1, 3)), draw(st.integers(0, max_calls))))
    return draw(st.permutations(tasks))


def run_tasks(tasks, concurrency):
    log = []

    def run_task(task):
        log.append(("began", task.id))
        for _ in range(task.call_count):
            assert (yield lambda: task.id) == task.id
        log.append(("ended", task.id))

    carry_out(tasks, run_task, concurrency)
    return log


@given(generate_graphs(max_calls=2))
def test_carry_out_respects_dependencies_at_any_concurrency(tasks):
    log = run_tasks(tasks, 4)
    assert log == run_tasks(tasks, 1)
    assert len(log) == 2 * len(tasks)
    assert all(log.index(("ended", id)) < log.index(("began", task.id)) for task in tasks for id in task.after)


@given(generate_graphs(max_calls=0))
def test_carry_out_follows_rounds_without_blocking_calls(tasks):
    assert [id for _, id in run_tasks(tasks, 1)[::2]] == [task.id for task in chain(*rounds(tasks))]


def test_filter_runnable_removes_only_descendants_of_failures():
    tasks = [Task("c", ["b"]), Task("b", ["a"]), Task("a", []), Task("d", [])]
    assert [task.id for task in filter_runnable(tasks, ["a"])] == ["d"]
