import pytest

import supplylab
from tests.builders import build_customer, build_order, build_scenario, build_stock


@pytest.mark.parametrize(("order_quantity", "expected_fill_rate"), [(5, "100.0%"), (10, "50.0%")])
def test_plot_stockout_dates_title_states_zero_stock_with_fill_rate(order_quantity, expected_fill_rate):
    orders = [build_order(order_quantity, due=3)]
    scenario = build_scenario(customers=[build_customer(max_early=0)], stock=[build_stock(5)], orders=orders)
    title = supplylab.run(scenario, "current").chart("run-outs").get_suptitle().replace("\n", " ")
    assert title == f"On-hand stock of bike reaches zero on day 3; the overall fill rate is {expected_fill_rate}"
