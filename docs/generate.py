"""Write the reference pages from the models, tools and docstrings, so that each fact is stated once.

Run `python docs/generate.py` after changing any of them. A test fails while a page is out of date.
"""

import inspect
import json
from annotationlib import Format
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo

import supplylab
from supplylab.agent.plan import Step
from supplylab.agent.tools import SPECIALISTS, TOOLS
from supplylab.scenarios.definition import ROWS, Settings, Tables
from supplylab.scenarios.json_schema import build_json_schema
from supplylab.scenarios.sheets.mapping import Mapping, Value
from supplylab.scenarios.sheets.writer import list_columns

DOCS = Path(__file__).parent
NOTICE = "<!-- Written by generate.py. Edit the source, not this page. -->"
MODEL_SECTIONS = {  # of the public models whose fields another page lists
    "Scenario": "[Tables and columns](tables.md)",
    "Rule": "[rules](tables.md#rules)",
    "Step": "[A step](tools.md#a-step)",
}


def format_default(field: FieldInfo) -> str:
    if field.is_required():
        return "**required**"
    return "" if field.default_factory or field.default in (None, "", (), {}) else f"`{str(field.default).lower()}`"


def iter_field_table(model: type[BaseModel], heading: str, names: list[str] | None = None) -> Iterator[str]:
    model.model_rebuild()
    yield f"| {heading} | default | meaning |\n| --- | --- | --- |"
    for name in names or model.model_fields:
        field = model.model_fields[name]
        yield f"| `{field.alias or name}` | {format_default(field)} | {' '.join((field.description or '').split())} |"


def iter_table_reference() -> Iterator[str]:
    yield "# Tables and columns\n\nThis page lists every input. [Scenarios](scenarios.md) explains the files.\n"
    yield "## Settings\n"
    yield from iter_field_table(Settings, "setting")
    Tables.model_rebuild()
    for name, row in ROWS.items():
        key = ", ".join(f"`{column}`" for column in row.key_columns)
        description = Tables.model_fields[name].description or inspect.getdoc(row)
        yield f"\n## {name}\n\n{description}\n\nKey: {key}.{' Rows with the same key are summed.' * row.is_additive}\n"
        yield from iter_field_table(row, "column", list_columns(row))
    for title, model in ("A mapping", Mapping), ("A built column", Value):
        yield f"\n## {title}\n\n{inspect.getdoc(model)} [Mappings](input-files.md#mappings) has an example.\n"
        yield from iter_field_table(model, "name")


def iter_tool_reference() -> Iterator[str]:
    yield "# Tools\n\nThis page lists the columns of a [plan's](planners.md#plan-files) steps, and every tool.\n"
    yield "## A step\n"
    yield from iter_field_table(Step, "column")
    for name, tool in TOOLS.items():
        owner = f"An operation of {SPECIALISTS[name]}." if name in SPECIALISTS else "A query."
        yield f"\n## {name}\n\n{owner} {tool.description}"
        if tool.parameters.model_fields:
            yield ""
            yield from iter_field_table(tool.parameters, "argument")


def get_signature(function: Any) -> inspect.Signature:
    """Return the signature of `function` without `self`, and with its annotations as source text."""
    signature = inspect.signature(function, annotation_format=Format.STRING)
    return signature.replace(parameters=[value for key, value in signature.parameters.items() if key != "self"])


def format_parameters(method: Any) -> str:
    """Return the parameter list of `method` in parentheses, with defaults and without annotations."""
    parameters = get_signature(method).parameters.values()
    return str(inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in parameters]))


def iter_members(cls: type) -> Iterator[str]:
    """Yield a list item for each public method and property that `cls` defines or inherits within the package."""
    bases = [base for base in reversed(cls.__mro__) if base.__module__.startswith("supplylab.")]
    for name, member in {name: member for base in bases for name, member in vars(base).items()}.items():
        is_method = inspect.isfunction(member)
        if name.startswith(("_", "model_")) or not (is_method or isinstance(member, property | cached_property)):
            continue
        call = format_parameters(member) if is_method else ""
        description = " ".join((inspect.getdoc(getattr(cls, name)) or "").split())
        yield f"- `{name}{call}`: {description}".removesuffix(": ")


def iter_api_reference() -> Iterator[str]:
    yield "# Python API\n\nThese are the public names of `supplylab`. [Results](results.md) describes the reports."
    public = {name: getattr(supplylab, name) for name in dir(supplylab) if not name.startswith("_")}
    for title, is_included in ("Functions", inspect.isfunction), ("Classes", inspect.isclass):
        yield f"\n## {title}"
        for name, value in filter(lambda pair: is_included(pair[1]), public.items()):
            yield f"\n### {name}"
            is_model = inspect.isclass(value) and issubclass(value, BaseModel)
            if not is_model and inspect.isfunction(value.__init__ if inspect.isclass(value) else value):
                signature = get_signature(value).format(max_width=100 - len(name), quote_annotation_strings=False)
                yield f"\n```text\n{name}{signature}\n```"
            if value.__doc__:
                yield f"\n{inspect.getdoc(value)}"
            if is_model and name in MODEL_SECTIONS:
                yield f"\nIts fields are listed under {MODEL_SECTIONS[name]}."
            elif is_model:
                yield "\n" + "\n".join(iter_field_table(value, "field"))
            if inspect.isclass(value) and (members := list(iter_members(value))):
                yield "\n" + "\n".join(members)


def build_pages() -> dict[Path, str]:
    """Return the text of each generated file by its path."""
    return {
        DOCS / "reference/tables.md": "\n".join([NOTICE, *iter_table_reference(), ""]),
        DOCS / "reference/tools.md": "\n".join([NOTICE, *iter_tool_reference(), ""]),
        DOCS / "reference/api.md": "\n".join([NOTICE, *iter_api_reference(), ""]),
        DOCS / "scenario.schema.json": json.dumps(build_json_schema(), indent=1) + "\n",
    }


if __name__ == "__main__":
    for path, text in build_pages().items():
        path.write_text(text, encoding="utf-8")
