"""The source location of an error in a user's planner or agent loop."""

import sysconfig
import traceback
from pathlib import Path

_LIBRARY_PATHS = str(Path(__file__).parents[1]), *map(sysconfig.get_path, ("stdlib", "purelib", "platlib"))


def format_user_frame(error: BaseException) -> str:
    """Return ` (FILE, line N)` for the innermost frame of `error` in user code, or an empty string."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        if not (frame.filename.startswith("<frozen") or any(map(path.is_relative_to, _LIBRARY_PATHS))):
            display_path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
            return f" ({display_path}, line {frame.lineno})"
    return ""
