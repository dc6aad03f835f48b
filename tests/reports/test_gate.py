"""The output and exit status of `supplylab test`."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

import supplylab
from tests.experiments.gate.planners import make_planner
from tests.reports.shops import build_shop


@pytest.fixture
def run_gate(command):
    """Return a function that runs `supplylab test` on a shop whose baseline is its current rule."""
    Path("shop.json").write_text(json.dumps(build_shop("poisson(10)", name="<a|b>")))

    def run_test_command(*arguments, level=None):
        supplylab.save_plan(make_planner(level or 40)(None), "plan.yaml")
        source = ["--plan", "plan.yaml"] if level else ["--planner", "current"]
        return command("test", "shop.json", "--baseline", "baseline.yaml", *source, *arguments)

    assert run_test_command("--update", "--replications", 8).status == 0
    return run_test_command


def test_gate_passes_unchanged_planner_and_equivalent_plan(run_gate):
    assert Path("baseline.yaml").read_text().count("fill_rate") == 8
    for result in (run_gate("--strict"), run_gate("--strict", level=40)):
        assert (result.status, result.out.split(":")[0]) == (0, "Passed")


def test_gate_reports_regression_in_text_junit_and_markdown(run_gate):
    result = run_gate("--junit", "gate.xml", "--markdown", "gate.md", level=25)
    assert result.status == 1
    assert "fill rate fell by" in result.out
    assert "(shortage +" in result.out
    (suite,) = ElementTree.parse("gate.xml").getroot()
    failed = [case.get("name") for case in suite if case.find("failure") is not None]
    assert (suite.get("name"), suite.get("failures"), failed) == ("<a|b>", "3", ["fill_rate", "otif", "cost"])
    assert r"| \<a\|b\> | fill rate | worse |" in Path("gate.md").read_text()


def test_gate_applies_and_validates_tolerances(run_gate):
    assert run_gate(*(f"--tolerance={name}=50%" for name in ("fill_rate", "otif", "cost")), level=25).status == 0
    for option, expected_text in ("cots=1%", "did you mean 'cost'"), ("cost=2", "below 1"), ("cost", "written like"):
        result = run_gate("--tolerance", option)
        assert (result.status, expected_text in result.err) == (2, True)


def test_gate_suggests_update_after_improvement(run_gate):
    run_gate("--update", level=25)
    result = run_gate()
    assert (result.status, "run again with --update" in result.out) == (0, True)


def test_gate_rejects_incomparable_baseline_without_overwriting_it(run_gate):
    assert "is for 8 replications from seed 0" in run_gate("--seed", 1).err
    assert "cannot tell a change from sampling error" in run_gate("--update", "--replications", 1).err
    Path("shop.json").write_text(json.dumps(build_shop("poisson(11)", name="<a|b>", brief="Be quick.")))
    results = [run_gate()]
    Path("baseline.yaml").write_text("days: 5")
    results += [run_gate(), run_gate("--update")]
    assert Path("baseline.yaml").read_text() == "days: 5"
    Path("baseline.yaml").unlink()
    results += [run_gate()]
    messages = "was written, in demand;", "is not a baseline", "is not a baseline", "there is no baseline"
    for result, message in zip(results, messages, strict=True):
        assert (result.status, message in result.err) == (2, True)
