"""The row types of reorder rules and what-if changes."""

from typing import Self

from pydantic import model_validator

from supplylab.scenarios.columns import Days, Id, ItemId, LotSize, ModeId, Positive, PositiveDays, SignedAmount, SiteId
from supplylab.scenarios.problems import InvalidValueError
from supplylab.scenarios.tables.rows import Row


class Rule(Row):
    """A reorder rule: when the position falls to the reorder point, ask the source for more."""

    key_columns = ("site", "item", "source", "mode")

    site: SiteId
    """The site to keep stocked."""
    item: ItemId
    """The item to keep stocked."""
    source: Id
    """The supplier, line or site to ask."""
    reorder_point: SignedAmount | None = None
    """Act when the position is at or below this. Default: `order_up_to`."""
    order_up_to: SignedAmount | None = None
    """Ask for enough to reach this position."""
    quantity: LotSize | None = None
    """Or ask for the fewest lots of this size that lift the position above the reorder point."""
    max_order: Positive | None = None
    """Ask for at most this much at a time."""
    review_days: PositiveDays = 1
    """Act only on days divisible by this."""
    mode: ModeId | None = None
    """The lane for a transfer. Default: the one with the lowest unit cost."""
    horizon: Days | None = None
    """Count only what is due, or expected, within this many days. Default: everything."""
    overtime: bool = False
    """Whether its runs may use overtime."""

    @property
    def summary(self) -> str:
        amount = f"up to {self.order_up_to:g}" if self.quantity is None else f"lots of {self.quantity:g}"
        limits = {"by {}": self.mode, "at most {:g} at a time": self.max_order, "counting {} days ahead": self.horizon}
        suffix = "".join(f", {template.format(value)}" for template, value in limits.items() if value is not None)
        return f"at {self.threshold:g} or below, order {amount}{suffix}"

    @property
    def threshold(self) -> float:
        """The effective reorder point, in units."""
        return (self.order_up_to or 0) if self.reorder_point is None else self.reorder_point

    @model_validator(mode="after")
    def _validate_quantities(self) -> Self:
        if (self.order_up_to is None) == (self.quantity is None):
            raise InvalidValueError("a rule needs either `order_up_to` or `quantity`, and not both")
        if self.quantity is not None and self.reorder_point is None:
            raise InvalidValueError("a rule with a `quantity` needs a `reorder_point`")
        if self.order_up_to is not None and self.threshold > self.order_up_to:
            raise InvalidValueError(
                f"`reorder_point` {self.threshold:g} must not be above `order_up_to` {self.order_up_to:g}"
            )
        return self


class WhatIf(Row):
    """A change that `compare` tries. Rows with one name are applied together. Planners never see them."""

    key_columns = ("name", "change")

    name: Id
    """A name for reports."""
    change: str
    """As for `--set`, such as `offers[acme].lead_time+=7`."""
