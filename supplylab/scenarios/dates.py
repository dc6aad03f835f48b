"""Date parsing, with detection of ambiguous day and month order."""

import re
from datetime import date, datetime
from functools import lru_cache
from typing import Any

ParseCandidates = tuple[Any, Any]  # the value of a text under each of two conventions; None where it is invalid
_TIME_OF_DAY = re.compile(r"(?:T|,?\s+)\d{1,2}:\d\d.*")


def parse_date_candidates(text: str) -> ParseCandidates:
    """Return `text` parsed month first and parsed day first. A time of day is ignored."""
    return _parse_candidates(_TIME_OF_DAY.sub("", text.strip()))


@lru_cache(maxsize=16384)
def _parse_candidates(text: str) -> ParseCandidates:
    from dateutil import parser  # slow to import, and only scenarios with dates need it

    numbers = re.fullmatch(r"(\d\d?)([-./]) ?(\d\d?)\2 ?(?:\d\d|\d{4})", text)
    try:
        # Two different defaults expose a missing year, month or day.
        month_first, day_first = (
            parser.parse(text, default=default, dayfirst=swap and numbers is not None, ignoretz=True).date()
            for default, swap in ((datetime(2000, 1, 1), False), (datetime(2004, 3, 3), True))
        )
    except ValueError, OverflowError:
        return None, None
    if numbers is None:
        return (month_first, day_first) if month_first == day_first else (None, None)
    is_month_first = month_first.month == int(numbers[1]) and month_first.day == int(numbers[3])
    is_day_first = day_first.day == int(numbers[1]) and day_first.month == int(numbers[3])
    return month_first if is_month_first else None, day_first if is_day_first else None


def infer_date_order(text: str) -> str | None:
    """Return `day_first` if `text` separates its numbers with dots, otherwise None."""
    return "day_first" if "." in text.strip()[:3] else None


def to_date(value: Any, order: str | None = None) -> date:
    """Convert `value` to a date. Raises `ValueError` if it is invalid, or is ambiguous and `order` is None."""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    month_first, day_first = parse_date_candidates(str(value))
    order = order or infer_date_order(str(value))
    if not (month_first or day_first):
        raise ValueError("is neither a day number nor a date such as 2027-03-01")
    if month_first and day_first and month_first != day_first and order is None:
        raise ValueError(
            "can be read as more than one date; write it year first, such as 2027-03-01, "
            "or give the setting `date_order` as day_first or month_first"
        )
    result: date = (day_first or month_first) if order == "day_first" else (month_first or day_first)
    return result
