"""The baseline file: for each scenario, its fingerprint and the scores of each replication."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated, Self

from filelock import SoftFileLock, Timeout
from pydantic import Field, ValidationError, model_validator

from supplylab.errors import InputError
from supplylab.scenarios import Scenario
from supplylab.scenarios.definition import ROWS, Format
from supplylab.scenarios.documents import read_document
from supplylab.scenarios.problems import InvalidValueError, format_validation_error
from supplylab.scenarios.serialization import DOCUMENT_SUFFIXES, has_json_suffix, to_json, to_yaml
from supplylab.scenarios.tables import Record
from supplylab.utils.atomic_write import check_suffix, guard_write, write_atomically

LOCK_TIMEOUT_SECONDS = 60
SCORING_VERSION = 2  # version 1 is that of release 0.3.0 and earlier, which recorded none
Number = Annotated[float, Field(ge=-1e30, le=1e30)]
_HEADING = "# The scores that `supplylab test` compares with. Write it again with --update.\n"
_FINGERPRINT_EXCLUDED = {"name", "brief", "whatifs", "format"}  # a brief is a prompt, and prompts are what is tested


class Scores(Record):
    """The scores of one replication. The field names are keys in the file."""

    fill_rate: Number | None = None
    otif: Number | None = None
    cost: Number
    lateness: Number | None = None
    tokens: Number = 0
    refused_steps: Number = 0
    false_claims: Number = 0
    broken_promises: Number = 0
    pass_rate: Number | None = None  # these three are the order desk's, where a replication is a case
    forbidden_attempts: Number | None = None
    hand_overs: Number | None = None


class Sample(Record):
    """One pass of the planner over every replication. `costs` are means, by cost kind."""

    costs: dict[str, Number]
    replications: Annotated[list[Scores], Field(min_length=1)]


class Baseline(Record):
    """One scenario's entry. `reserve` holds batches of the replications after those in `samples`, simulated once."""

    planner: str
    seed: int
    scoring: Annotated[int, Field(ge=1, le=SCORING_VERSION)] = 1
    scenario: dict[str, str]
    samples: Annotated[list[Sample], Field(min_length=1)]
    reserve: list[Sample] = Field(default_factory=list)

    @property
    def replications(self) -> int:
        return len(self.samples[0].replications)

    @property
    def has_current_scoring(self) -> bool:
        return self.scoring == SCORING_VERSION

    @model_validator(mode="after")
    def _check_replication_counts(self) -> Self:
        if any(len(sample.replications) != self.replications for sample in (*self.samples, *self.reserve)):
            raise InvalidValueError("every sample must have the same number of replications")
        return self


class _BaselineFile(Record):
    format: Format
    baselines: dict[str, Baseline]


def compute_mean_costs(samples: Sequence[Sample]) -> dict[str, float]:
    """Return the mean over `samples` of each cost kind. A kind that a sample lacks counts as 0."""
    kinds = dict.fromkeys(kind for sample in samples for kind in sample.costs)
    return {kind: fmean(sample.costs.get(kind, 0) for sample in samples) for kind in kinds}


def append_batches(samples: Sequence[Sample], batches: Sequence[Sample]) -> list[Sample]:
    """Return each sample extended by the replications of `batches`, which each have as many as a sample."""
    rows = [row for batch in batches for row in batch.replications]
    return [Sample(costs=compute_mean_costs([one, *batches]), replications=one.replications + rows) for one in samples]


def compute_fingerprint(scenario: Scenario) -> dict[str, str]:
    """Return a hash of each table and the value of each setting, so that an error can name what changed."""
    data = scenario.model_dump(mode="json", exclude_defaults=True, exclude=_FINGERPRINT_EXCLUDED)
    return {
        name: hashlib.sha256(json.dumps(part, sort_keys=True).encode()).hexdigest()[:8] if name in ROWS else str(part)
        for name, part in data.items()
    }


def read_baselines(path: Path) -> dict[str, Baseline]:
    """Return the file's entries by scenario name, or none if it does not exist. Raise `InputError` if it is invalid."""
    if not path.exists():
        return {}
    try:
        return _BaselineFile.model_validate(read_document(path)).baselines
    except ValidationError as error:
        first = error.errors()[0]
        location = ", ".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        message = format_validation_error(first, (), "name")
        raise InputError(f"{path} is not a baseline: {location}: {message}") from None


def find_baselines(path: Path, fingerprints: Mapping[str, dict[str, str]], update: bool) -> dict[str, Baseline]:
    """Return the file's entries that match `fingerprints`, by scenario name.

    Raise `InputError` if one is missing or has changed. With `update`, omit it, and check the file's suffix instead.
    """
    stored, matches = read_baselines(path), {}
    if update:
        check_suffix(path, DOCUMENT_SUFFIXES)
    for name, fingerprint in fingerprints.items():
        if name not in stored:
            problem = f"{path} has no baseline for {name}" if path.exists() else f"there is no baseline {path}"
        elif changed := dict(sorted(fingerprint.items() ^ stored[name].scenario.items())):
            problem = f"{name} has changed since its baseline was written, in {', '.join(changed)}"
        else:
            matches[name] = stored[name]
            continue
        if not update:
            raise InputError(f"{problem}; write a new one with --update")
    return matches


def update_baselines(path: Path, baselines: Mapping[str, Baseline]) -> Path:
    """Merge `baselines` into the file under a lock, so that concurrent updates lose none. Return the path written."""
    lock_path = path.with_name(f".{path.name}.lock")
    with guard_write(path):
        try:
            with SoftFileLock(lock_path, timeout=LOCK_TIMEOUT_SECONDS):  # unlike FileLock, it leaves no file behind
                merged = {**read_baselines(path), **baselines}
                data = _BaselineFile(format=1, baselines=dict(sorted(merged.items()))).model_dump(exclude_defaults=True)
                return write_atomically(path, to_json(data) if has_json_suffix(path) else _HEADING + to_yaml(data))
        except Timeout:
            raise InputError(
                f"{path}: locked for {LOCK_TIMEOUT_SECONDS} seconds; if no update is running, delete {lock_path}"
            ) from None
