"""An expression after expansion, which still knows the line that each part of it came from."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from condor_lint.catalog import Version
from condor_lint.checks.edits import source_of
from condor_lint.checks.lines import by_site
from condor_lint.checks.problems import at, at_line, same_occurrence
from condor_lint.checks.shared.places import abridged
from condor_lint.findings import Location
from condor_lint.language import classad
from condor_lint.language.classad.dialect import dialect_of
from condor_lint.language.classad.lexer import tokenize
from condor_lint.language.records import BUILT_IN, UNKNOWN_PART, Assignment, Origin, Value
from condor_lint.pool import Daemon

TRANSFORM_PREFIXES = ("JOB_TRANSFORM_", "JOB_ROUTER_ROUTE_", "JOB_ROUTER_TRANSFORM_")  # of the knobs that hold steps
_MOST_EXTENSIONS = 200
_NEW_STRINGS = re.compile(r'"(?:\\.|[^"\\])*"(?:\s*"(?:\\.|[^"\\])*")*', re.DOTALL)
_TOKEN = re.compile(r"\w+|[&|=!<>]+|\S")
_MACRO = re.compile(r"(?<!\$)\$\w*\([^()]*\)")


class Holder(Enum):
    KNOB = "knob"
    ATTRIBUTE = "attribute"  # a member of STARTD_ATTRS or a similar list
    STEP = "step"  # a statement of a native transform or route
    AD = "ad"  # a transform or route in brackets


class Part(NamedTuple):
    """The text that one assignment contributed, with that of the macros inside it."""

    name: str
    start: int
    end: int
    assignment: Assignment | None  # None if built in or undefined


@dataclass(frozen=True, eq=False)
class Expression:
    name: str  # the knob, upper case and without a prefix
    holder: Holder
    daemon: Daemon
    value: Value  # of the knob
    text: str  # UNKNOWN_PART stands for what cannot be known
    parts: tuple[Part, ...]  # the first is the whole; each comes before those inside it
    listing: Assignment | None = None  # the list that makes it an attribute
    step: str = ""  # such as "SET Foo"
    step_line: int | None = None
    new_syntax: bool = False  # read as a new ClassAd, in which strings have escapes and adjacent ones join

    @property
    def version(self) -> Version:
        return self.daemon.host.version

    @cached_property
    def readable(self) -> str:
        """The text as `classad.parse` must be given it. Offsets are those of `text`."""
        if not self.new_syntax:
            return self.text
        return _NEW_STRINGS.sub(lambda string: '"' + re.sub(r'["\\]', "_", string[0][1:-1]) + '"', self.text)

    @cached_property
    def tree(self) -> classad.Node | None:
        """None if it does not parse."""
        try:
            return classad.parse(self.readable, self.version)
        except classad.Undecidable:
            return None
        except classad.ParseError as error:
            start = self.readable[: error.offset]
        # ClassAdParser::ParseExpression, unless told otherwise, is content with an expression at the start of the text.
        if self.new_syntax and self.holder is not Holder.AD and not start.rstrip().endswith(UNKNOWN_PART):
            with suppress(classad.ParseError, classad.Undecidable):
                return classad.parse(start, self.version)
        return None

    @property
    def ignored_tail(self) -> str:
        """The text after the place where HTCondor stops reading."""
        tail = self.text[self.tree.end :] if self.tree else ""
        return tail[tokenize(tail, dialect_of(self.version))[0].start :].rstrip()

    @cached_property
    def nodes(self) -> tuple[classad.Node, ...]:
        return tuple(classad.walk(self.tree)) if self.tree else ()

    def source(self, node: classad.Node) -> str:
        return " ".join(self.text[node.start : node.end].split())

    def quote(self, node: classad.Node) -> str:
        """A node's text, short enough for a message."""
        return abridged(self.source(node))

    def part_at(self, offset: int) -> Part:
        """The innermost part that holds an offset."""
        return next((part for part in reversed(self.parts) if part.start <= offset < part.end), self.parts[0])

    def author(self, offset: int) -> Assignment | None:
        """The site's line that wrote the text at an offset; None where HTCondor's defaults or templates did."""
        assignment = self.part_at(offset).assignment
        return assignment if by_site(assignment) else None

    def places(self, offset: int, label: str = "") -> tuple[Location, ...]:
        """The line that wrote the text at an offset, then the knob in which it ends up, which gets the label."""
        inner, outer = self.part_at(offset).assignment, self.value.assignment
        if outer is None:
            default = replace(at(BUILT_IN, label), statement=f"{self.name} = {self.value.raw}", knob=self.name)
            return (at(inner), default) if inner else (default,)
        if inner and inner != outer:
            return self._place(inner, offset), at(outer, label)
        return (self._place(outer, offset, label),)

    def _place(self, assignment: Assignment, offset: int, label: str = "") -> Location:
        whole = at(assignment, label)
        line = self.step_line
        if line is None and assignment.operator == "@=":
            text = self.text[self.text.rfind("\n", 0, offset) + 1 :].partition("\n")[0].strip()
            matching = [number for number, written in block_lines(self.daemon, assignment) if written == text]
            line = matching[0] if len(matching) == 1 else None
        host = self.daemon.host
        if line is not None and (source := source_of(host, assignment.origin)):
            whole = replace(at_line(host, Origin.of(source.document, line, line), label), knob=whole.knob)
        return replace(whole, fault=self._fault(offset, whole.statement, line is None))

    def _fault(self, offset: int, statement: str, is_assignment: bool) -> tuple[int, int] | None:
        """Where a statement has the token at an offset. What its macros put in is blanked out on both sides."""
        part, own = self.part_at(offset), list(self.text)
        for inner in self.parts[self.parts.index(part) + 1 :]:
            own[inner.start : inner.end] = " " * len(own[inner.start : inner.end])
        start, end = max(part.start, 0), part.end
        if not is_assignment:  # one line of a block
            start = self.text.rfind("\n", 0, offset) + 1
            end = start + len(self.text[start:].partition("\n")[0])
        text = "".join(own[start:end]).rstrip()
        token = _TOKEN.search(text, min(offset - start, len(text) - 1)) if offset >= start else None
        written = _MACRO.sub(lambda macro: " " * len(macro[0]), statement)
        if is_assignment:
            name, sign, value = written.partition("=")
            written = " " * len(name + sign) + value
        return same_occurrence(text, token.span(), written) if token else None


