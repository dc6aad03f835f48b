"""Allocation of a scarce component that items on several levels consume.

Products are planned before their subassemblies. Without allocation they would take all of the component for orders that
are due in weeks, and leave none for a subassembly that is required tomorrow.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from supplylab.agent.planners.common.planning_point import PlanningPoint, SupplyMode
from supplylab.agent.planners.common.sourcing import Sourcing
from supplylab.scenarios.catalog import SiteItem
from supplylab.utils.arrays import Floats


def iter_allocated_levels(sourcing: Sourcing) -> Iterator[list[PlanningPoint]]:
    """Yield the levels in order.

    Each level's earliest-due-date share of a component is reserved until it is yielded.
    """
    allocations: defaultdict[int, list[tuple[PlanningPoint, Floats]]] = defaultdict(list)
    for site_item, by_level in _compute_shared_requirements(sourcing).items():
        component = sourcing.points[site_item]
        total = sum(by_level.values(), component.requirements.cumsum())
        served = np.minimum(total, component.compute_max_supply()[SupplyMode.EXPEDITED])
        if (served < total - 1e-6).any():
            for level, requirement in by_level.items():
                component.available -= (allocation := np.interp(served, [0, *total], [0, *requirement]))
                allocations[level].append((component, allocation))
    for level_index, points in enumerate(sourcing.levels):
        for component, allocation in allocations[level_index]:
            component.available += allocation
        yield points


def _compute_shared_requirements(sourcing: Sourcing) -> dict[SiteItem, dict[int, Floats]]:
    """Return each level's cumulative requirement for the multi-level components, without lots or safety stock."""
    consumer_levels: defaultdict[SiteItem, set[int]] = defaultdict(set)
    for level_index, points in enumerate(sourcing.levels):
        for site_item, _ in (pair for point in points if point.regular_option for pair in point.regular_option.inputs):
            consumer_levels[site_item].add(level_index)
    if not (shared := [site_item for site_item, levels in consumer_levels.items() if len(levels) > 1]):
        return {}
    requirements: defaultdict[SiteItem, dict[int, Floats]] = defaultdict(dict)
    for level_index, points in enumerate(sourcing.levels):
        for point in points:
            if not ((option := point.regular_option) and option.inputs):
                continue
            # Nothing is reserved for units that lack hours or another component.
            total = sum(requirements[point.site_item].values(), point.requirements.cumsum())
            feasible = np.minimum(total, point.compute_max_supply()[SupplyMode.EXPEDITED])
            shortfall = np.maximum.accumulate((feasible - point.receipts.cumsum()).clip(0))
            started = np.maximum.accumulate(shortfall.take(option.arrival, mode="clip")) / option.yield_rate
            for site_item, quantity_per in option.inputs:
                by_level = requirements[site_item]
                by_level[level_index] = by_level.get(level_index, 0) + quantity_per * started
    return {site_item: requirements[site_item] for site_item in shared}
