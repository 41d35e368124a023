"""Which of a machine's files are HTCondor's configuration, and the mistakes of quoting in them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from condor_lint.findings import CarrierFault, Edit, Fix, Location
from condor_lint.language.document import Document, Slice
from condor_lint.language.records import UNKNOWN_PART
from condor_lint.sources.classify import naming
from condor_lint.sources.classify.content import Kind, inspect
from condor_lint.sources.extract.installing import documents_in, is_read_by_default
from condor_lint.sources.extract.results import Extraction, Placed, StatedHost
from condor_lint.sources.extract.shell.interpreter import run_scripts
from condor_lint.sources.extract.shell.machine import Machine, is_setting
from condor_lint.sources.extract.shell.text import spelled, unmarked, with_line_end
from condor_lint.sources.extract.shell.words import TAKEN_BY_SHELL

_OWN_FOLDER = re.compile(r"/etc/condor(-ce)?/|/usr/share/condor(-ce)?/config\.d/")
# Other programs read these, though they may look like configuration.
_FOR_OTHERS = re.compile(
    r"/(etc/(sysconfig|default|profile\.d|environment)|(mapfiles|passwords|tokens)\.d|dev)\b|/\.\w+$"
)
_PROFILE = re.compile(r"/(\.(bashrc|bash_profile|profile|zshrc)|etc/(profile|(bash\.)?bashrc|profile\.d/[^/]+))$")
_POINTER = re.compile(r"(?im)^\s*(?:LOCAL_CONFIG_(?:DIR|FILE)\s*=|include\b[^:\n]*:)(.*)")


def may_configure(data: bytes) -> bool:
    """Whether a text names HTCondor's configuration files, or sets a knob through the environment."""
    variables = re.findall(rb"(?i)\b(_condor_\w+)[\"']?(?:[=:]|\s+value)", data)
    return bool(re.search(rb"/etc/condor|condor_config(?!_val)", data)) or any(
        is_setting(each.decode()) for each in variables
    )


def as_host(machine: Machine, name: str, file: str) -> Extraction:
    """A host of the files in HTCondor's folders, and of those that they point at.

    Other configuration that was written on the machine is checked on its own. Other files that were only copied are
    left to discovery, since `COPY . /app` says nothing about them.
    """
    environment = _environment(machine)
    paths = [path for path in machine.paths() if _OWN_FOLDER.match(path) or path == machine.root]
    placed = {path: parts for path in paths if (parts := _configuration(machine, path))}
    pending = [*environment, *(part.document for parts in placed.values() for part in parts)]
    while pending:
        for path in _pointed_at(machine, pending.pop()):
            if path not in placed:
                placed[path] = _finished(machine.content(path))
                pending += [part.document for part in placed[path]]
    elsewhere = {path: _configuration(machine, path) for path in machine.written if path not in placed}
    loose = [part for part in _without_host(elsewhere) if part.document.slices] + _in_profiles(machine)
    ours = tuple(_on_host(machine, path, part) for path, parts in placed.items() for part in parts)
    faults = faults_in([*environment, *(part.document for part in (*ours, *loose))])
    if not (ours or environment):
        return Extraction((), tuple(loose), tuple(machine.states) if loose else (), faults)
    role = naming.named_role(name)
    host = StatedHost(
        name,
        file,
        ours,
        environment,
        machine.root if machine.root.startswith(("/", UNKNOWN_PART)) else "",
        machine.hints or frozenset([role] if role else []),
        missing=tuple(dict.fromkeys(machine.missing)),
        in_container=True,
    )
    return Extraction((host,), tuple(loose), tuple(machine.states), faults)


def as_loose(machine: Machine) -> Extraction:
    """For a script alone, which says nothing of what else its host reads."""
    placed = list(_without_host({path: _configuration(machine, path) for path in machine.paths()}))
    placed += (*_exported(machine), *_in_profiles(machine))
    return Extraction(
        loose=tuple(placed), files=tuple(machine.states), faults=faults_in(each.document for each in placed)
    )


def _exported(machine: Machine) -> list[Placed]:
    environment = _environment(machine)
    files = dict.fromkeys(each.file for each in environment)
    return [Placed(_joined([each for each in environment if each.file == file])) for file in files]


def _in_profiles(machine: Machine) -> list[Placed]:
    """The settings that a written shell profile exports. They reach a user's tools, and so belong to no host."""
    paths = filter(_PROFILE.search, machine.written)
    profiles = (each for path in paths for each in documents_in(machine.written[path]))
    login = Machine(work=machine.work, states=machine.states)
    run_scripts(login, [each for each in profiles if b"_condor_" in each.text.lower()])
    return _exported(login)


