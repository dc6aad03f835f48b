"""Simulate the networks of `peers.py` in other simulators, in an environment without supplylab.

usage: python benchmarks/peer_models.py SIMULATOR NETWORK_JSON

Prints the median CPU seconds to build and simulate the network, and its total cost.
"""

import json
import statistics
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

LATE_COST = 9
EPSILON = 1e-6  # in days: an arrival precedes the same day's demand by this much


def simulate_supplynetpy(network: dict, demand: np.ndarray) -> float:
    """Return the total cost of `network` in SupplyNetPy. `demand` has a row for each shop and a column for each day."""
    import simpy
    from SupplyNetPy import Components as components

    components.global_logger.disable_logging()
    env, days = simpy.Environment(), network["days"]

    def add_node(name: str, source: object, low: int, high: int, lead_time: int) -> object:
        policy = {"replenishment_policy": components.SSReplenishment, "policy_param": {"s": low, "S": high}}
        prices = {"inventory_holding_cost": 1, "product_sell_price": 0, "product_buy_price": 0}
        stock = {"capacity": float("inf"), "initial_level": high}
        node = components.InventoryNode(
            env=env, ID=name, name=name, node_type="retailer", logging=False, **policy, **prices, **stock
        )
        components.Link(
            env=env, ID=f"link-{name}", source=source, sink=node, cost=0, lead_time=lambda: lead_time - EPSILON
        )
        return node

    def add_customer(shop: object, quantities: list[int]) -> None:
        def get_days_to_next_order() -> int:  # SupplyNetPy rejects an order quantity of 0
            today = int(env.now)
            return next((day - today for day in range(today + 1, days) if quantities[day]), days)

        orders = {
            "order_arrival_model": get_days_to_next_order,
            "order_quantity_model": lambda: quantities[int(env.now)],
        }
        backordering = {"tolerance": float("inf"), "order_min_split_ratio": 1e-3}
        components.Demand(
            env=env, ID=f"for-{shop.ID}", name="demand", demand_node=shop, logging=False, **orders, **backordering
        )

    source = components.Supplier(env=env, ID="acme", name="acme", node_type="infinite_supplier", logging=False)
    if warehouse := network["warehouse"]:
        source = add_node("warehouse", source, warehouse["high"] - 1, warehouse["high"], warehouse["lead"])
    # SupplyNetPy reorders after a day's demand and supplylab on the next day, so its lead time is one day longer.
    rule = network["low"], network["high"], network["lead"] + 1
    shops = [add_node(f"shop-{number}", source, *rule) for number in range(network["shops"])]
    for shop, quantities in zip(shops, demand.tolist(), strict=True):
        add_customer(shop, quantities)
    daily_backorders = []

    def record_backorders():
        yield env.timeout(0.5)
        while True:
            daily_backorders.append(sum(shop.stats.backorder[1] for shop in shops))
            yield env.timeout(1)

    env.process(record_backorders())
    env.run(days - EPSILON / 10)
    for shop in shops:
        shop.stats.update_stats()
    return sum(shop.stats.inventory_carry_cost for shop in shops) + LATE_COST * sum(daily_backorders)


def simulate_gym_invmgmt(network: dict, demand: np.ndarray) -> float:
    """Return the total cost of `network` in gym-invmgmt. `demand` has a row for each shop and a column for each day."""
    from gym_invmgmt import make_custom_env

    market, depot, supplier, warehouse = 0, 98, 99, network["warehouse"]
    shops, source = range(1, network["shops"] + 1), depot if warehouse else supplier
    nodes = [{"id": market}, {"id": supplier}] + [{"id": shop, "I0": network["high"], "h": 1} for shop in shops]
    sales = {"to": market, "p": 0, "b": LATE_COST, "demand_dist": "poisson", "dist_param": {"mu": network["mean"]}}
    edges = [{"from": shop} | sales for shop in shops]
    edges += [{"from": source, "to": shop, "L": network["lead"], "p": 0, "g": 0} for shop in shops]
    if warehouse:  # gym-invmgmt forwards arrivals one day later than supplylab
        nodes.append({"id": depot, "I0": warehouse["high"], "h": 0})
        edges.append({"from": supplier, "to": depot, "L": warehouse["lead"] - 1, "p": 0, "g": 0})
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "network.yaml")).write_text(
            json.dumps({"name": "peer", "nodes": nodes, "edges": edges})
        )
        env = make_custom_env(str(path), num_periods=network["days"]).unwrapped
    graph = env.network
    for shop, quantities in zip(shops, demand, strict=True):
        graph.graph.edges[shop, market]["user_D"] = quantities
    env.reset(seed=0)
    on_hand = [graph.node_map[shop] for shop in shops]
    inbound = [graph.reorder_map[source, shop] for shop in shops]
    backlog = [graph.retail_map[shop, market] for shop in shops]
    reward = 0
    for day in range(network["days"]):
        position = env.X[day, on_hand] + env.Y[day, inbound] - (env.U[day - 1, backlog] if day else 0)
        orders = np.zeros(len(graph.reorder_links))
        orders[inbound] = (position <= network["low"]) * (network["high"] - position)
        if warehouse:
            link = graph.reorder_map[supplier, depot]
            stock = env.X[day, graph.node_map[depot]] + env.Y[day, link] - orders.sum()
            orders[link] = max(0, warehouse["high"] - stock)
        reward += env.step(orders)[1]
    return -reward


def measure_median_seconds(simulate, repeats: int = 11) -> tuple[float, float]:
    """Call `simulate` `repeats` times, and return its median CPU seconds and the cost that it returns."""
    durations = []
    for _ in range(repeats):
        start = time.process_time()
        cost = simulate()
        durations.append(time.process_time() - start)
    return statistics.median(durations), float(cost)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    model, network = (
        {"SupplyNetPy": simulate_supplynetpy, "gym-invmgmt": simulate_gym_invmgmt}[sys.argv[1]],
        json.loads(sys.argv[2]),
    )
    demand = np.random.default_rng(1).poisson(network["mean"], (network["shops"], network["days"]))
    print(json.dumps(measure_median_seconds(lambda: model(network, demand))))
