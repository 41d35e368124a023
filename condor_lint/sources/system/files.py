"""Finds the unit files and sysctl files of a repository, and gives each to the hosts that it belongs to."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from condor_lint.findings import NotChecked, UsageError
from condor_lint.language.parsing.unrendered import template_language
from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.pool import Host, Role
from condor_lint.sources.classify import naming
from condor_lint.sources.classify.content import Kind
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.settings.schema import FILE_NAME
from condor_lint.sources.system.sysctl import MODELLED, parse_sysctl_files, with_sysctl
from condor_lint.sources.system.units import parse_service
from condor_lint.sources.tree.disk import Entry, is_within, lineage
from condor_lint.wording import first_few

SYSTEM_KINDS = (Kind.SYSTEMD, Kind.SYSCTL)

_UNIT = re.compile(rf"(ht)?condor\.service({naming.TEMPLATE_SUFFIX.pattern})?")
_DROP_IN_FOLDER = re.compile(r"(ht)?condor\.service\.d")
_OTHER_UNIT = re.compile(r"(^|\.)(service|socket|timer|mount|automount|path|target|slice|scope|swap)(\.|$)")
_SYSTEM_WORDS = re.compile(r"(?<![a-z])(systemd|system|sysctl|service|units|usr|lib|run|templates)(?![a-z])")
_RANKS = (("/lib/", 0), ("/run/", 1))  # /etc, and any other place, outranks both

StockHost = Callable[[str, frozenset[Role]], Host]


@dataclass(frozen=True)
class Whereabouts:
    """Where a host's own files lie, and which paths were stated for it."""

    path: str
    layers: tuple[str, ...] = ()  # its `paths`; a folder brings the system files in it
    stated: tuple[str, ...] = ()  # its `service` and `sysctl`


def _bare(name: str) -> str:
    return _SYSTEM_WORDS.sub("", name.lower())


