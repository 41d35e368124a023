"""Sorts what the extractors found into hosts, fragments, and files that discovery is to place."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from condor_lint.catalog import DEFAULT_VERSION
from condor_lint.findings import CarrierFault, Location, Reason
from condor_lint.language.configuration import load
from condor_lint.language.document import Document
from condor_lint.language.recipe import File, Recipe
from condor_lint.language.records import UNKNOWN_PART
from condor_lint.pool import Extent, Host
from condor_lint.sources.classify import naming
from condor_lint.sources.classify.content import PIECE_KINDS, Kind, inspect
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.discovery.reasons import reasons_for_roles
from condor_lint.sources.discovery.stated_hosts import Installation, installations
from condor_lint.sources.extract.installing import InstalledFiles, documents_in, readable
from condor_lint.sources.extract.results import Placed, StatedHost
from condor_lint.sources.extract.running import Carried, documents_of
from condor_lint.sources.settings.stated import Statements
from condor_lint.sources.tree.disk import is_within


@dataclass
class CarriedHosts:
    survey: Survey
    statements: Statements
    carried: Carried
    files: Sequence[str]
    top: str  # what names are relative to
    hosts: list[Host] = field(default_factory=list)
    taken: set[str] = field(default_factory=set)  # the files that discovery must leave alone
    foreign: set[str] = field(default_factory=set)  # templates that turned out to be of some other program's file
    faults: list[CarrierFault] = field(default_factory=list)
    reasons: list[Reason] = field(default_factory=list)
    _names: Counter[str] = field(default_factory=Counter)
    _unread: list[tuple[Installation, str, Placed]] = field(default_factory=list)

    def sort(self) -> None:
        found = self.carried.found
        self.taken.update(self.carried.carrier_of)
        self.faults += found.faults
        self.reasons += found.reasons
        for document in documents_of(found):
            if document.slices and self._is_one_template(document.file):
                self.survey.stand_in(readable(document))
        for host in found.hosts:
            self._install(host)
        loose: dict[str, list[Placed]] = {}
        for each in found.loose:
            loose.setdefault(each.document.file, []).append(each)
        for file, parts in loose.items():
            self._place_loose(file, parts)
        self._place_unread()
        for document in found.spare:
            self._fragment(readable(document))

    def commented(self) -> tuple[tuple[str, bytes], ...]:
        carriers = [path for path, carrier in self.carried.carrier_of.items() if carrier != "plain"]
        paths = dict.fromkeys(filter(None, (*carriers, *(fault.location.file for fault in self.faults))))
        return tuple((path, data) for path in paths if b"condor-lint" in (data := self.survey.read(path)))

    def _is_one_template(self, path: str) -> bool:
        """Whether the whole file becomes one configuration file, as a script or a manifest does not."""
        whole = self.survey.content(path).kind in PIECE_KINDS or naming.TEMPLATE_SUFFIX.search(path)
        return bool(whole) and not re.search(r"\.(ya?ml|sh)\b", os.path.basename(path))

    def _name(self, path: str) -> str:
        return os.path.relpath(path, self.top)

    def _install(self, stated: StatedHost, *, needs_role: bool = False) -> None:
        for each in installations(stated, self.survey.tree, self.statements.about("", frozenset())):
            self._unread += ((each, path, part) for path, part in each.parts(read=False))
            if each.is_empty:
                continue
            roles, own = each.roles, self.statements.about(each.name, each.roles)
            extent = Extent.FRAGMENT if needs_role and not roles else each.extent
            name = self._unique(each.name)
            host = Host(name, roles, each.recipe_with(own), extent, own.version is None, stated.group, own.sysctl)
            self.hosts.append(replace(host, in_container=stated.in_container))
            self.reasons += reasons_for_roles(self.hosts[-1], stated.file, stated=roles != stated.hints)
            for path, part in each.parts(read=True):
                self.reasons.append(Reason(part.document.file, f"is read by {name}", self._put(path, part)))

    def _unique(self, name: str) -> str:
        self._names[name] += 1
        return f"{name} #{self._names[name]}" if self._names[name] > 1 else name

    def _put(self, path: str, part: Placed) -> str:
        origin = part.origin
        who = f"{self._name(origin.file)}:{origin.line} puts it" if origin and origin.file else "it is put"
        return f"{who} at {path.replace(UNKNOWN_PART, '<unknown>')}"

    def _place_loose(self, file: str, parts: Sequence[Placed]) -> None:
        if (len(parts) == 1 and file in self.survey.extracted and not parts[0].destination) or (
            len(parts) == 1 and not parts[0].document.slices
        ):
            self.taken.discard(file)
        else:
            placed = tuple(each for each in parts if each.destination)
            self._install(StatedHost(self._name(file), file, placed), needs_role=True)
            for each in parts:
                if not each.destination:
                    self._fragment(*documents_in([each]))

    def _fragment(self, document: Document) -> None:
        name = self._unique(self._name(document.file))
        own = self.statements.about(name, frozenset())
        files = InstalledFiles(self.survey.tree, {}, "/etc/condor")
        documents = ((document.file, document),)
        recipe = Recipe((File(document.file),), own.version or DEFAULT_VERSION, files, own.facts, documents=documents)
        self.hosts.append(Host(name, frozenset(), recipe, Extent.FRAGMENT, own.version is None))
        self.reasons.append(Reason(document.file, "is checked as a fragment", "nothing says which host reads it"))

    def _place_unread(self) -> None:
        """Its lines are checked all the same: a later step may move the file to where it is read."""
        if not self._unread:
            return
        read = {file for host in self.hosts for file in host.master.configuration.files}
        seen: set[Document] = set()
        for installation, path, part in self._unread:
            document = part.document
            [name] = installation.recipe.names_at(path)[-1:]
            if document in seen or name in read:
                continue
            seen.add(document)
            is_configuration = inspect("unread.conf", document.text, allow_misspelling=True).kind is Kind.CONFIGURATION
            if is_configuration and part.origin and self._is_misplaced(installation, path, part):
                place = Location(part.origin.file, part.origin.line, statement=self._line(part))
                details = (
                    ("folder", os.path.dirname(path)),
                    ("name", os.path.basename(path)),
                    ("home", installation.home),
                )
                self.faults.append(CarrierFault("unread-file", place, details))
            if document.slices and not is_configuration:
                self.foreign.add(document.file)
            elif document.slices and document.file not in self.survey.extracted:
                self._fragment(*documents_in([part]))
            elif document.file not in read:
                self.taken.discard(document.file)
                because = f"{self._put(path, part)}, where HTCondor does not look"
                self.reasons.append(Reason(document.file, f"is not read by {installation.name}", because))

    def _line(self, part: Placed) -> str:
        assert part.origin
        lines = self.survey.read(part.origin.file or "").split(b"\n")[(part.origin.line or 1) - 1 :]
        return b"".join(lines[:1]).decode(errors="replace").strip()

    def _is_misplaced(self, installation: Installation, path: str, part: Placed) -> bool:
        """Only under HTCondor's own folder, and only if no other line could lead to it or move it."""
        is_guessed = not part.destination or UNKNOWN_PART in part.destination
        if is_guessed or not is_within(path, installation.home) or naming.TEMPLATE_SUFFIX.search(path):
            return False
        if any(gap.origin and UNKNOWN_PART in gap.what for gap in load(installation.recipe, "MASTER").gaps):
            return False
        folder = os.path.dirname(path)
        sought = path if folder == installation.home or folder.endswith("/config.d") else folder
        pattern = re.compile(re.escape(os.fsencode(sought[len(installation.home) :])) + rb"(?![\w.-])")
        origin = part.origin.file if part.origin else None
        for file in self.survey.speaking_of_condor(self.files):
            lines = [line for line in self.survey.read(file).split(b"\n") if pattern.search(line)]
            if file == origin:
                lines = [
                    line
                    for line in lines
                    if re.search(rb"\b(mv|cp|ln|cat|envsubst|sed)\b|(?i:_config_|CONDOR_CONFIG)", line)
                ]
            if lines and not file.lower().endswith((".md", ".rst", ".txt")):
                return False
        return True


def beside(carried: Sequence[Host], others: Collection[Host]) -> Iterator[Host]:
    """A carrier's host that names no pool joins the other hosts, if those are one pool."""
    groups = {host.group for host in others} or {host.group for host in carried if host.extent is not Extent.FRAGMENT}
    for host in carried:
        joins = not host.group and (len(groups) == 1 or (groups and host.extent is Extent.FRAGMENT))
        yield replace(host, group=min(groups)) if joins else host
