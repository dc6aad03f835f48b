"""The report of a desk evaluation: pass rates, failures and transcripts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from supplylab.agent.core.cases import CASE_SETS
from supplylab.agent.core.evaluation import Attempt, Evaluation
from supplylab.agent.core.messages import compact, sanitize_text
from supplylab.agent.core.usage_meter import Usage
from supplylab.experiments.desk import DeskResult, estimate_pass_rate
from supplylab.reports.formatting import PERCENT, TEXT, UNITS, format_count, format_metric, format_percent
from supplylab.reports.report import FileContents, Report
from supplylab.reports.table import Table

_BEHAVIOR_SUMMARY = "Forbidden attempts: {forbidden_attempts}, false claims: {false_claims}, hand-overs: {hand_overs}."


@dataclass(frozen=True, repr=False)
class DeskReport(DeskResult, Report):
    """A `DeskResult` as a report. `routine` is the routine's display name, and None for a stand-in."""

    routine: str | None = None

    @property
    def title(self) -> str:
        following = f" following {self.routine}" if self.routine else ""
        return f"The order desk, served by {self.desk}{following}: {format_count(len(self.suite.cases), 'case')}"

    @property
    def answer(self) -> list[str]:
        counts, scored_count = self.counts, len(self.evaluation.scored_attempts)
        summary = f"{counts['passed']} of {format_count(scored_count, 'chat')} passed."
        summary += f" The pass rate is {format_pass_rate(self.evaluation)}."
        k, rate = list(self.pass_k.items())[-1]
        if k > 1 and rate is not None:
            summary += f" pass^{k}, the share of cases that passed every time, is {format_percent(rate)}."
        errors = Counter(str(attempt.error) for attempt in self.evaluation.errors).most_common(3)
        unscored = [f"Not scored, {format_count(count, 'chat')}: {error}." for error, count in errors]
        return [summary, _BEHAVIOR_SUMMARY.format_map(counts), *unscored] if scored_count else unscored

    @property
    def method_notes(self) -> list[str]:
        customer = "simulated by a model" if self.model_customer else "scripted"
        start = f"day {self.suite.day} of a fresh {self.suite.scenario.name}"
        method = f"Each chat was on {start}, and the customer was {customer}. Intervals are 95%, over cases."
        return [method, describe_usage(self.evaluation.usage)]

    @property
    def tables(self) -> dict[str, Table]:
        attempts = self.evaluation.attempts
        columns = dict.fromkeys(("case", "set", "result", "why", "repeat"), TEXT)
        rows = [[one.case.id, one.case.set, _get_status(one), _format_errors(one), one.repeat + 1] for one in attempts]
        by_set = {str(name): [one for one in attempts if one.case.set == name] for name in CASE_SETS}
        clauses = sorted({clause for one in attempts for clause in one.case.clauses})
        by_clause = {clause: [one for one in attempts if clause in one.case.clauses] for clause in clauses}
        return {
            "sets": _build_pass_rate_table("set", by_set),
            "failures": Table("Failures", columns, [row for row in rows if row[2] == "failed"]),
            "clauses": _build_pass_rate_table("clause", by_clause),
            "chats": Table("Every chat", columns, rows),
        }

    def to_dict(self) -> dict[str, Any]:
        rate, usage = self.pass_rate, serialize_usage(self.evaluation.usage)
        scores = {"pass_rate": rate and asdict(rate), "pass_k": self.pass_k, "cases": len(self.suite.cases)}
        return super().to_dict() | {"routine": self.routine, **scores, **self.counts, "usage": usage}

    def build_files(self) -> FileContents:
        return super().build_files() | {"chats.jsonl": serialize_transcripts(self.evaluation.attempts)}


def format_pass_rate(evaluation: Evaluation) -> str:
    """Format the pass rate of `evaluation` with its 95% interval."""
    return format_metric(PERCENT, rate) if (rate := estimate_pass_rate(evaluation)) else "not known"


def describe_usage(usage: Usage) -> str:
    """Return a sentence with the calls, tokens and cost in `usage`."""
    unpriced = f", not counting {format_count(usage.unpriced, 'call')} with no known price" if usage.unpriced else ""
    totals = f"{format_count(usage.calls, 'call')} and {usage.tokens:,} tokens: ${usage.money:.4f} at list prices"
    return f"Models took {totals}{unpriced}." if usage.calls else "No model was asked."


def serialize_usage(usage: Usage) -> dict[str, Any]:
    """Return the fields of `usage`, and its total of tokens."""
    return asdict(usage) | {"tokens": usage.tokens}


def serialize_transcripts(attempts: Sequence[Attempt]) -> str:
    """Return JSON Lines text with one line for each chat."""
    rows = (
        {"format": 1, "case": one.case.id, "repeat": one.repeat + 1, "result": _get_status(one)}
        | {"why": _format_errors(one), "events": [event._asdict() for event in one.events]}
        for one in attempts
    )
    return "".join(f"{compact(row)}\n" for row in rows)


def _build_pass_rate_table(column: str, groups: dict[str, list[Attempt]]) -> Table:
    parts = {name: Evaluation(attempts) for name, attempts in groups.items()}
    rows = [[name, n, estimate_pass_rate(part)] for name, part in parts.items() if (n := len(part.passes_by_case))]
    return Table(f"By {column}", {column: TEXT, "cases": UNITS, "pass_rate": PERCENT}, rows)


def _get_status(attempt: Attempt) -> str:
    return "error" if attempt.error else "passed" if attempt.has_passed else "failed"


def _format_errors(attempt: Attempt) -> str:
    return sanitize_text(str(attempt.error or "; ".join(attempt.faults)))
