"""Interactive simulation for a person or an agent loop: call tools, advance days and get the scores."""

from collections.abc import Mapping
from itertools import accumulate, takewhile
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BaseModel, Field
from pydantic_core import to_jsonable_python

from supplylab.agent.briefing import build_briefing
from supplylab.agent.change_summary import ChangeSummary
from supplylab.agent.core.apis import APIS, ApiName, Tokens
from supplylab.agent.core.errors import BadReply
from supplylab.agent.core.messages import compact, read_object, to_text
from supplylab.agent.core.toolbox import toolbox
from supplylab.agent.dry_run import DryRun
from supplylab.agent.plan import Plan, Step
from supplylab.agent.plan_file import SavedPlan
from supplylab.agent.plan_history import merge_plan_history
from supplylab.agent.tool_text import format_answer, format_call, parse_call
from supplylab.agent.tools import OPERATIONS, QUERIES, TOOLS, ToolContext, check_call
from supplylab.agent.trace import Trace
from supplylab.errors import InputError
from supplylab.scenarios import Scenario, ScenarioSource, load
from supplylab.scenarios.problems import InvalidValueError
from supplylab.sim.engine.clock import Phase
from supplylab.sim.operations.arguments import Refusal
from supplylab.sim.random_streams import RandomSampler
from supplylab.sim.scores import Outcome
from supplylab.sim.view import build_view
from supplylab.sim.world import World

if TYPE_CHECKING:
    from supplylab.agent.core.usage_meter import Usage

DEFAULT_BRIEF = (
    "Keep the total cost low to the last day. It includes a penalty for each unit that is late or never delivered."
)
MAX_ANSWER_CHARACTERS = 8000  # for the rows of one tool result


class DatedCall(BaseModel):
    day: int = Field(description="The day on which to make the call.")
    call: str = Field(description="Such as buy(item='A-1', quantity=5).")


class Session:
    """One replication that pauses at each day's decision phase. The scenario's rules stay active until dropped."""

    finished = False

    def __init__(self, scenario: ScenarioSource, seed: int = 0, replication: int = 0) -> None:
        self._initialize_state(World(load(scenario), RandomSampler(seed, replication), journal=True), Trace())

    @classmethod
    def from_world(cls, world: World, trace: Trace) -> Self:
        """Return a session on `world`, which must keep a journal, with tool calls logged to `trace`."""
        session = cls.__new__(cls)
        session._initialize_state(world, trace)
        return session

    def _initialize_state(self, world: World, trace: Trace) -> None:
        world.run_to(world.day)
        self._world, self._trace = world, trace
        self._plans_by_day: dict[int, tuple[Plan, list[Step]]] = {}  # each day's initial rules and its operations
        self._get_current_steps()
        self.usage_log: list[Usage] = []

    @property
    def today(self) -> int:
        return self._world.day

    @property
    def last_day(self) -> int:
        return self._world.scenario.days - 1

    @staticmethod
    def tools(api: ApiName = "responses") -> list[dict[str, Any]]:
        """Return the strict schemas of all tools, in the format of the `responses` or the `chat` API."""
        return [APIS[api].encode_tool(tool) for tool in SESSION_TOOLS.values()]

    def view(self) -> Scenario:
        """Return the information that is available to a planner today, as a scenario."""
        self._check_running()
        return build_view(self._world)

    def call(self, tool: str, /, **arguments: Any) -> Any:
        """Call `tool` with `arguments`, and return its result as JSON values.

        Raises `Refusal` if the call is invalid or infeasible, in which case nothing changes.
        """
        day = self.today
        supplied = {name: value for name, value in arguments.items() if value is not None}
        self._trace.add_entry(day, "agent", "call", format_call(tool, supplied))
        try:
            answer = self._execute_tool(tool, supplied)
        except (InvalidValueError, Refusal) as refusal:
            self._trace.add_entry(day, "agent", "failed" if tool in OPERATIONS else "refused", str(refusal))
            raise Refusal(str(refusal)) from None
        if tool in OPERATIONS:
            self._trace.add_entry(day, "agent", "answer", format_answer(answer))
        if isinstance(answer, Outcome):
            answer = answer.metrics
        return to_jsonable_python(answer)

    def answer(self, tool: str, arguments: str | Mapping[str, Any]) -> str:
        """Call `tool` for a model, and return the result or the refusal as text. `arguments` may be JSON text."""
        try:
            result = self.call(tool, **(read_object(arguments) if isinstance(arguments, str) else arguments))
        except (Refusal, BadReply) as refusal:
            return f"Refused: {refusal}"
        return format_for_model(result)

    def report_tokens(self, input_tokens: int, output_tokens: int, model: str = "") -> None:
        """Add one call of the agent's own model to the results. It is priced if `model` names a known model."""
        from supplylab.agent.core.usage_meter import Usage  # slow to load

        self.usage_log.append(Usage.from_call(model, Tokens(input_tokens, output_tokens)))

    # The docstrings of the functions in `SESSION_TOOLS` are sent to models, and are part of the key of a recording.
    def briefing(self) -> str:
        """Show the request, today's day, and the tables, cut short where they are long."""
        view = self.view()
        return f"Brief: {view.brief or DEFAULT_BRIEF}{_describe_run_out(self)}\n{build_briefing(view)}"

    def rehearse(self, steps: Annotated[list[DatedCall], Field(description="The calls to try, in order.")]) -> str:
        """Try calls on a copy of the world, to the last day, and show the scores. The real world does not change."""
        view = self.view()
        try:
            plan = self._build_plan([_parse_step(position, step, view) for position, step in enumerate(steps, 1)])
            dry_run = DryRun.simulate_plan(plan, view)
        except (InvalidValueError, InputError) as error:
            raise Refusal(str(error)) from None
        return "\n".join([dry_run.scope_note, str(dry_run), *dry_run.iter_worst_sample_lines()])

    def advance(self, days: int = 1, *, stop_at_news: bool = False) -> int:
        """Simulate `days` days, and return the new day. With `stop_at_news`, stop early at a disruption notice.

        Advancing past the last day finishes the run. An ongoing scenario continues while an order line due by then is
        open. Raises `Refusal` if `days` is below 1 or the run has finished.
        """
        self._check_running()
        if days < 1:
            raise Refusal("advance by 1 or more days, or `finish`")
        world, target_day = self._world, self.today + days
        world.replan_trigger.reset_request({"events"})
        while world.day < target_day and not (self.finished or (stop_at_news and world.replan_trigger.is_requested)):
            world.run_to(world.day + 1, Phase.DAY_START)
            if world.is_finished:
                self.finish()
            else:
                world.run_to(world.day)
        return self.today

    def finish(self) -> Outcome:
        """Play the remaining days under the rules in force, and return the scores. This ends the session."""
        self.finished = True
        return self._world.run_simulation()

    def build_saved_plan(self) -> SavedPlan:
        """Return the operations so far as a plan that reproduces them without an agent."""
        items = self._plans_by_day.items()
        history = {day: plan.model_copy(update={"steps": tuple(steps)}) for day, (plan, steps) in items}
        note = "The scenario's own reorder rules acted beside the agent, until it changed them."
        return merge_plan_history(history, note if history[min(history)].rules else "")

    def _execute_tool(self, tool: str, arguments: Mapping[str, Any]) -> Any:
        validated = check_call(tool, arguments, {"start": self._world.scenario.start}, SESSION_TOOLS)
        if tool not in TOOLS:
            return SESSION_TOOLS[tool].function(self, **validated)
        self._check_running()
        steps = self._get_current_steps()
        answer = TOOLS[tool].function(ToolContext(self._world), **validated)
        if tool in OPERATIONS:
            step_id = f"{tool}-{self.today}.{len(steps) + 1}"
            steps.append(Step(id=step_id, day=self.today, tool=tool, arguments=validated))
        return answer

    def _get_current_steps(self) -> list[Step]:
        if self.today not in self._plans_by_day:
            self._plans_by_day[self.today] = self._build_plan([]), []
        return self._plans_by_day[self.today][1]

    def _build_plan(self, steps: list[Step]) -> Plan:
        world = self._world
        return Plan(rules=world.replenishment.rows, shipping_rule=world.fulfillment.rule, steps=tuple(steps))

    def _check_running(self) -> None:
        if self.finished:
            raise Refusal("the run is finished; `finish` gives the scores")


