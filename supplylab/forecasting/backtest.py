"""Holdout evaluation: how well a distribution fitted to earlier periods predicts the last ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from supplylab.utils.arrays import Floats

_DRAW_COUNT = 2000


@dataclass(frozen=True)
class Backtest:
    """The `actual` total of each period, and the predicted mean and 90% interval of the last `holdout_count`."""

    actual: Floats
    holdout_count: int
    mean: float
    low: float
    high: float

    @property
    def covered_count(self) -> int:
        """The number of holdout periods that are within the interval."""
        return sum(int(self.low <= units <= self.high) for units in self.actual[-self.holdout_count :])


def run_backtest(series: Sequence[Floats], holdout_count: int, fit: Callable[[Floats], ArrayLike]) -> Backtest:
    """Fit each of `series` without its last `holdout_count` periods, and predict one period of their sum.

    A series has a row for each period and a column for each day. `fit` takes daily values, and returns equally likely
    values of the fitted distribution. Days and series are assumed to be independent.
    """
    actual, totals, generator = np.zeros(len(series[0])), np.zeros(_DRAW_COUNT), np.random.default_rng(0)
    for units in series:
        actual += units.sum(axis=1)
        values = np.asarray(fit(units[:-holdout_count].ravel()))
        totals += generator.choice(values, (_DRAW_COUNT, units.shape[1])).sum(axis=1)
    return Backtest(actual, holdout_count, totals.mean(), *np.quantile(totals, [0.05, 0.95]))
