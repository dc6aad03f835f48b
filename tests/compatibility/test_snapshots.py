"""The tool schemas and output keys that users' programs depend on."""

import hashlib
import json
from pathlib import Path

import pytest

import supplylab

TOOL_NAMES = """
    get_orders get_stock get_projected_stock get_item get_offers get_line_hours get_shipping_options get_work get_rules
    get_forecast get_events buy set_rule drop_rule make expedite cancel move reserve ship set_shipping_rule notify
    briefing rehearse advance finish
"""
RUN_KEYS = """
    format version scenario planner seed replications currency fill_rate otif delivered lateness cost costs cash_spent
    closing_stock failed_steps notes
"""
COST_KEYS = "purchase ordering production setup overtime transport holding lateness shortage credits stock_change"
AGENT_KEYS = """
    brief draft spend_limit planner_model worker_model refused_steps false_claims broken_promises
    units_shipped_by_rule tokens usage answer
"""


@pytest.mark.parametrize(
    ("api", "expected_digest"),
    [
        ("responses", "756bc58bf9737b7c79a3c7b2e5b402a4be4a12cbbdb3dae50b035cb3317037f5"),
        ("chat", "2881924055cd02ad5eda40dd9348098701b3a7f95b8c82be31421cc0852fe309"),
    ],
)
def test_session_tools_are_unchanged(api, expected_digest):
    tools = supplylab.Session("smart-home-hub").tools(api)
    assert [tool.get("function", tool)["name"] for tool in tools] == TOOL_NAMES.split()
    assert hashlib.sha256(json.dumps(tools).encode()).hexdigest() == expected_digest


def test_journal_header_is_unchanged(command):
    assert command("run", "smart-home-hub", "--planner", "mrp", "--out", "results").status == 0
    header = Path("results/journal.csv").read_text(encoding="utf-8-sig").splitlines()[0]
    assert header == "day,kind,site,item,quantity,cost,cost_kind,party,order,number,note,due,days_late"


def test_run_json_keys_are_unchanged(run_json):
    report = run_json("run", "smart-home-hub", "--planner", "mrp")
    assert list(report) == RUN_KEYS.split()
    assert list(report["costs"]) == COST_KEYS.split()
    for score in "fill_rate", "otif", "delivered", "lateness", "cost":
        assert list(report[score]) == ["mean", "low", "high"]


def test_agent_json_keys_are_unchanged(run_json):
    recording = Path(__file__).parent / "recordings" / "planner"
    report = run_json("run", "smart-home-hub", "--planner", "llm", "--replay", recording)
    assert list(report["agent"]) == AGENT_KEYS.split()
