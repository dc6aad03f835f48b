"""Importing users' planner modules, and recording which source files they were loaded from."""

import hashlib
import importlib
import sys
import sysconfig
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

_LIBRARY_DIRECTORIES = (
    str(Path(__file__).parents[2]),
    *map(sysconfig.get_path, ("stdlib", "purelib", "platlib", "scripts")),
)

# By planner directory, in order of activation: its modules that a later directory has displaced from `sys.modules`.
_displaced_modules: dict[str, dict[str, ModuleType]] = {}
# By file: the spec that it was loaded with, which a reload replaces, and its digest. Libraries have no digest.
_source_hashes: dict[str, tuple[ModuleSpec | None, str | None]] = {}


def import_user_module(name: str) -> ModuleType:
    """Import `name`: the path of a `.py` file, or a module that may be in the working directory."""
    if not name.endswith(".py"):
        _activate_directory(str(Path.cwd()))
        return importlib.import_module(name)
    path = Path(name)
    if not path.is_file():
        raise FileNotFoundError(f"{name} does not exist")
    _activate_directory(str(path.parent.resolve()))
    module = importlib.import_module(path.stem)
    if Path(getattr(module, "__file__", None) or "").resolve() != path.resolve():
        raise ImportError(f"the module name {path.stem!r} is taken by {module!r}; rename {name}")
    return module


def _activate_directory(directory: str) -> None:
    """Make imports resolve in `directory` first, even for names already imported from another planner's directory."""
    if next(reversed(_displaced_modules), None) == directory and directory in sys.path:
        return
    own_modules = _displaced_modules.pop(directory, {})
    for other_directory, displaced in reversed(_displaced_modules.items()):
        displaced |= _displace_modules(other_directory, directory)
    sys.modules.update(own_modules)
    _displaced_modules[directory] = {}
    sys.path[:] = [directory, *(entry for entry in sys.path if entry != directory)]


def _displace_modules(old_directory: str, new_directory: str) -> dict[str, ModuleType]:
    """Remove from `sys.modules`, and return, the modules of `old_directory` that `new_directory` also defines."""

    def is_conflicting(name: str) -> bool:
        old_spec = PathFinder.find_spec(name, [new_directory]) and PathFinder.find_spec(name, [old_directory])
        loaded_spec = getattr(sys.modules[name], "__spec__", None)
        return bool(old_spec and loaded_spec and old_spec.origin == loaded_spec.origin)

    conflicts = {name for name in list(sys.modules) if "." not in name and is_conflicting(name)}
    for name in conflicts:
        import cloudpickle

        # A worker process could not tell from the name alone which directory's module is meant.
        cloudpickle.register_pickle_by_value(sys.modules[name])
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in conflicts}


def hash_user_sources(planner_package: str) -> dict[str, str]:
    """Return, by path, the digest of each loaded module that is in `planner_package` or is not an installed library.

    A file is read once per import, so that a later edit is not attributed to the code that is running.
    """
    hashes = {}
    for name, module in list(sys.modules.items()):
        attributes = getattr(module, "__dict__", {})
        if not isinstance(path := attributes.get("__file__"), str):
            continue
        spec, is_planner = attributes.get("__spec__"), name.partition(".")[0] == planner_package
        cached = _source_hashes.get(path)
        if not cached or cached[0] is not spec or (is_planner and not cached[1]):
            is_library = not is_planner and any(map(Path(path).is_relative_to, _LIBRARY_DIRECTORIES))
            cached = _source_hashes[path] = spec, None if is_library else hash_file(path)
        if cached[1]:
            hashes[path] = cached[1]
    return hashes


def hash_file(path: str) -> str | None:
    """Return a digest of the file's content, or None if it cannot be read."""
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()[:16]
    except OSError:
        return None
