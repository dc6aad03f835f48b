"""Replications on a local Dask cluster."""

import json
import socket
import subprocess
import sys
import time

import pytest

import supplylab
from supplylab.errors import InconclusiveError
from tests.reports.shops import OUTAGE, build_shop

distributed = pytest.importorskip("distributed")
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def cluster(tmp_path):
    """Start a scheduler and two workers on the loopback interface, and yield its address and the worker processes."""
    file = tmp_path / "scheduler.json"

    def start_process(*arguments):
        command_line = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", file]
        return subprocess.Popen(command_line, stderr=subprocess.DEVNULL, cwd=tmp_path)

    processes = [
        start_process("scheduler", "--port", "0"),
        *(start_process("worker", "--no-nanny", "--nthreads", "1") for _ in "ab"),
    ]
    try:
        while not (file.exists() and file.read_text().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.05)
        with distributed.Client(address := json.loads(file.read_text())["address"], set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_cluster_matches_local_results_even_if_a_worker_is_killed(cluster):
    address, workers = cluster
    scenario, vary = build_shop("poisson(10)"), "rules.order_up_to=30,40"
    runs = [
        supplylab.run(scenario, "mrp", replications=4, **options) for options in ({"jobs": 1}, {"cluster": address})
    ]
    assert (runs[0].to_dict(), runs[0].journal) == (runs[1].to_dict(), runs[1].journal)
    sweeps = [
        supplylab.sweep(scenario, vary, replications=4, **options) for options in ({"jobs": 1}, {"cluster": address})
    ]
    assert sweeps[0].to_dict() == sweeps[1].to_dict()

    def kill_first_worker(done_count, total):
        if done_count == 1:
            workers[0].kill()

    local = supplylab.compare(scenario, OUTAGE, replications=80, jobs=1)
    remote = supplylab.compare(scenario, OUTAGE, replications=80, cluster=address, progress=kill_first_worker)
    assert workers[0].wait() != 0
    assert remote.to_dict() == local.to_dict()


def test_invalid_cluster_address_is_input_error(command):
    result = command("compare", "supplier-outage", "--cluster", "nonsense://127.0.0.1")
    assert (result.status, "is not a scheduler's address" in result.err) == (2, True)


def test_unreachable_scheduler_is_inconclusive(command, monkeypatch):
    monkeypatch.setattr("supplylab.sim.parallel.cluster._TIMEOUT_SECONDS", 0.2)
    with socket.socket() as closed_socket:  # bound and not listening, so connections are refused
        closed_socket.bind(("127.0.0.1", 0))
        result = command(
            "run", "e-bikes", "--planner", "current", "--cluster", f"127.0.0.1:{closed_socket.getsockname()[1]}"
        )
    assert (result.status, result.out, "no Dask scheduler answers" in result.err) == (3, "", True)


def test_worker_with_other_version_is_refused(cluster, monkeypatch):
    address, _ = cluster
    worker_version = supplylab.__version__
    expected_message = f"has supplylab {worker_version}, and the client has 0.0.1"
    monkeypatch.setattr("supplylab.__version__", "0.0.1")
    with pytest.raises(InconclusiveError, match=f"the worker at tcp://127.0.0.1:[0-9]+ {expected_message}"):
        supplylab.run(build_shop(), "current", cluster=address)
    # A worker that joins later is not seen by the first check.
    monkeypatch.setattr("supplylab.sim.parallel.cluster._check_worker_versions", lambda client: None)
    with pytest.raises(InconclusiveError, match=f"a worker {expected_message}"):
        supplylab.run(build_shop(), "current", cluster=address)
