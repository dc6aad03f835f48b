"""The starter scenario that `supplylab new` writes."""

from pathlib import Path

from supplylab.errors import InputError
from supplylab.scenarios.loading import list_bundled, load, save
from supplylab.scenarios.serialization import YAML_SUFFIXES
from supplylab.utils.atomic_write import write_atomically

STARTER_PATH = Path(__file__).with_name("starter.yaml")


def check_path_unused(path: Path) -> None:
    """Raise `InputError` if `path` exists."""
    if path.exists():
        raise InputError(f"{path}: already exists; choose another name")


def write_starter(path: Path, source: str | None = None) -> Path:
    """Write the starter, or a copy of the scenario `source`, to the new `path`, in the format of its suffix.

    A YAML copy of the starter or of a bundled scenario keeps its comments.
    """
    check_path_unused(path)
    template = list_bundled().get(source) if source else STARTER_PATH
    if template and path.suffix.lower() in YAML_SUFFIXES:
        return write_atomically(path, template.read_bytes())
    return save(load(source) if source else load({"extends": STARTER_PATH, "name": path.stem}), path)
