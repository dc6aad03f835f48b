"""Validation of the arguments that experiments share."""

from supplylab.errors import InputError


def validate_counts(**counts: int | None) -> None:
    """Raise `InputError` if any of `counts`, given by parameter name, is below 1. None means the default."""
    for name, count in counts.items():
        if count is not None and count < 1:
            raise InputError(f"`{name}` must be 1 or more, got {count}")
