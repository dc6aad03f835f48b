"""The arguments and options that commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from supplylab.utils.atomic_write import check_suffix, check_writable

_SCENARIO_HELP = "A YAML or JSON file, a workbook, a directory of CSV files, or a name from `supplylab list`."
_PLANNER_HELP = "auto (the default), optimizer, tuned, mrp, current, llm, or module:object."
_REPLICATIONS_HELP = "Simulation runs to average. Default: 1 if nothing is random, otherwise 5 to 100."


def validate_writable(path: Path | None) -> Path | None:
    """Return `path`, or raise `InputError` if it cannot be written, so that a long run does not fail at its end."""
    if path:
        check_writable(path)
    return path


def _validate_output_directory(directory: Path | None) -> Path | None:
    if directory:
        from supplylab.scenarios.sheets.reader import reject_scenario_directory  # imports pydantic

        reject_scenario_directory(directory)
    return validate_writable(directory)


def build_file_option(help: str, suffixes: Sequence[str] = (".yaml", ".yml")) -> Any:
    """Build an option for an output file, which must be writable and have one of `suffixes`."""

    def validate_path(path: Path | None) -> Path | None:
        if path:
            check_suffix(path, suffixes)
        return validate_writable(path)

    return Option(metavar="FILE", dir_okay=False, callback=validate_path, help=help)


def build_directory_option(help: str) -> Any:
    """Build an option for an output directory, which must be writable and must not hold a scenario."""
    return Option(metavar="DIR", file_okay=False, callback=_validate_output_directory, help=help)


Scenario = Annotated[str, Argument(metavar="SCENARIO", help=_SCENARIO_HELP)]
Scenarios = Annotated[list[str], Argument(metavar="SCENARIO", help=_SCENARIO_HELP)]
Planner = Annotated[str | None, Option(metavar="NAME", help=_PLANNER_HELP)]
PlanFile = Annotated[Path | None, Option(metavar="FILE", help="Simulate this saved plan instead of using a planner.")]
Replications = Annotated[int | None, Option(min=1, max=1_000_000, metavar="N", help=_REPLICATIONS_HELP)]
Seed = Annotated[int, Option(metavar="N", help="Random seed. The same seed gives the same random numbers.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Processes to use. Default: all cores, if it is faster.")]
OptionalOutputDirectory = Annotated[Path | None, build_directory_option("Write the results to this directory.")]
OutputDirectory = Annotated[Path, build_directory_option("Write the results to this directory.")]
Json = Annotated[bool, Option("--json", help="Print only one JSON object.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Run on the Dask scheduler at this address.")]


def parse_number(text: str) -> float:
    """Parse `text` such as `0.02` or `2%`. Raises `BadParameter` if it is not a number."""
    try:
        return float(text.strip().removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        raise BadParameter(f"{text!r} must be a number, such as 0.02 or 2%") from None
