"""The JSON Schema of scenario files, for completion and validation in editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from supplylab.scenarios.definition import ROWS
from supplylab.scenarios.distributions import Distribution
from supplylab.scenarios.scenario import Scenario

_FILE_REFERENCES = [{"type": "string"}, {"type": "object", "required": ["file"]}]


class _SchemaGenerator(GenerateJsonSchema):
    def encode_default(self, dft: Any) -> Any:
        return dft.mean if isinstance(dft, Distribution) else super().encode_default(dft)


def build_json_schema() -> dict[str, Any]:
    """Return the schema. Nothing is required in a file with `extends`, which gives only what it changes."""
    schema = Scenario.model_json_schema(schema_generator=_SchemaGenerator)
    schema["properties"]["extends"] = {"type": "string", "description": "Another scenario, which this one changes."}
    required: dict[str, Any] = {"required": schema.pop("required"), "properties": {}}
    for table, column in schema["properties"].items():
        if reference := column.get("anyOf", [column])[0].get("items", {}).get("$ref"):
            definition = schema["$defs"][reference.rpartition("/")[2]]
            required["properties"][table] = {"items": {"required": definition["required"]}}
    for row in schema["$defs"].values():
        del row["required"]
        for column in row["properties"].values():
            _allow_numeric_ids(column)
    for table in ROWS:  # a table, or any of its rows, may be a file reference
        rows = schema["properties"][table]
        array = rows.get("anyOf", [rows])[0]
        array["items"] = {"anyOf": [array["items"], *_FILE_REFERENCES]}
        schema["properties"][table] = {"anyOf": [rows, *_FILE_REFERENCES]}
        constraints = required["properties"][table]
        constraints["items"] = {"anyOf": [constraints["items"], *_FILE_REFERENCES]}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "title": "supplylab scenario",
        "description": "A company and the days ahead of it.",
        "if": {"not": {"required": ["extends"]}},
        "then": required,
    }


def _allow_numeric_ids(column: dict[str, Any]) -> None:
    """Allow numbers in a string `column`: an editor parses the id 1001 as a number, and `load` as a string."""
    for option in column.get("anyOf", [column]):
        if option.get("type") == "string" and "enum" not in option:
            option["type"] = ["string", "number"]
