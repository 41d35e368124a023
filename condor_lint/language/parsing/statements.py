"""What one logical line says. Mirrors the body of Parse_macros."""

from __future__ import annotations

import re
from enum import Enum
from typing import NamedTuple

from condor_lint.language.dialect import APPEND, BLOCKS, CONDITIONALS, Dialect
from condor_lint.language.evaluation.macros import NAME, SPACE
from condor_lint.language.parsing.lines import Flaw, Line, as_meant, look_alike
from condor_lint.language.records import LoadFailure
from condor_lint.wording import quoted


class Kind(Enum):
    ASSIGNMENT = "assignment"
    USE = "use"
    INCLUDE = "include"
    ERROR = "error"
    WARNING = "warning"
    IF = "if"
    ELIF = "elif"
    ELSE = "else"
    ENDIF = "endif"
    COMMENT = "comment"
    SECTION = "section"  # `[name]`, which HTCondor passes over
    INVALID = "invalid"


CONDITIONAL = (Kind.IF, Kind.ELIF, Kind.ELSE, Kind.ENDIF)


class Statement(NamedTuple):
    """It holds no path, so that copies of a file share their statements."""

    kind: Kind
    line: int
    last_line: int
    name: str = ""  # the knob as spelt, the category of a `use`, the options of an `include`
    value: str = ""  # what follows the operator; a condition; a comment; the text ignored after `else` or `endif`
    operator: str = ""  # "=", ":", "@=", "+=", or "+,=" and the like
    dropped: str = ""  # text between a knob and its operator
    flaw: Flaw | None = None  # why HTCondor refuses it; unless the kind is INVALID, the rest is what was meant
    doubt: str = ""  # why what it assigns cannot be relied on
    spoils: str = ""  # the upper-case knob that an INVALID statement was meant to set
    hidden: tuple[Statement, ...] = ()  # an `@=` body as a branch that is not taken sees it, if it has conditionals


_CONDITIONAL = re.compile(r"(if|elif|else|endif)(?:\s+|\Z)", re.ASCII | re.IGNORECASE)
_FIRST_WORD = re.compile(r"[^\s=:]*", re.ASCII)
_OPERATOR = re.compile(r"([^=:@]*)(=|:|@=)")
_OPERATOR_OR_APPEND = re.compile(r"([^=:@+]*)(=|:|@=|\+([,;|&*])?\3?=)")
_OLD_OPERATOR = re.compile(r"([^=:]*)(=|:)")
_INCLUDE_OPTIONS = re.compile(r"(ifexists?(?:[ \t]+|\Z))?((?:output|command)(?:[ \t].*)?)?", re.DOTALL)


def is_conditional(text: str) -> bool:
    return _CONDITIONAL.match(text.removeprefix(":")) is not None


def read_statement(line: Line, dialect: Dialect, strict: bool = False) -> Statement:
    """The statement on a line. If invisible characters break it, it is read without them and given a flaw."""
    statement = _read(line, dialect, strict)
    if statement.kind is Kind.INVALID:
        suspect = line.text
    elif statement.kind in (Kind.IF, Kind.ELIF, Kind.USE):
        suspect = line.text.partition("(")[0]
    else:
        return statement
    if character := look_alike(suspect):
        flaw = Flaw(LoadFailure.ENCODING, f"the line holds {character}, which HTCondor takes for part of a word")
    elif line.text[0] in SPACE:
        message = "the last line is indented and has no final newline, so HTCondor does not strip the indentation"
        flaw = Flaw(LoadFailure.SYNTAX, message)
    else:
        return statement
    meant = _read(line._replace(text=as_meant(line.text) or "#"), dialect, strict)
    return statement if meant.kind is Kind.INVALID else meant._replace(flaw=flaw)


