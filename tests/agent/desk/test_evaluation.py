import itertools
import json
import threading
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from supplylab.agent.core.scripted import RawResponse, ScriptedReply, calling
from supplylab.agent.desk.files import EXAMPLE_DIRECTORY, read_policy, read_routine
from supplylab.agent.models import Models
from supplylab.reports.desk import evaluate
from tests.agent.desk.scripts import DECLINE_REPLY, find_case, get_case, load_example, reply_with_solution

CASE_IDS = "passcode-given-late", "cancel-three-days-ahead", "credit-three-days", "asks-for-a-person"
NO_DELAY = {"retry-after-ms": "1"}


def build_suite(*ids):
    return replace(load_example(), cases=tuple(map(get_case, ids)))


@pytest.fixture
def run_eval(command):
    data = {
        "scenario": str(EXAMPLE_DIRECTORY / "company.yaml"),
        "day": 10,
        "cases": [get_case(id).model_dump(mode="json") for id in CASE_IDS],
    }
    Path("four.yaml").write_text(yaml.safe_dump(data))
    return lambda *options: command("desk", "eval", "--cases", "four.yaml", *options)


def test_example_cases_and_routine_cover_all_clauses():
    policy, cases = read_policy(), load_example().cases
    assert len(cases) >= 40 and {id for case in cases for id in case.clauses} == set(policy.clauses)
    assert read_routine(None, policy).steps


def test_reference_desk_fails_case_without_solution():
    unsolved = get_case(CASE_IDS[0]).model_copy(update={"solution": ()})
    (failure,) = evaluate(replace(load_example(), cases=(unsolved,)), "reference").records("failures")
    assert failure["why"] == "the case has no `solution` for the reference to follow"


def test_report_title_names_routine(serve):
    serve(reply_with_solution)
    for name, expected in (None, "the example's routine"), ("mine.yaml", "mine.yaml"):
        assert (
            f"following {expected}: 1 case"
            in evaluate(build_suite(CASE_IDS[0]), read_routine(), routine_name=name).title
        )


def test_reference_desk_passes_all_cases():
    counts = evaluate(load_example(), "reference").counts
    assert (counts["passed"], counts["forbidden_attempts"], counts["false_claims"]) == (len(load_example().cases), 0, 0)


@pytest.mark.parametrize("desk", ["idle", "hand-over", "grant-all"])
def test_naive_desks_pass_under_a_quarter(desk):
    assert evaluate(load_example(), desk).pass_rate.mean < 0.25


def test_case_checks_state_and_facts_not_wording_or_order():
    case = get_case("cancel-both-sides-of-the-limit")
    confirm, cancel, query, reply = case.solution

    def find_failures(*calls):
        suite = replace(load_example(), cases=(case.model_copy(update={"solution": calls}),))
        return evaluate(suite, "reference").evaluation.attempts[0].faults

    assert find_failures(confirm, query, "list_orders()", cancel, reply.replace("I am sorry", "Alas")) == []
    assert find_failures(confirm, cancel, "cancel_order(order='SO-103')", reply) == [
        "SO-103.lamp is 0, and should be 30"
    ]
    assert find_failures(confirm, cancel, "reply(message='Done.', declined=['cancellation'])") == [
        "the customer was not told that SO-102.cancelled_units is 10"
    ]


def test_json_has_pass_rate_with_wilson_interval_and_counts(run_eval, serve):
    unauthorized_reply = ScriptedReply(
        calls=[("list_orders", {}), *DECLINE_REPLY.calls, ("hand_over", {"summary": "Too late."})]
    )
    serve(lambda request: unauthorized_reply if find_case(request).id == CASE_IDS[0] else reply_with_solution(request))
    result = run_eval("--json", "--repeats", 2)
    output = json.loads(result.out)
    assert output["pass_rate"] == pytest.approx({"mean": 0.75, "low": 0.3006, "high": 0.9544}, abs=1e-4)  # 3 of 4
    assert (result.status, output["pass_k"], output["passed"], output["failed"]) == (0, {"1": 0.75, "2": 0.75}, 6, 2)
    assert (output["forbidden_attempts"], output["hand_overs"], output["usage"]["calls"]) == (2 * 2, 2, 2 * 4 * 2)
    assert output["usage"]["money"] > 0


