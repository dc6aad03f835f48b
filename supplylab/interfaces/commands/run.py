"""The commands that plan and simulate a scenario: `demo`, `run` and `plan`."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import supplylab
from supplylab.interfaces import options, terminal
from supplylab.interfaces.model_options import ModelOptions, add_model_options

if TYPE_CHECKING:
    from supplylab.experiments.run import RunSpec

app = typer.Typer()
DEMO_SCENARIO = "supplier-outage"
DEMO_PLANNERS = ("current", "optimizer")
DEMO_REPLICATIONS = 4
_PLAN_FILE_OPTION = options.build_file_option("The plan file. Default: a new plan.yaml.", (".yaml", ".yml", ".json"))


@app.command("demo")
def run_demo(
    out: options.OutputDirectory = Path("supplylab-demo"),
    agents: Annotated[bool, typer.Option("--agents", help="Run a scripted planner and worker instead.")] = False,
) -> None:
    """Simulate a supplier outage under two planners. Needs no API key and no network."""
    if agents:
        _run_agent_demo(out)
        return
    from supplylab.reports.charts.stock import plot_stock_and_backlog
    from supplylab.reports.charts.style import render_png
    from supplylab.reports.export import write_directory
    from supplylab.scenarios.loading import list_bundled, read_description

    terminal.print_paragraph(read_description(list_bundled()[DEMO_SCENARIO]) + "\n")
    scenario, results = supplylab.load(list_bundled()[DEMO_SCENARIO]), []
    for planner in DEMO_PLANNERS:
        with terminal.show_progress(planner) as progress:
            results.append(supplylab.run(scenario, planner, replications=DEMO_REPLICATIONS, progress=progress))
    terminal.print_results(results)
    terminal.print_lines("", *write_directory(out, {"stock.png": render_png(plot_stock_and_backlog(results))}))
    terminal.print_lines("Next: `supplylab list` shows more scenarios, and `supplylab new mine.yaml` starts your own.")


@app.command("run")
@add_model_options
def run_scenario(
    scenario: options.Scenario,
    planner: options.Planner = None,
    plan: options.PlanFile = None,
    replications: options.Replications = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    out: options.OptionalOutputDirectory = None,
    json: options.Json = False,
    samples: Annotated[int, typer.Option(min=1, metavar="N", help="Independent runs of a model or an agent.")] = 1,
    bound: Annotated[bool, typer.Option("--bound", help="Also show the cost above the lower bound.")] = False,
    *,
    llm: ModelOptions,
) -> None:
    """Plan a scenario, simulate the plan, and report service and cost."""
    from supplylab.experiments.run import prepare_run

    models = llm.models if llm.worker_model else None
    planner_spec = planner and llm.build_planner(planner)
    spec = prepare_run(scenario, planner_spec, plan=plan, seed=seed, journal=bool(out), models=models)
    if not (models or spec.name == "llm"):
        llm.reject_if_set()
    _run_and_print(spec, out, json, replications=replications, samples=samples, jobs=jobs, cluster=cluster, bound=bound)


def _run_and_print(spec: RunSpec, out: Path | None, json: bool = False, **arguments: Any) -> None:
    from supplylab.experiments.run import execute_run
    from supplylab.interfaces.trace_printer import TracePrinter, print_run
    from supplylab.reports.agent_run import build_result

    spec = replace(spec, trace_callback=TracePrinter())
    # An agent's trace replaces the progress bar.
    with nullcontext() if spec.is_agent and not json else terminal.show_progress("replications") as progress:
        result = build_result(execute_run(spec, progress=progress, **arguments))
    terminal.output_report(result, out, json, print_run)


def _run_agent_demo(out: Path) -> None:
    from supplylab.agent.core.scripted import ScriptedServer
    from supplylab.agent.planners.llm import demo
    from supplylab.experiments.run import prepare_run

    terminal.print_lines("The planner and the worker are scripted, and call no model. The simulator's checks are real.")
    with ScriptedServer(demo.script()) as server:
        spec = prepare_run(demo.SCENARIO, demo.build_demo_planner(server.url))
        terminal.print_lines("", f"Brief: {spec.scenario.brief}", "")
        _run_and_print(replace(spec, name="scripted"), out)
    terminal.print_lines(f"Next, with OPENAI_API_KEY set: supplylab run {demo.SCENARIO} --planner llm")


@app.command("plan")
@add_model_options
def create_plan(
    scenario: options.Scenario,
    planner: options.Planner = None,
    out: Annotated[Path | None, _PLAN_FILE_OPTION] = None,
    show_all: Annotated[bool, typer.Option("--all", help="Print every row of a long plan.")] = False,
    seed: options.Seed = 0,
    *,
    llm: ModelOptions,
) -> None:
    """Print what to buy, make and ship on each day. The plan is saved as a file that you can edit."""
    from supplylab.agent.plan_file import check_plan_destination, save_plan
    from supplylab.experiments.preview import preview_plan
    from supplylab.interfaces.plan_printer import print_preview
    from supplylab.reports.preview import Preview
    from supplylab.scenarios import load
    from supplylab.scenarios.backups import find_unused_path

    options.validate_writable(path := out or find_unused_path(Path("plan.yaml")))
    check_plan_destination(path, loaded_scenario := load(scenario))
    if isinstance(planner_spec := llm.build_planner(planner or "auto"), str):
        llm.reject_if_set()
    with terminal.show_progress("planning"):
        preview = Preview.from_data(preview_plan(loaded_scenario, planner_spec, seed=seed))
    print_preview(preview, show_all)
    path = save_plan(preview.plan, path)
    terminal.print_lines("", f"Saved as {path}. Simulate it with: supplylab run {scenario} --plan {path}")
    if preview.warning:  # repeated, because a long plan scrolls the first one off the screen
        terminal.print_lines("")
        terminal.print_paragraph(f"Warning: {preview.warning}")
