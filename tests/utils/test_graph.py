from supplylab.utils.graph import find_reachable


def test_find_reachable_visits_last_in_first_out():
    graph = {"a": "bc", "b": "d", "c": "e", "d": "", "e": "", "unreachable": "a"}
    assert find_reachable(["a"], graph.__getitem__) == list("acebd")


def test_find_reachable_expands_each_node_of_cycle_once():
    expanded = []

    def get_neighbors(node):
        expanded.append(node)
        return [(node + 1) % 3]

    assert find_reachable([0, 0], get_neighbors) == expanded == [0, 1, 2]
