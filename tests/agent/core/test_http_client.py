"""Headers, parameters and response fields, as the services specify them."""

import time
from email.utils import formatdate
from pathlib import Path

import pytest
from pydantic import BaseModel

from supplylab.agent.core.conversation import ask_typed
from supplylab.agent.core.errors import ModelError, RateLimited
from supplylab.agent.core.messages import Request
from supplylab.agent.core.scripted import RawResponse
from supplylab.agent.models import Models
from supplylab.agent.tools import TOOLS
from supplylab.errors import InputError

OLD_RECORDING = Path(__file__).with_name("recording-0.3.0")
NO_DELAY = {"retry-after-ms": "1"}


class Count(BaseModel):
    n: int


def ask_model(model, text="Hello."):
    return model.fetch_reply(Request("Answer.", [text]))


def ask_count(model):
    return ask_typed(model, "Count.", "How many?", Count, lambda count: count.n)


def build_message(text, phase=None):
    return {"type": "message", "role": "assistant", "phase": phase, "content": [{"type": "output_text", "text": text}]}


def test_environment_headers_go_only_to_default_server(serve, monkeypatch):
    for name in ("ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", f"private-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private-team\nAuthorization: Bearer private-token")
    monkeypatch.setenv("WORKER_API_KEY", "worker-key")
    other_server, default_server = serve(["Hi."]), serve(["Hi."])
    models = Models(worker_url=other_server.url)
    ask_model(models.planner)
    ask_model(models.worker)
    assert {"private-ORG_ID", "private-PROJECT_ID", "private-team"} <= set(default_server.requests[0].headers.values())
    assert "private" not in str(other_server.requests[0].headers)
    assert other_server.requests[0].authorization == "Bearer worker-key"


def test_redirect_is_not_followed(serve):
    other_server = serve(["Hi."])
    serve([RawResponse(307, "", {"Location": other_server.url + "/chat/completions"})])
    with pytest.raises(ModelError, match="redirects to"):
        ask_model(Models().planner)
    assert other_server.requests == []


def test_commentary_is_excluded_from_answer_and_kept_in_history(serve):
    commentary = build_message("Let me count.", "commentary")
    outputs = [commentary], [commentary, build_message('{"n": 4}', "final_answer")]
    server = serve([RawResponse(200, {"status": "completed", "output": output}) for output in outputs])
    assert ask_count(Models(api="responses").planner) == 4
    assert server.requests[1].body["input"][1] == commentary


@pytest.mark.parametrize("details", [None, {"reason": "reasoning_deadline_exceeded"}])
def test_incomplete_response_is_rejected(serve, details):
    body = {"status": "incomplete", "incomplete_details": details, "output": [build_message('{"n": 1}')]}
    server = serve([RawResponse(200, body), {"n": 4}])
    assert ask_count(Models(api="responses").planner) == 4
    assert "incomplete" in server.requests[1].heard[-1]


@pytest.mark.parametrize("status", ["failed", "cancelled", "queued", "in_progress"])
def test_unfinished_response_raises_error(serve, status):
    serve([RawResponse(200, {"status": status, "output": [build_message("Hi.")]})])
    with pytest.raises(ModelError, match=f"status is {status}"):
        ask_model(Models(api="responses").planner)


@pytest.mark.parametrize(("code", "request_count"), [("server_error", 5), ("rate_limit_exceeded", 5), ("other", 1)])
def test_failed_response_is_retried_if_transient(serve, code, request_count):
    server = serve([RawResponse(200, {"status": "failed", "error": {"code": code, "message": "Oops."}}, NO_DELAY)])
    with pytest.raises(ModelError, match="Oops"):
        ask_model(Models(api="responses").planner)
    assert len(server.requests) == request_count


def test_content_filter_error_is_recoverable_and_replays(serve, api, tmp_path):
    server = serve([RawResponse(400, {"error": {"code": "content_filter", "message": "Filtered."}}), {"n": 4}])
    assert ask_count(Models(api=api, record=tmp_path).planner) == ask_count(Models(replay=tmp_path).planner) == 4
    assert "content filter" in server.requests[1].heard[-1]


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("is_date", [False, True])
def test_long_retry_after_is_reported_and_not_retried(serve, status, is_date):
    server = serve(
        [RawResponse(status, {}, {"Retry-After": formatdate(time.time() + 655, usegmt=True) if is_date else "121"})]
    )
    with pytest.raises(ModelError, match=r"retry after 6\d\d s" if is_date else "retry after 121 s") as raised:
        ask_model(Models().planner)
    assert len(server.requests) == 1 and not isinstance(raised.value, RateLimited)


def test_max_tokens_is_renamed_when_rejected(serve):
    rejection = RawResponse(
        400, {"error": {"message": "'max_tokens' is not supported. Use 'max_completion_tokens' instead."}}
    )
    server = serve([rejection, "Hi."])
    assert ask_model(Models(max_reply_tokens=50).planner).text == "Hi."
    limits = [{key: value for key, value in request.body.items() if "max" in key} for request in server.requests]
    assert limits == [{"max_tokens": 50}, {"max_completion_tokens": 50}]


def test_reasoning_effort_is_set_per_role(serve):
    server = serve(["Hi."])
    models = Models(api="responses", worker_api="chat", planner_effort="high", worker_effort="low")
    for model in (models.planner, models.worker):
        model.fetch_reply(Request("Do.", ["Go."], [TOOLS["buy"]]))
    planner_body, worker_body = (request.body for request in server.requests)
    assert (planner_body["reasoning"], worker_body["reasoning_effort"]) == ({"effort": "high"}, "low")
    with pytest.raises(InputError, match="`worker_effort` must be one of none, minimal"):
        Models(worker_effort="extreme")


def test_release_0_3_0_recording_replays_and_is_not_quoted(api):
    model = Models(api=api, max_reply_tokens=50, replay=OLD_RECORDING).worker
    assert ask_model(model, "My passcode is K7-4417.").text == "Hi."
    assert model.usage_log[0].money > 0
    with pytest.raises(ModelError, match=r"(?s)--record.*request has changed.*release 0\.3\.0") as raised:
        ask_model(model, "My passcode is PASSCODE-1.")
    assert "K7-4417" not in str(raised.value)
