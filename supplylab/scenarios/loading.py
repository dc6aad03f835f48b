"""Load a scenario from a bundled name, a path or a value, resolving `extends`, and save one."""

from collections.abc import Mapping
from itertools import takewhile
from os import PathLike
from pathlib import Path
from typing import Any

from supplylab.errors import InputError
from supplylab.scenarios.backups import write_with_backup
from supplylab.scenarios.definition import ROWS, Settings
from supplylab.scenarios.documents import read_document
from supplylab.scenarios.inheritance import merge_scenario_data
from supplylab.scenarios.limits import MAX_EXTENDS_DEPTH
from supplylab.scenarios.problems import format_unknown
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.serialization import DOCUMENT_SUFFIXES, to_json, to_yaml
from supplylab.scenarios.sheets.grids import TEXT_TABLE_SUFFIXES, WORKBOOK_SUFFIXES
from supplylab.scenarios.sheets.reader import TableReader
from supplylab.scenarios.sheets.sheet import ImportNote
from supplylab.scenarios.sheets.writer import write_csv_directory, write_workbook
from supplylab.scenarios.validation.rows import normalize_keys, to_raw_rows, validate_scenario
from supplylab.utils.gc_control import pause_gc

ScenarioSource = str | PathLike[str] | Mapping[str, Any] | Scenario

LIBRARY_DIRECTORY = Path(__file__).with_name("library")


def list_bundled() -> dict[str, Path]:
    """Return the paths of the bundled scenarios by name."""
    return {path.stem: path for path in sorted(LIBRARY_DIRECTORY.glob("*.yaml"), key=lambda path: path.stem)}


def read_description(path: Path) -> str:
    """Return the comment at the top of the scenario file `path`, as one line."""
    lines = takewhile(lambda line: line.startswith("#"), path.read_text(encoding="utf-8").splitlines())
    return " ".join(line.lstrip("# ") for line in lines)


def load(source: ScenarioSource) -> Scenario:
    """Load and validate `source`: a bundled name, a YAML or JSON file, a workbook, a CSV directory, or a dict.

    Raises `InputError` if it cannot be read, and its subclass `ScenarioError` if its content is invalid.
    """
    return load_with_notes(source)[0]


def load_with_notes(source: ScenarioSource) -> tuple[Scenario, list[ImportNote]]:
    """Return what `load` does, and notes on the rows of `source` that were skipped or changed."""
    if isinstance(source, Scenario):
        return source, []
    notes: list[ImportNote] = []
    with pause_gc():
        data, file = _read_raw_data(source, Path(), (), notes)
        return Scenario.model_construct(**validate_scenario(data, file)), list(dict.fromkeys(notes))


def save(scenario: Scenario, path: str | PathLike[str]) -> Path:
    """Write `scenario` to `path` as a workbook (.xlsx), a CSV directory (no suffix), JSON or YAML.

    An existing file with other content is kept as a backup, with `-yours` added to its name. Returns the path written,
    and raises `InputError` for any other suffix.
    """
    fields = scenario.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    ordered = {name: fields[name] for name in (*Settings.model_fields, *ROWS) if name in fields}
    data = {"format": scenario.format} | ordered
    path = Path(path)
    if (suffix := path.suffix.lower()) in DOCUMENT_SUFFIXES:
        return write_with_backup(path, to_json(data) if suffix == ".json" else to_yaml(data))
    if suffix not in (".xlsx", ""):
        raise InputError(f"{path}: a scenario's suffix must be .xlsx, .yaml or .json, or none for a CSV directory")
    return (write_workbook if suffix else write_csv_directory)(data, path)


def _resolve_path(name: str | PathLike[str], directory: Path) -> Path:
    path = directory / name
    if path.is_file():
        if path.suffix.lower() in TEXT_TABLE_SUFFIXES[:2]:
            raise InputError(f"{path}: is one table; give its directory, or convert it with `supplylab import`")
        return path
    # An output directory may have the name of a bundled scenario.
    if str(name) in list_bundled() and not (path / "settings.csv").exists():
        return list_bundled()[str(name)]
    if path.is_dir():
        return path
    if path.suffix or len(Path(name).parts) > 1:
        raise InputError(f"{path}: there is no such file")
    local_names = [file.name for pattern in ("*.yaml", "*.xlsx") for file in directory.glob(pattern)]
    raise InputError(format_unknown("scenario", str(name), [*list_bundled(), *local_names]))


def _read_raw_data(
    source: ScenarioSource, directory: Path, visited: tuple[Path, ...], notes: list[ImportNote]
) -> tuple[dict[str, Any], str | None]:
    """Return the raw data of `source`, merged with its bases, and its file name. `visited` holds what extends it."""
    if isinstance(source, Scenario):
        source = {name: getattr(source, name) for name in source.model_fields_set}
    if isinstance(source, Mapping):
        data, file = normalize_keys(source), None
        reader = TableReader(directory, file, notes)
    else:
        path = _resolve_path(source, directory)
        if path.resolve() in visited or len(visited) >= MAX_EXTENDS_DEPTH:
            files = " extends ".join(ancestor.name for ancestor in (*visited, path))
            raise InputError(f"`extends` must have no cycle and at most {MAX_EXTENDS_DEPTH} levels: {files}")
        file = str(path)
        directory = path if path.is_dir() else path.parent
        visited = (*visited, path.resolve())
        reader = TableReader(directory, file, notes)
        is_tabular = path.is_dir() or path.suffix.lower() in WORKBOOK_SUFFIXES
        data = reader.open_tables(path) if is_tabular else normalize_keys(read_document(path))
        data = {"name": path.resolve().stem} | data
    base = data.pop("extends", None)
    if not (isinstance(base, str | PathLike | None) or (file is None and isinstance(base, Mapping | Scenario))):
        raise InputError(f"{file or 'scenario'}: `extends` must name one file or bundled scenario")
    inherited = {} if base is None else _read_raw_data(base, directory, visited, notes)[0]
    data = reader.read_tables(data, inherited)
    data |= {table: to_raw_rows(data[table], file) for table in ROWS if table in data}
    return data if base is None else merge_scenario_data(inherited, data), file
