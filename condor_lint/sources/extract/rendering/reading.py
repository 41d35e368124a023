"""Reads rendered text as what it is: configuration, YAML or a script."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from condor_lint.findings import Coverage, Reason
from condor_lint.language.document import Document
from condor_lint.language.records import UNKNOWN_PART, Gap
from condor_lint.sources.classify import naming
from condor_lint.sources.classify.content import Kind, inspect
from condor_lint.sources.extract.kubernetes.extractor import read_manifests
from condor_lint.sources.extract.rendering.documents import Rendered
from condor_lint.sources.extract.rendering.sources import Sources
from condor_lint.sources.extract.rendering.values import FAILURES, Text, cause, split_lines
from condor_lint.sources.extract.results import Extraction, FileState, Placed, StatedHost
from condor_lint.sources.extract.shell.extractor import read_script

_SUFFIX = re.compile(r"\.(erb|epp|tftpl|tpl|tmpl|template|in)$")
_ONLY_HOLES = re.compile(rf"(?m)^[ \t]*(?:{UNKNOWN_PART}[ \t\r]*)+$".encode())
_SETTING = re.compile(r"(?m)^[ \t]*(?:- name: [\"']?_(?:CONDOR|condor)_|(?=[A-Z][\w.]*[ \t]*@?=)|(?=use \w+ ?:))(\w)")


def guarded(file: str, read: Callable[[], Extraction]) -> Extraction:
    try:
        return read()
    except FAILURES as error:
        return Extraction(files=(FileState(file, Coverage.NOT_CHECKED, cause(error)),))


def is_configuration(document: Document, name: str) -> bool:
    """Whether text that is to become a file of this name is HTCondor's."""
    text = _ONLY_HOLES.sub(b"", document.text)
    kind = inspect(f"{_SUFFIX.sub('', name)}.in", text, allow_misspelling=True).kind
    return kind is Kind.CONFIGURATION or (kind is Kind.MACROS and "condor" in os.path.basename(name).lower())


def read_rendered(text: Text, file: str, sources: Sources, name: str = "") -> Extraction:
    """`name` is what the text would be called, if that is not the name of the template without its suffix."""
    name, start = name or _SUFFIX.sub("", file), str(text).lstrip()
    if name.endswith((".yaml", ".yml")) or start.startswith("#cloud-config"):
        return read_as_yaml({file: text}, sources)
    if name.endswith((".sh", ".bash")) or start.startswith("#!"):
        rendered = Rendered(text, file, sources, is_configuration=False)
        return rendered.restored(read_script(rendered.document))
    found = Extraction()
    for part in _here_strings(text) if name.endswith(".ps1") else [text]:
        rendered = Rendered(part, file, sources, is_configuration=True)
        if is_configuration(rendered.document, name.removesuffix(".ps1")):
            found += Extraction(loose=tuple(rendered.placed(Placed(rendered.document, appends=bool(found.loose)))))
    return apart(found, file, "a PowerShell script writes it") if name.endswith(".ps1") else found


def read_as_yaml(texts: Mapping[str, Text], sources: Sources) -> Extraction:
    """The files are read together, since a pod in one may mount a ConfigMap in another."""
    rendered = [Rendered(text, file, sources, is_configuration=False) for file, text in texts.items()]
    found = read_manifests([each.document for each in rendered])
    for each in rendered:
        found = each.restored(found)
    return found


def _here_strings(text: Text) -> Iterator[Text]:
    """PowerShell's @' ... '@, in which nothing is expanded."""
    lines, start = split_lines(text.pieces), None
    for number, line in enumerate(lines):
        written = str(Text(tuple(line))).rstrip()
        if start is None and written.endswith("@'"):
            start = number + 1
        elif start is not None and written.startswith("'@"):
            yield Text(tuple(piece for each in lines[start:number] for piece in each))
            start = None


def apart(found: Extraction, file: str, because: str, group: str = "") -> Extraction:
    """The same text on hosts of its own, so that it is checked and never taken to stand beside other files."""
    name = _SUFFIX.sub("", os.path.basename(file))
    role = naming.named_role(name)
    loose = [StatedHost(name, file, found.loose, hints=frozenset([role] if role else []))] if found.loose else []
    missing = (Gap(f"the rest of the host that gets {os.path.basename(file)}", because),)
    hosts = tuple(replace(host, group=group, missing=host.missing or missing) for host in (*found.hosts, *loose))
    reasons = (Reason(file, "is checked by itself", because),) if hosts else ()
    return replace(found, hosts=hosts, loose=(), reasons=reasons)


def untaken(found: Extraction, file: str) -> Extraction:
    """A template with all its branches, for the sake of those that no host takes. It is no part of the pool."""
    found = apart(found, file, "no host takes some of its branches", "the branches that no host takes")
    return replace(found, hosts=tuple(replace(host, name=f"{host.name} (all branches)") for host in found.hosts))


def printed_lines(found: Extraction) -> dict[str, set[int]]:
    """For each file, the lines that some document has text from."""
    placed = (*found.loose, *(each for host in found.hosts for each in host.placed))
    documents = (*(each.document for each in placed), *(each for host in found.hosts for each in host.environment))
    lines: dict[str, set[int]] = {}
    for document in documents:
        starts = {piece.start for piece in document.slices if piece.text.strip()}
        lines.setdefault(document.file, set()).update(document.position(start)[0] for start in starts)
    return lines


def unseen_settings(file: str, sources: Sources, printed: Mapping[str, set[int]]) -> bool:
    """Whether a template has a line that looks like a setting, and that no document has."""
    lines = enumerate(sources[file].split("\n"), 1) if file in sources else ()
    return any(_SETTING.match(line) and number not in printed.get(file, ()) for number, line in lines)
