"""Random streams are seeded by a hash of their key, so a changed key changes every stored score.

The expected values are those of release 0.3.0 for seed 0.
"""

from pathlib import Path

import pytest

import supplylab


def place_daily_orders(session):
    for _ in range(3):
        session.call("buy", item="bought", quantity=1)
        session.call("make", item="made", quantity=1)
        session.call("move", item="moved", quantity=1, origin="plant", destination="depot")
        session.advance(1)


@pytest.fixture(scope="module")
def journal():
    return supplylab.run(Path(__file__).with_name("random_streams.yaml"), place_daily_orders, replications=1).journal


def test_demand_draws_are_unchanged(journal):
    assert [entry.quantity for entry in journal if entry.kind == "order_placed"] == [31, 96, 68, 94, 95]


def test_event_draws_are_unchanged(journal):
    events = [(entry.kind, entry.day) for entry in journal if entry.kind.startswith("event_")]
    assert events == [("event_began", 65), ("event_ended", 107)]


@pytest.mark.parametrize(
    ("item", "expected_days"),
    [("bought", [17, 15, 5]), ("made", [10, 44, 12]), ("moved", [18, 46, 28])],
    ids=["offer", "routing", "lane"],
)
def test_lead_time_draws_are_unchanged(journal, item, expected_days):
    receipts = sorted((entry.number, entry.day) for entry in journal if entry.kind == "received" and entry.item == item)
    assert [day for _, day in receipts] == expected_days
