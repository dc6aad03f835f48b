"""The gate on examples/own_agent.py, an agent with its own OpenAI loop, against a scripted server."""

import json
from pathlib import Path

import pytest

from supplylab.agent.core.scripted import RawResponse, ScriptedReply, ScriptedServer, calling
from supplylab.agent.planners.llm import demo

AGENT = f"{Path(__file__).parents[3] / 'examples' / 'own_agent.py'}:agent"


def build_script(quantity=150, invalid_call_count=0):
    """Buy and make what the hub order lacks, and send it all by express on day 8."""
    turns = [
        *[calling("advance", days=0)] * invalid_call_count,
        ScriptedReply(
            calls=[
                ("buy", {"supplier": "SUPP1001", "item": "COMP_X200", "site": "plant", "quantity": quantity}),
                ("make", {"line": "assembly", "item": "X200", "quantity": quantity}),
                ("ship", {"order": "ORD3001", "mode": "express", "day": 8}),
            ]
        ),
        "Done.",
    ]
    return lambda request: turns[min(len(request.heard) - 1, len(turns) - 1)]


@pytest.fixture
def run_gate(command, monkeypatch):
    def run_command(script, *options):
        with ScriptedServer(script) as server:
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            monkeypatch.setenv("OPENAI_API_KEY", "none")
            return command("test", "smart-home-hub", "--planner", AGENT, "--baseline", "b.yaml", "--jobs", 1, *options)

    return run_command


def test_gate_passes_example_agent_until_it_regresses(run_gate):
    assert "in each of 2 samples" in run_gate(build_script(), "--update", "--samples", 2).out
    assert run_gate(build_script(), "--strict").status == 0
    short, slow = run_gate(build_script(quantity=100)), run_gate(build_script(invalid_call_count=1))
    assert (short.status, slow.status) == (1, 1)
    assert "fill rate fell by 25.0 points, from 100.0% to 75.0%" in short.out
    assert ("tokens rose by" in slow.out, "cost rose" in slow.out) == (True, False)
    assert run_gate([RawResponse(401, {"error": {"message": "no"}})]).status == 3


def test_gate_samples_llm_planner_and_judges_its_behavior(command, monkeypatch):
    def run_gate(*options):
        with ScriptedServer(demo.script()) as server:
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            monkeypatch.setenv("OPENAI_API_KEY", "none")
            return command("test", demo.SCENARIO, "--planner", "llm", "--baseline", "b.yaml", "--jobs", 1, *options)

    assert "llm on 1 replication in each of 5 samples" in run_gate("--update").out
    verdicts = {row["measure"]: row["verdict"] for row in json.loads(run_gate("--json").out)["verdicts"]}
    assert {verdicts[name] for name in ("tokens", "refused_steps", "false_claims", "broken_promises")} == {"same"}
    assert run_gate("--max-calls", 1).status == 3
