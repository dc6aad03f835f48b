"""Read-only queries. They reveal nothing that is not in a planner's view."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from supplylab.scenarios import tables
from supplylab.scenarios.columns import Day, Id, Positive
from supplylab.sim.engine.entities import OrderLine, StockPoint
from supplylab.sim.engine.sources import ProductionLine
from supplylab.sim.events import list_open_risks
from supplylab.sim.operations import responses
from supplylab.sim.operations.arguments import Item, OperationBase, Refusal
from supplylab.sim.projection import Projection, find_finish_day
from supplylab.sim.view import build_view
from supplylab.utils.quantities import UNIT, UNLIMITED, to_microunits, to_units

ItemFilter = Annotated[Id | None, Field(description="Item id. Default: all.")]
SiteFilter = Annotated[Id | None, Field(description="Site id. Default: all.")]
SupplierFilter = Annotated[Id | None, Field(description="Supplier id. Default: all.")]
LineFilter = Annotated[Id | None, Field(description="Line id. Default: all.")]
HorizonDays = Annotated[int, Field(ge=1, le=366, description="Days to look ahead.")]


class Queries(OperationBase):
    """The read-only tools."""

    def get_orders(
        self,
        customer: Annotated[Id | None, Field(description="Customer id. Default: all.")] = None,
        item: ItemFilter = None,
        limit: Annotated[int | None, Field(ge=1, description="The most lines to list.")] = None,
    ) -> list[responses.OpenOrder]:
        """List open order lines, earliest due first. Unless a shipment is booked, they leave as stock allows."""
        self._check_ids(customer=customer, item=item)
        lines = (line for line in self._world.order_book if item in (None, line.terms.item))
        matching = (line for line in lines if customer in (None, line.terms.customer.id))
        return [_build_open_order(line) for line in sorted(matching, key=lambda line: line.due)[:limit]]

    def get_stock(self, item: ItemFilter = None, site: SiteFilter = None) -> list[responses.StockLevel]:
        """List stock now. Position is on hand, plus all that is bought or queued, less all that is owed."""
        self._check_ids(item=item, site=site)
        return [
            _build_stock_level(point)
            for _, point in sorted(self._world.network.points.items())
            if point.on_hand or point.inbound or point.position or point.open_order_lines
            if item in (None, point.item) and site in (None, point.site)
        ]

    def get_projected_stock(
        self, item: Item, site: SiteFilter = None, days: HorizonDays = 14
    ) -> list[responses.ProjectedDay]:
        """Show an item's stock at each day's close, from the work under way, the rules, the orders and the forecast."""
        self._check_ids(item=item, site=site)
        projection = Projection(self._world, forecast=True, horizon_days=self._clamp_horizon(days), item_id=item)
        projected = []
        site_ids = [site] if site else self._world.catalog.sites
        points = [projection.world.network.get_point(site_id, item) for site_id in site_ids]
        for day, entries in projection.iter_days():
            receipts = (entry for entry in entries if entry.kind == "received" and entry.item == item)
            received = round(sum((entry.quantity for entry in receipts if site in (None, entry.site)), 0.0), 6)
            past_due = sum(line.open for point in points for line in point.open_order_lines if line.due <= day)
            on_hand = sum(point.on_hand for point in points)
            projected.append(responses.ProjectedDay(day, received, to_units(on_hand), to_units(past_due)))
        return projected

    def get_item(self, item: Item) -> responses.ItemDetails:
        """Show an item's components for one unit, and the lines that can make it."""
        self._check_ids(item=item)
        catalog, row = self._world.catalog, self._world.items[item]
        routings = self._world.scenario.routings
        made_on = [self._build_routing_details(routing) for routing in routings if routing.item == item]
        components = {bom_row.component: bom_row.quantity for bom_row in catalog.components.get(item, ())}
        terms = _dump_optional_columns(row, "shelf_life", "weight", "volume", "step_of")
        return responses.ItemDetails(item, row.name, row.price, row.holding_cost, components, made_on, terms)

    def get_offers(self, item: ItemFilter = None, supplier: SupplierFilter = None) -> list[responses.Quote]:
        """List suppliers' terms for an order today. `most_today` is null where there is no limit."""
        self._check_ids(item=item, supplier=supplier)
        rows = self._world.scenario.offers
        return [self._build_quote(row) for row in rows if item in (None, row.item) and supplier in (None, row.supplier)]

    def get_line_hours(self, line: LineFilter = None, days: HorizonDays = 14) -> list[responses.LineDay]:
        """List each line's hours by day, and those that queued runs and rules leave free."""
        self._check_ids(line=line)
        projection = Projection(self._world, horizon_days=self._clamp_horizon(days))
        lines = [candidate for name, candidate in projection.world.network.lines.items() if line in (None, name)]
        return [_build_line_day(candidate, day) for day, _ in projection.iter_days() for candidate in lines]

    def get_shipping_options(
        self,
        destination: Annotated[Id, Field(description="A customer or site id.")],
        item: Item,
        quantity: Annotated[Positive, Field(description="Units to price.")] = 1,
        day: Annotated[Day | None, Field(description="The earliest day to leave. Default: today.")] = None,
    ) -> list[responses.ShippingOption]:
        """List the lanes to a customer or site, with the day of arrival and the freight for one shipment."""
        world, today = self._world, self._world.day
        self._check_ids(item=item, **{"site" if destination in world.catalog.sites else "customer": destination})
        if day is not None and day < today:
            raise Refusal(f"day {day} has passed; today is day {today}")
        customer_lanes = world.catalog.list_lanes(destination, item, to_customer=True)
        rows = (*customer_lanes, *world.catalog.list_lanes(destination, item))
        return [self._build_shipping_option(row, item, to_microunits(quantity), day or today) for row in rows]

    def get_work(self, item: ItemFilter = None) -> list[responses.WorkItem]:
        """List what is on its way, queued, booked or reserved, with the numbers that `cancel` and `expedite` take."""
        self._check_ids(item=item)
        return [work for work in self._iter_work_items(self._project_finish_days(item)) if item in (None, work.item)]

    def get_rules(self, item: ItemFilter = None) -> list[tables.Rule]:
        """List the reorder rules in force."""
        self._check_ids(item=item)
        return [row for row in self._world.replenishment.rows if item in (None, row.item)]

    def get_forecast(self, item: ItemFilter = None) -> list[tables.Demand]:
        """List the orders to expect, as units a day, or for `every` days."""
        self._check_ids(item=item)
        future_rows = (row for row in self._world.scenario.forecast_demand if row.end > self._world.day)
        return [row for row in future_rows if item in (None, row.item)]

    def get_events(self) -> list[tables.Event]:
        """List announced events that are not over, then risks, which have a probability and may never happen."""
        view = build_view(self._world)
        pending = [row for row in view.events if not _has_ended(row, view.today)]
        risks = list_open_risks(view)
        return pending + [risk.row.model_copy(update={"probability": round(risk.probability, 3)}) for risk in risks]

    def _clamp_horizon(self, days: int) -> int:
        """Return `days`, limited to the last day of the run unless business continues after it."""
        world = self._world
        return days if world.end > world.scenario.days else min(days, world.end - world.day)

    def _build_routing_details(self, row: tables.Routing) -> responses.RoutingDetails:
        return responses.RoutingDetails(
            line=row.line,
            site=self._world.catalog.lines[row.line].site,
            hours_per_unit=row.hours_per_unit,
            setup_hours=row.setup_hours,
            setup_cost=row.setup_cost,
            unit_cost=row.unit_cost,
            lead_time=row.lead_time.mean,
            terms=_dump_optional_columns(row, "crew", "min_quantity", "pack_size", "yield")
            | _dump_optional_columns(self._world.catalog.lines[row.line], "overtime_hours", "overtime_cost"),
        )

    def _build_quote(self, row: tables.Offer) -> responses.Quote:
        today = self._world.day
        offer = self._world.network.get_offer(row.supplier, row.item, row.site)
        capacity = offer.get_remaining_capacity(today)
        order_day = offer.find_start_day(offer.events.filter_known(today), today, row.item)
        return responses.Quote(
            supplier=row.supplier,
            item=row.item,
            site=row.site,
            unit_cost=row.unit_cost * offer.events.get_factor("cost", today, row.item),
            order_cost=offer.order_cost,
            min_quantity=row.min_quantity,
            pack_size=offer.row.pack_size,
            most_today=None if capacity == UNLIMITED else to_units(capacity),
            arrival=offer.estimate_arrival(order_day, row.item, today),
            terms=_dump_optional_columns(offer.row, "shipment_cost", "yield"),
        )

    def _build_shipping_option(
        self, row: tables.Lane, item: str, quantity: int, earliest: int
    ) -> responses.ShippingOption:
        today, network = self._world.day, self._world.network
        lane = network.get_lane(row)
        departure = lane.find_start_day(lane.blocking_events.filter_known(today), earliest, item)
        return responses.ShippingOption(
            site=row.origin,
            mode=row.mode or None,
            leaves=departure,
            arrival=lane.estimate_arrival(departure, item, today),
            freight=round(lane.quote_freight(quantity, departure, item, today) + lane.shipment_cost, 6),
            in_stock=to_units(network.get_point(row.origin, item).on_hand),
            daily_capacity=row.capacity,
            terms=_dump_optional_columns(row, "min_quantity", "pack_size", "max_weight"),
        )

    def _project_finish_days(self, item: str | None) -> dict[int, int | None]:
        """Return, by number, the day on which each queued work order and transfer is projected to be fully in stock."""
        world, pending = self._world, Counter[int]()
        runs = (run for run in world.production if item in (None, run.routing.point.item))
        pending.update({run.number: run.net_quantity for run in runs})
        pending.update({job.number: job.remaining for job in world.transfers if item in (None, job.point.item)})
        if not pending:
            return {}
        for shipment in world.transit:
            if shipment.number in pending:  # partial output in transit has the number of its order
                pending[shipment.number] += shipment.quantity
        units = {number: to_units(microunits) for number, microunits in pending.items()}
        arrivals = Projection(world, item_id=item).simulate_arrivals(units)
        return {number: find_finish_day(arrivals[number], units[number]) for number in units}

    def _iter_work_items(self, finish_days: dict[int, int | None]) -> Iterator[responses.WorkItem]:
        world = self._world
        for shipment in world.transit:
            point, arrival = shipment.point, shipment.estimate_arrival(world.day)
            if shipment.line:
                yield _build_work_item("delivery", None, point, shipment.quantity, shipment.line.id, arrival)
            else:
                yield _build_work_item("inbound", shipment.number, point, shipment.quantity, shipment.carrier, arrival)
        for run in world.production:
            day = finish_days.get(run.number)
            yield _build_work_item("run", run.number, run.routing.point, run.remaining, run.routing.name, day)
        for job in world.transfers:
            via = f"{job.lane.name} from {job.origin.site}"
            yield _build_work_item("transfer", job.number, job.point, job.remaining, via, finish_days.get(job.number))
        for booking in world.order_book.list_bookings():
            order = booking.line.id
            yield _build_work_item("shipment", booking.number, booking.point, booking.quantity, order, booking.day)
        for reserved in world.order_book.reservations.values():
            yield _build_work_item("reservation", reserved.number, reserved.point, reserved.quantity, reserved.line.id)


