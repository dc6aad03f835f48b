"""The report of a routine's improvement: every version, with its pass rates and its diff."""

from dataclasses import asdict
from difflib import unified_diff
from typing import Any

from supplylab.agent.desk.files import format_routine
from supplylab.experiments.desk import ImprovementResult, estimate_pass_rate
from supplylab.reports.charts.factories import ChartFactories
from supplylab.reports.desk.evaluation import describe_usage, format_pass_rate, serialize_transcripts, serialize_usage
from supplylab.reports.formatting import PERCENT, TEXT, format_count
from supplylab.reports.report import FileContents, Report
from supplylab.reports.table import Table

_ROUTINE_HEADER = "A routine that was scored by `supplylab desk improve`. Read it before you use it."


class ImprovementReport(ImprovementResult, Report):
    """An `ImprovementResult` as a report."""

    @property
    def title(self) -> str:
        revisions = format_count(len(self.versions) - 1, "revision")
        if kept_count := sum(version.is_kept for version in self.versions[1:]):
            return f"Version {self.best.number} is the best: {kept_count} of {revisions} kept"
        return "The routine stays as it was" + (f", after {revisions}" if self.versions[1:] else "")

    @property
    def answer(self) -> list[str]:
        first, best = self.versions[0], self.best
        summary = f"On the validation cases, the routine as given passes {format_pass_rate(first.validation)}"
        summary += f", and version {best.number} passes {format_pass_rate(best.validation)}." if best.number else "."
        if self.final:
            summary += f" On the final cases, which decided nothing, it passes {format_pass_rate(self.final)}."
        notes = [f"It stopped early, as the planner model wrote no valid routine: {self.error}."] if self.error else []
        if not best.validation.failures:
            notes.append("Every validation case passes, so no further revision could be shown to be better.")
        elif not best.training.failures:
            notes.append("Every training case passes, so the planner model has nothing more to learn from.")
        return [summary, *notes]

    @property
    def method_notes(self) -> list[str]:
        method = "The planner model saw only training cases. A revision was kept if it passed more validation chats."
        return [method, describe_usage(self.usage)]

    @property
    def tables(self) -> dict[str, Table]:
        columns = dict.fromkeys(("version", "revises", "verdict"), TEXT)
        columns |= dict.fromkeys(("training", "validation", "final"), PERCENT)
        rows = []
        for version in self.versions:
            verdict = "as given" if not version.number else "kept" if version.is_kept else "rejected"
            evaluations = version.training, version.validation, self.final if version is self.best else None
            rows.append([version.number, version.parent, verdict, *(e and estimate_pass_rate(e) for e in evaluations)])
        return {"versions": Table("Pass rates", columns, rows)}

    @property
    def charts(self) -> ChartFactories:
        from supplylab.reports.charts.routine_versions import plot_pass_rates

        return {"scores": lambda: plot_pass_rates(self.title, self.tables["versions"].rows)}

    def to_dict(self) -> dict[str, Any]:
        rate, usage = self.final and estimate_pass_rate(self.final), serialize_usage(self.usage)
        return super().to_dict() | {"best": self.best.number, "pass_rate": rate and asdict(rate), "usage": usage}

    def build_routine_files(self) -> FileContents:
        """Return, by path, the best routine, and each version with its diff and its training chats."""
        texts = [format_routine(version.routine, _ROUTINE_HEADER) for version in self.versions]
        files: FileContents = {"routine.yaml": texts[self.best.number]}
        for version, text in zip(self.versions, texts, strict=True):
            stem = f"versions/{version.number}"
            files |= {f"{stem}.yaml": text, f"{stem}-chats.jsonl": serialize_transcripts(version.training.attempts)}
            if version.parent is not None:
                old, new = texts[version.parent].splitlines(keepends=True), text.splitlines(keepends=True)
                diff = unified_diff(old, new, f"{version.parent}.yaml", f"{version.number}.yaml")
                files[f"{stem}.diff"] = "".join(diff)
        return files

    def build_files(self) -> FileContents:
        return self.build_routine_files() | super().build_files()
