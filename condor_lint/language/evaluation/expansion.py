"""Expanding text against a table, with a record of what it referred to."""

from __future__ import annotations

from typing import NamedTuple

from condor_lint.language import limits
from condor_lint.language.evaluation import functions
from condor_lint.language.evaluation.macros import HOLE, Macro, substitute
from condor_lint.language.evaluation.table import Entry, Identity, Table
from condor_lint.language.limits import Budget, Failure
from condor_lint.language.records import Assignment, Fault, Reference, State

_WORTH_REMEMBERING = 32
_REPEATED_REFERENCES = 500  # beyond this many, the references inside a knob are listed at its first use only


class Link(NamedTuple):
    """A direct reference."""

    name: str
    entry: Entry | None
    expansion: Expansion
    has_fallback: bool
    span: tuple[int, int] | None


class Expansion(NamedTuple):
    text: str  # with holes, and with $(DOLLAR) still in place
    why: str = ""
    links: tuple[Link, ...] = ()
    depth: int = 0

    @property
    def unknown(self) -> bool:
        return "\0" in self.text


_NOTHING = Expansion("")


class _TooDeep(Failure):
    """Unlike other failures, it depends on where the look-up began, so it is not remembered."""

    def __init__(self) -> None:
        why = f"its references are nested more than {limits.REFERENCE_DEPTH} deep, condor-lint's limit"
        super().__init__(Fault.LIMIT, why)


class Expander:
    """Remembers each knob's expansion, so it serves only while its table does not change."""

    def __init__(self, table: Table, identity: Identity, budget: Budget, differing: set[str] | None = None) -> None:
        self.table, self.identity, self.budget = table, identity, budget
        self._differing = differing  # collects the daemons that would have found something else
        self._known: dict[str, Expansion | Failure] = {}
        self._open: dict[str, Entry] = {}

    def find(self, name: str) -> Entry | None:
        if self._differing is not None:
            self._differing |= self.table.daemons_that_differ(name)
        return self.table.find(name, self.identity)

    def knob(self, name: str, entry: Entry) -> Expansion:
        if entry.failure:
            raise entry.failure.with_traceback(None)
        if "$" not in entry.raw:
            return Expansion(entry.raw, entry.why)
        result = self._known.get(name)
        if result is None:
            result = self._known[name] = self._first_expansion(name, entry)
        if isinstance(result, Failure):
            raise result.with_traceback(None)
        if len(self._open) + result.depth > limits.REFERENCE_DEPTH:
            raise _TooDeep
        return result

    def _first_expansion(self, name: str, entry: Entry) -> Expansion | Failure:
        if name in self._open:
            cycle = list(self._open)[list(self._open).index(name) :]
            culprits = tuple(found for member in cycle if (found := self._open[member].assignment))
            raise Failure(Fault.CYCLE, f"the references {' -> '.join([*cycle, name])} form a cycle", culprits)
        if len(self._open) >= limits.REFERENCE_DEPTH:
            raise _TooDeep
        self._open[name] = entry
        try:
            return self.text(entry.raw, entry.why)
        except _TooDeep:
            raise
        except Failure as failure:
            if failure.culprits or entry.assignment is None:
                return failure
            return Failure(failure.fault, failure.why, (entry.assignment,))
        finally:
            del self._open[name]

    def lighten(self) -> None:
        """Forget what is cheap to expand again: a large pool cannot afford to keep it for each of its daemons."""
        if len(self._known) < _WORTH_REMEMBERING and all(
            isinstance(known, Expansion) and len(known.text) < 1000 for known in self._known.values()
        ):
            self._known.clear()

    def text(self, text: str, why: str = "") -> Expansion:
        frame = _Frame(self, why)
        text = substitute(text, frame.replace, self.table.dialect, self.budget)
        depth = 1 + max((link.expansion.depth for link in frame.links), default=0)
        return Expansion(text, frame.why, tuple(frame.links), depth)

    def finish(self, expansion: Expansion) -> str:
        """$(DOLLAR) is replaced last, so that it starts no macro."""
        if "$(" not in expansion.text:
            return expansion.text
        pieces = expansion.text.split("$(")
        result = [pieces[0]]
        for piece in pieces[1:]:
            escaped = (len(result[-1]) - len(result[-1].rstrip("$"))) % 2  # as in $$(DOLLAR)
            result.append("$" + piece[7:] if piece[:7].upper() == "DOLLAR)" and not escaped else "$(" + piece)
        return "".join(result)


class _Frame:
    """The expansion of one text."""

    def __init__(self, expander: Expander, why: str) -> None:
        self.expander, self.why = expander, why
        self.links: list[Link] = []
        self._placed: list[int] = []  # the links that still have a span, in order

    def replace(self, macro: Macro) -> str | None:
        if not macro.function and macro.body.upper() == "DOLLAR":
            return None
        while self._placed and (span := self.links[self._placed[-1]].span) and span[1] > macro.offset:
            index = self._placed.pop()  # its result has become part of this macro
            self.links[index] = self.links[index]._replace(span=None)
        if macro.function:
            return self._call(macro)
        name, colon, fallback = macro.body.partition(":")
        if "\0" in name:
            return HOLE
        name = name.upper()
        entry = self.expander.find(name)
        expansion = self.expander.knob(name, entry) if entry else _NOTHING
        if expansion.unknown:
            self.why = self.why or expansion.why
        result = expansion.text if entry and entry.raw else fallback
        self._placed.append(len(self.links))
        self.links.append(Link(name, entry, expansion, bool(colon), (macro.offset, macro.offset + len(result))))
        return result

    def _call(self, macro: Macro) -> str:
        if "\0" in macro.body:
            return HOLE
        table = self.expander.table
        try:
            result = functions.call(
                functions.Call(macro.function, macro.body, self._argument, self._raw, table.version, table.facts)
            )
        except functions.Undecided as undecided:
            self.why = self.why or str(undecided)
            return HOLE
        return result.partition("\0")[0]

    def _raw(self, text: str) -> str:
        entry = self.expander.find(text.upper())
        return entry.raw if entry else text

    def _argument(self, text: str) -> str | None:
        name = text.upper()
        entry = self.expander.find(name)
        if entry is None:
            return None
        expansion = self.expander.knob(name, entry)
        self.links.append(Link(name, entry, expansion, False, None))
        if expansion.unknown:
            raise functions.Undecided(expansion.why)
        self.expander.budget.spend(len(expansion.text) * limits.WORK_PER_MACRO)  # it may be parsed
        return self.expander.finish(expansion)


def state_of(entry: Entry | None, text: str) -> State:
    if "\0" in text:
        return State.UNKNOWN
    if not text:
        return State.UNDEFINED
    return State.DEFAULT if entry and entry.assignment is None else State.SET


def references(
    expansion: Expansion, within: Assignment | None, with_spans: bool, budget: Budget
) -> tuple[Reference, ...]:
    """The direct and indirect references, each before those inside it."""
    found: list[Reference] = []
    listed: set[str] = set()

    def visit(links: tuple[Link, ...], holder: Assignment | None, offset: int | None) -> None:
        budget.spend(len(links) * limits.WORK_PER_MACRO)
        for name, entry, inner, has_fallback, span in links:
            span = None if span is None or offset is None else (offset + span[0], offset + span[1])
            target = entry.assignment if entry else None
            found.append(Reference(name, state_of(entry, inner.text), target, holder, has_fallback, span))
            if inner.links and (name not in listed or len(found) < _REPEATED_REFERENCES):
                listed.add(name)
                visit(inner.links, target, span[0] if span else None)

    visit(expansion.links, within, 0 if with_spans else None)
    return tuple(found)
