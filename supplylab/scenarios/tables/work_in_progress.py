"""The row types of work in progress, with which a scenario starts from an operating state."""

from typing import Annotated

from pydantic import Field

from supplylab.scenarios.columns import CustomerId, Day, Id, ItemId, LineId, ModeId, OrderId, Quantity, SiteId, SourceId
from supplylab.scenarios.tables.rows import Row


class NumberedRow(Row):
    """Work that tools and the journal refer to by number."""

    is_additive = True

    number: Annotated[int, Field(ge=1)] | None = None
    """Its number in tools and the journal. Default: the next free one."""


class Inbound(NumberedRow):
    """Goods that are already paid for and on their way to a site."""

    key_columns = ("site", "item", "day", "source")

    site: SiteId
    """Where they arrive."""
    item: ItemId
    """What arrives."""
    quantity: Quantity
    """Units."""
    day: Day
    """The day of arrival. What is overdue arrives on the first day."""
    source: SourceId | None = None
    """The supplier or mode whose events hit it. Default: the item's supplier there, if it has just one."""
    origin: SiteId | None = None
    """For a transfer, the site that sent it and pays its holding cost."""
    line: LineId | None = None
    """For units in a routing's lead time, the line that made them."""
    expires: Day | None = None
    """The last day on which they can be used. Default: the item's shelf life, from arrival."""


class Run(NumberedRow):
    """A work order that is already released."""

    key_columns = ("line", "item", "day")

    line: LineId
    """The line that makes it."""
    item: ItemId
    """What is made."""
    quantity: Quantity
    """Units still to make."""
    day: Day = 0
    """The day on which it joins the line's queue."""
    overtime: bool = False
    """Whether it may use overtime."""


class Transfer(NumberedRow):
    """Goods that wait to leave for another site, in the order of their queue."""

    key_columns = ("origin", "destination", "item", "mode")

    origin: SiteId
    """The site that sends."""
    destination: SiteId
    """The site that receives."""
    item: ItemId
    """What is sent."""
    quantity: Quantity
    """Units still to leave."""
    mode: ModeId | None = None
    """The lane. Default: the one with the lowest unit cost."""


class Shipment(NumberedRow):
    """A shipment to a customer that is booked and has not left."""

    key_columns = ("order", "item", "site", "mode", "day")

    order: OrderId
    """The order that it serves."""
    item: ItemId
    """The order's line."""
    quantity: Quantity
    """Units."""
    site: SiteId
    """The site that sends."""
    day: Day
    """The day on which it leaves."""
    mode: ModeId | None = None
    """The lane. Default: the customer's own site, or else the lane with the lowest unit cost."""


class Reservation(NumberedRow):
    """Stock on hand that serves only one order."""

    key_columns = ("order", "item", "site")

    order: OrderId
    """The order that it serves."""
    item: ItemId
    """The order's line."""
    quantity: Quantity
    """Units, which are part of `stock`."""
    site: SiteId
    """Where they are."""


class Delivery(Row):
    """Units that have left for a customer and have not arrived."""

    key_columns = ("order", "item", "mode", "day")
    is_additive = True

    order: OrderId
    """The order that they serve."""
    item: ItemId
    """The order's line."""
    quantity: Quantity
    """Units, which are part of the line's `shipped`."""
    day: Day
    """The day of arrival."""
    mode: ModeId | None = None
    """The mode whose events hit them."""


class PastOrder(Row):
    """What a customer ordered on an earlier day, for planners to learn from."""

    key_columns = ("customer", "item", "day")
    is_additive = True

    customer: CustomerId
    """Who ordered."""
    item: ItemId
    """What they ordered."""
    day: Day
    """The day on which the order came in."""
    quantity: Quantity
    """Units."""
    due: Day | None = None
    """The day on which it was due. Default: the same day."""


class Failure(Row):
    """A step of the plan in force that was refused or skipped."""

    key_columns = ("step",)

    step: Id
    """The step's id."""
    day: Day
    """The day on which it failed."""
    reason: str
    """Why."""
