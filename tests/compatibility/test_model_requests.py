"""Recordings are keyed by a hash of the request, so a changed prompt, schema or briefing invalidates users' recordings.

After an intended change, run this file with SUPPLYLAB_UPDATE_RECORDINGS=1, and add an upgrade step to the changelog.
"""

import io
import os
import shutil
from pathlib import Path

import pytest

from supplylab.agent.core.scripted import ScriptedServer, calling
from supplylab.agent.desk.files import read_routine
from supplylab.agent.planners.llm.demo import script

RECORDINGS = Path(__file__).parent / "recordings"

pytestmark = pytest.mark.usefixtures("release_files")


@pytest.fixture
def replay_command(command, monkeypatch):
    """Run a command against `recordings/NAME`, and return its output. `replies` is used only to record."""

    def replay(name, replies, *arguments, stdin=""):
        def run_command(*options):
            monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
            result = command(*arguments, *options)
            assert result.status == 0, result.err
            return result.out

        if os.environ.get("SUPPLYLAB_UPDATE_RECORDINGS") == "1":
            shutil.rmtree(RECORDINGS / name, ignore_errors=True)
            with ScriptedServer(replies) as server:
                run_command("--planner-url", server.url, "--worker-url", server.url, "--record", RECORDINGS / name)
        return run_command("--replay", RECORDINGS / name)

    return replay


def test_planner_and_worker_requests_are_unchanged(replay_command):
    output = replay_command("planner", script(name_tools=False), "run", "smart-home-hub", "--planner", "llm")
    assert "reserve(order='ORD3001', quantity=50)" in output
    assert "11,731.50" in output


def test_ask_requests_are_unchanged(replay_command):
    change = {"action": "set", "table": "offers", "cells": [], "column": "unit_cost", "value": "5"}
    replies = [{"changes": [change], "planner": None, "obstacle": None}]
    output = replay_command("ask", replies, "ask", "scenario.yaml", "What if acme charges 5?")
    assert "offers.unit_cost=5" in output
    assert str(30 * 5) in output.split()


def test_desk_compile_requests_are_unchanged(replay_command):
    expected = read_routine("routine.yaml")
    replies = [{"actions": expected.model_dump(mode="json")["actions"]}]
    replay_command("desk_compile", replies, "desk", "compile", "policy.md", "--out", "compiled.yaml", "--force")
    assert read_routine("compiled.yaml") == expected


def test_desk_chat_requests_are_unchanged(replay_command):
    replies = [
        calling("confirm_identity", customer="Müller", passcode="PASSCODE-1"),
        calling("get_order", order="SO-2"),
        calling("cancel_order", order="SO-2"),
        calling("reply", message="It is cancelled.", facts=[{"order": "SO-2", "cancelled_units": 20}]),
    ]
    arguments = ["desk", "chat", "scenario.yaml", "--routine", "routine.yaml", "--day", 3]
    output = replay_command(
        "desk_chat", replies, *arguments, stdin="This is Müller, passcode K1-2345. Cancel SO-2.\n\n"
    )
    assert "It is cancelled." in output
