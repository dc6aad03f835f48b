"""These field names are written to reports, so renaming one changes a documented output."""

from dataclasses import asdict

from supplylab.agent.core.usage_meter import Usage
from supplylab.agent.core.visit import ChatEvent
from supplylab.agent.trace import TraceEntry


def test_usage_keys_are_stable():
    expected = ["calls", "input_tokens", "output_tokens", "money", "seconds", "unpriced", "recorded"]
    assert list(asdict(Usage())) == expected


def test_trace_columns_are_stable():
    assert TraceEntry._fields == ("day", "who", "kind", "text")


def test_chat_event_keys_are_stable():
    assert ChatEvent._fields == ("kind", "text")
