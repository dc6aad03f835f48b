import inspect
import pickle
import subprocess
import sys

import pytest

import supplylab
from supplylab import api
from supplylab.experiments.run import run_scenario
from supplylab.reports.report import Report
from tests.reports.shops import build_shop


def test_root_exposes_exactly_the_names_of_api():
    assert set(dir(supplylab)) == {*api.__all__, "__version__"}
    assert all(getattr(supplylab, name) is getattr(api, name) for name in supplylab.__all__)
    assert not hasattr(supplylab, "run_scenario")


def test_importing_cli_loads_no_experiment():
    code = "import sys, supplylab.interfaces.cli; print({'supplylab.api', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("name", ["run", "plan", "compare", "sweep", "stress", "explain", "tune", "bound", "gate"])
def test_public_function_has_name_signature_and_docstring_and_pickles(name):
    function = getattr(supplylab, name)
    assert function.__name__ == name
    assert next(iter(inspect.signature(function).parameters)) in ("scenario", "scenarios")
    assert function.__doc__
    assert pickle.loads(pickle.dumps(function)) is function


def test_run_wraps_experiment_data_in_report():
    data, result = run_scenario(build_shop(), "current"), supplylab.run(build_shop(), "current")
    assert (isinstance(data, Report), isinstance(result, Report)) == (False, True)
    assert (result.scores, result.journal) == (data.scores, data.journal)


def test_signature_names_report_as_return_type():
    names = [inspect.signature(function).return_annotation for function in (supplylab.run, supplylab.sweep)]
    assert names == ["Result", "Sweep"]


@pytest.mark.parametrize("name", ["replications", "samples", "jobs"])
def test_run_rejects_count_below_one(name):
    with pytest.raises(supplylab.SupplylabError, match=f"`{name}` must be 1 or more, got 0"):
        supplylab.run(build_shop(), "current", **{name: 0})
