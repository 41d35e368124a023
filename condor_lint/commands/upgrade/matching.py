"""Whether a host meets the conditions of the table of changes."""

from __future__ import annotations

import os.path
import re
from collections.abc import Iterator

from condor_lint.checks.lines import Line, assignments_of
from condor_lint.checks.problems import at, at_line
from condor_lint.commands.upgrade.table import Condition
from condor_lint.findings import Location
from condor_lint.language.recipe import Absent, Files, OutOfReach
from condor_lint.language.records import UNKNOWN_PART, Origin
from condor_lint.pool import Host, Unknown
from condor_lint.pool.readers import listed

_LONGEST_LINE = 1000  # of a map or metric file; the patterns take more than linear time
_INCLUDE = re.compile(r'\s*@include\s+(?:"([^"]+)"|(\S+))')  # MapFile.cpp: ParseCanonicalization; one level deep


class Lines:
    """A host's assignments that are in force, or that the one in force extends."""

    def __init__(self, host: Host) -> None:
        self.host = host
        every = (Line(host, assignment) for assignment in assignments_of(host))
        self.in_force = [line for line in every if line.wins or (line.value.assignment or line.assignment).extends]
        self.unread: list[Unknown] = []

    def meeting(self, condition: Condition) -> list[Location]:
        named = [line for line in self.in_force if line.value.sketch and self._is_named(line, condition)]
        if condition.line:
            paths = [(line.name, line.value.sketch) for line in named if line.wins]
            paths = paths or ([(condition.knob, condition.otherwise)] if condition.otherwise else [])
            return [place for knob, path in paths for place in self._in_files(knob, path, condition.line)]
        if condition.written:
            own = (line.assignment for line in named if not line.assignment.origin.use_template)
            return [at(each) for each in own if re.search(condition.written, each.written, re.IGNORECASE)]
        if condition.own:
            named = [line for line in named if not line.assignment.origin.use_template]
        known = (line for line in named if line.wins and not (condition.value and line.value.sketch == UNKNOWN_PART))
        return [at(line.assignment) for line in known if re.search(condition.value, line.value.sketch, re.IGNORECASE)]

    def _is_named(self, line: Line, condition: Condition) -> bool:
        found = re.fullmatch(condition.knob, line.name)
        return found is not None and (not condition.listed_in or found[1] in listed(self.host, condition.listed_in))

    def _in_files(self, knob: str, written: str, pattern: str, *, included: bool = False) -> Iterator[Location]:
        files = self.host.recipe.files
        try:
            if files is None or UNKNOWN_PART in written:
                raise OutOfReach("it is not among the files that were given")
            contents = _contents(files, files.locate(written))
        except (Absent, OutOfReach) as error:
            why = str(error) if isinstance(error, OutOfReach) else "it does not exist"
            self.unread.append(Unknown(f"{written.replace(UNKNOWN_PART, '...')} ({knob})", why))
            return
        for path, content in contents:
            for number, text in enumerate(content.decode(errors="replace").split("\n"), 1):
                if not included and (include := _INCLUDE.match(text)):
                    target = os.path.join(os.path.dirname(written), include[1] or include[2])
                    yield from self._in_files(knob, target, pattern, included=True)
                elif not text.lstrip().startswith(("#", "//")) and re.search(
                    pattern, text[:_LONGEST_LINE], re.IGNORECASE
                ):
                    yield at_line(self.host, Origin(path, number))


def _contents(files: Files, path: str) -> list[tuple[str, bytes]]:
    try:
        return [(path, files.read(path))]
    except (Absent, OutOfReach):
        inside = (os.path.join(path, name) for name in sorted(files.names(path)))
        return [(each, files.read(each)) for each in inside]
