"""Each kind of file that release 0.3.0 stored opens with all of its content."""

import json
from pathlib import Path

import pytest

import supplylab
from supplylab.agent.core.scripted import ScriptedServer, calling
from supplylab.agent.desk.files import Suite, read_routine
from supplylab.reports.desk import evaluate

pytestmark = pytest.mark.usefixtures("release_files")

LAMPS_COST = (10 + 20) * 4  # 10 units from stock and 20 purchased, at 4 each; none is held overnight
HUB_COST_WITHOUT_HOLDING = 150 * 40 + 100 + 150 * 10 + 1500 + 50 * 50  # parts, order, assembly, express, opening stock


def replace_text(filename, old, new):
    text = Path(filename).read_text(encoding="utf-8")
    assert old in text
    Path(filename).write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.parametrize("path", ["scenario.yaml", "scenario.xlsx", "scenario_csv"])
def test_scenario_loads_every_value(path):
    scenario = supplylab.load(path)
    expected = supplylab.Scenario(
        name="lamps",
        days=10,
        start="2027-03-01",
        items=[{"id": "007", "price": 10, "holding_cost": 0.1, "late_cost": 2, "shortage_cost": 20}],
        sites=[{"id": "shop"}],
        stock=[{"site": "shop", "item": "007", "quantity": 10}],
        offers=[{"supplier": "acme", "item": "007", "site": "shop", "lead_time": 2, "unit_cost": 4}],
        customers=[{"id": "Müller", "site": "shop", "passcode": "K1-2345"}],
        orders=[
            {"id": "SO-1", "customer": "Müller", "item": "007", "quantity": 10, "due": 1},
            {"id": "SO-2", "customer": "Müller", "item": "007", "quantity": 20, "placed": 2, "due": 7},
        ],
    )
    assert scenario.model_dump() == expected.model_dump()
    result = supplylab.run(scenario, "mrp")
    assert (result.mean("fill_rate"), result.mean("cost")) == (1, LAMPS_COST)


def test_mapping_reads_every_exported_row():
    scenario = supplylab.load("mapping.yaml")
    assert [(row.site, row.item, row.quantity) for row in scenario.stock] == [
        ("1000", "pump", 12),
        ("1000", "valve", 5),
    ]
    assert [(row.id, row.customer, row.item, row.quantity, row.due) for row in scenario.orders] == [
        ("7001", "Harbour", "pump", 12, 2),
        ("7002", "Northern", "valve", 8, 3),
    ]
    assert supplylab.run(scenario, "current").mean("fill_rate") == pytest.approx((12 + 5) / (12 + 8))


def test_plan_runs_every_step():
    result = supplylab.run("smart-home-hub", plan="plan.yaml")
    assert result.mean("fill_rate") == 1
    assert result.mean("cost") - result.costs["holding"] == pytest.approx(HUB_COST_WITHOUT_HOLDING)
    assert result.mean("cost") == pytest.approx(11_727.5)


def test_plan_applies_its_revision():
    result = supplylab.run("scenario.yaml", plan="revised_plan.yaml")
    assert [(entry.day, entry.quantity) for entry in result.journal if entry.kind == "purchased"] == [(5, 20)]
    assert (result.mean("fill_rate"), result.mean("cost")) == (1, LAMPS_COST)


def test_baseline_passes_its_planner_and_detects_a_regression(command):
    arguments = ["test", "scenario.yaml", "--baseline", "baseline.yaml", "--planner"]
    unchanged = command(*arguments, "mrp")
    assert unchanged.status == 0, unchanged.err
    regressed = command(*arguments, "current")  # no reorder rules, so only the 10 units in stock of 30 are delivered
    assert regressed.status == 1
    assert "100.0%" in regressed.out and "33.3%" in regressed.out


def test_baseline_detects_a_changed_scenario(command):
    replace_text("scenario.yaml", "unit_cost: 4.0", "unit_cost: 5.0")
    result = command("test", "scenario.yaml", "--baseline", "baseline.yaml", "--planner", "mrp")
    assert result.status == 2 and "offers" in result.err


