"""Simulate many cases for their scores alone, with a checkpoint file from which interrupted work resumes."""

import hashlib
import io
import pickle
import sys
import uuid
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import IO, Literal

import cloudpickle
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from supplylab.agent.plan import Plan
from supplylab.agent.planners.registry import BUILT_IN_PLANNERS, PlannerSpec, create_planner
from supplylab.agent.planners.user_modules import hash_file, hash_user_sources
from supplylab.errors import InputError
from supplylab.experiments.analysis.daily_summary import compute_daily_shortfalls
from supplylab.experiments.cases import choose_replication_count
from supplylab.experiments.run import RunSpec
from supplylab.sim.parallel.replication_count import MIN_REPLICATIONS
from supplylab.sim.parallel.replications import ProgressCallback, run_tasks
from supplylab.utils.atomic_write import guard_write
from supplylab.version import __version__

_MAX_FULLY_REPLICATED_CASES = 8  # with more cases than this, each gets fewer replications by default


class ReplicationScores(BaseModel):
    """The scores of one replication. The daily series are those of `DailySummary`, and are empty unless requested."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)  # the aliases are the file's keys

    fill_rate: float | None
    otif: float | None
    delivered: float | None
    lateness: float | None
    cost: float
    cash_spent: float
    penalties: float
    shortfall: list[float] = Field(default=[], alias="missed")
    undelivered: list[float] = Field(default=[], alias="waiting")


class _CheckpointRecord(BaseModel):
    """One line of a checkpoint file. The field names are its keys."""

    format: Literal[1] = 1
    case: str
    replication: int
    tally: ReplicationScores
    sources: dict[str, str] = {}  # by path, the hash of each user module that was loaded when the run finished


def _score_replication(
    case: RunSpec, by_day: bool, user_package: str | None, replication: int
) -> tuple[ReplicationScores, dict[str, str]]:
    """Return the scores, and the source hashes of `user_package`, which is None if no checkpoint depends on one."""
    outcome = case.simulate_replication(replication).outcome
    scores = ReplicationScores.model_validate(outcome, from_attributes=True)
    if by_day:
        series = compute_daily_shortfalls(outcome.service_failures, case.scenario.days)
        scores.shortfall, scores.undelivered = (values.tolist() for values in series)
    return scores, hash_user_sources(user_package) if user_package else {}


def score_cases(
    cases: Sequence[RunSpec],
    planner: PlannerSpec | None,
    replications: int | None,
    jobs: int | None,
    cluster: str | None,
    checkpoint_path: str | PathLike[str] | None,
    progress: ProgressCallback | None,
    *,
    by_day: bool = False,
) -> list[list[ReplicationScores]]:
    """Return the scores by case and replication. `planner` is what `cases` were prepared with, or None for a plan.

    Finished replications are appended to `checkpoint_path`, which is deleted when all are done.
    """
    count = choose_replication_count(cases, replications)
    if replications is None:
        count = min(count, max(MIN_REPLICATIONS, count * _MAX_FULLY_REPLICATED_CASES // len(cases)))
    path = Path(checkpoint_path) if checkpoint_path and not cases[0].is_agent else None  # agents resume by `record`
    keys, package = [str(index) for index in range(len(cases))], None
    if path:
        planner_hash = _hash_planner_or_plan(cases[0].planner_or_plan if planner is None else planner)
        keys = [_compute_case_key(case, planner_hash, by_day) for case in cases]
        package = None if planner is None else _find_user_package(planner)
    finished, file = _open_checkpoint(path) if path else ({}, None)
    with file or nullcontext():
        tasks = [(index, n) for index, key in enumerate(keys) for n in range(count) if (key, n) not in finished]
        scorers = [partial(_score_replication, case, by_day, package) for case in cases]
        for (index, replication), (scores, sources) in run_tasks(scorers, tasks, jobs, progress, cluster):
            finished[keys[index], replication] = scores
            if file:  # the line break comes first, in case the last line was truncated
                record = _CheckpointRecord(case=keys[index], replication=replication, tally=scores, sources=sources)
                file.write("\n" + record.model_dump_json())
                file.flush()
    if path:
        path.unlink(missing_ok=True)
    return [[finished[key, replication] for replication in range(count)] for key in keys]


def _open_checkpoint(path: Path) -> tuple[dict[tuple[str, int], ReplicationScores], IO[str]]:
    """Return the valid records by case key and replication, and the file, open for appending."""
    with guard_write(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = path.read_bytes().strip().splitlines() if path.exists() else []
        if lines and not b'{"format":1,"case":'.startswith(lines[0][:19]):
            raise InputError(f"{path} does not hold finished runs; move it, or write elsewhere")
        file = path.open("a", encoding="utf-8")
    finished, get_current_hash = {}, cache(hash_file)
    for line in lines:
        with suppress(ValidationError):
            record = _CheckpointRecord.model_validate_json(line)
            if all(get_current_hash(source) == stored_hash for source, stored_hash in record.sources.items()):
                finished[record.case, record.replication] = record.tally
    return finished, file


def _compute_case_key(case: RunSpec, planner_hash: str, by_day: bool) -> str:
    """Hash all that a result depends on, except the source of user modules, which each record carries."""
    parts = __version__, case.scenario.model_dump_json(), planner_hash, str(case.seed), str(by_day)
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:24]


class _ScriptPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def persistent_id(self, value: object) -> str | None:
        """Name the classes of a script, since cloudpickle tags them with a random id. Its source is hashed instead."""
        if isinstance(value, type) and value.__module__ == "__main__" and hasattr(sys.modules["__main__"], "__file__"):
            return value.__qualname__
        return None


def _hash_planner_or_plan(planner: object) -> str:
    """Hash a plan, or a planner with its parameters. One that cannot be pickled never matches a checkpoint."""
    buffer = io.BytesIO()
    try:
        _ScriptPickler(buffer).dump(planner.model_dump_json() if isinstance(planner, Plan) else planner)
    except pickle.PicklingError, TypeError:
        return uuid.uuid4().hex
    return hashlib.sha256(buffer.getvalue()).hexdigest()


def _find_user_package(planner: PlannerSpec) -> str | None:
    """Return the top-level package that defines `planner`, or None for a built-in planner given by name."""
    if isinstance(planner, str) and planner.lower() in BUILT_IN_PLANNERS:
        return None
    instance = create_planner(planner)
    modules = type(instance).__module__, getattr(instance.plan, "__module__", None) or ""
    packages = (module.partition(".")[0] for module in modules)
    return next((package for package in packages if package not in ("", "supplylab")), "__main__")
