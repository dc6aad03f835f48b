import io
from pathlib import Path

import pytest

from supplylab.agent.core.scripted import RawResponse, calling
from supplylab.agent.desk.files import read_routine
from tests.agent.desk.scripts import get_case, reply_with_solution

STEP = {"letter": "a", "do": "Hand over: it's #1.", "tool": "hand_over", "clauses": ["1"], "then": "end"}


def build_routine(**changes):
    return {"actions": [{"number": 1, "title": "All", "steps": [STEP | changes]}]}


def test_compile_returns_errors_to_model_and_never_overwrites_routine(command, serve, api):
    Path("policy.md").write_text("1. Hand over.\n2. Be kind.")
    server = serve([build_routine(tool="refund"), build_routine(clauses=["1", "2"])])
    assert "covers 2 clauses" in command("desk", "compile", "policy.md", "--api", api).out
    feedback = server.requests[1].heard[-1]
    assert "1a calls 'refund'" in feedback and "no sub-action covers clause 2" in feedback
    assert read_routine("routine.yaml").steps["1a"].do == STEP["do"] and "format: 1" in Path("routine.yaml").read_text()
    assert (command("desk", "compile", "policy.md").status, len(server.requests)) == (2, 2)


def test_compile_never_overwrites_policy(command, serve):
    Path("policy.md").write_text("1. Hand over.")
    serve([build_routine()])
    assert command("desk", "compile", "policy.md", "--out", "policy.md", "--force").status == 2
    assert Path("policy.md").read_text() == "1. Hand over."


def test_compile_writes_nothing_without_valid_routine(command, serve):
    Path("policy.md").write_text("1. Hand over.")
    serve([build_routine(then="1")])
    result = command("desk", "compile", "policy.md")
    assert result.status == 1 and "no end can be reached" in result.err and not Path("routine.yaml").exists()


def test_chat_serves_input_and_prints_summary(command, serve, monkeypatch):
    serve(reply_with_solution)
    monkeypatch.setattr("sys.stdin", io.StringIO(get_case("a-change-and-a-legal-threat").says[0] + "\nHello?\n"))
    result = command("desk", "chat")
    for line in "desk: SO-306: due on day 21.", "SO-306.due_day: from 18 to 21", "threatens legal action", "Fill rate":
        assert result.out.count(line) == 1


def test_chat_prints_changes_after_server_error(command, serve, monkeypatch):
    serve(lambda request: reply_with_solution(request) if len(request.heard) == 1 else RawResponse(401, "No."))
    monkeypatch.setattr("sys.stdin", io.StringIO(get_case("cancel-three-days-ahead").says[0]))
    result = command("desk", "chat")
    assert result.status == 3 and "SO-102.chair: from 10 to 0" in result.out


def test_chat_removes_terminal_escapes(command, serve, monkeypatch):
    serve([calling("reply", message="\x1b[HHello")])
    monkeypatch.setattr("sys.stdin", io.StringIO("Hi"))
    assert "desk:  [HHello" in command("desk", "chat").out


@pytest.mark.parametrize(
    "file, old, new, message",
    [
        ("cases.yaml", "SO-102.chair: 0", "SO-102.chiar: 0", "did you mean 'SO-102.chair'?"),
        ("cases.yaml", "declined.date", "declined.day", "did you mean 'declined.date'?"),
        ("cases.yaml", "id: wrong-passcode", "id: which-chairs", "2 cases have the id 'which-chairs'"),
        ("cases.yaml", "get_order(", "get_ordre(", "cases 1, solution 2: "),
        ("cases.yaml", "day: 10", "day: 99", "day must be from 0 to 44"),
        ("cases.yaml", "scenario: company.yaml", "scenario: e-bikes", "has a `passcode`"),
        ("routine.yaml", "format: 1", "format: 2", "format"),
        ("routine.yaml", "    when:", "    wen:", "actions 1, steps 1, wen: unknown name 'wen'; did you mean 'when'?"),
        ("routine.yaml", "tool: reply", "tool: say", "1c calls 'say'"),
    ],
)
def test_file_error_is_reported_before_any_request(command, file, old, new, message):
    command("desk", "new", ".")
    Path(file).write_text(Path(file).read_text().replace(old, new, 1))
    result = command("desk", "eval", "--cases", "cases.yaml", "--routine", "routine.yaml")
    assert result.status == 2 and message in result.err


@pytest.mark.parametrize("name", ["eval", "improve"])
def test_missing_key_is_reported_and_nothing_is_written(command, monkeypatch, name):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    result = command("desk", name)
    assert result.status == 3 and "OPENAI_API_KEY" in result.err and not list(Path().iterdir())
