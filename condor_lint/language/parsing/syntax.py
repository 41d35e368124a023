"""A file as a sequence of statements, with recovery after errors."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from condor_lint.catalog import DEFAULT_VERSION, Version
from condor_lint.language.dialect import Dialect, dialect_of
from condor_lint.language.document import Document
from condor_lint.language.evaluation.macros import SPACE, mentions
from condor_lint.language.parsing.lines import Flaw, Line, decode, logical_lines
from condor_lint.language.parsing.statements import CONDITIONAL, Kind, Statement, is_conditional, read_statement
from condor_lint.language.parsing.unrendered import template_language
from condor_lint.language.records import LoadFailure, LoadProblem, Origin
from condor_lint.wording import quoted

__all__ = ["Kind", "ParsedFile", "Statement", "parse", "parse_document", "syntax_problems", "template_language"]

_MAX_IF_DEPTH = 63  # ConfigIfStack keeps a bit for each level
_DEFINED = re.compile(r"!?\s*defined\s+([A-Za-z0-9_./]+)\s*", re.IGNORECASE)
_MARKER = re.compile(r"(<{7}|\|{7}|={7}|>{7})(?: |\Z)")
_PLAIN_ASSIGNMENT = re.compile(r"[A-Za-z0-9_./]+\s*@?=|use\s")
_IN_CONFLICT = "it stands in an unresolved merge conflict"


@dataclass(frozen=True, eq=False)
class Content:
    """What copies of a file have in common."""

    lines: tuple[str, ...]
    statements: tuple[Statement, ...]

    @cached_property
    def mentioned(self) -> frozenset[str]:
        names: set[str] = set()
        for statement in self.statements:
            if statement.kind is Kind.COMMENT:
                continue
            if "$" in statement.value or "$" in statement.name:
                names |= mentions(statement.name) | mentions(statement.value)
            if statement.kind in (Kind.IF, Kind.ELIF) and (defined := _DEFINED.fullmatch(statement.value)):
                names.add(defined[1].upper())
        return frozenset(names)


@dataclass(frozen=True, eq=False)
class ParsedFile:
    document: Document
    content: Content
    template_language: str | None  # "Jinja" or "ERB" if the file is an unrendered template

    @property
    def path(self) -> str:
        return self.document.file

    @property
    def lines(self) -> tuple[str, ...]:
        """The physical lines, without their line feeds. Line N is at index N - 1."""
        return self.content.lines

    @property
    def statements(self) -> tuple[Statement, ...]:
        """Those of every branch, and the comments."""
        return self.content.statements

    def physical(self, statement: Statement) -> tuple[str, ...]:
        return self.lines[statement.line - 1 : statement.last_line]

    def origin(self, statement: Statement) -> Origin:
        return Origin.of(self.document, statement.line, statement.last_line)

    @cached_property
    def shows_its_conditionals(self) -> bool:
        """If not, a hole or an undecided branch may hold the `if` or `endif` that seems to be missing."""
        for statement in self.statements if self.document.slices else ():
            lines = self.document.lines(statement.line, statement.last_line)
            if (statement.kind in CONDITIONAL and lines.doubt) or (statement.kind is Kind.INVALID and lines.hole):
                return False
        return True

    def problems(self) -> tuple[LoadProblem, ...]:
        """Those that the text alone shows, in every branch, taken or not. An unrendered template has none."""
        if self.template_language:
            return ()
        nesting = Nesting()
        flaws = [(statement, flaw) for statement in self.statements if (flaw := nesting.follow(statement))]
        flaws = [*flaws, *nesting.unclosed()] if self.shows_its_conditionals else []
        flaws += [(each, each.flaw) for each in self.statements if each.flaw and not self.origin(each).hole]
        flaws.sort(key=lambda pair: pair[0].line)
        return tuple(problem_at(self.origin(statement), flaw) for statement, flaw in flaws)


def parse(path: str, data: bytes, version: Version = DEFAULT_VERSION) -> ParsedFile:
    return parse_document(Document.plain(path, data), dialect_of(version))


@lru_cache(maxsize=32_768)
def parse_document(document: Document, dialect: Dialect) -> ParsedFile:
    markup = None if document.slices else template_language(document.file, document.text)
    return ParsedFile(document, parse_content(document.text, dialect), markup)


@lru_cache(maxsize=16_384)
def parse_content(data: bytes, dialect: Dialect) -> Content:
    text, flaw = decode(data)
    physical = text.split("\n")
    lines = list(logical_lines(physical, dialect.comments_end_at_line_end))
    statements = _join_strays(_fold_conflicts(_read_lines(lines, dialect)), physical)
    encoding = (Statement(Kind.INVALID, 1, 1, flaw=flaw),) if flaw else ()
    return Content(tuple(physical if physical[-1] else physical[:-1]), (*encoding, *statements))


def syntax_problems(path: str, data: bytes, version: Version = DEFAULT_VERSION) -> tuple[LoadProblem, ...]:
    return parse(path, data, version).problems()


def problem_at(origin: Origin, flaw: Flaw) -> LoadProblem:
    return LoadProblem(flaw.kind, flaw.message, origin, flaw.subject, flaw.fatal)


class Nesting:
    """Pairs each elif, else and endif of a file with its if."""

    def __init__(self) -> None:
        self._open: list[tuple[Statement, Statement | None]] = []  # each if, and its else

    def follow(self, statement: Statement) -> Flaw | None:
        kind = statement.kind
        if kind is Kind.IF:
            self._open.append((statement, None))
            if len(self._open) == _MAX_IF_DEPTH + 1:
                return Flaw(LoadFailure.CONDITION, f"conditionals are nested more than {_MAX_IF_DEPTH} deep")
        elif kind in (Kind.ELIF, Kind.ELSE, Kind.ENDIF):
            if not self._open:
                if kind is not Kind.ENDIF:
                    self._open.append((statement, None))  # so that its endif is not a second problem
                return Flaw(LoadFailure.CONDITION, f"`{kind.value}` has no matching `if` in this file")
            opening, otherwise = self._open[-1]
            if kind is Kind.ENDIF:
                self._open.pop()
            elif otherwise:
                return Flaw(LoadFailure.CONDITION, f"`{kind.value}` follows the `else` on line {otherwise.line}")
            elif kind is Kind.ELSE:
                self._open[-1] = (opening, statement)
        return None

    def unclosed(self) -> list[tuple[Statement, Flaw]]:
        flaw = Flaw(LoadFailure.CONDITION, "this `if` has no `endif` before the end of the file")
        return [(opening, flaw) for opening, _ in self._open if opening.kind is Kind.IF]


def _read_lines(lines: Sequence[Line], dialect: Dialect) -> Iterator[Statement]:
    closers: dict[str, list[int]] = {}
    for index, line in enumerate(lines):
        if line.text.startswith("@"):
            closers.setdefault(line.text[1:], []).append(index)
    strict = False
    depth = index = 0
    while index < len(lines):
        line = lines[index]
        if line.text.startswith(":") and dialect.conditionals and (depth or line.text[1:4].rstrip(SPACE) == "if"):
            line = line._replace(text=line.text[1:])  # a leading colon once hid conditionals from older releases
        statement = read_statement(line, dialect, strict)
        if statement.kind is Kind.COMMENT:
            strict = strict or (dialect.use_and_include and line.text.lower() == "#opt:strict")
        elif statement.operator == "@=":
            candidates = closers.get(statement.value, [])
            after = bisect_right(candidates, index)
            closed = after < len(candidates)
            end = candidates[after] if closed else _likely_end(lines, index)
            statement = _block(statement, lines[index + 1 : end + 1], closed, dialect)
            index = end
        depth = max(0, depth + (statement.kind is Kind.IF) - (statement.kind is Kind.ENDIF))
        yield statement
        index += 1


def _likely_end(lines: Sequence[Line], opening: int) -> int:
    """Where an unclosed block was meant to end: at a misspelt tag, else before the first statement after a gap."""
    gap = None
    for index in range(opening + 1, len(lines)):
        text = lines[index].text
        if text.lstrip(SPACE).startswith("@"):
            return index
        if "@=" in text:
            return index - 1 if gap is None else gap
        if gap is None and lines[index].first > lines[index - 1].last + 1 and _PLAIN_ASSIGNMENT.match(text):
            gap = index - 1
    return len(lines) - 1 if gap is None else gap


def _block(opening: Statement, rest: Sequence[Line], closed: bool, dialect: Dialect) -> Statement:
    body = [line.text for line in (rest[:-1] if closed else rest) if line.text.strip(SPACE) and line.text[0] != "#"]
    block = opening._replace(value="\n".join(body), last_line=rest[-1].last if rest else opening.last_line)
    if any(map(is_conditional, body)):
        block = block._replace(hidden=tuple(read_statement(line, dialect) for line in rest))
    if closed:
        return block
    message = f"no line that is exactly {quoted('@' + opening.value)} closes the value of {quoted(opening.name)}"
    return block._replace(flaw=Flaw(LoadFailure.SYNTAX, message, opening.name), doubt="its @= value is never closed")


def _fold_conflicts(statements: Iterator[Statement]) -> Iterator[Statement]:
    """One problem for a merge conflict. Only its first side keeps its conditionals, so that they stay paired."""
    side = ""
    for statement in statements:
        marker = _MARKER.match(statement.value) if statement.kind is Kind.INVALID else None
        if marker and (side or marker[1][0] in "<>"):
            if not side:
                flaw = Flaw(LoadFailure.MERGE_MARKER, f"{quoted(statement.value)} marks an unresolved merge conflict")
                yield statement._replace(flaw=flaw)
            side = "" if marker[1][0] == ">" else marker[1][0]
        elif not side:
            yield statement
        elif statement.kind in (Kind.ASSIGNMENT, Kind.USE):
            yield statement._replace(doubt=_IN_CONFLICT)
        elif side == "<" and statement.kind is not Kind.INVALID:
            yield statement


def _join_strays(statements: Iterator[Statement], physical: Sequence[str]) -> list[Statement]:
    """Invalid lines that were meant to continue an assignment are one problem, and leave its value unknown."""
    result: list[Statement] = []
    owner: Statement | None = None
    for statement in statements:
        stray = statement.flaw and statement.kind is Kind.INVALID and statement.flaw.kind is LoadFailure.SYNTAX
        if not (stray and owner and statement.line == result[-1].last_line + 1):
            owner = statement if statement.kind is Kind.ASSIGNMENT and statement.operator != "@=" else None
        elif cause := _lost_continuation(owner, statement, physical):
            if result[-1] is not owner:
                result[-1] = result[-1]._replace(last_line=statement.last_line)
                continue
            message = f"{quoted(statement.value)} is not a statement; it seems to continue {owner.name}, but {cause}"
            statement = statement._replace(flaw=Flaw(LoadFailure.SYNTAX, message), spoils=owner.name.upper())
        else:
            owner = None
        result.append(statement)
    return result


def _lost_continuation(owner: Statement, stray: Statement, physical: Sequence[str]) -> str | None:
    above, line = physical[owner.last_line - 1], physical[stray.line - 1]
    if above.lstrip(SPACE).startswith("#"):
        return f"the comment on line {owner.last_line} ends the continuation"
    if re.search(r"\\\s*(#|[^\x00-\x7f]\s*$)", above):
        return f"something follows the backslash on line {owner.last_line}"
    unfinished = owner.value.endswith(("&&", "||", ",", "(")) or stray.value.startswith(("&&", "||", ")", ","))
    if unfinished or _indentation(line) > _indentation(physical[owner.line - 1]):
        return f"line {owner.last_line} does not end in a backslash"
    return None


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip(SPACE))
