"""Conversion of JSON Schemas to the minimal form that strict mode accepts."""

from typing import Any

Json = dict[str, Any]


def to_strict_schema(schema: Json) -> Json:
    """Return `schema` with every field required, and optional fields nullable.

    Bounds are omitted: servers differ in which they accept, and pydantic validates the reply. Raises `ValueError` for a
    non-object root, a recursive type or a free-form field.
    """
    if schema.get("type") != "object":
        raise ValueError("a strict schema needs an object at its root")
    result = _simplify_node(schema, schema.get("$defs", {}), ())
    result.pop("description", None)
    return result


def remove_nulls(value: Any) -> Any:
    """Return `value` without its null fields, recursively. Under a strict schema, null selects the default."""
    if isinstance(value, dict):
        return {name: remove_nulls(part) for name, part in value.items() if part is not None}
    return [remove_nulls(part) for part in value] if isinstance(value, list) else value


def _simplify_node(node: Json, definitions: Json, ancestors: tuple[str, ...]) -> Json:
    description_entry = {"description": node["description"]} if "description" in node else {}
    if "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        if name in ancestors:
            raise ValueError(f"{name} contains itself; give its parts ids, and list them side by side")
        definition = {key: value for key, value in definitions[name].items() if key != "description"}
        return _simplify_node(definition, definitions, (*ancestors, name)) | description_entry
    if options := node.get("anyOf") or node.get("oneOf"):
        return _build_union([_simplify_node(option, definitions, ancestors) for option in options]) | description_entry
    if "type" not in node or (node["type"] == "object" and "properties" not in node):
        raise ValueError(f"{node.get('title', 'a field')} is free-form, which a strict schema cannot hold")
    result = {"type": node["type"]}
    if "enum" in node or "const" in node:
        result["enum"] = node.get("enum") or [node["const"]]
    if node["type"] == "array":
        result["items"] = _simplify_node(node.get("items", {}), definitions, ancestors)
    if node["type"] == "object":
        fields = {name: _simplify_node(field, definitions, ancestors) for name, field in node["properties"].items()}
        result["properties"] = {
            name: field if name in node.get("required", ()) else _make_nullable(field, node["properties"][name])
            for name, field in fields.items()
        }
        result |= {"required": list(fields), "additionalProperties": False}
    return result | description_entry


def _make_nullable(field: Json, original: Json) -> Json:
    if field.get("type") == "array":  # an empty array stands for the default
        return field
    description, default = field.pop("description", ""), original.get("default")
    if description and default not in (None, ""):
        description += f" Default: {default}."
    description_entry = {"description": description} if description else {}
    return _build_union([*field.get("anyOf", [field]), {"type": "null"}]) | description_entry


def _build_union(options: list[Json]) -> Json:
    if any(option.keys() != {"type"} for option in options):
        return {"anyOf": [option for index, option in enumerate(options) if option not in options[:index]]}
    type_lists = (option["type"] if isinstance(option["type"], list) else [option["type"]] for option in options)
    return {"type": list(dict.fromkeys(name for names in type_lists for name in names))}
