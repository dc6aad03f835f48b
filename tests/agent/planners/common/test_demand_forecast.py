"""Demand forecasts that planners derive from the order history."""

import pytest

import supplylab
from supplylab.agent.planners.common.demand_forecast import forecast_orders
from supplylab.sim.events import Timeline
from supplylab.sim.random_streams import MeanSampler

SHOP = {
    "days": 60,
    "items": [{"id": "lamp", "price": 50, "holding_cost": 0.05}],
    "sites": [{"id": "shop"}],
    "customers": [{"id": "ann", "site": "shop"}],
    "stock": [{"site": "shop", "item": "lamp", "quantity": 200}],
    "offers": [{"supplier": "acme", "item": "lamp", "site": "shop", "lead_time": 5, "unit_cost": 10, "order_cost": 30}],
}
ANN = {"customer": "ann", "item": "lamp"}


def forecast_daily_demand(orders, **tables):
    """Return the daily forecast on day 28, after `orders` of 10 units, each an order day and a due day."""
    history = [ANN | {"day": day, "due": due, "quantity": 10} for day, due in orders]
    view = supplylab.load(SHOP | {"today": 28, "history": history} | tables)
    return sum(forecast.mean[0] for forecast in forecast_orders(view, Timeline(view, MeanSampler()), 7))


@pytest.mark.parametrize("tables", [{}, {"demand": [ANN | {"daily": 10}]}], ids=["no forecast", "a forecast"])
def test_forecast_orders_ignores_a_blanket_order(tables):
    daily, blanket = [(day, day) for day in range(28)], [(20, due) for due in range(21, 60)]
    assert forecast_daily_demand(daily + blanket, **tables) == pytest.approx(10, abs=0.5)


def test_forecast_orders_does_not_extrapolate_a_single_order_day():
    assert forecast_daily_demand([(27, 27)] * 5) == 0


def test_forecast_orders_extrapolates_recurring_multi_date_orders():
    assert forecast_daily_demand([(day, day + notice) for day in range(28) for notice in (10, 20)]) == pytest.approx(20)


@pytest.mark.parametrize("planner", ["mrp", "optimizer"])
def test_order_book_cost_is_the_same_if_placed_on_day_0_or_earlier(planner):
    def compute_cost(placed):
        orders = [ANN | {"id": due, "quantity": 30, "due": due, "placed": placed} for due in range(3, 60, 3)]
        scenario = SHOP | {"orders": orders, "demand": [ANN | {"daily": 5}]}
        return supplylab.run(scenario, planner, replications=1, journal=False).mean("cost")

    assert compute_cost(0) == pytest.approx(compute_cost(None), rel=0.01)
