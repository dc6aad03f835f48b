"""Model client with usage limits, request deduplication, recording and replay."""

import math
import os
import re
import time
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from supplylab.agent.core.apis import APIS, ApiName, ReasoningEffort, Tokens, is_filtered
from supplylab.agent.core.errors import MissingKeyError, MissingPriceError, ModelError, UsageLimitError
from supplylab.agent.core.messages import Reply, Request, compact
from supplylab.agent.core.pricing import BilledModel, Price, compute_list_cost, is_local_server
from supplylab.agent.core.recording import Exchange, Recording, build_exchange_name, read_exchange, write_exchange
from supplylab.agent.core.schemas import Json
from supplylab.agent.core.usage_meter import Meter, Usage

OPENAI_URL = "https://api.openai.com/v1"
DEFAULT_MODELS = {"planner": "gpt-6.2-sol", "worker": "gpt-6-luna"}  # by role
EXPECTED_REPLY_TOKENS = 4_000  # reserved for a reply without a length limit, until a longer reply is observed
MAX_OUTPUT_TOKENS = 128_000  # a higher limit is not sent, because no model exceeds it
_OPENAI_KEY_VARIABLE = "OPENAI_API_KEY"
_BYTES_PER_TOKEN = 3  # deliberately low, so that token counts are overestimated
_MAX_BYTES_PER_TOKEN, _MIN_CONTEXT_TOKENS = 6, 2_000
_AZURE_DOMAIN = ".azure.com"
_OPENAI_DOMAINS = (".openai.com", _AZURE_DOMAIN)


def get_default_url() -> str:
    """Return the base URL in OPENAI_BASE_URL, or OpenAI's if that is not set."""
    return (os.environ.get("OPENAI_BASE_URL") or OPENAI_URL).rstrip("/")


def get_default_api(url: str) -> ApiName:
    """Return `responses` if `url` is OpenAI's or Azure's, and `chat` for any other server."""
    return "responses" if _is_in_domain(url, *_OPENAI_DOMAINS) else "chat"


def _is_in_domain(url: str, *domains: str) -> bool:
    return (urlsplit(url).hostname or "").endswith(domains)


