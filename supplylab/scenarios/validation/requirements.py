"""The gross requirement of each item over a whole run."""

from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.definition import Settings
from supplylab.scenarios.tables import Demand, Offer, Routing
from supplylab.utils.grouping import group_by, sum_by_key


def compute_gross_requirements(catalog: Catalog, settings: Settings) -> dict[str, float]:
    """Return the units of each item, parents first, that orders, mean demand and safety stock can require.

    Requirements pass down the bills of materials at the lowest yield. Each item counts at least one unit.
    """
    tables = catalog.tables

    def sum_demand(rows: tuple[Demand, ...]) -> dict[str, float]:
        daily_means = ((row, row.daily.mean / row.every * max((1, *row.by_week))) for row in rows)
        return sum_by_key(
            (row.item, mean * len(row.get_order_days(settings.today, settings.days))) for row, mean in daily_means
        )

    demand, forecast = sum_demand(tables.demand), sum_demand(tables.forecast or ())
    ordered = sum_by_key((row.item, row.quantity) for row in tables.orders)
    safety_stock = sum_by_key((row.item, row.safety_stock or 0) for row in tables.stock)
    supplies: list[Offer | Routing] = [*tables.offers, *tables.routings]
    sources = group_by(supplies, lambda row: row.item)

    dependent = dict.fromkeys(catalog.items, 0.0)
    requirements = {}
    for item in reversed(catalog.topological_order):
        independent = max(demand.get(item, 0), forecast.get(item, 0)) + ordered.get(item, 0) + safety_stock.get(item, 0)
        lowest_yield = min((row.yield_rate for row in sources.get(item, ())), default=1)
        requirements[item] = (max(independent, 1) + dependent[item]) / lowest_yield
        for row in catalog.components.get(item, ()):
            dependent[row.component] += requirements[item] * row.quantity
    return requirements
