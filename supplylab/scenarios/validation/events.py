"""Validate an event whose target is known: its value, its start day, and that it has an effect."""

from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.definition import Settings
from supplylab.scenarios.problems import format_input
from supplylab.scenarios.tables import TARGET_KINDS, Event

EventError = tuple[str, str] | None  # column, message


def find_value_error(event: Event) -> EventError:
    """Return an error if `event.value` is missing, not allowed or out of range for `event.effect`."""
    if event.effect == "closed":
        if event.value is not None:
            return "value", "`closed` takes no value; for part of the capacity, use the effect `capacity`"
    elif event.value is None:
        return "value", f"is required for `{event.effect}`"
    elif event.effect == "loss" and event.value > 1:
        return "value", f"{format_input(event.value)} must be a share from 0 to 1"
    elif event.effect == "delay" and (event.value % 1 or event.value > 10_000):
        return "value", f"{format_input(event.value)} must be a whole number of days, at most 10,000"
    return None


def find_timing_error(event: Event, settings: Settings, *, is_view: bool) -> EventError:
    """Return an error if `event` has a fixed start outside the run. In a planner's view it may start after the end."""
    if event.start.sd:
        return None
    if event.start.mean - event.notice >= settings.days and not is_view:
        return "start", f"day {event.start} is after the last day, {settings.days - 1}"
    if event.effect == "loss" and event.start.mean < settings.today:
        return "start", f"day {event.start} is before the first day; lower `stock` instead"
    return None


def find_no_effect_error(event: Event, catalog: Catalog, *, is_view: bool) -> EventError:
    """Return an error if the well-formed `event` cannot change anything. `is_view` marks a planner's view."""
    tables, target = catalog.tables, event.target
    if event.effect == "demand" and not is_view:
        rows = (*tables.demand, *(tables.forecast or ()))
        if not any(target in (row.customer, row.item) and event.item in (None, row.item) for row in rows):
            return "target", f"{format_input(target)} has no row in `demand` or `forecast`, and `orders` never change"
    kinds = TARGET_KINDS[event.effect]
    if {"supplier", "line", "mode"}.isdisjoint(kinds) or ("site" in kinds and target in catalog.sites):
        return None
    return _find_supply_no_effect_error(event, catalog)


def _find_supply_no_effect_error(event: Event, catalog: Catalog) -> EventError:
    """Return an error if `event`, which targets a supplier, a line or a mode, cannot change anything."""
    tables, target = catalog.tables, event.target
    offers = [row for row in tables.offers if row.supplier == target and event.item in (None, row.item)]
    on_line = (row for row in tables.routings if target in (row.line, row.crew) and row.item in catalog.items)
    routings = [row for row in on_line if event.item in (None, catalog.get_product(row.item))]
    lanes = [row for row in tables.lanes if row.mode == target]
    if not (offers or routings or lanes):
        return "item" if event.item else "target", f"{target} does not supply {event.item or 'anything'}"
    prices = [row.unit_cost for rows in (offers, routings, lanes) for row in rows]
    if event.effect == "cost" and not any(prices + [row.weight_cost for row in lanes]):
        return "target", f"{format_input(target)} has no `unit_cost` to multiply"
    if event.effect == "capacity":
        if event.item and not offers:
            return "item", f"the capacity of {target} is shared by all items; leave `item` out"
        limits = [row.weekly_capacity for row in offers]
        limits += [limit for row in lanes for limit in (row.capacity, row.max_weight)]
        if not routings and all(limit is None for limit in limits):
            column = "weekly_capacity" if offers else "capacity"
            hint = f"give it a `{column}`, or use `closed`"
            return "target", f"{format_input(target)} has no limit to take a share of; {hint}"
    return None
