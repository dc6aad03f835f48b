"""Users' planner modules: name conflicts between directories, and checkpoints after an edit."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import supplylab
from supplylab.errors import InputError
from tests.reports.shops import build_shop

PLANNERS = {
    "function": """
import supplylab, stock_levels
def plan(view):
    return supplylab.Plan(rules=view.rules if stock_levels.ENABLED else ())
""",
    "deferred_import": """
import supplylab
def plan(view):
    import stock_levels
    return supplylab.Plan(rules=view.rules if stock_levels.ENABLED else ())
""",
    "pickled_instance": """
import supplylab, stock_levels
class plan:
    is_first_plan_reusable = True
    def estimate_work(self, scenario): return 1
    def plan(self, view):
        return supplylab.Plan(rules=view.rules if stock_levels.ENABLED else (), review_day=view.today + 9)
""",
}
FILL_RATE_WITHOUT_RULES = 40 / 280  # the opening stock and one delivery

# Runs a sweep of 4 tasks and prints the number left to run. With `interrupt`, it stops after 2.
SWEEP_SCRIPT = """
import sys, supplylab

class ScriptPlanner:
    def __init__(self, is_enabled): self.is_enabled = is_enabled
    def plan(self, view): return supplylab.Plan(rules=view.rules if self.is_enabled else ())

def report_progress(done_count, total_count):
    if done_count == 0:
        print(total_count)
    if done_count == 2 and sys.argv[2] == "interrupt":
        sys.exit()

planner = ScriptPlanner(sys.argv[1] == "True") if sys.argv[1] in ("True", "False") else sys.argv[1]
options = {"replications": 2, "jobs": 1, "checkpoint_path": "runs.jsonl", "progress": report_progress}
result = supplylab.sweep("shop.yaml", "offers.unit_cost=20,21", planner=planner, **options)
print(*(point.get_mean("fill_rate") for point in result.points))
"""


def write_planner(directory, source, is_enabled):
    directory.mkdir(exist_ok=True)
    (directory / "versioned_planner.py").write_text(source)
    (directory / "stock_levels.py").write_text(f"ENABLED = {is_enabled}")
    return f"{directory / 'versioned_planner.py'}:plan"


@pytest.fixture
def run_sweep(tmp_path):
    supplylab.save(supplylab.load(build_shop()), tmp_path / "shop.yaml")
    (tmp_path / "sweep_script.py").write_text(SWEEP_SCRIPT)
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}

    def run_script(planner, mode):
        arguments = [sys.executable, "sweep_script.py", planner, mode]
        output = subprocess.check_output(arguments, cwd=tmp_path, env=environment, text=True, timeout=120)
        return [float(value) for value in output.split()]

    return run_script


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("style", PLANNERS)
def test_compare_distinguishes_planners_with_equal_module_names(tmp_path, style, jobs):
    planners = [write_planner(tmp_path / f"v{index}", PLANNERS[style], index == 1) for index in (1, 2)]
    comparison = supplylab.compare(build_shop(), planners=planners, replications=2, jobs=jobs)
    fill_rates = [result.mean("fill_rate") for result in comparison.results.values()]
    assert fill_rates == pytest.approx([1, FILL_RATE_WITHOUT_RULES])


def test_planner_path_never_resolves_to_another_module(tmp_path):
    supplylab.run(build_shop(), write_planner(tmp_path / "v1", PLANNERS["function"], True))
    with pytest.raises(InputError, match="does not exist"):
        supplylab.run(build_shop(), f"{tmp_path / 'v2' / 'versioned_planner.py'}:plan")
    Path(tmp_path / "json.py").write_text("def loads(view): ...")
    with pytest.raises(InputError, match="module name 'json' is taken"):
        supplylab.run(build_shop(), f"{tmp_path / 'json.py'}:loads")
    Path(tmp_path / "json.py").unlink()


@pytest.mark.parametrize("style", ["function", "deferred_import"])
def test_checkpoint_is_discarded_after_imported_module_changes(tmp_path, run_sweep, style):
    planner = write_planner(tmp_path / "my planner", PLANNERS[style], True)
    run_sweep(planner, "interrupt")
    assert run_sweep(planner, "finish") == [2, 1, 1]
    run_sweep(planner, "interrupt")
    write_planner(tmp_path / "my planner", PLANNERS[style], False)
    assert run_sweep(planner, "finish") == pytest.approx([4, FILL_RATE_WITHOUT_RULES, FILL_RATE_WITHOUT_RULES])


@pytest.mark.parametrize(
    ("first", "second", "expected_task_count"), [("auto", "auto", 2), ("True", "True", 2), ("True", "False", 4)]
)
def test_checkpoint_resumes_only_for_equal_planner(run_sweep, first, second, expected_task_count):
    run_sweep(first, "interrupt")
    assert run_sweep(second, "finish")[0] == expected_task_count
