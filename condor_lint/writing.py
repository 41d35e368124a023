"""Writing files so that a failure loses nothing."""

from __future__ import annotations

import os
import stat
from collections.abc import Mapping
from contextlib import suppress

from condor_lint.findings import UsageError


def write_files(contents: Mapping[str, bytes]) -> None:
    """Each file is replaced whole, with its mode and owner, and none before all are ready."""
    ready: dict[str, str] = {}
    path = ""
    try:
        for path, content in contents.items():
            real = os.path.realpath(path)
            # HTCondor skips a name that starts with a dot, so a running daemon never reads the copy.
            copy = os.path.join(os.path.dirname(real), f".condor-lint-{os.getpid()}-{len(ready)}")
            with open(copy, "xb") as stream:
                ready[real] = copy
                _copy_permissions(real, stream.fileno())
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
        for path, copy in ready.items():
            os.replace(copy, path)
    except OSError as error:
        raise UsageError(f"cannot write {os.path.relpath(path)}: {error.strerror}") from None
    finally:
        for copy in ready.values():
            with suppress(FileNotFoundError):
                os.unlink(copy)


def _copy_permissions(path: str, descriptor: int) -> None:
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "it is not a regular file")
    with suppress(PermissionError):
        os.fchown(descriptor, status.st_uid, status.st_gid)
    os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
