"""Revise a routine from its failures. The author sees only training cases, and validation cases select the version."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from supplylab.agent.core.authoring import Author
from supplylab.agent.core.cases import Case, CaseSet
from supplylab.agent.core.evaluation import Attempt, Bench, Evaluation
from supplylab.agent.core.messages import compact
from supplylab.agent.core.routine import Routine

MAX_FAILURES_SHOWN = 12


@dataclass(frozen=True)
class Version:
    """An evaluated routine. Version 0 is the original, and `parent` is the number of the version that it revises."""

    number: int
    parent: int | None
    routine: Routine
    training: Evaluation
    validation: Evaluation
    is_kept: bool


@dataclass(frozen=True)
class Improver[C: Case]:
    """Revision loop, in which `author` revises a routine and `bench` evaluates each revision on `cases`."""

    author: Author
    bench: Bench[C]
    cases: Sequence[C]

    def iter_versions(self, routine: Routine, rounds: int) -> Iterator[Version]:
        """Yield `routine` and up to `rounds` revisions, each as soon as it is evaluated.

        Stops early when the best version passes all training cases or all validation cases.
        """
        training, validation = self.evaluate_set(routine, "training"), self.evaluate_set(routine, "validation")
        best = Version(0, None, routine, training, validation, is_kept=True)
        yield best
        rejected: list[Routine] = []
        for number in range(1, rounds + 1):
            if not (best.training.failures and best.validation.failures):
                return
            author = replace(self.author, model=replace(self.author.model, sample=number - 1))
            revised = author.write(_build_revision_prompt(best, rejected))
            training, validation = self.evaluate_set(revised, "training"), self.evaluate_set(revised, "validation")
            is_better = len(validation.failures) < len(best.validation.failures)
            yield (version := Version(number, best.number, revised, training, validation, is_better))
            best, rejected = (version, []) if is_better else (best, [*rejected, revised])

    def evaluate_set(self, routine: Routine, name: CaseSet) -> Evaluation:
        """Evaluate `routine` on the cases of the set `name`.

        Raises the first `ModelError` of any attempt, because versions are comparable only on the same cases.
        """
        evaluation = self.bench.evaluate(routine, [case for case in self.cases if case.set == name])
        if error := next((attempt.error for attempt in evaluation.errors), None):
            raise error
        return evaluation


def _build_revision_prompt(best: Version, rejected: Sequence[Routine]) -> str:
    failures_by_case = {attempt.case.id: attempt for attempt in best.training.failures}
    parts = [
        f"# The routine now\n{best.routine.model_dump_json(exclude_defaults=True)}",
        *(_format_failure(attempt) for attempt in list(failures_by_case.values())[:MAX_FAILURES_SHOWN]),
        *(f"# A change that did not help\n{routine.format_diff(best.routine)}" for routine in rejected),
        "Write the whole routine again. Mend the rule behind each failure, so that it holds for other customers too.",
    ]
    return "\n\n".join(parts)


def _format_failure(attempt: Attempt) -> str:
    events = "\n".join(f"{event.kind}: {compact(event.text)}" for event in attempt.events)
    return f"# A chat that failed\n{events}\nFaults: {'; '.join(attempt.faults)}"
