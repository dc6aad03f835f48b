"""A session's tools over MCP. The SDK's low-level server uses the schemas unchanged, and drops no argument."""

from typing import Any

import anyio
import mcp_types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from supplylab.agent.session import SESSION_TOOLS, Session, format_for_model
from supplylab.agent.tools import OPERATIONS
from supplylab.experiments.analysis.notices import count_promises, list_notices
from supplylab.sim.operations.arguments import Refusal
from supplylab.utils.gc_control import collect_garbage
from supplylab.version import __version__

INSTRUCTIONS = """\
You run a simulated supply chain. Start with `briefing`. Operations happen today; `advance` lets days pass and tells \
what happened, `rehearse` tries calls without making them, and `finish` plays to the end and gives the scores.

Scores: fill_rate is the share of units on time, otif of orders whole and on time, and delivered of units that left \
at all. lateness is the mean days late for a unit. cost is the sum of the costs, which `rehearse` puts in brackets.
Costs: lateness is money here, late_cost for each unit and day. shortage is shortage_cost for each unit never \
delivered. stock_change is opening less closing stock, at cost: using stock up is charged, and stock left is credited.
Tables: an order's late_cost and shortage_cost replace its customer's, which replace its item's; `get_orders` shows \
those that apply. patience is the days past due after which an order is lost. max_early is the days before due that \
goods may arrive. notice is an event's days of warning. gamma(10, 5) and normal(10, 5) are random, with mean 10 and \
standard deviation 5; poisson(10) has mean 10, and uniform(2, 4) is 2, 3 or 4.
In `get_work`, day is when a booked shipment leaves, and when all of anything else should have arrived. It is null \
for a reservation, and for work that cannot finish as things stand. `cancel` takes a run, transfer, shipment or \
reservation, but nothing inbound. `get_projected_stock` assumes mean demand and lead times, and counts transfers as \
received; `rehearse` samples the risks.
A day is a number, or a date such as 2027-03-20. Priority 1 goes first. Prices earn nothing, and notices cost nothing. \
Stock is valued at the least for which it can be bought or made, also while on its way. `get_item` shows a line's \
overtime, if it has any. A risk grows less likely as days pass without it.
Rules act each day after your calls, in the order listed, and each sees what the one before asked for. reorder_point \
defaults to order_up_to. With a horizon, a rule counts only the receipts and orders due within it."""
MAX_NOTICES = 20
_MUTATING_TOOLS = (*OPERATIONS, "advance", "finish")


def build_server(session: Session) -> Server[Any]:
    """Build the MCP server of `session`. Its handlers never await, so tool calls run one at a time."""

    async def list_tools(_: object, __: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=name,
                description=tool.description,
                input_schema=tool.json_schema,
                annotations=types.ToolAnnotations(read_only_hint=name not in _MUTATING_TOOLS, open_world_hint=False),
            )
            for name, tool in SESSION_TOOLS.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        collect_garbage()  # frees the previous call's projection
        try:
            answer = session.call(call.name, **(call.arguments or {}))
        except Refusal as refusal:
            return types.CallToolResult(content=[types.TextContent(text=str(refusal))], is_error=True)
        if call.name == "advance" and not session.finished:
            _prepare_for_queries(session)
        if call.name == "finish":
            answer |= _summarize_notices(session)
        return types.CallToolResult(content=[types.TextContent(text=format_for_model(answer))])

    return Server(
        "supplylab", version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


def _summarize_notices(session: Session) -> dict[str, Any]:
    """Return the notices of the finished `session`. Broken promises come first, so that truncation keeps them."""
    notices = list_notices(session.finish().entries, session.last_day + 1)
    notices.sort(key=lambda notice: notice.promise != "broken")
    return {
        "notices": [notice._asdict() for notice in notices[:MAX_NOTICES]],
        "notices_left_out": len(notices[MAX_NOTICES:]),
        "promises": count_promises(notices),
    }


def _prepare_for_queries(session: Session) -> None:
    """Exclude the scenario, journal and order history of `session` from later garbage collections."""
    session.view()  # updates the order history
    collect_garbage(freeze=True)


def serve_stdio(session: Session) -> None:
    """Serve the tools of `session` on standard input and output until the client disconnects."""

    async def run_server() -> None:
        server = build_server(session)
        async with stdio_server() as (read_stream, write_stream):
            await server.run(read_stream, write_stream, server.create_initialization_options())

    _prepare_for_queries(session)
    anyio.run(run_server)
