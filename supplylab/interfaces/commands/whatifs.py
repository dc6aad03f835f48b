"""The what-if and root-cause commands: `compare`, `sweep`, `stress`, `explain` and `ask`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import supplylab
from supplylab.interfaces import options, terminal
from supplylab.interfaces.model_options import ModelOptions, add_model_options

if TYPE_CHECKING:
    from supplylab.reports.report import Report

app = typer.Typer()
CHECKPOINT_FILE = "finished-runs.jsonl"
_CHANGE_HELP = 'Such as "offers[acme].lead_time=30", "demand.daily*=1.2" or "add events[acme, closed, 20, days=21]".'
_PLANNERS_HELP = "One planner is compared with your current planning. Two or more are compared with each other."
_PRECISION_HELP = "Add replications until the differences are this precise, such as 0.5%."
_VARY_HELP = 'An input and its values, such as "demand.daily*=0.8,1,1.2" or "lines.hours=8..16/2". Give one or two.'
_START_HELP = "First day of the outage, as a number or a date. Default: the first scored day."

Changes = Annotated[list[str] | None, Option("--set", metavar="CHANGE", help=_CHANGE_HELP)]
Planner = Annotated[str | None, Option(metavar="NAME", help="Default: current, or mrp if there are no reorder rules.")]
Planners = Annotated[list[str] | None, Option(metavar="NAME", help=_PLANNERS_HELP)]
Precision = Annotated[float | None, Option(parser=options.parse_number, metavar="SHARE", help=_PRECISION_HELP)]


def _run_resumable(experiment: Callable[..., Report], out: Path, json: bool, **arguments: Any) -> None:
    with terminal.show_progress("runs") as progress:
        report = experiment(checkpoint_path=out / CHECKPOINT_FILE, progress=progress, **arguments)
    terminal.output_report(report, out, json)


def _run_comparison(scenarios: list[Any], changes: Any, out: Path | None, json: bool, **arguments: Any) -> None:
    with terminal.show_progress("runs") as progress:
        report = supplylab.compare(scenarios, changes, progress=progress, **arguments)
    tables = ["differences", "scores", "customers", "items", "weeks", "orders", "events"]
    if any(difference.is_planner_change for difference in report.differences):
        tables.append("actions")
    terminal.output_report(report, out, json, tables=tables)


@app.command("compare")
@add_model_options
def compare_cases(
    scenarios: options.Scenarios,
    changes: Changes = None,
    planner: Planners = None,
    plan: Annotated[list[Path] | None, Option(metavar="FILE", help="A saved plan to compare.")] = None,
    replications: options.Replications = None,
    precision: Precision = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    out: options.OptionalOutputDirectory = None,
    json: options.Json = False,
    *,
    llm: ModelOptions,
) -> None:
    """Compare scenarios, planners and what-if changes. They share random numbers. The first scenario is the base."""
    loaded = [supplylab.load(name) for name in scenarios]
    if loaded[0].whatifs and not (changes or out or json):
        out = options.validate_writable(Path(f"{Path(scenarios[0]).resolve().stem}-results"))
    planners = llm.build_planners(*planner or ())
    execution = {"replications": replications, "precision": precision, "seed": seed, "jobs": jobs, "cluster": cluster}
    _run_comparison(loaded, changes or (), out, json, planners=planners, plans=plan or (), **execution)


@app.command("sweep")
@add_model_options
def sweep_inputs(
    scenario: options.Scenario,
    vary: Annotated[list[str], Option(metavar="CHANGE", help=_VARY_HELP)],
    changes: Changes = None,
    planner: Planner = None,
    plan: options.PlanFile = None,
    replications: options.Replications = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    out: options.OutputDirectory = Path("supplylab-sweep"),
    json: options.Json = False,
    *,
    llm: ModelOptions,
) -> None:
    """Vary one or two inputs, and chart cost and service. An interrupted sweep resumes where it stopped."""
    planner_spec = llm.build_optional_planner(planner)
    experiment = partial(supplylab.sweep, scenario, vary, changes or (), planner=planner_spec, plan=plan)
    _run_resumable(experiment, out, json, replications=replications, seed=seed, jobs=jobs, cluster=cluster)


@app.command("stress")
@add_model_options
def run_stress_test(
    scenario: options.Scenario,
    days: Annotated[int, Option(min=1, max=100_000, metavar="N", help="Length of the outage, in days.")] = 14,
    start: Annotated[str | None, Option(metavar="DAY", help=_START_HELP)] = None,
    changes: Changes = None,
    planner: Planner = None,
    plan: options.PlanFile = None,
    replications: options.Replications = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    out: options.OutputDirectory = Path("supplylab-stress"),
    json: options.Json = False,
    *,
    llm: ModelOptions,
) -> None:
    """Rank outages by service impact and cost. Each supplier, line, site and transport mode is closed in turn."""
    planner_spec = llm.build_optional_planner(planner)
    experiment = partial(supplylab.stress, scenario, changes or (), planner=planner_spec, plan=plan, days=days)
    _run_resumable(experiment, out, json, start=start, replications=replications, seed=seed, jobs=jobs, cluster=cluster)


@app.command("explain")
@add_model_options
def explain_orders(
    scenario: options.Scenario,
    order: Annotated[str | None, Argument(metavar="[ORDER]", help="An order's id. Default: all orders.")] = None,
    changes: Changes = None,
    planner: Annotated[str | None, Option(metavar="NAME", help="Default: auto, as for run and plan.")] = None,
    plan: options.PlanFile = None,
    seed: options.Seed = 0,
    out: options.OptionalOutputDirectory = None,
    json: options.Json = False,
    *,
    llm: ModelOptions,
) -> None:
    """Trace late and lost orders to their root causes. Without ORDER, total the late units of one run by cause."""
    with terminal.show_progress("simulating"):
        planner_spec = llm.build_optional_planner(planner)
        report = supplylab.explain(scenario, order, changes or (), planner=planner_spec, plan=plan, seed=seed)
    terminal.output_report(report, out, json, tables=() if order else ("causes",))


@app.command("ask")
@add_model_options
def ask_question(
    scenario: options.Scenario,
    question: Annotated[str, Argument(metavar="QUESTION", help='Such as "what if acme is down for three weeks?"')],
    replications: options.Replications = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    out: options.OptionalOutputDirectory = None,
    json: options.Json = False,
    *,
    llm: ModelOptions,
) -> None:
    """Answer a what-if question. A model turns it into a `compare` command, which is then run. Needs OPENAI_API_KEY."""
    with terminal.show_progress("asking the model"):
        changes, planners = supplylab.ask(loaded := supplylab.load(scenario), question, llm.models)
    flags = [("--set", change) for change in changes] + [("--planner", name) for name in planners]
    flags += [(flag, str(value)) for flag, value in (("--replications", replications), ("--seed", seed)) if value]
    command = terminal.format_command("supplylab", "compare", scenario, *(part for flag in flags for part in flag))
    terminal.print_lines("Your question, as the model read it:", f"  {command}", "", to_stderr=json)
    _run_comparison([loaded], changes, out, json, planners=planners, replications=replications, seed=seed, jobs=jobs)
