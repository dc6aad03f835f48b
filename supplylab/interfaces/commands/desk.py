"""The order desk's commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from supplylab.errors import InconclusiveError, InputError
from supplylab.interfaces import options, terminal
from supplylab.interfaces.commands import gate
from supplylab.interfaces.model_options import ModelOptions, add_server_options
from supplylab.utils.atomic_write import write_atomically

if TYPE_CHECKING:
    from supplylab.agent.models import Models

app = typer.Typer(no_args_is_help=True, help="Turn a policy into a routine, serve customers by it, and test it.")
CALLS_PER_CHAT, TOKENS_PER_CHAT = 20, 100_000  # default limits, multiplied by the number of chats

RoutineFile = Annotated[Path | None, Option(metavar="FILE", help="The routine to follow. Default: the example.")]
CasesFile = Annotated[Path | None, Option(metavar="FILE", help="The cases. Default: the example's.")]
Repeats = Annotated[int, Option(min=1, max=100, metavar="N", help="Chats for each case.")]
ModelCustomer = Annotated[bool, Option("--model-customer", help="Have the worker model act as the customer too.")]


@app.command("new")
def copy_example(directory: Annotated[Path, Argument(metavar="DIR", help="The output directory.")]) -> None:
    """Copy the example's policy, routine, cases and scenario, to edit."""
    from supplylab.agent.desk.files import EXAMPLE_DIRECTORY

    files = sorted(EXAMPLE_DIRECTORY.iterdir())
    if existing := [path for file in files if (path := directory / file.name).exists()]:
        raise InputError(f"{existing[0]} already exists; choose another directory")
    for file in files:
        write_atomically(directory / file.name, file.read_bytes())
    print(f"Wrote {', '.join(file.name for file in files)} in {directory}.")


@app.command("compile")
@add_server_options
def compile_policy(
    policy: Annotated[Path, Argument(metavar="POLICY.md", help="Each paragraph or list item is a clause.")],
    out: Annotated[Path | None, options.build_file_option("Default: routine.yaml beside it.")] = None,
    force: Annotated[bool, Option("--force", help="Replace that file if it exists, and keep a backup.")] = False,
    *,
    llm: ModelOptions,
) -> None:
    """Have the planner model write a routine from a policy."""
    from supplylab.agent.core.usage_meter import Usage
    from supplylab.agent.desk.files import format_routine, read_policy
    from supplylab.reports import desk
    from supplylab.reports.desk.evaluation import describe_usage
    from supplylab.reports.formatting import format_count
    from supplylab.scenarios.backups import write_with_backup

    clauses = read_policy(policy)
    path = out or policy.with_name("routine.yaml")
    planner = llm.models.planner
    if path.exists() and path.samefile(policy):
        raise InputError(f"--out {path} is the policy; choose another file")
    if path.exists() and not force:
        raise InputError(f"{path} already exists, and may hold edits; choose another with --out, or add --force")
    options.validate_writable(path)
    routine = desk.compile_policy(clauses, llm.models)
    print(routine)  # first, so that it is not lost if it cannot be saved
    origin = f"Written by {planner.name} from {policy.name}. Read it before use."
    path = write_with_backup(path, format_routine(routine, origin))
    print(f"\nWrote {path}, which covers {format_count(len(clauses.clauses), 'clause')}.")
    print(describe_usage(Usage.sum_all(planner.usage_log)))


@app.command("check")
def check_routine(
    routine: Annotated[Path, Argument(metavar="ROUTINE", help="A routine's file.")],
    policy: Annotated[Path, Argument(metavar="POLICY.md", help="The policy that it must cover.")],
) -> None:
    """Check an edited routine as `compile` does, and print it as the worker model reads it."""
    from supplylab.agent.desk.files import read_policy, read_routine

    print(read_routine(routine, read_policy(policy)))
    print("\nEvery tool exists, every clause is covered, and every branch ends.")


@app.command("chat")
@add_server_options
def start_chat(
    scenario: Annotated[
        str | None, Argument(metavar="SCENARIO", help="Its customers need a `passcode`. Default: the example's.")
    ] = None,
    routine: RoutineFile = None,
    day: Annotated[str | None, Option("--day", metavar="DAY", help="A number or a date. Default: the first.")] = None,
    credit_ceiling: Annotated[
        float | None, Option(metavar="MONEY", help="The maximum credit for an order. Default: 500.")
    ] = None,
    seed: options.Seed = 0,
    *,
    llm: ModelOptions,
) -> None:
    """Chat with the worker model as a customer. An empty line ends the chat."""
    from supplylab.agent.desk import files, tools
    from supplylab.interfaces.desk_chat import run_chat
    from supplylab.scenarios import load
    from supplylab.scenarios.validation.rows import parse_day

    example = files.Suite.read() if scenario is None else None
    loaded = load(example.scenario if example else str(scenario))
    default_day = example.day if example else loaded.today
    today = default_day if day is None else parse_day(day, loaded, "--day")
    desk = tools.open_desk(loaded, today, tools.CREDIT_CEILING if credit_ceiling is None else credit_ceiling, seed)
    run_chat(desk, files.read_routine(routine), llm.models.worker)


