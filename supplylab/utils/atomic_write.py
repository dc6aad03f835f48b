"""Atomic file writes: a file is written completely or left unchanged."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from supplylab.errors import InputError


@contextmanager
def guard_write(path: Path) -> Iterator[None]:
    """Convert an `OSError` in the block into an `InputError` that names `path`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def check_writable(path: Path) -> None:
    """Raise `InputError` unless the file or directory `path` can be written. Nothing is left on disk."""
    with guard_write(path):
        start = path.parent if path.is_file() else path
        nearest = next(ancestor for ancestor in (start, *start.absolute().parents) if ancestor.exists())
        with tempfile.TemporaryFile(dir=nearest, buffering=0) as probe:
            probe.write(b" ")


def check_suffix(path: Path, suffixes: Sequence[str]) -> None:
    """Raise `InputError` unless `path` has one of `suffixes`, or none, which means the format of `suffixes[0]`."""
    if path.suffix.lower() not in ("", *suffixes):
        raise InputError(
            f"{path}: this file cannot be written as {path.suffix}; its suffix must be {' or '.join(suffixes)}, "
            f"as in {path.with_suffix(suffixes[0]).name}"
        )


def write_atomically(path: Path, content: str | bytes) -> Path:
    """Write `content` to `path` with `write_all_atomically`, and return the path written."""
    return write_all_atomically({path: content})[path]


def write_all_atomically(
    contents: Mapping[Path, str | bytes], backup_paths: Mapping[Path, Path] | None = None
) -> dict[Path, Path]:
    """Write `contents` by path, replacing no file until all are on disk, and map each path to the path written.

    A locked file, such as one open in Excel, is written as `name (2)` instead. Each key of `backup_paths` is first
    copied to its value. Replacements and backups keep the file's permissions. Raises `InputError` if a write fails.
    """
    originals = {backup_path: path for path, backup_path in (backup_paths or {}).items()}
    temp_paths = {path: path.with_name(f".{path.name}.{os.getpid()}.part") for path in (*originals, *contents)}
    try:
        for path, temp_path in temp_paths.items():
            with guard_write(path):
                if path.is_dir():
                    raise InputError(f"{path}: cannot be written: a directory has that name")
                path.parent.mkdir(parents=True, exist_ok=True)
                content = originals[path].read_bytes() if path in originals else contents[path]
                temp_path.write_bytes(content.encode() if isinstance(content, str) else content)
                if (original := originals.get(path, path)).is_file():
                    shutil.copymode(original, temp_path)
        with ThreadPoolExecutor(1) as pool:  # Ctrl-C reaches only the main thread, so it cannot interrupt the renames
            return pool.submit(lambda: {path: _replace_file(temp_paths[path], path) for path in temp_paths}).result()
    finally:
        for temp_path in temp_paths.values():
            with suppress(OSError):
                temp_path.unlink()


def _replace_file(temp_path: Path, path: Path) -> Path:
    with guard_write(path):
        try:
            return temp_path.replace(path)
        except PermissionError:
            candidates = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
            new_path = temp_path.replace(next(candidate for candidate in candidates if not candidate.exists()))
    logging.getLogger(__name__).warning("%s is locked, perhaps by Excel, so it is saved as %s", path, new_path.name)
    return new_path
