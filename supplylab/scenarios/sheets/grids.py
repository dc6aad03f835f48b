"""Read the raw cells of CSV files and workbooks."""

import csv
import io
import re
import zipfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from supplylab.scenarios.documents import guard_read, read_text_file
from supplylab.scenarios.limits import MAX_CELLS, MAX_ROWS, MAX_TABLE_BYTES

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
TEXT_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_SEPARATORS = ",;\t|"


@dataclass(frozen=True, eq=False)
class Grid:
    """The unparsed cells of a CSV file or worksheet.

    `rows[0]` is spreadsheet row 1. `separator` is the CSV delimiter, and is empty for a worksheet.
    """

    path: Path
    name: str
    rows: list[list[Any]]
    separator: str = ""

    @property
    def is_empty(self) -> bool:
        return not any(map(any, self.rows))

    def __str__(self) -> str:
        return str(self.path) if self.separator else f"{self.path}, sheet {self.name}"


def get_column_letter(index: int) -> str:
    """Return the spreadsheet name of the column at the zero-based `index`: A, B, ... Z, AA."""
    return (get_column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def read_grids(path: Path, encoding: str | None = None) -> list[Grid]:
    """Return one grid for a CSV file, or one for each sheet of a workbook.

    Raises `InputError` if `path` is unreadable, malformed or over a size limit. `encoding` applies to CSV files.
    """
    with guard_read(path, MAX_TABLE_BYTES):
        return _read_workbook(path) if path.suffix.lower() in WORKBOOK_SUFFIXES else [_read_csv(path, encoding)]


def _check_size(row_count: int, cell_count: int) -> None:
    if row_count > MAX_ROWS + 100:  # allowance for title and header rows
        raise ValueError(f"the limit is {MAX_ROWS:,} rows")
    if cell_count > MAX_CELLS:
        raise ValueError(f"the limit is {MAX_CELLS:,} cells in a table; delete unused rows and columns")


def _check_csv_size(path: Path) -> None:
    """Check the row and cell counts of a CSV file without loading it into memory."""
    row_count = cell_count = 0
    with path.open("rb") as file:
        for block in iter(partial(file.read, 1 << 20), b""):
            row_count += block.count(b"\n")
            cell_count += max(map(block.count, _SEPARATORS.encode()))
            _check_size(row_count, cell_count)


def _read_csv(path: Path, encoding: str | None) -> Grid:
    from clevercsv import Detector  # slow to import

    _check_csv_size(path)
    text = read_text_file(path, encoding)
    dialect = Detector().detect(text[:8000], delimiters=list(_SEPARATORS))
    separator = (dialect and dialect.delimiter) or ","
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    try:
        rows.extend(reader)
    except csv.Error:
        raise ValueError(f"row {len(rows) + 1} has a quotation mark that is not closed within its cell") from None
    return Grid(path, path.stem, rows, separator)


def _read_workbook(path: Path) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError

    try:
        with path.open("rb") as file:
            if zipfile.is_zipfile(file):
                _check_workbook_size(zipfile.ZipFile(file))
        with CalamineWorkbook.from_path(path) as workbook:
            grids = []
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                _check_size(sheet.total_height, sheet.total_height * sheet.total_width)
                rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                grids.append(Grid(path, name, [[c.value if type(c) is CellError else c for c in row] for row in rows]))
            return grids
    except PasswordError:
        raise ValueError("it is password-protected; save a copy without the password") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(f"it is damaged, or is not a workbook ({error}); open it and save it again") from None


def _check_workbook_size(archive: zipfile.ZipFile) -> None:
    """Check the declared sizes: Calamine allocates a sheet's whole range, and aborts the process if that fails."""
    if sum(member.file_size for member in archive.infolist()) > MAX_TABLE_BYTES:
        raise ValueError(f"it unpacks to more than the limit, {MAX_TABLE_BYTES // 1_000_000} MB")
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.open(name) as member:
                dimension = re.search(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"', member.read(4096))
            if dimension:
                width = sum((code - 64) * 26**power for power, code in enumerate(reversed(dimension[1])))
                _check_size(int(dimension[2]), int(dimension[2]) * width)
