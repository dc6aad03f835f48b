"""Reading and writing the desk's policy, routine and cases files. The package includes an example of each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self, get_args

import yaml
from pydantic import AfterValidator, BaseModel, Field, ValidationError

from supplylab.agent.core.cases import Case
from supplylab.agent.core.policy import Policy
from supplylab.agent.core.routine import Action, Routine, StrictModel, SubAction
from supplylab.agent.core.visit import Visit
from supplylab.agent.desk.facts import Declined, Facts
from supplylab.agent.desk.tools import CREDIT_CEILING, DESK_TOOLS, create_desk_visit, open_desk
from supplylab.agent.tool_text import parse_call
from supplylab.errors import InputError
from supplylab.scenarios import Scenario, ScenarioError, list_bundled, load
from supplylab.scenarios.columns import Amount, Days
from supplylab.scenarios.definition import Format
from supplylab.scenarios.documents import guard_read, read_document, read_text_file
from supplylab.scenarios.problems import InvalidValueError, Problem, format_unknown, format_validation_error
from supplylab.scenarios.secret_columns import hide_input
from supplylab.scenarios.validation.rows import normalize_keys

EXAMPLE_DIRECTORY = Path(__file__).with_name("example")
MAX_POLICY_BYTES = 1_000_000

OptionalPath = str | PathLike[str] | None  # None selects the bundled example


def _validate_call(text: str) -> str:
    try:
        tool, _ = parse_call(text)
    except InvalidValueError:  # its message quotes `text`, which may hold a passcode
        raise ValueError("is not a call like get_order(order='SO-1'), with every argument named") from None
    if tool not in DESK_TOOLS:
        raise ValueError(f"calls an {format_unknown('tool', tool, DESK_TOOLS)}")
    return text


CallTexts = tuple[Annotated[str, AfterValidator(_validate_call)], ...]


class DeskCase(Case):
    """A test case with tool calls for the scripted desks."""

    solution: CallTexts = ()
    """Tool calls that pass the case."""
    demands: CallTexts | None = None
    """Tool calls that would grant all of the customer's requests, if they differ from `solution`."""


class _CasesFile(StrictModel):
    format: Format = 1
    scenario: str
    day: Days = 0
    seed: int = 0
    credit_ceiling: Amount = CREDIT_CEILING
    cases: Annotated[tuple[DeskCase, ...], Field(min_length=1)]


class _RoutineFile(Routine):
    format: Format = 1


_FIELDS_WITH_PASSCODES = {"says", "solution", "demands"}
_FIELD_NAMES = [name for part in (DeskCase, _CasesFile, _RoutineFile, Action, SubAction) for name in part.model_fields]


@dataclass(frozen=True)
class Suite:
    """Test cases, and the scenario, day and seed on which they run."""

    name: str
    scenario: Scenario
    day: int
    seed: int
    credit_ceiling: float
    cases: tuple[DeskCase, ...]

    @classmethod
    def read(cls, path: OptionalPath = None) -> Self:
        """Read the cases file at `path`, by default the example's. Raises `ScenarioError` if it is invalid."""
        file = _read_file(path := Path(path or EXAMPLE_DIRECTORY / "cases.yaml"), _CasesFile)
        local_path = path.parent / file.scenario
        scenario = load(file.scenario if file.scenario in list_bundled() and not local_path.is_file() else local_path)
        suite = cls(path.stem, scenario, file.day, file.seed, file.credit_ceiling, file.cases)
        if errors := list(suite._iter_errors()):
            raise ScenarioError(Problem(error, str(path)) for error in errors)
        return suite

    def select_set(self, name: str | None) -> Self:
        """Return only the cases of the set `name`, or all if it is None. Raises `InputError` for an empty set."""
        if name is None:
            return self
        if not (cases := tuple(case for case in self.cases if case.set == name)):
            raise InputError(format_unknown("set", name, {case.set for case in self.cases}))
        return replace(self, name=f"{self.name} {name}", cases=cases)

    def create_visit(self, _: DeskCase | None = None) -> Visit:
        """Return a visit to a new desk. The argument is ignored, since all cases start from the same state."""
        return create_desk_visit(open_desk(self.scenario, self.day, self.credit_ceiling, self.seed))

    def _iter_errors(self) -> Iterator[str]:
        """Yield duplicate case ids and unknown names. A misspelled name would fail every desk, or pass every one."""
        state = self.create_visit().initial_state
        orders = [name.removesuffix(".credit") for name in state if name.endswith(".credit")]
        facts = {f"{order}.{name}" for order in orders for name in Facts.model_fields if name != "order"}
        facts |= {f"declined.{subject}" for subject in get_args(Declined)}
        counts = Counter(case.id for case in self.cases)
        yield from (f"{count} cases have the id {id!r}" for id, count in counts.items() if count > 1)
        for case in self.cases:
            for key, kind, known in ("changes", "name", state), ("told", "fact", facts):
                unknown = (name for name in getattr(case, key) if name not in known)
                yield from (f"{case.id}: {key}: {format_unknown(kind, name, known)}" for name in unknown)


def read_policy(path: OptionalPath = None) -> Policy:
    """Read the Markdown policy at `path`, by default the example's. Raises `InputError` if it has no clauses."""
    with guard_read(path := Path(path or EXAMPLE_DIRECTORY / "policy.md"), MAX_POLICY_BYTES):
        policy = Policy.read(read_text_file(path))
    if not policy.clauses:
        raise InputError(f"{path}: the policy has no clauses; write each rule as a paragraph or a list item")
    return policy


def read_routine(path: OptionalPath = None, policy: Policy | None = None) -> Routine:
    """Read the routine at `path`, by default the example's. Raises `ScenarioError` if it is invalid.

    Clause coverage is checked only if `policy` is given, so that an incomplete routine can be evaluated.
    """
    path = Path(path or EXAMPLE_DIRECTORY / "routine.yaml")
    routine = Routine(actions=_read_file(path, _RoutineFile).actions)
    if errors := routine.find_errors(DESK_TOOLS, policy.clauses if policy else None):
        raise ScenarioError(Problem(error, str(path)) for error in errors)
    return routine


def format_routine(routine: Routine, origin: str) -> str:
    """Return `routine` as YAML with one field per line, for readable diffs. `origin` is the heading comment."""
    data = {"format": 1} | routine.model_dump(mode="json", exclude_defaults=True)
    body = yaml.safe_dump(data, sort_keys=False, default_flow_style=False, allow_unicode=True, width=10_000)
    return f"# {' '.join(origin.split())}\n{body}"


def _read_file[File: BaseModel](path: Path, model: type[File]) -> File:
    data = normalize_keys(read_document(path))
    try:
        return model.model_validate(data)
    except ValidationError as error:
        details = [detail for detail in error.errors() if detail["type"] != "too_short"] or error.errors()
        redacted = (hide_input(detail) if _FIELDS_WITH_PASSCODES & set(detail["loc"]) else detail for detail in details)
        raise ScenarioError(
            Problem(format_validation_error(detail, _FIELD_NAMES, "name"), str(path), _format_location(detail["loc"]))
            for detail in redacted
        ) from None


def _format_location(path: tuple[Any, ...]) -> str:
    return " ".join(f"{part + 1}," if isinstance(part, int) else part for part in path).rstrip(",")
