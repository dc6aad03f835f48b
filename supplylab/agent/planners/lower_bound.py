"""The perfect-information lower bound on the cost of one replication."""

from functools import partial

import numpy as np

from supplylab.agent.planners.common.horizon import Horizon
from supplylab.agent.planners.common.requirements import list_requirements
from supplylab.agent.planners.common.supply_network import SupplyNetwork
from supplylab.agent.planners.common.supply_option import SupplyOption
from supplylab.agent.planners.optimizer.formulation import Formulation
from supplylab.agent.planners.optimizer.uncertainty import UncertaintyTerms
from supplylab.errors import InputError
from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables import Offer, Routing, Supply
from supplylab.sim.engine.sources import SupplySource
from supplylab.sim.random_streams import RandomSampler
from supplylab.sim.view import build_order_row
from supplylab.sim.world import World

MAX_SITE_ITEM_DAYS = 500_000


class PerfectInformationNetwork(SupplyNetwork):
    """The supply options as realized in `world`: with every event, and each day's sampled lead time."""

    def __init__(self, world: World) -> None:
        scenario = world.scenario
        initial_orders = (order for order in scenario.orders if order.placed_day < scenario.today)
        orders = *initial_orders, *map(build_order_row, world.demand_stream.lines)
        view = scenario.model_copy(update={"orders": orders, "items": tuple(world.items.values())})
        catalog = Catalog(view)
        super().__init__(view, catalog, Horizon(view, catalog), scenario.days - scenario.today)
        self.days = range(scenario.today, scenario.days)  # exactly the days that are scored
        self.timeline, self._engine_network = world.timeline, world.network
        self._sampled_options: set[SupplyOption] = set()

    def get_option(self, row: Supply, item: str) -> SupplyOption:
        """Return the option for `item` on `row`, with arrival days from the sampled lead times."""
        option = super().get_option(row, item)
        if not option.lead_time.is_integer and option not in self._sampled_options:
            self._sampled_options.add(option)
            source = self._get_source(row)
            get_arrival = partial(source.events.compute_arrival_day, calendar=source.calendar, item=item)
            arrival_days = [get_arrival(day, source.sample_lead_days(day)) for day in self.days]
            option.arrival = np.array(arrival_days) - self.days.start
        return option

    def _get_source(self, row: Supply) -> SupplySource:
        if isinstance(row, Offer):
            return self._engine_network.get_offer(row.supplier, row.item, row.site)
        return self._engine_network.get_routing(row) if isinstance(row, Routing) else self._engine_network.get_lane(row)


def compute_lower_bound(scenario: Scenario, sampler: RandomSampler) -> float:
    """Return a lower bound on the cost of any plan for `scenario` with the random numbers of `sampler`.

    Whatever the formulation cannot represent exactly is relaxed. Raise `InputError` if sites times items times days
    exceeds `MAX_SITE_ITEM_DAYS`.
    """
    if (size := len(scenario.sites) * len(scenario.items) * (scenario.days - scenario.today)) > MAX_SITE_ITEM_DAYS:
        raise InputError(
            f"a bound needs sites times items times days to be at most {MAX_SITE_ITEM_DAYS:,}, not {size:,}"
        )
    network = PerfectInformationNetwork(World(scenario, sampler))
    requirements = list_requirements(network)
    model = Formulation(network, requirements, UncertaintyTerms(), len(network.days), {}, is_lower_bound=True)
    return model.program.build_solver(use_aux_costs=False).compute_bound()
