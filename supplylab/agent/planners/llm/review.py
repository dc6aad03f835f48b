"""One planning dialogue: the planner model runs queries, proposes plans, reads their dry runs and chooses one."""

from functools import partial

from supplylab.agent.core.conversation import Conversation
from supplylab.agent.core.errors import BadReply
from supplylab.agent.dry_run import DryRun
from supplylab.agent.model_clients import ModelClients
from supplylab.agent.plan import Plan
from supplylab.agent.planners.llm.proposal import INSTRUCTIONS, PlanChoice, PlannerReply, Proposal, parse_proposal
from supplylab.agent.tool_text import format_answer, parse_call
from supplylab.agent.tools import QUERIES, ToolContext, check_call
from supplylab.agent.trace import Trace, TraceKind
from supplylab.scenarios.problems import InvalidValueError
from supplylab.scenarios.scenario import Scenario
from supplylab.sim.operations.arguments import Refusal
from supplylab.sim.random_streams import MeanSampler
from supplylab.sim.world import World
from supplylab.utils.quantities import format_units

MAX_TURNS, MAX_DRY_RUNS, MAX_QUERIES = 8, 4, 8


class Review:
    """One planning dialogue. `plan` is the active plan and has number 0, and proposals are numbered from 1.

    A plan whose dry run spends more than `budget` cannot be chosen.
    """

    def __init__(self, view: Scenario, clients: ModelClients, trace: Trace, plan: Plan, budget: float | None) -> None:
        self._view, self._clients, self._trace, self._remaining_budget = view, clients, trace, budget
        self._world = World(view, MeanSampler())  # built from the view, so that queries reveal nothing beyond it
        self._world.run_to(view.today)
        self._conversation = Conversation(clients.planner, INSTRUCTIONS, on_error=partial(self._log_entry, "sent back"))
        self._plans = [plan]
        self._eligible_numbers: list[int] = []

    def choose_plan(self, message: str) -> tuple[int, Plan]:
        """Run the dialogue from `message`, and return the chosen plan's number and the plan, or raise `BadReply`."""
        for _ in range(MAX_TURNS):
            if len(self._plans) > MAX_DRY_RUNS:
                break
            self._conversation.add_message(message)
            result = self._conversation.fetch_typed_reply(PlannerReply, self._handle_reply)
            if isinstance(result, int):
                return result, self._plans[result]
            message = result
        if not self._eligible_numbers:
            if self._plans[1:]:
                raise BadReply("every plan was over the spending limit")
            raise BadReply(f"it only asked questions, for {MAX_TURNS} turns")
        self._conversation.add_message(f"{message}\nNo turns are left. Choose now.")
        number = self._conversation.fetch_typed_reply(PlanChoice, self._validate_choice)
        return number, self._plans[number]

    def evaluate_plan(self, plan: Plan) -> str:
        """Give `plan` the next number, simulate it, and return the dry run's report for the model."""
        dry_run = DryRun.simulate_plan(plan, self._view, self._clients)
        number = len(self._plans)
        self._plans.append(plan)
        report = f"Plan {number}: {dry_run}"
        scores, *details = report.splitlines()
        self._log_entry("rehearsed", scores)
        for line in details:
            self._log_entry("detail", line)
        if self._remaining_budget is not None and dry_run.mean_spend > self._remaining_budget + 1e-6:
            spend = format_units(round(dry_run.mean_spend, 2))
            reason = f"it spends {spend}, over the limit of {format_units(self._remaining_budget)}"
            self._log_entry("sent back", reason)
            return f"{report}\nIt cannot be chosen: {reason}."
        self._eligible_numbers.append(number)
        return report

    def _handle_reply(self, reply: PlannerReply) -> str | int:
        """Return the next message for the model, or the number of the chosen plan."""
        if reply.choice is not None and not reply.queries and reply.plan in (None, Proposal()):
            return self._validate_choice(PlanChoice(choice=reply.choice, reason=reply.reason))
        if not (reply.plan or reply.queries):
            raise BadReply("give queries, a plan or a choice")
        plan = reply.plan and parse_proposal(reply.plan, self._plans, self._world)
        if reply.reason:
            self._log_entry("said", reply.reason)
        answers = [self._run_query(text) for text in reply.queries[:MAX_QUERIES]]
        if len(reply.queries) > MAX_QUERIES:
            answers.append(f"Only {MAX_QUERIES} queries are answered at a time.")
        return "\n".join([*answers, self.evaluate_plan(plan)] if plan else answers)

    def _validate_choice(self, reply: PlanChoice) -> int:
        if reply.choice not in self._eligible_numbers:
            numbers = ", ".join(map(str, self._eligible_numbers))
            hint = f"choose among {numbers}" if numbers else "give a plan first"
            raise BadReply(f"only a plan that was rehearsed within the limits can be chosen; {hint}")
        if reply.reason:
            self._log_entry("said", reply.reason)
        return reply.choice

    def _run_query(self, text: str) -> str:
        self._log_entry("query", text)
        try:
            tool, arguments = parse_call(text)
            validated = check_call(tool, arguments, {"start": self._view.start}, QUERIES)
            return f"# {tool}\n{format_answer(QUERIES[tool].function(ToolContext(self._world), **validated))}"
        except (InvalidValueError, Refusal) as refusal:
            return f"Refused: {refusal}"

    def _log_entry(self, kind: TraceKind, text: str) -> None:
        self._trace.add_entry(self._view.today, "planner", kind, text)
