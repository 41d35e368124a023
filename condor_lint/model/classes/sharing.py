"""Asks a question once for each class of hosts that give it the same inputs, not once per host or pair of hosts."""

from __future__ import annotations

import os.path
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import product
from typing import Generic, NamedTuple, TypeVar

from condor_lint.language.host_facts import stated
from condor_lint.language.records import Assignment
from condor_lint.model.classes.grouping import grouped
from condor_lint.model.classes.watching import Reads, compared_daemons, watch
from condor_lint.pool import Host, Source
from condor_lint.pool.readers import configurations

Result = TypeVar("Result")

# The hosts of a class agree on these, so reading them never splits a class.
_SHARED_LISTINGS = ("is_complete", "spoilt", "depends_on_daemon")


class HostClass(NamedTuple):
    """Hosts that differ in nothing but the assignments and facts named in `varying`."""

    hosts: list[Host]
    varying: frozenset[str]


def host_classes(hosts: tuple[Host, ...]) -> list[HostClass]:
    return [HostClass(alike, _varying(alike)) for alike in grouped(hosts, _circumstances)]


def answers_of(classes: Iterable[HostClass], ask: Callable[[Host], Result]) -> dict[Host, Result]:
    """Every host's answer to a question, which must point at no line. Hosts with equal inputs are asked once."""
    sharing = Sharing(ask, located=lambda answer: False)
    return {host: answer for each in classes for answer, hosts in sharing.results(each) for host in hosts}


def _circumstances(host: Host) -> Hashable:
    facts = host.recipe.facts
    # A gap or a syntax error in a host's own file changes no value. A reported host's gaps say what it left out.
    listings = _SHARED_LISTINGS if host.source is Source.FILES else (*_SHARED_LISTINGS, "problems", "gaps")
    readings = tuple(getattr(each, listing) for each in configurations(host) for listing in listings)
    surroundings = (
        facts.environment,
        facts.whole_environment,
        facts.commands,
        host.sysctl,
        host.sysctl_lines,
        host.service,
    )
    return (
        host.version,
        host.version_assumed,
        host.roles,
        host.extent,
        host.source,
        host.expanded,
        host.processes,
        host.in_container,
        host.group,
        surroundings,
        compared_daemons(host),
        readings,
    )


def _varying(hosts: list[Host]) -> frozenset[str]:
    first = hosts[0]
    names = {"CONFIG_ROOT"} if len(hosts) > 1 else set()
    facts = stated(first.recipe.facts).items()
    for host in hosts[1:]:
        names.update(name for name, _ in facts ^ stated(host.recipe.facts).items())
        for ours, theirs in zip(configurations(first), configurations(host)):
            names.update(name for name, lines in ours.history.items() if theirs.history.get(name) != lines)
            names.update(theirs.history.keys() - ours.history.keys())
    return frozenset(names)


class Sharing(Generic[Result]):
    """`run` takes one host from each class. `located` tells a result that points at lines.

    `moved` gives the part of a result whose first lines differ from those of a second result. `subject` is the file
    that `run` is about, if any: an equal line in another file is then not the same to it.
    """

    def __init__(
        self,
        run: Callable[..., Result],
        located: Callable[[Result], bool],
        moved: Callable[[Result, Result], Result] | None = None,
        subject: str | None = None,
    ) -> None:
        self._run, self._located, self._moved, self._subject = run, located, moved, subject

    def results(self, *similar: HostClass) -> Iterator[tuple[Result, list[Host]]]:
        """Each result, with the hosts for which it holds."""
        waiting = [similar]
        while waiting:
            sides = waiting.pop()
            if all(len(side.hosts) == 1 for side in sides):
                yield self._run(*(side.hosts[0] for side in sides)), [side.hosts[0] for side in sides]
                continue
            watched = [watch(side.hosts[0]) for side in sides]
            result = self._run(*watched)
            classes = [_classes(side, host.reads, self._subject, exact=False) for side, host in zip(sides, watched)]
            alike, *others = product(*classes)
            waiting += reversed(others)
            if self._located(result):
                exact = [_classes(side, host.reads, self._subject, exact=True) for side, host in zip(alike, watched)]
                yield from self._at_each_place(result, exact)
            else:
                yield result, [host for side in alike for host in side.hosts]

    def _at_each_place(self, result: Result, classes: Sequence[list[HostClass]]) -> Iterator[tuple[Result, list[Host]]]:
        """Equal lines in other files need findings of their own: one run for each, against the first of the rest."""
        first = [side[0] for side in classes]
        yield result, [host for side in first for host in side.hosts]
        for index, side in enumerate(classes):
            untried = [host for each in classes if each is not side for similar in each[1:] for host in similar.hosts]
            for other in side[1:]:
                chosen = [*first[:index], other, *first[index + 1 :]]
                found = self._run(*(each.hosts[0] for each in chosen))
                yield found, [host for each in chosen for host in each.hosts]
                if untried and self._moved:  # a fault in this class's own line holds against those too
                    yield self._moved(found, result), [*other.hosts, *untried]


def _classes(similar: HostClass, reads: Reads, subject: str | None, *, exact: bool) -> list[HostClass]:
    """The first class holds the first host. Unless `exact`, equal lines in different files count as one."""
    if reads.untraceable or "CONFIG_ROOT" in reads.names:
        return [HostClass([host], similar.varying) for host in similar.hosts]
    names = [name for name in similar.varying if name in reads.names or name.partition(".")[2] in reads.names]
    listings = sorted(reads.listings.difference(_SHARED_LISTINGS))
    if len(similar.hosts) == 1 or not (names or listings):
        return [similar]

    def inputs(host: Host) -> Hashable:
        answers: list[Hashable] = [fact for fact in stated(host.recipe.facts).items() if fact[0] in reads.names]
        for reading in configurations(host):
            answers += (getattr(reading, listing) for listing in listings)
            for name in names:
                lines = reading.history.get(name, ())
                answers.append(lines if exact else tuple(_anywhere(line, reading.files, subject) for line in lines))
        return tuple(answers)

    return [HostClass(hosts, similar.varying) for hosts in grouped(similar.hosts, inputs)]


def _anywhere(line: Assignment, files: tuple[str, ...], subject: str | None) -> Hashable:
    """An assignment with its file known only by its turn in the reading, its suffix, and whether it is the subject."""
    origin = line.origin
    file = (files.index(origin.file), os.path.splitext(origin.file)[1]) if origin.file in files else origin.file
    place = origin.line, origin.use_template, file, origin.file == subject
    return line.written, line.raw, line.operator, line.dropped, line.doubt, place
