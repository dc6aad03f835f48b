"""Array types and operations on daily series."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def shift_series(values: Floats, days: float) -> Floats:
    """Return `values` delayed by `days`, or advanced if `days` is negative, padded with zeros to the same length."""
    shifted = np.zeros(len(values))
    shift = int(min(days, len(values)))
    count = max(0, len(values) - abs(shift))
    shifted[max(shift, 0) :][:count] = values[max(-shift, 0) :][:count]
    return shifted
