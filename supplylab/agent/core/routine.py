"""Routines: a policy as numbered actions that a small model can follow and that code can validate."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from difflib import unified_diff
from string import ascii_lowercase
from typing import Annotated, ClassVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

NEXT, END = "next", "end"

NonEmptyText = Annotated[str, StringConstraints(min_length=1)]


class StrictModel(BaseModel):
    # Attribute docstrings become field descriptions in the schemas that are sent to models.
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
    )


class SubAction(StrictModel):
    letter: Annotated[str, StringConstraints(to_lower=True)]
    """a, b, c, ... in order."""
    when: str | None = None
    """The condition. If it does not hold, this is skipped for the next letter."""
    do: NonEmptyText
    """What to do, with every number and limit that is needed."""
    tool: str | None = None
    """The tool to call, if any."""
    clauses: tuple[str, ...] = ()
    """The ids of the clauses that this comes from."""
    then: Annotated[str, StringConstraints(to_lower=True)] = NEXT
    """Where to go after doing it: next, end, an action such as 3, or a sub-action such as 3b."""


class Action(StrictModel):
    number: int
    """1, 2, 3, ... in order."""
    title: NonEmptyText
    steps: Annotated[tuple[SubAction, ...], Field(min_length=1, max_length=len(ascii_lowercase))]


class Routine(StrictModel):
    """A sequence of numbered actions, each with lettered sub-actions."""

    schema_name: ClassVar[str] = "Routine"
    actions: Annotated[tuple[Action, ...], Field(min_length=1)]

    @property
    def steps(self) -> dict[str, SubAction]:
        """The sub-actions by label, such as `3b`."""
        return {f"{action.number}{step.letter}": step for action in self.actions for step in action.steps}

    def __str__(self) -> str:
        """Return the text that is sent to the worker model."""
        lines = []
        for action in self.actions:
            lines.append(f"{action.number}. {action.title}")
            for step in action.steps:
                then = {NEXT: "", END: " Then end."}.get(step.then, f" Then go to {step.then}.")
                condition = f"IF {step.when} THEN " if step.when else ""
                tool = f" Tool: {step.tool}." if step.tool else ""
                lines.append(f"  {step.letter}. {condition}{step.do}{tool}{then}")
        return "\n".join(lines)

    def format_diff(self, previous: Routine) -> str:
        """Return a unified diff from `previous` to this routine."""
        lines = unified_diff(str(previous).splitlines(), str(self).splitlines(), "before", "after", n=1, lineterm="")
        return "\n".join(lines)

    def find_errors(self, tools: Collection[str], clauses: Mapping[str, str] | None = None) -> list[str]:
        """Return the errors in labels, branches and tool names, and in the coverage of `clauses` if they are given."""
        errors = list(self._iter_label_errors()) or list(self._iter_branch_errors())
        errors += [
            f"{label} calls {step.tool!r}, which is not among the tools: {', '.join(tools)}"
            for label, step in self.steps.items()
            if step.tool and step.tool not in tools
        ]
        if clauses is not None:
            cited = {clause: label for label, step in self.steps.items() for clause in step.clauses}
            errors += [f"{label} cites {id!r}, which is no clause" for id, label in cited.items() if id not in clauses]
            errors += [f"no sub-action covers clause {id}" for id in clauses if id not in cited]
        return errors

    def _iter_label_errors(self) -> Iterator[str]:
        labels = Counter(f"{action.number}{step.letter}" for action in self.actions for step in action.steps)
        yield from (f"there are {count} sub-actions {label}" for label, count in labels.items() if count > 1)
        for label, step in self.steps.items():
            if len(step.letter) != 1 or step.letter not in ascii_lowercase:
                yield f"{label} must have one letter, from a to z"
            if step.then not in (NEXT, END, *labels, *(str(action.number) for action in self.actions)):
                yield f"{label} goes to {step.then!r}, which does not exist"
        for action in self.actions:
            if (last := action.steps[-1]).when or last.then == NEXT:
                yield f"{action.number}{last.letter} is its action's last, so it needs no `when`, and a `then`"

    def _iter_branch_errors(self) -> Iterator[str]:
        labels = list(self.steps)
        first_labels = {str(action.number): f"{action.number}{action.steps[0].letter}" for action in self.actions}
        successors = {END: set[str]()}
        for (label, step), next_label in zip(self.steps.items(), [*labels[1:], END], strict=True):
            target = next_label if step.then == NEXT else first_labels.get(step.then, step.then)
            successors[label] = {target, next_label} if step.when else {target}
        reached = _find_reachable(labels[0], successors)
        if unreachable := [label for label in labels if label not in reached]:
            yield f"nothing leads to {', '.join(unreachable)}"
        if nonterminating := [label for label in labels if END not in _find_reachable(label, successors)]:
            yield f"no end can be reached from {', '.join(nonterminating)}"


def _find_reachable(start: str, successors: Mapping[str, set[str]]) -> set[str]:
    reached, frontier = {start}, {start}
    while frontier := {label for source in frontier for label in successors[source]} - reached:
        reached |= frontier
    return reached
