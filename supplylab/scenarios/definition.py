"""The settings and tables of a scenario, without validation across rows."""

import re
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from supplylab.scenarios.columns import Amount, Date, Day, Days, PositiveDays, to_lowercase
from supplylab.scenarios.tables.events import Event
from supplylab.scenarios.tables.network import BomLine, Calendar, Item, Lane, Line, Offer, Routing, Site, Stock
from supplylab.scenarios.tables.rows import Record, Row
from supplylab.scenarios.tables.rules import Rule, WhatIf
from supplylab.scenarios.tables.sales import Customer, Demand, Order
from supplylab.scenarios.tables.work_in_progress import (
    Delivery,
    Failure,
    Inbound,
    PastOrder,
    Reservation,
    Run,
    Shipment,
    Transfer,
)


def _to_date_order(value: Any) -> Any:
    normalized = re.sub("[^a-z]", "", str(value).lower())
    orders = {"dmy": "day_first", "dayfirst": "day_first", "mdy": "month_first", "monthfirst": "month_first"}
    return orders.get(normalized, value)


def _to_decimal_mark(value: Any) -> Any:
    normalized = str(value).strip().lower()
    return {".": "point", ",": "comma", "dot": "point"}.get(normalized, normalized)


def _validate_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError("is not a known encoding; use one such as utf-8, windows-1250 or shift_jis") from None
    return name


def _validate_format(value: Any) -> int:
    if str(value) not in ("1", "1.0"):
        raise ValueError("is not a format that this release reads (1); upgrade supplylab")
    return 1


DateOrder = Annotated[Literal["day_first", "month_first"], BeforeValidator(_to_date_order)]
DecimalMark = Annotated[Literal["point", "comma"], BeforeValidator(_to_decimal_mark)]
Encoding = Annotated[str, AfterValidator(_validate_encoding)]
Format = Annotated[Literal[1], BeforeValidator(_validate_format)]
ShippingRule = Annotated[Literal["priority", "earliest_due", "booked_only"], BeforeValidator(to_lowercase)]


class LocaleSettings(Record):
    """Settings that resolve ambiguous dates, numbers and encodings. Unambiguous files need none of them."""

    date_order: DateOrder | None = None
    """`day_first` or `month_first`, for dates such as 03/04/2027."""
    decimal: DecimalMark | None = None
    """`point` or `comma`, for numbers such as 1.250 in CSV files."""
    encoding: Encoding | None = None
    """For CSV files that are not UTF-8, UTF-16 or Windows-1252."""


class Settings(LocaleSettings):
    """The part of a scenario that is not a table."""

    days: PositiveDays
    """Days 0 to `days` - 1 are reported and scored."""
    name: str | None = None
    """A name for reports. Default: the file's."""
    warmup: Days = 0
    """Days at the start that are played but not scored."""
    start: Date | None = None
    """The date of day 0. With it, any column that holds a day may hold a date."""
    currency: str | None = None
    """Shown beside money."""
    brief: str | None = None
    """The request in words, for a planner that reads."""
    holding_rate: Amount | None = None
    """Holding cost as a share of standard cost a year, such as 0.25, for items that give no `holding_cost`."""
    shipping_rule: ShippingRule = "priority"
    """Which open orders leave first under `current`: `priority`, `earliest_due`, or `booked_only` for none."""
    ongoing: bool = False
    """Whether business continues after the last day, even if no row of `demand` or `forecast` does."""
    today: Annotated[Day, Field(ge=0)] = 0
    """The first day to simulate. A planner's view starts on the day of its review."""
    last_number: Annotated[int, Field(ge=0)] = 0
    """The last number given to a purchase, run, transfer, shipment or reservation."""
    format: Format = 1
    """The version of the file format."""


class Tables(Record):
    """The tables of a scenario. Every one is optional."""

    items: tuple[Item, ...] = ()
    sites: tuple[Site, ...] = ()
    calendars: tuple[Calendar, ...] = ()
    stock: tuple[Stock, ...] = ()
    bom: tuple[BomLine, ...] = ()
    offers: tuple[Offer, ...] = ()
    lines: tuple[Line, ...] = ()
    routings: tuple[Routing, ...] = ()
    lanes: tuple[Lane, ...] = ()
    customers: tuple[Customer, ...] = ()
    orders: tuple[Order, ...] = ()
    demand: tuple[Demand, ...] = ()
    forecast: tuple[Demand, ...] | None = None
    """What planners are told to expect. It makes no orders. Without this table they are told `demand`."""
    events: tuple[Event, ...] = ()
    risks: tuple[Event, ...] | None = None
    """What planners are told may happen. Without this table they are told the `events` that have a `probability`."""
    rules: tuple[Rule, ...] = ()
    whatifs: tuple[WhatIf, ...] = ()
    inbound: tuple[Inbound, ...] = ()
    runs: tuple[Run, ...] = ()
    transfers: tuple[Transfer, ...] = ()
    shipments: tuple[Shipment, ...] = ()
    reservations: tuple[Reservation, ...] = ()
    deliveries: tuple[Delivery, ...] = ()
    history: tuple[PastOrder, ...] = ()
    failures: tuple[Failure, ...] = ()

    @property
    def forecast_demand(self) -> tuple[Demand, ...]:
        """The demand rows that planners receive: `forecast` if it is given, otherwise `demand`."""
        return self.demand if self.forecast is None else self.forecast


def _get_row_type(annotation: Any) -> Any:
    return _get_row_type(get_args(annotation)[0]) if get_args(annotation) else annotation


ROWS: dict[str, type[Row]] = {name: _get_row_type(field.annotation) for name, field in Tables.model_fields.items()}