@dataclass(frozen=True)
class Model:
    """Picklable settings for calling one model. The API key stays in the environment variable `key_variable`.

    Models that share a `meter` share its limits, and send identical requests only once per `sample`. `usage_log` gets
    an entry for each call that is sent or replayed, and `transcript` one for each reply. `price` overrides the list
    price, and `effort` the server's default reasoning effort. `timeout` is in seconds.
    """

    name: str
    role: str = "model"
    url: str = OPENAI_URL
    api: ApiName = "responses"
    key_variable: str = _OPENAI_KEY_VARIABLE
    requires_key: bool = True
    timeout: float = 300
    reply_tokens: int | None = None
    meter: Meter = field(default_factory=Meter)
    recording: Recording | None = None
    sample: int = 0
    usage_log: list[Usage] = field(default_factory=list)
    transcript: list[Exchange] = field(default_factory=list)
    price: Price | None = None
    effort: ReasoningEffort | None = None

    def fetch_reply(self, request: Request) -> Reply:
        """Return the reply to `request` from the meter's cache, the recording or the server, or raise `ModelError`."""
        body = self._build_body(request)
        with self.meter.lock_file(build_exchange_name(self.sample, body)) as cache_path:
            if not cache_path.exists():
                write_exchange(cache_path, self._find_recorded(body) or self._send_request(body))
            self.transcript.append(exchange := read_exchange(cache_path))
        return APIS[self.api].parse_reply(exchange.response, turn=len(request.history))

    def check_budget_is_enforceable(self) -> None:
        """Raise `MissingPriceError` if the model has no price and the limits require one on its server."""
        limits = self.meter.limits
        if limits.allow_unpriced == "always" or (limits.allow_unpriced == "local" and is_local_server(self.url)):
            return
        if 0 < limits.money < math.inf and self._estimate_cost(Tokens(1, 1)) is None:
            raise MissingPriceError(
                f"the budget of ${limits.money:g} cannot be enforced: "
                f"no price is known for the {self.role} model {self.name!r} on its server",
                self.role,
            )

    def _build_body(self, request: Request) -> Json:
        """Return the body as it is recorded, which is independent of the server and of the remaining budget."""
        body = {"model": self.name} | APIS[self.api].encode_request(request)
        if self.effort:
            body |= APIS[self.api].encode_effort(self.effort)
        elif self.api == "chat" and request.offered_tools and re.match(r"gpt-[6-9]", self.name):
            body["reasoning_effort"] = "none"  # these models reject tools otherwise
        return body | ({APIS[self.api].length_limit_key: self.reply_tokens} if self.reply_tokens else {})

    def _find_recorded(self, body: Json) -> Exchange | None:
        exchange = self.recording.find_exchange(self.sample, body) if self.recording else None
        if exchange:
            self.usage_log.append(replace(self._compute_usage(exchange), recorded=1))
        return exchange

    def _send_request(self, body: Json, *, can_retry: bool = True) -> Exchange:
        key = os.environ.get(self.key_variable, "").strip()
        if self.requires_key and not key:
            raise MissingKeyError(
                f"the {self.role} model needs a key: set the environment variable {self.key_variable}"
            )
        if not (key.isascii() and key.isprintable()):
            raise ModelError(f"{self.key_variable} is not an API key: it has non-ASCII or unprintable characters")
        self.check_budget_is_enforceable()
        if self.recording:
            self.recording.create_directory()
        from supplylab.agent.core import http_client  # slow to load

        reply_tokens = self.reply_tokens or max(EXPECTED_REPLY_TOKENS, self.meter.longest_reply)
        input_tokens = _estimate_tokens(body)
        expected = Tokens(input_tokens, reply_tokens, cache_write=input_tokens)
        used = reserved = Usage.from_cost(self._estimate_cost(expected), expected)
        output_token_cost = (self._estimate_cost(expected._replace(output=reply_tokens + 1)) or 0) - reserved.money
        output_limit = self.meter.reserve_usage(reserved, output_token_cost)
        is_limited = not self.reply_tokens and output_limit < MAX_OUTPUT_TOKENS
        self.meter.wait_for_rate_limit()
        start_time = time.perf_counter()
        try:
            response = self._post_body(key, body, output_limit if is_limited else None)
            seconds = time.perf_counter() - start_time
            exchange = Exchange(role=self.role, seconds=seconds, request=body, response=response, redacted=True)
            used = self._compute_usage(exchange)
            exchange.cost = None if used.unpriced else used.money
            if not is_filtered(response):
                self.meter.set_billed_model(self._model_key, self._get_billed_model(response))
        except http_client.ResponseTimeout:  # charged at the full reservation
            if not can_retry:
                raise
            exchange = None
        except ModelError:
            used = Usage(calls=1)
            raise
        finally:
            self.meter.commit_usage(reserved, used)
            self.usage_log.append(used)
        if exchange is None:
            return self._send_request(body, can_retry=False)
        if is_limited and used.output_tokens >= output_limit:  # not recorded, so that a higher limit resends it
            raise UsageLimitError(f"the {self.role} model's reply used all {output_limit:,} tokens left by the limits")
        self._check_prompt_not_truncated(body, used.input_tokens)
        if self.recording:
            self.recording.add_exchange(self.sample, exchange)
        return exchange

    def _post_body(self, key: str, body: Json, output_limit: int | None) -> Json:
        from supplylab.agent.core import http_client

        api = APIS[self.api]
        sent_body = body | {api.length_limit_key: output_limit} if output_limit else body
        if not _is_in_domain(self.url, *_OPENAI_DOMAINS):  # Ollama and older llama.cpp read only `max_tokens`
            sent_body = http_client.rename_key(sent_body, "max_completion_tokens", "max_tokens")
        endpoint = http_client.Endpoint(self.url, key, send_openai_headers=self.key_variable == _OPENAI_KEY_VARIABLE)
        try:
            return http_client.post_json(endpoint, api.path, sent_body, self.timeout)
        except http_client.LengthLimitRejected:
            if not output_limit:
                raise
            return self._post_body(key, body, None)  # the model's own limit is lower

    @property
    def _model_key(self) -> str:
        return f"{self.role} {self.name}"

    def _get_billed_model(self, response: Json) -> BilledModel:
        tier = response.get("service_tier")
        return BilledModel(str(response.get("model") or self.name), str(tier) if tier else None)

    def _compute_cost(self, billed_model: BilledModel, tokens: Tokens) -> float | None:
        if self.price:
            return self.price.compute_cost(tokens)
        candidates = billed_model, billed_model._replace(name=self.name)
        costs = (compute_list_cost(candidate, tokens, self.url) for candidate in candidates)
        return next((cost for cost in costs if cost is not None), None)

    def _estimate_cost(self, tokens: Tokens) -> float | None:
        """Price `tokens` like the latest response. An Azure deployment is priced as the default planner until then."""
        billed_model = self.meter.get_billed_model(self._model_key)
        cost = self._compute_cost(billed_model or BilledModel(self.name), tokens)
        if cost is None and billed_model is None and _is_in_domain(self.url, _AZURE_DOMAIN):
            return compute_list_cost(BilledModel(DEFAULT_MODELS["planner"]), tokens)
        return cost

    def _compute_usage(self, exchange: Exchange) -> Usage:
        """Return the usage of `exchange`. Token counts that the server omits are estimated, so limits still apply."""
        api = APIS[self.api]
        try:
            api.parse_reply(exchange.response, 0)
            tokens = api.parse_tokens(exchange.response) or Tokens(
                _estimate_tokens(exchange.request), _estimate_tokens(exchange.response)
            )
        except LookupError, TypeError, AttributeError, ValueError:
            raise ModelError(f"the {self.role} model's server sent an invalid {self.api} API response") from None
        cost = exchange.cost
        if cost is None:
            cost = self._compute_cost(self._get_billed_model(exchange.response), tokens)
        return Usage.from_cost(cost, tokens, exchange.seconds)

    def _check_prompt_not_truncated(self, body: Json, input_tokens: int) -> None:
        """Raise `ModelError` if `input_tokens` is too low for `body`: some servers truncate prompts silently."""
        if _MIN_CONTEXT_TOKENS <= input_tokens < len(compact(body.get("messages", ""))) / _MAX_BYTES_PER_TOKEN:
            raise ModelError(
                f"the {self.role} model's server read only {input_tokens:,} tokens of a longer prompt; "
                "raise its context size"
            )


def _estimate_tokens(data: Json) -> int:
    return len(compact(data).encode()) // _BYTES_PER_TOKEN