def block_lines(daemon: Daemon, assignment: Assignment) -> list[tuple[int, str]]:
    """The lines of an `@=` block as they are written, stripped, with their numbers in the document."""
    origin = assignment.origin
    source = source_of(daemon.host, origin) if assignment.operator == "@=" and not origin.use_template else None
    if source is None:
        return []
    return [(number, line.strip()) for number, line in enumerate(source.text.split("\n"), source.line)][1:]


def parts_of(value: Value, daemon: Daemon) -> tuple[Part, ...]:
    whole = Part(value.name, 0, len(value.sketch), value.assignment)
    macros = [Part(each.name, *each.span, each.target) for each in value.references if each.span]
    found = [each for part in (whole, *macros) for each in (part, *_inherited(part, value.sketch, daemon))]
    return tuple(sorted(found, key=lambda part: (part.start, -part.end)))


def _inherited(part: Part, text: str, daemon: Daemon) -> Iterator[Part]:
    """In `X = $(X) && more` the earlier value is put in while the file is read, which leaves no reference."""
    configuration = daemon.configuration
    for _ in range(_MOST_EXTENSIONS):
        assignment = part.assignment
        if assignment is None or "$" not in assignment.written:
            return
        around = re.split(rf"(?i)\$\({re.escape(assignment.name)}(?::[^()]*)?\)", assignment.written)
        if len(around) != 2:
            return
        before, after = (configuration.expand(side).sketch.strip() for side in around)
        own = text[part.start : part.end]
        start, end = len(own) - len(own.lstrip()) + len(before), len(own.rstrip()) - len(after)
        history = configuration.assignments_to(assignment.name)
        if not (own.lstrip().startswith(before) and own.rstrip().endswith(after) and assignment in history):
            return
        turn = history.index(assignment)
        earlier = history[turn - 1] if turn else None
        between = own[start:end]
        start += part.start + len(between) - len(between.lstrip())
        part = Part(assignment.name, start, start + len(between.strip()), earlier)
        yield part
