"""The `import` command: draft a scenario whose mappings read a company's exports unchanged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from supplylab.errors import InputError
from supplylab.scenarios.definition import ROWS
from supplylab.scenarios.importing.ambiguities import find_ambiguities
from supplylab.scenarios.importing.detection import Export, detect_export
from supplylab.scenarios.importing.mapping_builder import MappingBuilder
from supplylab.scenarios.loading import load_with_notes
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.serialization import YAML_SUFFIXES, to_yaml
from supplylab.scenarios.sheets.grids import TEXT_TABLE_SUFFIXES, WORKBOOK_SUFFIXES, read_grids
from supplylab.scenarios.starter import check_path_unused
from supplylab.utils.atomic_write import write_atomically

_SETTINGS_REMINDER = "Check `start`, which must be the day of the exports, `days` and `holding_rate`."


@dataclass(frozen=True)
class ScenarioDraft:
    """Messages on the exports that were mapped, the columns and files that were not, and the inputs still missing."""

    mapped: list[str]
    unmapped: list[str]
    required_inputs: list[str]


def draft_scenario(paths: Sequence[Path], output_path: Path, settings: dict[str, Any]) -> ScenarioDraft:
    """Write a scenario with `settings` and mappings for the files or directories in `paths` to `output_path`.

    Raises `InputError` if `output_path` exists or is not a YAML path, or if no export is recognized.
    """
    check_path_unused(output_path)
    if output_path.suffix.lower() not in YAML_SUFFIXES:
        raise InputError(f"{output_path}: a draft is written in YAML; name it {output_path.with_suffix('.yaml').name}")
    settings = Scenario(format=1, holding_rate=0.25, **settings).model_dump(mode="json", exclude_unset=True)
    settings = {"format": settings["format"]} | settings
    files = [file for path in paths for file in (_list_export_files(path) if path.is_dir() else [path])]
    grids = [grid for file in files for grid in read_grids(file, settings.get("encoding")) if grid.rows]
    exports = [detect_export(grid) for grid in grids]
    detected = [export for export in exports if export.tables]
    builder = MappingBuilder(detected, output_path.parent)
    unmapped = list(filter(None, map(_describe_unmapped, exports)))
    if not detected:
        details = "".join(f"\n  {line}" for line in unmapped)
        raise InputError(
            f"no export was recognised; write a mapping manually, as docs/reference/input-files.md shows{details}"
        )
    sections = ["".join(f"{name}: {value}\n" for name, value in settings.items())]
    sections += [to_yaml({table: builder.tables[table]}) for table in ROWS if builder.tables.get(table)]
    write_atomically(output_path, "\n".join(sections))
    required_inputs = [_SETTINGS_REMINDER, *builder.required_inputs, *_find_missing_tables(builder)]
    required_inputs += [*find_ambiguities(detected), *_find_load_problems(output_path)]
    draft = ScenarioDraft(builder.mapped, unmapped, list(dict.fromkeys(required_inputs)))
    write_atomically(output_path, "\n".join([_format_comment(draft), *sections]))
    return draft


def _format_comment(draft: ScenarioDraft) -> str:
    lines = ["Not mapped:", *(f"- {line}" for line in draft.unmapped)] if draft.unmapped else []
    lines += ["Still to fill in:", *(f"- {line}" for line in draft.required_inputs)]
    return "".join(f"# {' '.join(line.split())}\n" for line in lines)


def _list_export_files(directory: Path) -> list[Path]:
    files = (file for file in directory.iterdir() if file.suffix.lower() in (*TEXT_TABLE_SUFFIXES, *WORKBOOK_SUFFIXES))
    return sorted(file for file in files if not file.name.startswith((".", "~")))


def _describe_unmapped(export: Export) -> str | None:
    grid, headers = export.sheet.grid, ", ".join(export.unused_headers)
    if export.tables:
        return f"{grid}: {headers}" if headers else None
    hint = " Is it history, for `fit`?" if export.headers.keys() & {"date", "placed", "received"} else ""
    return f"{grid}: the whole table, with {headers}.{hint}"


def _find_missing_tables(builder: MappingBuilder) -> Iterator[str]:
    if "offers" not in builder.detected_tables:
        yield "`offers`: check lead times and prices, and add items that have no open purchase."
    if "demand" not in builder.detected_tables:
        yield "`demand`: only the open orders are simulated. Add a forecast, or `fit` one from history."
    if builder.tables.get("routings") and "bom" not in builder.detected_tables:
        yield "`bom`: items are made without components."


def _find_load_problems(path: Path) -> list[str]:
    """Load the draft at `path`, and return the notes that need user input, or else the load errors."""
    try:
        return [note.text for note in load_with_notes(path)[1] if note.needs_input]
    except InputError as error:
        return [line.strip() for line in str(error).splitlines()]
