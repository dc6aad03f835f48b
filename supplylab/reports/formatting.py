"""Format numbers, days and lists for people."""

from collections.abc import Iterable
from dataclasses import astuple
from datetime import timedelta
from typing import Literal, NamedTuple

from supplylab.scenarios import Scenario
from supplylab.utils.intervals import Estimate


class NumberFormat(NamedTuple):
    """The `unit` of a value, and whether it is a difference, which is `signed`. A `day` is a day's number."""

    unit: Literal["text", "day", "units", "money", "share", "days"]
    signed: bool = False

    @property
    def difference(self) -> NumberFormat:
        """The format of a difference between two such values."""
        return self._replace(signed=True)


TEXT, DAY, DAYS = NumberFormat("text"), NumberFormat("day"), NumberFormat("days")
UNITS, MONEY, PERCENT = NumberFormat("units"), NumberFormat("money"), NumberFormat("share")
SCORE_FORMATS = {"fill_rate": PERCENT, "otif": PERCENT, "delivered": PERCENT, "lateness": DAYS, "cost": MONEY}
SCORE_NAMES = {
    "fill_rate": "Fill rate",
    "otif": "On time in full",
    "delivered": "Delivered",
    "lateness": "Lateness (days a unit)",
    "cost": "Cost",
}


def format_money(value: float, reference: float | None = None) -> str:
    """Show cents only for small amounts, as judged by `value`, or by the amount `reference` if given."""
    if reference is None:
        return format_money(value, value).removesuffix(".00")
    decimals = 2 if abs(reference) < 20_000 else 0
    return f"{round(value, decimals) + 0:,.{decimals}f}"


def format_percent(value: float) -> str:
    """Format a fraction, without rounding it to 0% or 100%."""
    return f"{value if value in (0, 1) else min(max(value, 0.001), 0.999):.1%}"


def format_number(kind: NumberFormat, value: float, reference: float | None = None) -> str:
    """Format `value`, with decimals to suit `reference` (default: itself). A difference in percent is in points."""
    size = abs(value if reference is None else reference)
    if kind == PERCENT:
        return format_percent(value)
    if kind == MONEY:
        return format_money(value, reference)
    if kind.unit == "share":
        value *= 100
        decimals = 2 if 0 < size < 0.001 else 1
    elif kind.unit == "days" or size < (100 if kind.unit == "money" else 1):
        decimals = 2
    else:
        decimals = 1 if size < 10 else 0
    text = f"{round(value, decimals) + 0:{'+' if kind.signed and value else ''},.{decimals}f}"
    return text if kind.unit in ("days", "share") else text.removesuffix("." + "0" * decimals)


def format_metric(kind: NumberFormat, value: Estimate | float, unit: str = "", *, signed: bool = True) -> str:
    """Format a number, or a mean with its interval. A difference whose interval includes 0 is marked not significant.

    `unit` follows the mean. With `signed=False`, a positive difference has no plus sign.
    """
    if not isinstance(value, Estimate):
        value = Estimate(value, value, value)
    size = None if value.low == value.high else max(abs(value.low), abs(value.high))
    mean, low, high = (format_number(kind, end, size).removeprefix("" if signed else "+") for end in astuple(value))
    mean = f"{mean} {'points' if kind == PERCENT.difference else unit}".strip()
    remark = ", not significant" if kind.signed and value.is_zero_included and size is not None else ""
    return mean + remark if low == high else f"{mean} ({low} to {high}{remark})"


def format_score(name: str, value: float) -> str:
    return format_number(SCORE_FORMATS[name], value)


def format_estimate(name: str, score: Estimate | None) -> str:
    return "nothing due" if score is None else format_metric(SCORE_FORMATS[name], score)


def format_currency(scenario: Scenario, value: float) -> str:
    """Format `value` for a sentence: rounded from 100 up, and followed by the currency of `scenario`."""
    return f"{format_money(round(value) if abs(value) >= 100 else value)} {scenario.currency or ''}".strip()


def format_day_phrase(scenario: Scenario, day: int) -> str:
    """Format `day` for a sentence: `day 3`, or `4 Mar (day 3)` if `scenario` has a start date."""
    return f"{scenario.start + timedelta(day):%d %b} (day {day})".lstrip("0") if scenario.start else f"day {day}"


def format_day(scenario: Scenario, day: int) -> str:
    """Format `day` for a table: `3`, or `3 (Thu 04 Mar)` if `scenario` has a start date."""
    return f"{day} ({scenario.start + timedelta(day):%a %d %b})" if scenario.start else str(day)


def format_count(number: int, noun: str) -> str:
    """Return `number` with `noun` in the singular or the regular plural."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def format_list(names: Iterable[str], max_count: int = 6) -> str:
    """Return `a, b and c`. With more than `max_count` names, the last part counts the rest."""
    shown = list(names)
    if len(shown) > max_count:
        shown[max_count - 1 :] = [f"{len(shown) - max_count + 1:,} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]] if len(shown) > 1 else shown)
