"""Constraints on flows and stock: capacities, losses, shelf life and storage."""

import numpy as np

from supplylab.agent.planners.optimizer.flows import SLACK_PENALTY, Arrivals, Flow, Flows
from supplylab.agent.planners.optimizer.highs import Ints, VariableKind
from supplylab.scenarios.catalog import SiteItem
from supplylab.utils.arrays import Floats
from supplylab.utils.grouping import group_by


def add_limit_constraints(flows: Flows) -> None:
    """Add the capacity, loss, shelf-life and storage constraints. Call it after every flow is added to `flows`."""
    network = flows.network
    for capacity, loads in flows.loads.items():
        periods = np.array(capacity.periods) - capacity.periods[0]
        remaining = np.maximum(0, capacity.limits - (periods == 0) * capacity.used[capacity.periods[0]])
        _add_capacity(flows, loads, periods, remaining)
    for site_item in flows.balances:
        for day, loss_factor in network.compute_loss_factors(site_item).items():
            _add_loss(flows, site_item, day, 1 - loss_factor)
    if network.catalog.perishable_items:
        _add_shelf_lives(flows)
    for site, site_items in group_by(flows.balances, lambda site_item: site_item[0]).items():
        if (row := network.catalog.sites[site]).capacity is not None:
            volumes = [(layer, network.catalog.items[k[1]].volume) for k in site_items for layer in flows.stock[k]]
            overflow = flows.program.add_columns(row.overflow_cost * flows.scored_mask)
            flows.program.add_inequality(row.capacity, *volumes, (overflow, -1))


def _add_capacity(flows: Flows, loads: list[tuple[Flow, float]], periods: Ints, remaining: Floats) -> None:
    """Limit `loads` to `remaining`. A start counts against its whole period, at the limit of its start day."""
    program = flows.program
    period_limits = np.zeros(periods[-1] + 1)
    np.maximum.at(period_limits, periods, remaining)
    rows = program.add_rows(len(period_limits), upper=period_limits)
    for flow, usage in loads:
        program.add_entries(rows[periods[flow.days]], flow.columns, flow.scale * usage)
    # On a day with a lower limit, either nothing starts, or the period's total so far is within that limit.
    for day in np.flatnonzero(remaining < period_limits[periods]):
        is_used = program.add_columns([0], 1, VariableKind.BINARY if day < flows.exact_days else VariableKind.REAL)
        period_limit = period_limits[periods[day]]
        day_row = program.add_inequality(0, (is_used, -remaining[day]))
        period_row = program.add_inequality(period_limit, (is_used, period_limit - remaining[day]))
        for flow, usage in loads:
            is_so_far = (periods[flow.days] == periods[day]) & (flow.days <= day)
            for row, columns in ((day_row, flow.columns[flow.days == day]), (period_row, flow.columns[is_so_far])):
                program.add_entries(row.repeat(len(columns)), columns, flow.scale * usage)


def _add_loss(flows: Flows, site_item: SiteItem, day: int, fraction: float) -> None:
    """Destroy `fraction` of the opening stock of `day`, before arrivals. The simulation rounds it to whole units."""
    program = flows.program
    is_rounded = fraction < 1 and flows.is_exact and not flows.network.catalog.items[site_item[1]].fractional
    lower_slack = upper_slack = 0.0
    if is_rounded:  # to the nearest unit for a plan, while a bound must allow for any rounding
        lower_slack, upper_slack = (2, 2) if flows.is_lower_bound else (0.499, 0.5)
    opening = 0 if day else sum(row.quantity for row in flows.network.view.stock if (row.site, row.item) == site_item)
    kind = VariableKind.COUNT if is_rounded else VariableKind.REAL
    destroyed = program.add_columns([flows.standard_costs[site_item[1]] * flows.scored_mask[day]], kind=kind)
    program.add_entries(flows.balances[site_item][day : day + 1], destroyed)
    row = program.add_rows(1, fraction * opening - lower_slack, fraction * opening + upper_slack)
    program.add_entries(row, destroyed)
    if day:
        for layer in flows.stock[site_item]:
            program.add_entries(row, layer[day - 1 : day], -fraction)


def _add_shelf_lives(flows: Flows) -> None:
    """Write off expired stock. Age is constrained per site and over all sites, not per unit."""
    network, program = flows.network, flows.program
    zeros = np.zeros(flows.day_count)
    receipts, expiries = network.receipts, network.expiries
    perishable = (site_item for site_item in flows.balances if site_item[1] in network.catalog.perishable_items)
    for item, site_items in group_by(perishable, lambda site_item: site_item[1]).items():
        # Cumulative expiries by the end of each day.
        expired = {key: expiries.get(key, zeros)[[*range(1, flows.day_count), -1]] for key in site_items}
        unexpired = {key: np.cumsum(receipts.get(key, zeros)) - expired[key] for key in site_items}
        waste = {key: program.add_columns(flows.standard_costs[item] * flows.scored_mask) for key in site_items}
        for site_item in site_items:
            program.add_entries(flows.balances[site_item], waste[site_item])
            _limit_stock_age(flows, [site_item], unexpired[site_item], flows.arrivals[site_item])
        fresh = [arrivals for site_item in site_items for arrivals in flows.arrivals[site_item] if arrivals.is_fresh]
        _limit_stock_age(flows, site_items, np.sum([*unexpired.values()], axis=0), fresh)
        if not flows.is_lower_bound:  # a planner cannot write off stock before it expires
            expiring = np.diff(np.sum([*expired.values()], axis=0), prepend=0)
            rows = program.add_inequality(expiring, *((columns, 1) for columns in waste.values()))
            program.add_entries(rows, program.add_columns(zeros, aux_cost=SLACK_PENALTY), -1)
            for arrivals in fresh:
                _add_expiry_entries(flows, item, arrivals, rows, -1)


def _limit_stock_age(flows: Flows, site_items: list[SiteItem], unexpired: Floats, inflows: list[Arrivals]) -> None:
    program = flows.program
    recent = program.add_columns(np.zeros(flows.day_count))
    rows = program.add_balance(0, recent)
    for arrivals in inflows:
        program.add_entries(rows[arrivals.days], arrivals.columns, -arrivals.scale)
        _add_expiry_entries(flows, site_items[0][1], arrivals, rows, 1)
    stock = ((layer, 1) for site_item in site_items for layer in flows.stock[site_item])
    program.add_inequality(unexpired.clip(0), (recent, -1), *stock)


def _add_expiry_entries(flows: Flows, item: str, arrivals: Arrivals, rows: Ints, sign: int) -> None:
    if (shelf_life := flows.network.catalog.items[item].shelf_life) is not None:
        last_days = np.maximum(arrivals.age_start_days + shelf_life, arrivals.days)
        in_horizon = last_days < flows.day_count
        flows.program.add_entries(rows[last_days[in_horizon]], arrivals.columns[in_horizon], sign * arrivals.scale)
