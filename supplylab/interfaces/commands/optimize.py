"""The commands that measure how much a plan can improve: `bound` and `tune`."""

import typer

import supplylab
from supplylab.interfaces import options, terminal

app = typer.Typer()


@app.command("bound")
def compute_bound(
    scenario: options.Scenario,
    replications: options.Replications = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
) -> None:
    """Print a lower bound on the cost of any plan. It assumes perfect information on demand, lead times and events."""
    with terminal.show_progress("bounds") as progress:
        bound = supplylab.bound(
            scenario, replications=replications, seed=seed, jobs=jobs, cluster=cluster, progress=progress
        )
    if json:
        terminal.print_json(bound.to_dict())
    else:
        terminal.print_lines(*bound.answer)


@app.command("tune")
def tune_rules(
    scenario: options.Scenario,
    replications: options.Replications = None,
    seed: options.Seed = 0,
    out: options.OptionalOutputDirectory = None,
    json: options.Json = False,
) -> None:
    """Tune the reorder rules by simulation. They are printed with the service and cost before and after."""
    with terminal.show_progress("tuning") as progress:
        tuning = supplylab.tune(scenario, replications=replications, seed=seed, progress=progress)
    terminal.output_report(tuning, out, json, max_rows=None)
