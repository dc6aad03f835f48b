"""Constants and probability distributions: `5`, `poisson(5)`, `normal(5, 1)` and so on.

Each is defined by its quantile function. Two scenarios that differ in a parameter therefore map the same uniform random
numbers to similar values, which reduces the variance of paired comparisons.
"""

import inspect
import math
import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from statistics import NormalDist
from types import ModuleType

import numpy as np

from supplylab.utils.arrays import Floats

QuantileFunction = Callable[[Floats], Floats]
DistributionSpec = tuple[float, float, QuantileFunction]  # mean, standard deviation, quantile function

MAX_VALUE = 1e12
_MAX_COUNT_STD_DEV = 100_000  # limits the size of a count distribution's probability table
_MIN_STD_DEV = 1e-9  # below this, all samples are equal and shape parameters overflow
_QUANTILE_GRID = (np.arange(1000) + 0.5) / 1000


class Distribution:
    """A probability distribution, or a constant, whose `sd` is 0. Create one with `parse` or `build_constant`."""

    def __init__(self, text: str, mean: float, sd: float, quantile: QuantileFunction) -> None:
        self.text, self.mean, self.sd, self.quantile = text, mean, sd, quantile
        self.is_integer = not sd and mean.is_integer()  # an integer constant needs no random rounding
        self.rounded_mean = math.floor(mean + 0.5)

    @cached_property
    def quantile_values(self) -> Floats:
        """Equally likely values in ascending order, for expectations that have no closed form."""
        return self.quantile(_QUANTILE_GRID)

    def __repr__(self) -> str:
        return self.text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Distribution) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __reduce__(self) -> tuple[object, ...]:
        return (parse, (self.text,)) if self.sd else (build_constant, (self.mean,))


@lru_cache(maxsize=4096)
def build_constant(value: float) -> Distribution:
    """Return the distribution that always gives `value`."""
    value += 0.0  # a float, and never -0.0, which would share the cache entry of 0.0
    return Distribution(repr(value).removesuffix(".0"), value, 0.0, lambda u: np.full(u.shape, value))


@lru_cache(maxsize=4096)
def parse(text: str) -> Distribution:
    """Parse `text` as a number or as one of `SIGNATURES`. Raises a `ValueError` that says what is allowed."""
    call = re.fullmatch(r"([A-Za-z_ -]+)\((.*)\)", text.strip())
    if not call:
        if "(" in text and ")" not in text:
            raise ValueError("lacks its closing bracket; inside { } a distribution needs quotes: 'normal(5, 1)'")
        return build_constant(_parse_number(text, f"must be a number, or one of {', '.join(SIGNATURES.values())}"))
    name = re.sub("[ -]", "_", call[1].strip().lower())
    if name not in SIGNATURES:
        raise ValueError(f"is not a known distribution; use one of {', '.join(SIGNATURES.values())}")
    usage = f"must be written {SIGNATURES[name]}"
    arguments = [[_parse_number(part, usage) for part in argument.split(":")] for argument in call[2].split(",")]
    if name == "empirical" and {len(argument) for argument in arguments} in ({1}, {2}):
        mean, sd, quantile = _build_empirical(arguments)
    elif name in _BUILDERS and [len(argument) for argument in arguments] == [1] * (SIGNATURES[name].count(",") + 1):
        mean, sd, quantile = _BUILDERS[name](*(argument[0] for argument in arguments))
    else:
        raise ValueError(usage)
    argument_text = ", ".join(": ".join(build_constant(part).text for part in argument) for argument in arguments)
    if sd < _MIN_STD_DEV:
        return build_constant(float(mean))
    return Distribution(f"{name}({argument_text})", float(mean), float(sd), quantile)


def _parse_number(text: str, usage: str) -> float:
    try:
        value = float(text)
    except ValueError:
        raise ValueError(usage) from None
    if not 0 <= value <= MAX_VALUE:
        raise ValueError(f"takes numbers from 0 to {MAX_VALUE:,.0f}")
    return value


def _import_special() -> ModuleType:
    import scipy.special  # slow to import, and most commands sample nothing

    return scipy.special


