"""Exit statuses and messages for server, API key, usage limit and recording errors."""

import json
from pathlib import Path

import pytest

from supplylab.agent.core.scripted import RawResponse, ScriptedReply
from supplylab.agent.planners.llm import demo
from tests.agent.conftest import KEY
from tests.agent.scripting import HUB, VALID_PLAN, build_choice_reply, in_turn

RUN = "run", HUB, "--planner", "llm"
NO_DELAY = {"retry-after-ms": "1"}


def build_error(status, message, code=None):
    return RawResponse(status, {"error": {"message": message, "code": code}}, NO_DELAY)


@pytest.mark.parametrize(
    ("response", "status", "request_count", "message"),
    [
        (build_error(429, "Slow down."), 3, 5, "still limiting the rate"),
        (build_error(429, "Check your plan.", "insufficient_quota"), 3, 1, "quota or credit is used up"),
        (build_error(402, "No credit."), 3, 1, "quota or credit is used up"),
        (build_error(401, f"Incorrect key {KEY}."), 3, 1, "did not accept the key"),
        (build_error(400, "The request exceeds the available context size."), 3, 1, "too long for the model"),
        (build_error(500, "Oops."), 3, 5, "keeps failing"),
        (RawResponse(200, "<html>"), 3, 1, "is the base URL right?"),
        (RawResponse(200, {"hello": 1}), 3, 1, "sent an invalid"),
        (ScriptedReply(refusal="I cannot help."), 1, 3, "the model refused: I cannot help."),
        (ScriptedReply('{"plan": {"steps": [', is_truncated=True), 1, 3, "cut off"),
        ({"queries": ["get_stock()"]}, 1, 8, "only asked questions"),
    ],
)
def test_model_failure_prints_message_and_no_scores(serve, command, api, response, status, request_count, message):
    server = serve([response])
    result = command(*RUN, "--api", api, "--json", "--out", "out")
    assert (result.status, result.out, len(server.requests)) == (status, "", request_count)
    assert message in result.err
    assert KEY not in result.err
    assert not Path("out").exists()


def test_run_retries_rate_limit_and_server_error(serve, command, api):
    serve([RawResponse(429, {}, {"Retry-After": "0.01"}), VALID_PLAN, build_error(500, "Oops."), build_choice_reply(1)])
    assert json.loads(command(*RUN, "--api", api, "--json").out)["fill_rate"]["mean"] == 1


def test_timeout_is_retried_once(serve, command, api):
    server = serve([ScriptedReply(delay=60)])
    result = command(*RUN, "--api", api, "--timeout", 0.15)
    assert result.status == 3
    assert "did not answer within 0.15 s" in result.err
    assert len(server.requests) <= 2


@pytest.mark.parametrize(
    ("limit", "request_count", "message"),
    [
        (("--max-calls", 2), 2, "limit of 2 model calls"),
        (("--max-tokens", 7_500), 1, "limit of 7,500 tokens"),  # a request is 2,000, and 4,000 are reserved
        (("--budget", 0.01), 0, "budget of $0.01"),  # the 4,000 tokens reserved for a reply cost $0.04
    ],
)
def test_limits_are_checked_before_each_call(serve, command, limit, request_count, message):
    server = serve(demo.script(worker_step_ids=()))
    result = command(*RUN, *limit)
    assert (result.status, len(server.requests)) == (3, request_count)
    assert message in result.err


def test_limits_and_replies_are_shared_across_processes(serve, command):
    server = serve(in_turn(VALID_PLAN, build_choice_reply(1)))
    arguments = *RUN, "--planner-url", server.url + "/pool", "--replications", 2, "--jobs", 2, "--json"
    assert (command(*arguments).status, len(server.requests)) == (0, 2)
    assert command(*arguments, "--samples", 4, "--max-calls", 5).status == 3
    assert len(server.requests) <= 2 + 5


def test_missing_key_error_names_variable(serve, command, monkeypatch):
    server = serve([VALID_PLAN])
    monkeypatch.delenv("OPENAI_API_KEY")
    result = command(*RUN)
    assert (result.status, server.requests) == (3, [])
    assert "set the environment variable OPENAI_API_KEY" in result.err
    assert "mrp and current need none" in result.err


def test_other_planners_send_no_request(serve, command):
    server = serve([VALID_PLAN])
    assert (command("run", HUB, "--planner", "mrp").status, server.requests) == (0, [])


def test_worker_server_receives_no_openai_key(serve, command):
    workers, planners = serve(demo.script()), serve(demo.script())
    assert command(*RUN, "--api", "responses", "--worker-url", workers.url, "--worker-api", "chat").status == 0
    assert {(sent.path, sent.authorization) for sent in planners.requests} == {("/v1/responses", f"Bearer {KEY}")}
    assert {(sent.path, sent.authorization) for sent in workers.requests} == {("/v1/chat/completions", "Bearer none")}


def test_interrupted_run_resumes_and_replays_without_key(serve, command, api, monkeypatch):
    server, run = serve(demo.script()), (*RUN, "--api", api, "--json")
    assert command(*run, "--record", "recording", "--max-calls", 4).status == 3
    live = json.loads(command(*run, "--record", "recording").out)
    assert len(server.requests) == len({json.dumps(request.body) for request in server.requests}) == 9
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    replayed = json.loads(command(*RUN, "--json", "--replay", "recording").out)
    assert (replayed["cost"], replayed["agent"]["tokens"]) == (live["cost"], live["agent"]["tokens"])
    changed = command(*run, "--replay", "recording", "--brief", "Hurry.")
    assert (changed.status, len(server.requests)) == (3, 9)
    recorded, current = changed.err.splitlines()[-2:]
    assert "Brief: New orders" in recorded
    assert "Brief: Hurry." in current


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*RUN, "--api", "soap"), "responses or chat"),
        ((*RUN, "--budget", "nan"), "`budget` must be"),
        ((*RUN, "--worker-url", "localhost:1"), "base URL must look like"),
        ((*RUN, "--replay", "nowhere"), "no such directory"),
        ((*RUN, "--record", "a", "--replay", "."), "not both"),
        (("run", HUB, "--planner", "mrp", "--budget", 1), "only with --planner llm"),
        (("run", HUB, "--planner", "mrp", "--samples", 2), "mrp is deterministic"),
    ],
)
def test_invalid_options_are_named(serve, command, arguments, message):
    serve([VALID_PLAN])
    result = command(*arguments)
    assert result.status == 2
    assert message in result.err
