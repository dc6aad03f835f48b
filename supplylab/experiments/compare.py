"""`compare`: scenarios, planners and what-if changes, simulated on the same random numbers."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from supplylab.agent.planners.registry import PlannerSpec
from supplylab.agent.replication import ReplicationResult
from supplylab.errors import InputError
from supplylab.experiments import cases
from supplylab.experiments.differences import PairedDifference
from supplylab.experiments.run import PlanSpec, prepare_run
from supplylab.experiments.run_data import RunData, build_labels
from supplylab.scenarios import ScenarioSource, load
from supplylab.scenarios.change_syntax import Change
from supplylab.sim.parallel.replications import ProgressCallback, run_tasks
from supplylab.utils.grouping import group_by

FIRST_BATCH_SIZE, MAX_REPLICATIONS = 20, 5_000  # with `precision`


@dataclass(frozen=True)
class ComparisonData:
    """`results` has every case by label, the base case first. `pairs` has the labels of each (base, case) pair."""

    results: Mapping[str, RunData]
    pairs: Sequence[tuple[str, str]]
    whatifs: Mapping[str, Sequence[Change]]
    precision: float | None  # as requested

    @cached_property
    def differences(self) -> list[PairedDifference]:
        return [PairedDifference(self.results[base], self.results[case], base, case) for base, case in self.pairs]

    @property
    def margin(self) -> float:
        """The precision reached: the largest half-width of a change in fill rate, or in cost relative to the cost."""
        return max(map(_compute_margin, self.differences))


def compare_cases(
    scenarios: ScenarioSource | Sequence[ScenarioSource],
    changes: cases.Changes = (),
    *,
    planners: PlannerSpec | Sequence[PlannerSpec] = (),
    plans: PlanSpec | Sequence[PlanSpec] = (),
    replications: int | None = None,
    precision: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: ProgressCallback | None = None,
) -> ComparisonData:
    """Simulate each of `scenarios`, with and without `changes`, under each of `planners` and `plans`.

    The first of each is the base case. With fewer than two planners and plans, the base planner is `current`, or `mrp`
    if there are no rules. With `precision` (0.01 is 1%), replications are added, up to `replications`, until each
    difference in cost and fill rate has that margin. The other parameters are those of `run`.
    """
    if not (loaded := [load(source) for source in cases.ensure_list(scenarios)]):
        raise InputError("`scenarios` is empty; give at least one scenario")
    if precision is not None and not 0 < precision < 1:
        raise InputError(f"`precision` must be between 0 and 1, such as 0.005 or 0.5%, got {precision}")
    base_planner = cases.get_base_planner(loaded[0])
    choices = cases.list_planner_arguments(base_planner, cases.ensure_list(planners), cases.ensure_list(plans))
    stored = group_by(loaded[0].whatifs, lambda row: row.name).items()
    whatifs = cases.group_changes_by_name(changes or {name: [row.change for row in rows] for name, rows in stored})
    variants = cases.build_variants(loaded, whatifs, has_single_planner=len(choices) == 1)
    specs = [prepare_run(scenario, **choice, seed=seed) for scenario, _ in variants for choice in choices]
    index_pairs = list(_iter_case_pairs([base_index for _, base_index in variants], len(choices)))

    max_count = count = cases.choose_replication_count(specs, replications)
    if precision and max_count > 1:
        max_count = replications or MAX_REPLICATIONS
        count = min(max_count, FIRST_BATCH_SIZE)
    results: dict[tuple[int, int], ReplicationResult] = {}
    while True:
        tasks = [(index, n) for index in range(len(specs)) for n in range(count) if (index, n) not in results]
        results |= run_tasks(specs, tasks, jobs, progress, cluster)
        runs = [spec.build_data([results[index, n] for n in range(count)]) for index, spec in enumerate(specs)]
        labels = cases.deduplicate_labels(build_labels(runs))
        pairs = [(labels[base], labels[case]) for base, case in index_pairs]
        data = ComparisonData(dict(zip(labels, runs, strict=True)), pairs, whatifs, precision)
        if not precision or (margin := data.margin) <= precision or count == max_count:
            return data
        count = min(max_count, 4 * count, math.ceil(1.1 * count * (margin / precision) ** 2))


def _iter_case_pairs(base_indices: Sequence[int | None], planner_count: int) -> Iterator[tuple[int, int]]:
    """Yield each what-if, then each other planner's response to it. Cases are indexed by scenario, then by planner."""
    whatifs = [(base * planner_count, i * planner_count) for i, base in enumerate(base_indices) if base is not None]
    for base, case in whatifs or [(0, 0)]:
        if whatifs:
            yield base, case
        for offset in range(1, planner_count):
            yield case, case + offset
            if whatifs:
                yield base + offset, case + offset


def _compute_margin(difference: PairedDifference) -> float:
    fill_rate, cost = difference.estimate_change("fill_rate"), difference.estimate_change("cost")
    larger_cost = max(abs(run.mean("cost")) for run in (difference.base, difference.case)) or 1
    return max(fill_rate.margin if fill_rate else 0, cost.margin / larger_cost if cost else 0)
