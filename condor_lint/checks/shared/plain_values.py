"""The value of a line, for the rules that judge a string by its form."""

from __future__ import annotations

import re

from condor_lint.checks.lines import Line, by_site

# Other rules report these, and explain them better: a comment, a macro that stays as text, a doubled operator.
_REPORTED_ELSEWHERE = re.compile(r"(^|\s)#|[$\n]|^=|[^\x00-\x7f]")


def plain_value(line: Line) -> str:
    """The expanded text of a knob that this line of the site's decides, if all of it is known; else empty."""
    if not (by_site(line.assignment) and line.knob and line.wins):
        return ""
    text = line.value.text or ""
    return "" if _REPORTED_ELSEWHERE.search(text) else text
