"""One host's configuration as one daemon sees it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, lru_cache

from condor_lint.language.evaluation.expansion import Expander, references, state_of
from condor_lint.language.evaluation.macros import sketch_of
from condor_lint.language.evaluation.table import EVERY_DAEMON, Entry, Identity
from condor_lint.language.limits import Budget, Failure
from condor_lint.language.loading import loader
from condor_lint.language.loading.state import LoadState
from condor_lint.language.recipe import Recipe
from condor_lint.language.records import UNKNOWN_PART, Assignment, Gap, LoadProblem, State, Use, Value

_FIRST_READER = Identity("TOOL")
# Every packaged root file names this folder. What lies there is HTCondor's own, and defines nothing of a site's.
_PACKAGED = "/usr/share/condor/config.d"


def load(recipe: Recipe, subsystem: str = "TOOL", local_name: str | None = None) -> Configuration:
    """Read a recipe as that daemon would. It runs nothing, and raises for no content of any file."""
    configuration: Configuration | None = recipe.loaded.get((subsystem, local_name))
    if configuration is None:
        identity = Identity(subsystem.upper(), local_name)
        reading = loader.with_auto_use(recipe, _reading(recipe, identity), identity)
        configuration = recipe.loaded[subsystem, local_name] = Configuration(reading, identity)
    return configuration


def _reading(recipe: Recipe, identity: Identity) -> LoadState:
    """Daemons share one reading unless it consulted something that differs between them."""
    shared: LoadState | None = recipe.loaded.get(LoadState)
    if shared is None:
        shared = recipe.loaded[LoadState] = loader.read(recipe, _FIRST_READER)
    if identity == _FIRST_READER or shared.differing.isdisjoint(
        (EVERY_DAEMON, *_FIRST_READER.prefixes, *identity.prefixes)
    ):
        return shared
    return loader.read(recipe, identity)


class Configuration:
    def __init__(self, reading: LoadState, identity: Identity) -> None:
        self._reading = reading
        self._identity = identity
        self._expander = Expander(reading.table, identity, Budget())
        self._values: dict[str, Value] = {}
        self._texts: dict[str, Value] = {}

    @cached_property
    def assignments(self) -> tuple[Assignment, ...]:
        """All that were read, in order, those of templates included."""
        return tuple(self._reading.assignments)

    @property
    def history(self) -> Mapping[str, tuple[Assignment, ...]]:
        """The assignments by name."""
        return self._reading.history

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names that are assigned, in order. Unlike the assignments, many hosts have the same."""
        return tuple(self._reading.history)

    def assignments_to(self, name: str) -> tuple[Assignment, ...]:
        return self._reading.history.get(name.upper(), ())

    @cached_property
    def uses(self) -> tuple[Use, ...]:
        return tuple(self._reading.uses)

    @cached_property
    def problems(self) -> tuple[LoadProblem, ...]:
        """File by file in reading order, and by line within a file."""
        order = {path: index for index, path in enumerate(dict.fromkeys(self.files))}
        return tuple(
            sorted(
                dict.fromkeys(self._reading.problems),
                key=lambda problem: (order.get(problem.origin.file or "", len(order)), problem.origin.line or 0),
            )
        )

    @cached_property
    def gaps(self) -> tuple[Gap, ...]:
        return tuple(dict.fromkeys(self._reading.gaps))

    @property
    def is_complete(self) -> bool:
        """Whether no gap can hide a line of the site's."""
        return all(gap.what.rstrip("/") == _PACKAGED for gap in self.gaps)

    @property
    def spoilt(self) -> tuple[tuple[str, str], ...]:
        """The names that were made unknown without an assignment, and why."""
        return tuple(self._reading.spoilt)

    @cached_property
    def files(self) -> tuple[str, ...]:
        """The paths that were read, in order; twice if read twice."""
        return tuple(self._reading.files)

    @property
    def opened(self) -> set[str]:
        """The paths on the host at which a carrier's documents were read. `files` names their sources."""
        return self._reading.opened

    @cached_property
    def excluded(self) -> tuple[str, ...]:
        """The paths in a folder that the exclusion pattern skipped."""
        return tuple(dict.fromkeys(self._reading.excluded))

    @cached_property
    def mentioned(self) -> frozenset[str]:
        """The upper-case names that any statement refers to, even in a branch that was not taken."""
        return frozenset().union(*self._reading.mentioned)

    @cached_property
    def depends_on_daemon(self) -> bool:
        """Whether another daemon of the host may read other statements, or store other raw values."""
        return bool(self._reading.differing) or any(name.startswith("AUTO_USE_") for name in self._reading.history)

    def lookup(self, name: str) -> Value:
        value = self._values.get(name)
        if value is None:
            upper = name.upper()
            entry = self._expander.find(upper)
            overridden = self._overridden(upper, entry)
            if entry is None or not ("$" in entry.raw or "\0" in entry.raw):
                value = _literal(upper, entry, overridden)
            else:
                value = _shared(self._expanded(upper, entry, overridden))
                self._expander.lighten()
            self._values[name] = value
        return value

    def expand(self, text: str) -> Value:
        """Any text, expanded as a value would be. The result has no name and no assignment."""
        if text not in self._texts:
            self._texts[text] = self._expanded("", Entry(text), ())
        return self._texts[text]

    def _overridden(self, name: str, winner: Entry | None) -> tuple[Assignment, ...]:
        history = self._reading.history
        groups = [history.get(name), *(history.get(f"{prefix}.{name}") for prefix in self._identity.prefixes)]
        present = [group for group in groups if group]
        if not present:
            return ()
        candidates = list(present[0])
        if len(present) > 1:
            names = {group[0].name for group in present}
            candidates = [assignment for assignment in self._reading.assignments if assignment.name in names]
        for index in reversed(range(len(candidates))):
            if winner and candidates[index] is winner.assignment:
                del candidates[index]
                break
        return tuple(candidates)

    def _expanded(self, name: str, entry: Entry, overridden: tuple[Assignment, ...]) -> Value:
        assignment = entry.assignment
        raw = assignment.raw if assignment else sketch_of(entry.raw)
        try:
            expansion = self._expander.knob(name, entry) if name else self._expander.text(entry.raw)
            text = self._expander.finish(expansion)
            found = references(expansion, assignment, len(text) == len(expansion.text), self._expander.budget)
        except Failure as failure:
            why, fault, culprits = failure.why, failure.fault, failure.culprits
            return Value(name, State.UNKNOWN, None, raw, assignment, overridden, (), UNKNOWN_PART, why, fault, culprits)
        if expansion.unknown:
            return Value(name, State.UNKNOWN, None, raw, assignment, overridden, found, sketch_of(text), expansion.why)
        return Value(
            name, state_of(entry if name else None, text), text or None, raw, assignment, overridden, found, text
        )


# Most values are the same on every host of a pool; keeping one copy of each is what lets a large pool fit in memory.
@lru_cache(maxsize=16_384)
def _literal(name: str, entry: Entry | None, overridden: tuple[Assignment, ...]) -> Value:
    if entry is None:
        return Value(name, State.UNDEFINED, None, None, None, overridden)
    raw = entry.raw
    return Value(name, state_of(entry, raw), raw or None, raw, entry.assignment, overridden, sketch=raw)


@lru_cache(maxsize=4096)
def _shared(value: Value) -> Value:
    return value
