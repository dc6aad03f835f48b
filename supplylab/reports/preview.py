"""The report of `plan`."""

import logging
from os import PathLike

from supplylab.agent.plan_file import save_plan
from supplylab.experiments.preview import PreviewData
from supplylab.reports.audit_text import describe_ending_forecasts, describe_long_lead_times, describe_unused_forecast
from supplylab.reports.report import Presenter
from supplylab.reports.run_text import describe_stock_change, format_lines_and_units


class Preview(Presenter, PreviewData):
    """A plan and its expected outcome, with warnings."""

    @property
    def warning(self) -> str:
        """Which orders the plan leaves out, why, and what to do about it. Empty if it leaves out none."""
        if not (orders := self.excluded_orders):
            return ""
        return (
            f"This plan leaves out {format_lines_and_units(orders)} whose `placed` day is the first day or later, "
            "as a planner sees an order only the morning after it is placed. Use `run` without a saved plan, "
            "which plans again as orders come in, or clear `placed` to plan for them all."
        )

    @property
    def forecast_warnings(self) -> list[str]:
        return [*describe_unused_forecast(self.scenario), *describe_ending_forecasts(self.view)]

    @property
    def notes(self) -> list[str]:
        """The caveats that a reader of the plan needs, apart from `warning`."""
        stock_change = describe_stock_change(self.view, [self.outcome])
        return [*stock_change, *self.forecast_warnings, *describe_long_lead_times(self.view)]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the plan to the file `path`."""
        save_plan(self.plan, path)


def build_logged_preview(data: PreviewData) -> Preview:
    """Return the report of `data` and log its warnings, for a caller that does not print them."""
    preview = Preview.from_data(data)
    for warning in filter(None, (preview.warning, *preview.forecast_warnings)):
        logging.getLogger(__name__).warning("%s", warning)
    return preview
