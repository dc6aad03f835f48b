"""Settings for the planner and worker models: names, servers and usage limits."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal, get_args
from urllib.parse import urlsplit

from supplylab.agent.core.apis import APIS, ApiName, ReasoningEffort
from supplylab.agent.core.model import DEFAULT_MODELS, Model, get_default_api, get_default_url
from supplylab.agent.core.pricing import Price
from supplylab.agent.core.recording import Recording
from supplylab.agent.core.usage_meter import Limits, Meter
from supplylab.agent.model_errors import translate_model_errors
from supplylab.errors import InputError

PriceSpec = tuple[float, float] | str  # US dollars per million input and output tokens, such as (2, 10) or "2,10"


@dataclass(frozen=True, kw_only=True)
class Models:
    """The planner and worker models. All runs that use one instance share its limits, in any process.

    A role with a URL of its own is never sent OPENAI_API_KEY or the headers of the other OPENAI_ variables, but
    PLANNER_API_KEY or WORKER_API_KEY if that is set.

    `budget` defaults to 2 US dollars, and `max_tokens` to `default_max_tokens`. A model with no price is refused unless
    `max_tokens` is given, or its server is local and `budget` is not given.
    """

    planner_model: str = DEFAULT_MODELS["planner"]
    worker_model: str = DEFAULT_MODELS["worker"]
    planner_url: str | None = None
    worker_url: str | None = None
    api: ApiName | None = None
    worker_api: ApiName | None = None
    planner_effort: ReasoningEffort | None = None
    worker_effort: ReasoningEffort | None = None
    planner_price: PriceSpec | None = None
    worker_price: PriceSpec | None = None
    budget: float | None = None
    max_tokens: int | None = None
    default_max_tokens: int = Limits.tokens
    max_calls: int = Limits.calls
    max_reply_tokens: int | None = None
    timeout: float = Model.timeout
    concurrency: int = 8
    rate: float = Limits.calls_per_minute
    record: str | PathLike[str] | None = None
    replay: str | PathLike[str] | None = None

    def __post_init__(self) -> None:
        if self.record and self.replay:
            raise InputError("give either `record` or `replay`, not both")
        if self.replay and not Path(self.replay).is_dir():
            raise InputError(f"{self.replay}: there is no such directory to replay")
        for name in ("budget", "max_tokens", "max_calls", "max_reply_tokens", "timeout", "concurrency", "rate"):
            value = getattr(self, name)
            if value is not None and not (value > 0 or (name == "budget" and value == 0)):
                raise InputError(f"`{name}` must be above 0, not {value}")
        if unknown := {self.api, self.worker_api} - {None, *APIS}:
            raise InputError(f"`api` must be responses or chat, not {unknown.pop()!r}")
        for name in ("planner_effort", "worker_effort"):
            if (effort := getattr(self, name)) not in (None, *get_args(ReasoningEffort)):
                raise InputError(f"`{name}` must be one of {', '.join(get_args(ReasoningEffort))}, not {effort!r}")
        models = self.planner, self.worker  # created now, so that all copies share one meter
        if not self.replay:
            with translate_model_errors():
                for model in models:
                    model.check_budget_is_enforceable()

    @cached_property
    def meter(self) -> Meter:
        budget = Limits.money if self.budget is None else self.budget
        max_tokens = self.max_tokens or self.default_max_tokens
        return Meter(Limits(self.max_calls, max_tokens, budget, self.rate, self._get_unpriced_policy()))

    @cached_property
    def planner(self) -> Model:
        model = self._build_model("planner", self.planner_model, self.planner_url, self.api)
        return replace(model, effort=self.planner_effort, price=_parse_price(self.planner_price, "planner_price"))

    @cached_property
    def worker(self) -> Model:
        model = self._build_model("worker", self.worker_model, self.worker_url, self.worker_api or self.api)
        return replace(model, effort=self.worker_effort, price=_parse_price(self.worker_price, "worker_price"))

    def _get_unpriced_policy(self) -> Literal["never", "local", "always"]:
        if self.max_tokens is not None:
            return "always"
        return "local" if self.budget is None else "never"

    def _build_model(self, role: str, name: str, role_url: str | None, api: ApiName | None) -> Model:
        default_url = get_default_url()
        url = (role_url or default_url).rstrip("/")
        directory = self.record or self.replay
        default_api = get_default_api(_validate_url(url, role))
        recording = Recording(Path(directory).absolute(), replay=bool(self.replay)) if directory else None
        if recording and recording.replay:  # a replay must not depend on the server's URL
            with translate_model_errors():
                default_api = recording.find_recorded_api(role) or default_api
        options: dict[str, Any] = {"timeout": self.timeout, "reply_tokens": self.max_reply_tokens}
        if url != default_url:
            options |= {"key_variable": f"{role.upper()}_API_KEY", "requires_key": False}
        return Model(name, role, url, api or default_api, meter=self.meter, recording=recording, **options)


def _parse_price(spec: PriceSpec | None, parameter: str) -> Price | None:
    if spec is None:
        return None
    with suppress(TypeError, ValueError):
        price = Price(*map(float, spec.split(",") if isinstance(spec, str) else spec))
        if all(0 <= dollars < math.inf for dollars in price):
            return price
    raise InputError(f"`{parameter}` must be dollars per million input and output tokens, such as 2,10, not {spec!r}")


def _validate_url(url: str, role: str) -> str:
    with suppress(ValueError):
        if (parts := urlsplit(url)).scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    raise InputError(f"the {role} model's base URL must look like http://localhost:11434/v1")
