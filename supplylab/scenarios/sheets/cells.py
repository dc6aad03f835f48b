"""Parse single cells. A locale-dependent cell has two candidate values, between which `sheet.Column` chooses."""

import math
import re
import unicodedata
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel

from supplylab.scenarios.columns import AcceptsDate, get_column_markers
from supplylab.scenarios.dates import ParseCandidates, parse_date_candidates, to_date
from supplylab.scenarios.distributions import Distribution

CellKind = Literal["text", "number", "day", "flag"]

_FLAG_VALUES = dict.fromkeys(("x", "wahr", "ja", "vrai", "oui"), "true")
_FLAG_VALUES |= dict.fromkeys(("falsch", "nein", "faux", "non"), "false")
_ESCAPED_TEXT = re.compile(r"""'(?=[-=+@\t\r0])(.*)|="(.*)\"""", re.DOTALL)  # stops conversion by Excel
_CURRENCY = re.compile(r"\b(?:USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|SEK|NOK|DKK|PLN|INR|BRL|MXN|kr)\b|\b(?:US|[ACR])(?=\$)")
_EXCEL_EPOCH = date(1899, 12, 30)
_EXCEL_DATES = range(36_526, 73_051)  # the years 2000 to 2099


@cache
def get_column_kinds(model: type[BaseModel]) -> dict[str, CellKind]:
    """Return the kind of cell that each field of `model` accepts."""

    def infer_kind(markers: list[Any]) -> CellKind:
        if any(getattr(marker, "__origin__", None) is tuple for marker in markers):
            return "text"  # a list, which the column's validator parses
        if AcceptsDate in markers:
            return "day"
        if bool in markers:
            return "flag"
        return "number" if any(type_ in markers for type_ in (int, float, Distribution)) else "text"

    return {column: infer_kind(markers) for column, markers in get_column_markers(model).items()}


def format_cell(cell: Any) -> str:
    """Return the text that a spreadsheet displays for `cell`: the number 417 is `417`, not `417.0`."""
    if isinstance(cell, str):
        text = cell.strip()
        if text[:1] in "'=" and (escaped := _ESCAPED_TEXT.fullmatch(text)):
            text = escaped[1] or escaped[2]
        return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")
    if isinstance(cell, float):
        return f"{cell:.15g}" if cell % 1 or not math.isfinite(cell) else str(int(cell))
    if isinstance(cell, date):
        return to_date(cell).isoformat()
    return "" if cell is None else str(cell)


def parse_cell(cell: Any, kind: CellKind) -> ParseCandidates:
    """Return the values of `cell` under two conventions: decimal point and comma, or month first and day first.

    A candidate is None where its convention does not apply, and both are None for a blank cell. A cell that
    fits neither convention is returned as text, so that the validator of its column reports the error.
    """
    if kind == "text":
        return (format_cell(cell) or None,) * 2
    if isinstance(cell, float | bool):
        return cell, cell
    if kind == "day" and isinstance(cell, date):
        return (to_date(cell),) * 2
    if not (text := format_cell(cell)):
        return None, None
    if kind == "number":
        candidates = _parse_number(text)
    elif kind == "day":
        candidates = (float(text),) * 2 if re.fullmatch(r"[-+]?\d{1,7}(\.\d*)?", text) else parse_date_candidates(text)
    else:
        candidates = (_FLAG_VALUES.get(text.lower(), text),) * 2
    return (text, text) if candidates == (None, None) else candidates


def _parse_number(text: str) -> ParseCandidates:
    if text.isascii() and text.isdigit():
        return float(text), float(text)
    from babel.numbers import NumberFormatError, parse_decimal  # slow to import

    text = unicodedata.normalize("NFKC", text)
    stripped = "".join(char for char in _CURRENCY.sub("", text) if unicodedata.category(char) != "Sc").strip()
    stripped = re.sub(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))", "", stripped).replace("\u2212", "-")
    if not (match := re.fullmatch(r"([-+(]?)\s*([\d.,]+(?:[eE][-+]?\d+)?)\s*(%?)\s*([-)]?)", stripped)):
        return None, None
    prefix, digits, percent, suffix = match.groups()
    if (sign := prefix + suffix) not in ("", "+", "-", "()"):
        return None, None
    scale = (-1 if sign in ("-", "()") else 1) / (100 if percent else 1)
    candidates: list[float | None] = [None, None]
    for index, locale in enumerate(("en_US", "de_DE")):
        with suppress(NumberFormatError, ArithmeticError):
            candidates[index] = float(f"{float(parse_decimal(digits, locale, strict=True)) * scale:.15g}")
    return candidates[0], candidates[1]


def decode_serial_date(value: Any, start: date | None) -> Any:
    """Convert `value` to a date if it is an Excel serial date and the scenario has a `start` date.

    As a day number, such a value would be a century or more after `start`. Other values are returned unchanged.
    """
    if start and isinstance(value, float) and math.isfinite(value) and int(value) in _EXCEL_DATES:
        return _EXCEL_EPOCH + timedelta(int(value))
    return value
