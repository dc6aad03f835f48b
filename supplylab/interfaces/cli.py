"""The `supplylab` command. Commands defer their slow imports, so that `--help` is fast."""

import errno
import io
import os
import signal
import sys
import threading
from typing import Annotated

import typer

from supplylab.errors import InputError, SupplylabError
from supplylab.interfaces.commands import desk, gate, mcp, optimize, run, scenarios, whatifs
from supplylab.interfaces.escaping import escape_controls, escape_standard_streams
from supplylab.utils.gc_control import COMMAND_GC_THRESHOLD, raise_gc_threshold
from supplylab.version import __version__

EXIT_INTERNAL_ERROR = 70  # a bug in supplylab; distinct from 1, so that no script reads it as a failed gate
EXIT_INTERRUPTED = 130
_SHUTDOWN_TIMEOUT = 2  # seconds allowed for cleanup after Ctrl-C
_DISK_ERRNOS = errno.ENOSPC, errno.EDQUOT, errno.EROFS

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for module in (run, whatifs, optimize, gate, scenarios, mcp):
    app.add_typer(module.app)
app.add_typer(desk.app, name="desk")


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"supplylab {__version__}")
        raise typer.Exit


@app.callback()
def _declare_global_options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Plan, simulate and score supply chains. Start with `supplylab demo`."""


def _handle_interrupt(*_: object) -> None:
    """Raise `KeyboardInterrupt`, and force an exit after a timeout: a thread may be in a solver or a model call."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a second Ctrl-C would abort the cleanup
    timer = threading.Timer(_SHUTDOWN_TIMEOUT, os._exit, [EXIT_INTERRUPTED])
    timer.daemon = True
    timer.start()
    os.write(2, b"\nInterrupted.\n")
    raise KeyboardInterrupt


def main(arguments: list[str] | None = None) -> None:
    """Run the command line on `arguments` (default: `sys.argv`), and exit.

    An error is printed as a message, or raised if the environment variable SUPPLYLAB_TRACEBACK is set.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        # An unencodable character must not lose the result, and a full disk must raise before the process exits.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    if arguments is None and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _handle_interrupt)
        sys.warnoptions.append("ignore:resource_tracker")  # it warns while cleaning up after a forced exit
    try:
        with escape_standard_streams(), raise_gc_threshold(COMMAND_GC_THRESHOLD):
            app(arguments, prog_name="supplylab")
    except Exception as error:
        if os.environ.get("SUPPLYLAB_TRACEBACK"):
            raise
        status, message = _describe_error(error)
        print(f"Error: {escape_controls(message)}", file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:  # Python would flush again at exit, and change the exit status
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.exit(status)


def _describe_error(error: Exception) -> tuple[int, str]:
    """Return the exit status and the message for `error`."""
    if isinstance(error, SupplylabError):
        return error.exit_status, str(error)
    if isinstance(error, OSError) and error.errno in _DISK_ERRNOS:
        return InputError.exit_status, f"{error.filename or 'the results'} cannot be written: {error.strerror}"
    return EXIT_INTERNAL_ERROR, f"{type(error).__name__}: {error}\nSet SUPPLYLAB_TRACEBACK=1 to print the traceback."
