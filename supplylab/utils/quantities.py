"""Fixed-point quantities. The simulator counts integer microunits, so that rounding errors never accumulate."""

UNIT = 1_000_000
UNLIMITED = 10**30  # larger than any quantity


def to_microunits(units: float) -> int:
    """Convert `units` to the nearest number of microunits."""
    return round(units * UNIT)


def to_units(microunits: int) -> float:
    """Convert `microunits` to units. A whole number of units is returned as an `int`."""
    return microunits // UNIT if microunits % UNIT == 0 else microunits / UNIT


def format_units(units: float) -> str:
    """Format `units` with thousands separators and at most six decimals."""
    return f"{units:,.6f}".rstrip("0").rstrip(".")


def round_up(quantity: int, step: int) -> int:
    """Return the smallest multiple of `step` that is at least `quantity`."""
    return -(-quantity // step) * step


def round_down(quantity: int, step: int) -> int:
    """Return the largest multiple of `step` that is at most `quantity`."""
    return quantity - quantity % step
