import pytest

from tests.builders import build_offer, build_rule
from tests.sim.helpers import simulate_scenario


@pytest.mark.parametrize(("quantity", "price"), [(9, 45), (10, 40)])
def test_price_break_applies_to_the_whole_order(quantity, price):
    offers = [build_offer(unit_cost=5, order_cost=7), build_offer(min_quantity=10, unit_cost=4)]
    costs = simulate_scenario(offers=offers, rules=[build_rule(order_up_to=quantity)]).costs
    assert (costs["purchase"], costs["ordering"]) == (price, 7)
