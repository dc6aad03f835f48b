"""The plan data model: reorder rules and a dependency graph of dated steps."""

from collections.abc import Mapping
from typing import Annotated, Any, Protocol, Self

from pydantic import BeforeValidator, Field, FiniteFloat, ValidationInfo, field_validator, model_validator

from supplylab.agent.core.graph import faults
from supplylab.agent.tools import SPECIALISTS, TOOLS, Specialist, check_call
from supplylab.scenarios.columns import Day, Id, to_lowercase
from supplylab.scenarios.definition import ShippingRule
from supplylab.scenarios.problems import InvalidValueError, format_unknown
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables import Record, Rule
from supplylab.scenarios.validation.rows import normalize_keys
from supplylab.sim.engine.replan_trigger import ReplanReason


def _wrap_scalar(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


def _normalize_keys(value: Any) -> Any:
    return normalize_keys(value) if isinstance(value, Mapping) else value


class Step(Record):
    """One call of a tool, or an instruction for a worker model, on one day."""

    id: Id
    """Unique within the plan."""
    day: Day | None = None
    """The day on which it runs, or as soon after as its predecessors have. Default: at once."""
    tool: Annotated[str, BeforeValidator(to_lowercase)] = ""
    """The tool to call. A step has either this or an `instruction`."""
    arguments: Annotated[dict[str, Any], BeforeValidator(_normalize_keys), Field(validate_default=True)] = {}  # noqa: RUF012
    """The tool's arguments."""
    instruction: str = ""
    """What a worker model is to do, with any conditions."""
    tools: Annotated[tuple[str, ...], BeforeValidator(_wrap_scalar)] = ()
    """The tools that the worker may use. Default: its specialist's."""
    after: Annotated[tuple[Id, ...], BeforeValidator(_wrap_scalar)] = ()
    """Steps that must succeed first. If one does not, this one is skipped."""
    priority: int = 1
    """Of the steps that are ready together, 1 runs before 2; then they run as listed."""
    description: str = ""
    """The purpose of the step."""
    specialist: Annotated[Specialist | None, BeforeValidator(to_lowercase)] = None
    """The specialist who is responsible. Default: the owner of the tool."""
    estimated_cost: FiniteFloat = 0
    """What the planner expects it to cost."""

    @property
    def owner(self) -> Specialist:
        """The `specialist`, or else the owner of the step's first operation, or else customer service."""
        return self.specialist or next(
            (SPECIALISTS[name] for name in (self.tool, *self.tools) if name in SPECIALISTS), "customer service"
        )

    @model_validator(mode="before")
    @classmethod
    def _normalize_field_names(cls, data: Any) -> Any:
        return _normalize_keys(data)

    @model_validator(mode="after")
    def _check_tool_or_instruction(self) -> Self:
        if bool(self.tool) == bool(self.instruction.strip()):
            raise InvalidValueError("a step needs either a `tool` or an `instruction`, and not both")
        if self.instruction and (self.arguments or not (self.tools or self.specialist)):
            raise InvalidValueError("an `instruction` needs a `specialist` or `tools`, and takes no `arguments`")
        return self

    @field_validator("tool", "tools")
    @classmethod
    def _check_tool_names(cls, names: str | tuple[str, ...]) -> str | tuple[str, ...]:
        for tool in _wrap_scalar(names or ()):
            if tool not in TOOLS:
                raise InvalidValueError(format_unknown("tool", tool, TOOLS))
        return names

    @field_validator("arguments")
    @classmethod
    def _validate_arguments(cls, arguments: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        return check_call(info.data["tool"], arguments, info.context) if info.data.get("tool") else arguments


class Plan(Record):
    """A plan replaces the current rules and all pending steps. Steps dated before today count as executed."""

    rules: tuple[Annotated[Rule, BeforeValidator(_normalize_keys)], ...] = ()
    """The reorder rules to follow."""
    shipping_rule: ShippingRule = "priority"
    """How orders leave when no shipment is booked: `priority`, `earliest_due`, or `booked_only` for never."""
    steps: tuple[Step, ...] = ()
    """The tool calls and instructions to run."""
    review_day: Day | None = None
    """The day on which to call the planner again. Default: only for the reasons in `replan_on`."""
    replan_on: tuple[ReplanReason, ...] = ("events", "orders", "failures")
    """What triggers replanning: an event, an order that has no forecast, a refused step or short shipment."""
    note: str = ""
    """A note from the planner for the report."""

    @field_validator("steps")
    @classmethod
    def _check_step_graph(cls, steps: tuple[Step, ...]) -> tuple[Step, ...]:
        if errors := faults(steps):
            raise InvalidValueError("; ".join(errors))
        return steps


class Planner(Protocol):
    """An object that returns a plan for a view. A plain function of the view is also accepted as a planner."""

    def plan(self, view: Scenario) -> Plan: ...
