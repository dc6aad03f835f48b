"""What the desk can tell a customer about an order. The figures are checked, and the sentence is ours."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Annotated, Any, Literal

from pydantic import Field

from supplylab.agent.core.routine import StrictModel
from supplylab.scenarios import Scenario
from supplylab.sim.operations.arguments import Order
from supplylab.sim.order_history import Status
from supplylab.utils.quantities import format_units

Declined = Literal["identity", "order", "cancellation", "quantity", "date", "credit"]


class Facts(StrictModel):
    order: Order
    status: Status | None = None
    due_day: int | None = None
    arrival_day: int | None = None
    units: Annotated[float | None, Field(description="Now on the order, in all.")] = None
    cancelled_units: float | None = None
    credit: float | None = None


def format_facts(order: str, facts: Mapping[str, Any], scenario: Scenario, today: int) -> str:
    def format_fact(name: str, value: Any) -> str:
        match name:
            case "status":
                return str(value).replace("_", " ")
            case "due_day":
                return f"due on {format_desk_day(scenario, value)}"
            case "arrival_day":
                arrived = value < today or facts.get("status") == "delivered"
                return f"{'arrived' if arrived else 'expected'} in full on {format_desk_day(scenario, value)}"
            case "credit":
                return f"credited with {value:,.2f} {scenario.currency or ''}".strip()
        noun = "unit" if value == 1 else "units"
        return f"{format_units(value)} {noun} {'in all' if name == 'units' else 'cancelled'}"

    return f"{order}: {', '.join(format_fact(name, value) for name, value in facts.items())}."


def format_desk_day(scenario: Scenario, day: int) -> str:
    return f"{scenario.start + timedelta(day):%A %Y-%m-%d} (day {day})" if scenario.start else f"day {day}"
