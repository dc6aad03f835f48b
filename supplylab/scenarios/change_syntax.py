"""What-if changes as typed data, and their one-line text syntax."""

import re
from typing import Literal

from supplylab.errors import InputError
from supplylab.scenarios.tables import Record
from supplylab.scenarios.validation.rows import normalize_key

Action = Literal["set", "multiply", "increase", "decrease", "add", "remove"]
OPERATORS: dict[str, Action] = {"=": "set", "*=": "multiply", "+=": "increase", "-=": "decrease"}
EXAMPLES = (
    "offers[supplier=acme].lead_time=30",
    "demand.daily*=1.2",
    "add events[acme, closed, start=20, days=21]",
    "remove offers[acme]",
)

_QUOTED = r"'(?:[^']|'')*'"
_ROWS = rf"(?P<table>\w+)\s*(?:\[(?P<cells>(?:{_QUOTED}|[^\]])*+)\])?"
_ROW_CHANGE = re.compile(rf"(?P<action>add|remove)\s+{_ROWS}", re.IGNORECASE)
_COLUMN_CHANGE = re.compile(rf"(?:{_ROWS}\.)?(?P<column>\w[\w -]*?)\s*(?P<sign>[*+-]?=)(?P<value>.*)", re.DOTALL)
_CELL = re.compile(rf"\s*(?:(?P<column>\w[\w -]*)=\s*)?(?P<value>{_QUOTED}|(?:\([^)]*\)|[^,])+)\s*(?:,|$)")


class Cell(Record):
    """A column and its value."""

    column: str | None
    """Null for an id in any key column."""
    value: str

    def __str__(self) -> str:
        is_plain = re.fullmatch(r"\w(?:[\w ./-]*\w)?(?:\([\d.,: ]*\))?", self.value)
        value = self.value if is_plain else "'" + self.value.replace("'", "''") + "'"
        return f"{self.column}={value}" if self.column else value


class Change(Record):
    """One change to a scenario."""

    action: Action
    """`add` and `remove` act on whole rows, and the others on one column."""
    table: str | None
    """Null to change a setting, such as `days`."""
    cells: tuple[Cell, ...]
    """For `add`, the new row. Otherwise what a row must match; empty for every row."""
    column: str | None
    """The column or setting to change. Null for `add` and `remove`."""
    value: str | None
    """The new value, the factor or the amount. Null for `add` and `remove`."""

    def __str__(self) -> str:
        rows = f"{self.table or ''}[{', '.join(map(str, self.cells))}]".removesuffix("[]")
        if self.action in ("add", "remove"):
            return f"{self.action} {rows}"
        sign = next(sign for sign, action in OPERATORS.items() if action == self.action)
        target = f"{rows}.{self.column}" if rows else self.column
        return f"{target}{sign}{self.value or ''}"


def parse_change(text: str) -> Change:
    """Parse `text`, written like one of `EXAMPLES`. Raises `InputError` for any other syntax."""
    match = _ROW_CHANGE.fullmatch(text.strip()) or _COLUMN_CHANGE.fullmatch(text.strip())
    if not match:
        raise InputError("\n  ".join([f"the change {text!r} cannot be read; write it like one of these:", *EXAMPLES]))
    parts = match.groupdict()
    cells = _CELL.finditer((parts["cells"] or "").strip())
    return Change(
        action=OPERATORS[parts["sign"]] if "sign" in parts else "add" if parts["action"].lower() == "add" else "remove",
        table=_normalize_name(parts["table"]),
        cells=tuple(Cell(column=_normalize_name(cell["column"]), value=_strip_quotes(cell["value"])) for cell in cells),
        column=_normalize_name(parts.get("column")),
        value=_strip_quotes(parts["value"]) if "value" in parts else None,
    )


def split_whatif_name(text: str) -> tuple[str | None, str]:
    """Split `text` such as `outage: add events[...]` into the what-if's name (None if absent) and the change."""
    match = re.fullmatch(r"([^\[=:]+):(.+)", text, re.DOTALL)
    return (match[1].strip(), match[2].strip()) if match else (None, text)


def _normalize_name(text: str | None) -> str | None:
    return text and normalize_key(text)


def _strip_quotes(text: str) -> str:
    text = text.strip()
    return text[1:-1].replace("''", "'") if re.fullmatch(_QUOTED, text) else text