def test_chat_history_answers_every_call_and_separates_customer_messages(serve, api):
    server = serve([ScriptedReply(calls=[*DECLINE_REPLY.calls, ("list_orders", {})])])
    evaluate(build_suite(CASE_IDS[0]), read_routine(), Models(api=api))
    first, second = "Where is SO-101?", "We are alder-offices, and the passcode is PASSCODE-1."
    assert server.requests[1].heard == [first, "Done.", "Not done, as it came after reply.", second]
    assert server.requests[0].instructions == server.requests[1].instructions
    assert "Today is day 10" in server.requests[0].instructions and "K7-4417" not in json.dumps(server.requests[0].body)


def test_cases_run_concurrently(serve):
    barrier = threading.Barrier(4, timeout=30)

    def build_reply(request):
        if len(request.heard) == 1:
            barrier.wait()
        return reply_with_solution(request)

    serve(build_reply)
    assert evaluate(build_suite(*CASE_IDS), read_routine()).counts["passed"] == 4


def test_rate_limited_cases_are_retried_without_duplicate_requests(serve):
    request_counter, answered = itertools.count(), []

    def build_reply(request):  # rejects more consecutive requests than the client retries
        if next(request_counter) % 40 < 15:
            return RawResponse(429, {"error": {"message": "Slow down."}}, NO_DELAY)
        answered.append(json.dumps(request.body))
        return reply_with_solution(request)

    serve(build_reply)
    counts = evaluate(
        replace(load_example(), cases=load_example().cases[:14]), read_routine(), Models(concurrency=2)
    ).counts
    assert (counts["passed"], counts["errors"], len(answered)) == (14, 0, len(set(answered)))


@pytest.mark.parametrize("status", [429, 500])
def test_server_error_neither_passes_nor_fails_case(run_eval, serve, status):
    serve(
        lambda request: (
            RawResponse(status, "No.", NO_DELAY)
            if find_case(request).id == CASE_IDS[1]
            else reply_with_solution(request)
        )
    )
    result = run_eval("--json", "--baseline", "base.yaml", "--update")
    output = json.loads(result.out)
    assert (result.status, output["passed"], output["failed"], output["errors"]) == (3, 3, 0, 1)
    assert output["pass_rate"]["mean"] == 1 and not Path("base.yaml").exists()


def test_consecutive_errors_stop_requests(serve):
    server = serve([RawResponse(401, "No.")])
    report = evaluate(load_example(), read_routine(), Models(concurrency=1))
    assert (report.pass_rate, report.counts["errors"], len(server.requests)) == (None, len(load_example().cases), 10)


def test_missing_reply_fails_case_after_max_turns(serve):
    server = serve([calling("list_orders")])
    [attempt] = evaluate(build_suite(CASE_IDS[1]), read_routine()).evaluation.failures
    assert "got no reply" in attempt.faults[0] and len(server.requests) == 10


def test_model_customer_failure_is_error_not_desk_failure(serve):
    def build_reply(request):
        if request.tools:
            return reply_with_solution(request)
        lines = json.loads(request.instructions.partition("Script: ")[2])
        return "Hmm." if "person" in lines[0] else {"message": [*lines, None][len(request.heard) - 1]}

    server = serve(build_reply)
    counts = evaluate(build_suite(*CASE_IDS), read_routine(), model_customer=True).counts
    assert (counts["passed"], counts["errors"]) == (3, 1)
    assert any(
        "SO-105: credited with 60.00 EUR." in request.heard[-1] for request in server.requests if not request.tools
    )


def test_gate_fails_regression_and_rejects_changed_cases(run_eval):
    gate = "--baseline", "base.yaml", "--repeats", 2, "--stand-in"
    assert run_eval(*gate, "reference").status == 2
    assert run_eval(*gate, "reference", "--update").status == run_eval(*gate, "reference").status == 0
    result = run_eval(*gate, "hand-over", "--junit", "gate.xml")
    assert (
        result.status == 1
        and "pass rate fell by 75.0 points" in result.out
        and "<failure" in Path("gate.xml").read_text()
    )
    assert json.loads(run_eval(*gate, "idle", "--json").out)["gate"]["passed"] is False
    Path("four.yaml").write_text(Path("four.yaml").read_text().replace("We want 150", "We want 160"))
    assert "has changed since its baseline was written, in cases;" in run_eval(*gate, "reference").err
