"""The operations that buy, make and move items. Each succeeds in full, or raises `Refusal` and changes nothing."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from supplylab.scenarios.columns import Id, Positive
from supplylab.scenarios.tables.work_in_progress import Run, Transfer
from supplylab.sim.engine.entities import OfferSource, StockPoint, TransferOrder, WorkOrder
from supplylab.sim.engine.job_queue import JobQueue
from supplylab.sim.engine.sources import SupplySource
from supplylab.sim.operations.arguments import (
    DeadlineDay,
    Item,
    Mode,
    OperationBase,
    Overtime,
    Refusal,
    WorkNumber,
    format_quantity,
    refuse_on_lookup_error,
)
from supplylab.sim.projection import MAX_PROJECTION_DAYS, Projection, find_finish_day
from supplylab.sim.world import World
from supplylab.utils.quantities import format_units, to_units

Units = Annotated[Positive, Field(description="Units.")]


@dataclass(frozen=True)
class Receipt:
    """The result of an operation.

    `numbers` identify the work that it created or changed, `day` is its expected finish, and `cost` its expected cost.
    """

    message: str
    numbers: tuple[int, ...] = ()
    day: int | None = None
    cost: float = 0


class Operations(OperationBase):
    """The base of the tools that change the world."""

    def __init__(self, world: World, *, has_estimates: bool = True) -> None:
        """Each estimated finish day costs a projection, so set `has_estimates` to False if none is read."""
        super().__init__(world)
        self._has_estimates = has_estimates


class SupplyOperations(Operations):
    """The tools for purchase orders, work orders and transfer orders."""

    def buy(
        self,
        item: Item,
        quantity: Units,
        supplier: Annotated[Id | None, Field(description="Needed if several sell it.")] = None,
        site: Annotated[Id | None, Field(description="Where to deliver. Needed if there are several.")] = None,
        by: DeadlineDay = None,
    ) -> Receipt:
        """Place a purchase order today. It cannot be cancelled."""
        self._check_ids(item=item, supplier=supplier, site=site)
        world, offer = self._world, self._resolve_offer(item, supplier, site)
        microunits = self._convert_quantity(item, quantity)
        self._check_purchase(offer, microunits)
        day = offer.estimate_arrival(world.day, item, world.day)
        if by is not None and by < world.day:
            raise Refusal(f"day {by} has passed; today is day {world.day}, and {offer.name} can deliver on day {day}")
        if by is not None and day > by:
            on_time = self._list_on_time_suppliers(offer.point, microunits, by)
            alternative = f"{' or '.join(on_time)} can" if on_time else "no other supplier can"
            message = f"{offer.name} cannot deliver {item} by day {by}, but on day {day}; {alternative}"
            raise Refusal(message, party=offer.name)
        cost = offer.compute_price(microunits, world.day) + offer.order_cost + world.purchasing.get_shipment_fee(offer)
        message = f"{format_units(quantity)} {item} bought from {offer.name}, expected at {offer.point.site}"
        message += f" on day {day}{_format_yield_note(offer, microunits, offer.point)}"
        return Receipt(message, (world.purchasing.add_order(offer, microunits),), day, round(cost, 6))

    def make(
        self,
        item: Item,
        quantity: Units,
        line: Annotated[Id | None, Field(description="Needed if several can make it.")] = None,
        by: DeadlineDay = None,
        overtime: Overtime = False,
    ) -> Receipt:
        """Queue a run on a line. It waits for hours and for components, which it does not order."""
        self._check_ids(item=item, line=line)
        world = self._world
        if line is None:
            advice = "; `buy` it" if any(row.item == item for row in world.scenario.offers) else ""
            line = _require_single_choice("line", self._list_lines_for_item(item), f"no line makes {item}{advice}")
        with refuse_on_lookup_error():
            routing = world.network.get_routing(world.catalog.find_routing(item, line))
        microunits, number = self._convert_quantity(item, quantity), world.state.last_number + 1
        _check_lot(routing, microunits, routing.point, f"{line} has a minimum run", f"{line} makes batches")
        work_order, day, estimate = WorkOrder(number, routing, microunits, world.day, overtime), None, ""
        if self._has_estimates or by is not None:
            row = Run(line=line, item=item, quantity=quantity, day=world.day, number=number, overtime=overtime)
            shortages = [
                f"{format_quantity(required - max(point.position, 0))} more {point.item}"
                for point, required in routing.list_requirements(microunits)
                if point.position < required and not world.items[point.item].step_of
            ]
            cause = f"it needs {' and '.join(shortages)} at {routing.point.site}" if shortages else "it lacks hours"
            projection, net_units = Projection(world, runs=[row]), to_units(work_order.net_quantity)
            day, estimate = _project_completion(
                projection, number, net_units, by, "finish", cause, party=line, site=routing.point.site
            )
        estimate += _format_yield_note(routing, microunits, routing.point)
        world.state.last_number = number
        world.production.add_order(work_order)
        cost = microunits * routing.unit_cost + routing.row.setup_cost
        return Receipt(f"{format_units(quantity)} {item} queued on {line}{estimate}", (number,), day, round(cost, 6))

    def move(
        self,
        item: Item,
        quantity: Units,
        origin: Annotated[Id, Field(description="The site that sends.")],
        destination: Annotated[Id, Field(description="The site that receives.")],
        mode: Mode = None,
        by: DeadlineDay = None,
    ) -> Receipt:
        """Queue a transfer between sites. It leaves as stock and the lane allow."""
        self._check_ids(item=item, site=origin, mode=mode)
        self._check_ids(site=destination)
        world = self._world
        with refuse_on_lookup_error():
            lane = world.network.get_lane(world.catalog.find_lane(origin, destination, mode, item))
        source = world.network.get_point(origin, item)
        microunits, number = self._convert_quantity(item, quantity), world.state.last_number + 1
        _check_lot(lane, microunits, source, f"{lane.name} has a minimum load", f"{lane.name} takes packs")
        day, estimate = None, ""
        if self._has_estimates or by is not None:
            row = Transfer(
                origin=origin, destination=destination, item=item, quantity=quantity, mode=lane.name, number=number
            )
            shortage = to_units(microunits - max(source.position, 0))
            cause = f"{origin} needs {format_units(shortage)} more" if shortage > 0 else "the lane is closed or full"
            day, estimate = _project_completion(
                Projection(world, transfers=[row]), number, quantity, by, "bring", cause, party=lane.name, site=origin
            )
        world.state.last_number = number
        target = world.network.get_point(destination, item)
        world.transfers.add_order(TransferOrder(number, lane, source, target, microunits))
        message = f"{format_units(quantity)} {item} queued from {origin} to {destination} by {lane.name}{estimate}"
        return Receipt(message, (number,), day, round(lane.compute_freight(microunits, world.day, item), 6))

    def expedite(self, number: WorkNumber) -> Receipt:
        """Put a queued run or transfer at the head of its queue."""
        world = self._world
        queues: list[JobQueue[Any]] = [*world.production.queues.values(), *world.transfers.queues.values()]
        for queue in queues:
            if job := next((job for job in queue if job.number == number), None):
                queue.move_to_front(job)
                world.ledger.add_entry("expedited", number=number)
                return Receipt(f"number {number} is first in its queue", (number,))
        raise Refusal(f"number {number} is not in a queue; `get_work` lists the runs and transfers that are")

    def _list_lines_for_item(self, item: str) -> list[str]:
        return [row.line for row in self._world.scenario.routings if row.item == item]

    def _resolve_offer(self, item: str, supplier: str | None, site: str | None) -> OfferSource:
        """Return the offer of `item`, where `supplier` and `site` may be None if only one matches."""
        world = self._world
        if not (site and supplier in world.catalog.offers.get((site, item), ())):
            offers = [row for row in world.scenario.offers if row.item == item]
            matching = [row for row in offers if supplier in (None, row.supplier) and site in (None, row.site)]
            sellers = ", ".join(dict.fromkeys(f"{row.supplier} to {row.site}" for row in offers))
            message = f"there is no such offer; {item} is sold by {sellers}" if sellers else f"nobody sells {item}"
            if not sellers and (lines := self._list_lines_for_item(item)):
                message += f"; `make` it on {' or '.join(lines)}"
            supplier = _require_single_choice("supplier", dict.fromkeys(row.supplier for row in matching), message)
            site = _require_single_choice("site", dict.fromkeys(row.site for row in matching), message)
        return world.network.get_offer(str(supplier), item, site)

    def _list_on_time_suppliers(self, point: StockPoint, microunits: int, by: int) -> list[str]:
        world, today = self._world, self._world.day
        suppliers = world.catalog.offers[point.site, point.item]
        offers = (world.network.get_offer(supplier, point.item, point.site) for supplier in suppliers)
        with_capacity = (offer for offer in offers if offer.get_remaining_capacity(today) >= microunits)
        return [offer.name for offer in with_capacity if offer.estimate_arrival(today, point.item, today) <= by]

    def _check_purchase(self, offer: OfferSource, microunits: int) -> None:
        """Raise `Refusal` if the supplier is closed, or `microunits` breaks its lot sizes or weekly capacity."""
        day, item = self._world.day, offer.point.item
        if offer.events.find_closure(day, item) or offer.is_day_off(day):
            reopening_day = offer.find_start_day(offer.events.filter_known(day), day, item)
            reason = f"is closed, and is expected to take orders again on day {reopening_day}"
            if reopening_day >= self._world.end:
                reason = "is expected to stay closed to the end; `get_offers` lists all suppliers"
            raise Refusal(f"{offer.name} {reason}", party=offer.name)
        _check_lot(offer, microunits, offer.point, f"{offer.name} has a minimum order", f"{offer.name} sells packs")
        if microunits > (capacity := offer.get_remaining_capacity(day)):
            available = format_quantity(capacity if capacity >= offer.minimum else 0)
            reason = f"can take {available} more {item} this week; the next starts on day {day // 7 * 7 + 7}"
            raise Refusal(f"{offer.name} {reason}", party=offer.name)


def _require_single_choice(kind: str, choices: Collection[str], empty_message: str) -> str:
    """Return the only one of `choices`, as the default of the argument `kind`. Raises `Refusal` otherwise."""
    if len(choices) == 1:
        return next(iter(choices))
    raise Refusal(f"say which {kind}: {', '.join(choices)}" if choices else empty_message)


def _check_lot(source: SupplySource, microunits: int, point: StockPoint, minimum_text: str, pack_text: str) -> None:
    """Raise `Refusal`, starting with `minimum_text` or `pack_text`, unless `microunits` is a valid lot of `source`."""
    if microunits != (lot_quantity := source.round_up_to_lot(microunits, point.increment)):
        rule = minimum_text if microunits < source.minimum else f"{pack_text} of {format_quantity(source.pack_size)}"
        raise Refusal(f"{rule} for {point.item}: {format_quantity(lot_quantity)} would work")


def _format_yield_note(source: SupplySource, microunits: int, point: StockPoint) -> str:
    net_quantity = source.compute_net_quantity(microunits, point.increment)
    return f"; {format_quantity(net_quantity)} will be good" if net_quantity < microunits else ""


def _project_completion(
    projection: Projection, number: int, units: float, by: int | None, verb: str, cause: str, *, party: str, site: str
) -> tuple[int | None, str]:
    """Return the day on which `units` of the work `number` are in stock (None if never), and a text on it.

    Raises `Refusal` if that is after the day `by`. `verb` and `cause` are parts of the texts.
    """
    arrivals = projection.simulate_arrivals({number: units})[number]
    day = find_finish_day(arrivals, units)
    total = arrivals[-1][1] if arrivals else 0
    unfinished = f"the rest not within {MAX_PROJECTION_DAYS} days: {cause}"
    if by is not None and (day is None or day > by):
        ready = max((cumulative for arrival_day, cumulative in arrivals if arrival_day <= by), default=0)
        remainder = unfinished if day is None else f"all by day {day}"
        message = f"{party} cannot {verb} {format_units(units)} by day {by}: {format_units(ready)} can be ready then"
        raise Refusal(f"{message}, and {remainder}", party=party, site=site)
    if day is None:
        return None, f"; as things stand {format_units(total)} will be ready, and {unfinished}"
    return day, f", expected in stock by day {day}"
