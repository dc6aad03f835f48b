"""The commands that list, start, import, fit and check scenarios."""

from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

import supplylab
from supplylab.errors import InputError
from supplylab.interfaces import options, terminal

app = typer.Typer()

_MAX_WEEKS = 26
DateOrder = Annotated[str | None, typer.Option(metavar="ORDER", help="day_first or month_first, for 03/04/2027.")]
Decimal = Annotated[str | None, typer.Option(metavar="MARK", help="point or comma, for 1.250.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="For CSV files, such as windows-1250.")]


@app.command("check")
def check_scenario(scenario: options.Scenario, json: options.Json = False) -> None:
    """Validate a scenario. Print a summary, every assumed default, and what is infeasible."""
    audit = supplylab.check(scenario)
    if json:
        terminal.print_json(asdict(audit) | {"weeks": [week._asdict() for week in audit.weeks]})
        return
    terminal.print_lines(*audit.summary)
    if len(audit.weeks) > 1:
        terminal.print_lines("")
        rows = [[first, *(f"{units:,.0f}" for units in due)] for first, *due in audit.weeks[:_MAX_WEEKS]]
        terminal.print_table(["Week from day", "Due from orders", "From demand", "Forecast"], rows)
        if omitted := audit.weeks[_MAX_WEEKS:]:
            terminal.print_lines(f"and {len(omitted):,} more, which --json lists")
    terminal.print_list("Rows omitted or adjusted", audit.treated)
    terminal.print_list("Assumed", audit.assumed)
    terminal.print_list("Infeasible", audit.infeasible)
    terminal.print_list("Warnings", audit.warnings)
    if not audit.infeasible:
        terminal.print_lines("", "Every ordered item has a supply path to its customer.")


@app.command("list")
def list_scenarios() -> None:
    """Show the scenarios that come with supplylab."""
    from supplylab.scenarios.loading import list_bundled, read_description

    rows = [[name, read_description(path)] for name, path in list_bundled().items()]
    terminal.print_table(["Scenario", "Description"], rows, text_columns=2)


@app.command("new")
def create_scenario(
    file: Annotated[Path, typer.Argument(help="The .yaml or .xlsx file to write.")] = Path("scenario.yaml"),
    source: Annotated[str | None, typer.Option("--from", metavar="SCENARIO", help="Copy this scenario.")] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Write a directory of CSV files.")] = False,
) -> None:
    """Write a starter scenario, with notes on its columns."""
    from supplylab.scenarios.starter import write_starter

    path = write_starter(file.with_suffix("" if csv else file.suffix or ".yaml"), source)
    print(f"Wrote {path}. Edit it, then: supplylab check {path}")


@app.command("import")
def import_exports(
    files: Annotated[list[Path], typer.Argument(exists=True, help="CSV files, workbooks or their directories.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The scenario to write.")] = Path("company.yaml"),
    start: Annotated[str | None, typer.Option(metavar="DATE", help="The day of the exports. Default: today.")] = None,
    days: Annotated[int, typer.Option(min=1, metavar="N", help="Days to simulate.")] = 91,
    date_order: DateOrder = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Draft a scenario that reads your ERP exports as they are."""
    from supplylab.scenarios.importing.draft import draft_scenario

    settings = {"start": start or date.today(), "days": days, "date_order": date_order, "decimal": decimal}
    draft = draft_scenario(files, out, settings | {"encoding": encoding})
    terminal.print_lines(*draft.mapped)
    terminal.print_list("Not mapped", draft.unmapped)
    terminal.print_list("Still to fill in", draft.required_inputs)
    terminal.print_lines("", f"Wrote {out}. Next: supplylab check {out}")


@app.command("fit")
def fit_history(
    orders: Annotated[Path | None, typer.Option(metavar="FILE", help="Past orders, for demand.")] = None,
    receipts: Annotated[Path | None, typer.Option(metavar="FILE", help="Past receipts, for lead times.")] = None,
    forecasts: Annotated[Path | None, typer.Option(metavar="FILE", help="Past forecasts, for bias and error.")] = None,
    out: options.OutputDirectory = Path("fitted"),
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME=HEADER", help="A header that is not recognised. May be repeated.")
    ] = None,
    date_order: DateOrder = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Estimate demand, lead times and forecast error from history."""
    from supplylab.reports import fit

    if invalid := [text for text in column or () if "=" not in text]:
        raise InputError(f'--column {invalid[0]}: write it as "NAME=HEADER", such as "item=Material No"')
    headers = {name.strip().lower(): header for name, _, header in (text.partition("=") for text in column or ())}
    files = {"orders": orders, "receipts": receipts, "forecasts": forecasts}
    locale = {"date_order": date_order, "decimal": decimal, "encoding": encoding}
    report = fit.fit_history({kind: path for kind, path in files.items() if path}, out, headers, locale)
    terminal.print_lines(*report.notes, "", *report.summary)


@app.command("schema")
def print_schema() -> None:
    """Print the JSON Schema of scenario files. Editors use it to complete them."""
    from supplylab.scenarios.json_schema import build_json_schema

    terminal.print_json(build_json_schema())
