"""The regression gate for the order desk. A case corresponds to a replication, and a repeat to a sample."""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path

from supplylab.agent.core.evaluation import Attempt
from supplylab.agent.core.messages import compact
from supplylab.agent.desk.files import Suite
from supplylab.experiments.desk import BEHAVIORS, DeskResult, count_behaviors
from supplylab.experiments.gate.baseline import (
    SCORING_VERSION,
    Baseline,
    Sample,
    Scores,
    compute_fingerprint,
    find_baselines,
    update_baselines,
)
from supplylab.experiments.gate.verdicts import GateResult, compute_verdicts, resolve_tolerances
from supplylab.utils.grouping import group_by

_TESTED_MEASURES = ("pass_rate", "tokens", *BEHAVIORS)


def run_desk_gate[Result: DeskResult](
    suite: Suite, evaluate: Callable[[], Result], path: Path, update: bool, tolerances: Mapping[str, float]
) -> tuple[Result, GateResult | None]:
    """Call `evaluate` and test its result against the baseline at `path`, or with `update` write that baseline.

    `InputError` is raised before `evaluate` is called, so that no chat is paid for that could not be compared.
    If a chat could not be scored, nothing is tested or written, and the gate's result is None.
    """
    name, tolerances = f"desk {suite.name}", resolve_tolerances(tolerances)
    cases = [case.model_dump(include={"id", "says", "changes", "told"}) for case in suite.cases]
    fingerprint = compute_fingerprint(suite.scenario) | {
        "cases": hashlib.sha256(compact(cases).encode()).hexdigest()[:8],
        **{setting: str(getattr(suite, setting)) for setting in ("day", "seed", "credit_ceiling")},
    }
    stored = find_baselines(path, {name: fingerprint}, update)
    if (result := evaluate()).evaluation.errors:
        return result, None
    repeats = group_by(result.evaluation.attempts, lambda attempt: attempt.repeat).values()
    samples = [Sample(costs={}, replications=list(map(_build_scores, attempts))) for attempts in repeats]
    new = Baseline(planner=result.desk, seed=suite.seed, scoring=SCORING_VERSION, scenario=fingerprint, samples=samples)
    if update:
        return result, GateResult(update_baselines(path, {name: new}), {name: new}, {})
    verdicts = compute_verdicts({name: (stored[name].samples, samples)}, tolerances, has_random_replications=False)
    return result, GateResult(path, {name: new}, stored, [one for one in verdicts if one.name in _TESTED_MEASURES])


def _build_scores(attempt: Attempt) -> Scores:
    return Scores(cost=0, pass_rate=attempt.has_passed, tokens=attempt.usage.tokens, **count_behaviors(attempt))
