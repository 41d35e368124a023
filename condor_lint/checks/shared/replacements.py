"""Which later line replaces an assignment, and whether the two stand in layers that are meant to override."""

from __future__ import annotations

import os.path
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from enum import Enum
from functools import lru_cache

from condor_lint.catalog import Kind as KnobKind
from condor_lint.checks.context import Run, once_per_run
from condor_lint.checks.lines import parsed
from condor_lint.checks.shared.folders import root_of, stray_copies
from condor_lint.language.configuration import Configuration
from condor_lint.language.document import ExtractedFile
from condor_lint.language.lists import list_items
from condor_lint.language.parsing.statements import Kind
from condor_lint.language.parsing.syntax import ParsedFile
from condor_lint.language.recipe import Environment
from condor_lint.language.records import Assignment
from condor_lint.pool import Host
from condor_lint.pool.readers import configurations, split_prefix

_COLLECTING_LIST = re.compile(r"DAEMON_LIST|MASTER_HA_LIST|DOCKER_(MOUNT_)?VOLUMES|\w+_(ATTRS|EXPRS|JOBLIST|NAMES)")
_BASE_NAME = re.compile(r"(?<![a-z])(defaults?|base|common|generic|shared|global|minicondor)(?![a-z])|^00-htcondor")
_OVERRIDING_NAME = re.compile(r"(?<![a-z])(local|overrides?|custom|site|zz+)(?![a-z])|^99")


class Relation(Enum):
    SAME_FILE = "same file"
    PEERS = "peers"  # two files of one folder, of which neither is made to override
    LAYERED = "layered"  # the later file is the more specific one
    INVERTED = "inverted"  # the later file is the more general one: more hosts read it


def relation(run: Run, host: Host, earlier: Assignment, later: Assignment) -> Relation:
    first, second = earlier.origin.file or "", later.origin.file or ""
    if _is_environment(host, later):
        return Relation.LAYERED
    if first == second:
        return Relation.SAME_FILE
    first_readers, second_readers = _reader_counts(run)[first], _reader_counts(run)[second]
    overriding = _OVERRIDING_NAME.search(os.path.basename(second).lower())
    if overriding or _BASE_NAME.search(os.path.basename(first).lower()) or first == root_of(host):
        return Relation.LAYERED
    if first_readers < second_readers:
        return Relation.INVERTED
    same_folder = os.path.dirname(first) == os.path.dirname(second) and second != root_of(host)
    return Relation.PEERS if same_folder and first_readers == second_readers else Relation.LAYERED


def _is_environment(host: Host, line: Assignment) -> bool:
    documents = (each for step in host.recipe.steps if isinstance(step, Environment) for each in step.documents)
    return any(each.file == line.origin.file and set(line.origin.slices) & set(each.slices) for each in documents)


@once_per_run
def _reader_counts(run: Run) -> Counter[str]:
    """A template counts as one file, however many ways it is rendered."""
    readers: dict[str, set[Host]] = {}
    for path, hosts in run.file_readers.items():
        readers.setdefault(str(path) if isinstance(path, ExtractedFile) else path, set()).update(hosts)
    return Counter({path: len(hosts) for path, hosts in readers.items()})


def replacers(run: Run, host: Host, assignment: Assignment) -> Sequence[Assignment]:
    """The first and last of the later lines that surely discard its value; none if it survives for any daemon.

    Stray copies and second readings of a file are left out: each has a rule of its own.
    """
    copies = stray_copies(run)
    found: list[Assignment] = []
    if assignment.origin.file is None or assignment.origin.file in copies:
        return found
    for configuration in configurations(host):
        history = configuration.assignments_to(assignment.name)
        if not history or history[-1] == assignment:
            return []
        turns, fresh = _turns(frozenset(copies), configuration, assignment.name)
        if assignment not in turns:
            continue
        later = bisect_right(fresh, turns[assignment])
        if later == len(fresh):
            return []
        found = [history[fresh[later]], history[fresh[-1]]]
    return found


@lru_cache(maxsize=256)
def _turns(copies: frozenset[str], configuration: Configuration, name: str) -> tuple[dict[Assignment, int], list[int]]:
    """The last turn of each line in a name's history, and the first turns of those that start the value afresh."""
    turns: dict[Assignment, int] = {}
    fresh = []
    for turn, line in enumerate(configuration.assignments_to(name)):
        if line.origin.file and not (line.origin.file in copies or line.extends or line.doubt or line in turns):
            fresh.append(turn)
        turns[line] = turn
    return turns, fresh


def is_conditional(host: Host, assignment: Assignment) -> bool:
    """Whether the line stands inside an `if`."""
    origin = assignment.origin
    if origin.excerpt:
        file = parsed(host, ExtractedFile.of(origin.excerpt.document))
        return bool(origin.excerpt.doubt) or _is_inside_if(file, origin.excerpt.line)
    file = parsed(host, origin.file) if origin.file and origin.file in host.master.configuration.files else None
    return _is_inside_if(file, origin.line or 0)


def _is_inside_if(file: ParsedFile | None, line: int) -> bool:
    opened, closed = (bisect_left(_lines_of(file, kind), line) for kind in (Kind.IF, Kind.ENDIF))
    return opened > closed


@lru_cache(maxsize=64)
def _lines_of(file: ParsedFile | None, kind: Kind) -> list[int]:
    return [statement.line for statement in (file.statements if file else ()) if statement.kind is kind]


def is_collecting_list(host: Host, name: str) -> bool:
    """Whether a knob is a list to which unrelated features each add their entry."""
    bare = split_prefix(host, name)[1]
    knob = host.catalog.knob(bare) if _COLLECTING_LIST.fullmatch(bare) else None
    return knob is not None and knob.kind is KnobKind.STRING and not bare.startswith("IGNORE_")


def entries(text: str) -> dict[str, str]:
    """A list's entries as they are spelt, by their upper case."""
    return {entry.upper(): entry for entry in list_items(text)}


def same_text(first: str, second: str) -> bool:
    return first.upper().split() == second.upper().split()
