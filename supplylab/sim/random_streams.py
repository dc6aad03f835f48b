"""Random streams. A sample depends only on the seed, the replication, its row's key and the day."""

import hashlib
from dataclasses import dataclass

import numpy as np

from supplylab.scenarios.distributions import Distribution
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables import Supply
from supplylab.utils.arrays import Floats

PRESAMPLE_DAYS = 14  # sampled with the scored days, since most run-outs are shorter and a second block is slow


@dataclass(frozen=True)
class RandomSampler:
    """The random values of one replication. A dry run has its own streams, and also samples the open risks."""

    seed: int = 0
    replication: int = 0
    is_dry_run: bool = False

    def sample_uniforms(self, key: object, days: range) -> Floats:
        """Return two numbers in (0, 1) for each of `days`, for a value and its rounding. `repr(key)` is hashed."""
        digest = hashlib.blake2b(repr((self.seed, self.replication, self.is_dry_run, key)).encode(), digest_size=16)
        bit_generator = np.random.PCG64(int.from_bytes(digest.digest())).advance(2 * days.start)
        return np.maximum(np.random.Generator(bit_generator).random((len(days), 2)), 1e-17)

    def sample_values(
        self, key: object, distribution: Distribution, days: range, is_integer: bool, scale: Floats | float = 1
    ) -> Floats:
        """Return a sample times `scale` for each of `days`. With `is_integer`, random rounding keeps the mean."""
        levels, roundings = self.sample_uniforms(key, days).T
        values = distribution.quantile(levels) * scale
        return np.floor(values.round(9) + roundings) if is_integer else values


@dataclass(frozen=True)
class MeanSampler:
    """A deterministic sampler: each value is its mean, and an event with a probability below 1 does not occur."""

    def sample_values(
        self, key: object, distribution: Distribution, days: range, is_integer: bool, scale: Floats | float = 1
    ) -> Floats:
        """Return the mean times `scale` for each of `days`. With `is_integer`, remainders carry forward."""
        means: Floats = np.full(len(days), distribution.mean) * scale
        return np.diff(np.floor(np.cumsum(means) + 0.5), prepend=0) if is_integer else means


Sampler = RandomSampler | MeanSampler


def is_stochastic(scenario: Scenario) -> bool:
    """Return whether two replications of `scenario` can differ. `forecast` and `risks` are never sampled."""
    discrete_items = {item.id for item in scenario.items if not item.fractional}
    fractional_events = [event for event in scenario.events if event.effect == "demand" and (event.value or 0) % 1]
    supplies: list[Supply] = [*scenario.offers, *scenario.routings, *scenario.lanes]
    for row in scenario.demand:
        factors = [1, *(event.value or 0 for event in fractional_events if event.target in (row.customer, row.item))]
        is_fractional = row.by_week or len(factors) > 2 or any(round(row.daily.mean * f, 9) % 1 for f in factors)
        if row.size_distribution.sd or (is_fractional and row.item in discrete_items):  # rounded at random
            return True
    day_counts = [row.lead_time for row in supplies] + [days for e in scenario.events for days in (e.start, e.days)]
    is_uncertain = any(event.probability not in (None, 0, 1) for event in scenario.events)
    return is_uncertain or any(days and not days.is_integer for days in day_counts)
