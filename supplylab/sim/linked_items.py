"""Finds the items that can affect an item's stock, so that a projection for it can leave out the others."""

from supplylab.scenarios.scenario import Scenario
from supplylab.utils.graph import find_reachable
from supplylab.utils.grouping import group_by


def find_linked_items(item: str, view: Scenario) -> set[str]:
    """Return `item`, and every item linked to it by a chain of shared components, lines, orders or lanes."""
    for lane in view.lanes:
        if lane.capacity is not None or lane.max_weight is not None or lane.shipment_cost or lane.min_charge:
            return {row.id for row in view.items}  # any item can fill this lane, or change its marginal cost
    edges = [(("item", id), ("bom", row.item)) for row in view.bom for id in (row.item, row.component)]
    edges += [(("item", row.item), ("line", id)) for row in view.routings for id in (row.line, row.crew) if id]
    edges += [(("item", row.item), ("order", row.id)) for row in view.orders]
    outgoing = group_by(edges + [(target, source) for source, target in edges], lambda edge: edge[0])
    nodes = find_reachable([("item", item)], lambda node: (target for _, target in outgoing.get(node, ())))
    return {id for kind, id in nodes if kind == "item"}
