"""Configuration that lies where HTCondor never looks, and folders that it looks for in vain."""

from __future__ import annotations

import os.path
import re
from collections.abc import Iterator

from condor_lint.checks.context import Run, once_per_run
from condor_lint.checks.lines import parsed, unseen, unseen_on_any
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import Results, check_whole_pool
from condor_lint.checks.shared.folders import folders_of, is_set_aside, named_folders, root_of
from condor_lint.findings import Location, Severity
from condor_lint.language.parsing.statements import Kind
from condor_lint.language.recipe import Absent, NotInTree, OutOfReach
from condor_lint.pool import Extent, Host
from condor_lint.sources.tree.disk import lineage
from condor_lint.spelling import nearest_outside_series

_EXCLUDE = "LOCAL_CONFIG_DIR_EXCLUDE_REGEXP"
_SCRIPT = re.compile(r"\.(sh|py|pl)$")
_CONFIGURATION = re.compile(r"\.(conf|config|cfg|local)$|^[^.]+$")
_SHELF = re.compile(
    r"(?<![a-z])(old|bak|backups?|orig|saved?|archived?|attic|disabled?|off|unused|inactive|available|retired|obsolete"
    r"|deprecated|examples?|samples?|templates?|tests?|tmp)(?![a-z])",
    re.I,
)


@check_whole_pool("unread-file")
def excluded_file(run: Run) -> Iterator[Problem]:
    skippers: dict[str, list[Host]] = {}
    for host in run.pool.seen:
        for path in host.master.configuration.excluded:
            skippers.setdefault(path, []).append(host)
    for path, hosts in skippers.items():
        name = os.path.basename(path)
        if is_set_aside(name) or any(host.extent is not Extent.FRAGMENT for host in run.file_readers.get(path, ())):
            continue
        if not _holds_configuration(hosts[0], path):
            continue
        pattern = hosts[0].master.value(_EXCLUDE)
        if _SCRIPT.search(name):
            why, mistake = (
                "its ending marks it as a script",
                "." in name[:-3] and bool(_CONFIGURATION.search(name[:-3])),
            )
        elif _CONFIGURATION.search(name) and not _SHELF.search(name):
            why, mistake = f"{_EXCLUDE} matches its name", _matches_inside_a_word(pattern.sketch, name)
        else:
            continue
        yield Problem(
            f"`{name}` is never read: {why}",
            Location(path, 1),
            *([at(pattern.assignment, "excludes it")] if pattern.assignment else []),
            remedy="rename the file" + (", or anchor the pattern" if pattern.assignment else ""),
            severity=Severity.WARNING if mistake else Severity.NOTE,
            hosts=hosts,
        )


def _holds_configuration(host: Host, path: str) -> bool:
    try:
        file = parsed(host, path)
    except (Absent, OutOfReach):
        return False
    if file is None or "".join(file.lines[:1]).startswith("#!"):
        return False
    if any(each.flaw or each.dropped or each.name == "export" for each in file.statements):
        return False
    return any(
        each.kind is Kind.USE or (each.kind is Kind.ASSIGNMENT and host.catalog.knob(each.name.rpartition(".")[2]))
        for each in file.statements
    )


def _matches_inside_a_word(pattern: str, name: str) -> bool:
    """As `old` does in 50-hold.conf."""
    met = {word for word in re.findall(r"[A-Za-z]{2,}", pattern) if word in name}
    return bool(met) and met.isdisjoint(re.findall(r"[A-Za-z]+", name))


def _unrooted(run: Run) -> list[str]:
    """The files to which no root file leads."""
    return [path for path, hosts in run.file_readers.items() if not any(map(root_of, hosts))]


@once_per_run
def _path_words(run: Run) -> frozenset[str]:
    """The parts of every path that a statement would read, in branches that were not taken too."""
    words: set[str] = set()
    for each in run.statements():
        if each.kind is Kind.INCLUDE or each.name.upper() in ("LOCAL_CONFIG_DIR", "LOCAL_CONFIG_FILE"):
            words.update(re.findall(r"[^/,\s]+", each.value))
    return frozenset(words)


