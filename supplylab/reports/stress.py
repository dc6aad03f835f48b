"""The report of `stress`."""

from collections.abc import Iterator, Sequence
from typing import Any

from supplylab.experiments.stress import Outage, StressData
from supplylab.reports import comparison_text as text
from supplylab.reports import formatting as fmt
from supplylab.reports.audit_text import describe_assumed_penalties
from supplylab.reports.charts.factories import ChartFactories
from supplylab.reports.report import Report
from supplylab.reports.run_text import build_case_notes
from supplylab.reports.table import Table
from supplylab.sim.scores import estimate_score

_CHANGE_COLUMNS = {"cost": fmt.MONEY.difference, "penalties": fmt.MONEY.difference, "fill_rate": fmt.PERCENT.difference}
_COLUMNS = {"target": fmt.TEXT, "kind": fmt.TEXT, "time_to_survive": fmt.UNITS, **_CHANGE_COLUMNS}
_COLUMNS |= {"cost_rank": fmt.UNITS, "runs_affected": fmt.UNITS}


class Stress(Report, StressData):
    """Suppliers, lines, sites and modes, ranked by time to survive their outage."""

    @property
    def title(self) -> str:
        return f"Stress test of {self.scenario.name or 'the scenario'} under {self.planner}"

    @property
    def answer(self) -> list[str]:
        caveat = text.describe_low_fill_rate(estimate_score("fill_rate", self.base), self.scenario.name, self.planner)
        return [*caveat, *self._iter_conclusions()]

    @property
    def method_notes(self) -> list[str]:
        method = (
            f"Each outage starts on {fmt.format_day_phrase(self.scenario, self.start)}, without warning. Time to "
            "survive is the median number of days until the first service impact of an outage that never ends; "
            "blank means no impact if no run is affected, and inconclusive otherwise."
        )
        return [method, *build_case_notes(self, len(self.base))]

    @property
    def tables(self) -> dict[str, Table]:
        by_cost, rows = sorted(self.outages, key=lambda outage: -outage.cost.mean), []
        for outage in self.outages:
            changes = outage.cost, outage.penalties and outage.penalties.mean, outage.fill_rate
            kind, rank = fmt.format_list(outage.kinds), by_cost.index(outage) + 1
            rows.append([outage.target, kind, outage.time_to_survive, *changes, rank, outage.affected_count])
        return {"outages": Table(f"Effect of an outage of {fmt.format_count(self.days, 'day')}", _COLUMNS, rows)}

    @property
    def charts(self) -> ChartFactories:
        from supplylab.reports.charts.registry import build_stress_charts

        return build_stress_charts(self)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"planner": self.planner}

    def _iter_conclusions(self) -> Iterator[str]:
        outages = self.outages
        yield f"{text.describe_weakest_point(self)}.{_describe_ties(outages)}"
        for kind in ("supplier", "line"):  # a single site is always the weakest point, and these can be acted on
            group = [outage for outage in outages if kind in outage.kinds]
            if group and group[0] is not outages[0] and group[0].time_to_survive is not None:
                impact = text.describe_time_to_survive(group[0])
                yield f"The weakest {kind} is {group[0].target}: {impact}.{_describe_ties(group)}"
        costliest = max(outages, key=lambda outage: outage.cost.mean)
        if costliest.cost.low > 0:
            days, cost = fmt.format_count(self.days, "day"), fmt.format_currency(self.scenario, costliest.cost.mean)
            penalties = "assumed penalties" if any(describe_assumed_penalties(self.scenario)) else "penalties"
            subject = f"The highest-cost outage of {days} is that of {text.format_target(costliest)}"
            yield f"{subject}: it adds {cost} to the cost, {penalties} included."
        if inconclusive := [outage for outage in outages if outage.is_inconclusive]:
            counts = (f"{text.format_target(row)} in {row.affected_count} of {len(self.base)}" for row in inconclusive)
            yield (
                "The result is inconclusive where service is worse only in some replications: "
                f"{fmt.format_list(counts)}. The mean effect is not significant; raise --replications to decide."
            )
        no_impact = [row.target for row in outages if row.time_to_survive is None and not row.affected_count]
        if 0 < len(no_impact) < len(outages):
            yield f"Service is not affected within the run by the loss of any one of: {fmt.format_list(no_impact)}."


def _describe_ties(outages: Sequence[Outage]) -> str:
    """Return a sentence on the `outages` that have the same time to survive as the first, if there are any."""
    first, *rest = outages
    ties = [text.format_target(outage) for outage in rest if outage.time_to_survive == first.time_to_survive]
    return f" It ties with {fmt.format_list(ties)}." if ties and first.time_to_survive is not None else ""
