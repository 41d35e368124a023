"""The configuration folders that a host reads, and the stray copies among their files."""

from __future__ import annotations

import os.path
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from condor_lint.checks.context import Run, once_per_run
from condor_lint.checks.lines import parsed
from condor_lint.language.lists import list_items
from condor_lint.language.parsing.statements import Kind
from condor_lint.language.recipe import Absent, File, Folder, OutOfReach, RootFile
from condor_lint.language.records import UNKNOWN_PART
from condor_lint.pool import Host

# An ending that says by itself that the file was set aside.
_SET_ASIDE = re.compile(
    r"(~|\.(bak|bck|bkp|backup|orig|old|save|saved|swp|off|disabled?|unused|cfsaved"
    r"|rpm(orig|save|new)|(dpkg|ucf)-(new|old|dist|bak|tmp))([._-]?[0-9][0-9._T:-]*)?)$",
    re.I,
)
# A mark that says so only beside the file that lacks it.
_COPY_MARK = re.compile(
    r"( [0-9]{1,2}| ?\([0-9]+\)|( -)? copy( [0-9]+| \([0-9]+\))?| \(copy\)"
    r"|[._-](copy|bak|backup|orig|original|old|new|prev|previous|tmp|dist|disabled)[0-9]*"
    r"|[._-](19|20)[0-9]{2}[._-]?[01][0-9][._-]?[0-3][0-9]([._T@-]?[0-9:]{4,8})?"
    r"|(?<=[a-z])\.[0-9]+$)(?=(\.[a-z]+)?$)",
    re.I,
)


def is_set_aside(name: str) -> bool:
    return name.startswith((".", "#")) or _SET_ASIDE.search(name) is not None


def root_of(host: Host) -> str | None:
    """Its path in the tree."""
    roots = (step.path for step in host.recipe.steps if isinstance(step, RootFile))
    return next((host.recipe.names_at(path)[0] for path in roots), None)


def named_folders(host: Host) -> list[str]:
    """The entries of LOCAL_CONFIG_DIR that can be told, as they are written."""
    entries = list_items(host.master.value("LOCAL_CONFIG_DIR").sketch) if root_of(host) else []
    return [entry for entry in entries if UNKNOWN_PART not in entry]


def folders_of(host: Host) -> list[str]:
    """The folders of which the host reads every file."""
    folders = [step.path for step in host.recipe.steps if isinstance(step, Folder)]
    for entry in named_folders(host):
        with suppress(Absent, OutOfReach):
            folders += [host.recipe.files.locate(entry)] if host.recipe.files else []
    return folders


@once_per_run
def stray_copies(run: Run) -> Mapping[str, str | None]:
    """Each backup or copy that is read only because of where it lies, with its original if that is read too."""
    copies: dict[str, str | None] = {}
    for path, hosts in run.file_readers.items():
        folder, name = os.path.split(path)
        if not (_SET_ASIDE.search(name) or _COPY_MARK.search(name)):
            continue
        host = next((host for host in hosts if _comes_upon(host, path)), None)
        if host is None:
            continue
        candidates = (os.path.join(folder, earlier) for earlier in _earlier_names(name))
        original = next((each for each in candidates if each in run.file_readers), None)
        if _SET_ASIDE.search(name) or (original and _subjects(host, path) & _subjects(host, original)):
            copies[path] = original
    return copies


def _comes_upon(host: Host, path: str) -> bool:
    """A file that a statement names is wanted, whatever it is called."""
    folder = os.path.dirname(path)
    for destination, document in host.recipe.documents:
        if document.file == path and os.path.basename(destination) == os.path.basename(path):
            return os.path.dirname(destination).endswith(".d")  # a carrier copied the folder that holds it
    among_siblings = len(host.recipe.steps) > 1 or folder.endswith(".d")
    return folder in folders_of(host) or (among_siblings and File(path) in host.recipe.steps)


def _earlier_names(name: str) -> Iterator[str]:
    while (mark := _SET_ASIDE.search(name) or _COPY_MARK.search(name)) and mark.start():
        name = name[: mark.start()] + name[mark.end() :]
        yield name
        yield from (name + extension for extension in (".conf", ".config", ".cfg"))


def _subjects(host: Host, path: str) -> set[str]:
    file = parsed(host, path)
    statements = file.statements if file else ()
    return {each.name.upper() for each in statements if each.kind in (Kind.ASSIGNMENT, Kind.USE)}
