"""Tests against a real server, such as llama.cpp. Set SUPPLYLAB_TEST_URL and SUPPLYLAB_TEST_MODEL."""

import json
import os
from pathlib import Path

import pytest

import supplylab
from supplylab.agent.core.messages import Request
from supplylab.agent.models import Models
from supplylab.agent.session import SESSION_TOOLS
from tests.agent.scripting import HUB

URL, MODEL = os.environ.get("SUPPLYLAB_TEST_URL"), os.environ.get("SUPPLYLAB_TEST_MODEL", "smollm2")
pytestmark = pytest.mark.skipif(not URL, reason="SUPPLYLAB_TEST_URL names no server")


def build_models(api):
    return Models(worker_url=URL, worker_model=MODEL, api=api, max_reply_tokens=60)


def test_server_accepts_all_tool_schemas(api):
    worker = build_models(api).worker
    worker.fetch_reply(Request("Call a tool.", ["Show the stock."], list(SESSION_TOOLS.values()), "required"))
    assert worker.usage_log[0].input_tokens > 1000


def test_instruction_step_gives_reproducible_scores(api):
    plan = supplylab.Plan(steps=[{"id": "a", "instruction": "Reserve 50 X200 for ORD3001.", "tools": ["reserve"]}])
    result = supplylab.run(HUB, plan=plan, models=build_models(api))
    assert 1 <= result.usage["worker"].calls <= 8
    assert supplylab.run(HUB, plan=result.plan).scores == result.scores


def test_run_gives_reproducible_scores_or_clear_error(command, api):
    server_options = "--planner-url", URL, "--worker-url", URL, "--planner-model", MODEL, "--worker-model", MODEL
    limits = "--max-calls", 12, "--max-reply-tokens", 300
    result = command("run", HUB, "--planner", "llm", "--api", api, *server_options, *limits, "--json", "--out", "out")
    if result.status == 0:
        assert json.loads(result.out)["cost"]["mean"] == supplylab.run(HUB, plan=Path("out/plan.yaml")).mean("cost")
    else:
        assert "gave no usable plan" in result.err or "limit of 12 model calls" in result.err
