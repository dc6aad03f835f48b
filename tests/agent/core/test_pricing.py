"""Prices and budgets. gpt-6.2-sol lists at $2 input, $2.50 cache write, $0.10 cache read and $10 output per million."""

import json

import pytest

from supplylab.agent.core.apis import Tokens
from supplylab.agent.core.errors import MissingPriceError, UsageLimitError
from supplylab.agent.core.messages import Request
from supplylab.agent.core.pricing import BilledModel, compute_list_cost, is_local_server
from supplylab.agent.core.scripted import RawResponse
from supplylab.agent.models import Models
from supplylab.errors import InputError
from tests.agent.scripting import HUB, VALID_PLAN, build_choice_reply, in_turn

RUN = "run", HUB, "--planner", "llm"
AZURE_URL = "https://example.openai.azure.com/openai/v1"


def ask_model(model, text="Hello."):
    return model.fetch_reply(Request("Answer.", [text])).text


def build_body(api="chat", input_tokens=100, output_tokens=10, details=None, **fields):
    sent, received = ("prompt", "completion") if api == "chat" else ("input", "output")
    usage = {f"{sent}_tokens": input_tokens, f"{received}_tokens": output_tokens, f"{sent}_tokens_details": details}
    return {"choices": [{"message": {"content": "Hi."}}], "output": [], "usage": usage, **fields}


@pytest.fixture
def mock_post(monkeypatch):
    """Return a function that replaces `post_json` with a fixed response, and returns the list of request bodies."""

    def install_mock(response):
        bodies = []
        monkeypatch.setattr(
            "supplylab.agent.core.http_client.post_json", lambda _, __, body, ___: bodies.append(body) or response
        )
        return bodies

    return install_mock


@pytest.mark.parametrize(("tier", "expected"), [(None, 0.26), ("default", 0.26), ("priority", 0.52)])
def test_cost_includes_cache_writes_and_service_tier(serve, api, tier, expected):
    serve([RawResponse(200, build_body(api, 100_000, 1000, {"cache_write_tokens": 100_000}, service_tier=tier))])
    ask_model(model := Models(api=api).planner)
    assert model.usage_log[0].money == pytest.approx(expected)


def test_reservation_uses_previous_service_tier(serve):
    serve([RawResponse(200, build_body(service_tier="priority"))])
    ask_model(model := Models(budget=0.06).planner)  # 4,000 output tokens cost $0.04, and $0.08 at priority
    with pytest.raises(UsageLimitError, match=r"may take \$0.08"):
        ask_model(model, "Again.")


@pytest.mark.parametrize(
    ("name", "url", "is_priced"),
    [
        ("deepseek-r1", "http://localhost:11434/v1", False),
        ("gpt-oss-120b", "http://localhost:11434/v1", False),
        ("gemma-3-27b-it", "http://localhost:11434/v1", False),
        ("deepseek-r1", "https://api.deepseek.com/v1", True),
        ("gpt-6-luna", "http://localhost:4000/v1", True),
    ],
)
def test_self_hosted_model_has_no_list_price(name, url, is_priced):
    assert (compute_list_cost(BilledModel(name), Tokens(1000, 1000), url) is not None) == is_priced


@pytest.mark.parametrize(
    ("host", "expected"),
    [("localhost", True), ("[::1]", True), ("10.0.0.5", True), ("ollama", True), ("llm.example.com", False)],
)
def test_is_local_server_detects_private_hosts(host, expected):
    assert is_local_server(f"http://{host}:8000/v1") == expected


@pytest.mark.parametrize("options", [("--planner-model", "unknown"), ("--planner-price", "0,0"), ()])
def test_zero_budget_sends_nothing(serve, command, options):
    server = serve([VALID_PLAN])
    result = command(*RUN, "--budget", 0, *options)
    assert (result.status, server.requests) == (3, [])
    assert "budget of $0" in result.err