def _build_count_distribution(mean: float, sd: float, cdf: Callable[[Floats], Floats]) -> DistributionSpec:
    if sd > _MAX_COUNT_STD_DEV or sd**2 > _MAX_COUNT_STD_DEV * mean:
        raise ValueError("is too wide for a count; use gamma(mean, sd)")

    def compute_quantile(u: Floats) -> Floats:
        values = np.arange(max(0, math.floor(mean - 10 * sd)), mean + 10 * sd + 25 * sd**2 / mean, dtype=float)
        return np.asarray(values[np.searchsorted(cdf(values)[:-1], u)])

    return mean, sd, compute_quantile


def _build_poisson(mean: float) -> DistributionSpec:
    return _build_count_distribution(mean, math.sqrt(mean), lambda k: _import_special().pdtr(k, mean))


def _build_negative_binomial(mean: float, sd: float) -> DistributionSpec:
    if not 0 < mean < sd**2:
        raise ValueError("needs a mean above 0 and an sd above the mean's square root; for less spread use poisson")
    successes, probability = mean**2 / (sd**2 - mean), mean / sd**2
    return _build_count_distribution(mean, sd, lambda k: _import_special().betainc(successes, k + 1, probability))


def _build_normal(mean: float, sd: float) -> DistributionSpec:
    standard = NormalDist()
    if sd and sd * standard.pdf(mean / sd) - mean * standard.cdf(-mean / sd) > 0.01 * mean:
        raise ValueError(f"falls below 0 so often that its mean would move by over 1%; use gamma({mean:g}, {sd:g})")
    return mean, sd, lambda u: np.maximum(0, mean + sd * _import_special().ndtri(u))


def _check_mean(mean: float, sd: float) -> None:
    if sd > 1000 * mean:
        raise ValueError("needs a mean above 0, and an sd of at most 1,000 times the mean")


def _build_gamma(mean: float, sd: float) -> DistributionSpec:
    _check_mean(mean, sd)
    return mean, sd, lambda u: _import_special().gammaincinv((mean / sd) ** 2, u) * sd**2 / mean


def _build_lognormal(mean: float, sd: float) -> DistributionSpec:
    _check_mean(mean, sd)
    variance = math.log1p((sd / mean) ** 2) if sd else 0
    return mean, sd, lambda u: mean * np.exp(math.sqrt(variance) * _import_special().ndtri(u) - variance / 2)


def _build_uniform(low: float, high: float) -> DistributionSpec:
    if not (low.is_integer() and high.is_integer() and low <= high):
        raise ValueError("needs two whole numbers, the lower first")
    count = high - low + 1
    return (low + high) / 2, math.sqrt((count**2 - 1) / 12), lambda u: low + np.floor(u * count)


def _build_triangular(low: float, peak: float, high: float) -> DistributionSpec:
    if not low <= peak <= high:
        raise ValueError("needs its three numbers in rising order: lowest, most likely, highest")
    width, rise, fall = high - low, peak - low, high - peak

    def compute_quantile(u: Floats) -> Floats:
        return np.where(u * width < rise, low + np.sqrt(u * width * rise), high - np.sqrt((1 - u) * width * fall))

    return (low + peak + high) / 3, math.sqrt((width**2 + rise**2 + fall**2) / 36), compute_quantile


def _build_empirical(arguments: list[list[float]]) -> DistributionSpec:
    values, weights = np.array(sorted([*argument, 1.0][:2] for argument in arguments)).T
    if not weights.any():
        raise ValueError("needs a weight above 0")
    values = values[weights > 0]
    probabilities = weights[weights > 0] / weights.sum()
    mean = values @ probabilities if values[0] < values[-1] else values[0]
    sd = math.sqrt((values - mean) ** 2 @ probabilities)
    return mean, sd, lambda u: values[np.searchsorted(np.cumsum(probabilities)[:-1], u)]


_BUILDERS: dict[str, Callable[..., DistributionSpec]] = {
    "poisson": _build_poisson,
    "normal": _build_normal,
    "gamma": _build_gamma,
    "lognormal": _build_lognormal,
    "negative_binomial": _build_negative_binomial,
    "uniform": _build_uniform,
    "triangular": _build_triangular,
}
# Error messages and the docs quote these, so the parameter names of the builders are part of the interface.
SIGNATURES = {name: f"{name}({', '.join(inspect.signature(build).parameters)})" for name, build in _BUILDERS.items()}
SIGNATURES["empirical"] = "empirical(value: weight, ...)"
