"""Open order lines, in days counted from today."""

import math
from typing import NamedTuple

from supplylab.agent.planners.common.supply_network import SupplyNetwork
from supplylab.scenarios.costs import resolve_penalties
from supplylab.scenarios.tables import Customer, Order


class Requirement(NamedTuple):
    """The open quantity of an order line. It may ship from `placed_day` to `deadline`."""

    order: Order
    quantity: float
    placed_day: int
    due_day: int
    deadline: float
    late_cost: float
    shortage_cost: float


def get_backorder_limit(customer: Customer) -> float:
    """Return the days past its due day for which an order of `customer` stays open, which may be infinite."""
    return math.inf if customer.patience is None else customer.patience


def list_requirements(network: SupplyNetwork) -> list[Requirement]:
    """Return the open order lines that are placed before the end of the view of `network`."""
    view, catalog = network.view, network.catalog
    requirements = []
    for order in view.orders:
        if order.quantity > order.shipped and order.placed_day < view.days:
            customer = catalog.customers[order.customer]
            placed_day = max(0, order.placed_day - view.today)
            due_day = order.due_day - view.today
            deadline = max(placed_day, network.horizon.get_deadline(due_day, customer.patience))
            costs = resolve_penalties(catalog.items[order.item], customer, order)
            quantity = round(order.quantity - order.shipped, 6)
            requirements.append(Requirement(order, quantity, placed_day, due_day, deadline, *costs))
    return requirements
