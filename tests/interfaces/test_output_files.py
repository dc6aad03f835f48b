"""No output destroys an input or an edit, and a file's suffix decides its format."""

import json
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

import supplylab
from supplylab.agent.plan_file import SavedPlan, format_plan
from supplylab.errors import InputError
from supplylab.reports.export import build_workbook
from supplylab.scenarios.serialization import to_yaml
from tests.reports.shops import build_shop

GATE = "test", "shop.yaml", "--planner", "current", "--baseline"
PLAN = "plan", "shop.yaml", "--planner", "mrp", "--out"


def read_files():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def append_comment(path):
    Path(path).write_text(text := Path(path).read_text() + "# edited\n")
    return text


@pytest.fixture(autouse=True)
def scenario_file(command):
    Path("shop.yaml").write_text(to_yaml(build_shop()))


@pytest.mark.parametrize("update", [(), ("--update",)])
@pytest.mark.parametrize("option", ["--junit", "--markdown"])
@pytest.mark.parametrize("baseline", ["baseline.yaml", "baseline"])
def test_gate_report_never_replaces_baseline(command, baseline, option, update):
    assert command(*GATE, baseline, "--update").status == 0
    before = read_files()
    assert command(*GATE, baseline, option, Path(baseline).absolute(), *update).status == 2
    assert read_files() == before


def test_gate_report_backs_up_only_edited_file(command, caplog):
    Path("notes.md").write_text("my notes")
    reports = "--junit", "gate.xml", "--markdown", "notes.md"
    assert [command(*GATE, "b.yaml", *reports, *update).status for update in (["--update"], [])] == [0, 0]
    assert {name: data for name, data in read_files().items() if "yours" in name} == {"notes-yours.md": b"my notes"}
    assert "Your notes.md is kept as notes-yours.md." in caplog.text
    edited = append_comment("notes.md")
    command(*GATE, "b.yaml", *reports)
    assert Path("notes-yours-2.md").read_text() == edited


def test_plan_backs_up_only_edited_plan(command):
    command(*PLAN, "plan.yaml")
    command("plan", "shop.yaml", "--planner", "current", "--out", "plan.yaml")
    assert set(read_files()) == {"shop.yaml", "plan.yaml"}
    edited = append_comment("plan.yaml")
    assert command(*PLAN, "plan.yaml").status == 0
    assert Path("plan-yours.yaml").read_text() == edited


def test_save_plan_backs_up_loaded_plan(command):
    command(*PLAN, "plan.yaml")
    original = Path("plan.yaml").read_text()
    supplylab.save_plan(supplylab.load_plan("plan.yaml").model_copy(update={"steps": (), "note": "new"}), "plan.yaml")
    assert Path("plan-yours.yaml").read_text() == original


@pytest.mark.parametrize("name", ["a.yaml", "a.json", "a.xlsx", "a"])
def test_save_backs_up_replaced_scenario(name):
    for _ in range(2):
        supplylab.save(supplylab.load(build_shop()), name)
    before = read_files()
    assert not [path for path in before if "yours" in path]
    supplylab.save(supplylab.load(build_shop(daily=7)), name)
    assert set(before.values()) < set(read_files().values())
    assert supplylab.load(name).demand[0].daily.mean == 7


def test_save_preserves_permissions_in_backup_and_replacement():
    Path("shop.yaml").chmod(0o600)
    supplylab.save(supplylab.load(build_shop(daily=7)), "shop.yaml")
    assert [Path(name).stat().st_mode & 0o777 for name in ("shop.yaml", "shop-yours.yaml")] == [0o600, 0o600]


def test_out_backs_up_previous_result_used_as_input(command):
    command("run", "shop.yaml", "--planner", "mrp", "--out", "out")
    original = Path("out/plan.yaml").read_text()
    Path("short.yaml").write_text(to_yaml(build_shop(days=3)))
    command("compare", "short.yaml", "--plan", "out/plan.yaml", "--planner", "current")
    assert command("run", "short.yaml", "--planner", "current", "--out", "out").status == 0
    assert Path("out/plan-yours.yaml").read_text() == original


