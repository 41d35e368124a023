"""What has been read for one host so far, and how an assignment changes it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from condor_lint.language import limits
from condor_lint.language.evaluation.expansion import Expander
from condor_lint.language.evaluation.macros import HOLE, Macro, sketch_of, substitute
from condor_lint.language.evaluation.table import Entry, Identity, Table
from condor_lint.language.limits import Budget, Failure
from condor_lint.language.records import UNKNOWN_PART, Assignment, Gap, LoadProblem, Use


@dataclass
class LoadState:
    table: Table
    identity: Identity
    assignments: list[Assignment] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    problems: list[LoadProblem] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    spoilt: list[tuple[str, str]] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    opened: set[str] = field(default_factory=set)  # the paths on the host at which documents of a carrier were read
    excluded: list[str] = field(default_factory=list)
    mentioned: list[frozenset[str]] = field(default_factory=list)
    differing: set[str] = field(default_factory=set)  # the subsystems and local names that would read otherwise
    budget: Budget = field(default_factory=Budget)
    read_as: str = ""  # the subsystem as which HTCondor itself read what was given

    def fork(self, identity: Identity) -> LoadState:
        return replace(
            self,
            table=self.table.copy(),
            identity=identity,
            assignments=list(self.assignments),
            uses=list(self.uses),
            problems=list(self.problems),
            gaps=list(self.gaps),
            spoilt=list(self.spoilt),
            mentioned=list(self.mentioned),
            differing=set(self.differing),
            budget=Budget(),
        )

    @cached_property
    def history(self) -> dict[str, tuple[Assignment, ...]]:
        """The assignments by name. Ask only when reading is over."""
        found: dict[str, list[Assignment]] = {}
        for assignment in self.assignments:
            found.setdefault(assignment.name, []).append(assignment)
        return {name: tuple(assignments) for name, assignments in found.items()}

    def expander(self) -> Expander:
        """An expander of the values so far. It caches them, so make a new one after an assignment."""
        return Expander(self.table, self.identity, self.budget, self.differing)

    def store(self, name: str, entry: Entry) -> None:
        if len(entry.raw) in (4, 5) and entry.raw.lower() in ("true", "false") and name not in self.table.entries:
            default = self.table.built_in.get(name.rpartition(".")[2])
            if default and default.raw.lower() == entry.raw.lower():
                entry = entry._replace(raw=default.raw)  # insert_macro keeps the default's spelling
        self.table.put(name, entry)
        if entry.assignment:
            self.assignments.append(entry.assignment)

    def spoil(self, name: str, why: str) -> None:
        """Make a knob unknown without assigning to it."""
        self.spoilt.append((name, why))
        earlier = self.table.entries.get(name)
        self.table.put(name, Entry(HOLE, earlier.assignment if earlier else None, why))

    def assign(self, assignment: Assignment, doubt: str = "", built_in: bool = False) -> None:
        """Resolve the references to the knob's own name, as expand_self_macro does, and store the result."""
        own = _OwnValue(self, assignment.name)
        failure = None
        try:
            raw = own.resolve(assignment)
        except Failure as error:
            raw, failure = HOLE, Failure(error.fault, error.why, error.culprits or (assignment,))
        if own.used or doubt:
            assignment = replace(assignment, raw=sketch_of(raw), extends=own.used, doubt=doubt)
        why = failure.why if failure else own.why
        if doubt:
            earlier = self.table.exact(assignment.name) or Entry("")
            why = f"{assignment.name} may or may not be assigned: {doubt}"
            if raw != earlier.raw:
                # What is appended is in doubt; what was there before stays either way.
                kept = earlier.raw.removesuffix(" " + HOLE)
                raw = f"{kept} {HOLE}" if own.used and kept and raw.startswith(kept) else HOLE
        self.store(assignment.name, Entry(raw, None if built_in else assignment, why, failure))


class _OwnValue:
    """Replaces `$(NAME)` in an assignment to NAME, or to this daemon's PREFIX.NAME, by the value so far."""

    def __init__(self, reading: LoadState, name: str) -> None:
        self._reading, self._name = reading, name
        self._prefix, _, self._plain = name.partition(".")
        self._find: Callable[[str], Entry | None] = reading.expander().find
        self.used = False
        self.why = ""

    def resolve(self, assignment: Assignment) -> str:
        text = assignment.written
        if hole := assignment.origin.hole:
            text, self.why = text.replace(UNKNOWN_PART, HOLE), hole
        if assignment.operator.startswith("+") and (earlier := self._earlier(self._name)):
            sign = assignment.operator[1:-1]
            text = earlier + (f" {sign} " if len(sign) == 2 else sign or " ") + text
            self._reading.budget.spend(len(text))
            if len(text) > limits.VALUE_CHARACTERS:
                raise limits.too_long()
        return substitute(text, self._replace, self._reading.table.dialect, self._reading.budget)

    def _earlier(self, name: str) -> str:
        self.used = True
        entry = self._find(name)
        if entry and entry.failure:
            raise entry.failure.with_traceback(None)
        self.why = self.why or (entry.why if entry else "")
        return entry.raw if entry else ""

    def _replace(self, macro: Macro) -> str | None:
        if macro.function and not macro.function.startswith("F"):
            return None
        name, _, fallback = macro.body.partition(":")
        name = name.upper()
        if name and name == self._plain:
            self._reading.differing.add(self._prefix)
            if self._prefix not in self._reading.identity.prefixes:
                return None
        elif name != self._name:
            return None
        if not macro.function:
            return self._earlier(name) or fallback
        self.used = True
        expansion = self._reading.expander().text(f"${macro.function}({macro.body})")
        self.why = self.why or expansion.why
        return expansion.text
