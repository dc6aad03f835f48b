"""The registry of operations and queries as tools, and the specialist that owns each."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import ValidationError

from supplylab.agent.core.toolbox import Tool, toolbox
from supplylab.scenarios.problems import InvalidValueError, format_unknown, format_validation_error
from supplylab.sim.operations.notices import NoticeOperations
from supplylab.sim.operations.queries import Queries
from supplylab.sim.operations.rules import RuleOperations
from supplylab.sim.operations.supply import SupplyOperations

Specialist = Literal["purchasing", "production", "logistics", "customer service"]


class ToolContext(SupplyOperations, RuleOperations, NoticeOperations, Queries):
    """All operations and queries on one world. It is the first argument of every tool function."""


QUERIES = toolbox(
    Queries.get_orders,
    Queries.get_stock,
    Queries.get_projected_stock,
    Queries.get_item,
    Queries.get_offers,
    Queries.get_line_hours,
    Queries.get_shipping_options,
    Queries.get_work,
    Queries.get_rules,
    Queries.get_forecast,
    Queries.get_events,
)
# The default tools of a worker. Each operation is listed once, under the specialist that owns it.
SPECIALIST_TOOLS: dict[Specialist, tuple[str, ...]] = {
    "purchasing": ("get_stock", "get_offers", "buy", "set_rule", "drop_rule"),
    "production": ("get_stock", "get_line_hours", "get_work", "make", "expedite", "cancel"),
    "logistics": ("get_stock", "get_orders", "get_shipping_options", "move", "reserve", "ship", "set_shipping_rule"),
    "customer service": ("get_orders", "get_work", "notify"),
}
SPECIALISTS = {name: owner for owner, names in SPECIALIST_TOOLS.items() for name in names if name not in QUERIES}
OPERATIONS = toolbox(*(getattr(ToolContext, name) for name in SPECIALISTS))
TOOLS = QUERIES | OPERATIONS
RULE_CHANGING_TOOLS = frozenset({"set_rule", "drop_rule", "set_shipping_rule"})


def check_call(
    name: str, arguments: Mapping[str, Any], context: Any = None, tools: Mapping[str, Tool] = TOOLS
) -> dict[str, Any]:
    """Return `arguments` converted to the parameter types of the tool `name`.

    `context` is pydantic's validation context. Raises `InvalidValueError` if `name` is not in `tools`, or with a
    message for each invalid argument.
    """
    if name not in tools:
        raise InvalidValueError(format_unknown("tool", name, tools))
    try:
        return tools[name].validate_arguments(arguments, context)
    except ValidationError as error:
        fields = tools[name].parameters.model_fields
        messages = (
            ("" if detail["type"] == "extra_forbidden" else f"`{detail['loc'][0]}` ")
            + format_validation_error(detail, fields, "argument")
            for detail in error.errors()
        )
        raise InvalidValueError(f"{name}: {'; '.join(messages)}") from None
