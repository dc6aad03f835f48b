import math

import numpy as np
import pytest

from supplylab.utils.arrays import shift_series


@pytest.mark.parametrize(
    ("days", "expected"),
    [(0, [1, 2, 3]), (1, [0, 1, 2]), (-2, [3, 0, 0]), (3, [0, 0, 0]), (-9, [0, 0, 0]), (math.inf, [0, 0, 0])],
)
def test_shift_series_pads_with_zeros(days, expected):
    assert shift_series(np.array([1.0, 2, 3]), days).tolist() == expected