@pytest.mark.parametrize(("stand_in", "expected_status"), [("reference", 0), ("idle", 1)])
def test_desk_baseline_gates_the_pass_rate(command, stand_in, expected_status):
    options = ["--cases", "cases.yaml", "--repeats", 2, "--baseline", "desk_baseline.yaml"]
    result = command("desk", "eval", *options, "--stand-in", stand_in)
    assert result.status == expected_status, result.out + result.err


def test_routine_loads_every_step(command):
    (action,) = read_routine("routine.yaml").model_dump(mode="json")["actions"]
    assert (action["number"], action["title"]) == (1, "Cancel an order")
    keys = ["letter", "when", "do", "tool", "clauses", "then"]
    assert [[step[key] for key in keys] for step in action["steps"]] == [
        ["a", None, "Check the id and the passcode.", "confirm_identity", ["1.1"], "next"],
        ["b", "they do not match", "Decline the identity.", "reply", ["1.2"], "end"],
        ["c", None, "Cancel the order.", "cancel_order", ["2.1"], "next"],
        ["d", None, "Tell cancelled_units.", "reply", ["2.1"], "end"],
    ]
    assert command("desk", "check", "routine.yaml", "policy.md").status == 0


@pytest.mark.parametrize(
    ("stand_in", "expected_counts"), [("reference", (2, 0)), ("grant-all", (1, 1)), ("idle", (0, 2))]
)
def test_cases_check_their_expectations(command, stand_in, expected_counts):
    report = json.loads(command("desk", "eval", "--cases", "cases.yaml", "--stand-in", stand_in, "--json").out)
    assert (report["passed"], report["failed"]) == expected_counts


def test_cases_send_their_messages():
    with ScriptedServer([calling("reply", message="No.")]) as server:
        evaluate(Suite.read("cases.yaml"), read_routine("routine.yaml"), supplylab.Models(worker_url=server.url))
    message = server.requests[0].heard[0]  # its passcode is redacted
    assert "This is Müller, passcode " in message and message.endswith("Cancel SO-2.")


def assert_recording_replays(command, directory):
    result = command("run", "smart-home-hub", "--planner", "llm", "--replay", directory, "--out", "replayed")
    assert result.status == 0, result.err
    replayed = supplylab.run("smart-home-hub", plan="replayed/plan.yaml")
    assert replayed.mean("fill_rate") == 1
    assert replayed.mean("cost") - replayed.costs["holding"] == pytest.approx(HUB_COST_WITHOUT_HOLDING)


def read_exchanges(filename):
    exchanges = map(json.loads, Path(filename).read_text(encoding="utf-8").splitlines())
    return [{key: exchange[key] for key in ("format", "role", "request", "response")} for exchange in exchanges]


def test_recording_replays_and_reproduces_the_transcript(command):
    assert_recording_replays(command, "recording")
    expected = read_exchanges("transcript.jsonl")
    assert {exchange["role"] for exchange in expected} == {"planner", "worker"}
    assert read_exchanges("replayed/transcript.jsonl") == expected


def test_sweep_accepts_the_checkpoint(command):
    """The case ids hash the version, so the sweep may run the cases again."""
    options = ["--vary", "offers.unit_cost=4,5", "--planner", "mrp", "--jobs", 1, "--out", "sweep"]
    assert Path("sweep/finished-runs.jsonl").exists()
    result = command("sweep", "scenario.yaml", *options)
    assert result.status == 0, result.err
    assert {str(30 * 4), str(30 * 5)} <= set(result.out.split())
    assert not Path("sweep/finished-runs.jsonl").exists()


def test_manifest_distinguishes_edited_outputs_from_unedited_outputs(command):
    replace_text("results/plan.yaml", "quantity: 20", "quantity: 25")
    edited_plan = Path("results/plan.yaml").read_bytes()
    assert command("run", "scenario.yaml", "--planner", "current", "--out", "results").status == 0
    assert [path.name for path in Path("results").glob("*-yours*")] == ["plan-yours.yaml"]
    assert Path("results/plan-yours.yaml").read_bytes() == edited_plan
    assert "purchased" not in Path("results/journal.csv").read_text(encoding="utf-8")
