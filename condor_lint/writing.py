"""Writing files so that a failure loses nothing."""

from __future__ import annotations

import errno
import os
import signal
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from condor_lint.findings import UsageError


def write_files(contents: Mapping[str, bytes], *, faithfully: bool = False) -> dict[str, str]:
    """Each file is replaced whole, with its mode, owner, ACL and extended attributes, and none before all are ready.

    With `faithfully`, a file that would lose any of these, or a hard link, is left as it is. Returns those, with why.
    """
    copies: list[str] = []
    ready: dict[str, str] = {}
    left: dict[str, str] = {}
    path = ""
    with _undisturbed():
        try:
            for path, content in contents.items():
                real = os.path.realpath(path)
                # HTCondor skips a name that starts with a dot, so a running daemon never reads the copy.
                copy = os.path.join(os.path.dirname(real), f".condor-lint-{os.getpid()}-{len(copies)}")
                with open(copy, "xb") as stream:
                    copies.append(copy)
                    loss = _copy_metadata(real, stream.fileno())
                    stream.write(content)
                    stream.flush()
                    os.fsync(stream.fileno())
                if loss and faithfully:
                    left[path] = loss
                else:
                    ready[real] = copy
            for path, copy in ready.items():
                os.replace(copy, path)
        except OSError as error:
            raise UsageError(f"cannot write {os.path.relpath(path)}: {error.strerror}") from None
        finally:
            for copy in copies:
                with suppress(FileNotFoundError):
                    os.unlink(copy)
    return left


@contextmanager
def _undisturbed() -> Iterator[None]:
    """A request to stop waits until the files are in place and the copies gone."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _copy_metadata(path: str, descriptor: int) -> str:
    """Returns what could not be carried over, if anything."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return ""
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "it is not a regular file")
    loss = "it has other hard links, which would keep the old text" if status.st_nlink > 1 else ""
    try:
        os.fchown(descriptor, status.st_uid, status.st_gid)
    except OSError:
        loss = "its owner or group would change"
    wanted, inherited = _attributes(path), _attributes(descriptor)  # the folder may have a default ACL
    try:
        for name in inherited.keys() - wanted.keys():
            os.removexattr(descriptor, name)
        for name, value in wanted.items() - inherited.items():
            os.setxattr(descriptor, name, value)
    except OSError:
        loss = "its ACL or extended attributes cannot be copied"
    os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
    return loss


def _attributes(file: str | int) -> dict[str, bytes]:
    """The extended attributes, among which Linux keeps the ACL and the SELinux label."""
    try:
        return {name: os.getxattr(file, name) for name in os.listxattr(file)}
    except OSError as error:
        if error.errno == errno.ENOTSUP:
            return {}
        raise
