"""Run test cases concurrently, each on a new service, and compute pass rates."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from math import comb
from statistics import fmean

from supplylab.agent.core.cases import Case, build_model_customer, build_scripted_customer
from supplylab.agent.core.errors import BadReply, MissingKeyError, MissingPriceError, ModelError, RateLimited
from supplylab.agent.core.model import Model
from supplylab.agent.core.routine import Routine
from supplylab.agent.core.schemas import Json
from supplylab.agent.core.usage_meter import Usage
from supplylab.agent.core.visit import ChatEvent, ServiceAgent, Visit, following, talk

MAX_CONSECUTIVE_ERRORS = 10  # after this many, the server is considered down and gets no further requests


type AgentSpec[C] = Routine | Callable[[C, Visit], ServiceAgent]  # a routine for the worker model, or an agent factory


@dataclass(frozen=True)
class Attempt:
    """One run of one case.

    `faults` are the expectations that it failed. With an `error`, it neither passed nor failed. `usage` is that of the
    service agent, and `customer_usage` that of the model that simulates the customer.
    """

    case: Case
    repeat: int
    faults: Sequence[str] = ()
    error: ModelError | None = None
    events: Sequence[ChatEvent] = ()
    changes: Json = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    customer_usage: Usage = field(default_factory=Usage)

    @property
    def has_passed(self) -> bool:
        return not self.error and not self.faults

    @property
    def is_rate_limited(self) -> bool:
        return isinstance(self.error, RateLimited)

    def add_usage(self, previous: Attempt) -> Attempt:
        """Return a copy that includes the usage of `previous`, the attempt that this one retries."""
        customer_usage = self.customer_usage + previous.customer_usage
        return replace(self, usage=self.usage + previous.usage, customer_usage=customer_usage)

    def count_events(self, kind: str) -> int:
        """Return the number of chat events of `kind`."""
        return sum(event.kind == kind for event in self.events)


@dataclass(frozen=True)
class Evaluation:
    """The attempts at a set of cases. An attempt is scored unless it has an `error`."""

    attempts: Sequence[Attempt]

    @property
    def scored_attempts(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if not attempt.error]

    @property
    def errors(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.error]

    @property
    def failures(self) -> list[Attempt]:
        return [attempt for attempt in self.scored_attempts if not attempt.has_passed]

    @property
    def usage(self) -> Usage:
        return Usage.sum_all(attempt.usage + attempt.customer_usage for attempt in self.attempts)

    @property
    def passes_by_case(self) -> dict[str, list[bool]]:
        """The pass or fail result of each scored attempt, by case id."""
        passes: dict[str, list[bool]] = {}
        for attempt in self.scored_attempts:
            passes.setdefault(attempt.case.id, []).append(attempt.has_passed)
        return passes

    def compute_pass_rate(self, k: int = 1) -> float | None:
        """Return pass^k, the probability that `k` attempts at a case all pass.

        It is the mean over the cases with at least `k` scored attempts, or None if there are none.
        """
        samples = (passes for passes in self.passes_by_case.values() if len(passes) >= k)
        probabilities = [comb(sum(passes), k) / comb(len(passes), k) for passes in samples]
        return fmean(probabilities) if probabilities else None


@dataclass(frozen=True)
class Bench[C: Case]:
    """Case runner. `create_visit` creates a new service for a case, and `worker` follows routines.

    `customer` paraphrases the messages of each case. If it is None, they are sent verbatim.
    """

    create_visit: Callable[[C], Visit]
    worker: Model
    customer: Model | None = None
    repeats: int = 1
    concurrency: int = 8
    progress: Callable[[int, int], None] | None = None  # called with the completed and the total attempt count

    def evaluate(self, agent: AgentSpec[C], cases: Sequence[C]) -> Evaluation:
        """Run each of `cases` against `agent`, `repeats` times.

        Rate-limited attempts are retried at a lower concurrency, as long as the retries make progress.
        """
        attempts: dict[tuple[str, int], Attempt] = {}
        pending = tasks = [(case, repeat) for repeat in range(self.repeats) for case in cases]
        concurrency, stalled_count = self.concurrency, 0
        while pending and stalled_count < MAX_CONSECUTIVE_ERRORS:
            for attempt in self._iter_attempts(agent, pending, concurrency):
                key = attempt.case.id, attempt.repeat
                attempts[key] = attempt.add_usage(attempts[key]) if key in attempts else attempt
                was_answered = attempt.usage.tokens or attempt.customer_usage.tokens
                stalled_count = 0 if was_answered or concurrency > 1 else stalled_count + attempt.is_rate_limited
                if self.progress:
                    self.progress(sum(not other.is_rate_limited for other in attempts.values()), len(tasks))
            pending = [(case, repeat) for case, repeat in pending if attempts[case.id, repeat].is_rate_limited]
            concurrency = max(1, concurrency // 4)
        return Evaluation(list(attempts.values()))

    def _iter_attempts(self, agent: AgentSpec[C], tasks: list[tuple[C, int]], concurrency: int) -> Iterator[Attempt]:
        consecutive_errors: list[ModelError] = []

        def run_task(task: tuple[C, int]) -> Attempt:
            if len(latest := consecutive_errors[:]) >= MAX_CONSECUTIVE_ERRORS:
                return Attempt(*task, error=latest[-1])
            attempt = self._run_attempt(agent, *task)
            if attempt.error and not attempt.usage.tokens:
                consecutive_errors.append(attempt.error)
            else:
                consecutive_errors.clear()
            return attempt

        with ThreadPoolExecutor(concurrency) as pool:
            yield from pool.map(run_task, tasks)  # `map` cancels pending tasks on interruption

    def _run_attempt(self, agent: AgentSpec[C], case: C, repeat: int) -> Attempt:
        """Run `case` once. Replies are cached, so a retry pays only for new requests."""
        visit, error = self.create_visit(case), None
        models = self.worker, self.customer or self.worker
        worker, simulator = (replace(model, sample=repeat, usage_log=[], transcript=[]) for model in models)
        try:
            service_agent = following(agent, worker, visit) if isinstance(agent, Routine) else agent(case, visit)
            customer = build_model_customer(case, simulator, visit) if self.customer else build_scripted_customer(case)
            talk(visit, service_agent, customer)
            failures = list(case.iter_errors(visit))
        except BadReply as bad_reply:
            failures = [f"the customer got no reply: {bad_reply}"]
        except MissingKeyError, MissingPriceError:
            raise
        except ModelError as model_error:
            failures, error = [], model_error
        usages = Usage.sum_all(worker.usage_log), Usage.sum_all(simulator.usage_log)
        return Attempt(case, repeat, failures, error, visit.events, visit.changes, *usages)
