"""The files and the environment of a machine, as an image, a manifest or a script builds them up."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from condor_lint.language.document import Arm, Document, Slice
from condor_lint.language.records import UNKNOWN_PART, Gap, Origin
from condor_lint.pool import Role
from condor_lint.sources.extract.installing import installed
from condor_lint.sources.extract.results import FileState, Placed
from condor_lint.sources.extract.shell.quoting import Unreadable
from condor_lint.sources.extract.shell.text import Text, after, rebuilt, slices_of, spelled
from condor_lint.sources.extract.shell.words import MOST_BYTES
from condor_lint.sources.extract.shell.work import Work

MOST_PARTS = 2_000  # of one file

_PREFIX = "_CONDOR_"
# The starter sets these for a job, and a wrapper may do the same. They are no settings.
_FOR_JOBS = re.compile(
    r"SCRATCH_DIR|(JOB|MACHINE)_AD|JOB_(IWD|PIDS)|SLOT(_NAME)?|WRAPPER_ERROR_FILE|CHIRP_CONFIG|PROCNO|NPROCS|CREDS|BIN"
    r"|REMOTE_SPOOL_DIR|ANCESTOR_.*|Assigned.*"
)


class Branch(NamedTuple):
    """The undecided conditions under which something happens."""

    arms: tuple[Arm, ...] = ()
    doubt: str = ""

    def around(self, document: Document) -> Document:
        if not self.doubt:
            return document
        return rebuilt(document, map(self._around, slices_of(document)))

    def _around(self, piece: Slice) -> Slice:
        return piece._replace(doubt=piece.doubt or self.doubt, arms=tuple(dict.fromkeys(self.arms + piece.arms)))

    def replaces(self, piece: Slice) -> bool:
        """Whether this branch is taken whenever the piece was written."""
        return set(self.arms) <= set(piece.arms)


CERTAIN = Branch()


@dataclass
class Machine:
    read: Callable[[str], bytes | None] = lambda _: None  # a file of the repository
    folder: str = UNKNOWN_PART  # the working directory
    written: dict[str, tuple[Placed, ...]] = field(default_factory=dict)  # by the path on the machine
    copied: dict[str, tuple[str, Origin]] = field(default_factory=dict)  # files of the repository, not yet read
    variables: dict[str, Document] = field(default_factory=dict)
    settings: dict[str, tuple[Document, ...]] = field(default_factory=dict)  # of the `_CONDOR_` variables
    mentioned: set[str] = field(default_factory=set)  # the arguments of the commands whose effect is not known
    followed: set[str] = field(default_factory=set)  # the scripts whose effect is known
    hints: frozenset[Role] = frozenset()  # what the name of its image says
    root: str = ""  # CONDOR_CONFIG
    missing: list[Gap] = field(default_factory=list)
    states: list[FileState] = field(default_factory=list)
    work: Work = field(default_factory=Work)

    def fork(self) -> Machine:
        parts = ("written", "copied", "variables", "settings", "mentioned", "followed", "missing", "states")
        return replace(self, **{name: getattr(self, name).copy() for name in parts})

    def path(self, name: str) -> str:
        if name.startswith("~"):
            name = UNKNOWN_PART + name[1:]
        whole = name if name.startswith(UNKNOWN_PART) else posixpath.join(self.folder, name)
        return re.sub("^//", "/", posixpath.normpath(whole))

    def paths(self) -> Iterator[str]:
        self.work.done += len(self.copied) + len(self.written)
        yield from self.copied
        yield from self.written

    def below(self, path: str) -> list[str]:
        """The file itself, or every file in the folder."""
        return [each for each in self.paths() if each == path or each.startswith(path.rstrip("/") + "/")]

    def is_folder(self, path: str) -> bool:
        return bool(re.search(r"(\.d|^/etc/condor(-ce)?|^/(tmp|opt|etc|root|usr/(local/)?s?bin)?)$", path)) or any(
            each != path for each in self.below(path)
        )

    def content(self, path: str) -> tuple[Placed, ...]:
        if path in self.copied:
            file, origin = self.copied[path]
            data = self.read(file)
            return () if data is None else (Placed(Document.plain(file, data), path, origin),)
        return self.written.get(path, ())

    def copy_in(self, file: str, path: str, origin: Origin) -> None:
        self.written.pop(path, None)
        self.copied[path] = file, origin

    def documents(self, path: str) -> list[Document]:
        """The content of a file, with the doubts about each part marked in its text."""
        documents = [Branch(part.arms, part.doubt).around(part.document) for part in self.content(path)]
        self.work.handle(documents)
        return documents

    def put(self, path: str, parts: Iterable[Placed]) -> None:
        placed = tuple(each._replace(destination=path) for each in parts)
        self.remove(path)
        self.written[path] = placed

    def remove(self, path: str) -> None:
        self.copied.pop(path, None)
        self.written.pop(path, None)

    def write(
        self, path: str, pieces: Sequence[Document], origin: Origin, appends: bool = False, branch: Branch = CERTAIN
    ) -> None:
        """If the first write appends, it adds to a file that a package or the base image may have brought."""
        parts = list(self.content(path))
        self.work.done += 50 + len(parts)
        if not appends:
            self.work.done += sum(10 + len(each.arms) for each in parts) * (1 + sum(not each.appends for each in parts))
            emptied = Placed(Document.plain("", b""), path, origin, False, branch.doubt, branch.arms)
            parts = installed((path, each) for each in (*parts, emptied))[path][:-1]
        for piece in pieces:
            parts.append(Placed(piece, path, origin, appends or bool(parts), branch.doubt, branch.arms))
        if len(parts) > MOST_PARTS or sum(len(each.document.text) for each in parts) > MOST_BYTES:
            raise Unreadable(f"it writes too much into {path}")
        self.copied.pop(path, None)
        self.written[path] = tuple(parts)

    def export(self, name: Document, value: Document, branch: Branch = CERTAIN) -> None:
        """Sets a variable of the environment."""
        variable = spelled(name)
        self.variables[variable] = value
        if variable == "CONDOR_CONFIG":
            self.root = spelled(value)
        knob = variable[len(_PREFIX) :]
        if not is_setting(variable) or name.file != value.file:
            return
        text = Text(value)
        lines = [text.cut(*line.span()) for line in re.finditer(rb"[^\r\n]+", value.text.rstrip(b"\\"))]
        statement = Text(name).cut(len(_PREFIX))
        if statement:
            statement.append(after(statement[-1], b" ="))
            for line in lines:
                statement += [after(statement[-1], b" "), *line]
            document = rebuilt(name, (*statement, after(statement[-1], b"\n")))
            self.work.handle([document], 2)
            self.work.done += 5 * len(self.settings.get(knob, ()))
            earlier = (each for each in self.settings.get(knob, ()) if not branch.replaces(each.slices[0]))
            self.settings[knob] = (*earlier, branch.around(document))

    def export_pair(self, pair: Document, branch: Branch = CERTAIN) -> None:
        """As `export`, for the text `NAME=value`."""
        if (sign := pair.text.find(b"=")) > 0:
            self.export(Text(pair).part(0, sign), Text(pair).part(sign + 1), branch)


def is_setting(variable: str) -> bool:
    return re.fullmatch(rf"(?i:{_PREFIX})[\w.]+", variable) is not None and not _FOR_JOBS.fullmatch(variable[8:])