@pytest.mark.parametrize("role", ["planner", "worker"])
def test_unenforceable_budget_is_rejected_before_any_request(serve, command, role):
    server = serve([VALID_PLAN])
    result = command(*RUN, "--budget", 1, f"--{role}-model", "unknown")
    assert (result.status, server.requests) == (2, [])
    assert f"--{role}-price" in result.err and "--max-tokens" in result.err


def test_desk_default_token_limit_does_not_replace_price(serve, command):
    server = serve([VALID_PLAN])
    assert (command("desk", "eval", "--budget", 1, "--worker-model", "unknown").status, server.requests) == (2, [])


def test_default_budget_requires_price_on_remote_server():
    with pytest.raises(InputError, match=r"budget of \$2 cannot be enforced"):
        Models(worker_model="unknown", worker_url="https://llm.example.com/v1")


@pytest.mark.parametrize("options", [(), ("--budget", 1, "--max-tokens", 50_000)])
def test_local_model_runs_unpriced(serve, command, options):
    serve(in_turn(VALID_PLAN, build_choice_reply(1)))
    usage = json.loads(command(*RUN, "--planner-model", "deepseek-r1", *options, "--json").out)["agent"]["usage"]
    assert (usage["planner"]["money"], usage["planner"]["unpriced"]) == (0, 2)


def test_explicit_price_is_charged_enforced_and_replayed(serve, tmp_path):
    serve([RawResponse(200, build_body(input_tokens=1000, output_tokens=3000))])
    ask_model(model := Models(planner_model="unknown", planner_price="3,20", budget=0.1, record=tmp_path).planner)
    with pytest.raises(UsageLimitError, match=r"\$0.0630 is used"):
        ask_model(model, "Again.")
    ask_model(replayed := Models(planner_model="unknown", replay=tmp_path).planner)
    assert replayed.usage_log[0].money == pytest.approx(0.063)


@pytest.mark.parametrize("price", ["3", "3,-1", "a,b", "nan,1", 3])
def test_invalid_price_is_rejected(price):
    with pytest.raises(InputError, match="`worker_price` must be"):
        Models(worker_price=price)


def test_azure_deployment_is_budgeted_from_first_call(mock_post):
    bodies = mock_post(build_body(model="unknown"))
    with pytest.raises(UsageLimitError):
        ask_model(Models(planner_model="deployment", planner_url=AZURE_URL, budget=0.01).planner)
    ask_model(model := Models(planner_model="deployment", planner_url=AZURE_URL).planner)
    with pytest.raises(MissingPriceError):
        ask_model(model, "Again.")
    assert len(bodies) == 1


@pytest.mark.parametrize("url", ["https://api.openai.com/v1", AZURE_URL])
def test_openai_and_azure_get_max_completion_tokens(mock_post, monkeypatch, url):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    bodies = mock_post(build_body())
    ask_model(Models(planner_url=url, api="chat", max_reply_tokens=50).planner)
    assert (bodies[0]["max_completion_tokens"], "max_tokens" in bodies[0]) == (50, False)


def test_long_reply_stays_within_budget_and_is_not_recorded(serve, tmp_path):
    serve(lambda request: RawResponse(200, build_body("chat", 10, request.body.get("max_tokens", 128_000))))
    model = Models(budget=0.1, record=tmp_path).planner
    with pytest.raises(UsageLimitError, match="tokens left by the limits"):
        ask_model(model)
    assert 0.099 < model.usage_log[0].money <= 0.1
    assert list(tmp_path.iterdir()) == []


def test_no_token_limit_is_sent_if_longest_reply_fits_budget(serve):
    server = serve(["Hi."])
    ask_model(Models().planner)
    assert server.requests[0].body.keys() == {"model", "messages"}


def test_token_limit_above_model_maximum_is_omitted(serve):
    server = serve([RawResponse(400, {"error": {"message": "max_tokens is too large: 49000."}}), "Hi."])
    assert ask_model(Models(budget=0.5).planner) == "Hi."
    assert ["max_tokens" in request.body for request in server.requests] == [True, False]
