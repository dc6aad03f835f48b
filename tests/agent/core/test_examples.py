"""The three examples that use only the agent core."""

import ast
import runpy
from pathlib import Path

import pytest

from supplylab.agent.core.scripted import ScriptedReply

ROOT = Path(__file__).parents[3]
NAMES = ["flights", "trip", "research"]


@pytest.fixture
def run_example(monkeypatch, capsys):
    def run_script(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, *arguments])
        runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    return run_script


def test_flights_example_passes_its_cases(run_example):
    output = run_example("flights")
    assert output.startswith("The models here are scripted") and output.count(": passed") == 5


def test_trip_example_enforces_budget_and_allowances(run_example):
    assert run_example("trip").splitlines()[1:] == [
        "Sent back: the allowances come to 1000, over the budget of 900: "
        "{'flight': 420.0, 'hotel': 480.0, 'activity': 100.0}",
        "Allowances: {'flight': 420.0, 'hotel': 300.0, 'activity': 100.0}",
        "fly: booked direct return for 420",
        "stay: booked guesthouse, three nights for 270",  # it tries the riverside's 480 first
        "boat: booked boat trip for 60",
        "walk: booked guided walk for 25",
        f"Spent {420 + 270 + 60 + 25} of 900.",
    ]


def test_research_example_passes_predecessor_answers(run_example):
    output = run_example("research")
    assert "Rounds: mars and mercury then ratio" in output and f"Answer: {687 / 88:.1f}" in output


def test_live_uses_server_and_key_from_environment(run_example, serve):
    server = serve([{"parts": [{"id": "a", "question": "Why?", "after": []}]}, ScriptedReply('{"answer": "Because."}')])
    output = run_example("research", "--live", "Why so?")
    assert "scripted" not in output and "Answer: Because." in output
    assert server.requests[0].heard == ["Why so?"] and server.requests[0].authorization.startswith("Bearer sk-test")


@pytest.mark.parametrize("name", NAMES)
def test_live_reports_missing_key(name, run_example, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(SystemExit, match="needs a key"):
        run_example(name, "--live")


def test_examples_are_short_and_import_only_core():
    examples = [ROOT / "examples" / f"{name}.py" for name in NAMES]
    for path in *examples, *(ROOT / "supplylab/agent/core").glob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        modules += [name.name for node in nodes if isinstance(node, ast.Import) for name in node.names]
        assert all(name.startswith("supplylab.agent.core") for name in modules if name.startswith("supplylab"))
    assert max(len(path.read_text(encoding="utf-8").splitlines()) for path in examples) <= 150
