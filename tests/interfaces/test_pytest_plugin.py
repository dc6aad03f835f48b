import json
import subprocess
import sys

import scipy.special  # noqa: F401

import supplylab.api  # noqa: F401  pytester unloads what a run imports, and NumPy cannot be loaded twice
from tests.reports.shops import build_shop

pytest_plugins = ["pytester"]


def test_fixture_writes_baseline_then_passes_and_fails(pytester):
    def run_pytest(planner, *options):
        pytester.makepyfile(test_plan=f"def test_shop(supplylab_gate):\n    supplylab_gate('shop.json', {planner})")
        return pytester.runpytest_inprocess("-p", "no:cacheprovider", "-p", "no:hypothesispytest", *options)

    pytester.makefile(".json", shop=json.dumps(build_shop()))
    run_pytest("'current'").stdout.fnmatch_lines(["*Not judged: there is no baseline*--supplylab-update"])
    run_pytest("'current'", "--supplylab-update").assert_outcomes(passed=1)
    assert (pytester.path / "baselines/test_plan/test_shop.yaml").exists()
    run_pytest("'current'").assert_outcomes(passed=1)
    run_pytest("lambda view: __import__('supplylab').Plan()").stdout.fnmatch_lines(
        ["shop: fill rate fell by*", "*1 failed*"]
    )


def test_plugin_imports_no_module_beyond_pytest():
    plugin = "supplylab.interfaces.pytest_plugin"
    code = f"import sys, pytest; before = set(sys.modules); import {plugin}; print(*set(sys.modules) - before)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert sorted(loaded.split()) == ["supplylab", "supplylab.interfaces", plugin, "supplylab.version"]
