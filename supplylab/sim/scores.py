"""The scores of one replication, and their means and confidence intervals over several replications."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from supplylab.sim.ledger import Entry, Ledger, ServiceFailure
from supplylab.sim.stock_history import StockHistory
from supplylab.utils.intervals import Estimate, estimate_difference, estimate_mean

FRACTION_SCORES = ("fill_rate", "otif", "delivered")
SCORES = (*FRACTION_SCORES, "lateness", "cost")
CASH_KINDS = ("purchase", "ordering", "production", "setup", "overtime", "transport", "holding")


@dataclass(frozen=True)
class Outcome:
    """The scores and records of one replication. The four service scores are None if nothing was due.

    `entries` and `stock_history` together form the journal, and are empty if none was kept. A run's result drops
    `service_failures`, so that its memory does not grow with the replications.
    """

    fill_rate: float | None
    otif: float | None
    delivered: float | None
    lateness: float | None
    cost: float
    costs: dict[str, float]
    cash_spent: float
    closing_stock: float
    failed_steps: int
    service_failures: Sequence[ServiceFailure]
    entries: Sequence[Entry]
    stock_history: StockHistory
    opening_stock: float

    @cached_property
    def journal(self) -> Sequence[Entry]:
        """Every transaction, and each day's closing stock and backlog."""
        return list(self.stock_history.iter_journal(self.entries))

    @property
    def metrics(self) -> dict[str, Any]:
        """The scores, costs, cash spent, closing stock value and failed step count, by name."""
        return {name: getattr(self, name) for name in (*SCORES, "costs", "cash_spent", "closing_stock", "failed_steps")}

    @property
    def penalties(self) -> float:
        """The lateness cost plus the shortage cost."""
        return _round_money(self.costs["lateness"] + self.costs["shortage"])


def build_outcome(
    ledger: Ledger, stock_history: StockHistory, opening_stock: float, closing_stock: float, failed_steps: int
) -> Outcome:
    """Compute the scores from `ledger`. `opening_stock` and `closing_stock` are values at standard cost."""
    costs = {kind: _round_money(cost) for kind, cost in ledger.costs.items()}
    failures, due, orders = ledger.service_failures, ledger.units_due, ledger.orders_due
    return Outcome(
        fill_rate=(due - sum(failure.quantity for failure in failures)) / due if due else None,
        otif=(orders - len({failure.order for failure in failures})) / orders if due else None,
        delivered=(due - sum(failure.quantity for failure in failures if failure.is_lost)) / due if due else None,
        lateness=sum(failure.quantity * failure.days_late for failure in failures) / due if due else None,
        cost=_round_money(sum(ledger.costs.values())),
        costs=costs,
        cash_spent=_round_money(sum(costs[kind] for kind in CASH_KINDS)),
        closing_stock=_round_money(closing_stock),
        failed_steps=failed_steps,
        service_failures=failures,
        entries=ledger.entries,
        stock_history=stock_history,
        opening_stock=_round_money(opening_stock),
    )


def _round_money(amount: float) -> float:
    return round(amount, 6) + 0.0  # adding 0.0 turns -0.0 into 0.0


def estimate_score_change(score: str, before: Sequence[object], after: Sequence[object]) -> Estimate | None:
    """Return the paired difference `after` - `before` in `score`, over the replications where both have a value."""
    values = ((getattr(old, score), getattr(new, score)) for old, new in zip(before, after, strict=True))
    pairs = [pair for pair in values if None not in pair]
    return estimate_difference(*zip(*pairs, strict=True)) if pairs else None


def compute_tail_mean(values: Iterable[float | None], *, is_higher_worse: bool) -> float | None:
    """Return the mean of the worst 10% of `values`, rounded up to a whole count, or None if all are None."""
    ranked = sorted((value for value in values if value is not None), reverse=is_higher_worse)
    return fmean(ranked[: math.ceil(len(ranked) / 10)]) if ranked else None


def estimate_score(score: str, outcomes: Sequence[object]) -> Estimate | None:
    """Return the mean and confidence interval of `score` over the `outcomes` that have a value, or None."""
    values = [value for outcome in outcomes if (value := getattr(outcome, score)) is not None]
    lowest, highest = -math.inf if score == "cost" else 0, 1 if score in FRACTION_SCORES else math.inf
    return estimate_mean(values, lowest, highest) if values else None


def summarize_scores(outcomes: Sequence[Outcome]) -> dict[str, Estimate | None]:
    """Return `estimate_score` for each of `SCORES`."""
    return {score: estimate_score(score, outcomes) for score in SCORES}
