"""Table files for the tests of `sheets` and `importing`."""

import xlsxwriter

from supplylab.scenarios.loading import load_with_notes
from tests.builders import build_scenario

DEFAULT_CONSTANTS = {"customer": "ann", "item": "bike"}


def load_export(directory, table, text, **mapping):
    """Write the CSV `text` into `directory`, and return the rows of `table` that `mapping` yields, and the notes."""
    (file := directory / "export.csv").write_text(text)
    data = build_scenario(days=99, start="2027-03-01", **{table: {"file": str(file)} | mapping})
    scenario, notes = load_with_notes(data)
    return getattr(scenario, table), "\n".join(note.text for note in notes)


def write_sheets(path, sheets):
    """Write a workbook to `path`. `sheets` maps each sheet name to its rows."""
    with xlsxwriter.Workbook(path) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
