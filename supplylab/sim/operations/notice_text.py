"""The text of a customer notice. Quantities and days come from the order records, never from the author's message."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from supplylab.sim.engine.entities import OrderLine
from supplylab.sim.operations.arguments import format_quantity

_QUANTITY_OR_DATE = re.compile(
    r"\S*\d\S*|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|half|dozens?|hundreds?|thousands?"
    r"|(?:twen|thir|four|for|fif|six|seven|eigh|nine)(?:ty|teen)|today|tonight|tomorrow|yesterday|days?|weeks?|months?"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july|august|september|october"
    r"|november|december|(?<=[a-z] )(?-i:May))\b",
    re.IGNORECASE,
)
_ALLOWED_PHRASES = re.compile(  # phrases whose number words are not an item quantity or a date
    r"\b(?:(?:one|two|three)(?: (?:single|separate|combined|complete|partial|more|final|express|standard|air|sea))*"
    r" (?:shipments?|deliver(?:y|ies)|consignments?|invoices?|go|moment|questions?)"
    r"|no[ -]one|one of our (?:team|staff|colleagues)|have a (?:good|nice|great|lovely) (?:day|week))\b",
    re.IGNORECASE,
)


class DeliveryPromise(NamedTuple):
    """A `quantity` (microunits) of an order `line`, its `state` as a phrase, and its expected `arrival` day, if any."""

    line: OrderLine
    quantity: int
    state: str
    arrival: int | None

    def __str__(self) -> str:
        day_text = "" if self.arrival is None else f" day {self.arrival}"
        return f"{format_quantity(self.quantity, self.line.terms.item)} {self.state}{day_text}"


def find_quantity_or_date(text: str, ids: Iterable[str]) -> str | None:
    """Return the first number or English word in `text` that may be a quantity or a date, ignoring `ids`."""
    for id in sorted(ids, key=len, reverse=True):
        if not id.isdigit():  # a numeric id could be mistaken for a quantity
            text = re.sub(rf"(?<!\w){re.escape(id)}(?!\w)", "it", text)
    match = _QUANTITY_OR_DATE.search(_ALLOWED_PHRASES.sub("it", text))
    return match[0] if match else None