@app.command("eval")
@add_server_options
def evaluate_routine(
    routine: RoutineFile = None,
    cases: CasesFile = None,
    case_set: Annotated[str | None, Option("--set", metavar="NAME", help="Only training, validation or final.")] = None,
    repeats: Repeats = 1,
    model_customer: ModelCustomer = False,
    stand_in: Annotated[
        str | None, Option(metavar="NAME", help="Serve with no model: reference, idle, hand-over or grant-all.")
    ] = None,
    baseline: Annotated[Path | None, Option(metavar="FILE", dir_okay=False, help="Exit with 1 if it is worse.")] = None,
    update: Annotated[bool, Option("--update", help="Write the baseline from this run.")] = False,
    tolerance: gate.Tolerances = None,
    strict: gate.Strict = False,
    junit: gate.Junit = None,
    markdown: gate.Markdown = None,
    out: options.OptionalOutputDirectory = None,
    json: options.Json = False,
    *,
    llm: ModelOptions,
) -> None:
    """Run the cases, and report how many pass. Exit with 3 if any could not be scored."""
    from supplylab.agent.desk.files import Suite, read_routine
    from supplylab.experiments.gate.desk_gate import run_desk_gate
    from supplylab.reports import desk
    from supplylab.reports.gate import GateReport

    if not baseline and (update or tolerance or strict or junit or markdown):
        raise InputError("--update, --tolerance, --strict, --junit and --markdown need --baseline")
    if routine and stand_in:
        raise InputError("a stand-in follows no routine; give either --routine or --stand-in")
    options.validate_writable(baseline if update else None)
    suite = Suite.read(cases).select_set(case_set)
    desk_spec, name = stand_in or read_routine(routine), str(routine) if routine else None

    def evaluate_suite() -> desk.DeskReport:
        models = _create_chat_models(llm, len(suite.cases) * repeats)
        with terminal.show_progress("chats") as progress:
            settings: dict[str, Any] = {"repeats": repeats, "model_customer": model_customer, "progress": progress}
            report = desk.evaluate(suite, desk_spec, models, routine_name=name, **settings)
        if not baseline or report.evaluation.errors:
            terminal.output_report(report, out, json, tables=("sets", "failures"))
        elif out:  # before the gate, so that the chats are not lost if the baseline cannot be written
            terminal.print_lines(*report.save(out), to_stderr=True)
        return report

    if baseline:
        report, result = run_desk_gate(suite, evaluate_suite, baseline, update, gate.parse_tolerances(tolerance))
    else:
        report, result = evaluate_suite(), None
    if result:
        verdicts = GateReport.from_data(result, notes=[f"{report.title}.", *report.answer, *report.method_notes])
        data = report.to_dict() | {"gate": verdicts.to_dict()} if json else None
        gate.report_verdicts(verdicts, junit, markdown, strict, data)
    if report.evaluation.errors:
        raise typer.Exit(gate.EXIT_NOT_JUDGED)


@app.command("improve")
@add_server_options
def improve_routine(
    routine: RoutineFile = None,
    policy: Annotated[Path | None, Option(metavar="FILE", help="The policy. Default: the example.")] = None,
    cases: CasesFile = None,
    rounds: Annotated[int, Option(min=1, max=20, metavar="N", help="The maximum number of revisions.")] = 3,
    repeats: Repeats = 1,
    model_customer: ModelCustomer = False,
    out: options.OutputDirectory = Path("desk-improved"),
    json: options.Json = False,
    *,
    llm: ModelOptions,
) -> None:
    """Have the planner model revise a routine from its failed training cases. Every version is saved."""
    from supplylab.agent.desk.files import Suite, read_policy, read_routine
    from supplylab.reports import desk
    from supplylab.reports.export import write_directory

    if cases and not policy:
        raise InputError("give the --policy that these cases test, or the routine would be revised to the example's")
    if (out / "versions").exists():
        raise InputError(f"{out} holds the versions of an earlier run; choose another directory with --out")
    if (out / "routine.yaml").exists():
        raise InputError(f"{out / 'routine.yaml'} already exists, and may hold edits; choose another --out directory")
    suite = Suite.read(cases)
    try:
        with terminal.show_progress("chats") as progress:
            report = desk.improve(
                suite,
                read_policy(policy),
                read_routine(routine),
                _create_chat_models(llm, len(suite.cases) * repeats * (rounds + 1)),
                rounds=rounds,
                repeats=repeats,
                model_customer=model_customer,
                progress=progress,
                on_version=lambda partial: write_directory(out, partial.build_routine_files()),
            )
    except InconclusiveError as error:
        saved = f"\nThe versions so far are in {out}." if (out / "versions").exists() else ""
        raise InconclusiveError(f"{error}{saved}") from None
    terminal.output_report(report, out, json)


def _create_chat_models(llm: ModelOptions, chat_count: int) -> Models:
    """Create models whose call and token limits scale with `chat_count`. The cost limit does not scale."""
    return llm.create_models(max_calls=CALLS_PER_CHAT * chat_count, default_max_tokens=TOKENS_PER_CHAT * chat_count)
