"""The mixed-integer program for buying, making, moving and shipping, shared by the optimizer and the lower bound."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import product

import numpy as np

from supplylab.agent.planners.common.requirements import Requirement
from supplylab.agent.planners.common.supply_network import SupplyNetwork
from supplylab.agent.planners.common.supply_option import SupplyOption, list_inputs
from supplylab.agent.planners.optimizer.capacity import add_limit_constraints
from supplylab.agent.planners.optimizer.flows import Flow, Flows
from supplylab.agent.planners.optimizer.fulfillment import FulfillmentConstraints
from supplylab.agent.planners.optimizer.lines import LineConstraints
from supplylab.agent.planners.optimizer.multi_day_work import WorkQueue, has_lots, is_multi_day, relax_lot_sizes
from supplylab.agent.planners.optimizer.uncertainty import UncertaintyTerms
from supplylab.agent.planners.optimizer.upper_bounds import compute_upper_bounds
from supplylab.scenarios.catalog import SiteItem
from supplylab.scenarios.tables import Offer, Routing
from supplylab.utils.arrays import Floats
from supplylab.utils.graph import find_reachable
from supplylab.utils.grouping import group_by


class Formulation:
    """The whole program. Of the queued work it contains only `firm_quantities`; the planner cancels the rest."""

    def __init__(
        self,
        network: SupplyNetwork,
        requirements: list[Requirement],
        terms: UncertaintyTerms,
        exact_days: int,
        firm_quantities: Mapping[SupplyOption, float],
        *,
        is_lower_bound: bool = False,
    ) -> None:
        self.network = network
        self.flows = flows = Flows(network, exact_days, is_lower_bound=is_lower_bound)
        self.program = flows.program
        pairs = [(requirement.order.customer, requirement.order.item) for requirement in requirements]
        pairs += [(forecast.customer, forecast.item) for forecast, *_ in terms.forecasts]
        origins = network.list_origins(pairs)
        all_site_items = product(network.catalog.sites, network.catalog.items) if is_lower_bound else ()
        roots = [*origins, *(option.site_item for option in firm_quantities), *all_site_items, *terms.buffers]
        reachable = find_reachable(roots, lambda site_item: list_inputs(_list_regular_options(network, site_item)))
        supply = {site_item: _list_regular_options(network, site_item) for site_item in reachable}
        flows.add_stock_balances(supply, terms.buffers)

        demand = _sum_demand_by_item(requirements, terms, firm_quantities, flows.day_count)
        upper_bounds = compute_upper_bounds(network, supply, demand, include_surplus=is_lower_bound)
        self.starts: list[Flow] = []  # the flows that become plan steps
        self._work_flows: list[Flow] = []
        queues = []
        for option in (option for options in supply.values() for option in options):
            limits, surcharge = upper_bounds[option.item], terms.surcharges.get(option, 0)
            if option in firm_quantities or (is_multi_day(option) and not is_lower_bound):
                queue = WorkQueue(flows, option, limits, surcharge, firm_quantities.get(option, 0))
                queues.append(queue)
                release, work = queue.release, queue.work
            else:  # a run or transfer can be left unfinished, so lot sizes do not constrain the lower bound
                relaxed = relax_lot_sizes(option) if is_lower_bound and has_lots(option) else option
                release = work = flows.add_supply(relaxed, limits, surcharge)
            self.starts.append(release)
            self._work_flows.append(work)
        self._production_flows = [flow for flow in self._work_flows if isinstance(flow.option.row, Routing)]
        self.lines = LineConstraints(flows, self._production_flows, queues, terms.lot_sizes)
        self.fulfillment = FulfillmentConstraints(flows, requirements)
        for forecast, route, departures in terms.forecasts:
            self.fulfillment.add_forecast(forecast, departures, route, terms.compute_freight_surcharge(route))
        add_limit_constraints(flows)

    def forbid_same_day_components(self) -> None:
        """Forbid using components on the day that they are made or moved: the wait can reorder a line's queue."""
        internal_flows = (flow for flow in self._work_flows if not isinstance(flow.option.row, Offer))
        inflows = group_by(internal_flows, lambda flow: flow.option.site_item)
        for site_item in dict.fromkeys(list_inputs(run.option for run in self._production_flows)):
            rows = self.program.add_inequality(0, *((layer, -1) for layer in self.flows.stock[site_item]))
            for flow in inflows.get(site_item, ()):
                is_same_day = flow.option.arrival[flow.days] == flow.days
                net_scale = flow.scale * flow.option.yield_rate
                self.program.add_entries(rows[flow.days[is_same_day]], flow.columns[is_same_day], net_scale)


def _list_regular_options(network: SupplyNetwork, site_item: SiteItem) -> list[SupplyOption]:
    """Return the options of `site_item` without overtime, which `LineConstraints` models."""
    return [option for option in network.list_options(site_item) if not option.regular_option]


def _sum_demand_by_item(
    requirements: list[Requirement], terms: UncertaintyTerms, firm: Mapping[SupplyOption, float], day_count: int
) -> dict[str, Floats]:
    demand: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(day_count))
    for requirement in requirements:
        demand[requirement.order.item][int(min(requirement.deadline, day_count - 1))] += requirement.quantity
    for forecast, _, departures in terms.forecasts:
        demand[forecast.item][-1] += departures.sum()
    for (_, item), tiers in terms.buffers.items():
        demand[item][-1] += sum(size.max() for size, _ in tiers)
    for option, quantity in firm.items():
        demand[option.item][-1] += quantity
    return demand
