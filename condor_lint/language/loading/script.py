"""A file's or a template's statements, each with its origin. They are cached, so hosts share them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from condor_lint.language.dialect import Dialect
from condor_lint.language.document import Document
from condor_lint.language.evaluation.table import Entry
from condor_lint.language.loading.templates import with_arguments
from condor_lint.language.parsing.statements import Kind, Statement
from condor_lint.language.parsing.syntax import Content, ParsedFile, parse_content
from condor_lint.language.records import Assignment, Origin


class Instruction(NamedTuple):
    statement: Statement
    origin: Origin
    ready: Entry | None  # the entry of an assignment that is the same whatever was read before it


class Script(NamedTuple):
    instructions: tuple[Instruction, ...]
    mentioned: frozenset[str]
    source: Origin | Document


def assignment_of(statement: Statement, spelling: str, origin: Origin) -> Assignment:
    value = statement.value
    return Assignment(spelling.upper(), spelling, value, value, origin, statement.operator, statement.dropped)


def instructions(statements: Iterable[Statement], source: Origin | Document) -> tuple[Instruction, ...]:
    """The statements of a template all stand where its `use` stands."""
    return tuple(
        Instruction(statement, origin, _ready(statement, origin))
        for statement in statements
        if statement.flaw or statement.kind not in (Kind.COMMENT, Kind.SECTION, Kind.WARNING)
        for origin in [_origin(statement, source)]
    )


def _origin(statement: Statement, source: Origin | Document) -> Origin:
    if isinstance(source, Document):
        return Origin.of(source, statement.line, statement.last_line)
    if source.line is not None or source.use_template:
        return source
    return Origin(source.file, statement.line, statement.last_line, None, source.label)


def _ready(statement: Statement, origin: Origin) -> Entry | None:
    if statement.kind is not Kind.ASSIGNMENT or statement.flaw or statement.doubt or origin.excerpt:
        return None
    name, value = statement.name.upper(), statement.value
    if "$" in name or statement.operator.startswith("+"):
        return None
    if "$" in value and f"{name.rpartition('.')[2]})" in value.upper().replace(":", ")"):
        return None  # it may refer to itself
    return Entry(value, assignment_of(statement, statement.name, origin))


@lru_cache(maxsize=32_768)
def file_script(file: ParsedFile) -> Script:
    return _script(file.content, file.document)


@lru_cache(maxsize=1024)
def text_script(text: str, source: Origin, dialect: Dialect) -> Script:
    return _script(parse_content(f"{text}\n".encode("utf-8", "surrogateescape"), dialect), source)


@lru_cache(maxsize=4096)
def template_script(body: str, arguments: str, title: str, use: Origin, dialect: Dialect) -> Script:
    return text_script(
        with_arguments(body, arguments, dialect), replace(use, use_template=use.use_template or title), dialect
    )


def _script(content: Content, source: Origin | Document) -> Script:
    return Script(instructions(content.statements, source), content.mentioned, source)