def advance(
    session: Session,
    days: Annotated[int, Field(description="Days to let pass.")] = 1,
    stop_at_news: Annotated[bool, Field(description="Stop early at news of an event.")] = True,
) -> str:
    """Play on by some days, and tell the new day and what happened. The answer says when the run is over."""
    summary = ChangeSummary(session._world)
    target_day = session.today + days
    today = session.advance(days, stop_at_news=stop_at_news)
    if session.finished:
        return f"The last day, {session.last_day}, is over. `finish` gives the scores.\n{summary}"
    stop_note = f" Stopped before day {target_day} for news." if today < target_day else ""
    return f"Today is day {today}.{stop_note}{_describe_run_out(session)}\n{summary}"


def _describe_run_out(session: Session) -> str:
    if session.today <= session.last_day:
        return ""
    return (
        f" The last scored day, {session.last_day}, is over. You can act, and orders come in, until the lines due by "
        "then have left or are lost. Only their lateness and shortage still add to the cost."
    )


SESSION_TOOLS = TOOLS | toolbox(Session.briefing, Session.rehearse, advance, Session.finish)


def format_for_model(answer: Any) -> str:
    """Return the tool result `answer` as text. A long list is truncated, with the count of omitted rows."""
    if isinstance(answer, list):
        lengths = accumulate(len(compact(row)) + 1 for row in answer)
        rows = answer[: sum(1 for _ in takewhile(lambda length: length <= MAX_ANSWER_CHARACTERS, lengths))]
        if omitted_count := len(answer) - len(rows):
            answer = {"rows": rows, "left_out": omitted_count, "advice": "narrow the query to see the rest"}
    return to_text(answer)


def _parse_step(position: int, raw_call: DatedCall | Mapping[str, Any], view: Scenario) -> Step:
    dated_call = DatedCall.model_validate(raw_call)
    if not view.today <= dated_call.day < view.days:
        raise InvalidValueError(f"step {position} must be on one of days {view.today} to {view.days - 1}")
    tool, arguments = parse_call(dated_call.call)
    if tool in QUERIES:
        raise InvalidValueError(
            f"step {position}: a rehearsal shows no answer of `{tool}`; give only operations, such as `buy`"
        )
    validated = check_call(tool, arguments, {"start": view.start})
    return Step(id=str(position), day=dated_call.day, tool=tool, arguments=validated)
