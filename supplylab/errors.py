"""The exceptions whose messages are shown to users."""


class SupplylabError(Exception):
    """An error with a message for the user. `exit_status` is the status with which the command exits."""

    exit_status = 1


class InputError(SupplylabError):
    """A scenario, plan file or option cannot be used."""

    exit_status = 2


class PlannerError(SupplylabError):
    """A planner gave no usable plan."""


class InconclusiveError(SupplylabError):
    """A model could not be called because of a server, a key or a budget: neither a pass nor a failure."""

    exit_status = 3