@check_whole_pool("unread-file")
def file_in_subfolder(run: Run) -> Results:
    listers: dict[str, list[Host]] = {}
    for host in run.pool.seen:
        for folder in folders_of(host):
            listers.setdefault(folder, []).append(host)
    below: dict[tuple[str, str], list[str]] = {}
    for path in _unrooted(run):
        folder = next((above for above in list(lineage(path))[2:] if above in listers), "")
        if folder and set(listers[folder]).isdisjoint(run.file_readers[path]):
            below.setdefault((folder, os.path.relpath(path, folder).partition("/")[0]), []).append(path)
    for (folder, name), paths in below.items():
        hosts = listers[folder]
        if _SHELF.search(name) or name in _path_words(run) or not folder.endswith((".d", "/config")):
            continue
        # A subfolder that makes a host of another role may be deployed in some other way.
        own_host = any(reader.roles - hosts[0].roles for path in paths for reader in run.file_readers[path])
        certain = all(root_of(host) and not unseen(host, name) for host in hosts) and not own_host
        yield Problem(
            f"nothing in `{os.path.basename(folder)}/{name}` is read: HTCondor does not look into subfolders",
            *(Location(path, 1) for path in paths[:5]),
            remedy="move the files up, or add the subfolder to LOCAL_CONFIG_DIR",
            severity=Severity.WARNING if certain else Severity.NOTE,
            hosts=hosts,
        )


@check_whole_pool("unread-file")
def file_that_no_root_names(run: Run) -> Results:
    roots: dict[str, list[Host]] = {}
    for host in run.pool.seen:
        if (root := root_of(host)) and os.path.basename(root) == "condor_config":
            roots.setdefault(os.path.dirname(root), []).append(host)
    unrooted = _unrooted(run)
    for home, hosts in roots.items():
        for name, knob in (("config.d", "LOCAL_CONFIG_DIR"), ("condor_config.local", "LOCAL_CONFIG_FILE")):
            place = os.path.join(home, name)
            paths = [path for path in unrooted if place in (path, os.path.dirname(path))]
            if not paths or any(place in folders_of(host) for host in hosts) or _is_named(hosts[0], name):
                continue
            if doubt := unseen_on_any(hosts, f"whether {name} is read"):
                yield doubt
                continue
            setting = hosts[0].master.value(knob).assignment
            yield Problem(
                f"`{name}` is never read: the {knob} of the condor_config beside it does not name it",
                *(Location(path, 1) for path in paths[:5]),
                *([at(setting, "what is read")] if setting else []),
                remedy=f"add it to {knob}, which makes its settings take effect",
                severity=Severity.NOTE if setting and not setting.written else Severity.WARNING,
                hosts=hosts,
            )


def _is_named(host: Host, name: str) -> bool:
    """Whether the root file names it at all, be it in a branch that was not taken."""
    file = parsed(host, root_of(host) or "")
    statements = file.statements if file else ()
    return any(name in re.findall(r"[^/,\s]+", each.value) for each in statements if each.kind is not Kind.COMMENT)


@check_whole_pool("missing-config-folder")
def missing_config_folder(run: Run) -> Iterator[Problem]:
    unread = {os.path.basename(os.path.dirname(path)) for path in _unrooted(run)}
    for host in run.pool.seen:
        setting = host.master.value("LOCAL_CONFIG_DIR").assignment
        for entry in named_folders(host):
            name = os.path.basename(entry.rstrip("/"))
            # Packages make these folders, and git keeps no empty one.
            if not setting or (os.path.isabs(entry) and name in ("config.d", "config")) or not _is_absent(host, entry):
                continue
            meant = nearest_outside_series(name, unread)
            yield Problem(
                f"LOCAL_CONFIG_DIR names `{entry}`, which does not exist; HTCondor passes over it in silence",
                at(setting),
                remedy=f"did you mean `{meant}`, which no root file reads?" if meant else "correct or delete the entry",
                severity=Severity.WARNING if meant else Severity.NOTE,
                hosts=(host,),
            )


def _is_absent(host: Host, entry: str) -> bool:
    try:
        if host.recipe.files:
            host.recipe.files.names(host.recipe.files.locate(entry))
    except (NotInTree, OutOfReach):
        pass
    except Absent:
        return True
    return False
