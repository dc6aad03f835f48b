import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from pydantic import BaseModel

from supplylab.agent.core.conversation import ask_typed
from supplylab.agent.core.errors import BadReply, ModelError, UsageLimitError
from supplylab.agent.core.messages import Request
from supplylab.agent.core.model import Model
from supplylab.agent.core.recording import Recording
from supplylab.agent.core.scripted import RawResponse, ScriptedReply
from supplylab.agent.core.usage_meter import Limits, Meter, Usage
from supplylab.agent.tools import TOOLS
from tests.agent.conftest import KEY

NO_DELAY = {"retry-after-ms": "1"}


def fetch_text(model, text="Hello."):
    return model.fetch_reply(Request("Answer.", [text])).text


def build_completion(usage, **fields):
    return RawResponse(200, {"choices": [{"message": {"content": "Hi."}}], "usage": usage, **fields})


def test_retry_after_is_honored(serve, api, monkeypatch):
    delays = []
    monkeypatch.setattr("openai._base_client.time.sleep", delays.append)
    server = serve([RawResponse(429, {}, {"Retry-After": "7"}), RawResponse(500, {}, NO_DELAY), "Hi."])
    assert fetch_text(Model("m", url=server.url, api=api)) == "Hi."
    assert delays[0] == pytest.approx(7, abs=0.5)
    assert len(server.requests) == 3


def test_cost_uses_list_prices(serve):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 400}}
    model = Model("my-deployment", url=serve([build_completion(usage, model="gpt-6.2-sol")]).url, api="chat")
    fetch_text(model)
    assert model.usage_log[0].money == pytest.approx((600 * 2 + 400 * 0.1 + 100 * 10) / 1e6)


def test_missing_token_counts_are_estimated(serve):
    model = Model("m", url=serve([build_completion(None)]).url, api="chat")
    fetch_text(model, "word " * 300)
    assert 300 < model.usage_log[0].input_tokens < 600
    assert model.usage_log[0].unpriced == 1


def test_truncated_prompt_raises_error(serve):
    server = serve([build_completion({"prompt_tokens": 2048, "completion_tokens": 2})])
    with pytest.raises(ModelError, match="read only 2,048 tokens"):
        fetch_text(Model("m", url=server.url, api="chat"), "word " * 5000)


@pytest.mark.parametrize(("name", "request_count"), [("gpt-6-luna", 1), ("my-deployment", 2)])
def test_chat_api_disables_reasoning_for_tools(serve, name, request_count):
    refusal = RawResponse(400, {"error": {"message": "Function tools need reasoning_effort 'none'."}})
    server = serve(lambda request: "Hi." if request.body.get("reasoning_effort") == "none" else refusal)
    assert Model(name, url=server.url, api="chat").fetch_reply(Request("Do.", ["Go."], [TOOLS["buy"]])).text == "Hi."
    assert len(server.requests) == request_count


def test_request_is_sent_once_per_sample(serve):
    server = serve([ScriptedReply("first", delay=0.02), "second"])
    model = Model("m", url=server.url)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(fetch_text, [model] * 4)) == {"first"}
    assert (fetch_text(replace(model, sample=1)), len(server.requests)) == ("second", 2)


def test_calls_in_progress_count_against_limit(serve):
    both_tried = threading.Event()
    server = serve(lambda request: both_tried.wait(10) and "Hi.")
    model = Model("m", url=server.url, reply_tokens=600, meter=Meter(Limits(tokens=1000)))

    def try_fetch(text):
        try:
            return fetch_text(model, text)
        except UsageLimitError:
            return both_tried.set()

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(try_fetch, "ab")) == {"Hi.", None}
    assert [request.body["max_output_tokens"] for request in server.requests] == [600]


def test_recording_avoids_duplicate_requests_and_omits_key(serve, tmp_path):
    server = serve([f"My key is {KEY}.", "two"])
    first = Model("m", url=server.url, recording=Recording(tmp_path))
    fetch_text(first, "a")
    resumed = replace(first, meter=Meter(Limits(calls=1)), usage_log=[])
    assert [fetch_text(resumed, "a"), fetch_text(resumed, "b")] == ["My key is [key].", "two"]
    assert (len(server.requests), Usage.sum_all(resumed.usage_log).recorded) == (2, 1)
    saved = [path.read_text() for path in tmp_path.iterdir()]
    assert [json.loads(text)["format"] for text in saved] == [1, 1]
    assert KEY not in "".join(saved)


def test_ask_typed_returns_errors_to_model(serve, api):
    class Count(BaseModel):
        n: int
        unit: str = "box"

    def require_even(count):
        if count.n % 2:
            raise BadReply("n must be even")
        return count.n, count.unit

    server = serve([{"n": "many"}, {"n": 3}, '```json\n{"n": 4, "unit": null}\n```'])
    assert ask_typed(Model("m", url=server.url, api=api), "Count.", "How many?", Count, require_even) == (4, "box")
    _, wrong_type, odd = server.requests[-1].heard
    assert "n: Input should be a valid integer" in wrong_type
    assert "n must be even" in odd
