import json
from typing import Literal

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from supplylab.agent.core.apis import APIS
from supplylab.agent.core.cases import CustomerReply
from supplylab.agent.core.messages import Request, ToolResult
from supplylab.agent.core.routine import Routine
from supplylab.agent.core.schemas import to_strict_schema
from supplylab.agent.core.toolbox import Tool
from supplylab.agent.core.worker import Worker
from supplylab.agent.planners.llm.proposal import PlanChoice, PlannerReply
from supplylab.agent.session import SESSION_TOOLS

TOOLS = [*SESSION_TOOLS.values(), Tool(Worker.finish)]
KEYWORDS = {"type", "description", "enum", "anyOf", "items", "properties", "required", "additionalProperties"}


def assert_strict(node, depth=1):
    assert node.keys() <= KEYWORDS
    assert ("type" in node) != ("anyOf" in node)
    assert depth <= 10
    if node.get("type") == "object":
        assert node["additionalProperties"] is False
        assert node["required"] == list(node["properties"])
    assert ("items" in node) == (node.get("type") == "array")
    for part in [*node.get("properties", {}).values(), *node.get("anyOf", ()), *filter(None, [node.get("items")])]:
        assert_strict(part, depth + 1)


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.name)
def test_tool_schema_is_strict_and_keeps_descriptions(tool):
    schema = tool.build_schema()
    assert schema["description"]
    assert_strict(schema["parameters"])
    for name, field in tool.parameters.model_fields.items():
        sent = schema["parameters"]["properties"][name]
        assert sent["description"].startswith(field.description)
        assert jsonschema.Draft202012Validator(sent).is_valid(None) == (not field.is_required())


@pytest.mark.parametrize("output", [PlannerReply, PlanChoice])
def test_planner_reply_schemas_are_strict(output):
    schema = to_strict_schema(output.model_json_schema())
    jsonschema.Draft202012Validator.check_schema(schema)
    assert schema["type"] == "object"
    assert_strict(schema)


def test_field_may_be_named_like_schema_keyword():
    class Book(BaseModel):
        title: str
        default: Literal["x"] = "x"

    assert to_strict_schema(Book.model_json_schema())["properties"] == {
        "title": {"type": "string"},
        "default": {"anyOf": [{"type": "string", "enum": ["x"]}, {"type": "null"}]},
    }


def test_free_form_field_is_rejected():
    class FreeForm(BaseModel):
        extras: dict[str, int]

    with pytest.raises(ValueError, match="Extras is free-form"):
        to_strict_schema(FreeForm.model_json_schema())


@pytest.mark.parametrize(("choice", "count"), [("none", 0), ("buy", 1), ("required", len(TOOLS) - 1)])
def test_only_callable_tools_are_sent(api, choice, count):
    body = APIS[api].encode_request(Request("Do.", ["Go."], TOOLS[:-1], choice))
    assert len(body.get("tools", ())) == count
    assert ("tools" in body, body.get("tool_choice")) == ((True, "required") if count else (False, None))
    assert not body.keys() & {"temperature", "top_p", "stop", "n", "max_tokens", "max_output_tokens"}


@pytest.mark.parametrize(
    ("tools", "choice", "message"),
    [([], "required", "no tools"), (TOOLS, "sell", "'sell' is not among"), (TOOLS[:1] * 129, "auto", "at most 128")],
)
def test_invalid_request_is_rejected_before_sending(tools, choice, message):
    with pytest.raises(ValueError, match=message):
        Request("Do.", ["Go."], tools, choice)


def test_responses_api_resends_encrypted_reasoning():
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "abc"}
    call = {"type": "function_call", "call_id": "c1", "name": "buy", "arguments": "{}"}
    reply = APIS["responses"].parse_reply({"output": [reasoning, {"type": "reasoning", "id": "rs_2"}, call]}, 1)
    body = APIS["responses"].encode_request(Request("Do.", ["Go.", reply, ToolResult(reply.calls[0], "ok")]))
    assert (body["store"], body["include"]) == (False, ["reasoning.encrypted_content"])
    assert body["input"][1:] == [reasoning, call, {"type": "function_call_output", "call_id": "c1", "output": "ok"}]


@pytest.mark.parametrize(
    ("output", "expected"),
    [(PlannerReply, "Move"), (PlanChoice, "Choice"), (Routine, "Routine"), (CustomerReply, "CustomerMove")],
)
def test_schema_name_is_independent_of_class_name(output, expected):
    renamed = type("Renamed", (output,), {})
    body = APIS["chat"].encode_request(Request("Do.", ["Go."], output=renamed))
    assert body["response_format"]["json_schema"]["name"] == expected


@given(st.lists(st.text() | st.dictionaries(st.text(), st.integers()), min_size=1, max_size=4))
def test_calls_without_ids_produce_valid_history(arguments):
    calls = [{"function": {"name": "buy", "arguments": value}} for value in arguments]
    reply = APIS["chat"].parse_reply({"choices": [{"message": {"tool_calls": calls}, "finish_reason": "stop"}]}, 1)
    echoed = reply.items[0]["tool_calls"]
    assert len({call["id"] for call in echoed}) == len(arguments)
    assert all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in echoed)
