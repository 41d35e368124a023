"""The `condor-lint` command. It loads no more than the run needs."""

import atexit
import errno
import gc
import os
import sys

_INTERRUPTED = 130  # as typer has it
# A run builds objects and keeps them, so looking for garbage as often as Python does by default finds none.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main() -> None:
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 100)
    atexit.register(gc.freeze)  # spares the last collection
    try:
        _run(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except Exception as error:
        _give_up(error)
    finally:
        gc.set_threshold(*usual)


def _run(arguments: list[str]) -> None:
    if arguments[:1] == ["check"] and {"--fix", "--diff"}.isdisjoint(arguments):
        gc.set_threshold(0)  # it reads one pool, once, and needs it to the end
    from condor_lint.cli.app import application
    from condor_lint.report.progress import showing_progress

    with showing_progress():
        application(arguments)(arguments, prog_name="condor-lint")


def _give_up(error: Exception) -> None:
    """Exit status 1 means findings, so a fault of ours must not end in Python's own status."""
    from condor_lint.cli.output import print_message
    from condor_lint.findings import UsageError

    if isinstance(error, UsageError):
        message = str(error)
    elif isinstance(error, OSError) and error.errno == errno.ENOSPC:  # typer prints the help itself
        message = f"cannot write the output: {error.strerror}"
    elif os.environ.get("CONDOR_LINT_DEBUG"):
        raise error
    else:
        message = f"internal error, please report it: {error!r} (CONDOR_LINT_DEBUG=1 shows the traceback)"
    print_message(f"condor-lint: {message}")
    sys.exit(2)
