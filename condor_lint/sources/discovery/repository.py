"""Hosts from files: those that the user declared, or else those that discovery finds."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from condor_lint.catalog import DEFAULT_VERSION
from condor_lint.findings import Layout, NotChecked, Reason
from condor_lint.language.recipe import Absent, OutOfReach, Recipe
from condor_lint.pool import Extent, Host, Role, Source
from condor_lint.progress import tracked
from condor_lint.sources.classify.content import Kind
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.contribution import Contribution
from condor_lint.sources.discovery.carried import CarriedHosts, beside
from condor_lint.sources.discovery.coverage import coverage_of, left_by_extractors, with_holes
from condor_lint.sources.discovery.declared import lay_out, require_configuration
from condor_lint.sources.discovery.drafts import Draft, Reader
from condor_lint.sources.discovery.grouping import groups_of
from condor_lint.sources.discovery.leftovers import MOST_FILES_TO_SPELL, Leftovers
from condor_lint.sources.discovery.reasons import reasons_for
from condor_lint.sources.discovery.search import discover
from condor_lint.sources.dumps.hosts import listed_host
from condor_lint.sources.dumps.listing import Listing
from condor_lint.sources.dumps.saved import in_pools, saved_listings
from condor_lint.sources.extract.running import run_extractors
from condor_lint.sources.settings.options import Stated
from condor_lint.sources.settings.reading import DeclaredHost
from condor_lint.sources.settings.stated import Statements
from condor_lint.sources.system.files import SYSTEM_KINDS, SystemFiles, Whereabouts
from condor_lint.sources.tree.disk import Entry, is_within, lineage


@dataclass
class Repository:
    survey: Survey
    statements: Statements
    given: Sequence[str]  # the files and folders to look in
    flagged: Sequence[str] = ()  # those named after --submit, --central or --execute
    _reasons: list[Reason] = field(default_factory=list)
    _visited: set[str] = field(default_factory=set)
    _declared_paths: set[str] = field(default_factory=set)
    _readers: dict[Stated, Reader] = field(default_factory=dict)
    _whereabouts: dict[Host, Whereabouts] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.carried = self._extract()  # before any host is read, since it tells the survey which files are templates

    @cached_property
    def system_files(self) -> SystemFiles:
        return SystemFiles(self.survey, self.given)

    def with_system_files(self, hosts: Sequence[Host]) -> list[Host]:
        """The hosts with their units and kernel settings, and stock hosts for such files as have no other."""
        places = {host: self._whereabouts.get(host, Whereabouts("")) for host in hosts}
        alone = not hosts and not self.unread(Kind.TEMPLATE, Kind.DUMP)
        return self.system_files.attach(places, self.unread(*SYSTEM_KINDS), self._stock_host, alone=alone)

    def _stock_host(self, path: str, roles: frozenset[Role]) -> Host:
        name = self.name_of(path) if is_within(path, self._top) else os.path.basename(path)
        stated = self.statements.about(name, roles if len(roles) == 1 else frozenset())
        group = next((host.group for host in self._whereabouts), "")
        recipe = Recipe((), stated.version or DEFAULT_VERSION, facts=stated.facts)
        return Host(name, roles, recipe, Extent.WHOLE, stated.version is None, group, stated.sysctl)

    @cached_property
    def files(self) -> list[str]:
        return self._files_in(self.given)

    @cached_property
    def _possible(self) -> list[str]:
        """The files that are not plainly of another format. In a large repository they are few."""
        return [path for path in self.files if self.survey.content(path).kind is not Kind.OTHER]

    def _extract(self) -> CarriedHosts:
        settings = self.statements.settings
        declared = {path for host in settings.hosts for path in host.paths} if self.given else set()
        outside = [path for path in (*self.flagged, *declared) if set(self.given).isdisjoint(lineage(path))]
        files = sorted({*self.files, *self._files_in(outside)}, key=os.fsencode) if outside else self.files
        found = run_extractors(self.survey, files, settings.templates)
        carried = CarriedHosts(self.survey, self.statements, found, files, self._top if self.given else os.getcwd())
        carried.sort()
        return carried

    def _files_in(self, tops: Sequence[str]) -> list[str]:
        tree = self.survey.tree
        walked = (self.survey.walk(path) if tree.entry(path) is Entry.FOLDER else [path] for path in tops)
        return sorted({path for paths in walked for path in paths}, key=os.fsencode)

    def hosts(self) -> list[Host]:
        """The hosts of condor-lint.toml that read something under the given paths; without any, those discovered."""
        carried = self.carried.hosts
        declared = tracked(list(self._declared_here()), "Reading hosts")
        hosts = [host for each in declared for host in self.declared_hosts(each)]
        if self.statements.settings.hosts and hosts:
            carried = [host for host in carried if self._visited.isdisjoint(host.master.configuration.files)]
        self._visited |= self.carried.taken
        hosts = hosts or self._with_dumps(self._discovered())
        return [*hosts, *beside(carried, hosts)]

    def _with_dumps(self, hosts: Sequence[Host]) -> list[Host]:
        """Saved output that no host reads as a file is a host of its own."""
        saved = [
            (path, listed_host(self.statements, name, [listing], Source.SAVED))
            for path in self.unread(Kind.DUMP)
            for name, listing in saved_listings(path, self.survey.tree.read(path), self.name_of(path))
        ]
        groups = {host.group for host in hosts}
        grouped = in_pools([host for _, host in saved], groups.pop() if len(groups) == 1 else "")
        for (path, _), host in zip(saved, grouped):
            self._visited.add(path)
            self._whereabouts[host] = Whereabouts(path)
        return [*hosts, *grouped]

    def _dump_of(self, declared: DeclaredHost) -> str | None:
        """The saved output that stands for a declared host: its one path, or the only configuration in its folder."""
        survey = self.survey
        folders = [path for path in declared.paths if survey.tree.entry(path) is Entry.FOLDER]
        files = [path for path in declared.paths if path not in folders]
        files = [path for path in files if survey.content(path).kind not in SYSTEM_KINDS]
        inside = (path for folder in folders for path in survey.walk(folder))
        files += [path for path in inside if survey.content(path).kind in (Kind.DUMP, Kind.CONFIGURATION, Kind.MACROS)]
        return files[0] if len(files) == 1 and survey.content(files[0]).kind is Kind.DUMP else None

    def _declared_dumps(self, declared: DeclaredHost, path: str, add_stated_roles: bool) -> Iterator[Host]:
        listings = list(saved_listings(path, self.survey.tree.read(path), os.path.relpath(path)))
        for name, listing in listings:
            named = replace(declared, name=name) if len(listings) > 1 else declared
            yield self._declared_dump(named, path, listing, add_stated_roles)

    def _declared_dump(self, declared: DeclaredHost, path: str, listing: Listing, add_stated_roles: bool) -> Host:
        roles = declared.roles or frozenset()
        host = listed_host(self.statements, declared.name, [listing], Source.SAVED, roles, declared.stated)
        host = replace(host, roles=roles if roles and not add_stated_roles else host.roles, group=declared.group)
        self._visited.add(path)
        stated = self.statements.about(declared.name, roles or host.roles, declared.stated)
        self._whereabouts[host] = Whereabouts(path, declared.paths, stated.system_files)
        return host

    def _declared_here(self) -> Iterator[DeclaredHost]:
        settings, given = self.statements.settings, set(self.given)
        everything = not given.isdisjoint(lineage(settings.path or "/"))
        for declared in settings.hosts if given else ():
            if everything:
                yield declared
                continue
            if dump := self._dump_of(declared):
                yield from () if given.isdisjoint(lineage(dump)) else (declared,)
                continue
            reader = self._reader(self.statements.about(declared.name, declared.roles or frozenset(), declared.stated))
            if any(not given.isdisjoint(lineage(path)) for path in reader.read(lay_out(reader, declared)).visited):
                yield declared

    def declared_hosts(self, declared: DeclaredHost, *, add_stated_roles: bool = False) -> list[Host]:
        """One host, unless its path is the saved output of several."""
        if dump := self._dump_of(declared):
            return list(self._declared_dumps(declared, dump, add_stated_roles))
        require_configuration(self.survey, declared)
        roles = declared.roles or frozenset()
        reader = self._reader(self.statements.about(declared.name, roles, declared.stated))
        draft = lay_out(reader, declared)
        self._declared_paths.update(declared.paths)
        if declared.roles is None or add_stated_roles:
            roles |= reader.roles(draft)
        # A version given for the role that the host was declared in outranks one for a role that it also has.
        stated = self.statements.about(declared.name, declared.roles or roles, declared.stated)
        host = self._host(declared.name, draft, roles, declared.group, stated)
        self._whereabouts[host] = replace(self._whereabouts[host], layers=declared.paths)
        return [host]

    def _discovered(self) -> list[Host]:
        reader = self._reader(self.statements.about("", frozenset()))
        files = [path for path in self._possible if path not in self.carried.taken]
        drafts = discover(reader, files, self.given)
        if not drafts:
            self.survey.reconsider(files[:MOST_FILES_TO_SPELL])
            drafts = discover(reader, files, self.given)
        groups = self._groups(reader, drafts)
        hosts = []
        for draft in drafts:
            name, roles = self.name_of(draft.path), reader.roles(draft)
            stated = self.statements.about(name, frozenset() if draft.fragment and len(roles) > 1 else roles)
            hosts.append(self._host(name, draft, roles, groups.get(draft.path, ""), stated))
        return hosts

    def _groups(self, reader: Reader, drafts: Sequence[Draft]) -> dict[str, str]:
        """Several given paths form one pool, so only what lies inside each can set hosts apart."""
        given = set(self.given)
        below: dict[str, list[Draft]] = {}
        for draft in drafts:
            below.setdefault(next((top for top in lineage(draft.path) if top in given), draft.path), []).append(draft)
        groups = {path: group for top, each in below.items() for path, group in groups_of(reader, each, top).items()}
        with_hosts = dict.fromkeys(groups[draft.path] for draft in drafts if not draft.fragment)
        return {path: group if group in with_hosts else next(iter(with_hosts), "") for path, group in groups.items()}

    def _host(self, name: str, draft: Draft, roles: frozenset[Role], group: str, stated: Stated) -> Host:
        reading = self._reader(stated).read(draft)
        self._visited |= reading.visited
        host = Host(name, roles, reading.recipe, draft.extent, stated.version is None, group, stated.sysctl)
        self._whereabouts[host] = Whereabouts(draft.path, stated=stated.system_files)
        self._reasons += reasons_for(host, draft, reading)
        return host

    def _reader(self, stated: Stated) -> Reader:
        if stated not in self._readers:
            mappings = self.statements.settings.mappings
            self._readers[stated] = Reader(self.survey, stated.version or DEFAULT_VERSION, stated.facts, mappings)
        return self._readers[stated]

    @cached_property
    def _top(self) -> str:
        tree = self.survey.tree
        folders = [path if tree.entry(path) is Entry.FOLDER else os.path.dirname(path) for path in self.given]
        return os.path.commonpath(folders)

    def name_of(self, path: str) -> str:
        return path[len(self._top) :].strip("/") or os.path.basename(path)

    def unread(self, *kinds: Kind) -> list[str]:
        """The files of these kinds that no host has read."""
        return [
            path for path in self._possible if path not in self._visited and self.survey.content(path).kind in kinds
        ]

    def remarks(self, hosts: Sequence[Host]) -> Contribution:
        """All that the files add to a pool besides hosts. It is known only once every host has been read."""
        carried, side_files = self.carried, tuple(self._side_files(hosts))
        skipped = tuple(self.not_checked(hosts))
        dumps = (place.path for host, place in self._whereabouts.items() if host.source is Source.SAVED)
        files = tuple(coverage_of(self.survey, carried.carried, hosts, (*dict(side_files), *dumps), skipped))
        whys = {os.path.abspath(each.what): each.why for each in skipped}
        passed = (Reason(each.file, "is not checked", whys[each.file]) for each in files if each.file in whys)
        return Contribution(
            assumptions=tuple(self.system_files.assumptions),
            not_checked=(*skipped, *with_holes(hosts)),
            side_files=side_files,
            layout=Layout(
                files, (*carried.reasons, *self._reasons, *passed), tuple(carried.faults), carried.commented()
            ),
        )

    def not_checked(self, hosts: Sequence[Host]) -> list[NotChecked]:
        """Each file once, for the most telling reason."""
        declared = [path for path in self._declared_paths if self.survey.tree.entry(path) is Entry.FOLDER]
        leftovers = Leftovers(
            self.survey, self.given, self.files, self._possible, self._visited, self.carried.taken, declared
        )
        first: dict[str, NotChecked] = {}
        for each in (
            *left_by_extractors(self.carried.carried, hosts, self.carried.foreign),
            *leftovers.recognised(hosts_are_listed=bool(self.statements.settings.hosts)),
            *self.system_files.not_checked.values(),
            *leftovers.suspected(),
        ):
            first.setdefault(each.what, each)
        return list(first.values())

    def _side_files(self, hosts: Sequence[Host]) -> Iterator[tuple[str, bytes]]:
        """The unit and sysctl files. Those of a live host lie outside the tree, and are left out."""
        files = (line.origin.file for host in hosts for line in (*host.service, *host.sysctl_lines))
        for path in dict.fromkeys(filter(None, files)):
            with suppress(Absent, OutOfReach):
                yield path, self.survey.tree.read(path)
