"""The gate's report, for terminals, CI servers (JUnit XML) and pull requests (Markdown)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

from supplylab.agent.core.messages import sanitize_text
from supplylab.experiments.gate.baseline import Baseline
from supplylab.experiments.gate.verdicts import GateResult, Verdict
from supplylab.reports.formatting import MONEY, PERCENT, TEXT, NumberFormat, format_count, format_metric, format_number
from supplylab.reports.report import Report
from supplylab.reports.table import Table
from supplylab.utils.grouping import group_by
from supplylab.version import __version__

_MEASURE_LABELS = {"otif": "OTIF", "hand_overs": "hand-overs"}  # where the label is not the name with spaces


@dataclass(frozen=True, repr=False)
class GateReport(GateResult, Report):
    """A `GateResult` as a report. `notes`, if given, replace the description of each scenario's sample."""

    notes: Sequence[str] = ()

    @property
    def title(self) -> str:
        if not self.verdicts:
            return f"Wrote the baseline {self.baseline}"
        if count := len(self.filter_verdicts("worse")):
            return f"Failed: {format_count(count, 'measure')} got worse than in {self.baseline}"
        if count := len(self.filter_verdicts("inconclusive")):
            return f"Inconclusive: nothing is shown to be worse, but {format_count(count, 'measure')} varied too much"
        return f"Passed: nothing is worse than in {self.baseline}"

    @property
    def answer(self) -> list[str]:
        sentences = list(map(describe_verdict, self.filter_verdicts("worse", "inconclusive", "better")))
        if self.passed and self.filter_verdicts("better"):
            sentences.append("To make the improvement the new baseline, run again with --update.")
        return sentences

    @property
    def method_notes(self) -> list[str]:
        notes = (f"{name}: {_describe_samples(new, self.stored.get(name))}." for name, new in self.current.items())
        return list(self.notes or notes)

    @property
    def tables(self) -> dict[str, Table]:
        columns = "scenario", "measure", "verdict", "baseline", "now", "tolerance", "detectable"
        rows = []
        for verdict in self.verdicts:
            label, before, after, tolerance, detectable = _format_values(verdict)
            rows.append([verdict.scenario, label, verdict.status, before, after, tolerance, detectable or "any change"])
        return {"verdicts": Table("Verdicts", dict.fromkeys(columns, TEXT), rows)}

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"passed": self.passed, "verdicts": list(map(_serialize_verdict, self.verdicts))}

    def to_junit(self) -> str:
        """Return JUnit XML with a test case for each verdict. An inconclusive verdict is a skipped test."""
        root = ElementTree.Element("testsuites", name=f"supplylab {__version__}")
        for scenario, verdicts in group_by(self.verdicts, lambda verdict: sanitize_text(verdict.scenario)).items():
            statuses = [verdict.status for verdict in verdicts]
            counts = {"tests": len(statuses), "failures": statuses.count("worse"), "errors": 0}
            counts["skipped"] = statuses.count("inconclusive")
            suite = ElementTree.SubElement(root, "testsuite", {k: str(n) for k, n in counts.items()}, name=scenario)
            for verdict in verdicts:
                case = ElementTree.SubElement(suite, "testcase", classname=scenario, name=verdict.name)
                message = sanitize_text(describe_verdict(verdict))
                if tag := {"worse": "failure", "inconclusive": "skipped"}.get(verdict.status):
                    ElementTree.SubElement(case, tag, message=message)
                ElementTree.SubElement(case, "system-out").text = message
        ElementTree.indent(root)
        return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'

    def to_markdown(self) -> str:
        """Return the title, the findings, the table of verdicts and the method notes as Markdown."""
        header = [f"<!-- supplylab {__version__}, format 1 -->", f"## {_escape_markdown(self.title)}"]
        headings, *rows = (list(map(_escape_markdown, line)) for line in self.tables["verdicts"].format_rows())
        table = [f"| {' | '.join(line)} |" for line in (headings, ["---"] * len(headings), *rows)] if rows else []
        answer, notes = ([f"- {_escape_markdown(line)}" for line in part] for part in (self.answer, self.method_notes))
        return "\n\n".join("\n".join(part) for part in (header, answer, table, notes) if part) + "\n"


