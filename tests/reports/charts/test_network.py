import numpy as np

import supplylab
from tests.builders import build_customer, build_lane, build_order, build_rule, build_scenario, build_stock


def test_plot_network_routes_link_around_skipped_tier():
    scenario = build_scenario(
        customers=[build_customer(site="depot")],
        lanes=[build_lane()],
        stock=[build_stock(9, site="depot")],
        orders=[build_order(5)],
        rules=[build_rule("depot", order_up_to=2)],
    )
    (axes,) = supplylab.run(scenario, "current").chart("network").axes
    ((column, height),) = [text.get_position() for text in axes.texts if text.get_text() == "shop"]
    link_heights = [np.interp(column, *link.get_data()) for link in axes.lines if max(link.get_xdata()) > column]
    assert link_heights and all(abs(link_height - height) >= 0.5 for link_height in link_heights)
