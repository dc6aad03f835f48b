"""The argument types and checks that operations and queries share, and the `Refusal` that they raise."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import Field

from supplylab.errors import SupplylabError
from supplylab.scenarios.columns import Day, Id
from supplylab.scenarios.problems import format_unknown
from supplylab.sim.engine.entities import OrderLine
from supplylab.sim.order_history import OrderRecord, build_order_records
from supplylab.sim.world import World
from supplylab.utils.quantities import UNIT, format_units, to_microunits, to_units

Item = Annotated[Id, Field(description="Item id.")]
Order = Annotated[Id, Field(description="Order id.")]
DeadlineDay = Annotated[Day | None, Field(description="Refuse unless all can arrive by this day.")]
Mode = Annotated[Id | None, Field(description="The lane's mode. Default: the cheapest.")]
Overtime = Annotated[bool, Field(description="Whether a line may use overtime for it.")]
WorkNumber = Annotated[int, Field(description="The number that the work was given.")]


class Refusal(SupplylabError):
    """An operation was rejected, and changed nothing. The message gives the reason and a feasible alternative.

    `party` is the supplier, line or mode, and `site` the site, whose availability or capacity was insufficient.
    """

    def __init__(self, *args: object, party: str = "", site: str = "") -> None:
        super().__init__(*args)
        self.party, self.site = party, site


@contextmanager
def refuse_on_lookup_error() -> Iterator[None]:
    """Convert a `LookupError` from the catalog into a `Refusal` with the same message."""
    try:
        yield
    except LookupError as error:
        raise Refusal(str(error)) from None


def format_quantity(microunits: int, item: str = "") -> str:
    """Return `microunits` as a number of units, followed by `item` if it is given."""
    text = format_units(to_units(microunits))
    return f"{text} {item}" if item else text


class OperationBase:
    """The base of operations and queries, which validates their arguments against `world`."""

    def __init__(self, world: World) -> None:
        self._world = world

    def _check_ids(self, **ids: str | None) -> None:
        """Raise `Refusal` for an unknown id. Each keyword is a kind of id, such as `item`, and None is skipped."""
        for kind, name in ids.items():
            if name is not None and name not in self._world.catalog.ids_by_kind[kind]:
                raise Refusal(format_unknown(kind, name, self._world.catalog.ids_by_kind[kind]))

    def _convert_quantity(self, item: str, quantity: float) -> int:
        """Convert `quantity` from units to microunits. Raises `Refusal` if it is fractional and `item` is not."""
        if to_microunits(quantity) % UNIT and not self._world.items[item].fractional:
            raise Refusal(f"{item} comes in whole units: {int(quantity) + 1:,} would work")
        return to_microunits(quantity)

    def _find_open_lines(self, order: str, item: str | None) -> list[OrderLine]:
        """Return the open line of `order` for `item`, or all by rank if `item` is None. Raises `Refusal` if none."""
        lines = self._world.order_book.orders.get(order)
        if lines is None:
            raise Refusal(self._format_not_open_error(order))
        if item is not None and item not in lines:
            raise Refusal(f"{order} has no open line for {item}; it has {', '.join(sorted(lines))}")
        return [lines[item]] if item else sorted(lines.values(), key=lambda line: line.rank)

    def _format_not_open_error(self, order: str) -> str:
        """Explain why `order` is not open. A future order is reported as unknown, so that it is not revealed."""
        world = self._world
        if world.ledger.is_journaling and (record := build_order_records(world).get(order)):
            return f"{order} is no longer open: {_format_order_outcome(record)}"
        if any(row.id == order and row.placed_day < world.day for row in world.scenario.orders):
            return f"{order} is no longer open"
        return f"only an open order will do: {format_unknown('order', order, world.order_book.orders)}"


def _format_order_outcome(record: OrderRecord) -> str:
    parts = []
    for item, line in record.lines.items():
        deadline = f" by day {record.delivered_on[item]}" if item in record.delivered_on else ""
        quantities = {
            f"delivered{deadline}": line.delivered,
            "on the way": line.shipped - line.delivered,
            "lost": line.lost,
            "cancelled": line.cancelled,
        }
        parts += [f"{format_quantity(quantity, item)} {state}" for state, quantity in quantities.items() if quantity]
    return ", ".join(parts)
