"""The command that serves a scenario to an external agent."""

from importlib.util import find_spec

import typer

from supplylab.errors import InputError
from supplylab.interfaces import options

app = typer.Typer()


@app.command("mcp")
def serve_mcp(scenario: options.Scenario, seed: options.Seed = 0) -> None:
    """Serve a scenario's tools to an MCP client. It uses standard input and output."""
    from supplylab.agent.session import Session

    if not find_spec("mcp"):
        raise InputError('`mcp` needs the MCP SDK; in your clone, run: pip install ".[mcp]"')
    session = Session(scenario, seed)
    from supplylab.interfaces.mcp_server import serve_stdio

    serve_stdio(session)
