"""The report of `bound`."""

from dataclasses import asdict
from typing import Any

from supplylab.experiments.bound import BoundData
from supplylab.reports.formatting import format_estimate
from supplylab.reports.report import JSON_HEADER, Presenter
from supplylab.reports.run_text import describe_method


class Bound(Presenter, BoundData):
    """A lower bound on cost, with its sentences and its JSON form."""

    @property
    def answer(self) -> list[str]:
        cost = format_estimate("cost", self.cost)
        conclusion = f"No plan for {self.scenario.name} can cost less than {cost}, even with perfect information."
        return [conclusion, describe_method(self.scenario, len(self.costs), self.seed)]

    def to_dict(self) -> dict[str, Any]:
        header = {**JSON_HEADER, "scenario": self.scenario.name, "seed": self.seed}
        return header | {"replications": len(self.costs), "bound": asdict(self.cost)}

    def __repr__(self) -> str:
        return f"<Bound of {self.cost.mean:.6g}>"
