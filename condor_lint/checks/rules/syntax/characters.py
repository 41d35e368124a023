"""Characters that become part of a value although they do not look it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from condor_lint.catalog import Kind
from condor_lint.checks.edits import move_comment, plain_characters, rewrite, rewrite_value
from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_line
from condor_lint.checks.shared.damage import in_force
from condor_lint.checks.shared.slips import (
    STRING_LITERAL,
    Slip,
    is_expanded_later,
    is_for_a_program,
    is_prose,
    slips_in,
)
from condor_lint.findings import Severity
from condor_lint.language.parsing.lines import look_alike
from condor_lint.language.records import State
from condor_lint.wording import quoted

_HASH = re.compile("#")
_QUOTED_OR_HASH = re.compile(rf"{STRING_LITERAL}|(?<!\w)'[^'\n]*'|\w://\S*|(#)")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_CURLY_DOUBLE = "“”„\udc93\udc94"  # the last two are the bytes of Windows-1252
_CURLY = re.compile(f"[{_CURLY_DOUBLE}]|(?<!\\w)[\u2018\udc91]")
_KEPT_OR_NOT_ASCII = re.compile(rf"(?m)^[ \t]*#.*|{STRING_LITERAL}|([^\x00-\x7f])")

# Lists, addresses and paths, which their readers split at commas and spaces or use as they stand.
_TAKEN_LITERALLY = re.compile(
    r"(?:DC_)?DAEMON_LIST|(?:CONDOR|COLLECTOR|NEGOTIATOR|CONDOR_VIEW)_HOST|CCB_ADDRESS|NETWORK_INTERFACE|FLOCK_TO"
    r"|(?:ALLOW|DENY)_(?:READ|WRITE|DAEMON|ADMINISTRATOR|NEGOTIATOR|CONFIG|ADVERTISE)\w*|SEC_\w+_METHODS"
    r"|LOG|SPOOL|EXECUTE|LOCK|(?:LOCAL|RELEASE|LOCAL_CONFIG)_DIR|SEC_PASSWORD_FILE|CERTIFICATE_MAPFILE"
    r"|USER_JOB_WRAPPER|(?:STARTD|SCHEDD|MASTER|SUBMIT)_ATTRS|\w+_CRON_(?:JOBLIST|\w+_EXECUTABLE)"
)
_WRAPPED = re.compile(r"""(["'])([^"']+)\1;?|(.*[^;\s])\s*;""")


def _comment(line: Line) -> Slip | None:
    assignment = line.assignment
    text = assignment.written
    starts = [found.start() for found in _QUOTED_OR_HASH.finditer(text) if found[1]]
    if not starts or is_expanded_later(line):
        return None
    start = next((index for index in starts if not text[index - 1 : index].strip()), starts[0])
    value, comment = text[:start], text[start:].partition("\n")[0]
    if value.rstrip().endswith("\\") and line.value.state is State.UNKNOWN:
        return None  # the next line is a syntax error, which names this cause
    set_off, spaced = not value[-1:].strip(), re.match(r"#+(\s|$)", comment)
    alone: Severity | None = None
    if set_off and assignment.operator != "@=":
        if is_for_a_program(line):
            alone = Severity.NOTE if re.match(r"# [A-Za-z]+ [A-Za-z]+", comment) else None
        elif is_prose(line):
            alone = Severity.WARNING if re.match(r"#+\s+[A-Za-z]", comment) else None
        elif spaced or (line.knob and value):
            alone = Severity.WARNING
    one_value = assignment.operator != "@=" and not is_for_a_program(line)
    return Slip(
        f"the comment {quoted(comment)} is part of the value of {assignment.spelling}",
        "move the comment to a line of its own",
        move_comment(line.host, assignment, comment, safe=False) if one_value else None,
        alone,
    )


@check_line("trailing-comment")
def trailing_comment(line: Line) -> Iterator[Problem]:
    return slips_in(line, _HASH, _comment)


def _straightened(text: str) -> str:
    def plain(found: re.Match[str]) -> str:
        return found[0] if not found[1] else '"' if found[1] in _CURLY_DOUBLE else plain_characters(found[1])

    return _KEPT_OR_NOT_ASCII.sub(plain, text)


def _look_alike(line: Line) -> Slip | None:
    assignment = line.assignment
    bare = _KEPT_OR_NOT_ASCII.sub(lambda found: found[0] if found[1] else "", assignment.written)
    bare = re.split(r"\s#", bare)[0]
    if _CURLY.search(bare):
        what, remedy = "curly quotes, which quote nothing", 'write straight quotes (")'
    elif character := look_alike(bare):
        what, remedy = f"{character}, which HTCondor takes for part of a word", "retype it as plain text"
    else:
        return None
    return Slip(
        f"the value of {assignment.spelling} holds {what}",
        remedy,
        None if assignment.origin.use_template else rewrite(line.host, assignment.origin, _straightened, safe=False),
        None if is_prose(line) else Severity.WARNING,
    )


@check_line("look-alike-character")
def look_alike_character(line: Line) -> Iterator[Problem]:
    return slips_in(line, _NOT_ASCII, _look_alike)


@check_line("stray-punctuation")
def stray_punctuation(line: Line) -> Iterator[Problem]:
    assignment = line.assignment
    if not _TAKEN_LITERALLY.fullmatch(line.name) or not (wrapped := _WRAPPED.fullmatch(assignment.written)):
        return
    meant = wrapped[2] or wrapped[3]
    if line.knob and line.knob.kind is Kind.STRING and "#" not in meant and in_force(line):
        what = "the quotes are" if wrapped[1] else "the semicolon is"
        yield Problem(
            f"{line.name} does not name what it seems to: {what} part of the value",
            at(assignment),
            remedy=f"{assignment.spelling} = {meant}",
            fix=rewrite_value(line.host, assignment, meant, safe=False),
        )
