"""The files that a host has once a carrier has written them all, and how HTCondor finds them there."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from condor_lint.language.arms import with_whole_lines_in_arms
from condor_lint.language.document import Arm, Document, Slice
from condor_lint.language.recipe import NotInTree, OutOfReach, PackagedRoot
from condor_lint.language.records import UNKNOWN_PART
from condor_lint.sources.classify import naming
from condor_lint.sources.extract.results import Placed
from condor_lint.sources.tree.disk import Tree, is_within

HOME, CE_HOME = "/etc/condor", "/etc/condor-ce"
_READ_BY_DEFAULT = re.compile(
    r"/(etc|usr/share)/condor(-ce)?/config\.d/[^/]+|/etc/condor(-ce)?/condor_config(\.local)?|.*/\.condor/user_config"
)
_USUAL_TAIL = re.compile(r"/(config\.d/[^/]+|condor_config\.local)$")


def is_read_by_default(path: str) -> bool:
    return _READ_BY_DEFAULT.fullmatch(path) is not None


def destination_of(placed: Placed, *, has_root: bool) -> str:
    """Without a root file to say otherwise, another prefix's config.d or local file is taken for the usual one."""
    path = os.path.normpath(placed.destination or UNKNOWN_PART)
    home = CE_HOME if "condor-ce" in path else HOME
    folder, name = os.path.split(path)
    unknown = UNKNOWN_PART in folder or not folder
    tail = _USUAL_TAIL.search(f"/{path}")
    if folder == PackagedRoot(home).shared_folder:
        return path
    if tail and (unknown or not (has_root or is_within(path, home) or "condor" not in folder)):
        return home + tail[0]
    if not unknown:
        return path
    own = _name_after(placed.document.file) if name == UNKNOWN_PART else name
    return f"{home}/{own}" if own == "condor_config.local" else f"{home}/config.d/{own}"


def _name_after(carrier: str) -> str:
    """For a file whose name is unknown. It must not end as a script's does, since HTCondor passes those over."""
    return re.sub(r"\.(sh|py|pl)$", ".conf", naming.rendered_name(os.path.basename(carrier)))


def installed(writes: Iterable[tuple[str, Placed]]) -> dict[str, list[Placed]]:
    """The parts of each file, in order. A write that may not happen leaves what it would replace in doubt."""
    files: dict[str, list[Placed]] = {}
    for destination, placed in writes:
        if placed.doubt and not placed.arms:
            placed = placed._replace(arms=(Arm(placed.doubt, 0, 2),))
        parts = files.get(destination, [])
        if not placed.appends and UNKNOWN_PART not in destination:
            parts = [kept for part in parts if (kept := _surviving(part, placed))]
        files[destination] = [*parts, placed]
    return files


def _surviving(earlier: Placed, later: Placed) -> Placed | None:
    open_arms = [arm for arm in later.arms if arm not in earlier.arms]
    if not open_arms:
        return None
    if any(arm.is_excluded_by(earlier.arms) for arm in open_arms):
        return earlier
    arm = open_arms[0]
    other = arm._replace(number=(arm.number + 1) % arm.of)
    return earlier._replace(doubt=earlier.doubt or later.doubt, arms=(*earlier.arms, other))


def documents_in(parts: Sequence[Placed]) -> Iterator[Document]:
    """Neighbouring parts from one source are one text, since an `if` or a continued line may span them."""
    joined: list[Document] = []
    for part in parts:
        document = _in_doubt(part) if part.arms else part.document
        if joined and joined[-1].file == document.file and joined[-1].slices and document.slices:
            document = Document.extracted(document.file, document.source, joined.pop().slices + document.slices)
        joined.append(document)
    return map(readable, joined)


def _in_doubt(part: Placed) -> Document:
    document, why = part.document, part.doubt or "it is written in a branch that cannot be decided"
    slices = document.slices or (Slice(document.text, 0, len(document.text)),)
    doubted = (each._replace(doubt=each.doubt or why, arms=(*part.arms, *each.arms)) for each in slices)
    return Document.extracted(document.file, document.source, tuple(doubted))


@lru_cache(maxsize=4096)
def readable(document: Document) -> Document:
    """As the evaluator needs it. Equal documents become one object, which hosts then share."""
    return with_whole_lines_in_arms(document)


@dataclass(frozen=True, eq=False)
class InstalledFiles:
    """Implements `recipe.Files` over paths of the host. Their content is in the recipe's documents."""

    tree: Tree
    paths: Mapping[str, object]
    home: str

    def locate(self, written: str) -> str:
        path = os.path.normpath(os.path.join(self.home, written)).replace("//", "/")
        if any(is_within(each, path) for each in self.paths):
            return path
        if is_within(path, self.home):
            raise NotInTree(written)
        raise OutOfReach("nothing in the repository puts it on the host")

    def read(self, path: str) -> bytes:
        """Rules ask for a copied file by its path in the tree."""
        return self.tree.read(path)

    def names(self, path: str) -> list[str]:
        return [name for folder, name in map(os.path.split, self.paths) if folder == path]
