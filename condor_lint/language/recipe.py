"""The inputs of one host's configuration: what to read, in which order, and where to get the files."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, Union

from condor_lint.catalog import Version
from condor_lint.language.document import Arm, Document, Excerpt, ExtractedFile
from condor_lint.language.records import Assignment, Gap, LoadProblem, Origin


class Absent(Exception):
    """The path is one that the tree would hold, and it is not there."""


class NotInTree(Absent):
    """The repository does not put the file on the host. Something else may, so to require it is no error."""


class OutOfReach(Exception):
    """The path cannot or may not be read, so what it holds is unknown. The message says why."""


class Files(Protocol):
    """The only way by which the evaluator touches the disk."""

    def locate(self, written: str) -> str:
        """The absolute path of a file or folder that a configuration names. Raises Absent or OutOfReach."""

    def read(self, path: str) -> bytes:
        """The content of a located file. Raises Absent or OutOfReach."""

    def names(self, path: str) -> list[str]:
        """The names of the files, not folders, in a located folder. Raises Absent or OutOfReach."""


@dataclass(frozen=True)
class RootFile:
    """A file read as CONDOR_CONFIG: LOCAL_CONFIG_DIR and LOCAL_CONFIG_FILE are followed after it."""

    path: str


@dataclass(frozen=True)
class PackagedRoot:
    """Stands for the root file that the packages install: it reads config.d, then condor_config.local."""

    home: str  # /etc/condor

    @property
    def shared_folder(self) -> str:
        """The packages' own config.d, which is read before the site's."""
        return f"/usr/share/{self.home.rpartition('/')[2]}/config.d"


@dataclass(frozen=True)
class Environment:
    """The `_CONDOR_` variables that a carrier sets, as assignments. They are read after every file."""

    documents: tuple[Document, ...]


@dataclass(frozen=True)
class File:
    path: str


@dataclass(frozen=True)
class Folder:
    """A folder read as LOCAL_CONFIG_DIR is: in byte order, less the excluded names."""

    path: str


@dataclass(frozen=True)
class Lines:
    """Configuration text that stands in no file, such as a what-if."""

    text: str
    label: str


@dataclass(frozen=True)
class Given:
    """Assignments that HTCondor has already read, as in a dump. Their `raw` is stored as it is."""

    assignments: tuple[Assignment, ...]
    gaps: tuple[Gap, ...] = ()
    unknown: tuple[tuple[str, str], ...] = ()  # names whose value was not given, and why
    problems: tuple[LoadProblem, ...] = ()
    views: tuple[tuple[str, Given], ...] = ()  # subsystems, each with what it reads instead
    built_in: tuple[tuple[str, str], ...] = ()  # defaults that this view has beyond the catalog's and the facts
    read_as: str = field(default="", compare=False)  # the subsystem whose AUTO_USE_ templates are already applied


Step = Union[RootFile, PackagedRoot, Environment, File, Folder, Lines, Given]


@dataclass(frozen=True)
class Facts:
    """What only the host itself can tell. Whatever is not listed is unknown."""

    detected: tuple[tuple[str, str], ...] = ()  # FULL_HOSTNAME, DETECTED_MEMORY and so on, upper case
    environment: tuple[tuple[str, str], ...] = ()  # for $ENV() and _CONDOR_ overrides
    whole_environment: bool = False  # a variable that is not listed is unset, not unknown
    commands: tuple[tuple[str, str], ...] = ()  # command line and its output


@dataclass(frozen=True)
class Recipe:
    """Lines steps are read last, after the environment, so that a what-if always wins."""

    steps: tuple[Step, ...]
    version: Version
    files: Files | None = None
    facts: Facts = Facts()
    rendered: bool = False  # the files are what HTCondor itself reads, so none is taken for a Jinja or ERB template
    missing: tuple[Gap, ...] = ()  # what the host is known to read besides the steps
    documents: tuple[tuple[str, Document], ...] = ()  # by their path on the host, which several may share
    taken: frozenset[Arm] = frozenset()  # undecided branches to read as if they were taken

    @cached_property
    def _parts(self) -> dict[str, list[Document]]:
        parts: dict[str, list[Document]] = {}
        for path, document in self.documents:
            parts.setdefault(path, []).append(document)
        return parts

    def is_carried(self, path: str) -> bool:
        return bool(self.documents) and path in self._parts

    def names_at(self, path: str) -> list[str]:
        """The files of the tree that make up what the host reads at a path, as `document` takes them."""
        return list(map(ExtractedFile.of, self._parts[path])) if self.is_carried(path) else [path]

    def document(self, path: str) -> Document:
        """What the host reads at a path. Raises Absent or OutOfReach."""
        if isinstance(path, ExtractedFile):
            return path.document
        if self.is_carried(path):
            return self._parts[path][0]
        if self.files is None:
            raise OutOfReach("there is no tree to read it from")
        return Document.plain(path, self.files.read(path))

    def excerpt(self, origin: Origin) -> Excerpt | None:
        """The lines of a statement, if they can be read."""
        if origin.excerpt or not (origin.file and origin.line):
            return origin.excerpt
        try:
            return self.document(origin.file).lines(origin.line, origin.last_line or origin.line)
        except (Absent, OutOfReach):
            return None

    @cached_property
    def loaded(self) -> dict[object, Any]:
        """Where `load` keeps its results, so that they cost no hashing and live as long as the recipe."""
        return {}
