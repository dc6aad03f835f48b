"""Scripted planner and worker replies for the bundled smart-home-hub scenario. No model is involved."""

from collections.abc import Callable, Collection
from typing import Any

from supplylab.agent.core.scripted import ReceivedRequest, ScriptEntry, calling
from supplylab.agent.models import Models
from supplylab.agent.planners.llm import Llm
from supplylab.agent.planners.llm.proposal import PlannerReply, Proposal, ProposedStep
from supplylab.agent.tool_text import parse_call
from supplylab.agent.tools import SPECIALISTS

SCENARIO = "smart-home-hub"
_FREIGHT_COSTS = {"standard": 1000, "express": 1500}


def build_demo_planner(url: str, **settings: Any) -> Llm:
    """Return a planner for the scripted server at `url`. `settings` are passed to `Models`."""
    return Llm(Models(planner_model="scripted", worker_model="scripted", planner_url=url, worker_url=url, **settings))


def _list_steps(mode: str) -> list[tuple[str, str, str, float]]:
    """Return the id, instruction, call and estimated cost of each step, for the freight `mode`."""
    freight = _FREIGHT_COSTS[mode]
    return [
        ("reserve", "If X200 are in stock, reserve them for ORD3001.", "reserve(order='ORD3001', quantity=50)", 0),
        ("buy", "Buy 150 COMP_X200 for the missing hubs.", "buy(item='COMP_X200', quantity=150)", 6100),
        ("make", "Make 150 X200 by day 8.", "make(item='X200', quantity=150, by=8)", 1500),
        ("ship", f"Book ORD3001 by {mode} for day 8.", f"ship(order='ORD3001', mode='{mode}', day=8)", freight),
        ("tell", "Tell the customer how ORD3001 stands.", "notify(order='ORD3001', message='Thank you.')", 0),
    ]


def script(
    worker_step_ids: Collection[str] = ("reserve", "tell"), *, name_tools: bool = True
) -> Callable[[ReceivedRequest], ScriptEntry]:
    """Return a script that proposes standard freight, which arrives late in the dry run, and then express.

    The steps in `worker_step_ids` are instructions for the worker. With `name_tools`, each lists the tool that it
    needs.
    """

    def build_proposal(mode: str) -> Proposal:
        steps: list[ProposedStep] = []
        for id, text, call, cost in _list_steps(mode):
            tool, _ = parse_call(call)
            step = ProposedStep(
                id=id,
                day=0,
                specialist=SPECIALISTS[tool],
                after=[previous.id for previous in steps[-1:]],
                description=text,
                call=None if id in worker_step_ids else call,
                tools=[tool] if id in worker_step_ids and name_tools else [],
                estimated_cost=cost,
            )
            steps.append(step)
        return Proposal(steps=steps)

    standard, express = build_proposal("standard"), build_proposal("express")
    replies = [
        PlannerReply(reason="The last hubs are ready on day 8, and standard freight is the cheapest.", plan=standard),
        PlannerReply(reason="Standard freight arrives three days late. Express costs 500 more.", plan=express),
        PlannerReply(reason="Plan 2 is on time, and costs less in all.", choice=2),
    ]

    def get_reply(request: ReceivedRequest) -> ScriptEntry:
        if not request.tools:  # only the worker is offered tools
            return replies[min(len(request.heard), len(replies)) - 1].model_dump()
        task, *results = request.heard
        calls = (call for mode in _FREIGHT_COSTS for _, text, call, _ in _list_steps(mode) if text in task)
        tool, arguments = parse_call(next(calls))
        if not results:
            return calling(tool, **arguments)
        return calling("finish", outcome="done", did=[tool], reason=f"I called {tool}, and it was accepted.")

    return get_reply