def _joined(documents: Sequence[Document]) -> Document:
    first = documents[0]
    return Document.extracted(first.file, first.source, tuple(piece for each in documents for piece in each.slices))


def _environment(machine: Machine) -> tuple[Document, ...]:
    return tuple(document for documents in machine.settings.values() for document in documents)


def _finished(parts: Sequence[Placed]) -> list[Placed]:
    return [*parts[:-1], *(part._replace(document=with_line_end(part.document)) for part in parts[-1:])]


def _configuration(machine: Machine, path: str) -> list[Placed]:
    parts = machine.content(path)
    wanted = is_read_by_default(path) or path == machine.root
    return _finished(parts) if wanted or looks_like_configuration(path, [part.document for part in parts]) else []


def looks_like_configuration(path: str, documents: Sequence[Document]) -> bool:
    if _FOR_OTHERS.search(path):
        return False
    lines = b"".join(each.text for each in documents).split(b"\n")
    text = b"\n".join(line for line in lines if line.strip() != UNKNOWN_PART.encode())
    name = posixpath.basename(unmarked(path)).replace(UNKNOWN_PART, "50-any.conf")
    in_its_folder = re.search(r"condor.*/|condor_config|/config\.d/", path) is not None
    kind = inspect(f"/{name}", text, allow_misspelling=True).kind
    if kind is Kind.MACROS:
        return in_its_folder and naming.suggests_configuration(name)
    return kind is Kind.CONFIGURATION


def _pointed_at(machine: Machine, document: Document) -> Iterator[str]:
    """A path that starts with a macro is matched by its end."""
    for pointer in _POINTER.finditer(spelled(document)):
        for item in re.findall(r"[^\s,]+", pointer[1]):
            macro, _, tail = item.rpartition(")")
            if (tail := tail.rstrip("/")) and "|" not in pointer[1]:
                for path in machine.paths():
                    places = (path, posixpath.dirname(path))
                    if tail in places or (macro and any(each.endswith(tail) for each in places)):
                        yield path


def _on_host(machine: Machine, path: str, part: Placed) -> Placed:
    """A file outside config.d is blamed on no line if something unseen may move it or point at it."""
    named = (re.split(rf"[*?]|{UNKNOWN_PART}", each)[0] for each in machine.mentioned if each.startswith("/etc/condor"))
    excused = not is_read_by_default(path) and (machine.missing or any(path.startswith(each) for each in named))
    return part._replace(destination=unmarked(path), origin=None if excused else part.origin)


def _without_host(files: Mapping[str, Sequence[Placed]]) -> Iterator[Placed]:
    """Numbered files in one folder are read together. Those of several folders may be for several hosts."""
    paths = [path for path, parts in files.items() if parts]
    homes = {posixpath.dirname(path).removesuffix("/config.d") for path in paths}
    for path in paths:
        name = posixpath.basename(path)
        if len(homes) > 1 and not _OWN_FOLDER.match(path):
            yield from map(Placed, documents_in(files[path]))
        else:
            together = naming.number_of(name) and not _OWN_FOLDER.match(path) and "/config.d/" not in path
            destination = unmarked(f"{UNKNOWN_PART}/{name}" if together else path)
            yield from (part._replace(destination=destination) for part in files[path])


def faults_in(documents: Iterable[Document]) -> tuple[CarrierFault, ...]:
    """A macro in a comment is run too, but HTCondor misses nothing."""
    found: dict[tuple[str, int], CarrierFault] = {}
    for document in documents:
        line = b""
        for piece in document.slices:
            if piece.hole == TAKEN_BY_SHELL and not line.startswith(b"#"):
                found[document.file, piece.start] = _fault(document, piece)
            line = (line[:1] + piece.text).rpartition(b"\n")[2].lstrip()
    return tuple(found.values())


def _fault(document: Document, piece: Slice) -> CarrierFault:
    spelt = document.source[piece.start : piece.end]
    (line, column), (end_line, end_column) = document.position(piece.start), document.position(piece.end)
    statement = document.source.split(b"\n")[line - 1].decode(errors="replace").strip()
    place = Location(document.file, line, statement=statement, column=column, end_line=end_line, end_column=end_column)
    can_escape = re.match(rb"\$[A-Z_]*\(", spelt) and b"\\" not in piece.reserved
    fix = Fix((Edit(document.file, piece.start, spelt, b"\\" + spelt),), safe=False) if can_escape else None
    return CarrierFault("macro-run-by-shell", place, (("macro", spelt.decode(errors="replace").lstrip("\\")),), fix)
