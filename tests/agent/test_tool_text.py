from hypothesis import given
from hypothesis import strategies as st

from supplylab.agent.tool_text import format_call, parse_call


@given(st.dictionaries(st.sampled_from(["item", "order", "message"]), st.text() | st.integers()))
def test_parse_call_inverts_format_call(arguments):
    assert parse_call(format_call("notify", arguments)) == ("notify", arguments)
