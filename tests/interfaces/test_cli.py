import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from supplylab.scenarios import list_bundled


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["run", "smart-home-hb"], "did you mean 'smart-home-hub'"),
        (["run", "nowhere.yaml"], "no such file"),
        (["run", "e-bikes", "--planner", "mpr"], "did you mean 'mrp'"),
        (["run", "e-bikes", "--planner", "mrp", "--plan", "x.yaml"], "not both"),
        (["run", "e-bikes", "--plan", "x.yaml"], "x.yaml: cannot be read"),
        (["run", "e-bikes", "--replications", "0"], "--replications"),
        (["run", "e-bikes", "--planner", "nobody:Planner"], "No module named 'nobody'"),
    ],
)
def test_main_exits_with_2_for_invalid_input(command, arguments, expected_message):
    process = command(*arguments)
    assert (process.status, process.out) == (2, "")
    assert expected_message in process.err


@pytest.mark.parametrize(
    ("name", "body", "expected_message"), [("raises", "1 / 0", "ZeroDivision"), ("returns_int", "7", "gave int")]
)
def test_main_exits_with_1_for_planner_error(command, scenario_file, name, body, expected_message):
    Path(f"{name}.py").write_text(f"def plan(view):\n    return {body}\n")
    process = command("run", scenario_file, "--planner", f"{name}:plan")
    assert process.status == 1
    assert expected_message in process.err
    assert "Traceback" not in process.err


def test_cli_imports_no_slow_library():
    code = "import sys, supplylab.interfaces.cli; print({'numpy', 'pydantic', 'simpy', 'yaml'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_schema_accepts_bundled_scenarios_and_rejects_invalid_ones(command):
    validator = jsonschema.Draft202012Validator(json.loads(command("schema").out))
    command("new")
    for path in [*list_bundled().values(), Path("scenario.yaml")]:
        validator.validate(json.loads(json.dumps(yaml.safe_load(path.read_text()), default=str)))
        assert "Infeasible" not in command("check", path).out
    assert validator.is_valid({"extends": "e-bikes", "lines": [{"id": 7, "daily_setup": True}]})
    assert not validator.is_valid({"days": 5, "lines": [{"id": 7, "daily_setup": True}]})
    assert not validator.is_valid({"days": 5, "items": [{"id": "a", "prise": 3}]})