def _dump_optional_columns(row: tables.Row, *columns: str) -> responses.OptionalColumns:
    """Return those of `columns` in which `row` differs from the default."""
    return row.model_dump(include=set(columns), exclude_defaults=True)


def _build_open_order(line: OrderLine) -> responses.OpenOrder:
    terms = line.terms
    return responses.OpenOrder(
        order=line.id,
        customer=terms.customer.id,
        item=terms.item,
        quantity=to_units(line.quantity),
        open=to_units(line.open),
        reserved=to_units(line.total_reserved),
        booked=to_units(line.booked),
        due=line.due,
        priority=terms.priority,
        partial=terms.customer.partial,
        late_cost=round(terms.late_cost * UNIT, 9),
        shortage_cost=round(terms.shortage_cost * UNIT, 9),
    )


def _build_stock_level(point: StockPoint) -> responses.StockLevel:
    on_hand, reserved, position = to_units(point.on_hand), to_units(point.reserved), to_units(point.position)
    inbound = to_units(sum(shipment.quantity for shipment in point.inbound))
    return responses.StockLevel(point.site, point.item, on_hand, reserved, inbound, position)


def _build_line_day(line: ProductionLine, day: int) -> responses.LineDay:
    """Return the hours of `line`, whose world has just simulated `day`."""
    hours = line.get_hours(day)
    free_hours = max(0.0, line.hours_left) if line.day == day else hours
    return responses.LineDay(line.row.id, day, hours, round(free_hours, 6))


def _build_work_item(
    kind: str, number: int | None, point: StockPoint, quantity: int, via: str, day: int | None = None
) -> responses.WorkItem:
    return responses.WorkItem(number, kind, point.item, to_units(quantity), point.site, via, day)


def _has_ended(event: tables.Event, today: int) -> bool:
    """Return whether `event`, a row of a view, is over. One whose duration is still a distribution is not."""
    return event.days is not None and not event.days.sd and event.start.mean + event.days.mean <= today
