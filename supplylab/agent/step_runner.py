"""Execution of one day's steps: tool calls directly, and instructions through the worker model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from supplylab.agent.core.errors import Refused
from supplylab.agent.core.graph import TaskGenerator
from supplylab.agent.model_clients import ModelClients
from supplylab.agent.plan import Step
from supplylab.agent.tool_text import format_answer, format_call
from supplylab.agent.tools import OPERATIONS, SPECIALIST_TOOLS, TOOLS, ToolContext, check_call
from supplylab.agent.trace import Trace, TraceKind
from supplylab.scenarios.problems import InvalidValueError
from supplylab.sim.engine.fulfillment import PlannedShipment
from supplylab.sim.ledger import EntryKind
from supplylab.sim.operations.arguments import Refusal
from supplylab.sim.world import World
from supplylab.utils.quantities import to_microunits

MAX_ESTIMATED_STEPS = 100  # larger plans get no completion estimates, since each requires a projection


@dataclass
class PlanProgress:
    """The execution state of the active plan."""

    step_count: int = 0
    failed_ids: set[str] = field(default_factory=set)
    shipments: dict[str, list[Step]] = field(default_factory=dict)  # pending `ship` steps, by order id
    results: dict[str, str] = field(default_factory=dict)  # by step id, for the prompts of dependent steps


class StepRunner(ToolContext):
    """Runs the steps of one day. With `clients`, `executed_steps` gets a replayable step per accepted operation."""

    def __init__(self, world: World, progress: PlanProgress, clients: ModelClients | None, trace: Trace | None) -> None:
        super().__init__(world, has_estimates=clients is not None and progress.step_count <= MAX_ESTIMATED_STEPS)
        self._progress, self._clients, self._trace = progress, clients, trace
        self.executed_steps: list[Step] = []
        self._last_refusals: dict[str, Refusal] = {}  # by step id

    def iter_planned_shipments(self, order: str) -> Iterable[Mapping[str, Any]]:
        """Yield the day and arguments of each pending `ship` step for `order` that has no failed predecessor."""
        steps = self._progress.shipments.get(order, ())
        runnable = (step for step in steps if self._progress.failed_ids.isdisjoint(step.after))
        return ({"day": step.day} | step.arguments for step in runnable)

    def run_step(self, step: Step) -> TaskGenerator[None]:
        """Run `step`, or skip it if a predecessor failed. The worker's model calls are yielded."""
        if step.tool == "ship":
            order = step.arguments["order"]
            self._progress.shipments[order].remove(step)
            self._world.fulfillment.remove_planned_shipment(order, to_planned_shipment(step))
        if failed_ids := [id for id in step.after if id in self._progress.failed_ids]:
            self._record_failure(step, "skipped", f"it comes after {', '.join(failed_ids)}, which did not happen")
        elif step.instruction:
            yield from self._delegate_to_worker(step)
        else:
            try:
                self._progress.results[step.id] = self._call_tool(step, step.tool, step.arguments)
            except Refusal as refusal:
                self._last_refusals[step.id] = refusal
                self._record_failure(step, "failed", str(refusal))

    def _call_tool(self, step: Step, tool: str, arguments: dict[str, Any]) -> str:
        if not self._clients:  # without a model, the result is not needed
            TOOLS[tool].function(self, **arguments)
            return ""
        self._log_entry(step, "call", format_call(tool, arguments))
        answer = format_answer(TOOLS[tool].function(self, **arguments))
        self._log_entry(step, "answer", answer)
        if tool in OPERATIONS:
            id = step.id if step.tool else f"{step.id[:190]}/{len(self.executed_steps) + 1}"
            purpose, day = step.description or step.instruction, self._world.day
            self.executed_steps.append(Step(id=id, day=day, tool=tool, arguments=arguments, description=purpose))
        return answer

    def _delegate_to_worker(self, step: Step) -> TaskGenerator[None]:
        from supplylab.agent.core.worker import Worker  # slow to load

        assert self._clients
        results = self._progress.results
        inputs = (f"Result of {id}: {results[id]!r}" for id in step.after if id in results)
        task = "\n".join([f"Today is day {self._world.day}. Step: {step.instruction}", *inputs])
        tools = [TOOLS[name] for name in step.tools or SPECIALIST_TOOLS[step.owner]]
        execute, log = partial(self._execute_worker_call, step), partial(self._log_entry, step)
        completion = yield from Worker(self._clients.worker, tools, OPERATIONS, execute, log).carry_out(task)
        if completion.succeeded:
            results[step.id] = "; ".join(completion.receipts) or completion.reason
            self._log_entry(step, "done", completion.reason)
        else:
            self._record_failure(step, "failed", completion.reason)

    def _execute_worker_call(self, step: Step, tool: str, arguments: dict[str, Any]) -> str:
        try:
            return self._call_tool(step, tool, check_call(tool, arguments, {"start": self._world.scenario.start}))
        except (InvalidValueError, Refusal) as refusal:
            if isinstance(refusal, Refusal):
                self._last_refusals[step.id] = refusal
            self._log_entry(step, "refused", str(refusal))
            raise Refused(str(refusal)) from None

    def _record_failure(self, step: Step, kind: TraceKind, reason: str) -> None:
        world, item = self._world, step.arguments.get("item", "")
        self._progress.failed_ids.add(step.id)
        refusal = self._last_refusals.pop(step.id, None) or Refusal()
        journal_kind: EntryKind = "skipped" if kind == "skipped" else "refused"
        world.ledger.add_entry(journal_kind, refusal.site, item, party=refusal.party, note=f"{step.id}: {reason}")
        world.replan_trigger.record_failure(step.id, reason)
        self._log_entry(step, kind, reason)

    def _log_entry(self, step: Step, kind: TraceKind, text: str) -> None:
        if self._trace:
            self._trace.add_entry(self._world.day, step.id, kind, text)


def to_planned_shipment(step: Step) -> PlannedShipment:
    """Return the item and the quantity in microunits that the `ship` step `step` will ship. None means all."""
    quantity = step.arguments.get("quantity")
    return step.arguments.get("item"), None if quantity is None else to_microunits(quantity)
