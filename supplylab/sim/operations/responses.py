"""The return types of the queries. Quantities are in units, and the field names are sent to models."""

from dataclasses import dataclass

OptionalColumns = dict[str, float | str]  # rarely used columns, such as `yield` or `shelf_life`, if they are set


@dataclass(frozen=True)
class OpenOrder:
    order: str
    customer: str
    item: str
    quantity: float
    open: float
    reserved: float
    booked: float
    due: int
    priority: int
    partial: bool
    late_cost: float
    shortage_cost: float


@dataclass(frozen=True)
class StockLevel:
    site: str
    item: str
    on_hand: float
    reserved: float
    inbound: float
    position: float


@dataclass(frozen=True)
class ProjectedDay:
    day: int
    received: float
    on_hand: float
    past_due: float


@dataclass(frozen=True)
class RoutingDetails:
    line: str
    site: str
    hours_per_unit: float
    setup_hours: float
    setup_cost: float
    unit_cost: float
    lead_time: float
    terms: OptionalColumns


@dataclass(frozen=True)
class ItemDetails:
    item: str
    name: str | None
    price: float
    holding_cost: float
    components: dict[str, float]
    made_on: list[RoutingDetails]
    terms: OptionalColumns


@dataclass(frozen=True)
class Quote:
    supplier: str
    item: str
    site: str
    unit_cost: float
    order_cost: float
    min_quantity: float
    pack_size: float | None
    most_today: float | None
    arrival: int
    terms: OptionalColumns


@dataclass(frozen=True)
class LineDay:
    line: str
    day: int
    hours: float
    free_hours: float


@dataclass(frozen=True)
class ShippingOption:
    site: str
    mode: str | None
    leaves: int
    arrival: int
    freight: float
    in_stock: float
    daily_capacity: float | None
    terms: OptionalColumns


@dataclass(frozen=True)
class WorkItem:
    """`day` is when a booked shipment leaves, and when all of anything else is expected to have arrived."""

    number: int | None
    kind: str
    item: str
    quantity: float
    site: str
    via: str
    day: int | None
