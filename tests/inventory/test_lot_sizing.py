"""Lot sizes, against hand arithmetic."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supplylab.inventory.lot_sizing import (
    compute_economic_cycle,
    compute_eoq,
    compute_gross_quantity,
    compute_net_quantity,
    round_down_to_pack,
    round_up_to_lot,
    round_up_to_pack,
)
from supplylab.utils.quantities import UNIT


@pytest.mark.parametrize(
    ("quantity", "minimum", "pack_size", "increment", "expected"),
    [(7, 0, 5, 1, 10), (7, 12, 5, 1, 15), (7, 0, 0, 2, 8), (7, 0, 3, 2, 12)],
)
def test_round_up_to_lot_meets_the_minimum_pack_and_increment(quantity, minimum, pack_size, increment, expected):
    assert round_up_to_lot(quantity, minimum, pack_size, increment) == expected


@pytest.mark.parametrize(
    ("units", "pack_size", "expected"),
    [
        (7, 5, (5, 10)),
        (10, 5, (10, 10)),
        (0.1 + 0.2, 0.1, (0.3, 0.3)),
        (0.3, 0.1, (0.3, 0.3)),
        (0.6, 0.25, (0.5, 0.75)),
    ],
)
def test_pack_rounding_ignores_floating_point_error(units, pack_size, expected):
    assert (round_down_to_pack(units, pack_size), round_up_to_pack(units, pack_size)) == expected


@pytest.mark.parametrize(("gross_units", "increment", "expected"), [(100, UNIT, 95), (10, UNIT, 9), (10, 1, 9.5)])
def test_compute_net_quantity_rounds_down_after_scrap(gross_units, increment, expected):
    assert compute_net_quantity(gross_units * UNIT, 950_000, increment) == expected * UNIT


@pytest.mark.parametrize(("net_quantity", "expected"), [(95 * UNIT, 100), (96 * UNIT, 102), (9_100_000, 11)])
def test_compute_gross_quantity_rounds_up_before_scrap(net_quantity, expected):
    assert compute_gross_quantity(net_quantity, 950_000, UNIT) == expected * UNIT


@given(st.integers(1, 10**12), st.integers(1, UNIT), st.sampled_from([1, UNIT]))
def test_gross_quantity_is_the_smallest_that_yields_the_net_quantity(net_quantity, yield_rate, increment):
    gross_quantity = compute_gross_quantity(net_quantity, yield_rate, increment)
    assert compute_net_quantity(gross_quantity, yield_rate, increment) >= net_quantity
    assert compute_net_quantity(gross_quantity - increment, yield_rate, increment) < net_quantity


def test_compute_eoq_and_its_cycle_follow_the_square_root_formula():
    """sqrt(2 x 320 x 10 / 1) is 80 units, which is 8 days of demand."""
    assert compute_eoq(fixed_cost=320, daily_demand=10, holding_cost=1) == 80
    assert compute_economic_cycle(fixed_cost=320, daily_holding_cost=10) == 8
