"""The operations that set and drop reorder rules."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, ValidationError

from supplylab.scenarios.columns import Days, Id, Positive, PositiveDays, SignedAmount
from supplylab.scenarios.problems import format_validation_error
from supplylab.scenarios.tables import Rule
from supplylab.sim.operations.arguments import Item, Mode, Overtime, Refusal, refuse_on_lookup_error
from supplylab.sim.operations.supply import Operations, Receipt


class RuleOperations(Operations):
    """The tools for reorder rules."""

    def set_rule(
        self,
        site: Annotated[Id, Field(description="The site to keep stocked.")],
        item: Item,
        source: Annotated[Id, Field(description="The supplier, line or site to ask.")],
        reorder_point: Annotated[SignedAmount | None, Field(description="Act at or below this position.")] = None,
        order_up_to: Annotated[SignedAmount | None, Field(description="Ask for enough to reach this position.")] = None,
        quantity: Annotated[Positive | None, Field(description="Or ask for lots of this size.")] = None,
        max_order: Annotated[Positive | None, Field(description="The most to ask for at a time.")] = None,
        review_days: Annotated[PositiveDays, Field(description="Act only on days divisible by this.")] = 1,
        mode: Mode = None,
        horizon: Annotated[Days | None, Field(description="Count only what is due within this many days.")] = None,
        overtime: Overtime = False,
    ) -> Receipt:
        """Add a standing reorder rule, or replace the one with this site, item and source. It acts from today."""
        try:
            rule = Rule(
                site=site,
                item=item,
                source=source,
                reorder_point=reorder_point,
                order_up_to=order_up_to,
                quantity=quantity,
                max_order=max_order,
                review_days=review_days,
                mode=mode,
                horizon=horizon,
                overtime=overtime,
            )
        except ValidationError as error:
            raise Refusal(format_validation_error(error.errors()[0], ())) from None
        self.check_rule(rule)
        replenishment = self._world.replenishment
        replenishment.replace_rules(add_rule(replenishment.rows, rule))
        self._world.ledger.add_entry("rule_set", site, item, party=source, note=rule.summary)
        return Receipt(f"{item} at {site} from {source}: {rule.summary}")

    def drop_rule(
        self,
        site: Annotated[Id, Field(description="The rule's site.")],
        item: Item,
        source: Annotated[Id | None, Field(description="The rule's source. Default: all.")] = None,
    ) -> Receipt:
        """End the reorder rules for an item at a site."""
        replenishment = self._world.replenishment
        kept = remove_rules(replenishment.rows, site, item, source)
        if len(kept) == len(replenishment.rows):
            raise Refusal(f"no such rule is in force for {item} at {site}; `get_rules` lists those that are")
        replenishment.replace_rules(kept)
        self._world.ledger.add_entry("rule_dropped", site, item, party=source or "")
        if others := ", ".join(row.source for row in kept if (row.site, row.item) == (site, item)):
            return Receipt(f"the rule for {item} at {site} from {source} has ended; it is still asked of {others}")
        return Receipt(f"the rule for {item} at {site} has ended")

    def check_rule(self, rule: Rule) -> None:
        """Raise `Refusal` if `rule` has an unknown id, an invalid quantity, or a source that cannot supply its item."""
        self._check_ids(item=rule.item, site=rule.site, mode=rule.mode)
        self._convert_quantity(rule.item, rule.quantity or 0)
        with refuse_on_lookup_error():
            self._world.catalog.find_supply(rule)


def add_rule(rows: Sequence[Rule], rule: Rule) -> list[Rule]:
    """Return `rows` with `rule` in place of a rule with the same site, item and source, or else appended.

    Of several such rules, the one with the same mode is replaced, or else the first.
    """
    matching = [row for row in rows if (row.site, row.item, row.source) == (rule.site, rule.item, rule.source)]
    if not matching:
        return [*rows, rule]
    replaced = min(matching, key=lambda row: row.mode != rule.mode)
    return [rule if row is replaced else row for row in rows]


def remove_rules(rows: Sequence[Rule], site: str, item: str, source: str | None = None) -> list[Rule]:
    """Return `rows` without the rules for `item` at `site` from `source`. Default: from any source."""
    return [row for row in rows if (row.site, row.item) != (site, item) or source not in (None, row.source)]
