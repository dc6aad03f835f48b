"""Model exchanges stored one per file, keyed by a hash of the request. The files hold no API key or URL."""

import hashlib
import json
import os
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from supplylab.agent.core.apis import ApiName
from supplylab.agent.core.errors import ModelError
from supplylab.agent.core.schemas import Json

_CONTEXT_CHARACTERS = 60  # characters to show on each side of a difference


class Exchange(BaseModel):
    """A request and its response. The field names are the keys of recording and transcript files.

    `cost` is in US dollars, if known. `redacted` is false in files of release 0.3.0, which may hold secrets.
    """

    format: Literal[1] = 1
    role: str
    seconds: float
    request: Json
    response: Json
    cost: float | None = None
    redacted: bool = False


def build_exchange_name(sample: int, request: Json) -> str:
    """Return the file stem for `request` in the zero-based `sample`."""
    return f"sample-{sample + 1}-{hashlib.sha256(json.dumps(request).encode()).hexdigest()[:24]}"


@dataclass(frozen=True)
class Recording:
    """A directory of exchanges. A missing request is an error if `replay` is set, and else is sent and added."""

    directory: Path
    replay: bool = False

    def find_exchange(self, sample: int, request: Json) -> Exchange | None:
        """Return the exchange recorded for `request`, or None. With `replay`, a missing one raises `ModelError`."""
        if (path := self.directory / f"{build_exchange_name(sample, request)}.json").is_file():
            return read_exchange(path)
        if self.replay:
            raise ModelError(
                f"this request is not recorded in {self.directory}. Use --record in place of --replay to send and add "
                f"the missing requests. {self._format_difference(sample, request)}"
            )
        return None

    def find_recorded_api(self, role: str) -> ApiName | None:
        """Return the API with which `role` was recorded, or None if it has no exchange."""
        exchanges = (read_exchange(path) for path in sorted(self.directory.glob("sample-*.json")))
        requests = (exchange.request for exchange in exchanges if exchange.role == role)
        return next(("chat" if "messages" in request else "responses" for request in requests), None)

    def create_directory(self) -> None:
        """Create the directory. Called before a request is sent, so that an unwritable path costs nothing."""
        try:
            self.directory.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ModelError(f"{self.directory}: cannot record there: {error.strerror}") from None

    def add_exchange(self, sample: int, exchange: Exchange) -> None:
        write_exchange(self.directory / f"{build_exchange_name(sample, exchange.request)}.json", exchange)

    def _format_difference(self, sample: int, request: Json) -> str:
        paths = sorted(self.directory.glob(f"sample-{sample + 1}-*.json"))
        exchanges = {path.name: read_exchange(path) for path in paths}
        if not exchanges:
            return f"The recording has nothing for sample {sample + 1}"
        current = json.dumps(request)
        recorded = {name: json.dumps(exchange.request) for name, exchange in exchanges.items()}
        index, nearest = max((_count_common_prefix(current, text), name) for name, text in recorded.items())
        window = slice(max(0, index - _CONTEXT_CHARACTERS), index + _CONTEXT_CHARACTERS)
        not_quoted = "(not quoted: release 0.3.0 or earlier recorded it, so it may hold a secret)"
        excerpt = recorded[nearest][window] if exchanges[nearest].redacted else not_quoted
        return (
            f"The request has changed, with the input, the options or the release. It first differs from {nearest} here"
            f"\n  recorded: {excerpt}\n  current:  {current[window]}"
        )


def _count_common_prefix(first: str, second: str) -> int:
    return sum(takewhile(bool, map(eq, first, second, strict=False)))


def read_exchange(path: Path) -> Exchange:
    """Read the exchange at `path`, or raise `ModelError`."""
    try:
        return Exchange.model_validate_json(path.read_bytes())
    except OSError, ValidationError:
        raise ModelError(f"{path} is not a recorded exchange in format 1; delete it, and record again") from None


def write_exchange(path: Path, exchange: Exchange) -> None:
    """Write `exchange` to `path` atomically, or raise `ModelError`."""
    temporary_path = path.with_suffix(f".{os.getpid()}.part")
    try:
        temporary_path.write_text(exchange.model_dump_json(indent=1), encoding="utf-8")
        temporary_path.replace(path)
    except OSError as error:
        raise ModelError(f"{path}: cannot be written: {error.strerror}") from None
