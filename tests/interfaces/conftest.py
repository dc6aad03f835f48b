from pathlib import Path

import pytest

SCENARIO_YAML = """
days: 5
items: [{id: '=1+1', holding_cost: 1}]
sites: [{id: '[bold]$x^$'}]
stock: [{site: '[bold]$x^$', item: '=1+1', quantity: 3}]
customers: [{id: ann, site: '[bold]$x^$', late_cost: 2, shortage_cost: 10}]
orders: [{id: o1, customer: ann, item: '=1+1', quantity: 4, due: 2}]
"""


@pytest.fixture
def scenario_file(command):
    Path("shop.yaml").write_text(SCENARIO_YAML)
    return "shop.yaml"
