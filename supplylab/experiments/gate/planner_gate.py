"""The regression gate: simulate a planner, and test its scores against a baseline."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path

from supplylab.agent.models import Models
from supplylab.agent.planners.registry import PlannerSpec
from supplylab.errors import InconclusiveError, InputError
from supplylab.experiments.arguments import validate_counts
from supplylab.experiments.cases import ensure_list
from supplylab.experiments.gate.baseline import Baseline, compute_fingerprint, find_baselines, update_baselines
from supplylab.experiments.gate.sampling import GateSampler
from supplylab.experiments.gate.scoring_versions import check_scoring_version
from supplylab.experiments.gate.verdicts import GateResult, Verdict, compute_verdicts, resolve_tolerances
from supplylab.experiments.run import PlanSpec, prepare_run, share_model_budget
from supplylab.scenarios import Scenario, ScenarioSource, load
from supplylab.sim.parallel.replications import ProgressCallback, run_tasks
from supplylab.sim.random_streams import is_stochastic
from supplylab.utils.grouping import group_by

DEFAULT_REPLICATIONS = 20
MAX_EXTRA_ROUNDS = 3


def run_gate(
    scenarios: ScenarioSource | Sequence[ScenarioSource],
    planner: PlannerSpec | None = None,
    *,
    baseline: str | PathLike[str],
    plan: PlanSpec | None = None,
    models: Models | None = None,
    update: bool = False,
    tolerances: Mapping[str, float] | None = None,
    samples: int | None = None,
    replications: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: ProgressCallback | None = None,
) -> GateResult:
    """Test `planner` (default: `auto`) or `plan` against the file `baseline`, on the same random numbers.

    With `update`, write the baseline instead. `tolerances` overrides the defaults by measure, and `samples` fixes how
    often a random planner is sampled. Raise `InputError` if the baseline is missing or not comparable.
    """
    tolerances = resolve_tolerances(tolerances or {})
    validate_counts(samples=samples, replications=replications)
    loaded = [load(source) for source in ensure_list(scenarios)]
    by_name = {scenario.name or "scenario": scenario for scenario in loaded}
    if not by_name or len(by_name) < len(loaded):
        raise InputError("a baseline identifies a scenario by its `name`, so give one or more, each with its own")
    fingerprints = {name: compute_fingerprint(scenario) for name, scenario in by_name.items()}
    stored = find_baselines(path := Path(baseline), fingerprints, update)
    for name, entry in stored.items():
        if not update and (replications not in (None, entry.replications) or seed not in (None, entry.seed)):
            size = f"{entry.replications} replication{'s' * (entry.replications > 1)} from seed {entry.seed}"
            raise InputError(f"the baseline of {name} is for {size}; write a new one with --update")

    samplers, reserve_samplers, planner = {}, [], planner and share_model_budget(planner)
    execute = partial(run_tasks, jobs=jobs, progress=progress, cluster=cluster)
    for name, scenario in by_name.items():
        previous = stored.get(name)
        run_seed = seed if seed is not None else previous.seed if previous else 0
        spec = prepare_run(scenario, planner, plan=plan, seed=run_seed, journal=False, models=models)
        default_count = previous.replications if previous else min(spec.default_replications, DEFAULT_REPLICATIONS)
        count = replications or default_count
        samplers[name] = sampler = GateSampler(spec, count, execute, samples)
        sampler.simulate_first_samples(previous.samples if previous else [], update)
        if count == len(sampler.samples) == 1 and is_stochastic(scenario):
            raise InputError(f"{name} is random, so 1 replication cannot tell a change from sampling error; use more")
        if not update:
            check_scoring_version(name, scenario, stored[name], sampler.samples)
        elif replications is None and _requires_reserve(scenario, count, previous):
            reserve_samplers.append(sampler)
    with _stop_if_model_unavailable():
        for sampler in reserve_samplers * MAX_EXTRA_ROUNDS:
            sampler.add_batch()
    verdicts = [] if update else _test_sequentially(samplers, stored, tolerances)
    current = {name: sampler.to_baseline(fingerprints[name]) for name, sampler in samplers.items()}
    if update:
        return GateResult(update_baselines(path, current), current, {})
    return GateResult(path, current, stored, verdicts)


def _requires_reserve(scenario: Scenario, replication_count: int, previous: Baseline | None) -> bool:
    if previous and previous.has_current_scoring:
        return bool(previous.reserve)
    return is_stochastic(scenario) and replication_count <= DEFAULT_REPLICATIONS


@contextmanager
def _stop_if_model_unavailable() -> Iterator[None]:
    """Log and suppress an exhausted budget or recording, so that optional replications never discard finished ones."""
    try:
        yield
    except InconclusiveError as error:
        logging.getLogger(__name__).warning("No more extra replications are simulated: %s", error)


def _test_sequentially(
    samplers: Mapping[str, GateSampler], baselines: Mapping[str, Baseline], tolerances: Mapping[str, float]
) -> list[Verdict]:
    """Simulate up to `MAX_EXTRA_ROUNDS` more rounds of the undecided scenarios, until a regression is significant."""

    def compare_samples() -> list[Verdict]:
        return compute_verdicts({name: one.pair_with(baselines[name]) for name, one in samplers.items()}, tolerances)

    with _stop_if_model_unavailable():
        for _ in range(MAX_EXTRA_ROUNDS):
            verdicts = compare_samples()
            undecided = [verdict for verdict in verdicts if verdict.is_undecided]
            if not undecided or any(verdict.status == "worse" and verdict.is_significant for verdict in verdicts):
                break
            for name, scenario_verdicts in group_by(undecided, lambda verdict: verdict.scenario).items():
                requires_samples = any(verdict.evidence.unit == "samples" for verdict in scenario_verdicts)
                samplers[name].add_round(len(baselines[name].reserve), requires_samples)
    return compare_samples()
