"""The reorder rules that are due for review. A rule is queued only when its position falls to its trigger."""

from heapq import heappush

from supplylab.sim.engine.entities import StockPoint


class ReviewQueue:
    """A heap of rule ranks, which `Replenishment` consumes."""

    def __init__(self) -> None:
        self.due_ranks: list[int] = []

    def schedule_review(self, point: StockPoint) -> None:
        """Queue each rule of `point` that is not queued yet."""
        for rule in point.rules:
            if not rule.is_scheduled:
                rule.is_scheduled = True
                heappush(self.due_ranks, rule.rank)

    def adjust_position(self, point: StockPoint, quantity: int) -> None:
        """Add `quantity` microunits to the inventory position of `point`. Callers on the hot path inline this."""
        point.position += quantity
        if point.position <= point.trigger:
            self.schedule_review(point)
