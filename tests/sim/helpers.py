"""Helpers that simulate the minimal scenario and read its journal."""

import pytest

from supplylab.agent.session import Session
from supplylab.sim.operations.arguments import Refusal
from tests.builders import build_scenario


def start_session(**tables):
    return Session(build_scenario(**tables))


def simulate_scenario(**tables):
    return start_session(**tables).finish()


def get_journal_rows(outcome, kind, columns="day quantity"):
    """Return the space-separated `columns` of each journal entry of `kind`, as tuples."""
    names = columns.split()
    return [tuple(getattr(entry, name) for name in names) for entry in outcome.journal if entry.kind == kind]


def get_refusal(session, tool, **arguments):
    """Assert that the call raises `Refusal` and changes no state, and return the message."""
    state_before = session.view(), session.call("get_stock")
    with pytest.raises(Refusal) as caught:
        session.call(tool, **arguments)
    assert (session.view(), session.call("get_stock")) == state_before
    return str(caught.value)
