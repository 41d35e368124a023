"""Text that a deployment step replaces before HTCondor reads it: envsubst, sed, a build or a format string."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from condor_lint.checks.problems import Problem
from condor_lint.checks.shared.slips import STRING_LITERAL
from condor_lint.findings import Location, Severity
from condor_lint.language.records import State
from condor_lint.pool import Host, Source, Unknown

# The rules that fire because text cannot be read, as a placeholder cannot.
_UNREADABLE = frozenset(
    """bad-conditional error-in-untaken-branch failed-include invalid-expression invalid-value listed-but-undefined
    literal-macro syntax-error unknown-template unknown-transform-keyword""".split()  # noqa: SIM905
)
_PLACEHOLDER = re.compile(
    r"(?<!\$)\$\{(?P<braced>\w+)[^}]{0,80}\}|(?<![$\w])\$(?P<bare>[A-Za-z_]\w+)\b(?!\()"
    r"|(?<![\w@])@@?[A-Za-z]\w*@@?|%%?[A-Za-z]\w*%%?|%\(\w+\)[sd]|\b__[A-Z][A-Z0-9_]*__\b"
    r"|\b(REPLACE|CHANGE)_?ME\b|\b\w*PLACEHOLDER\w*"
    r"|(?<==)\s*(%[sd]|\{[a-z_]\w*\}|<[A-Za-z][\w -]*>)\s*$"
)


def _placeholders(place: Location, host: Host) -> Iterator[str]:
    text = re.split(r"\s#", re.sub(STRING_LITERAL, '""', place.statement))[0]
    for found in _PLACEHOLDER.finditer(text):
        name = (found["braced"] or found["bare"] or "").upper()
        # ${NAME} for a macro that exists is a slip for $(NAME).
        if not name or name == place.knob or host.master.value(name).state is State.UNDEFINED:
            yield found[0].strip()


def allowing_for_placeholders(
    rule_id: str, result: Problem | Unknown, hosts: Sequence[Host]
) -> Iterator[Problem | Unknown]:
    """A line with a placeholder is wrong only if it is installed as it stands, which a repository cannot show."""
    if isinstance(result, Problem) and rule_id in _UNREADABLE and result.severity is not Severity.NOTE:
        host = (result.hosts or hosts)[0]
        for place in result.places if host.source is Source.FILES else ():
            installed = place.file is None or place.file.startswith("/etc/")
            if not installed and (placeholder := next(_placeholders(place, host), None)):
                yield Problem(
                    f"{placeholder} looks like a placeholder; unless a deployment step fills it in, {result.message}",
                    *result.places,
                    remedy="check the file as it is deployed; HTCondor itself expands only $(NAME) and $ENV(NAME)",
                    severity=Severity.NOTE,
                    hosts=result.hosts,
                )
                yield Unknown("the lines with placeholders", "their deployed text was not seen")
                return
    yield result
