"""The row types of customers, orders and demand."""

import math
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from supplylab.scenarios.columns import (
    Amount,
    CalendarId,
    CustomerId,
    Day,
    Days,
    Factors,
    Id,
    ItemId,
    PositiveDays,
    Proportion,
    Quantity,
    RandomAmount,
    Secret,
    SiteId,
    to_lowercase,
)
from supplylab.scenarios.distributions import Distribution, parse
from supplylab.scenarios.problems import InvalidValueError
from supplylab.scenarios.tables.rows import Row


class Customer(Row):
    """Someone who orders, and what it costs to fail them."""

    id: Id
    """The customer's id."""
    site: SiteId | None = None
    """Short for a free lane from this site, with lead time 0 and no mode."""
    late_cost: Amount | None = None
    """Cost of a unit a day late. Default: the item's."""
    shortage_cost: Amount | None = None
    """Cost of a unit never delivered. Default: the item's."""
    patience: Days | None = None
    """Days past due after which what has not left is lost. Default: waits to the end."""
    priority: int = 1
    """1 is served before 2."""
    partial: bool = True
    """Whether an order may leave in parts."""
    max_early: Days = 7
    """A delivery may arrive at most this many days before it is due."""
    fill_target: Proportion | None = None
    """The share of units to deliver on time. It sets safety stock, and the late cost where none is given."""
    passcode: Annotated[Id | None, Secret, Field(repr=False)] = None
    """What the customer gives the order desk to prove who they are. No planner sees it."""


class Order(Row):
    """A line of a customer's order. Rows that share an id are the lines of one order."""

    key_columns = ("id", "item")

    id: Id
    """The order's id."""
    customer: CustomerId
    """Who ordered."""
    item: ItemId
    """What was ordered."""
    quantity: Quantity
    """Units ordered."""
    placed: Day | None = None
    """The day on which it comes in. Default: in the book before day 0."""
    due: Day | None = None
    """The day by which it should reach the customer. Default: the day placed, or day 0."""
    priority: int | None = None
    """Replaces the customer's."""
    late_cost: Amount | None = None
    """Replaces the customer's."""
    shortage_cost: Amount | None = None
    """Replaces the customer's."""
    shipped: Quantity = 0
    """Units of `quantity` that left before the start."""

    @property
    def placed_day(self) -> int:
        return -1 if self.placed is None else self.placed

    @property
    def due_day(self) -> int:
        return (self.placed or 0) if self.due is None else self.due


class Demand(Row):
    """One order a day, of a drawn size."""

    key_columns = ("customer", "item", "start")

    customer: CustomerId
    """Who orders."""
    item: ItemId
    """What they order."""
    daily: RandomAmount
    """Units a day, or for `every` days."""
    due_in: Days = 0
    """Days from placing an order to its due day."""
    start: Day = 0
    """The first day with an order."""
    days: PositiveDays | None = None
    """For how many days. Default: without end, which makes the scenario ongoing."""
    every: PositiveDays = 1
    """`daily` is the quantity for this many days, and is spread over them."""
    error: Annotated[float, Field(ge=0, le=1000)] | None = None
    """The spread of a plain number: its standard deviation as a share of it. Default: learnt from past orders."""
    includes_orders: Annotated[bool | Literal["all"], BeforeValidator(to_lowercase)] = False
    """Whether it counts the customer's orders in the book (`all`: everyone's), which are taken off it week by week."""
    by_week: Factors = ()
    """Factors on what falls due in days 0-6, 7-13, and so on, such as `1; 1.2; 0.8`. Later weeks have 1."""
    calendar: CalendarId | None = None
    """The days on which orders come in. Default: every day."""

    @property
    def size_distribution(self) -> Distribution:
        """The distribution of `daily`: a gamma distribution if `error` is given."""
        return parse(f"gamma({self.daily.mean}, {self.daily.mean * self.error})") if self.error else self.daily

    @property
    def end(self) -> float:
        """The first day after `start` with no order. It is infinite if the row has no `days`."""
        return math.inf if self.days is None else self.start + self.days

    @model_validator(mode="after")
    def _validate_error_column(self) -> Self:
        if self.error and self.daily.sd:
            raise InvalidValueError(f"`error` is for a plain number, and {self.daily} has a spread of its own")
        return self

    def get_order_days(self, first_day: int, end_day: int) -> range:
        """Return the days in [`first_day`, `end_day`) on which this row places orders."""
        return range(max(self.start, first_day), end_day if self.days is None else min(self.start + self.days, end_day))
