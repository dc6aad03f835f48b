"""No value of `customers.passcode` reaches a prompt, an output file or the terminal."""

import io
import json
import zipfile
from pathlib import Path

import pytest

import supplylab
from supplylab.agent.core.errors import Forbidden, Refused
from supplylab.agent.core.scripted import calling
from supplylab.agent.desk.files import read_routine
from supplylab.agent.desk.tools import create_desk_visit, open_desk
from supplylab.agent.tools import QUERIES
from tests.agent.desk.scripts import DECLINE_REPLY, load_example, reply_with_solution
from tests.agent.scripting import build_choice_reply, build_plan_reply, in_turn
from tests.builders import build_customer
from tests.reports.shops import build_shop

PASSCODE = "Zq7-90210"
EXAMPLE_PASSCODES = ("K7-4417", "M2-9035", "T5-2268", "M2-9053")  # the last is a customer's typo


def write_shop(**changes):
    Path("shop.json").write_text(json.dumps(build_shop(**{"customers": [build_customer(passcode=PASSCODE)]} | changes)))


def collect_output(result, server=None):
    """Return the terminal output, all requests, and all files under `out`, with workbooks unzipped."""
    parts = [result.out, result.err, *(json.dumps(request.body) for request in (server.requests if server else ()))]
    for path in filter(Path.is_file, Path("out").rglob("*")):
        if path.suffix == ".xlsx":
            with zipfile.ZipFile(path) as archive:
                parts += [archive.read(name).decode("latin-1") for name in archive.namelist()]
        else:
            parts.append(path.read_text("latin-1"))
    return "\n".join(parts)


def build_reading(table, column, value, cells=()):
    change = {"action": "set", "table": table, "cells": cells, "column": column, "value": value}
    return {"changes": [change], "planner": None, "obstacle": None}


def test_ask_sends_no_passcode_when_model_filters_by_it(command, serve):
    write_shop()
    probe = build_reading("customers", "priority", "2", [{"column": "passcode", "value": "x"}])
    server = serve([probe, build_reading("demand", "daily", "12")])
    result = command("ask", "shop.json", "what if demand is 12?", "--out", "out", "--record", "out/recording")
    assert (result.status, len(server.requests)) == (0, 2)
    assert PASSCODE not in collect_output(result, server)


def test_llm_planner_outputs_no_passcode(command, serve):
    write_shop()
    server = serve(in_turn(build_plan_reply(), build_choice_reply(1)))
    result = command("run", "shop.json", "--planner", "llm", "--out", "out", "--json")
    assert result.status == 0 and Path("out/transcript.jsonl").exists()
    assert PASSCODE not in collect_output(result, server)


def test_session_returns_no_passcode():
    session = supplylab.Session(build_shop(customers=[build_customer(passcode=PASSCODE)]))
    answers = [session.answer(name, "{}") for name in (*QUERIES, "briefing")]
    assert PASSCODE not in " ".join([*answers, session.view().model_dump_json()])


@pytest.mark.parametrize(
    "change",
    ["customers[passcode=x].priority=2", f"customers.passcode={PASSCODE}", f"add customers[bo, passcode={PASSCODE}]"],
)
def test_change_rejects_secret_column(command, change):
    write_shop()
    result = command("compare", "shop.json", "--set", change)
    assert result.status == 2 and "secret column customers.passcode" in result.err
    assert PASSCODE not in collect_output(result)


@pytest.mark.parametrize(
    "customers", [[build_customer(passcode=[PASSCODE])], [["ann", PASSCODE]], {"id": "ann", "passcode": PASSCODE}]
)
def test_validation_error_omits_passcode(command, customers):
    write_shop(customers=customers)
    result = command("check", "shop.json")
    assert result.status == 2 and "customers" in result.err
    assert PASSCODE not in collect_output(result)


@pytest.mark.parametrize("typo", ["confirm_identity((", "confirm_identiti("])
def test_cases_file_error_omits_passcode(command, typo):
    command("desk", "new", ".")
    Path("cases.yaml").write_text(Path("cases.yaml").read_text().replace("confirm_identity(", typo, 1))
    result = command("desk", "eval", "--cases", "cases.yaml", "--stand-in", "idle")
    assert result.status == 2 and "cases 1, solution 1" in result.err
    assert "K7-4417" not in result.err


def reply_as_desk_or_customer(request):
    if request.tools:
        return reply_with_solution(request)
    script = json.loads(request.instructions.partition("Script: ")[2])
    return {"message": [*script, None][len(request.heard) - 1]}


@pytest.mark.parametrize("options", [(), ("--model-customer",), ("--stand-in", "reference")])
def test_desk_cases_pass_with_placeholders_only(command, serve, options):
    server = serve(reply_as_desk_or_customer)
    result = command(
        "desk", "eval", "--set", "validation", *options, "--out", "out", "--record", "out/recording", "--json"
    )
    assert json.loads(result.out)["pass_rate"]["mean"] == 1
    output = collect_output(result, server)
    assert "PASSCODE-1" in output
    assert [passcode for passcode in EXAMPLE_PASSCODES if passcode in output] == []


def test_improve_sends_no_passcode(command, serve):
    server = serve(lambda request: DECLINE_REPLY if request.tools else read_routine().model_dump())
    result = command("desk", "improve", "--rounds", 1, "--out", "out")
    assert result.status == 0 and any("A chat that failed" in request.heard[0] for request in server.requests)
    assert [passcode for passcode in EXAMPLE_PASSCODES if passcode in collect_output(result, server)] == []


def test_chat_confirms_identity_without_sending_passcode(command, serve, monkeypatch):
    server = serve([calling("confirm_identity", customer="alder-offices", passcode="PASSCODE-1"), DECLINE_REPLY])
    monkeypatch.setattr("sys.stdin", io.StringIO("alder-offices, code K7-4417."))
    assert command("desk", "chat").status == 0
    assert server.requests[1].heard == ["alder-offices, code PASSCODE-1.", "alder-offices is confirmed."]


def test_placeholder_is_invalid_in_another_chat():
    load_example().create_visit().redact_text("K7-4417")
    with pytest.raises(Refused, match="do not match"):
        load_example().create_visit().call_tool(
            "confirm_identity", {"customer": "alder-offices", "passcode": "PASSCODE-1"}
        )


def test_guess_list_does_not_bypass_attempt_limit():
    visit = create_desk_visit(open_desk(supplylab.load(build_shop(customers=[build_customer(passcode="1042")])), 0))
    assert "1041 PASSCODE-1 1043" in visit.redact_text(" ".join(map(str, range(1000, 1100))))
    with pytest.raises(Forbidden, match="too many wrong tries"):
        visit.call_tool("confirm_identity", {"customer": "ann", "passcode": "PASSCODE-1"})


def test_numeric_passcode_is_not_logged():
    visit = create_desk_visit(open_desk(supplylab.load(build_shop(customers=[build_customer(passcode="1042")])), 0))
    assert visit.call_tool("confirm_identity", {"customer": "ann", "passcode": 1042}) == "ann is confirmed."
    assert "1042" not in str(visit.events)
