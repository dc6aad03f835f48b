import pytest

from supplylab.experiments.audit.infeasibility import Infeasibility, InfeasibilityKind, find_infeasibilities
from supplylab.scenarios import load
from supplylab.scenarios.resolution import resolve_scenario

BASE = {
    "days": 10,
    "items": [{"id": "lamp"}, {"id": "bulb"}],
    "sites": [{"id": "shop"}, {"id": "hub"}, {"id": "port"}],
    "stock": [{"site": "port", "item": "lamp", "quantity": 9}],
    "customers": [{"id": "ann", "site": "shop"}],
    "orders": [{"id": "o1", "customer": "ann", "item": "lamp", "quantity": 4}],
    "lanes": [{"origin": "port", "destination": "hub"}, {"origin": "hub", "destination": "shop"}],
}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"orders": []}, [Infeasibility(InfeasibilityKind.NO_DEMAND)]),
        ({"stock": []}, [Infeasibility(InfeasibilityKind.NO_SOURCE, "lamp")]),
        ({"bom": [{"item": "lamp", "component": "bulb"}]}, [Infeasibility(InfeasibilityKind.NO_ROUTING, "lamp")]),
        (
            {"lanes": [BASE["lanes"][0], BASE["lanes"][1] | {"item": "bulb"}]},
            [Infeasibility(InfeasibilityKind.NO_SITE_LANE, "lamp", "ann", ("shop",))],
        ),
        (
            {"customers": [{"id": "ann"}], "lanes": [{"origin": "port", "destination": "ann", "item": "bulb"}]},
            [Infeasibility(InfeasibilityKind.NO_ITEM_LANE, "lamp", "ann")],
        ),
    ],
)
def test_find_infeasibilities_identifies_missing_link(changes, expected):
    assert list(find_infeasibilities(resolve_scenario(load(BASE | changes)))) == expected
