"""Full disks, read-only directories, and users' files in an output directory."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from supplylab.errors import InputError
from supplylab.interfaces import terminal  # noqa: F401  (loaded now, since only root may be able to read it)
from supplylab.reports.export import write_directory
from supplylab.scenarios import load, save
from supplylab.scenarios.serialization import to_yaml
from supplylab.utils.atomic_write import check_writable
from tests.builders import build_demand, build_scenario, build_stock

resource = pytest.importorskip("resource")
NOBODY_UID = 65534


@contextmanager
def limit_file_size(size):
    """Make writes beyond `size` bytes fail, as they do on a full disk."""
    previous_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, previous_limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, previous_limits)


@contextmanager
def drop_root_privileges():
    """Run the block as an unprivileged user, because root ignores file permissions."""
    uid = os.geteuid()
    os.seteuid(uid or NOBODY_UID)
    try:
        yield
    finally:
        os.seteuid(uid)


def read_files(directory="."):
    return {path: path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}


@pytest.fixture
def scenario_arguments(command):
    Path("shop.yaml").write_text(to_yaml(build_scenario(stock=[build_stock(9)], demand=[build_demand("poisson(1)")])))
    return "shop.yaml", "--planner", "current"


def test_run_on_full_disk_keeps_previous_results_and_prints_new(command, scenario_arguments):
    command("run", *scenario_arguments, "--replications", 2, "--out", "out")
    before = read_files()
    with limit_file_size(max(map(len, before.values())) // 2):
        process = command("run", *scenario_arguments, "--replications", 3, "--out", "out")
    assert process.status == 2
    assert "cannot be written: File too large" in process.err
    assert "mean of 3 replications" in process.out
    assert read_files() == before


def test_baseline_update_on_full_disk_keeps_previous_baseline(command, scenario_arguments):
    update = "test", *scenario_arguments, "--baseline", "baseline.yaml", "--update"
    command(*update)
    before = read_files()
    with limit_file_size(600):
        process = command(*update, "--seed", 1)
    assert (process.status, process.err.strip()) == (2, "Error: baseline.yaml: cannot be written: File too large")
    assert read_files() == before


def test_save_replaces_csv_directory_atomically(tmp_path):
    before = read_files(save(load(build_scenario(stock=[build_stock(1)])), tmp_path))
    with limit_file_size(200), pytest.raises(InputError, match=r"stock\.csv: cannot be written"):
        save(load(build_scenario(items=[{"id": "bike"}], stock=[build_stock(1)] * 99)), tmp_path)
    assert read_files(tmp_path) == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_main_exits_with_2_if_stdout_is_full():
    with Path("/dev/full").open("w") as full_device:
        process = subprocess.run(
            [sys.executable, "-m", "supplylab", "--version"], stdout=full_device, stderr=subprocess.PIPE
        )
    assert (process.returncode, process.stderr) == (
        2,
        b"Error: the results cannot be written: No space left on device\n",
    )


@pytest.mark.parametrize(
    "command_line",
    [
        "demo --out",
        "run x --out",
        "plan x --out",
        "tune x --out",
        "compare x --out",
        "sweep x --vary y --out",
        "stress x --out",
        "explain x --out",
        "fit --out",
        "desk eval --out",
        "desk improve --out",
        "desk compile x --out",
        "test x --update --baseline",
        "test x --baseline y --junit",
        "test x --baseline y --markdown",
    ],
)
def test_commands_reject_read_only_directory_before_reading_input(command, command_line):
    with drop_root_privileges(), tempfile.TemporaryDirectory() as directory:
        check_writable(target := Path(directory, "new", "results"))
        Path(directory).chmod(0o555)
        process = command(*command_line.split(), target)
    assert process == (2, "", f"Error: {target}: cannot be written: Permission denied\n")


def test_out_rejects_path_below_file_before_simulating(command, scenario_arguments):
    process = command("run", *scenario_arguments, "--out", "shop.yaml/results")
    assert process == (2, "", "Error: shop.yaml/results: cannot be written: Not a directory\n")


def test_write_directory_writes_nothing_if_one_path_is_directory(tmp_path):
    write_directory(tmp_path, {"a.txt": "old"})
    (tmp_path / "b.txt").mkdir()
    before = read_files(tmp_path)
    with pytest.raises(InputError, match="a directory has that name"):
        write_directory(tmp_path, {"a.txt": "new", "b.txt": "new"})
    assert read_files(tmp_path) == before


def test_write_directory_replaces_or_removes_only_unedited_outputs(tmp_path):
    write_directory(tmp_path, dict.fromkeys(["tables/stale", "tables/edited", "tables/again"], "old"))
    for name in "tables/edited", "tables/notes", "report":
        (tmp_path / name).write_text("mine")
    write_directory(tmp_path, {"tables/again": "new", "report": "new"})
    actual = {path.name: data for path, data in read_files(tmp_path).items() if not path.name.startswith(".")}
    assert actual == {"again": b"new", "report": b"new", "report-yours": b"mine", "edited": b"mine", "notes": b"mine"}


def test_plan_out_replaces_only_plan_file(command, scenario_arguments):
    assert [command("plan", *scenario_arguments, "--out", "plan.yaml").status for _ in range(2)] == [0, 0]
    before = read_files()
    assert command("plan", *scenario_arguments, "--out", "shop.yaml").status == 2
    assert read_files() == before
