import re
from pathlib import Path

import pytest

import supplylab
from tests.interfaces.conftest import SCENARIO_YAML


@pytest.mark.parametrize(
    "arguments",
    [
        *([name, "mine"] for name in ("run", "compare", "stress", "explain", "tune")),
        ["sweep", "mine", "--vary", "days=4,5"],
        ["fit", "--orders", "history.csv"],
    ],
)
def test_out_rejects_scenario_directory(command, scenario_file, arguments):
    directory = supplylab.save(supplylab.load(scenario_file), "mine")
    (directory / "settings.csv").rename(directory / "Settings.csv")
    before = sorted(directory.iterdir())
    process = command(*arguments, "--out", "mine")
    assert (process.status, process.out) == (2, "")
    assert "mine: is a scenario directory (it has Settings.csv)" in process.err
    assert sorted(directory.iterdir()) == before


def test_save_accepts_subdirectory_of_scenario(command, scenario_file):
    result = supplylab.run(supplylab.save(supplylab.load(scenario_file), "mine"), "current")
    with pytest.raises(supplylab.SupplylabError, match="is a scenario directory"):
        result.save("mine")
    result.save("mine/results")
    assert command("check", "mine").status == 0


def test_out_removes_stale_journal_and_keeps_plan(command, scenario_file):
    command("run", scenario_file, "--planner", "mrp", "--out", "out")
    plan = Path("out/plan.yaml").read_text()
    output = command("stress", scenario_file, "--plan", "out/plan.yaml", "--out", "out").out
    removed = r"removed \d+ files in charts/, \d+ files in tables/ and journal.csv"
    assert re.search(f"Of an earlier result in out: {removed}; left plan.yaml, which this result does not", output)
    assert not Path("out/journal.csv").exists()
    assert Path("out/plan.yaml").read_text() == plan

    Path("out/journal.csv").write_text("mine")
    for _ in range(2):
        assert "left plan.yaml and journal.csv" in command("stress", scenario_file, "--out", "out").out
    assert Path("out/journal.csv").read_text() == "mine"


def test_day_options_accept_dates(command, scenario_file):
    Path("dated.yaml").write_text(f"{SCENARIO_YAML}start: 2027-02-27\ndate_order: day_first")
    for start in "2", "2027-03-01", "01/03/2027":
        assert "Each outage starts on 1 Mar (day 2)" in command("stress", "dated.yaml", "--start", start).out
    for arguments, expected_message in (
        (["stress", "dated.yaml", "--start", "2027-04-01"], "from 0 to 4 (day 0 is 2027-02-27), got day 33"),
        (["stress", "dated.yaml", "--start", "soon"], "'soon' is neither a day number nor a date"),
        (["stress", scenario_file, "--start", "2027-03-01"], "needs the scenario's setting `start`"),
        (["desk", "chat", "dated.yaml", "--day", "2027-03-09"], "must be from 0 to 4, not 10"),
    ):
        process = command(*arguments)
        assert process.status == 2
        assert expected_message in process.err
