"""Lot sizes: minimums, packs, yield and the economic order quantity.

Integer quantities are in microunits, with a yield rate in millionths. Planners round to packs in float units, because
their requirements are not whole microunits.
"""

import math

from supplylab.utils.quantities import UNIT, round_down, round_up

PACK_TOLERANCE = 1e-7  # the fraction of a pack that is treated as floating-point error


def round_up_to_lot(quantity: int, minimum: int, pack_size: int, increment: int) -> int:
    """Return the smallest multiple of `pack_size` (0 for none) and `increment` that meets `quantity` and `minimum`."""
    return round_up(max(quantity, minimum), math.lcm(pack_size or increment, increment))


def compute_net_quantity(gross_quantity: int, yield_rate: int, increment: int) -> int:
    """Return what is left of `gross_quantity` after scrap, rounded down to a multiple of `increment`."""
    return round_down(gross_quantity * yield_rate // UNIT, increment)


def compute_gross_quantity(net_quantity: int, yield_rate: int, increment: int) -> int:
    """Return the smallest multiple of `increment` that yields `net_quantity` after scrap."""
    return round_up(-(-round_up(net_quantity, increment) * UNIT // yield_rate), increment)


def round_up_to_pack(units: float, pack_size: float) -> float:
    """Return the smallest multiple of `pack_size` that is at least `units`, within `PACK_TOLERANCE`."""
    rounded = math.ceil(units / pack_size - PACK_TOLERANCE) * pack_size
    return round(rounded, 6) if pack_size % 1 else rounded


def round_down_to_pack(units: float, pack_size: float) -> float:
    """Return the largest multiple of `pack_size` that is at most `units`, within `PACK_TOLERANCE`."""
    rounded = math.floor(units / pack_size + PACK_TOLERANCE) * pack_size
    return round(rounded, 6) if pack_size % 1 else rounded


def compute_eoq(fixed_cost: float, daily_demand: float, holding_cost: float) -> float:
    """Return the economic order quantity for `fixed_cost` per lot and a positive `holding_cost` per unit and day."""
    return math.sqrt(2 * fixed_cost * daily_demand / holding_cost)


def compute_economic_cycle(fixed_cost: float, daily_holding_cost: float) -> float:
    """Return the days between economic lots. `daily_holding_cost` is the cost of holding a day's demand for a day."""
    return compute_eoq(fixed_cost, 1, daily_holding_cost)
