"""Updates of the baseline file, including concurrent ones."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from filelock import SoftFileLock

import supplylab
from supplylab.agent.desk.files import Suite
from supplylab.errors import InputError
from supplylab.experiments.gate import baseline as baseline_module
from supplylab.experiments.gate.baseline import read_baselines, update_baselines
from supplylab.experiments.gate.desk_gate import run_desk_gate
from supplylab.reports import desk
from tests.reports.shops import build_shop


def test_update_keeps_other_scenarios(tmp_path):
    for name in ("007", "null"):
        supplylab.gate(build_shop(name=name), "current", baseline=tmp_path / "b.yaml", update=True)
    assert list(read_baselines(tmp_path / "b.yaml")) == ["007", "null"]


def test_update_keeps_entry_written_during_simulation(path):
    def plan_and_update(view):
        supplylab.gate(build_shop(name="other"), "current", baseline=path, update=True)
        return supplylab.Plan(replan_on=())

    supplylab.gate(build_shop(), plan_and_update, baseline=path, update=True)
    assert list(read_baselines(path)) == ["other", "shop"]


def test_desk_update_keeps_entry_written_during_evaluation(path):
    suite = Suite.read().select_set("final")

    def update_and_evaluate():
        supplylab.gate(build_shop(), "current", baseline=path, update=True)
        return desk.evaluate(suite, "reference")

    run_desk_gate(suite, update_and_evaluate, path, update=True, tolerances={})
    assert list(read_baselines(path)) == ["desk cases final", "shop"]


def test_concurrent_updates_lose_no_entry_and_leave_no_lock_file(path):
    supplylab.gate(build_shop(), "current", baseline=path, update=True)
    entries = [{f"copy-{index}": read_baselines(path)["shop"]} for index in range(40)]
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        list(executor.map(update_baselines, [path] * 40, entries))
    assert (len(read_baselines(path)), list(path.parent.iterdir())) == (41, [path])


def test_lock_timeout_error_names_lock_file(path, monkeypatch):
    monkeypatch.setattr(baseline_module, "LOCK_TIMEOUT_SECONDS", 0)
    with SoftFileLock(path.with_name(".baseline.yaml.lock")), pytest.raises(InputError, match=r"delete .*\.lock"):
        supplylab.gate(build_shop(), "current", baseline=path, update=True)
