"""Parse the labels of weeks and months in exports."""

import calendar
import re
from datetime import date, timedelta
from typing import Any

_WEEK = re.compile(r"(?:(\d{4})[-/ ]*)?(?:w|wk|cw|kw|week)[-. ]*(\d\d?)(?:[-/., ]+(\d{4}|\d\d))?", re.IGNORECASE)
_NUMERIC_PERIOD = re.compile(r"(\d{4})[-/.]?m?(\d\d)|(\d\d?)[-/.](\d{4})", re.IGNORECASE)
_NAMED_MONTH = re.compile(r"([a-z]{3})([a-z]*)\.?[-/ ']*(\d{4}|\d\d)?", re.IGNORECASE)
_MONTHS = "january february march april may june july august september october november december"


def parse_period(label: Any, unit: str, earliest: date | None) -> tuple[date, int] | None:
    """Return the first day and the length in days of the period that `label` names, or None if it names none.

    `label` is a date or a name, and `unit` is `week` (ISO weeks) or `month`. A name without a year is the first
    such period that starts on or after `earliest`.
    """
    if isinstance(label, date):
        first_day: date | None = label if unit == "week" else label.replace(day=1)
    else:
        name = _parse_period_name(str(label).removesuffix(".0"), unit)
        first_day = _resolve_first_day(*name, unit, earliest) if name else None
    if first_day is None:
        return None
    return first_day, 7 if unit == "week" else calendar.monthrange(first_day.year, first_day.month)[1]


def find_series_start(labels: list[Any], unit: str, start: date) -> date:
    """Return the `earliest` for which consecutive `labels` without years are the first series to reach `start`."""
    for years_back in (2, 1, 0):
        day = earliest = start - timedelta(365 * years_back)
        for label in labels:
            if period := parse_period(label, unit, day):
                day = period[0] + timedelta(period[1])
        if day > start:
            break
    return earliest


def _parse_period_name(text: str, unit: str) -> tuple[int, int] | None:
    """Return the year (0 if `text` has none) and the number of the week or month."""
    if match := _NUMERIC_PERIOD.fullmatch(text.removeprefix("M ") if unit == "month" else text):
        return int(match[1] or match[4]), int(match[2] or match[3])
    if unit == "week" and (match := _WEEK.fullmatch(text)):
        return int(match[1] or match[3] or 0), int(match[2])
    if unit == "month" and (match := _NAMED_MONTH.fullmatch(text)):
        for number, month in enumerate(_MONTHS.split(), 1):
            if month.startswith((match[1] + match[2]).lower()):
                return int(match[3] or 0), number
    return None


def _resolve_first_day(year: int, number: int, unit: str, earliest: date | None) -> date | None:
    if year:
        return _get_first_day(year % 100 + 2000, number, unit)
    if earliest is None:
        return None
    first_days = (_get_first_day(earliest.year + offset, number, unit) for offset in range(7))
    return next((day for day in first_days if day and day >= earliest), None)


def _get_first_day(year: int, number: int, unit: str) -> date | None:
    try:
        return date.fromisocalendar(year, number, 1) if unit == "week" else date(year, number, 1)
    except ValueError:
        return None
