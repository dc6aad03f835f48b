"""A scripted mock of a model server on loopback, for tests and examples. It supports both APIs."""

import json
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from supplylab.agent.core.errors import BadReply, ModelError
from supplylab.agent.core.messages import compact, to_text
from supplylab.agent.core.model import DEFAULT_MODELS, Model, get_default_api, get_default_url
from supplylab.agent.core.schemas import Json
from supplylab.agent.core.usage_meter import Meter


@dataclass(frozen=True)
class ReceivedRequest:
    """A request that the server received. `size` is the length of its body in bytes."""

    path: str
    body: Json
    size: int
    headers: Mapping[str, str]  # by lower-case name

    @property
    def authorization(self) -> str:
        return self.headers.get("authorization", "")

    @property
    def heard(self) -> list[str]:
        """The user messages and tool results, in order."""
        items = self.body.get("input") or self.body["messages"]
        inputs = (item for item in items if "output" in item or item.get("role") in ("user", "tool"))
        return [item.get("output") or item["content"] for item in inputs]

    @property
    def instructions(self) -> str:
        return str(self.body.get("instructions") or self.body["messages"][0]["content"])

    @property
    def tools(self) -> list[str]:
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]


@dataclass(frozen=True)
class ScriptedReply:
    """A model reply, sent after `delay` seconds. Each call is a tool name and arguments, as a mapping or raw text."""

    text: str = ""
    calls: Iterable[tuple[str, Mapping[str, Any] | str]] = ()
    refusal: str | None = None
    is_truncated: bool = False
    delay: float = 0


@dataclass(frozen=True)
class RawResponse:
    """A verbatim HTTP response, such as an error."""

    status: int
    body: Any = None
    headers: Mapping[str, str] = field(default_factory=dict)


ScriptEntry = ScriptedReply | RawResponse | str | Json  # a string is the reply's text, and a dict is sent as JSON


def calling(tool: str, /, **arguments: Any) -> ScriptedReply:
    """Return a reply that calls `tool` with `arguments`."""
    return ScriptedReply(calls=[(tool, arguments)])


class ScriptedServer(ThreadingHTTPServer):
    """Context manager that serves `script` at `url`, and collects the `requests`.

    `script` is a function of the request, or a list of entries to send in order, of which the last repeats.
    """

    request_queue_size = 128

    def __init__(self, script: Callable[[ReceivedRequest], ScriptEntry] | list[ScriptEntry]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.script = f"http://127.0.0.1:{self.server_port}/v1", script
        self.requests: list[ReceivedRequest] = []
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self.shutdown()
        self.server_close()

    def build_response(self, request: ReceivedRequest) -> RawResponse:
        """Log `request`, and return the script's response in the format of the request's API."""
        self.requests.append(request)
        script = self.script
        entry = script(request) if callable(script) else script[min(len(self.requests), len(script)) - 1]
        if isinstance(entry, RawResponse):
            return entry
        reply = entry if isinstance(entry, ScriptedReply) else ScriptedReply(to_text(entry))
        self._closing.wait(reply.delay)
        functions = ({"name": name, "arguments": to_text(arguments)} for name, arguments in reply.calls)
        calls = [(f"call_{len(request.heard)}_{index}", function) for index, function in enumerate(functions)]
        build_body = _build_responses_body if request.path.endswith("/responses") else _build_chat_body
        body = build_body(reply, calls, request.size // 4, len(reply.text + compact(calls)) // 4 + 1)
        return RawResponse(200, {"id": "scripted", "model": request.body["model"], **body})


@contextmanager
def example_models(script: Callable[[ReceivedRequest], ScriptEntry]) -> Iterator[tuple[Model, Model]]:
    """Yield a planner and a worker for an example program: scripted, or real if it is run with `--live`."""
    meter = Meter()
    with ScriptedServer(script) as server:
        if "--live" in sys.argv:
            api = get_default_api(url := get_default_url())
            models = [Model(name, role, url, api, meter=meter) for role, name in DEFAULT_MODELS.items()]
        else:
            print("The models here are scripted. To use real ones, set OPENAI_API_KEY and add --live.")
            model = Model("scripted", url=server.url, key_variable="", requires_key=False, meter=meter)
            models = [replace(model, role=role, usage_log=[], transcript=[]) for role in DEFAULT_MODELS]
        try:
            yield models[0], models[1]
        except (ModelError, BadReply) as error:
            sys.exit(f"Error: {error}")


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedServer

    def do_POST(self) -> None:
        data = self.rfile.read(int(self.headers["Content-Length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        raw = self.server.build_response(ReceivedRequest(self.path, json.loads(data), len(data), headers))
        body = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        with suppress(ConnectionError):  # the client timed out
            self.send_response(raw.status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **raw.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """Suppress the access log."""


def _build_responses_body(reply: ScriptedReply, calls: list[tuple[str, Json]], tokens_in: int, tokens_out: int) -> Json:
    refusal = {"type": "refusal", "refusal": reply.refusal}
    part = refusal if reply.refusal else {"type": "output_text", "text": reply.text}
    messages = [{"type": "message", "role": "assistant", "content": [part]}] if reply.text or reply.refusal else []
    return {
        "status": "incomplete" if reply.is_truncated else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if reply.is_truncated else None,
        "output": [*messages, *({"type": "function_call", "call_id": id, **function} for id, function in calls)],
        "usage": {"input_tokens": tokens_in, "output_tokens": tokens_out, "total_tokens": tokens_in + tokens_out},
    }


def _build_chat_body(reply: ScriptedReply, calls: list[tuple[str, Json]], tokens_in: int, tokens_out: int) -> Json:
    tool_calls = [{"id": id, "type": "function", "function": function} for id, function in calls] or None
    message = {"role": "assistant", "content": reply.text or None, "refusal": reply.refusal, "tool_calls": tool_calls}
    finish_reason = "length" if reply.is_truncated else "tool_calls" if calls else "stop"
    return {
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": tokens_in, "completion_tokens": tokens_out, "total_tokens": tokens_in + tokens_out},
    }
