"""The types of a root-cause diagnosis. `reports.diagnostic_text` words them."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from operator import attrgetter
from typing import NamedTuple

from supplylab.experiments.analysis.journal import LateOrderLine
from supplylab.scenarios.tables import Event
from supplylab.utils.grouping import group_by


class CauseKind(StrEnum):
    """The values fill the column `kind` of the table `causes`."""

    EVENT = "event"
    LEAD_TIME = "lead time"
    CAPACITY = "capacity"
    NO_SUPPLY = "no supply"
    EXPIRY = "expiry"
    UNDER_ORDERED = "under-ordered"
    FAILED_STEP = "failed step"
    HELD_BACK = "held back"
    OVERDUE = "overdue"


class Route(NamedTuple):
    """The endpoints of a lane that has no mode of its own."""

    origin: str
    destination: str


Source = str | Route  # the id of an event, supplier, line, mode, site, customer or item, or else a route


class Fact(Enum):
    """What a `Finding` states about its `source`."""

    NO_LANE = auto()  # the customer
    OVERDUE = auto()  # no source; `days` ends on the first simulated day
    SHORT_NOTICE = auto()  # the order was placed within the lane's lead time
    LEAD_TIME = auto()  # the supply had to start before the first simulated day
    INCOMPLETE_ORDER = auto()  # the customer accepts no partial shipment
    NOT_SHIPPED = auto()  # the site had stock
    SHIPMENT_HELD = auto()  # the event
    PURCHASE_HELD = auto()  # the event
    INBOUND_HELD = auto()  # the event
    SHIPMENT_DELAYED = auto()  # the event
    PURCHASE_DELAYED = auto()  # the event
    SHIPMENT_SLOW = auto()  # the lane's sampled lead time was above its mean
    PURCHASE_SLOW = auto()  # the supplier's sampled lead time was above its mean
    DESTROYED = auto()  # the event
    EXPIRED = auto()  # the item
    NO_SUPPLY = auto()  # the item
    DEMAND_SURGE = auto()  # the event
    STEP_REFUSED = auto()  # the step and the refusal
    UNDER_ORDERED = auto()  # the supply
    AT_CAPACITY = auto()  # the supply
    CATCHING_UP = auto()  # the supply was at capacity after an event
    DISRUPTED = auto()  # the target of `event`
    COMPONENT_SHORTAGE = auto()  # the line lacked `item`
    STOCKOUT = auto()  # the site lacked `item`


class Finding(NamedTuple):
    """One link in the chain from a late order line to its root cause. `days` is an inclusive range."""

    fact: Fact
    source: Source
    days: tuple[int, int] = (0, 0)
    item: str = ""
    quantity: float = 0
    lead_time: str = ""  # as written in the scenario, such as `3` or `gamma(10, 5)`
    has_calendar: bool = False  # the lead time is in working days
    event: Event | None = None


class Cause(NamedTuple):
    """A root cause, with the `chain` of findings that leads to it from the order line."""

    kind: CauseKind
    source: Source
    chain: tuple[Finding, ...]

    @property
    def key(self) -> tuple[CauseKind, Source]:
        return self.kind, self.source

    def prepend_finding(self, finding: Finding) -> Cause:
        return self._replace(chain=(finding, *self.chain))


@dataclass(frozen=True)
class DiagnosedOrderLine(LateOrderLine):
    """`cause` delayed the line first. `last_cause` delayed it last, and is None if it is the same."""

    cause: Cause
    last_cause: Cause | None


class LineGroup(NamedTuple):
    """Order lines that share a root cause, with their total `units`, of which some are `late` and the rest `lost`."""

    cause: Cause
    lines: list[DiagnosedOrderLine]
    units: float
    late: float
    lost: float


def build_line_group(lines: list[DiagnosedOrderLine]) -> LineGroup:
    return LineGroup(lines[0].cause, lines, *(sum(map(attrgetter(name), lines)) for name in ("units", "late", "lost")))


def group_by_cause(lines: Iterable[DiagnosedOrderLine]) -> list[LineGroup]:
    """Group `lines` by root cause, largest group first."""
    return sorted(map(build_line_group, group_by(lines, attrgetter("cause.key")).values()), key=lambda g: -g.units)
