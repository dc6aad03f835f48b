"""Replace files without losing an input or a user's edits: the previous content is kept in a backup file."""

import hashlib
import logging
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from supplylab.scenarios.documents import is_input_file
from supplylab.utils.atomic_write import guard_write, write_all_atomically

YAML_COMMENT, XML_COMMENT = "# {}\n", "<!-- {} -->\n"


def find_unused_path(path: Path) -> Path:
    """Return `path`, or the first of `name-2`, `name-3`, ... that does not exist."""
    numbered = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    return next(candidate for candidate in numbered if not candidate.exists())


def choose_backup_paths(contents: Mapping[Path, str | bytes], prefix: str = "") -> dict[Path, Path]:
    """Map each non-empty file that `contents` would change to an unused path, `PREFIXname-yours`."""
    backup_paths = {}
    for path, content in contents.items():
        with guard_write(path):
            new_bytes = content.encode() if isinstance(content, str) else content
            if path.is_file() and path.read_bytes() not in (b"", new_bytes):
                backup_paths[path] = find_unused_path(path.with_stem(f"{prefix}{path.stem}-yours"))
    return backup_paths


def describe_backups(backup_paths: Mapping[Path, Path]) -> list[str]:
    """Return one sentence for each (original, backup) pair in `backup_paths`."""
    return [f"Your {path} is kept as {backup_path}." for path, backup_path in backup_paths.items()]


def write_with_backups(contents: Mapping[Path, str | bytes], prefix: str = "") -> dict[Path, Path]:
    """Call `write_all_atomically` with a backup of each file that changes, and log a warning for each backup."""
    backup_paths = choose_backup_paths(contents, prefix)
    written_paths = write_all_atomically(contents, backup_paths)
    for message in describe_backups(backup_paths):
        logging.getLogger(__name__).warning("%s", message)
    return written_paths


def write_with_backup(path: Path, content: str | bytes) -> Path:
    """Write one file with `write_with_backups`, and return the path written."""
    return write_with_backups({path: content})[path]


def write_with_checksum(path: Path, text: str, comment_format: str) -> Path:
    """Write `text` and a checksum comment. A previous file whose checksum matches is unedited, and needs no backup."""
    content = _append_checksum(text.encode(), comment_format)
    with guard_write(path):
        previous = path.read_bytes() if path.is_file() else b""
    previous_body = b"".join(previous.splitlines(keepends=True)[:-1])
    is_replaceable = previous == _append_checksum(previous_body, comment_format) and not is_input_file(path)
    return (write_all_atomically if is_replaceable else write_with_backups)({path: content})[path]


def _append_checksum(body: bytes, comment_format: str) -> bytes:
    return body + comment_format.format(f"supplylab checksum {hashlib.sha256(body).hexdigest()[:16]}").encode()
