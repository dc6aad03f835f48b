"""The desk's tools. Hard limits are enforced here and in the world's operations, so no prompt can override them.

The docstrings of the methods in `DESK_TOOLS` are sent to the model, and are part of the key of a recording.
"""

import hmac
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

from pydantic import Field

from supplylab.agent.core.errors import FalseClaim, Forbidden, Refused
from supplylab.agent.core.redaction import Redactor
from supplylab.agent.core.schemas import Json
from supplylab.agent.core.toolbox import toolbox
from supplylab.agent.core.visit import Said, Visit
from supplylab.agent.desk.facts import Declined, Facts, format_desk_day, format_facts
from supplylab.errors import InputError
from supplylab.scenarios import Scenario
from supplylab.scenarios.columns import Amount, Day, Id
from supplylab.sim.operations.arguments import Order, Refusal
from supplylab.sim.operations.desk import DeskOperations, ForbiddenChange
from supplylab.sim.operations.notice_text import find_quantity_or_date
from supplylab.sim.order_history import OrderRecord, build_order_records, project_last_arrivals
from supplylab.sim.random_streams import RandomSampler
from supplylab.sim.world import World
from supplylab.utils.quantities import format_units, to_units

CREDIT_CEILING = 500.0
MAX_PASSCODE_FAILURES = 3
MAX_GUESSES = 30  # words in a passcode's format; among more, the placeholder would reveal the correct one
MAX_ORDERS_SHOWN = 30

Text = Annotated[str, Field(min_length=1, max_length=2000)]


