"""Ctrl-C and killed processes, with the real command.

Workers share the command's standard error, so reading it to end of file proves that none is still running.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs process groups")

PLANNERS = """
import os, random, threading, time

def write_pid():
    os.write(2, b"%d\\n" % os.getpid())

def sleep_in_planner(view):
    write_pid()
    time.sleep(600)

async def sleep_in_agent(session):
    sleep_in_planner(None)

def solve_hard_milp(view):
    # A market split problem, which takes hours to solve.
    from supplylab.agent.planners.optimizer.highs import VariableKind
    from supplylab.agent.planners.optimizer.program import Program
    program, randrange = Program(), random.Random(0).randrange
    columns = program.add_columns([0] * 60, 1, VariableKind.BINARY)
    for _ in range(7):
        sizes = [randrange(100) for _ in columns]
        row = program.add_rows(1, sum(sizes) // 2, sum(sizes) // 2)
        program.add_entries(row.repeat(60), columns, sizes)
        program.add_entries(row.repeat(2), program.add_columns([1, 1]), [1, -1])
    solver = program.build_solver()
    threading.Timer(0.2, write_pid).start()
    solver.find_best_solution(effort=1e5)
"""


@pytest.fixture
def start_command(tmp_path):
    """Yield a function that starts `run`, waits until each process is planning, and returns it with their ids."""
    processes = []

    def start_process(planner, jobs):
        (tmp_path / "planners.py").write_text(PLANNERS)
        arguments = f"-m supplylab run e-bikes --planner planners:{planner} --jobs {jobs} --out out".split()
        popen_options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "bufsize": 0, "start_new_session": True}
        previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
        processes.append(process := subprocess.Popen([sys.executable, *arguments], **popen_options))
        signal.signal(signal.SIGINT, previous_handler)
        return process, [int(process.stderr.readline()) for _ in range(jobs)]

    yield start_process
    for process in processes:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)


def wait_for_exit(process):
    message = process.communicate(timeout=60)[1].decode().strip()
    return process.returncode, message


@pytest.mark.parametrize(("planner", "jobs"), [("solve_hard_milp", 1), ("sleep_in_planner", 2), ("sleep_in_agent", 1)])
def test_sigint_ends_all_processes_with_status_130(start_command, tmp_path, planner, jobs):
    process, _ = start_command(planner, jobs)
    os.killpg(process.pid, signal.SIGINT)
    assert wait_for_exit(process) == (130, "Interrupted.")
    assert not (tmp_path / "out").exists()


def test_killed_worker_exits_with_3(start_command):
    process, workers = start_command("sleep_in_planner", 2)
    os.kill(workers[0], signal.SIGKILL)
    status, message = wait_for_exit(process)
    assert status == 3
    assert "a worker process was killed" in message
    assert "Traceback" not in message


def test_workers_exit_when_command_is_killed(start_command):
    process, _ = start_command("sleep_in_planner", 2)
    process.kill()
    assert wait_for_exit(process) == (-signal.SIGKILL, "")
