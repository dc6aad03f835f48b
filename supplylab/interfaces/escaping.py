"""Escaping of control characters, so that users' text cannot send commands to a terminal."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

# C0 except tab and line feed, DEL, C1, and the bidirectional overrides, which reorder the rest of a line.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape_controls(text: str) -> str:
    """Replace each control character by its Python escape sequence, so that distinct ids stay distinct."""
    return _CONTROL_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


class _EscapingStream:
    def __init__(self, stream: TextIO) -> None:
        self.raw_stream = stream

    def write(self, text: str) -> int:
        self.raw_stream.write(escape_controls(text))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.raw_stream.writelines(map(escape_controls, lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.raw_stream, name)


@contextmanager
def escape_standard_streams() -> Iterator[None]:
    """Escape all text written to `sys.stdout` and `sys.stderr`, which includes log records and warnings."""
    stdout, stderr = (_EscapingStream(get_raw_stream(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(stdout), redirect_stderr(stderr):
        yield


def get_raw_stream(stream: TextIO) -> TextIO:
    """Return `stream` without escaping, for a writer that emits its own terminal commands."""
    return getattr(stream, "raw_stream", stream)
