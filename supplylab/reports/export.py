"""Write results as files. User text is never interpreted, and no file that a user made or changed is lost."""

import hashlib
import io
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from supplylab.reports.formatting import format_count, format_list
from supplylab.scenarios.backups import choose_backup_paths, describe_backups
from supplylab.scenarios.documents import is_input_file
from supplylab.scenarios.serialization import truncate_cell
from supplylab.scenarios.sheets.reader import reject_scenario_directory
from supplylab.utils.atomic_write import guard_write, write_all_atomically

MAX_SHEET_ROWS = 50_000
_TRUNCATION_MARKER = " [truncated: the CSV files and scores.json have the full text]"
_MANIFEST_NAME = ".supplylab.json"  # the hashes of the files that supplylab wrote in a directory


def build_workbook(lines: Sequence[str], sheets: Mapping[str, Sequence[Mapping[str, object]]]) -> bytes:
    """Return an XLSX file with a sheet of `lines`, then `sheets` of records. Text never becomes a formula or link."""
    from xlsxwriter import Workbook  # slow to load

    data = io.BytesIO()
    with Workbook(data, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # so that the same results give the same file
        answer = _add_text_sheet(workbook, "answer")
        answer.set_column(0, 0, 120, workbook.add_format({"text_wrap": True, "valign": "top"}))
        truncated = [name for name, records in sheets.items() if len(records) > MAX_SHEET_ROWS]
        notes = [f"The sheet {name} has the first {MAX_SHEET_ROWS:,} rows. Its CSV file has all." for name in truncated]
        answer.write_column(0, 0, [*lines, *notes])
        for name, records in sheets.items():
            sheet = _add_text_sheet(workbook, name)
            sheet.write_row(0, 0, list(records[0]), workbook.add_format({"bold": True}))
            for row, record in enumerate(records[:MAX_SHEET_ROWS], 1):
                sheet.write_row(row, 0, list(record.values()))
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(records[0]) - 1, 20)
    return data.getvalue()


def _add_text_sheet(workbook: Any, name: str) -> Any:
    sheet = workbook.add_worksheet(name)
    sheet.add_write_handler(str, _write_text_cell)
    return sheet


def _write_text_cell(sheet: Any, row: int, column: int, text: str, cell_format: Any = None) -> Any:
    """XlsxWriter's own handler takes `{=...}` for a formula, and abandons a row at a cell that is too long."""
    return sheet.write_string(row, column, truncate_cell(text, _TRUNCATION_MARKER), cell_format)


def write_directory(directory: Path, files: Mapping[str, str | bytes], stale_patterns: Sequence[str] = ()) -> list[str]:
    """Write all of `files` to `directory` or none, and return messages that say what was done.

    Unchanged files of an earlier result are removed if they are in a written subdirectory or match `stale_patterns`.
    A file that this process read as an input counts as the user's: it is never removed, and has a backup if replaced.
    """
    new = {directory / name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
    parts = dict.fromkeys(map(_get_top_level_name, files))
    with guard_write(directory):
        reject_scenario_directory(directory)
        earlier = _read_manifest(directory)
        owned = {path for path, digest in earlier.items() if _hash_file(path) == digest and not is_input_file(path)}
        backup_paths = choose_backup_paths({path: data for path, data in new.items() if path not in owned})
        # A chart, table or journal of an earlier result would be mistaken for part of this one.
        patterns = [*stale_patterns, *(f"{part}*" for part in parts if part.endswith("/"))]
        stale = {path for pattern in patterns for path in directory.glob(pattern) if path in owned and path not in new}
        hashes = earlier | {path: _hash_bytes(data) for path, data in new.items()}
        listing = {path.relative_to(directory).as_posix(): digest for path, digest in hashes.items()}
        manifest = json.dumps({"format": 1, "files": listing})
        write_all_atomically({**new, directory / _MANIFEST_NAME: manifest}, backup_paths)
    for path in stale:
        with suppress(OSError):  # one that Excel has locked is named among those that remain
            path.unlink()
    return [
        *describe_backups(backup_paths),
        *_describe_earlier_files(directory, [path for path in earlier if path not in new]),
        f"Wrote {', '.join(parts)} in {directory}.",
    ]


def _get_top_level_name(name: str) -> str:
    """Return the first component of the relative path `name`, with a slash if it is a directory."""
    return name.split("/")[0] + "/" if "/" in name else name


def _describe_earlier_files(directory: Path, earlier: Sequence[Path]) -> list[str]:
    """Describe the `earlier` files that this result did not replace."""
    clauses = []
    for verb, exists in ("removed", False), ("left", True):
        paths = (path.relative_to(directory).as_posix() for path in earlier if path.exists() == exists)
        parts = Counter(map(_get_top_level_name, paths))
        names = [f"{format_count(number, 'file')} in {part}" if "/" in part else part for part, number in parts.items()]
        if names:
            clauses.append(f"{verb} {format_list(names)}" + (", which this result does not include" if exists else ""))
    return [f"Of an earlier result in {directory}: {'; '.join(clauses)}."] if clauses else []


def _read_manifest(directory: Path) -> dict[Path, str]:
    """Return the files that supplylab wrote and that still exist, with their hashes at the time of writing."""
    written: dict[Path, str] = {}
    with suppress(OSError, ValueError, KeyError, TypeError):
        listing = dict(json.loads((directory / _MANIFEST_NAME).read_bytes())["files"])
        written = {directory / name: digest for name, digest in listing.items()}
    return {path: digest for path, digest in written.items() if path.is_relative_to(directory) and path.is_file()}


def _hash_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
