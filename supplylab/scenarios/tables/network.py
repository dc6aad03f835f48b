"""The row types of the supply network: items, sites, stock, and how items are bought, made and transported."""

from typing import ClassVar

from supplylab.scenarios.columns import (
    Amount,
    CalendarId,
    Day,
    DayList,
    Days,
    DestinationId,
    Id,
    ItemId,
    LineId,
    LotSize,
    Positive,
    RandomDays,
    SignedAmount,
    SiteId,
    Weekdays,
)
from supplylab.scenarios.distributions import build_constant
from supplylab.scenarios.tables.rows import Row, YieldRow


class Item(Row):
    """Something that is bought, made or sold."""

    id: Id
    """The item's id."""
    name: str | None = None
    """A name for people."""
    price: Amount = 0
    """Selling price of a unit."""
    cost: Amount = 0
    """Standard cost of a unit that has no offer and no routing."""
    holding_cost: Amount = 0
    """Cost of keeping a unit for a night."""
    fractional: bool = False
    """Whether parts of a unit can be bought, made and sent."""
    late_cost: Amount | None = None
    """Cost of a unit a day late, where neither order nor customer gives one. Default: derived."""
    shortage_cost: Amount | None = None
    """Cost of a unit never delivered, where neither order nor customer gives one. Default: derived."""
    shelf_life: Days | None = None
    """A unit expires at the close of this many days after it is made or received from a supplier."""
    weight: Amount = 0
    """Weight of a unit, for freight."""
    volume: Amount = 1
    """Room that a unit takes at a site."""
    step_of: ItemId | None = None
    """Marks work in progress between the steps of this item. A run adds such items itself."""


class Calendar(Row):
    """Working days. Work starts only on those, and lead times count only those. It needs the setting `start`."""

    id: Id
    """The calendar's id."""
    workdays: Weekdays = "Mon-Fri"
    """Days of the week, such as `Mon-Sat` or `Mon, Wed`."""
    holidays: DayList = ()
    """Days off, such as `2027-05-01; 2027-12-24 to 2027-12-31`."""


class Site(Row):
    """A place that holds stock."""

    id: Id
    """The site's id."""
    capacity: Amount | None = None
    """The volume that it stores. More is kept too, at the overflow cost. Default: no limit."""
    overflow_cost: Amount = 0
    """Cost of a unit of volume over the capacity, for a night."""


class Stock(Row):
    """Stock on hand at the start."""

    key_columns = ("site", "item")
    is_additive = True

    site: SiteId
    """Where it is."""
    item: ItemId
    """What it is."""
    quantity: Amount = 0
    """Units on hand."""
    holding_cost: Amount | None = None
    """Replaces the item's holding cost at this site."""
    safety_stock: Amount | None = None
    """Every planner but `current` plans to hold at least this. `mrp` then derives no buffer of its own."""
    expires: Day | None = None
    """The last day on which it can be used. Default: the item's shelf life, from the first day."""


class BomLine(Row):
    """A component of an item. Bills of materials may have any depth, and no cycle."""

    key_columns = ("item", "component")

    item: ItemId
    """The item that is made."""
    component: ItemId
    """What goes into it."""
    quantity: Positive = 1
    """Units of the component in one unit of the item."""


class Offer(YieldRow):
    """A supplier's terms for an item at a site. Further rows with a higher `min_quantity` are price breaks."""

    key_columns = ("supplier", "item", "site", "min_quantity")
    resource_kind: ClassVar = "supplier"

    supplier: Id
    """Who sells it."""
    item: ItemId
    """What is sold."""
    site: SiteId
    """Where it is delivered."""
    lead_time: RandomDays = build_constant(0)
    """Days from order to arrival."""
    unit_cost: Amount = 0
    """Price of a unit."""
    order_cost: Amount = 0
    """Cost of each order for this item."""
    min_quantity: Amount = 0
    """The smallest order."""
    pack_size: LotSize | None = None
    """Orders are multiples of this."""
    weekly_capacity: Amount | None = None
    """Units that can be ordered in days 0-6, 7-13, and so on. Default: no limit."""
    ordered_this_week: Amount = 0
    """Units of the first week's capacity that are already used."""
    shipment_cost: Amount = 0
    """Paid once for all items ordered from this supplier for this site on a day; of several, the highest."""
    calendar: CalendarId | None = None
    """The supplier's working days. Default: every day."""

    @property
    def resource_id(self) -> str:
        return self.supplier


