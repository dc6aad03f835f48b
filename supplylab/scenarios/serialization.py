"""Serialize data as YAML, JSON and CSV."""

import codecs
import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import yaml

YAML_SUFFIXES = (".yaml", ".yml")
DOCUMENT_SUFFIXES = (*YAML_SUFFIXES, ".json")
MAX_CELL_LENGTH = 32_767  # Excel's limit, in UTF-16 code units

_PLAIN_SCALAR = re.compile(r"(?!(null|true|false|yes|no|on|off)$)[a-z][\w./-]*( [\w./-]+)*", re.I | re.A)
_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


def has_json_suffix(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def truncate_cell(text: str, marker: str = "") -> str:
    """Return `text` if a workbook cell can hold it, otherwise its longest prefix that fits with `marker` appended."""
    if len(text) <= MAX_CELL_LENGTH // 2 or len(encoded := text.encode("utf-16-le")) <= 2 * MAX_CELL_LENGTH:
        return text
    return encoded[: 2 * (MAX_CELL_LENGTH - len(marker))].decode("utf-16-le", "ignore") + marker


def to_json(data: Any) -> str:
    return json.dumps(data, indent=1) + "\n"


def to_yaml(data: Any) -> str:
    """Return `data` as YAML, with each collection of scalars on one line."""
    return yaml.dump(
        data, Dumper=yaml.CSafeDumper, sort_keys=False, default_flow_style=None, allow_unicode=True, width=1000
    )


def to_yaml_line(value: Any) -> str:
    """Return `value` as one line of YAML. This is many times faster than `to_yaml`, which matters for long plans."""
    if isinstance(value, dict):
        return "{" + ", ".join([f"{to_yaml_line(name)}: {to_yaml_line(part)}" for name, part in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(to_yaml_line, value)) + "]"
    if isinstance(value, str):
        return value if _PLAIN_SCALAR.fullmatch(value) else _quote_scalar(value)
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value)


@lru_cache(maxsize=4096)
def _quote_scalar(text: str) -> str:
    return yaml.dump([text], Dumper=yaml.CSafeDumper, default_style='"', allow_unicode=True, width=-1)[2:-1]


def to_csv(columns: Sequence[str], rows: Iterable[Collection[Any]]) -> bytes:
    """Return `rows` under the header `columns` as CSV.

    Text that a spreadsheet would evaluate as a formula gets a leading apostrophe, which the reader removes.
    """
    data = io.BytesIO()
    text = io.TextIOWrapper(data, "utf-8", newline="")
    writer = csv.writer(text)
    writer.writerow(columns)
    remaining = iter(rows)
    while batch := list(islice(remaining, 10_000)):  # a journal has millions of rows, and few distinct strings
        cells = set(chain.from_iterable(batch))
        if escaped := {c: f"'{c}" for c in cells if isinstance(c, str) and c.startswith(_FORMULA_PREFIXES)}:
            batch = [[escaped.get(cell, cell) for cell in row] for row in batch]
        writer.writerows(batch)
    text.flush()
    # Excel needs the byte-order mark to read anything but ASCII as UTF-8.
    return data.getvalue() if data.getvalue().isascii() else codecs.BOM_UTF8 + data.getvalue()
