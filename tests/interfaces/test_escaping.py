"""Control characters in users' text never reach the terminal."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from supplylab.interfaces.escaping import escape_controls
from tests.reports.shops import build_shop

CONTROLS = "\x1b[31m\x07\x9b\r"
ESCAPED = r"\x1b[31m\x07\x9b\r"
RAW_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@pytest.mark.parametrize(
    ("arguments", "expected_status"),
    [
        (["check"], 0),
        (["run", "--planner", "current"], 0),
        (["plan", "--planner", "current"], 0),
        (["explain", "--planner", "current"], 0),
        (["compare", "--set", "demand.daily*=2"], 0),
        (["compare", "--set", f"offers[{CONTROLS}x].lead_time=2"], 2),
    ],
)
def test_commands_escape_control_characters(command, arguments, expected_status):
    text = json.dumps(build_shop(20))
    for name in ("bike", "shop", "acme", "ann"):
        text = text.replace(f'"{name}"', json.dumps(f"{name[:2]}{CONTROLS}{name[2:]}"))
    Path("scenario.json").write_text(text)
    process = command(arguments[0], "scenario.json", *arguments[1:])
    assert process.status == expected_status
    assert not RAW_CONTROL.search(process.out + process.err)
    assert r"\x1b[31m" in process.out + process.err


@pytest.mark.skipif(sys.platform == "win32", reason="file names cannot contain control characters")
def test_log_warning_escapes_control_characters(tmp_path):
    (directory := tmp_path / f"tables{CONTROLS}x").mkdir()
    (directory / "settings.csv").write_text("setting,value\ndays,5\n")
    (directory / "orders.csv").write_text("")
    process = subprocess.run([sys.executable, "-m", "supplylab", "check", directory], capture_output=True, timeout=120)
    assert b"is empty" in process.stderr
    assert not RAW_CONTROL.search((process.stdout + process.stderr).decode())


def test_escape_controls_keeps_printable_text():
    assert escape_controls(f"自転車\té\n{CONTROLS}\u202e") == f"自転車\té\n{ESCAPED}\\u202e"
