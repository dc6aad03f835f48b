"""A trip: a planner writes a typed plan for three specialists, and code enforces the budget.

Run `python examples/trip.py`, and add `--live` for real models. The offers are invented.
"""

import json
from functools import partial
from typing import Literal

from pydantic import BaseModel, Field

from supplylab.agent.core.conversation import ask_typed
from supplylab.agent.core.errors import BadReply, Refused
from supplylab.agent.core.graph import carry_out, faults
from supplylab.agent.core.messages import compact
from supplylab.agent.core.scripted import calling, example_models
from supplylab.agent.core.toolbox import call_tool, toolbox
from supplylab.agent.core.worker import Worker

REQUEST, BUDGET = "Three nights in Lisbon, with a walk and a boat trip.", 900
OFFERS = {
    "flight": {"direct return": 420, "return with a stop": 310},
    "hotel": {"riverside, three nights": 480, "guesthouse, three nights": 270},
    "activity": {"guided walk": 25, "boat trip": 60},
}


class Task(BaseModel):
    id: str
    specialist: Literal["flight", "hotel", "activity"]
    instruction: str
    priority: int = Field(description="1 goes first.")
    after: list[str] = Field(description="The ids of the tasks that must be done first.")
    allowance: float = Field(ge=0, description="The most that it may spend.")


class Trip(BaseModel):
    tasks: list[Task] = Field(min_length=1)


def sum_allowances(tasks):
    """Return the total allowance of `tasks` for each specialist."""
    return {kind: sum(task.allowance for task in tasks if task.specialist == kind) for kind in OFFERS}


def validate_trip(trip):
    """Return the tasks of `trip`, or raise `BadReply` if they are invalid or over budget, so the planner retries."""
    errors, totals = faults(trip.tasks), sum_allowances(trip.tasks)
    if sum(totals.values()) > BUDGET:
        errors.append(f"the allowances come to {sum(totals.values()):g}, over the budget of {BUDGET}: {totals}")
    if errors:
        print(f"Sent back: {'; '.join(errors)}")
        raise BadReply("; ".join(errors))
    return trip.tasks


class Specialist:
    """The tools of one task, which enforce its allowance."""

    def __init__(self, task):
        self.offers, self.allowance, self.spent = OFFERS[task.specialist], task.allowance, 0

    def search(self):
        """List the offers, with their prices."""
        return compact(self.offers)

    def book(self, offer: str):
        """Book an offer."""
        if offer not in self.offers:
            raise Refused("there is no such offer")
        if self.spent + self.offers[offer] > self.allowance:
            raise Refused(f"only {self.allowance - self.spent:g} of this task's allowance is left")
        self.spent += self.offers[offer]
        return f"booked {offer} for {self.offers[offer]}"


TOOLS = toolbox(Specialist.search, Specialist.book)


def book_trip(planner, worker):
    """Let `planner` write the tasks and `worker` execute them, and print each result."""
    instructions = f"Plan the trip as tasks for specialists. The budget is {BUDGET}. Offers: {compact(OFFERS)}"
    tasks = ask_typed(planner, instructions, REQUEST, Trip, validate_trip)
    print(f"Allowances: {sum_allowances(tasks)}")
    specialists, receipts = {task.id: Specialist(task) for task in tasks}, {}

    def execute_task(task):
        if missing := [task_id for task_id in task.after if task_id not in receipts]:
            print(f"{task.id}: skipped, as {missing[0]} was not done")
            return
        perform = partial(call_tool, TOOLS, specialists[task.id])
        agent = Worker(worker, list(TOOLS.values()), ["book"], perform, lambda kind, text: None)
        prior_receipts = compact({task_id: receipts[task_id] for task_id in task.after})
        result = yield from agent.carry_out(
            f"{task.instruction} Spend at most {task.allowance:g}. So far: {prior_receipts}"
        )
        if result.succeeded:
            receipts[task.id] = result.receipts
        print(f"{task.id}: {', '.join(result.receipts) if result.succeeded else result.reason}")

    carry_out(tasks, execute_task)
    print(f"Spent {sum(specialist.spent for specialist in specialists.values())} of {BUDGET}.")


def get_scripted_reply(request):
    """Reply to `request` in place of both models. The first plan and the first hotel booking are over budget."""
    if not request.tools:
        rows = [
            ("fly", "flight", "Book a return flight.", 1, [], 420),
            ("stay", "hotel", "Book three nights.", 1, ["fly"], 480 if len(request.heard) == 1 else 300),
            ("walk", "activity", "Book a guided walk.", 3, ["stay"], 30),
            ("boat", "activity", "Book a boat trip.", 2, ["stay"], 70),
        ]
        return {"tasks": [dict(zip(Task.model_fields, row, strict=True)) for row in rows]}
    task, *results = request.heard
    if not results:
        return calling("search")
    if results[-1].startswith("booked"):
        return calling("finish", outcome="done", did=["book"], reason=results[-1])
    offers = list(json.loads(results[0]))
    matching_offers = [offer for offer in offers if f"{offer}." in task] or offers
    return calling("book", offer=matching_offers[len(results) - 1])


if __name__ == "__main__":
    with example_models(get_scripted_reply) as models:
        book_trip(*models)
