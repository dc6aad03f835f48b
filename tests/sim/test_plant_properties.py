"""Journal invariants of generated networks with plant features, under the planners `current` and `mrp`."""

from collections import Counter
from datetime import timedelta

import pytest
from hypothesis import given, settings

from supplylab import load
from supplylab.agent.planners.registry import create_planner
from supplylab.agent.replication import simulate_replication
from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.columns import parse_weekdays
from supplylab.scenarios.resolution import resolve_scenario
from supplylab.sim.random_streams import RandomSampler
from tests.networks import generate_networks


def for_generated_networks(*features):
    """Call the test with the resolved catalog of each generated network, and a function that lists entries by kind."""

    def build_test(check_journal):
        @pytest.mark.parametrize("planner", ["current", "mrp"])
        @settings(max_examples=settings().max_examples // 2)
        @given(scenario=generate_networks(plants=features))
        def test_journal(planner, scenario):
            journal = simulate_replication(
                scenario, create_planner(planner), RandomSampler(), journal=True
            ).outcome.journal
            check_journal(
                Catalog(resolve_scenario(scenario).scenario),
                lambda *kinds: [entry for entry in journal if entry.kind in kinds],
            )

        return test_journal

    return build_test


def find_supply(catalog, entry):
    if entry.kind == "purchased":
        return catalog.offers[entry.site, entry.item][entry.party][0]
    if entry.kind in ("made", "run_queued", "setup"):
        return catalog.find_routing(entry.item, entry.party)
    return catalog.find_lane(
        entry.site, entry.party, entry.detail.mode, entry.item, to_customer=entry.kind == "shipped"
    )


def sum_by_key(pairs):
    totals = Counter()
    for key, amount in pairs:
        totals[key] += amount
    return totals


@for_generated_networks("calendars")
def test_no_activity_starts_on_a_day_off(catalog, list_entries):
    calendars = {row.id: row for row in catalog.tables.calendars}
    for entry in list_entries("purchased", "made", "transferred", "shipped"):
        row = catalog.lines[entry.party] if entry.kind == "made" else find_supply(catalog, entry)
        if calendar := calendars.get(row.calendar):
            assert parse_weekdays(calendar.workdays)[(catalog.tables.start + timedelta(entry.day)).weekday()]
            assert entry.day not in calendar.holidays


@for_generated_networks("price_breaks", "shared_shipments")
def test_purchase_pays_its_price_break_and_one_shipment_cost_per_day(catalog, list_entries):
    due = {}
    for entry in list_entries("purchased"):
        breaks = catalog.offers[entry.site, entry.item][entry.party]
        if entry.day >= catalog.tables.warmup and not any(row.effect == "cost" for row in catalog.tables.events):
            price = min(row.unit_cost for row in breaks if row.min_quantity <= entry.quantity)
            assert entry.cost == pytest.approx(price * entry.quantity)
        key = entry.party, entry.site, entry.day
        due[key] = max(due.get(key, 0), breaks[0].shipment_cost * (entry.day >= catalog.tables.warmup))
    assert sum_by_key(((e.party, e.site, e.day), e.cost) for e in list_entries("order_fee") if e.note) == Counter(due)


@for_generated_networks("steps", "crews", "overtime")
def test_steps_run_in_order_within_line_and_crew_hours(catalog, list_entries):
    made, hours = Counter(), Counter()
    for entry in list_entries("made"):
        routing = find_supply(catalog, entry)
        made[entry.item] += entry.quantity
        for bom_row in catalog.components.get(entry.item, ()):
            assert not catalog.items[bom_row.component].step_of or made[entry.item] <= made[bom_row.component] + 1e-6
        hours.update(dict.fromkeys(filter(None, (routing.line, routing.crew)), entry.quantity * routing.hours_per_unit))
        factor = 2 ** sum(row.effect == "capacity" for row in catalog.tables.events)
        overtime = sum_by_key(
            (e.party, float(e.note.split()[0])) for e in list_entries("overtime") if e.day <= entry.day
        )
        for id, used in hours.items():
            assert used <= catalog.lines[id].hours * factor * (entry.day + 1) + overtime[id] + 1e-3
            assert overtime[id] <= catalog.lines[id].overtime_hours * factor * (entry.day + 1) + 1e-3


@for_generated_networks("lot_sizes", "weights")
def test_lot_sizes_and_weights_meet_their_limits(catalog, list_entries):
    initial_run_count = sum(1 for run in catalog.tables.runs if run.quantity)
    for entry in list_entries("run_queued", "transfer_queued", "shipped"):
        if entry.kind != "run_queued" or entry.number > initial_run_count + len(catalog.tables.inbound):
            row = find_supply(catalog, entry)
            assert entry.quantity >= row.min_quantity
            assert not row.pack_size or entry.quantity % row.pack_size == 0
    loads = [((find_supply(catalog, entry), entry.day), entry) for entry in list_entries("transferred", "shipped")]
    paid = sum_by_key((key, entry.cost) for key, entry in loads)
    for (lane, day), weight in sum_by_key((key, e.quantity * catalog.items[e.item].weight) for key, e in loads).items():
        assert day < catalog.tables.warmup or paid[lane, day] >= lane.min_charge + lane.shipment_cost - 1e-6
        if lane.max_weight and not catalog.tables.events:
            assert weight <= lane.max_weight + 1e-6


@for_generated_networks("scrap")
def test_scrap_matches_the_yield_within_one_unit(catalog, list_entries):
    scrapped = sum_by_key((entry.number, entry.quantity) for entry in list_entries("scrapped"))
    started = sum_by_key(((e.number, find_supply(catalog, e)), e.quantity) for e in list_entries("purchased", "made"))
    for (number, row), quantity in started.items():
        assert scrapped[number] == pytest.approx(quantity * (1 - row.yield_rate), abs=1)


@for_generated_networks("shelf_life")
def test_no_stock_is_older_than_its_shelf_life(catalog, list_entries):
    """Stock on hand must have been received within its shelf life, since the oldest is issued first."""
    for entry in list_entries("holding"):
        if (shelf_life := catalog.items[entry.item].shelf_life) is not None and entry.day >= 3 and not entry.note:
            receipts = (
                e for e in list_entries("received", "opening_stock") if (e.site, e.item) == (entry.site, entry.item)
            )
            assert entry.quantity <= sum(e.quantity for e in receipts if entry.day - shelf_life < e.day) + 1e-6


@for_generated_networks("storage", "service_targets")
def test_overflow_is_the_volume_on_hand_above_capacity(catalog, list_entries):
    on_hand = (entry for entry in list_entries("holding") if not entry.note)
    volumes = sum_by_key(((e.site, e.day), e.quantity * catalog.items[e.item].volume) for e in on_hand)
    charged = sum_by_key(((entry.site, entry.day), entry.quantity) for entry in list_entries("overflow"))
    for (site, day), volume in volumes.items():
        capacity = catalog.sites[site].capacity
        assert charged[site, day] == pytest.approx(0 if capacity is None else max(0, volume - capacity), abs=1e-5)


@given(scenario=generate_networks(is_deterministic=True, plants=["weekly_data"]))
def test_each_full_period_orders_its_quantity(scenario):
    scenario = scenario.model_copy(update={"events": ()})
    journal = simulate_replication(scenario, create_planner("current"), RandomSampler(), journal=True).outcome.journal
    for row in scenario.demand:
        days = row.get_order_days(0, scenario.days)
        days = days[: len(days) // row.every * row.every]
        entries = (e for e in journal if e.kind == "order_placed" and e.order.startswith(f"{row.customer}/{row.item}"))
        assert sum(e.quantity for e in entries if e.day in days) == pytest.approx(
            row.daily.mean * len(days) / row.every
        )


@given(scenario=generate_networks(is_deterministic=True, plants=["sales_forecast"]))
def test_resolve_scenario_is_idempotent_and_only_reduces_the_forecast(scenario):
    resolved = resolve_scenario(scenario).scenario
    assert resolve_scenario(resolved).scenario is resolved
    assert all(0 <= factor <= 1 for row in resolved.demand for factor in row.by_week)


def test_firm_order_consumes_the_forecast_of_its_own_site():
    sites_by_customer = {"ann": "east", "others east": "east", "others west": "west"}
    weekly = {"item": "bike", "daily": 70, "every": 7, "includes_orders": "all"}
    scenario = {
        "days": 7,
        "items": [{"id": "bike"}],
        "sites": [{"id": "east"}, {"id": "west"}],
        "customers": [{"id": name, "site": site} for name, site in sites_by_customer.items()],
        "orders": [{"id": "o1", "customer": "ann", "item": "bike", "quantity": 35, "due": 3}],
        "demand": [weekly | {"customer": name} for name in ("others east", "others west")],
    }
    assert [row.by_week for row in resolve_scenario(load(scenario)).scenario.demand] == [(0.5,), ()]
