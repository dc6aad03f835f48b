"""The `test` command, and the gate options that `desk eval` shares."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import supplylab
from supplylab.errors import InputError
from supplylab.interfaces import options, terminal
from supplylab.interfaces.model_options import ModelOptions, add_model_options

if TYPE_CHECKING:
    from supplylab.reports.gate import GateReport

app = typer.Typer()
EXIT_REGRESSION, EXIT_NOT_JUDGED = 1, 3

Tolerances = Annotated[list[str] | None, Option(metavar="NAME=SIZE", help="The allowed regression, such as cost=2%.")]
Strict = Annotated[bool, Option("--strict", help="Exit with 3 if any verdict is inconclusive.")]
Junit = Annotated[Path | None, options.build_file_option("Also write JUnit XML.", (".xml",))]
Markdown = Annotated[Path | None, options.build_file_option("Also write Markdown.", (".md", ".markdown"))]


def parse_tolerances(texts: list[str] | None) -> dict[str, float]:
    """Parse `--tolerance NAME=SIZE` values into sizes by measure. Raise `InputError` for a malformed one."""
    return dict(map(_parse_tolerance, texts or ()))


def _parse_tolerance(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip().lower().replace("-", "_"), options.parse_number(value)
    except typer.BadParameter:
        raise InputError(f"the tolerance {text!r} must be written like cost=2% or lateness=0.1") from None


@app.command("test")
@add_model_options
def run_gate(
    scenarios: options.Scenarios,
    baseline: Annotated[Path, Option(metavar="FILE", dir_okay=False, help="The scores to compare with.")],
    update: Annotated[bool, Option("--update", help="Write the baseline from this run.")] = False,
    planner: options.Planner = None,
    plan: options.PlanFile = None,
    tolerance: Tolerances = None,
    samples: Annotated[
        int | None, Option(min=1, max=10_000, metavar="N", help="For a random planner. Default: 5 to 20.")
    ] = None,
    replications: Annotated[
        int | None, Option(min=1, max=1_000_000, metavar="N", help="With --update. Default: up to 20, and a reserve.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="With --update. Seeds the random numbers.")] = None,
    strict: Strict = False,
    junit: Junit = None,
    markdown: Markdown = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
    *,
    llm: ModelOptions,
) -> None:
    """Exit with 1 if service or cost is worse than in a baseline, on the same random numbers."""
    _check_distinct_paths(baseline, junit, markdown)
    if update:
        options.validate_writable(baseline)
    with terminal.show_progress("replications") as progress:
        report = supplylab.gate(
            scenarios,
            planner and llm.build_planner(planner) if llm.worker_model else llm.build_optional_planner(planner),
            models=llm.models if llm.worker_model else None,
            baseline=baseline,
            plan=plan,
            update=update,
            tolerances=parse_tolerances(tolerance),
            samples=samples,
            replications=replications,
            seed=seed,
            jobs=jobs,
            cluster=cluster,
            progress=progress,
        )
    report_verdicts(report, junit, markdown, strict, report.to_dict() if json else None)


def _check_distinct_paths(baseline: Path, junit: Path | None, markdown: Path | None) -> None:
    option_names: dict[Path, str] = {}
    for name, path in {"--baseline": baseline, "--junit": junit, "--markdown": markdown}.items():
        if path and (other_name := option_names.setdefault(path.resolve(), name)) != name:
            raise InputError(f"{other_name} and {name} both name {path}; give each its own file")


def report_verdicts(report: GateReport, junit: Path | None, markdown: Path | None, strict: bool, json: object) -> None:
    """Print `report`, or `json` if given, and write the files. Exit with 1 if it failed, or 3 if `strict` applies."""
    from supplylab.scenarios.backups import XML_COMMENT, write_with_checksum

    if json:
        terminal.print_json(json)
    else:
        terminal.print_report(report, max_rows=None)
    _check_distinct_paths(Path(report.baseline), junit, markdown)
    for path, render in (junit, report.to_junit), (markdown, report.to_markdown):
        if path:
            write_with_checksum(path, render(), XML_COMMENT)
    if not report.passed or (strict and report.filter_verdicts("inconclusive")):
        raise typer.Exit(EXIT_NOT_JUDGED if report.passed else EXIT_REGRESSION)
