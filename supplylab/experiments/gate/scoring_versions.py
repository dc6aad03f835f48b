"""Distinguish a change of the scoring rules from a regression, for baselines of scoring version 1."""

from collections.abc import Iterator, Sequence

from supplylab.errors import InputError
from supplylab.experiments.gate.baseline import Baseline, Sample
from supplylab.scenarios import Scenario
from supplylab.scenarios.tables import Demand, Order


def check_scoring_version(name: str, scenario: Scenario, baseline: Baseline, samples: Sequence[Sample]) -> None:
    """Raise `InputError` if `samples` differ from an older `baseline`, and a changed rule applies to `scenario`."""
    if baseline.has_current_scoring or _collect_scores(baseline.samples) == _collect_scores(samples):
        return
    if rules := list(_iter_changed_rules(scenario)):
        raise InputError(
            f"the baseline of {name} was written by release 0.3.0 or earlier, and its scores differ under rules that "
            f"have changed since: {'; '.join(rules)}. The scores are not comparable; write a new one with --update"
        )


def _collect_scores(samples: Sequence[Sample]) -> set[tuple[float | None, ...]]:
    return {
        (index, row.fill_rate, row.otif, row.cost, row.lateness)
        for sample in samples
        for index, row in enumerate(sample.replications)
    }


def _iter_changed_rules(scenario: Scenario) -> Iterator[str]:
    if scenario.is_ongoing:
        yield "an ongoing scenario is now planned and simulated past the last day"
    if any(order.due_day >= scenario.days for order in scenario.orders):
        yield "orders due after the last day are now planned for"
    if any(row.safety_stock for row in scenario.stock):
        yield "planners now hold `stock.safety_stock`"
    if _has_assumed_penalty(scenario):
        yield "the defaults of `late_cost` and `shortage_cost` have changed"


def _has_assumed_penalty(scenario: Scenario) -> bool:
    """Return whether an order or a demand row gets a penalty from none of itself, its customer and its item."""
    items = {item.id: item for item in scenario.items}
    customers = {customer.id: customer for customer in scenario.customers}
    rows: list[Order | Demand] = [*scenario.orders, *scenario.demand, *scenario.forecast_demand]
    return any(
        all(getattr(source, column, None) is None for source in (row, customers[row.customer], items[row.item]))
        for row in rows
        for column in ("late_cost", "shortage_cost")
    )
