"""Demand that no plan can serve, and items that no plan can make."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from supplylab.scenarios.catalog import SiteItem
from supplylab.scenarios.resolution import ResolvedScenario
from supplylab.utils.graph import find_reachable
from supplylab.utils.grouping import group_by


class InfeasibilityKind(Enum):
    """What is missing from the scenario."""

    NO_LANE = auto()  # to `customer`
    NO_SOURCE = auto()  # of `item`, at any site
    NO_ITEM_LANE = auto()  # that carries `item` to `customer`
    NO_SITE_LANE = auto()  # that carries `item` to the `sites` that serve `customer`
    NO_COMPONENTS = auto()  # `components` of `item` cannot reach the one site in `sites`
    NO_ROUTING = auto()  # for `item`, which has a bill of materials
    NO_DEMAND = auto()


@dataclass(frozen=True)
class Infeasibility:
    """One structural gap. `kind` determines which other fields are set."""

    kind: InfeasibilityKind
    item: str = ""
    customer: str = ""
    sites: tuple[str, ...] = ()
    components: tuple[str, ...] = ()


def find_infeasibilities(resolved: ResolvedScenario) -> Iterator[Infeasibility]:
    """Yield the gaps in the network that no plan can overcome. Capacities and lead times are not considered."""
    scenario, catalog = resolved.scenario, resolved.catalog
    obtainable = _find_obtainable(resolved)
    obtainable_items = {item for _, item in obtainable}
    made_items = {row.item for row in scenario.routings}
    demanded = dict.fromkeys((row.customer, row.item) for rows in (scenario.orders, scenario.demand) for row in rows)
    for customer in dict.fromkeys(customer for customer, _ in demanded if customer not in catalog.customer_lanes):
        yield Infeasibility(InfeasibilityKind.NO_LANE, customer=customer)
    for item in dict.fromkeys(item for _, item in demanded if item not in obtainable_items and item not in made_items):
        yield Infeasibility(InfeasibilityKind.NO_SOURCE, item)
    for customer, item in demanded:
        if (catalog.customers[customer].site, item) in obtainable:
            continue
        origins = tuple(dict.fromkeys(lane.origin for lane in catalog.list_lanes(customer, item, to_customer=True)))
        if not origins and customer in catalog.customer_lanes:
            yield Infeasibility(InfeasibilityKind.NO_ITEM_LANE, item, customer)
        if origins and item in obtainable_items and not any((site, item) in obtainable for site in origins):
            yield Infeasibility(InfeasibilityKind.NO_SITE_LANE, item, customer, origins)
    for site, item in catalog.routings:
        components = (row.component for row in catalog.components.get(item, ()))
        if missing := tuple(component for component in components if (site, component) not in obtainable):
            yield Infeasibility(InfeasibilityKind.NO_COMPONENTS, item, sites=(site,), components=missing)
    for item in sorted(catalog.components.keys() - {item for _, item in (*catalog.routings, *catalog.offers)}):
        yield Infeasibility(InfeasibilityKind.NO_ROUTING, item)
    if not demanded:
        yield Infeasibility(InfeasibilityKind.NO_DEMAND)


def _find_obtainable(resolved: ResolvedScenario) -> set[SiteItem]:
    """Return every site and item for which stock exists, or can be bought, made or transferred."""
    scenario, catalog = resolved.scenario, resolved.catalog
    obtainable = {(row.site, row.item) for rows in (scenario.stock, scenario.inbound) for row in rows if row.quantity}
    obtainable.update(catalog.offers)
    outbound = group_by((lane for lanes in catalog.site_lanes.values() for lane in lanes), lambda lane: lane.origin)
    stocked, routed = (group_by(keys, lambda key: key[1]) for keys in (obtainable, catalog.routings))

    def list_destinations(item: str, site: str) -> list[str]:
        return [lane.destination for lane in outbound.get(site, ()) if lane.item in (None, item)]

    for item in catalog.topological_order:
        bom = catalog.components.get(item, ())
        roots = [site for site, _ in stocked.get(item, ())]
        roots += [site for site, _ in routed.get(item, ()) if all((site, row.component) in obtainable for row in bom)]
        obtainable.update((site, item) for site in find_reachable(roots, partial(list_destinations, item)))
    return obtainable