def describe_verdict(verdict: Verdict) -> str:
    """Describe the change, the tolerance and the detectable change, and the sample size that an open verdict needs."""
    label, before, after, tolerance, detectable = _format_values(verdict)
    direction = "rose" if verdict.change > 0 else "fell"
    change = f"{direction} by {_format_change(verdict, abs(verdict.change))}, from {before} to"
    largest = sorted(verdict.cost_changes.items(), key=lambda pair: -abs(pair[1]))[:3]
    costs = [f"{kind.replace('_', ' ')} {format_number(MONEY.difference, n)}" for kind, n in largest if round(n, 2)]
    breakdown = f" ({', '.join(costs)})" if costs else ""
    detectable = f"a change of {detectable}" if detectable else "any change"
    text = f"{verdict.scenario}: {label} {change if verdict.change else 'stayed at'} {after}{breakdown}."
    text += f" The tolerance is {tolerance}, and {detectable} could be detected."
    if verdict.is_significant or verdict.status == "same":
        return text
    text += " Undecided, with the mean beyond the tolerance:" if verdict.status == "worse" else " Inconclusive:"
    if verdict.required_sample_size is None:
        return f"{text} a measure that varies needs a tolerance above 0."
    return f"{text} it needs about {verdict.required_sample_size:,} {verdict.evidence.unit}, in the baseline too."


def _format_values(verdict: Verdict) -> tuple[str, str, str, str, str]:
    """Format the measure's label, both means, the tolerance and the detectable change, which is empty if 0."""
    label = _MEASURE_LABELS.get(verdict.name, verdict.name.replace("_", " "))
    before, after = (format_number(NumberFormat(verdict.measure.unit), mean) for mean in verdict.evidence[:2])
    detectable = _format_change(verdict, verdict.detectable_change) if verdict.detectable_change else ""
    return label, before, after, _format_change(verdict, verdict.tolerance), detectable


def _format_change(verdict: Verdict, size: float) -> str:
    """Format the absolute difference `size` in the unit in which users give the measure's tolerance."""
    if verdict.measure.is_relative and verdict.evidence.before:
        return f"{100 * size / abs(verdict.evidence.before):.3g}%"
    if verdict.measure.unit == "share":
        return format_metric(PERCENT.difference, size, signed=False)
    return f"{size:.3g} days" if verdict.measure.unit == "days" else f"{size:,.2f}"


def _serialize_verdict(verdict: Verdict) -> dict[str, Any]:
    evidence, is_open = verdict.evidence, verdict.status == "inconclusive" or verdict.is_undecided
    record: dict[str, Any] = {"scenario": verdict.scenario, "measure": verdict.name, "verdict": verdict.status}
    record |= {"baseline": evidence.before, "now": evidence.after, "tolerance": verdict.tolerance}
    required_size = {evidence.unit: verdict.required_sample_size} if is_open else None
    return record | {"detectable": verdict.detectable_change, "needs": required_size}


def _describe_samples(current: Baseline, stored: Baseline | None) -> str:
    text, extra_count = _describe_size(current), len(current.reserve) * current.replications
    if stored is None:
        return text + (f", and {extra_count} more in reserve" if extra_count else "")
    extra = f", and {extra_count} more replications of each while undecided" if extra_count else ""
    return f"{text}, against {_describe_size(stored)}{extra}"


def _describe_size(baseline: Baseline) -> str:
    samples = f" in each of {len(baseline.samples)} samples" if len(baseline.samples) > 1 else ""
    return f"{baseline.planner} on {format_count(baseline.replications, 'replication')}{samples}"


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~#@]", r"\\\g<0>", sanitize_text(text))
