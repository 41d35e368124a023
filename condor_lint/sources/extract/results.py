"""What an extractor returns. Paths of the tree are absolute."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import NamedTuple

from condor_lint.findings import CarrierFault, Coverage, Reason
from condor_lint.language.document import Arm, Document
from condor_lint.language.records import Gap, Origin
from condor_lint.pool import Role


class Placed(NamedTuple):
    """Text that a carrier puts on a host. A file that is copied as it is, is `Document.plain`."""

    document: Document
    destination: str = ""  # the file's path on the host; UNKNOWN_PART marks what is not known, and "" is wholly unknown
    origin: Origin | None = None  # the COPY, task or redirection that puts it there
    appends: bool = False  # it adds to what the destination holds; otherwise it replaces that
    doubt: str = ""  # why it may not be put there, such as a `when` that cannot be decided
    arms: tuple[Arm, ...] = ()  # the undecided choices that it depends on, where they are known


@dataclass(frozen=True)
class StatedHost:
    """A host that the carrier itself describes: an image, a container, an inventory host, a role at its defaults."""

    name: str
    file: str  # the file that describes it
    placed: tuple[Placed, ...] = ()  # in the order in which the carrier writes them
    environment: tuple[Document, ...] = ()  # `_CONDOR_X=v` as the text "X = v\n", read after every file
    root: str = ""  # CONDOR_CONFIG, if the carrier sets it
    hints: frozenset[Role] = frozenset()  # what names say; used only where the configuration states no role
    group: str = ""  # hosts of different groups are never paired, such as those of two inventories
    detected: tuple[tuple[str, str], ...] = ()  # facts that the carrier states, such as FULL_HOSTNAME
    missing: tuple[Gap, ...] = ()  # what else it reads and the tree lacks, such as the files of a base image
    in_container: bool = False


class FileState(NamedTuple):
    """A file that holds HTCondor configuration, or decides it. Later extractors and discovery leave it alone."""

    file: str
    state: Coverage = Coverage.CHECKED  # holes and undecided branches in its documents lower this by themselves
    why: str = ""  # needed unless it is checked; reads after "not checked: FILE, because"


@dataclass(frozen=True)
class Extraction:
    """Extractions add up with `+`."""

    hosts: tuple[StatedHost, ...] = ()
    loose: tuple[Placed, ...] = ()  # their host is not stated; those of one file are taken to share one
    files: tuple[FileState, ...] = ()  # the file of every returned document is counted without being listed
    faults: tuple[CarrierFault, ...] = ()
    reasons: tuple[Reason, ...] = ()
    spare: tuple[Document, ...] = ()  # text that no known host gets, such as an untaken branch; each is a fragment

    def __add__(self, other: Extraction) -> Extraction:
        return Extraction(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))
