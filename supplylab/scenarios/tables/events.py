"""The row type of events, and the kinds of target that each effect applies to."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from supplylab.scenarios.columns import Amount, Days, Id, ItemId, RandomDay, RandomDays, to_lowercase
from supplylab.scenarios.tables.rows import Row

Effect = Literal["closed", "delay", "capacity", "cost", "demand", "loss"]
TARGET_KINDS: dict[Effect, tuple[str, ...]] = {
    "closed": ("supplier", "mode", "line", "site"),
    "delay": ("supplier", "mode"),
    "capacity": ("supplier", "line", "mode"),
    "cost": ("supplier", "line", "mode"),
    "demand": ("customer", "item"),
    "loss": ("site",),
}


class Event(Row):
    """A disruption, or any other change that holds for some days."""

    key_columns = ("target", "effect", "item", "start")

    target: Id
    """The supplier, mode, line, site, customer or item that it hits."""
    effect: Annotated[Effect, BeforeValidator(to_lowercase)]
    """What it does."""
    start: RandomDay
    """Its first day."""
    days: RandomDays | None = None
    """How long it lasts. Default: to the end."""
    value: Amount | None = None
    """Days for `delay`, a factor for `capacity`, `cost` and `demand`, a share for `loss`."""
    notice: Days = 0
    """Days of warning."""
    item: ItemId | None = None
    """The one item that it hits. Default: all."""
    probability: Annotated[float, Field(ge=0, le=1)] | None = None
    """The chance that it happens, drawn once a replication. Default: it happens."""
    name: str | None = None
    """A name for people."""

    @property
    def label(self) -> str:
        return self.name or f"{self.target} {self.effect}"
