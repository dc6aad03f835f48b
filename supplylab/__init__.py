"""A sandbox for supply-chain operations: a planner plans, and a simulator executes and scores the plan.

The public names are defined in `supplylab.api`. It is imported on first use, so that `supplylab --help` stays fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from supplylab.version import __version__ as __version__

if TYPE_CHECKING:
    from supplylab.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # Tools probe modules for private names, which must not trigger the import.
        if name == "__all__" or (not name.startswith("_") and name in __dir__()):
            return getattr(import_module("supplylab.api"), name)
        raise AttributeError(f"module 'supplylab' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*import_module("supplylab.api").__all__, "__version__"]
