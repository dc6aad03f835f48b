"""Read text, YAML and JSON files. Scalars are read as strings, so that the id `007` is preserved."""

import csv
import json
import unicodedata
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import chardet
import yaml

from supplylab.errors import InputError
from supplylab.scenarios.limits import MAX_ALIAS_VALUES, MAX_DOCUMENT_BYTES, MAX_NESTING_DEPTH
from supplylab.scenarios.serialization import has_json_suffix

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_input_paths: set[Path] = set()


class _TextLoader(yaml.CSafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        try:
            _build_unique_dict((key.value, None) for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        except ValueError as error:
            raise ValueError(f"line {node.start_mark.line + 1}: {error}") from None
        super().flatten_mapping(node)
        # Merging leaves overridden pairs behind, which would multiply with each further merge.
        latest = {pair[0].value if isinstance(pair[0], yaml.ScalarNode) else pair[0]: pair for pair in node.value}
        node.value = list(latest.values())


def _build_unique_dict(pairs: Iterable[tuple[Hashable, Any]]) -> dict[Hashable, Any]:
    result = {}
    for name, value in pairs:
        if name in result:
            raise ValueError(f"{name!r} is given twice; merge the two entries")
        result[name] = value
    return result


def _check_yaml_limits(text: str) -> None:
    """Raise `ValueError` for deep nesting, which crashes PyYAML's C parser, or for excessive alias expansion."""
    stack: list[tuple[str | None, int]] = []  # each open collection's anchor, and `value_count` at its start
    sizes: dict[str | None, int] = {}
    value_count = alias_value_count = 0
    for event in yaml.parse(text, _TextLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append((event.anchor, value_count))
            sizes[event.anchor] = MAX_ALIAS_VALUES + 1  # an alias inside its own anchor expands without limit
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start_count = stack.pop()
            sizes[anchor] = value_count - start_count
        alias_size = sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 0
        value_count += 1 + alias_size
        alias_value_count += alias_size
        if len(stack) > MAX_NESTING_DEPTH:
            raise ValueError(f"the limit is {MAX_NESTING_DEPTH} levels of nesting")
        if alias_value_count > MAX_ALIAS_VALUES:
            raise ValueError(f"its aliases expand to more values than the limit, {MAX_ALIAS_VALUES:,}")


def is_input_file(path: Path) -> bool:
    """Return whether this process has read `path` as a scenario, table, plan or other input."""
    return path.resolve() in _input_paths


@contextmanager
def guard_read(path: Path, max_bytes: int) -> Iterator[None]:
    """Register `path` as an input, and raise `InputError` if it exceeds `max_bytes` or the block fails to read it."""
    try:
        if path.stat().st_size > max_bytes:
            raise ValueError(f"the limit is {max_bytes // 1_000_000} MB")
        _input_paths.add(path.resolve())
        yield
    except PermissionError:
        raise InputError(f"{path}: cannot be read; if it is open in Excel, close it and try again") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError, csv.Error) as error:
        raise InputError(f"{path}: cannot be read: {error}") from None


def read_text_file(path: Path, encoding: str | None = None) -> str:
    """Return the text of `path` in `encoding`, which is detected if None. Raises `ValueError` for binary content."""
    data = path.read_bytes()
    detected = encoding or chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    try:
        text = data.decode(detected or "utf-8").removeprefix("\ufeff")
    except UnicodeError:
        expected = f"text in {encoding}" if encoding else "text"
        raise ValueError(f"it is not {expected}; save it as UTF-8, or give its `encoding`") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(f"line {line} holds a NUL character; export it again")
    return unicodedata.normalize("NFC", text)  # composed and decomposed accents must compare equal


def _parse_json(text: str) -> Any:
    return json.loads(text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_build_unique_dict)


def _parse_yaml(text: str) -> Any:
    _check_yaml_limits(text)
    return yaml.load(text, _TextLoader)


def read_document(path: Path) -> dict[str, Any]:
    """Return the top-level mapping of the YAML or JSON file `path`. Raises `InputError` if it cannot be read."""
    with guard_read(path, MAX_DOCUMENT_BYTES):
        text = read_text_file(path)
        # Release 0.3.0 wrote baselines, plans and routines as YAML under any suffix, including .json.
        is_json = has_json_suffix(path) and text.lstrip().startswith(("{", "["))
        try:
            data = _parse_json(text) if is_json else _parse_yaml(text)
        except yaml.MarkedYAMLError as error:
            line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
            hint = "; indent with spaces, not tabs" if "\t" in text else ""
            raise InputError(f"{path}: {line}this is not YAML: {error.problem}{hint}") from None
        except yaml.YAMLError as error:
            raise ValueError(error) from None
    if not isinstance(data, dict):
        raise InputError(f"{path}: must hold names with values, one a line, such as `name: value`")
    return data
