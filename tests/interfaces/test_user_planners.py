"""Users' planners that fail, or that are defined in a script or a notebook."""

import subprocess
import sys
import threading
from pathlib import Path

import pytest
from joblib.externals import loky
from jupyter_client.manager import run_kernel

from supplylab.errors import InputError
from supplylab.sim.parallel import replications

FAILING_PLANNERS = """
import sys, threading, supplylab

class UnpicklableError(Exception):
    def __init__(self, message, detail):
        super().__init__(message)
        self.lock = threading.Lock()

def raise_error(view): raise UnpicklableError("test error", "so it cannot be pickled")
def exit_planner(view): sys.exit(0)
def exit_agent(session): sys.exit(0)
def return_none(view): supplylab.Plan()
def plan_wrong_site(view): return supplylab.Plan(rules=[{"site": "moon", "item": "x", "source": "y", "order_up_to": 1}])
class ExitOnInit:
    def __init__(self): sys.exit(0)
"""

POOL_SCRIPT = """
import multiprocessing, os, supplylab
multiprocessing.set_start_method("spawn", force=True)

class PidPlanner:
    def plan(self, view):
        return supplylab.Plan(rules=view.rules, note=str(os.getpid()))

local, pooled = (supplylab.run("e-bikes", PidPlanner, replications=2, jobs=jobs, journal=False) for jobs in (1, 2))
assert local.scores == pooled.scores and local.note != pooled.note
"""


def test_failing_planner_exits_with_1_in_process_and_in_worker(command):
    Path("failing.py").write_text(FAILING_PLANNERS)
    loky.get_reusable_executor(1).shutdown()  # earlier workers have another working directory
    for name, jobs, expected_message in [
        ("raise_error", 2, "the planner failed on day 0: UnpicklableError: test error"),
        ("exit_planner", 2, "the planner failed on day 0: SystemExit"),
        ("exit_planner", 1, "the planner failed on day 0: SystemExit"),
        ("exit_agent", 1, "the agent failed on day 0: SystemExit"),
        ("ExitOnInit", 1, "could not be made"),
        ("return_none", 1, "must return a supplylab.Plan, but on day 0 gave NoneType"),
        ("plan_wrong_site", 2, "the plan of day 0 cannot be used"),
    ]:
        process = command("run", "e-bikes", "--planner", f"failing:{name}", "--jobs", jobs)
        assert (name, process.status, process.out) == (name, 1, "")
        assert expected_message in process.err
        assert "Traceback" not in process.err


def test_module_that_exits_on_import_is_input_error(command):
    Path("script.py").write_text("raise SystemExit(0)")
    process = command("run", "e-bikes", "--planner", "script:plan")
    assert process.status == 2
    assert "cannot be loaded: SystemExit" in process.err


def test_unpicklable_planner_runs_in_process_unless_jobs_is_set(monkeypatch):
    lock = threading.Lock()

    def run_replication(index):
        with lock:
            return index

    monkeypatch.setattr(replications, "_MIN_POOL_SECONDS", 0)
    assert replications.run_replications(run_replication, 9) == list(range(9))
    with pytest.raises(InputError, match="use --jobs 1"):
        replications.run_replications(run_replication, 9, jobs=2)


def test_script_runs_without_main_guard_under_spawn(tmp_path):
    (script := tmp_path / "script.py").write_text(POOL_SCRIPT + "print('once')")
    process = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (process.returncode, process.stdout, process.stderr) == (0, "once\n", "")


def test_notebook_planner_runs_in_process_pool(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))
    with run_kernel(kernel_name="python3", cwd=tmp_path) as kernel:
        reply = kernel.execute_interactive(POOL_SCRIPT, timeout=120)["content"]
    assert reply["status"] == "ok", reply
