"""Builds a planner's view: the known state of a world, as a scenario that starts on the current day."""

from collections.abc import Iterator
from typing import Any

from supplylab.scenarios.distributions import build_constant
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables import Event, Line, Offer, Order, Stock
from supplylab.scenarios.tables.work_in_progress import Delivery, Inbound, Reservation, Run, Shipment, Transfer
from supplylab.sim.engine.disruptions import INSTANT_EFFECTS
from supplylab.sim.engine.entities import Booking, InTransitShipment, OrderLine, TransferOrder, WorkOrder
from supplylab.sim.engine.stock_losses import NO_EXPIRY
from supplylab.sim.events import is_occurrence_of
from supplylab.sim.world import World
from supplylab.utils.quantities import UNIT


def build_view(world: World) -> Scenario:
    """Return the view of `world`, which must be in the Decide phase.

    The view has no warmup, and reveals no future order, sampled value, unannounced event or passcode.
    """
    scenario, today, shipments = world.scenario, world.day, list(world.transit)
    customers = (row.model_copy(update={"passcode": None}) if row.passcode else row for row in scenario.customers)
    changes = {
        "today": today,
        "days": max(scenario.days, today + 1),  # in the run-out, each day is the last
        "ongoing": world.end > scenario.days,
        "warmup": 0,
        "last_number": world.state.last_number,
        "items": tuple(world.items.values()),
        "stock": tuple(_iter_stock_rows(world)),
        "offers": tuple(_build_offer_row(world, row) for row in scenario.offers),
        "lines": tuple(_build_line_row(world, row) for row in scenario.lines),
        "customers": tuple(customers),
        "shipping_rule": world.fulfillment.rule,
        "rules": world.replenishment.rows,
        "demand": scenario.forecast_demand,
        "forecast": None,
        "whatifs": (),
        "history": world.demand_stream.get_history(today),
        "failures": tuple(world.replan_trigger.failures),
        "inbound": tuple(_build_inbound_row(shipment, today) for shipment in shipments if not shipment.line),
        "runs": tuple(_build_run_row(order, today) for order in world.production),
        "transfers": tuple(map(_build_transfer_row, world.transfers)),
    }
    return scenario.model_copy(update=changes | _build_event_tables(world) | _build_order_tables(world, shipments))


def _iter_stock_rows(world: World) -> Iterator[Stock]:
    overrides: dict[tuple[str, str], dict[str, float]] = {}
    for row in world.scenario.stock:
        columns = {"holding_cost": row.holding_cost, "safety_stock": row.safety_stock}
        overrides.setdefault((row.site, row.item), {}).update({k: v for k, v in columns.items() if v is not None})
    for (site, item), point in sorted(world.network.points.items()):
        if (override := overrides.get((site, item), {})) or point.on_hand:
            for expires, quantity in world.stock_losses.list_lots(point):
                yield Stock(site=site, item=item, quantity=quantity / UNIT, expires=_to_expiry_day(expires), **override)


def _to_expiry_day(expires: int | None) -> int | None:
    return None if expires == NO_EXPIRY else expires


def _build_offer_row(world: World, row: Offer) -> Offer:
    if row.weekly_capacity is None:
        return row
    offer = world.network.get_offer(row.supplier, row.item, row.site)
    return row.model_copy(update={"ordered_this_week": offer.get_week_quantity(world.day) / UNIT})


def _build_line_row(world: World, row: Line) -> Line:
    line = world.network.lines[row.id]
    set_up_for = None if row.daily_setup and line.progress is None else line.set_up_for
    return row.model_copy(update={"set_up_for": set_up_for, "progress": line.progress})


def _build_event_tables(world: World) -> dict[str, tuple[Event, ...]]:
    today, scenario = world.day, world.scenario
    announced = [event for event in world.timeline.scheduled_events if event.announcement_day <= today]
    announced_rows = {event.row for event in announced}
    uncertain_rows = [row for row in scenario.events if row.probability is not None]
    declared_risks = uncertain_rows if scenario.risks is None else scenario.risks
    events, risks = [], [row for row in declared_risks if row not in announced_rows]
    for event in announced:
        row = event.row
        days = build_constant(event.end - event.start) if row.days and event.is_end_known(today) else row.days
        known_row = row.model_copy(update={"start": build_constant(event.start), "days": days, "probability": None})
        if row.effect not in INSTANT_EFFECTS or event.start > today:
            events.append(known_row)
        # A past instant effect is already applied to the state, so the view omits the event and its risk.
        elif row not in declared_risks and (realized := [risk for risk in risks if is_occurrence_of(known_row, risk)]):
            risks.remove(realized[0])
    return {"events": tuple(events), "risks": tuple(risks)}


def _build_inbound_row(shipment: InTransitShipment, today: int) -> Inbound:
    return Inbound(
        site=shipment.point.site,
        item=shipment.point.item,
        quantity=shipment.quantity / UNIT,
        day=shipment.get_reported_day(today),
        number=shipment.number,
        source=None if shipment.kind == "run" else shipment.carrier or None,
        origin=shipment.origin.site if shipment.origin else None,
        line=shipment.carrier if shipment.kind == "run" else None,
        expires=_to_expiry_day(shipment.expires),
    )


def _build_run_row(order: WorkOrder, today: int) -> Run:
    row, quantity, day = order.routing.row, order.remaining / UNIT, max(order.day, today)
    return Run(line=row.line, item=row.item, quantity=quantity, day=day, number=order.number, overtime=order.overtime)


def _build_transfer_row(order: TransferOrder) -> Transfer:
    lane = {"origin": order.origin.site, "destination": order.point.site, "mode": order.lane.name}
    return Transfer(**lane, item=order.point.item, quantity=order.remaining / UNIT, number=order.number)


def _build_order_tables(world: World, shipments: list[InTransitShipment]) -> dict[str, Any]:
    lines, deliveries = set(world.order_book), []
    for shipment in shipments:
        if line := shipment.line:
            lines.add(line)
            day, mode = shipment.get_reported_day(world.day), shipment.carrier or None
            deliveries.append(Delivery(**_get_line_columns(line, shipment.quantity), day=day, mode=mode))
    return {
        "orders": tuple(map(build_order_row, sorted(lines, key=lambda line: line.rank))),
        "deliveries": tuple(deliveries),
        "shipments": tuple(map(build_shipment_row, world.order_book.list_bookings())),
        "reservations": tuple(
            Reservation(**_get_line_columns(reserved.line, reserved.quantity), site=reserved.point.site, number=number)
            for number, reserved in world.order_book.reservations.items()
        ),
    }


def _get_line_columns(line: OrderLine, quantity: int) -> dict[str, Any]:
    return {"order": line.id, "item": line.terms.item, "quantity": quantity / UNIT}


def build_shipment_row(booking: Booking) -> Shipment:
    """Return `booking` as a row of the `shipments` table."""
    columns, mode = _get_line_columns(booking.line, booking.quantity), booking.lane.name or None
    return Shipment(**columns, site=booking.point.site, day=booking.day, mode=mode, number=booking.number)


def build_order_row(line: OrderLine) -> Order:
    """Return `line` as a row of the `orders` table."""
    terms, quantity, shipped = line.terms, line.quantity / UNIT, (line.quantity - line.open) / UNIT
    columns: dict[str, Any] = {"id": line.id, "customer": terms.customer.id, "item": terms.item, **terms.overrides}
    return Order(**columns, quantity=quantity, shipped=shipped, placed=line.placed, due=line.due)
