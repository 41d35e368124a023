"""The configuration files of one host, as tasks write and edit them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from condor_lint.language.document import Arm, Document
from condor_lint.language.records import Origin
from condor_lint.sources.extract.jinja.documents import documents_of
from condor_lint.sources.extract.jinja.pieces import Piece, lines_of, pieces_of, text_of
from condor_lint.sources.extract.results import Placed

Line = list[Piece]
Matcher = Callable[[str], bool]

_BEFORE_THE_VALUE = re.compile(r"[ \t]*(?:[\w.]+[ \t]*=[ \t]*)?")


class Doubt(NamedTuple):
    """Why a task may not run, and the undecided conditions that it depends on."""

    why: str = ""
    arms: tuple[Arm, ...] = ()


@dataclass
class _Version:
    """One content that a file may have. A task that may not run adds a version, and the others replace them all."""

    origin: Origin
    doubt: Doubt
    lines: list[Line] = field(default_factory=list)
    copied: Document | None = None  # set while it is still an exact copy of a file
    appends: bool = False  # the file is edited, but what it held before was not seen

    def editable(self) -> list[Line]:
        if self.copied:
            self.lines, self.copied = list(lines_of(pieces_of(self.copied))), None
        return self.lines


class Position(NamedTuple):
    """Where a new line goes: after or before the last line that matches, or else at the end."""

    matcher: Matcher | None = None
    before: bool = False
    at_start: bool = False

    def among(self, lines: list[Line]) -> int:
        found = _last_match(lines, self.matcher)
        return 0 if self.at_start else len(lines) if found is None else found + (not self.before)


def _last_match(lines: list[Line], matcher: Matcher | None) -> int | None:
    indexes = reversed(range(len(lines) if matcher else 0))
    return next((index for index in indexes if matcher and matcher(text_of(lines[index])[:-1])), None)


def _doubted(lines: list[Line], doubt: Doubt, *, unless: bool = False) -> list[Line]:
    """`unless` is for the lines that stay only if the task does not run."""
    arms = doubt.arms
    if unless:
        arms = (arms[0]._replace(number=1 - arms[0].number),) if len(arms) == 1 else ()
    return [[piece.doubted(doubt.why, arms) for piece in line] for line in lines if doubt.why or not unless]


def _with_unknown_value(line: Line, why: str) -> Line:
    """The name stays, and so does a backslash that joins the next line."""
    text, kept = text_of(line), []
    left = len(head[0]) if (head := _BEFORE_THE_VALUE.match(text)) else 0
    for piece in line:
        if len(piece.text) > left:
            kept += [piece.cut(0, left)] if left else []
            ending = " \\\n" if text.rstrip().endswith("\\") else "\n"
            return [*kept, piece.cut(left, len(piece.text)).unknown(why), line[-1].after(ending)]
        kept.append(piece)
        left -= len(piece.text)
    return line


class HostFiles:
    def __init__(self) -> None:
        self.edited_out: list[Piece] = []  # text that was written, and that a later task replaced or removed
        self._files: dict[str, list[_Version]] = {}
        self._blocks: dict[tuple[str, str], list[Line]] = {}  # by path and marker

    def __contains__(self, path: str) -> bool:
        return path in self._files

    def write(self, path: str, content: list[Piece] | Document, origin: Origin, doubt: Doubt) -> None:
        version = _Version(origin, doubt)
        if isinstance(content, Document):
            version.copied = content
        else:
            version.lines = list(lines_of(content))
        self._files[path] = [*(self._files.get(path, ()) if doubt.why else ()), version]

    def remove(self, path: str, doubt: Doubt) -> None:
        for each in [each for each in self._files if path in (each, posixpath.dirname(each))]:
            if doubt.why:
                self.distrust(each, doubt.why)
            else:
                del self._files[each]

    def distrust(self, path: str, why: str) -> None:
        for version in self._files.get(path, ()):
            version.doubt = version.doubt._replace(why=why)

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def size(self, path: str) -> int:
        """How many lines an edit of the file has to look at."""
        return sum(
            each.copied.text.count(b"\n") if each.copied else len(each.lines) for each in self._files.get(path, ())
        )

    def blur(self, path: str, matcher: Matcher, why: str) -> None:
        """The value on each line that matches becomes a hole, so that no placeholder is taken for a mistake."""
        for lines in (version.editable() for version in self._files.get(path, ())):
            for index, line in enumerate(lines):
                if (text := text_of(line)[:-1]).strip()[:1] not in ("", "#") and matcher(text):
                    self.edited_out += line
                    lines[index] = _with_unknown_value(line, why)

    def _edited(self, path: str, origin: Origin) -> list[list[Line]]:
        versions = self._files.setdefault(path, [])
        if all(version.doubt.why for version in versions) and not (versions and versions[-1].appends):
            versions.append(_Version(origin, Doubt(), appends=True))
            return [versions[-1].lines]
        return [version.editable() for version in (versions[-1:] if versions[-1].appends else versions)]

    def append(self, path: str, content: list[Piece], origin: Origin, doubt: Doubt) -> None:
        for lines in self._edited(path, origin):
            lines += _doubted(list(lines_of(content)), doubt)

    def set_line(
        self, path: str, line: list[Piece], matcher: Matcher | None, position: Position, origin: Origin, doubt: Doubt
    ) -> None:
        new, text = _doubted(list(lines_of(line)), doubt), text_of(line).rstrip("\n")
        is_certain = not any(piece.hole or piece.doubt for piece in line)
        for lines in self._edited(path, origin):
            if (found := _last_match(lines, matcher)) is not None:
                self.edited_out += lines[found]
                lines[found : found + 1] = _doubted([lines[found]], doubt, unless=True) + new
            elif not (is_certain and any(text_of(each)[:-1] == text and not each[0].doubt for each in lines)):
                index = position.among(lines)
                lines[index:index] = new

    def remove_lines(self, path: str, matcher: Matcher, doubt: Doubt) -> None:
        for lines in (version.editable() for version in self._files.get(path, ())):
            self.edited_out += (piece for each in lines if matcher(text_of(each)[:-1]) for piece in each)
            groups = (_doubted([each], doubt, unless=True) if matcher(text_of(each)[:-1]) else [each] for each in lines)
            lines[:] = [each for group in groups for each in group]

    def set_block(
        self, path: str, marker: str, block: list[Piece], position: Position, origin: Origin, doubt: Doubt
    ) -> None:
        """A block replaces the one that an earlier task wrote under the same marker."""
        old = {id(each) for each in self._blocks.get((path, marker), ())}
        new = self._blocks[path, marker] = _doubted(list(lines_of(block)), doubt)
        for lines in self._edited(path, origin):
            indexes = [index for index, each in enumerate(lines) if id(each) in old]
            first, last = (indexes[0], indexes[-1] + 1) if indexes else (position.among(lines),) * 2
            lines[first:last] = _doubted(lines[first:last], doubt, unless=True) + new

    def placed(self) -> Iterator[Placed]:
        for path, versions in self._files.items():
            for version in versions:
                pieces = [piece for line in version.lines for piece in line]
                for number, document in enumerate([version.copied] if version.copied else documents_of(pieces)):
                    yield Placed(document, path, version.origin, version.appends or number > 0, *version.doubt)
