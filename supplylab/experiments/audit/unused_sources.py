"""Supply sources that a what-if adds, and that no reorder rule orders from."""

from supplylab.scenarios.resolution import ResolvedScenario
from supplylab.scenarios.routing_steps import build_pull_rules
from supplylab.scenarios.tables import Offer, Routing, Supply

SourceKey = tuple[str, tuple[str, ...]]  # "offer", "routing" or "lane", and the ids that identify the source


def find_unused_sources(base: ResolvedScenario, case: ResolvedScenario) -> list[SourceKey]:
    """Return the sources that are in `case` but not in `base`, and that no rule of `case` uses."""
    existing = set(_list_sources(base))
    if not (added := [source for source in _list_sources(case) if source not in existing]):
        return []
    rules = (*case.scenario.rules, *build_pull_rules(case.catalog))
    used = {_get_source_key(case.catalog.find_supply(rule)) for rule in rules}
    return [source for source in added if source not in used]


def _list_sources(resolved: ResolvedScenario) -> list[SourceKey]:
    """List the distinct sources. Lanes to customers are omitted, because fulfillment selects them without a rule."""
    lanes = [lane for lane in resolved.scenario.lanes if lane.destination in resolved.catalog.sites]
    supplies: list[Supply] = [*resolved.scenario.offers, *resolved.scenario.routings, *lanes]
    return list(dict.fromkeys(map(_get_source_key, supplies)))


def _get_source_key(supply: Supply) -> SourceKey:
    if isinstance(supply, Offer):
        return "offer", (supply.item, supply.supplier, supply.site)
    if isinstance(supply, Routing):
        return "routing", (supply.item, supply.line)
    return "lane", (supply.mode, supply.origin, supply.destination)
