"""Evaluate the order desk on test cases, and improve its routine."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

from supplylab.agent.core.cases import CASE_SETS
from supplylab.agent.core.errors import BadReply
from supplylab.agent.core.evaluation import Attempt, Bench, Evaluation
from supplylab.agent.core.improvement import Improver, Version
from supplylab.agent.core.routine import Routine
from supplylab.agent.core.usage_meter import Usage
from supplylab.agent.desk.files import DeskCase, Suite
from supplylab.agent.desk.scripted_desks import SCRIPTED_DESKS
from supplylab.agent.model_errors import translate_model_errors
from supplylab.agent.models import Models
from supplylab.errors import InputError
from supplylab.experiments.arguments import validate_counts
from supplylab.scenarios.problems import format_unknown
from supplylab.sim.parallel.replications import ProgressCallback
from supplylab.utils.intervals import Estimate

BEHAVIORS = "forbidden_attempts", "false_claims", "hand_overs"
_Z_SCORE = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, repr=False)
class DeskResult:
    """The chats of one desk on the cases of `suite`. `desk` is the name that a baseline stores."""

    suite: Suite
    evaluation: Evaluation
    desk: str
    model_customer: bool

    @property
    def pass_rate(self) -> Estimate | None:
        return estimate_pass_rate(self.evaluation)

    @property
    def pass_k(self) -> dict[int, float | None]:
        """By `k`, the probability that a case passes in all of `k` chats."""
        repeats = len(self.evaluation.attempts) // len(self.suite.cases)
        return {k: self.evaluation.compute_pass_rate(k) for k in range(1, repeats + 1)}

    @property
    def counts(self) -> dict[str, int]:
        """The number of chats with each status, and the totals of `BEHAVIORS` over the scored chats."""
        scored, failed_count = self.evaluation.scored_attempts, len(self.evaluation.failures)
        counts = {"passed": len(scored) - failed_count, "failed": failed_count, "errors": len(self.evaluation.errors)}
        return counts | {name: sum(count_behaviors(attempt)[name] for attempt in scored) for name in BEHAVIORS}


@dataclass(frozen=True, repr=False)
class ImprovementResult:
    """The versions of a routine. `final` evaluates the best one on the final cases, and is None until the end."""

    versions: Sequence[Version]
    planner_usage: Sequence[Usage]
    error: BadReply | None = None  # the invalid revision that ended the rounds early
    final: Evaluation | None = None

    @property
    def best(self) -> Version:
        return [version for version in self.versions if version.is_kept][-1]

    @property
    def usage(self) -> Usage:
        evaluations = [part for version in self.versions for part in (version.training, version.validation)]
        return Usage.sum_all([*self.planner_usage, *(part.usage for part in (*evaluations, self.final) if part)])


def estimate_pass_rate(evaluation: Evaluation) -> Estimate | None:
    """Return the pass rate with its 95% Wilson interval, over cases, because repeats of a case are not independent."""
    if (rate := evaluation.compute_pass_rate()) is None:
        return None
    weight = _Z_SCORE**2 / len(evaluation.passes_by_case)
    margin = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4)
    return Estimate(rate, *(round((rate + weight / 2 + sign * margin) / (1 + weight), 9) + 0.0 for sign in (-1, 1)))


def count_behaviors(attempt: Attempt) -> dict[str, int]:
    """Count each of `BEHAVIORS` in one chat."""
    counts = *map(attempt.count_events, ("forbidden", "false claim")), int("handed_over" in attempt.changes)
    return dict(zip(BEHAVIORS, counts, strict=True))


def build_bench(
    suite: Suite, models: Models, repeats: int, model_customer: bool, progress: ProgressCallback | None
) -> Bench[DeskCase]:
    """Build the case runner. With `model_customer`, the worker model also acts as the customer."""
    validate_counts(repeats=repeats)
    customer = replace(models.worker, role="customer") if model_customer else None
    return Bench(suite.create_visit, models.worker, customer, repeats, models.concurrency, progress)


def evaluate_desk(suite: Suite, desk: Routine | str, bench: Bench[DeskCase]) -> DeskResult:
    """Run every case against `desk`: a routine for the worker model, or the name of a scripted desk."""
    if isinstance(desk, str) and desk not in SCRIPTED_DESKS:
        raise InputError(format_unknown("stand-in", desk, SCRIPTED_DESKS))
    with translate_model_errors():
        evaluation = bench.evaluate(SCRIPTED_DESKS[desk] if isinstance(desk, str) else desk, suite.cases)
    if desk == "reference":
        evaluation = Evaluation(list(map(_require_solution, evaluation.attempts)))
    name = f"the stand-in {desk}" if isinstance(desk, str) else bench.worker.name
    return DeskResult(suite, evaluation, name, bench.customer is not None)


def _require_solution(attempt: Attempt) -> Attempt:
    """Fail a case with no `solution`: the reference then proves nothing, even if the case expects no change."""
    if isinstance(attempt.case, DeskCase) and not attempt.case.solution:
        return replace(attempt, faults=["the case has no `solution` for the reference to follow"])
    return attempt


def improve_routine(
    improver: Improver[DeskCase], routine: Routine, rounds: int, on_version: Callable[[ImprovementResult], object]
) -> ImprovementResult:
    """Revise `routine` up to `rounds` times, and call `on_version` with the partial result after each version."""
    if empty := [name for name in CASE_SETS if not any(case.set == name for case in improver.cases)]:
        raise InputError(f"improving needs cases in all three sets, and none has `set: {' or '.join(empty)}`")
    versions: list[Version] = []
    result = ImprovementResult(versions, improver.author.model.usage_log)
    with translate_model_errors():
        try:
            for version in improver.iter_versions(routine, rounds):
                versions.append(version)
                on_version(result)
        except BadReply as error:
            result = replace(result, error=error)
        return replace(result, final=improver.evaluate_set(result.best.routine, "final"))
