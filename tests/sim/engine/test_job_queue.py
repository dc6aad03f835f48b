from dataclasses import dataclass

from hypothesis import given, settings
from hypothesis import strategies as st

from supplylab.sim.engine.job_queue import JobQueue

GROUP_AND_QUANTITY = st.tuples(st.integers(0, 2), st.integers(1, 6))


@dataclass(eq=False)
class Job:
    """Converts stock of its group into stock of the next group, so that one job can unblock another."""

    group_key: int
    remaining: int
    sequence: int = 0


def build_advance_function(stock, log):
    def advance_job(job):
        if not (size := min(job.remaining, stock[job.group_key])):
            return False
        stock[job.group_key] -= size
        stock[(job.group_key + 1) % 3] += size // 2
        job.remaining -= size
        log.append((job.group_key, size, job.remaining))
        return True

    return advance_job


@settings(max_examples=200)
@given(
    st.lists(
        st.tuples(st.lists(GROUP_AND_QUANTITY, max_size=4), GROUP_AND_QUANTITY, st.none() | st.integers(0, 9)),
        max_size=15,
    )
)
def test_process_jobs_matches_a_full_scan(days):
    queue, reference = JobQueue(), []
    stocks, logs = ([0, 0, 0], [0, 0, 0]), ([], [])
    for new_jobs, (group_key, delivered), expedited_index in days:
        for sizes in new_jobs:
            queue.add_job(Job(*sizes))
            reference.append(Job(*sizes))
        if expedited_index is not None and expedited_index < len(reference):
            queue.move_to_front(list(queue)[expedited_index])
            reference.insert(0, reference.pop(expedited_index))
        for stock in stocks:
            stock[group_key] += delivered
        has_jobs = queue.process_jobs(build_advance_function(stocks[0], logs[0]))
        list(map(build_advance_function(stocks[1], logs[1]), reference))
        reference = [job for job in reference if job.remaining]
        assert (logs[0], has_jobs) == (logs[1], bool(reference))
        assert [(job.group_key, job.remaining) for job in queue] == [
            (job.group_key, job.remaining) for job in reference
        ]
