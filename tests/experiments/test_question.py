import json
import shlex
from pathlib import Path

import pytest

from supplylab.agent.core.scripted import RawResponse, ScriptedServer
from tests.builders import build_offer
from tests.reports.shops import build_shop

SUPPLIER = "acme's $(shop)"


def build_reply(target):
    cells = {"target": target, "effect": "closed", "start": "10", "days": "5"}
    cells = [{"column": column, "value": value} for column, value in cells.items()]
    change = {"action": "add", "table": "events", "cells": cells, "column": None, "value": None}
    return {"changes": [change], "planner": None, "obstacle": "The fill rate will be 12.3%."}


@pytest.fixture
def run_ask(command, monkeypatch):
    rules = [{"site": "shop", "item": "bike", "source": SUPPLIER, "order_up_to": 40}]
    Path("shop.json").write_text(
        json.dumps(build_shop(offers=[build_offer(supplier=SUPPLIER, lead_time=2)], rules=rules))
    )

    def run_command(*script):
        with ScriptedServer(list(script)) as server:
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            monkeypatch.setenv("OPENAI_API_KEY", "none")
            return command("ask", "shop.json", "what if acme is down for five days from day 10?"), server.requests

    return run_command


def test_ask_runs_compare_command_that_it_prints(run_ask, command):
    process, requests = run_ask(build_reply("acme's shop"), build_reply(SUPPLIER))
    assert "did you mean" in requests[1].heard[-1]
    _, line, _, answer = process.out.split("\n", 3)
    assert command(*shlex.split(line)[1:]).out == answer
    assert '"$(' not in line
    assert "falls by 14.3 points" in answer
    assert "12.3" not in process.out


@pytest.mark.parametrize(
    ("reply", "status", "expected_text"),
    [
        (build_reply("nobody"), 1, "unknown target"),
        ({"changes": [], "planner": None, "obstacle": "No weather here."}, 2, "No weather here."),
        (RawResponse(401, {"error": {"message": "no"}}), 3, "key"),
    ],
)
def test_ask_runs_nothing_without_valid_reply(run_ask, reply, status, expected_text):
    process, _ = run_ask(reply)
    assert (process.status, process.out, expected_text in process.err) == (status, "", True)
