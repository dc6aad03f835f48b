import csv
import json
from pathlib import Path

import yaml

import supplylab
from tests.interfaces.conftest import SCENARIO_YAML


def test_run_json_prints_scores_and_costs(command, scenario_file):
    process = command("run", scenario_file, "--planner", "current", "--json", "--out", "out")
    result = json.loads(process.out)
    assert result["fill_rate"] == {"mean": 0.75, "low": 0.75, "high": 0.75}
    assert (result["costs"]["shortage"], result["costs"]["lateness"], result["cost"]["mean"]) == (10, 4, 14)
    assert result == json.loads(Path("out/scores.json").read_text())


def test_run_out_writes_ids_as_text(command, scenario_file):
    assert command("run", scenario_file, "--out", "out").status == 0
    rows = list(csv.DictReader(Path("out/journal.csv").read_text().splitlines()))
    assert {row["item"] for row in rows} == {"'=1+1"}
    assert sum(float(row["cost"]) for row in rows) == json.loads(Path("out/scores.json").read_text())["cost"]["mean"]
    assert all(chart.read_bytes().startswith(b"\x89PNG") for chart in [*Path("out").rglob("*.png")] or [Path("none")])
    assert "[bold]$x^$" in command("plan", scenario_file).out


def test_run_out_backs_up_edited_file(command, scenario_file):
    command("run", scenario_file, "--out", "out")
    command("run", scenario_file, "--out", "out", "--seed", 1)
    assert not list(Path("out").glob("*yours*"))
    Path("out/plan.yaml").write_text(edited := "# mine\nsteps: []\n")
    assert "plan-yours.yaml" in command("run", scenario_file, "--plan", "out/plan.yaml", "--out", "out").out
    assert Path("out/plan-yours.yaml").read_text() == edited


def test_plan_and_new_do_not_overwrite_by_default(command):
    Path("plan.yaml").write_text("mine")
    assert "plan-2.yaml" in command("plan", "smart-home-hub").out
    assert command("new", "plan.yaml").status == 2
    assert Path("plan.yaml").read_text() == "mine"


def test_run_delivers_hub_order_on_time_with_planner_or_saved_plan(command):
    assert "No shortage is projected" in command("plan", "smart-home-hub").out
    for plan_arguments in ([], ["--plan", "plan.yaml"]):
        result = json.loads(command("run", "smart-home-hub", "--json", *plan_arguments).out)
        assert result["fill_rate"]["mean"] == 1
        assert result["cost"]["mean"] <= 13_000


def test_run_json_excludes_planner_output(command, scenario_file):
    Path("verbose.py").write_text("import supplylab\ndef plan(view):\n    print('hi')\n    return supplylab.Plan()\n")
    process = command("run", scenario_file, "--planner", "verbose:plan", "--json")
    assert json.loads(process.out)["planner"] == "verbose:plan"
    assert "hi" in process.err


def test_demo_compares_two_planners_and_writes_chart(command, monkeypatch):
    monkeypatch.setattr("supplylab.interfaces.commands.run.DEMO_REPLICATIONS", 1)
    fill_rates = next(line for line in command("demo").out.splitlines() if line.startswith("Fill rate")).split()[2:]
    current_rate, planned_rate = (float(rate.removesuffix("%")) for rate in fill_rates)
    assert current_rate < 90 < planned_rate
    assert Path("supplylab-demo/stock.png").read_bytes().startswith(b"\x89PNG")


FUTURE_ORDERS_YAML = SCENARIO_YAML.replace(
    "quantity: 4, due: 2}",
    "quantity: 1, placed: -1, due: 2}, {id: o2, customer: ann, item: '=1+1', quantity: 7, placed: 0, due: 3},"
    "{id: o3, customer: ann, item: '=1+1', quantity: 2, placed: 4}",
)

EXCLUSION_WARNING = "This plan leaves out 2 order lines (9 units) whose `placed` day is the first day or later"


def test_plan_and_run_warn_of_excluded_orders(command):
    Path("shop.yaml").write_text(FUTURE_ORDERS_YAML)
    output = " ".join(command("plan", "shop.yaml", "--planner", "mrp").out.split())
    assert output.count(f"Warning: {EXCLUSION_WARNING}") == 2
    assert output.endswith("or clear `placed` to plan for them all.")
    assert "Fill rate 100.0%, not counting the 2 order lines" in output
    assert "No shortage is projected" not in output
    note = "A saved plan does not react to the 2 order lines (9 units) placed during the run"
    assert note in command("run", "shop.yaml", "--plan", "plan.yaml", "--out", "out").out
    assert note in Path("out/report.html").read_text()


def test_plan_function_warns_only_of_excluded_orders(caplog):
    assert not supplylab.plan(yaml.safe_load(SCENARIO_YAML), "mrp").warning
    assert not caplog.messages
    preview = supplylab.plan(yaml.safe_load(FUTURE_ORDERS_YAML), "mrp")
    assert [row.id for row in preview.view.orders] == ["o1"]
    assert [row.id for row in preview.excluded_orders] == ["o2", "o3"]
    assert caplog.messages == [preview.warning]


def test_plan_prints_cost_categories(command, scenario_file):
    output = " ".join(command("plan", scenario_file, "--planner", "mrp").out.split())
    assert "Category Cost" in output
    assert "penalties for late or lost orders 14.00" in output