@dataclass
class SystemFiles:
    survey: Survey
    given: Sequence[str]
    assumptions: list[str] = field(default_factory=list)
    not_checked: dict[str, NotChecked] = field(default_factory=dict)

    def attach(
        self, hosts: Mapping[Host, Whereabouts], files: Iterable[str], stock: StockHost, *, alone: bool
    ) -> list[Host]:
        """The hosts with their units and kernel settings, and a stock host wherever such files have none.

        `files` are those that no host reads as configuration. `alone` says that there is no configuration at all.
        """
        own = {host: self._stated(place) for host, place in hosts.items()}
        stated = {path for paths in own.values() for path in paths}
        loose = [path for path in files if path not in stated and self._concerns_condor(path, alone)]
        loose = list(filter(self._is_readable, loose))
        places = dict(hosts)
        for home, roles in self._hostless(loose, hosts, alone).items():
            host = stock(home, roles)
            places[host], own[host] = Whereabouts(home), []
        if added := [host.name for host in places if host not in hosts]:
            self.assumptions.append(
                f"No HTCondor configuration goes with the unit or sysctl files of {first_few(added)}, "
                "so they are checked on a host at HTCondor's defaults."
            )
        found: dict[Host, list[str]] = {host: [] for host in places}
        widely = []
        # The nearer a file lies to its host, the later it is read.
        for path in sorted(loose, key=lambda path: (len(self._home(path).split("/")), self._is_specific(path))):
            owners, evident = self._owners(path, places)
            for host in owners:
                found[host].append(path)
            if not owners:
                self._skip(path, f"its hosts cannot be told; name it under `service` or `sysctl` in {FILE_NAME}")
            elif not evident:
                widely.append(os.path.relpath(path))
        if widely:
            self.assumptions.append(f"{first_few(widely)}: taken to be installed on every host of the pool.")
        return [self._with_files(host, found[host] + own[host]) for host in places]

    def _stated(self, place: Whereabouts) -> list[str]:
        paths = []
        for layer in place.layers:
            if self.survey.tree.entry(layer) is Entry.FOLDER:
                below = (path for path in self.survey.walk(layer) if self._concerns_condor(path, alone=False))
                paths += [path for path in below if is_within(layer, self._home(path))]
            elif self.survey.content(layer).kind in SYSTEM_KINDS:
                paths.append(layer)
        for stated in place.stated:
            is_folder = self.survey.tree.entry(stated) is Entry.FOLDER
            inside = self.survey.walk(stated) if is_folder else [stated]
            kept = [path for path in inside if self.survey.content(path).kind in SYSTEM_KINDS]
            if not kept:
                raise UsageError(f"{FILE_NAME}: {os.path.relpath(stated)} holds no unit file and no kernel settings")
            paths += [path for path in kept if not (is_folder and self._is_another_unit(path))]
        return [path for path in paths if self._is_readable(path)]

    def _is_another_unit(self, path: str) -> bool:
        folder, name = os.path.basename(os.path.dirname(path)), os.path.basename(path)
        if self.survey.content(path).kind is not Kind.SYSTEMD or _UNIT.fullmatch(name):
            return False
        if _DROP_IN_FOLDER.fullmatch(folder):
            return False
        return folder.endswith(".d") or bool(_OTHER_UNIT.search(name) and not name.startswith("condor.service"))

    def _concerns_condor(self, path: str, alone: bool) -> bool:
        kind, (folder, name) = self.survey.content(path).kind, os.path.split(path)
        if kind not in SYSTEM_KINDS or (naming.is_backup(name) and path not in self.given):
            return False
        if kind is Kind.SYSCTL:
            text = self._read(path).replace(b"/", b".")
            return path in self.given or b"*" in text or any(each.encode() in text for each in MODELLED)
        if self._is_another_unit(path):
            return False
        named = "condor" in name and not re.search("condor[-_]?ce", name)
        in_place = _DROP_IN_FOLDER.fullmatch(os.path.basename(folder)) is not None
        if named or in_place or path in self.given or (alone and folder in self.given):
            return True
        if alone:
            self._skip(path, "the service of this drop-in cannot be told; if it is HTCondor's, check it by its path")
        return False

    def _is_readable(self, path: str) -> bool:
        folder, name = os.path.split(path)
        if language := template_language(path, self._read(path)):
            self._skip(path, f"it is an unrendered {language} template; check its output")
        elif _UNIT.fullmatch(name) and not name.endswith(".service"):
            self._skip(path, "it is an unrendered template; check its output")
        elif folder.endswith((".service.d", "/sysctl.d")) and not name.endswith(".conf"):
            self._skip(path, "only files that end in .conf are read from that folder")
        return path not in self.not_checked

    def _skip(self, path: str, why: str) -> None:
        self.not_checked[path] = NotChecked(os.path.relpath(path), why)

    def _read(self, path: str) -> bytes:
        try:
            return self.survey.tree.read(path)
        except (Absent, OutOfReach):
            return b""

    def _home(self, path: str) -> str:
        """The nearest folder above a file whose name is more than a step on the way to /etc/systemd and the like."""
        home = os.path.dirname(path)
        while naming.is_plain(_bare(os.path.basename(home))) and self._can_leave(home):
            home = os.path.dirname(home)
        return home

    def _can_leave(self, folder: str) -> bool:
        return folder != "/" and self.survey.tree.holds(os.path.dirname(folder))

    def _is_specific(self, path: str) -> bool:
        return not naming.is_shared(os.path.basename(self._home(path)))

    def _named_role(self, path: str) -> Role | None:
        names = (os.path.basename(path), os.path.basename(self._home(path)))
        return next(filter(None, (naming.named_role(_bare(name)) for name in names)), None)

    def _hostless(
        self, paths: Sequence[str], hosts: Mapping[Host, Whereabouts], alone: bool
    ) -> dict[str, frozenset[Role]]:
        """Where a stock host is needed, and its roles."""
        present = {role for host in hosts for role in host.roles}
        homes: dict[str, frozenset[Role]] = {}
        for path in paths:
            home, role = self._home(path), self._named_role(path)
            if role and role not in present and (alone or (hosts and not self._beside(home, hosts))):
                homes[home] = homes.get(home, frozenset()) | {role}
            elif alone and not role and self._is_specific(path) and path not in self.given:
                homes[home] = frozenset(Role)
        if alone and paths and not homes:
            homes[self._home(paths[0])] = frozenset(Role)
        return homes

    def _beside(self, folder: str, places: Mapping[Host, Whereabouts]) -> list[Host]:
        return [host for host, place in places.items() if is_within(place.path, folder)]

    def _owners(self, path: str, places: Mapping[Host, Whereabouts]) -> tuple[list[Host], bool]:
        """The hosts of a file, and whether its place or name shows that they are."""
        home = self._home(path)
        in_image = [host for host in self._beside(f"{home}/etc", places) if not is_within(path, places[host].path)]
        if in_image:
            return in_image, True
        role = naming.named_role(_bare(os.path.basename(path)))
        for folder in self._upward(home):
            near = self._beside(folder, places)
            if len(near) == 1 and folder == home and len(places) > 1:
                return near, True
            if fitting := [host for host in near if role is None or role in host.roles]:
                return fitting, bool(role) or len(fitting) == 1 or len(fitting) < len(self._peers(fitting, places))
            name = os.path.basename(folder)
            if namesakes := [host for host, place in places.items() if name in _machine_names(place.path)]:
                return namesakes, True
            named = naming.named_role(_bare(name))
            if not (role or named or naming.is_shared(name) or naming.is_plain(_bare(name))):
                break
            role = role or named
        everyone = [host for host in places if role is None or role in host.roles]
        return (everyone if path in self.given else []), len(everyone) == 1

    def _upward(self, home: str) -> Iterator[str]:
        for folder in lineage(home):
            yield folder
            if not self._can_leave(folder):
                return

    def _peers(self, hosts: Sequence[Host], places: Iterable[Host]) -> list[Host]:
        groups = {host.group for host in hosts}
        return [host for host in places if host.group in groups]

    def _with_files(self, host: Host, paths: Sequence[str]) -> Host:
        if not paths:
            return host
        ordered = sorted(dict.fromkeys(paths), key=self._rank)
        units, kernel = (
            [(path, self._read(path)) for path in ordered if self.survey.content(path).kind is kind]
            for kind in SYSTEM_KINDS
        )
        return with_sysctl(replace(host, service=parse_service(units) or host.service), parse_sysctl_files(kernel))

    def _rank(self, path: str) -> int:
        below = path[len(self._home(path)) :]
        return next((rank for mark, rank in _RANKS if mark in below), len(_RANKS))


def _machine_names(path: str) -> tuple[str, str]:
    """`wn001.example.org` and `wn001` for nodes/wn001.example.org.conf."""
    name = os.path.basename(path)
    return os.path.splitext(name)[0], name.partition(".")[0]
