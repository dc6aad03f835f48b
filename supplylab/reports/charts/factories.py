"""The type of a report's charts. It is apart from the charts, so that importing it does not load Matplotlib."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ChartFactories = dict[str, Callable[[], "Figure"]]
