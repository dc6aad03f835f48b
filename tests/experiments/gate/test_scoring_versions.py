"""Baselines of an earlier scoring version."""

import json
import re
from pathlib import Path

import pytest

from tests.builders import build_demand, build_order, build_stock
from tests.reports.shops import build_shop

FINITE = {"demand": [build_demand(10, days=28)]}


@pytest.mark.parametrize(
    ("changes", "expected_status", "expected_text"),
    [
        ({}, 2, "an ongoing scenario"),
        (FINITE | {"orders": [build_order(1, due=28)]}, 2, "orders due after the last day"),
        (FINITE | {"stock": [build_stock(30, safety_stock=5)]}, 2, "stock.safety_stock"),
        (FINITE | {"customers": [{"id": "ann", "site": "shop", "late_cost": 1}]}, 2, "defaults of `late_cost`"),
        (FINITE | {"orders": [build_order(1, due=27)]}, 1, "cost rose"),
    ],
)
def test_unversioned_baseline_is_rejected_only_if_changed_rule_applies(
    command, changes, expected_status, expected_text
):
    Path("shop.json").write_text(json.dumps(build_shop(**changes)))
    arguments = "test", "shop.json", "--planner", "current", "--baseline", (path := Path("baseline.yaml"))
    command(*arguments, "--update")
    current = path.read_text()
    path.write_text(unversioned := current.replace("    scoring: 2\n", ""))
    assert (unversioned != current, command(*arguments).status) == (True, 0)

    path.write_text(re.sub(r"cost: [\d.]+", "cost: 1", current))
    assert command(*arguments).status == 1

    path.write_text(re.sub(r"cost: [\d.]+", "cost: 1", unversioned))
    result = command(*arguments)
    assert (result.status, expected_text in result.out + result.err) == (expected_status, True)
    assert ("--update" in result.err) == (expected_status == 2)
    assert (command(*arguments, "--update").status, path.read_text()) == (0, current)
