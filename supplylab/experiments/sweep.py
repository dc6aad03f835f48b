"""`sweep`: vary one or two inputs, on the same random numbers."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from os import PathLike

from supplylab.agent.planners.registry import PlannerSpec
from supplylab.errors import InputError
from supplylab.experiments import cases
from supplylab.experiments.checkpoint import ReplicationScores, score_cases
from supplylab.experiments.run import PlanSpec, prepare_run
from supplylab.scenarios import ScenarioSource, load
from supplylab.scenarios.change_syntax import Change, parse_change
from supplylab.scenarios.changes import changed
from supplylab.scenarios.resolution import resolve_scenario
from supplylab.sim.parallel.replications import ProgressCallback
from supplylab.sim.scores import estimate_score
from supplylab.utils.intervals import Estimate, estimate_difference

MAX_POINTS, DEFAULT_STEP_COUNT = 2_500, 6
_NUMBER = r"-?\d{1,12}(?:\.\d+)?"


@dataclass(frozen=True)
class SweepInput:
    """One axis of a sweep: `change`, applied with each of `values`."""

    change: Change
    values: Sequence[str]

    @property
    def name(self) -> str:
        return str(self.build_change("")).removesuffix("=" if self.change.action == "set" else "")

    @property
    def numbers(self) -> list[float]:
        """The values as numbers, or an empty list if any is not a number."""
        is_numeric = all(re.fullmatch(_NUMBER, value) for value in self.values)
        return list(map(float, self.values)) if is_numeric else []

    def build_change(self, value: str) -> Change:
        return self.change.model_copy(update={"value": value})


def parse_input(text: str) -> SweepInput:
    """Parse a change with several values: `5,10,20`, `0..60` in about six steps, or `0..60/15`."""
    change = parse_change(text)
    if span := re.fullmatch(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})(?:\s*/\s*({_NUMBER}))?", change.value or ""):
        first, last, step_text = span.groups()
        low, high = float(first), float(last)
        is_integer = "." not in first + last and change.action != "multiply"
        step = float(step_text) if step_text else _round_step((high - low) / DEFAULT_STEP_COUNT, is_integer)
        if not 0 < step <= high - low <= step * MAX_POINTS:
            raise InputError(f"`{text}` must run from a lower value to a higher, in 1 to {MAX_POINTS:,} steps")
        numbers = [*(low + step * index for index in range(math.ceil((high - low) / step - 1e-9))), high]
        values = [f"{round(number, 9):.12g}" for number in numbers]
    else:
        values = [value.strip() for value in re.findall(r"(?:\([^)]*\)|[^,])+", change.value or "")]
    if len(values := list(dict.fromkeys(values))) < 2:
        raise InputError(f"`{text}` must give a column several values, such as demand.daily*=0.8,1,1.2 or days=30..90")
    return SweepInput(change, values)


def _round_step(exact: float, is_integer: bool) -> float:
    if exact <= 0:
        return 0
    power = 10.0 ** math.floor(math.log10(exact))
    nearest = min((power * size for size in (1, 2, 5, 10)), key=lambda step: abs(math.log(step / exact)))
    return max(1, nearest) if is_integer else nearest


@dataclass(frozen=True, eq=False)
class SweepPoint:
    """One combination of the inputs' `values`, with the scores of its replications."""

    values: tuple[str, ...]
    replication_scores: Sequence[ReplicationScores]

    def estimate_score(self, name: str) -> Estimate | None:
        return estimate_score(name, self.replication_scores)

    def get_mean(self, name: str) -> float:
        """Return the mean of the score `name`, or NaN if it has no value."""
        return score.mean if (score := self.estimate_score(name)) else math.nan

    @cached_property
    def operating_cost(self) -> float:
        """The cost before penalties, which already price service."""
        return self.get_mean("cost") - self.get_mean("penalties")


@dataclass(frozen=True)
class SweepData(cases.BaseCase):
    """`points` has every combination of the values of `inputs`. The last input changes fastest."""

    inputs: Sequence[SweepInput]
    points: Sequence[SweepPoint]

    @property
    def replications(self) -> int:
        return len(self.points[0].replication_scores)

    @cached_property
    def cheapest(self) -> SweepPoint:
        return min(self.points, key=lambda point: point.get_mean("cost"))

    @property
    def is_cheapest_on_boundary(self) -> bool:
        """Whether the cheapest point has the lowest or the highest value of a numeric input."""
        pairs = ((axis.numbers, value) for axis, value in zip(self.inputs, self.cheapest.values, strict=True))
        return any(numbers and float(value) in (min(numbers), max(numbers)) for numbers, value in pairs)

    @cached_property
    def frontier(self) -> list[SweepPoint]:
        """The points that are Pareto-optimal in fill rate and operating cost, sorted by that cost."""
        frontier: list[SweepPoint] = []
        for point in sorted(self.points, key=lambda point: (point.operating_cost, -point.get_mean("fill_rate"))):
            if point.get_mean("fill_rate") > (frontier[-1].get_mean("fill_rate") if frontier else -1):
                frontier.append(point)
        return frontier

    def list_changes(self, point: SweepPoint) -> list[Change]:
        """Return the changes that turn the base case into `point`."""
        return list(map(SweepInput.build_change, self.inputs, point.values, strict=True))

    def estimate_extra_cost(self, point: SweepPoint) -> Estimate:
        """Estimate the paired difference in cost between `point` and the cheapest point."""
        return estimate_difference(*([row.cost for row in side.replication_scores] for side in (self.cheapest, point)))


def run_sweep(
    scenario: ScenarioSource,
    vary: str | Sequence[str],
    changes: cases.Changes = (),
    *,
    planner: PlannerSpec | None = None,
    plan: PlanSpec | None = None,
    replications: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    checkpoint_path: str | PathLike[str] | None = None,
    progress: ProgressCallback | None = None,
) -> SweepData:
    """Apply `changes` to `scenario`, then simulate every combination of the values of the one or two inputs in `vary`.

    `planner` defaults to `current`, or to `mrp` if there are no rules. An interrupted call resumes from the file
    `checkpoint_path`. The other parameters are those of `run`.
    """
    inputs = [parse_input(text) for text in cases.ensure_list(vary)]
    base_changes = cases.list_changes(changes)
    if len({axis.name for axis in inputs}) != len(inputs) or len(inputs) not in (1, 2):
        raise InputError('vary one input, or two different ones, such as --vary "demand.daily*=0.8..1.4"')
    if (point_count := math.prod(len(axis.values) for axis in inputs)) > MAX_POINTS:
        raise InputError(f"the sweep has {point_count:,} points, and the limit is {MAX_POINTS:,}; take larger steps")
    base = changed(load(scenario), base_changes)
    grid, resolved = list(product(*(axis.values for axis in inputs))), resolve_scenario(base)
    planner = cases.choose_planner(base, planner, plan)
    variants = (changed(base, map(SweepInput.build_change, inputs, values, strict=True)) for values in grid)
    scenarios = (cases.copy_base_penalties(resolved, variant) for variant in variants)
    specs = [prepare_run(case, planner, plan=plan, seed=seed, journal=False) for case in scenarios]
    scores = score_cases(specs, planner, replications, jobs, cluster, checkpoint_path, progress)
    points = list(map(SweepPoint, grid, scores, strict=True))
    return SweepData(base, base_changes, specs[0].name, specs[0].is_plan, seed, inputs, points)
