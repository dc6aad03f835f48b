"""Tool calls and results as compact text. User-supplied text is quoted, so that a model reads it as data."""

import ast
import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter

from supplylab.agent.plan import Step
from supplylab.scenarios.problems import InvalidValueError
from supplylab.sim.operations.supply import Receipt

MAX_ROWS = 30


def format_call(tool: str, arguments: Mapping[str, Any]) -> str:
    """Return a call of `tool` in Python syntax, with keyword `arguments`."""
    return f"{tool}({', '.join(f'{name}={_normalize_number(value)!r}' for name, value in arguments.items())})"


def parse_call(text: str) -> tuple[str, dict[str, Any]]:
    """Return the tool name and arguments in `text`, the inverse of `format_call`, or raise `InvalidValueError`.

    The text is parsed and never executed.
    """
    try:
        match ast.parse(text.strip(), mode="eval").body:
            case ast.Call(func=ast.Name(id=tool), args=[], keywords=keywords):
                return tool, {str(keyword.arg): _parse_literal(keyword.value) for keyword in keywords}
    except SyntaxError, ValueError, TypeError, RecursionError, MemoryError:
        pass
    raise InvalidValueError(f"{text[:80]!r} is not a call like buy(item='A-1', quantity=5), with every argument named")


def format_step(step: Step) -> str:
    """Return the id, day, predecessors and call or instruction of `step` on one line."""
    action = format_call(step.tool, step.arguments) if step.tool else repr(step.instruction)
    after = f" after {' and '.join(step.after)}" if step.after else ""
    return f"{step.id}, day {step.day}{after}: {action}"


def format_answer(answer: Any) -> str:
    """Return an operation's receipt as a sentence, or a query's result as a table."""
    if isinstance(answer, Receipt):
        return answer.message + (f" (number {', '.join(map(str, answer.numbers))})" if answer.numbers else "")
    data = TypeAdapter(Any).dump_python(answer, mode="json", exclude_defaults=True)
    return format_table(data if isinstance(data, list) else [data])


def format_table(rows: Sequence[Mapping[str, Any]], max_rows: int = MAX_ROWS, total_rows: int | None = None) -> str:
    """Return a header line and the first `max_rows` of `rows` as comma-separated text.

    A last line counts the omitted rows. Pass `total_rows` if `rows` is already truncated.
    """
    shown = rows[:max_rows]
    columns = list(dict.fromkeys(name for row in shown for name, value in row.items() if value is not None))
    lines = [",".join(columns), *(",".join(quote_value(row.get(name)) for name in columns) for row in shown)]
    if (omitted_count := (total_rows or len(rows)) - len(shown)) > 0:
        lines.append(f"and {omitted_count} more")
    return "\n".join(lines) if rows else "none"


def quote_value(value: Any) -> str:
    """Return a single word or a number unquoted, None as an empty string, and any other `value` as its `repr`."""
    if value is None:
        return ""
    is_word = isinstance(value, str) and re.fullmatch(r"[\w./-]+", value)
    return value if is_word else repr(_normalize_number(value))


def _normalize_number(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    return int(value) if value.is_integer() else round(value, 6)


def _parse_literal(node: ast.expr) -> Any:
    """Evaluate a literal. Also accepts an unquoted id and JSON's `null`, which models often write."""
    if isinstance(node, ast.Name):
        return None if node.id == "null" else node.id
    return ast.literal_eval(node)
