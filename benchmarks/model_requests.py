"""Measure the size of model requests and the duration of concurrent worker steps, with a scripted model.

usage: python benchmarks/model_requests.py
"""

import time

import supplylab
from supplylab.agent.core.scripted import ScriptedReply, ScriptedServer
from supplylab.agent.models import Models
from supplylab.agent.planners.llm import demo

STEP_IDS = ("reserve", "buy", "make", "ship", "tell")
SCRIPTS = {
    "direct calls": demo.script(()),
    "instructions, named tools": demo.script(STEP_IDS),
    "instructions, default tools": demo.script(STEP_IDS, name_tools=False),
}
STEP_COUNT, LATENCY_SECONDS = 8, 1.0


def measure_requests(script, api):
    """Return the number and the total bytes of the requests that the demo sends to `script` through `api`."""
    with ScriptedServer(script) as server:
        result = supplylab.run(demo.SCENARIO, demo.build_demo_planner(server.url, api=api))
    assert result.scores["fill_rate"].mean == 1
    return len(server.requests), sum(request.size for request in server.requests)


def time_independent_steps():
    """Return the wall-clock seconds in which a worker completes `STEP_COUNT` independent steps."""

    def reply_with_latency(request):
        finish = ("finish", {"outcome": "done", "did": ["buy"], "reason": "Bought."})
        buy = ("buy", {"item": "COMP_X200", "quantity": 1})
        return ScriptedReply(calls=[finish if request.heard[1:] else buy], delay=LATENCY_SECONDS)

    steps = [{"id": n, "instruction": f"Buy lot {n}.", "tools": ["buy"]} for n in range(STEP_COUNT)]
    with ScriptedServer(reply_with_latency) as server:
        start = time.perf_counter()
        result = supplylab.run(demo.SCENARIO, plan=supplylab.Plan(steps=steps), models=Models(worker_url=server.url))
        seconds = time.perf_counter() - start
    assert (len(server.requests), result.costs["purchase"]) == (2 * STEP_COUNT, 40 * STEP_COUNT)
    return seconds


if __name__ == "__main__":
    for api in ("responses", "chat"):
        for label, script in SCRIPTS.items():
            request_count, byte_count = measure_requests(script, api)
            print(f"{api:9} {label:28} {request_count:2} requests {byte_count:7,} bytes")
    print(f"{STEP_COUNT} two-turn steps, {LATENCY_SECONDS:g} s a reply: {time_independent_steps():.2f} s")
