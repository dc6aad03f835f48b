"""Reading and writing plan files, which users can edit and replay."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError, field_validator

from supplylab.agent.plan import Plan, Step
from supplylab.errors import InputError
from supplylab.scenarios.backups import YAML_COMMENT, write_with_backup, write_with_checksum
from supplylab.scenarios.columns import Day
from supplylab.scenarios.definition import Format
from supplylab.scenarios.documents import read_document
from supplylab.scenarios.problems import InvalidValueError, Problem, ScenarioError, format_validation_error
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.serialization import DOCUMENT_SUFFIXES, has_json_suffix, to_json, to_yaml_line
from supplylab.scenarios.tables import Rule
from supplylab.scenarios.validation.rows import normalize_keys
from supplylab.utils.atomic_write import check_suffix, guard_write

# `check_plan_destination` recognizes plan files of every release by this exact line.
_HEADING = "# Steps may be edited, added or removed. Play it with: supplylab run SCENARIO --plan THIS_FILE"


class Revision(Plan):
    """A plan that takes over on a later day."""

    day: Day
    """The day on which it replaces the plan before it."""


class SavedPlan(Plan):
    """A plan for replay, with the revisions that its planner made on later days."""

    format: Format = 1
    """The version of the file format."""
    revisions: tuple[Revision, ...] = ()
    """Later plans, in order of day."""

    @field_validator("revisions")
    @classmethod
    def _check_revision_order(cls, revisions: tuple[Revision, ...]) -> tuple[Revision, ...]:
        if (days := [revision.day for revision in revisions]) != sorted(set(days)):
            raise InvalidValueError("each revision must have a later `day` than the one before")
        return revisions


def load_plan(path: str | PathLike[str], scenario: Scenario | None = None) -> SavedPlan:
    """Read the plan file at `path`, or raise `ScenarioError` with all its errors. Dates need `scenario.start`."""
    data = normalize_keys(read_document(Path(path)))
    try:
        return SavedPlan.model_validate(data, context={"start": scenario and scenario.start})
    except ValidationError as error:
        raise ScenarioError(_locate_error(detail, data, str(path)) for detail in error.errors()) from None


def _locate_error(detail: Any, data: Any, file: str) -> Problem:
    path, prefix = list(detail["loc"]), ""
    if len(path) > 2 and path[0] == "revisions":
        _, revision, *path = path
        data = data["revisions"][revision]
        prefix = f"revision {revision + 1}, "
    table = prefix + path[0]
    if len(path) == 1:
        fields = (Revision if prefix else SavedPlan).model_fields
        return Problem(format_validation_error(detail, fields, "name"), file, table)
    name, index, *subpath = path
    row = data[name][index] if isinstance(data.get(name), list) else None
    label = row.get("id") if isinstance(row, dict) and isinstance(row.get("id"), str) else None
    fields = (Step if name == "steps" else Rule).model_fields
    return Problem(format_validation_error(detail, fields), file, table, index + 1, label, *subpath[:1])


def save_plan(plan: Plan, path: str | PathLike[str]) -> Path:
    """Write `plan` as YAML or JSON, according to the suffix of `path`, and return the path written.

    An existing file is kept as a backup, with `-yours` added to its name, unless it is an unedited YAML plan.
    """
    check_suffix(path := Path(path), DOCUMENT_SUFFIXES)
    if not has_json_suffix(path):
        return write_with_checksum(path, format_plan(plan), YAML_COMMENT)
    data = {"format": 1} | _dump_plan(plan)
    if isinstance(plan, SavedPlan) and plan.revisions:
        data["revisions"] = [{"day": revision.day} | _dump_plan(revision) for revision in plan.revisions]
    return write_with_backup(path, to_json(data))


def check_plan_destination(path: Path, scenario: Scenario) -> None:
    """Raise `InputError` if `path` exists and is not a plan file, such as a scenario or a baseline."""
    with guard_write(path):
        if not path.exists() or path.read_bytes().startswith(_HEADING.encode()):
            return
    try:
        load_plan(path, scenario)
    except InputError:
        raise InputError(f"{path}: already exists, and is not a plan; choose another name") from None


def format_plan(plan: Plan) -> str:
    """Return `plan` as the YAML text of a plan file."""
    lines = [_HEADING, "format: 1", *_iter_plan_lines(plan)]
    if isinstance(plan, SavedPlan) and plan.revisions:
        lines.append("revisions:")
        for revision in plan.revisions:
            lines += [f"- day: {revision.day}", *(f"  {line}" for line in _iter_plan_lines(revision))]
    return "\n".join([*lines, ""])


def _dump_plan(plan: Plan) -> dict[str, Any]:
    return plan.model_dump(mode="json", exclude_defaults=True, include={"note", "shipping_rule", "rules", "steps"})


def _iter_plan_lines(plan: Plan) -> Iterator[str]:
    """Yield the YAML lines of `plan`, one per rule and step."""
    for name, value in _dump_plan(plan).items():
        if isinstance(value, list):
            yield from (f"{name}:", *(f"- {to_yaml_line(row)}" for row in value))
        else:
            yield f"{name}: {to_yaml_line(value)}"