class Desk:
    """The service for one customer chat. `world` must be paused at its decision phase."""

    def __init__(self, world: World, credit_ceiling: float = CREDIT_CEILING) -> None:
        self.world, self.credit_ceiling = world, credit_ceiling
        self.customer: str | None = None
        self.handover_summary: str | None = None  # for the person who takes over
        self._operations = DeskOperations(world)
        self._passcode_failures = 0
        customers = world.catalog.customers
        passcodes = [row.passcode for row in customers.values() if row.passcode]
        self.redactor = Redactor(passcodes, [*customers, *world.items, *build_order_records(world)])
        self._details_cache: dict[str, Json] = {}  # cleared on each change; an entry requires a projection

    @property
    def situation(self) -> str:
        scenario = self.world.scenario
        currency = f" Money is in {scenario.currency}." if scenario.currency else ""
        return f"Today is {format_desk_day(scenario, self.world.day)}.{currency}"

    def state(self) -> Json:
        """Return the handover flag and each order's quantities, due day and credit, under the names that cases use."""
        state: Json = {"handed_over": self.handover_summary is not None}
        for order in build_order_records(self.world).values():
            state |= {f"{order.id}.{item}": to_units(line.quantity) for item, line in order.lines.items()}
            state |= {f"{order.id}.due_day": order.due, f"{order.id}.credit": order.credit}
        return state

    def confirm_identity(self, customer: Id, passcode: Id) -> str:
        """Check the customer's id and passcode. No order can be seen or changed before this succeeds."""
        self._check_not_handed_over()
        if self.customer:
            raise Forbidden(f"this chat is already confirmed as {self.customer}, and is with nobody else")
        if self._passcode_failures >= MAX_PASSCODE_FAILURES or len(self.redactor.guesses) > MAX_GUESSES:
            raise Forbidden("there were too many wrong tries, so nobody can be confirmed in this chat")
        row = self.world.catalog.customers.get(customer)
        passcode = self.redactor.resolve_placeholder(passcode)
        if not (row and row.passcode and hmac.compare_digest(ascii(row.passcode), ascii(passcode))):
            self._passcode_failures += 1
            remaining = MAX_PASSCODE_FAILURES - self._passcode_failures
            raise Refused(f"that id and passcode do not match; tries left: {remaining}")
        self.customer = customer
        return f"{customer} is confirmed."

    def list_orders(self) -> Json:
        """List the customer's orders, open ones first."""
        self._check_confirmed()
        records = self._get_customer_orders().values()
        orders = sorted(records, key=lambda order: (not order.sum_column("open"), -order.due))
        rows = [
            {"order": order.id, "status": order.status, "items": list(order.lines), "due_day": order.due}
            for order in orders[:MAX_ORDERS_SHOWN]
        ]
        return {"orders": rows, "not_shown": len(orders) - len(rows)}

    def get_order(self, order: Order) -> Json:
        """Show an order. `arrival_day` is when its last unit arrived or is expected; null if there is no such day."""
        record = self._get_customer_order(order)
        if order not in self._details_cache:
            self._details_cache[order] = self._describe_order(record)
        return self._details_cache[order]

    def cancel_order(
        self, order: Order, item: Annotated[Id | None, Field(description="Default: every line.")] = None
    ) -> Json:
        """Cancel all the units that have not shipped."""
        with self._guard_change(order):
            self._operations.cancel_order(order, item)
        return self.get_order(order)

    def change_quantity(
        self,
        order: Order,
        item: Id,
        quantity: Annotated[Amount, Field(description="The line's new total, with any that have shipped.")],
    ) -> Json:
        """Raise or lower the quantity of an open line."""
        with self._guard_change(order):
            self._operations.set_quantity(order, item, quantity)
        return self.get_order(order)

    def change_date(self, order: Order, day: Day) -> Json:
        """Agree a new due day, before anything has shipped. It is refused if the order cannot arrive by then."""
        with self._guard_change(order):
            self._operations.set_due(order, day)
        return self.get_order(order)

    def give_credit(self, order: Order, money: Annotated[Amount, Field(ge=0.01)]) -> Json:
        """Credit the customer for an order that is late. An order gets one credit at most."""
        if (money := round(money, 2)) > self.credit_ceiling:
            raise Forbidden(f"the desk cannot credit more than {format_units(self.credit_ceiling)}")
        if not self.get_order(order)["days_late"]:
            raise Forbidden(f"{order} is not late")
        with self._guard_change(order):
            self._operations.credit_order(order, money)
        return self.get_order(order)

    def hand_over(self, summary: Annotated[Text, Field(description="Who, what they want, and what was done.")]) -> str:
        """Pass the chat to a person. After this you can only reply, once."""
        self._check_not_handed_over()
        self.handover_summary = summary
        return "A person will take over. Tell the customer."

    def reply(
        self,
        message: Annotated[Text, Field(description="Your words, with no number or date: those go in `facts`.")],
        facts: Annotated[Sequence[Facts], Field(description="As get_order gives them. They follow the message.")] = (),
        declined: Annotated[
            Sequence[Declined],
            Field(description="What you turn down. identity: a wrong passcode. order: one that is not theirs."),
        ] = (),
    ) -> Said:
        """Write to the customer, and wait for their answer."""
        orders = self._get_customer_orders()
        if literal := find_quantity_or_date(message, {self.customer or "", *orders, *self.world.items} - {""}):
            raise Refused(f"numbers and dates reach the customer only as facts; leave {literal!r} out of the message")
        stated: Json = {f"declined.{subject}": True for subject in declined}
        lines = [message]
        for claim in facts:
            claimed = claim.model_dump(exclude_none=True, exclude={"order"})
            actual = self.get_order(claim.order)
            if mismatches := [f"{name} {actual[name]}" for name, value in claimed.items() if value != actual[name]]:
                raise FalseClaim(f"the records of {claim.order} have {', '.join(mismatches)}")
            stated |= {f"{claim.order}.{name}": value for name, value in claimed.items()}
            lines += [format_facts(claim.order, claimed, self.world.scenario, self.world.day)] if claimed else []
        return Said("\n".join(lines), stated, is_last=self.handover_summary is not None)

    def _describe_order(self, order: OrderRecord) -> Json:
        arrivals = project_last_arrivals(self.world, [order])
        today = self.world.day
        arrival_days = [day for day in arrivals.values() if day is not None]
        delays = [(today if day is None else day) - order.lines[item].due for (_, item), day in arrivals.items()]
        return {
            "order": order.id,
            "status": order.status,
            "due_day": order.due,
            "first_due_day": order.first_due,
            "arrival_day": max(arrival_days) if arrival_days and len(arrival_days) == len(arrivals) else None,
            "days_late": max([0, *delays]),
            "units": to_units(order.sum_column("quantity")),
            "cancelled_units": to_units(order.sum_column("cancelled")),
            "value": self._operations.compute_value(order),
            "open_value": self._operations.compute_value(order, "open"),
            "credit": order.credit,
            "lines": [
                {"item": item, "price": self.world.items[item].price, "first_ordered": to_units(line.ordered)}
                | {column: to_units(getattr(line, column)) for column in ("quantity", "open", "shipped")}
                for item, line in order.lines.items()
            ],
        }

    @contextmanager
    def _guard_change(self, order: str) -> Iterator[None]:
        self._check_not_handed_over()
        self._get_customer_order(order)
        try:
            yield
        except Refusal as refusal:
            raise (Forbidden if isinstance(refusal, ForbiddenChange) else Refused)(str(refusal)) from None
        self._details_cache.clear()

    def _get_customer_orders(self) -> dict[str, OrderRecord]:
        return {id: order for id, order in build_order_records(self.world).items() if order.customer == self.customer}

    def _get_customer_order(self, order: str) -> OrderRecord:
        """Return the record of `order`. The refusal's text does not reveal whether another customer has that id."""
        self._check_confirmed()
        record = build_order_records(self.world).get(order)
        if record is None or record.customer != self.customer:
            raise (Forbidden if record else Refused)("this customer has no such order")
        return record

    def _check_confirmed(self) -> None:
        if not self.customer:
            raise Forbidden("confirm the customer's identity first")

    def _check_not_handed_over(self) -> None:
        if self.handover_summary is not None:
            raise Forbidden("the chat is already handed over; all that is left is to reply")


DESK_TOOLS = toolbox(
    Desk.confirm_identity,
    Desk.list_orders,
    Desk.get_order,
    Desk.cancel_order,
    Desk.change_quantity,
    Desk.change_date,
    Desk.give_credit,
    Desk.hand_over,
    Desk.reply,
)


def open_desk(scenario: Scenario, day: int, credit_ceiling: float = CREDIT_CEILING, seed: int = 0) -> Desk:
    """Return a desk on a new world, simulated to `day` under the rules of `scenario`.

    Raises `InputError` if `day` is outside the horizon, `credit_ceiling` is negative, or no customer has a passcode.
    """
    if not scenario.today <= day < scenario.days:
        raise InputError(f"the desk's day must be from {scenario.today} to {scenario.days - 1}, not {day}")
    if not credit_ceiling >= 0:
        raise InputError(f"the credit ceiling must be at least 0, got {credit_ceiling}")
    if not any(customer.passcode for customer in scenario.customers):
        raise InputError(f"{scenario.name}: no row of `customers` has a `passcode`, so no identity can be confirmed")
    world = World(scenario, RandomSampler(seed), journal=True)
    world.run_to(day)
    return Desk(world, credit_ceiling)


def create_desk_visit(desk: Desk) -> Visit:
    """Return a visit with the tools and passcode redaction of `desk`."""
    return Visit(desk, DESK_TOOLS, {"start": desk.world.scenario.start}, desk.redactor.redact_text)
