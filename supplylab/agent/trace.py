"""The trace of an agent's actions."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from supplylab.agent.core.messages import sanitize_text

PlannerTraceKind = Literal["query", "sent back", "rehearsed", "plan", "detail"]
TraceKind = PlannerTraceKind | Literal["call", "answer", "refused", "said", "false claim", "done", "failed", "skipped"]


class TraceEntry(NamedTuple):
    """One trace row. `who` is a step id or `planner`. The field names are the columns of the `trace` table."""

    day: int
    who: str
    kind: TraceKind
    text: str


TraceCallback = Callable[[TraceEntry], None]


class Trace:
    """A list of entries. `callback` is called with each new entry."""

    def __init__(self, callback: TraceCallback | None = None) -> None:
        self.entries: list[TraceEntry] = []
        self._callback = callback

    def add_entry(self, day: int, who: str, kind: TraceKind, text: str) -> None:
        """Append an entry. `who` and `text` may come from a model, so unprintable characters are replaced."""
        self.entries.append(entry := TraceEntry(day, sanitize_text(who), kind, sanitize_text(text)))
        if self._callback:
            self._callback(entry)
