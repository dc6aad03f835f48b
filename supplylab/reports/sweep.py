"""The report of `sweep`."""

from functools import cached_property
from typing import Any

from supplylab.experiments.sweep import SweepData, SweepPoint
from supplylab.reports.charts.factories import ChartFactories
from supplylab.reports.comparison_text import format_point_label
from supplylab.reports.formatting import MONEY, PERCENT, TEXT, format_currency, format_list, format_percent
from supplylab.reports.report import Report
from supplylab.reports.run_text import build_case_notes
from supplylab.reports.table import Table

_ESTIMATE_COLUMNS = {"fill_rate": PERCENT, "cost": MONEY}
_MEAN_COLUMNS = {"otif": PERCENT, "cash_spent": MONEY, "penalties": MONEY}


class Sweep(Report, SweepData):
    """Cost and service at each point of a sweep."""

    @property
    def title(self) -> str:
        return f"{self.scenario.name or 'Sweep'} under {self.planner}: {format_list(axis.name for axis in self.inputs)}"

    @property
    def answer(self) -> list[str]:
        lines = [f"The cheapest is {self._describe_point(self.cheapest)}"]
        if ties := [p for p in self.points if p is not self.cheapest and self.estimate_extra_cost(p).is_zero_included]:
            lines.append(f"Not significantly costlier: {format_list(('/'.join(p.values) for p in ties), 8)}.")
        if self.frontier and self.frontier[-1] is not self.cheapest:
            lines.append(f"The best service is at {self._describe_point(self.frontier[-1])}")
        if self.is_cheapest_on_boundary and not ties:
            lines.append("The cheapest lies at the edge of the range, so a wider range may hold a cheaper one.")
        return lines

    @property
    def method_notes(self) -> list[str]:
        return build_case_notes(self, self.replications)

    @cached_property
    def tables(self) -> dict[str, Table]:
        columns = {axis.name: TEXT for axis in self.inputs}
        columns |= {**_ESTIMATE_COLUMNS, "over_cheapest": MONEY.difference, **_MEAN_COLUMNS, "frontier": TEXT}
        rows = [
            [
                *(float(v) if axis.numbers else v for axis, v in zip(self.inputs, point.values, strict=True)),
                *map(point.estimate_score, _ESTIMATE_COLUMNS),
                self.estimate_extra_cost(point),
                *(score and score.mean for score in map(point.estimate_score, _MEAN_COLUMNS)),
                "yes" if point in self.frontier else "",
            ]
            for point in self.points
        ]
        return {"points": Table("Scores at each point", columns, rows)}

    @property
    def charts(self) -> ChartFactories:
        from supplylab.reports.charts.registry import build_sweep_charts

        return build_sweep_charts(self)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"planner": self.planner}

    def _describe_point(self, point: SweepPoint) -> str:
        cost, fill_rate = format_currency(self.scenario, point.get_mean("cost")), point.estimate_score("fill_rate")
        service = f" and a fill rate of {format_percent(fill_rate.mean)}" if fill_rate else ""
        return f"{format_point_label(self, point)}: a cost of {cost}{service}."