def _read(line: Line, dialect: Dialect, strict: bool) -> Statement:
    text, first, last = line
    if text.startswith("#") or not text.strip(SPACE):
        return Statement(Kind.COMMENT, first, last, value=text)
    if dialect.conditionals and (keyword := _CONDITIONAL.match(text)):
        return Statement(Kind(keyword[1].lower()), first, last, value=text[keyword.end() :])
    word = _FIRST_WORD.match(text)
    assert word
    name = word[0]
    if name == text and text.startswith("["):
        return Statement(Kind.SECTION, first, last, value=text)
    pattern = _OPERATOR_OR_APPEND if dialect.append else _OPERATOR if dialect.blocks else _OLD_OPERATOR
    found = pattern.match(text, word.end())
    if found is None:
        return _invalid(line, _why_no_operator(text, name, dialect))
    between, operator, value = found[1].strip(SPACE), found[2], text[found.end() :].lstrip(SPACE)
    if operator == ":":
        directive = name.removeprefix("@").lower()
        if dialect.use_and_include and directive == "use":
            return Statement(Kind.USE, first, last, between, value, operator)
        if dialect.use_and_include and directive == "include":
            return _include(line, between, value, dialect)
        if dialect.error_and_warning and directive in ("error", "warning"):
            return Statement(Kind(directive), first, last, between, value, operator)
    if "$" not in name and not NAME.fullmatch(name):
        return _invalid(line, why_illegal(name, operator))
    flaw = None
    if operator == ":" and strict:
        flaw = Flaw(LoadFailure.SYNTAX, f"after #opt:strict, {quoted(name)} must be assigned with =, not :", name)
    elif not dialect.blocks and between == "@":
        flaw = Flaw(LoadFailure.SYNTAX, f"@= needs HTCondor {BLOCKS} or later", name)
    return Statement(Kind.ASSIGNMENT, first, last, name, value, operator, between, flaw)


def _include(line: Line, options: str, target: str, dialect: Dialect) -> Statement:
    found = _INCLUDE_OPTIONS.fullmatch(options)
    if found is None or (found[1] and not dialect.include_ifexist):
        known = "ifexist, command and into, in lower case" if dialect.include_ifexist else "command"
        return _invalid(line, f"`include` does not take {quoted(options)}; this version knows {known}")
    if options.split()[-2:] in (["command", "into"], ["output", "into"]):
        return _invalid(line, "`include ... into` lacks the name of a file")
    return Statement(Kind.INCLUDE, line.first, line.last, options, target, ":")


def _invalid(line: Line, message: str) -> Statement:
    word = NAME.match(line.text)
    knob = word[0].upper() if word and word[0] != line.text and word[0][0].isalpha() else ""
    flaw = Flaw(LoadFailure.SYNTAX, message)
    return Statement(Kind.INVALID, line.first, line.last, value=line.text, flaw=flaw, spoils=knob)


def _why_no_operator(text: str, name: str, dialect: Dialect) -> str:
    keyword = name.lower()
    if not dialect.conditionals and is_conditional(text):
        return f"`{keyword}` needs HTCondor {CONDITIONALS} or later"
    if keyword in ("use", "include", "error", "warning"):
        return f"{quoted(text)} lacks the colon that `{keyword}` needs"
    if keyword in ("fi", "end", "elsif", "elseif", "ifdef", "ifndef", "then"):
        return f"`{keyword}` is no keyword; conditionals are written with if, elif, else and endif"
    if text.startswith(("//", ";", "/*", "--")):
        return f"{quoted(text)} is not a comment; comments start with #"
    if text.startswith("["):
        return f"the section heading {quoted(text)} may not hold a space"
    return f"{quoted(text)} is not a statement: no = follows the name"


def why_illegal(name: str, operator: str) -> str:
    if not name:
        return f"no name stands before the {operator}"
    if name.endswith("@") and operator == "=":
        return f"{quoted(name + '=')} needs a space before the @="
    if name.endswith("+") and operator == "=":
        return f"{quoted(name)} is not a legal name; += needs a space before it, and HTCondor {APPEND} or later"
    return f"{quoted(name)} is not a legal name: only letters, digits, _, . and / are allowed"
