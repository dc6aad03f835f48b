import pytest

from supplylab.utils.quantities import format_units, round_down, round_up, to_microunits, to_units


def test_microunits_add_without_rounding_error():
    assert to_units(to_microunits(0.1) + to_microunits(0.2)) == 0.3


def test_to_units_returns_int_for_whole_quantity():
    assert repr(to_units(150_000_000)) == "150"


@pytest.mark.parametrize(("units", "expected"), [(0, "0"), (1200, "1,200"), (2.5, "2.5"), (1 / 3, "0.333333")])
def test_format_units_drops_trailing_zeros(units, expected):
    assert format_units(units) == expected


@pytest.mark.parametrize(("quantity", "expected"), [(0, (0, 0)), (7, (5, 10)), (10, (10, 10)), (-7, (-10, -5))])
def test_round_down_and_round_up_return_adjacent_multiples(quantity, expected):
    assert (round_down(quantity, 5), round_up(quantity, 5)) == expected
