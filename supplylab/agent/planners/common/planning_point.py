"""One item at one site, with the daily arrays and shortage penalties from which it is planned."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from supplylab.agent.planners.common.supply_network import SupplyNetwork
from supplylab.agent.planners.common.supply_option import SupplyOption
from supplylab.scenarios.catalog import SiteItem
from supplylab.utils.arrays import Floats


class ShortagePenalty(NamedTuple):
    """The cost of one unit short. `lost_margin` is the shortage cost less the unit's supply cost."""

    late_cost: float
    lost_margin: float
    backorder_limit_days: float

    def compute_delay_cost(self, delay_days: float, days_remaining: int) -> float:
        """Return the cost of a unit that is `delay_days` late. It is lost after the limit or `days_remaining`."""
        limit = min(self.backorder_limit_days, days_remaining)
        return self.late_cost * delay_days if delay_days <= limit else self.late_cost * limit + self.lost_margin


class SupplyMode(IntEnum):
    """The supply options that count towards availability."""

    REGULAR = 0  # the cheapest options
    EXPEDITED = 1  # all options
    FAIR_SHARE = 2  # the cheapest options, each with an equal share of its line


class PlanningPoint:
    """An item at a site. Arrays are by day, counted from today."""

    def __init__(self, site_item: SiteItem, network: SupplyNetwork) -> None:
        day_count = len(network.days)
        self.site_item = site_item
        self.holding_cost = network.catalog.get_holding_cost(*site_item)
        self.options = network.list_options(site_item)
        self.regular_option: SupplyOption | None = None  # the cheapest option that can be replenished
        self.cost, self.expedite_premium = math.inf, 0.0
        self.receipts = network.receipts.get(site_item, np.zeros(day_count)).copy()
        self.requirements, self.expiring, self.early_shipments, self.variance = np.zeros((4, day_count))
        self.notice_days = math.inf  # the minimum days between a forecast order and its departure
        self.penalties: set[ShortagePenalty] = set()
        self.fill_target = 0.0  # the highest fill-rate target of its customers and downstream points
        shelf_life = network.catalog.items[site_item[1]].shelf_life
        self.shelf_life = 10 * day_count + 100 if shelf_life is None else shelf_life
        self.expired_quantity = network.expiries.get(site_item)  # cumulative, of stock and receipts if they stay unused
        self.storage_limit, self.overflow_cost = network.get_storage_limit(site_item)
        self.late_receipts: list[tuple[int, float]] = []  # day and quantity of the last run's late output
        self.has_customers = self.has_shortage = False
        self.available = np.zeros((len(SupplyMode), day_count))  # maximum cumulative supply, less requirements

    def add_requirement(self, day: int, quantity: float) -> None:
        """Claim `quantity` units on `day`. A negative `quantity` releases them."""
        self.requirements[day] += quantity
        self.available[:, day:] -= quantity

    def compute_max_supply(self) -> Floats:
        """Return the maximum cumulative supply by mode and day, including claimed units."""
        return np.asarray(self.available + self.requirements.cumsum())

    def compute_penalty(self, delay_days: float, days_remaining: int) -> float:
        """Return the highest cost, over this point's penalties, of a unit that is `delay_days` late."""
        return max((penalty.compute_delay_cost(delay_days, days_remaining) for penalty in self.penalties), default=0)
