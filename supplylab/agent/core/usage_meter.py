"""Model usage and its limits. The running total is a file, so that all processes of a command share it."""

import math
import operator
import shutil
import tempfile
import time
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import TypeAdapter

from supplylab.agent.core.apis import Tokens
from supplylab.agent.core.errors import ModelError, UsageLimitError
from supplylab.agent.core.pricing import BilledModel, compute_list_cost


@dataclass(frozen=True)
class Usage:
    """Additive usage totals. The field names are keys of the JSON output.

    `money` is in US dollars, and excludes the `unpriced` calls. `recorded` calls were replayed and not sent.
    """

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    money: float = 0
    seconds: float = 0
    unpriced: int = 0
    recorded: int = 0

    @classmethod
    def from_call(cls, model: str, tokens: Tokens) -> Usage:
        """Return the usage of one call, at the list price of the provider that the name `model` implies."""
        return cls.from_cost(compute_list_cost(BilledModel(model), tokens), tokens)

    @classmethod
    def from_cost(cls, cost: float | None, tokens: Tokens, seconds: float = 0) -> Usage:
        """Return the usage of one call, which is unpriced if `cost` is None."""
        return cls(1, tokens.input, tokens.output, cost or 0, seconds, unpriced=int(cost is None))

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: Usage) -> Usage:
        return Usage(*map(operator.add, astuple(self), astuple(other), strict=True))

    @classmethod
    def sum_all(cls, usages: Iterable[Usage]) -> Usage:
        """Return the total of `usages`."""
        return sum(usages, cls())

    def __sub__(self, other: Usage) -> Usage:
        return Usage(*map(operator.sub, astuple(self), astuple(other), strict=True))


@dataclass(frozen=True)
class Limits:
    """Limits on the total of all calls on one meter. `money` is in US dollars.

    `allow_unpriced` selects the servers on which a model without a known price may run under the other limits only.
    """

    calls: int = 500
    tokens: int = 2_000_000
    money: float = 2.0
    calls_per_minute: float = math.inf
    allow_unpriced: Literal["never", "local", "always"] = "local"


@dataclass
class _MeterState:
    committed: Usage = field(default_factory=Usage)  # used, or reserved for calls in progress
    longest_reply: int = 0
    next_start: float = 0  # the earliest Unix time of the next call
    billed_models: dict[str, BilledModel] = field(default_factory=dict)  # from the latest response, by model key


_STATE_ADAPTER = TypeAdapter(_MeterState)


class Meter:
    """Enforces `limits`. Copies in any process of this machine share its state, for the lifetime of the original."""

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self.directory = Path(tempfile.mkdtemp(prefix="model-meter-"))
        weakref.finalize(self, shutil.rmtree, self.directory, ignore_errors=True)
        (self.directory / "state.json").write_bytes(_STATE_ADAPTER.dump_json(_MeterState()))

    def __deepcopy__(self, _: object) -> Meter:
        return self

    @contextmanager
    def lock_file(self, name: str) -> Iterator[Path]:
        """Yield the path of the file `name` in the meter's directory, locked against other threads and processes."""
        if not self.directory.is_dir():
            raise ModelError("model usage is metered on the machine that started the command; run it only there")
        with FileLock(self.directory / f"{name}.lock"):
            yield self.directory / f"{name}.json"

    @property
    def longest_reply(self) -> int:
        with self._lock_state() as state:
            return state.longest_reply

    def get_billed_model(self, model_key: str) -> BilledModel | None:
        """Return the model that the latest response for `model_key` was billed as, if any."""
        with self._lock_state() as state:
            return state.billed_models.get(model_key)

    def set_billed_model(self, model_key: str, billed_model: BilledModel) -> None:
        with self._lock_state() as state:
            state.billed_models[model_key] = billed_model

    def reserve_usage(self, estimate: Usage, output_token_cost: float = 0) -> int:
        """Reserve `estimate` for a call, or raise `UsageLimitError` if that would exceed a limit.

        Returns the maximum output tokens that the limits allow the call, at `output_token_cost` US dollars each.
        """
        with self._lock_state() as state:
            limits, committed, total = self.limits, state.committed, state.committed + estimate
            if limits.money == 0:
                raise UsageLimitError("the budget of $0 allows no model call")
            if total.calls > limits.calls:
                raise UsageLimitError(f"the limit of {limits.calls:,} model calls is reached")
            if total.tokens > limits.tokens:
                detail = f"{committed.tokens:,} are used, and the next call may take {estimate.tokens:,}"
                raise UsageLimitError(f"the limit of {limits.tokens:,} tokens would be exceeded: {detail}")
            if total.money > limits.money:
                detail = f"${committed.money:.4f} is used, and the next call may take ${estimate.money:.4f}"
                raise UsageLimitError(f"the budget of ${limits.money:g} would be exceeded: {detail}")
            state.committed = total
        affordable_tokens = (limits.money - total.money) / output_token_cost if output_token_cost else math.inf
        return estimate.output_tokens + int(min(limits.tokens - total.tokens, affordable_tokens))

    def wait_for_rate_limit(self) -> None:
        """Sleep until the next call may start, so that calls are evenly spaced at `calls_per_minute`."""
        if self.limits.calls_per_minute < math.inf:
            with self._lock_state() as state:
                start = max(time.time(), state.next_start)
                state.next_start = start + 60 / self.limits.calls_per_minute
            time.sleep(max(0, start - time.time()))

    def commit_usage(self, reserved: Usage, used: Usage) -> None:
        """Replace the `reserved` usage of a call with what it `used`."""
        with self._lock_state() as state:
            state.committed += used - reserved
            state.longest_reply = max(state.longest_reply, used.output_tokens)

    @contextmanager
    def _lock_state(self) -> Iterator[_MeterState]:
        with self.lock_file("state") as path:
            state = _STATE_ADAPTER.validate_json(path.read_bytes())
            yield state
            path.write_bytes(_STATE_ADAPTER.dump_json(state))
