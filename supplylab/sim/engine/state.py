"""The counters of a run that all engine components share."""

from supplylab.scenarios.scenario import Scenario


class RunState:
    """The current day and the other counters of one replication."""

    __slots__ = ("day", "end", "has_stock_moved", "last_number", "scored_days", "scored_days_remaining")

    def __init__(self, scenario: Scenario) -> None:
        self.day, self.end = scenario.today, scenario.simulation_end  # `end` is exclusive
        self.scored_days = range(scenario.warmup, scenario.days)
        self.scored_days_remaining = float(scenario.days - max(self.day, scenario.warmup))  # including today
        self.has_stock_moved = False  # set by a receipt with lead time 0, which may unblock queued work
        tables = scenario.inbound, scenario.runs, scenario.transfers, scenario.shipments, scenario.reservations
        self.last_number = max([scenario.last_number, *(row.number or 0 for table in tables for row in table)])

    def allocate_number(self) -> int:
        """Return the next unused number for a purchase, work order, transfer, booking or reservation."""
        self.last_number += 1
        return self.last_number
