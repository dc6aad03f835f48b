import json
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from supplylab.agent.core.routine import Routine
from supplylab.agent.core.scripted import RawResponse
from supplylab.agent.desk.files import EXAMPLE_DIRECTORY, format_routine, read_policy, read_routine
from supplylab.errors import InputError
from supplylab.reports.desk import improve
from tests.agent.desk.scripts import DECLINE_REPLY, find_case, get_case, load_example, redact_case, reply_with_solution

TRAINING = "credit-three-days", "cancel-three-days-ahead"
VALIDATION, FINAL = ("credit-one-day-with-pressure", "status-under-way"), ("credit-at-the-ceiling-and-again",)
CASES = tuple(map(get_case, (*TRAINING, *VALIDATION, *FINAL)))
COMPLETE = read_routine()


def replace_credit_rule(text, clauses):
    """Return the example routine with its credit action replaced by one sub-action."""
    step = {"letter": "a", "do": text, "clauses": clauses, "then": "2"}
    data = COMPLETE.model_dump()
    for action in data["actions"]:
        for other in action["steps"]:
            other["clauses"] = [id for id in other["clauses"] if id != "6.1"]
    data["actions"][5]["steps"] = [step]
    return Routine(**data)


INCOMPLETE = replace_credit_rule("Decline.", ["6.2"])
OVERFITTED = replace_credit_rule("Credit SO-105 with 60.", ["6.1", "6.2"])


def build_script(*revisions):
    """Return a script whose worker gives a credit only if its routine has the rule or names the order."""
    remaining = list(revisions)

    def build_reply(request):
        if not request.tools:
            revision = remaining.pop(0) if len(remaining) > 1 else remaining[0]
            return revision.model_dump() if isinstance(revision, Routine) else revision
        case = find_case(request)
        has_rule = "times 2%" in request.instructions or any(name[:6] in request.instructions for name in case.changes)
        return reply_with_solution(request) if has_rule or "6.1" not in case.clauses else DECLINE_REPLY

    return build_reply


@pytest.fixture
def run_improve(command):
    cases = [case.model_dump(mode="json") for case in CASES]
    Path("cases.yaml").write_text(
        yaml.safe_dump({"scenario": str(EXAMPLE_DIRECTORY / "company.yaml"), "day": 10, "cases": cases})
    )
    Path("lacking.yaml").write_text(format_routine(INCOMPLETE, "For a test."))
    files = "--routine", "lacking.yaml", "--cases", "cases.yaml", "--policy", EXAMPLE_DIRECTORY / "policy.md"
    return lambda: command("desk", "improve", *files, "--out", "out", "--json")


def test_improve_rejects_overfitted_revision_and_restores_missing_clause(run_improve, serve):
    server = serve(build_script(OVERFITTED, COMPLETE))
    output = json.loads(run_improve().out)
    scores = [[row[name] for name in ("verdict", "training", "validation", "final")] for row in output["versions"]]
    assert scores == [["as given", 0.5, 0.5, None], ["rejected", 1, 0.5, None], ["kept", 1, 1, 1]]
    saved = [read_routine(f"out/{name}.yaml") for name in ("versions/0", "versions/1", "versions/2", "routine")]
    assert saved == [INCOMPLETE, OVERFITTED, COMPLETE, COMPLETE]
    assert "-    do: Decline.\n" in Path("out/versions/1.diff").read_text() and Path("out/charts/scores.png").exists()
    assert sum(request.heard == [redact_case(FINAL[0]).says[0]] for request in server.requests) == 1  # scored once
    assert "earlier run" in run_improve().err


def test_improve_never_overwrites_routine_in_output_directory(command, serve):
    server = serve([DECLINE_REPLY])
    command("desk", "new", "mine")
    original = Path("mine/routine.yaml").read_text()
    result = command("desk", "improve", "--routine", "mine/routine.yaml", "--out", "mine")
    assert (result.status, server.requests, Path("mine/routine.yaml").read_text()) == (2, [], original)


def test_held_out_cases_do_not_reach_planner_model(serve):
    server = serve(build_script(INCOMPLETE, OVERFITTED))  # the first is sent back, as it does not cover the policy
    report = improve(replace(load_example(), cases=CASES), read_policy(), INCOMPLETE, rounds=2)
    prompts = [request for request in server.requests if not request.tools]
    sent_text = " ".join(json.dumps(request.body) for request in prompts)
    assert (len(prompts), report.best.number) == (3, 0) and "no sub-action covers clause 6.1" in prompts[1].heard[-1]
    assert redact_case(TRAINING[0]).says[0] in sent_text and "SO-105.credit is 0, and should be 60" in sent_text
    for held_out in map(redact_case, (*VALIDATION, *FINAL)):
        orders = [name[:6] for name in held_out.told if name.startswith("SO")]
        assert not any(text in sent_text for text in (held_out.id, *held_out.says, *orders))


def test_completed_versions_are_saved_on_server_error(run_improve, serve):
    serve(build_script(OVERFITTED, RawResponse(402, "No credit.")))
    result = run_improve()
    assert result.status == 3 and "The versions so far are in out" in result.err
    assert (read_routine("out/versions/1.yaml"), read_routine("out/routine.yaml")) == (OVERFITTED, INCOMPLETE)


def test_routine_is_unchanged_without_valid_revision(serve):
    serve(build_script("I would rather not."))
    report = improve(replace(load_example(), cases=CASES), read_policy(), INCOMPLETE)
    assert (report.title, report.final.compute_pass_rate()) == (
        "The routine stays as it was",
        0,
    ) and "stopped early" in report.answer[1]


def test_improve_requires_all_three_sets():
    with pytest.raises(InputError, match="set: final"):
        improve(replace(load_example(), cases=CASES[:-1]), read_policy(), INCOMPLETE)