@pytest.mark.parametrize(
    "arguments",
    [
        (*PLAN, "plan.xlsx"),
        (*GATE, "baseline.csv", "--update"),
        (*GATE, "baseline.yaml", "--update", "--junit", "gate.json"),
        (*GATE, "baseline.yaml", "--update", "--markdown", "gate.html"),
        ("desk", "eval", "--stand-in", "reference", "--baseline", "baseline.xlsx", "--update"),
        ("desk", "compile", "policy.md", "--out", "routine.json"),
    ],
)
def test_commands_reject_suffix_of_other_format(command, arguments):
    process = command(*arguments)
    assert (process.status, "its suffix must be" in process.err, set(read_files())) == (2, True, {"shop.yaml"})


def test_save_plan_writes_json_equal_to_yaml():
    step = {"id": "007", "day": 1, "tool": "buy", "arguments": {"item": "bike", "quantity": 5}}
    plan = SavedPlan(rules=build_shop()["rules"], steps=[step], revisions=[{"day": 3, "steps": [step | {"day": 4}]}])
    json_path, yaml_path = (supplylab.save_plan(plan, name) for name in ("plan.json", "plan.yaml"))
    assert json.loads(json_path.read_text())["revisions"][0]["day"] == 3
    assert supplylab.load_plan(json_path) == supplylab.load_plan(yaml_path)
    with pytest.raises(InputError, match="its suffix must be"):
        supplylab.save_plan(plan, "plan.xlsx")


def test_json_plan_and_yaml_plan_give_equal_costs(command):
    for name in "plan.json", "plan.json", "plan.yaml":
        assert command(*PLAN, name).status == 0
    json_costs, yaml_costs = (supplylab.run("shop.yaml", plan=name).costs for name in ("plan.json", "plan.yaml"))
    assert json_costs == yaml_costs


def test_baseline_with_json_suffix_is_json(command):
    command(*GATE, "baseline.json", "--update")
    assert list(json.loads(Path("baseline.json").read_text())["baselines"]) == ["shop"]
    assert command(*GATE, "baseline.json").status == 0


@pytest.mark.parametrize("suffix", [".json", ".xlsx"])
def test_yaml_from_earlier_release_opens_under_any_suffix(command, suffix):
    command(*GATE, "baseline.yaml", "--update")
    assert command(*GATE, Path("baseline.yaml").rename(f"baseline{suffix}")).status == 0
    Path(f"plan{suffix}").write_text(format_plan(supplylab.Plan(note="old")))
    assert supplylab.load_plan(f"plan{suffix}").note == "old"


@pytest.mark.parametrize("text", ["x" * 32_768, "\U0001f6b2" * 16_384], ids=["ascii", "surrogate pairs"])
def test_build_workbook_marks_truncated_cell_and_keeps_row(text):
    Path("a.xlsx").write_bytes(build_workbook([text, "next"], {"rows": [{"a": "y" * 32_767, "b": text, "c": 7}]}))
    book = CalamineWorkbook.from_path("a.xlsx")
    longest, truncated, last = book.get_sheet_by_name("rows", load_merged_cells=False).to_python()[1]
    assert (longest, last) == ("y" * 32_767, 7)
    assert truncated.startswith(text[:16_000]) and truncated.endswith("have the full text]")
    assert book.get_sheet_by_name("answer", load_merged_cells=False).to_python() == [[truncated], ["next"]]


@pytest.mark.parametrize(
    ("changes", "field"),
    [({"brief": "x" * 32_768}, "brief"), ({"items": [{"id": "bike", "name": "x" * 32_768}]}, "name")],
)
def test_save_rejects_oversized_workbook_cell(changes, field):
    with pytest.raises(InputError, match=f"`{field}` exceeds the limit of 32,767"):
        supplylab.save(supplylab.load(build_shop(**changes)), "a.xlsx")
    assert not Path("a.xlsx").exists()


def test_save_writes_formula_like_setting_as_text():
    assert supplylab.load(supplylab.save(supplylab.load(build_shop(brief="{=1+1}")), "a.xlsx")).brief == "{=1+1}"
