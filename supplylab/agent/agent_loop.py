"""Execution of a user's agent loop, which is a synchronous or asynchronous function of a session."""

import inspect
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from supplylab.agent.core.errors import ModelError
from supplylab.agent.model_errors import translate_model_errors
from supplylab.agent.session import Session
from supplylab.agent.trace import Trace
from supplylab.agent.user_errors import format_user_frame
from supplylab.errors import InconclusiveError, PlannerError, SupplylabError
from supplylab.sim.operations.arguments import Refusal
from supplylab.sim.world import World

AgentLoop = Callable[[Session], Any]


def get_agent_loop(planner: object) -> AgentLoop | None:
    """Return the function of `planner` if it is an agent loop, and otherwise None.

    A function is a loop if it is async, or if the name or annotation of its first parameter contains `session`.
    """
    function = getattr(planner, "plan", None)
    if not callable(function):
        return None
    parameter = next(iter(inspect.signature(function).parameters.values()), None)
    takes_session = parameter is not None and "session" in f"{parameter.name} {parameter.annotation}".lower()
    return function if takes_session or inspect.iscoroutinefunction(function) else None


def run_agent_loop(loop: AgentLoop, world: World, trace: Trace) -> Session:
    """Call `loop` with a session on `world`, and return that session.

    Raises `InconclusiveError` if the loop cannot reach its model, and `PlannerError` if it fails in its own code.
    """
    session = Session.from_world(world, trace)
    with translate_model_errors():
        try:
            if inspect.iscoroutine(result := loop(session)):
                import asyncio  # slow to load

                with ThreadPoolExecutor(1) as executor:  # this thread may already run a notebook's event loop
                    executor.submit(asyncio.run, result).result()
        except (Exception, SystemExit) as error:
            if isinstance(error, SupplylabError | ModelError) and not isinstance(error, Refusal):
                raise
            # SDK errors are identified by their module, to avoid importing the SDK.
            is_sdk_error = type(error).__module__.partition(".")[0] == "openai"
            status = getattr(error, "status_code", None)
            # The message of an authentication error may quote the API key.
            reason = f"status {status}" if is_sdk_error and status in (401, 403) else error
            detail = f"on day {session.today}: {type(error).__name__}: {reason}"
            if is_sdk_error and status not in (400, 422):
                raise InconclusiveError(f"the agent could not reach its model {detail}") from error
            raise PlannerError(f"the agent failed {detail}{format_user_frame(error)}") from error
    return session
