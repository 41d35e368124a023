"""The lines and files that hosts read, each in the context of its host, and whether all of them were seen."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from condor_lint.catalog import Knob
from condor_lint.language.dialect import dialect_of
from condor_lint.language.parsing.syntax import ParsedFile, parse_document
from condor_lint.language.records import Assignment, LoadProblem, Value
from condor_lint.pool import Daemon, Extent, Host, Pool, Unknown
from condor_lint.pool.readers import configurations, knob_of, reader_of, split_prefix, subsystems_of


class Line:
    def __init__(self, host: Host, assignment: Assignment) -> None:
        self.host = host
        self.assignment = assignment
        self.prefix, self.name = split_prefix(host, assignment.name)

    @cached_property
    def knob(self) -> Knob | None:
        """None for a site's own macro, and for a mistake."""
        return knob_of(self.host, self.name)

    @cached_property
    def daemon(self) -> Daemon:
        """The knob's reader; failing that, another daemon for which this line is the one in force."""
        usual = reader_of(self.host, self.assignment.name)
        if self.prefix or usual.value(self.name).assignment == self.assignment:
            return usual
        readers = self.knob.readers if self.knob else None
        others = (self.host.daemon(name) for name in subsystems_of(self.host) if not readers or name in readers)
        return next((other for other in others if other.value(self.name).assignment == self.assignment), usual)

    @cached_property
    def value(self) -> Value:
        """The knob's final value, which a later line may have decided."""
        return self.daemon.value(self.name)

    @cached_property
    def wins(self) -> bool:
        """Whether this is the assignment in force."""
        return self.value.assignment == self.assignment


def by_site(assignment: Assignment | None) -> bool:
    """Whether the site wrote it, as against a default or one of HTCondor's templates."""
    return assignment is not None and not assignment.origin.use_template


def assignments_of(host: Host) -> Iterator[Assignment]:
    return iter({line: None for configuration in configurations(host) for line in configuration.assignments})


def file_readers(pool: Pool) -> dict[str, list[Host]]:
    """Every file that is read in the pool, with the hosts that read it."""
    hosts: dict[str, list[Host]] = {}
    for host in pool.seen:
        for path in dict.fromkeys(path for configuration in configurations(host) for path in configuration.files):
            hosts.setdefault(path, []).append(host)
    return hosts


def parsed(host: Host, path: str) -> ParsedFile | None:
    """A file that the host has read, as statements; None for an unrendered template."""
    if host.recipe.files is None and not host.recipe.documents:
        return None
    file = parse_document(host.recipe.document(path), dialect_of(host.version))
    return None if file.template_language else file


def load_problems(host: Host) -> Iterator[LoadProblem]:
    """The statements at which any of the host's daemons stops loading, each once."""
    return iter({problem: None for configuration in configurations(host) for problem in configuration.problems})


def unseen(host: Host, claim: str) -> Unknown | None:
    """Why a claim that something is absent cannot be made: it needs a configuration that was read whole."""
    if host.extent is Extent.FRAGMENT:
        return Unknown(claim, "the file was checked as a fragment, without the rest of its host")
    if not all(configuration.is_complete for configuration in configurations(host)):
        return Unknown(claim, "part of the host's configuration could not be read")
    return None


def unseen_on_any(hosts: Iterable[Host], claim: str) -> Unknown | None:
    return next(filter(None, (unseen(host, claim) for host in hosts)), None)


def require_everything_seen(host: Host, claim: str) -> None:
    doubt = unseen(host, claim)
    if doubt:
        raise doubt
