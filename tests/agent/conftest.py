from contextlib import ExitStack

import pytest

from supplylab.agent.core.scripted import ScriptedServer

KEY = "sk-test-0123456789abcdef"


@pytest.fixture
def serve(monkeypatch):
    """Return a function that starts a scripted server and makes it the default model server."""
    with ExitStack() as servers:

        def start_server(script):
            server = servers.enter_context(ScriptedServer(script))
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            monkeypatch.setenv("OPENAI_API_KEY", KEY)
            return server

        yield start_server


@pytest.fixture(params=["responses", "chat"])
def api(request):
    return request.param
