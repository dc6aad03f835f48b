from types import SimpleNamespace

from supplylab.sim.ledger import JOURNAL_COLUMNS, Entry, EntryDetail, Ledger
from tests.builders import (
    build_customer,
    build_event,
    build_inbound,
    build_lane,
    build_order,
    build_stock,
    build_transfer,
)
from tests.sim.helpers import get_journal_rows, simulate_scenario


def test_add_entry_sets_cost_kind_only_with_a_cost():
    ledger = Ledger(SimpleNamespace(day=3), range(10), is_journaling=True)
    ledger.add_entry("notice")
    ledger.add_entry("order_fee", cost=1 / 3)
    assert ledger.entries == [
        Entry(3, "notice", "", "", 0, 0, "", "", "", None, "", None, None),
        Entry(3, "order_fee", "", "", 0, 0.333333333, "ordering", "", "", None, "", None, None),
    ]


def test_service_failures_sum_over_orders():
    orders = [build_order(quantity, f"o{quantity}") for quantity in (1, 2, 3, 4, 10)]
    outcome = simulate_scenario(
        stock=[build_stock(1)], inbound=[build_inbound(5, 1)], orders=orders, customers=[build_customer(patience=2)]
    )
    # One unit is on time, 2 + 3 are a day late, and 4 + 10 are lost after two days.
    assert (outcome.fill_rate, outcome.otif, outcome.delivered) == (1 / 20, 1 / 5, 6 / 20)
    assert outcome.lateness == (5 + 14 * 2) / 20
    assert (outcome.penalties, outcome.failed_steps) == (5 + 14 * 2 + 14 * 50, 0)


def test_line_entries_have_due_day_and_days_late():
    outcome = simulate_scenario(
        inbound=[build_inbound(1, 3)], orders=[build_order(3, due=1)], customers=[build_customer(patience=4)]
    )
    rows = [(entry.kind, entry.due, entry.days_late) for entry in outcome.journal if entry.order]
    assert rows == [
        ("order_placed", 1, None),
        ("shipped", 1, None),
        ("delivered", 1, 2),
        ("lost", 1, 4),
        ("waited", 1, None),
    ]


def test_entry_detail_holds_the_mode_and_the_event_label():
    outcome = simulate_scenario(
        stock=[build_stock(1, site="depot")],
        lanes=[build_lane(lead_time=2)],
        transfers=[build_transfer(1)],
        events=[build_event("truck", "closed", 1, days=3, name="strike")],
    )
    assert get_journal_rows(outcome, "transferred", "detail note") == [(EntryDetail(mode="truck"), "truck")]
    for kind in ("event_began", "held_up", "event_ended"):
        assert get_journal_rows(outcome, kind, "detail note") == [(EntryDetail(event="strike"), "strike")]


def test_journal_columns_are_all_entry_fields_but_detail():
    assert Entry._fields == (*JOURNAL_COLUMNS, "detail")