class Line(Row):
    """A production line."""

    id: Id
    """The line's id."""
    site: SiteId
    """Where it stands, takes components from and delivers to."""
    hours: Amount
    """Working hours a day."""
    daily_setup: bool = False
    """Whether setups are lost overnight."""
    set_up_for: ItemId | None = None
    """The item that it is set up for at the start."""
    progress: SignedAmount | None = None
    """Hours already put into an unfinished unit of that item; below 0 while its setup is unfinished."""
    overtime_hours: Amount = 0
    """Further hours on a working day, for runs that allow overtime."""
    overtime_cost: Amount = 0
    """Cost of an hour of overtime."""
    calendar: CalendarId | None = None
    """Its working days. Default: every day."""


class Routing(YieldRow):
    """A way to make an item. Its steps run in sequence, and rows with one step are alternatives."""

    key_columns = ("item", "line", "step")
    resource_kind: ClassVar = "line"

    item: ItemId
    """What is made."""
    line: LineId
    """The line that makes it."""
    hours_per_unit: Amount
    """Line hours for one unit."""
    setup_hours: Amount = 0
    """Line hours to turn to this item."""
    setup_cost: Amount = 0
    """Cost of turning to this item."""
    unit_cost: Amount = 0
    """Cost of making a unit, without its components."""
    lead_time: RandomDays = build_constant(0)
    """Days from making a unit to having it in stock."""
    step: Days = 1
    """The operation's number. The lowest takes the components."""
    crew: LineId | None = None
    """A second line whose hours are used too, for setups as for units."""
    min_quantity: Amount = 0
    """The smallest run."""
    pack_size: LotSize | None = None
    """Runs are multiples of this."""

    @property
    def resource_id(self) -> str:
        return self.line


class Lane(Row):
    """A way to send goods from a site to another site or to a customer."""

    key_columns = ("origin", "destination", "mode", "item")
    resource_kind: ClassVar = "mode"

    origin: SiteId
    """The site that sends."""
    destination: DestinationId
    """The site or customer that receives."""
    mode: Id = "standard"
    """Such as truck or air. An event hits all lanes of a mode."""
    lead_time: RandomDays = build_constant(0)
    """Days from leaving to arriving."""
    unit_cost: Amount = 0
    """Freight for a unit."""
    shipment_cost: Amount = 0
    """Paid once for each day on which the lane is used."""
    capacity: Amount | None = None
    """Units a day. Default: no limit."""
    item: ItemId | None = None
    """The one item that it carries, in place of a row for all items with the same ends and mode. Default: all."""
    min_quantity: Amount = 0
    """The smallest load of an item."""
    pack_size: Positive | None = None
    """Loads are multiples of this."""
    weight_cost: Amount = 0
    """Freight for a unit of weight."""
    min_charge: Amount = 0
    """The least that a day's freight comes to, before `shipment_cost`."""
    max_weight: Amount | None = None
    """Weight a day. Default: no limit."""
    calendar: CalendarId | None = None
    """The days on which it leaves and travels. Default: every day."""

    @property
    def resource_id(self) -> str:
        return self.mode

    def compute_unit_freight(self, item: Item) -> float:
        """Return the freight cost of one unit of `item`, without the per-shipment charges."""
        return self.unit_cost + self.weight_cost * item.weight


Supply = Offer | Routing | Lane  # the journal and events name `resource_id`, whose kind is `resource_kind`
