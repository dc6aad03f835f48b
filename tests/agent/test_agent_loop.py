import asyncio
import json
import sys
from pathlib import Path

import pytest

import supplylab
from supplylab.agent.core.scripted import RawResponse, calling
from supplylab.errors import PlannerError
from tests.agent.scripting import HUB, in_turn

OWN_AGENT = f"{Path(__file__).parents[2] / 'examples' / 'own_agent.py'}:agent"
CALLS = [
    ("buy", {"item": "COMP_X200", "quantity": 150}),
    ("make", {"item": "X200", "quantity": 150}),
    ("ship", {"order": "ORD3001", "mode": "express", "day": 8}),
]


def run_sync_loop(session):
    for tool, arguments in CALLS:
        session.call(tool, **arguments)
    session.advance(9)
    session.call("notify", order="ORD3001")
    session.report_tokens(1000, 100, "gpt-6-luna")


async def run_async_loop(argument):
    await asyncio.sleep(0)
    run_sync_loop(argument)


@pytest.mark.parametrize("loop", [run_sync_loop, run_async_loop])
def test_loop_is_scored_with_tokens_and_saved_plan(loop):
    result = supplylab.run(HUB, loop)
    assert (result.scores["fill_rate"].mean, result.tokens) == (1, 1100)
    assert result.usage["agent"].money == pytest.approx((1000 * 0.1 + 100 * 0.5) / 1e6)
    assert supplylab.run(HUB, plan=result.plan).journal == result.journal


def test_failing_loop_raises_planner_error():
    with pytest.raises(PlannerError, match=r"the agent failed on day 0: Refusal: .*unknown tool 'sell'"):
        supplylab.run(HUB, lambda session: session.call("sell"))


@pytest.mark.parametrize(
    ("source", "is_hinted"),
    [
        ("def mine(session):\n    session.call('sell')", False),
        ("async def mine(game):\n    game.nothing", False),
        ("def mine(view):\n    view.nothing", False),
        ("def mine(game):\n    game.call('buy')", True),
        ("def mine(game):\n    game.finished", True),
    ],
)
def test_error_names_user_line_and_hints_at_session(source, is_hinted):
    exec(compile(source, "mine.py", "exec"), module := {})
    with pytest.raises(PlannerError, match=r"\(mine.py, line 2\)") as caught:
        supplylab.run(HUB, module["mine"], jobs=1)
    assert ("name the parameter `session`" in str(caught.value)) == is_hinted


def test_example_loop_runs_through_sdk(serve, command):
    serve(in_turn(*(calling(tool, **arguments) for tool, arguments in CALLS), calling("finish")))
    scores = json.loads(command("run", HUB, "--planner", OWN_AGENT, "--json").out)
    assert (scores["fill_rate"]["mean"], scores["agent"]["usage"]["agent"]["calls"]) == (1, 4)
    serve([RawResponse(401, {})])
    assert command("run", HUB, "--planner", OWN_AGENT).status == 3


def test_mcp_client_fulfills_hub_order_over_stdio():
    mcp = pytest.importorskip("mcp")

    async def run_client():
        server = mcp.StdioServerParameters(command=sys.executable, args=["-m", "supplylab", "mcp", HUB])
        async with mcp.Client(server) as client:
            tool_names = {tool.name for tool in (await client.list_tools()).tools}
            assert tool_names == {tool["name"] for tool in supplylab.Session.tools()}
            assert "ORD3001" in (await client.call_tool("briefing", {})).content[0].text
            misspelled = await client.call_tool("ship", {"order": "ORD3001", "mod": "express"})
            assert misspelled.is_error
            assert "did you mean 'mode'" in misspelled.content[0].text
            for tool, arguments in [*CALLS, ("notify", {"order": "ORD3001"}), ("advance", {"days": 3})]:
                assert not (await client.call_tool(tool, arguments)).is_error
            return json.loads((await client.call_tool("finish", {})).content[0].text)

    scores = asyncio.run(run_client())
    assert (scores["fill_rate"], scores["promises"]) == (1, {"kept": 1})
    assert [(notice["order"], notice["promise"]) for notice in scores["notices"]] == [("ORD3001", "kept")]
