"""One POST request through the OpenAI SDK, with failures translated to `ModelError`. Slow to import."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx2
import openai
from pydantic_core import from_json

from supplylab.agent.core.apis import get_error_code, is_filtered
from supplylab.agent.core.errors import ModelError, RateLimited
from supplylab.agent.core.schemas import Json

MAX_RETRIES = 4  # the SDK's, after a 408, 409, 429, 5xx or lost connection; it honours Retry-After
MAX_RETRY_DELAY = 120  # seconds; the SDK does not retry where Retry-After is longer
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_TRANSIENT_ERROR_STATUSES = {"server_error": 500, "rate_limit_exceeded": 429}
_UNANSWERED_STATUSES = ("failed", "cancelled", "queued", "in_progress")


class Endpoint(NamedTuple):
    """A server. OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS apply only with `send_openai_headers`."""

    url: str
    key: str
    send_openai_headers: bool


class LengthLimitRejected(ModelError):
    """The request's limit on output tokens is above what the model or its context window allows."""


class ResponseTimeout(ModelError):
    """The server accepted the request and did not respond in time. It may still charge for it."""


class _HttpClient(openai.DefaultHttpxClient):
    """Disables the SDK's retries where they are futile or billable, and enables them for errors in a 200 body."""

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        try:
            response = super().send(request, **options)
            if response.status_code == 429 and b"insufficient_quota" in response.read():
                response.headers["x-should-retry"] = "false"
            if response.status_code == 200:  # the Responses API reports some transient errors in the body only
                code = get_error_code(_parse_object(response.read()) or {})
                response.status_code = _TRANSIENT_ERROR_STATUSES.get(str(code), 200)
        except httpx2.ReadTimeout:
            raise _ReadTimeout from None
        return response


class _ReadTimeout(openai.OpenAIError):
    """A read timeout as an `OpenAIError`, which the SDK propagates without a retry."""


class _IsolatedClient(openai.OpenAI):
    """Sends none of the headers that the SDK takes from the environment."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": self.user_agent}


@cache
def _get_http_client(*, use_proxies: bool) -> _HttpClient:
    # A redirect would forward the prompt and the headers to another host.
    return _HttpClient(trust_env=use_proxies, follow_redirects=False)


@cache
def _get_sdk_client(endpoint: Endpoint) -> openai.OpenAI:
    # A proxy cannot reach this machine's loopback interface.
    http = _get_http_client(use_proxies=urlsplit(endpoint.url).hostname not in _LOOPBACK)
    client_type = openai.OpenAI if endpoint.send_openai_headers else _IsolatedClient
    return client_type(base_url=endpoint.url, api_key=endpoint.key or "none", max_retries=MAX_RETRIES, http_client=http)


def post_json(endpoint: Endpoint, path: str, body: Json, timeout: float) -> Json:
    """Post `body` to `path` and return the response body, which may be a content filter error.

    `timeout` is in seconds. Other failures raise `ModelError`. The API key is redacted from the result and from errors.
    """
    server = urlsplit(endpoint.url).netloc.rpartition("@")[2]
    try:
        client = _get_sdk_client(endpoint)
        response = client.post(path, body=body, cast_to=httpx2.Response, options={"timeout": timeout})
    except _ReadTimeout:
        raise ResponseTimeout(f"{server} did not answer within {timeout:g} s") from None
    except openai.APIStatusError as error:
        if _is_reasoning_rejected(error, body):
            return post_json(endpoint, path, body | {"reasoning_effort": "none"}, timeout)
        if _is_max_tokens_rejected(error, body):
            return post_json(endpoint, path, rename_key(body, "max_tokens", "max_completion_tokens"), timeout)
        if not is_filtered(_parse_object(error.response.text) or {}):
            raise _convert_error(error, server, endpoint.key) from None
        response = error.response
    except openai.OpenAIError, httpx2.InvalidURL:
        raise ModelError(f"{server} cannot be reached") from None
    if (data := _parse_object(_redact_key(endpoint.key, response.text))) is None:
        raise ModelError(f"{server} did not answer with a JSON object; is the base URL right?")
    if (data.get("error") or data.get("status") in _UNANSWERED_STATUSES) and not is_filtered(data):
        detail = data.get("error") or f"the response's status is {data['status']}"
        raise ModelError(f"{server} failed: {str(detail)[:300]}")
    return data


def rename_key(body: Json, old_key: str, new_key: str) -> Json:
    """Return a copy of `body` with `old_key` renamed to `new_key`, in the same position."""
    return {new_key if key == old_key else key: value for key, value in body.items()}


def _parse_object(text: str | bytes) -> Json | None:
    try:
        data = from_json(text)
    except ValueError:
        return None
    return data if isinstance(data, dict) else None


def _convert_error(error: openai.APIStatusError, server: str, key: str) -> ModelError:
    status, text = error.status_code, error.response.text
    message = error.body.get("message") if isinstance(error.body, dict) else None
    detail = f"({status}: {' '.join(_redact_key(key, str(message or text)).split())[:300]})"
    summary = f"{server} {_describe_error(error)} {detail}"
    if status == 400 and re.search(r"max_(output_|completion_)?tokens|in the completion", text):
        return LengthLimitRejected(summary)
    if "insufficient_quota" in text:
        return ModelError(summary)
    if (delay := _parse_retry_delay(error.response.headers)) > MAX_RETRY_DELAY:
        # Not RateLimited, which callers retry at once.
        return ModelError(
            f"{server} asks for a retry after {delay:.0f} s, and the longest wait is {MAX_RETRY_DELAY} s; "
            f"run the command again then {detail}"
        )
    return (RateLimited if status == 429 else ModelError)(summary)


def _parse_retry_delay(headers: httpx2.Headers) -> float:
    """Return the requested delay in seconds, or 0 if there is none. Retry-After holds seconds or an HTTP date."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0


def _is_max_tokens_rejected(error: openai.APIStatusError, body: Json) -> bool:
    """Detect OpenAI's rejection of `max_tokens`, as forwarded by a gateway."""
    return "max_tokens" in body and error.status_code == 400 and "max_completion_tokens" in error.response.text


def _is_reasoning_rejected(error: openai.APIStatusError, body: Json) -> bool:
    """Detect a model that accepts tools on Chat Completions only without reasoning.

    A deployment name does not identify the model, so this error is the only indication.
    """
    is_unset = "messages" in body and "reasoning_effort" not in body
    return is_unset and error.status_code == 400 and "reasoning_effort" in error.response.text


def _describe_error(error: openai.APIStatusError) -> str:
    status, text = error.status_code, error.response.text
    if status == 402 or "insufficient_quota" in text:
        return "says that the account's quota or credit is used up"
    if status in (401, 403):
        return "did not accept the key"
    if 300 <= status < 400:
        return f"redirects to {error.response.headers.get('location')!r}, which is not followed; correct the base URL"
    if status == 404:
        return "does not know this model or this API"
    if status == 400 and re.search(r"context.(length|size|window)", text):
        return "says that the prompt is too long for the model"
    if status == 429:
        return "is still limiting the rate of requests"
    return "keeps failing" if status >= 500 else "refused the request"


def _redact_key(key: str, text: str) -> str:
    """Remove `key` from `text`, unless it is short: a dummy key such as `none` is also an ordinary word."""
    return text.replace(key, "[key]") if len(key) >= 12 else text
