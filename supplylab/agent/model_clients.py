"""The model clients of one replication, and the log of their activity."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from supplylab.agent.trace import Trace, TraceEntry
from supplylab.scenarios.scenario import Scenario

if TYPE_CHECKING:
    from supplylab.agent.core.recording import Exchange
    from supplylab.agent.core.usage_meter import Usage
    from supplylab.agent.models import Models


class ModelClients:
    """The planner and worker of `models` for one `sample`, with separate usage logs and a shared transcript."""

    def __init__(self, models: Models, sample: int = 0) -> None:
        self.transcript: list[Exchange] = []
        self.planner = replace(models.planner, sample=sample, usage_log=[], transcript=self.transcript)
        self.worker = replace(models.worker, sample=sample, usage_log=[], transcript=self.transcript)
        self.concurrency = models.concurrency

    def build_agent_log(self, trace: Trace) -> AgentLog:
        """Return the entries of `trace` with the usage and transcript of these clients."""
        usage = {"planner": self.planner.usage_log, "worker": self.worker.usage_log}
        return AgentLog(trace.entries, usage, self.transcript)


@dataclass(frozen=True)
class AgentLog:
    """An agent's activity in one replication. `usage` is keyed by role."""

    trace: list[TraceEntry]
    usage: dict[str, list[Usage]]
    transcript: list[Exchange] = field(default_factory=list)
    counts: dict[str, float] = field(default_factory=dict)  # such as `false_claims`


@runtime_checkable
class ModelPlanner(Protocol):
    """A planner that calls a model. `attach_clients` is called before the first day of each replication."""

    models: Models

    def get_settings(self, scenario: Scenario) -> dict[str, Any]:
        """Return the settings that the results record."""

    def attach_clients(self, clients: ModelClients, trace: Trace, get_spend: Callable[[], float]) -> None:
        """Start a replication that uses `clients` and logs to `trace`. `get_spend` returns its spending so far."""
