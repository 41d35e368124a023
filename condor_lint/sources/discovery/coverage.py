"""How much of each file that holds HTCondor configuration was checked."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from condor_lint.findings import Coverage, FileCoverage, NotChecked
from condor_lint.language.document import Document, ExtractedFile
from condor_lint.pool import Host, Source
from condor_lint.sources.classify.content import Kind
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.extract.running import Carried, documents_of
from condor_lint.sources.tree.disk import Entry

_PLAIN = "plain"


def coverage_of(
    survey: Survey, carried: Carried, hosts: Sequence[Host], others: Iterable[str], skipped: Iterable[NotChecked]
) -> Iterator[FileCoverage]:
    """`others` were read, though not as configuration: units, kernel settings and saved output."""
    states = dict.fromkeys(others, Coverage.CHECKED)
    filed = [host.master.configuration for host in hosts if host.source is Source.FILES]
    for path in _distinct(path for configuration in filed for path in configuration.files):
        if isinstance(path, ExtractedFile):
            whole = not _unknown_lines(path.document)
        else:
            whole = survey.content(path).kind is not Kind.TEMPLATE
        if states.get(str(path)) is not Coverage.PARTLY:
            states[str(path)] = Coverage.CHECKED if whole else Coverage.PARTLY
    for file, state, _ in carried.found.files:
        if file not in states:
            states[file] = state
        elif state is not Coverage.CHECKED:
            states[file] = Coverage.PARTLY
    named = [os.path.abspath(each.what) for each in skipped]
    named += (gap.what for configuration in filed for gap in configuration.gaps if gap.origin is None)
    for path in named:
        if path not in states and survey.tree.holds(path) and survey.tree.entry(path) is not Entry.MISSING:
            states[path] = Coverage.NOT_CHECKED
    for path in sorted(states, key=os.fsencode):
        unread = "other" if states[path] is Coverage.NOT_CHECKED else _PLAIN
        yield FileCoverage(path, carried.carrier_of.get(path, unread), states[path])


def _distinct(paths: Iterable[str]) -> Iterable[str]:
    """Keyed by document, since the many renderings of one template all hash as its path does."""
    return {path.document if isinstance(path, ExtractedFile) else path: path for path in paths}.values()


@lru_cache(maxsize=4096)
def _unknown_lines(document: Document) -> dict[int, str]:
    """The lines of the file that have a hole outside a comment, or stand in an undecided branch, and why."""
    found: dict[int, str] = {}
    offset = 0
    for each in document.slices:
        if (why := each.hole or each.doubt) and each.text.strip():
            line = document.text[document.text.rfind(b"\n", 0, offset) + 1 : offset + len(each.text)]
            if not line.lstrip().startswith(b"#"):
                found.setdefault(document.position(each.start)[0], why)
        offset += len(each.text)
    return found


def with_holes(hosts: Sequence[Host]) -> Iterator[NotChecked]:
    """One entry for each file, since a hole that no rule asks about would otherwise go unmentioned."""
    lines: dict[str, dict[int, str]] = {}
    for path in _distinct(path for host in hosts for path in host.master.configuration.files):
        if isinstance(path, ExtractedFile):
            lines.setdefault(str(path), {}).update(_unknown_lines(path.document))
    for file, whys in lines.items():
        if whys:
            what = f"what {len(whys)} lines become" if len(whys) > 1 else "what one line becomes"
            yield NotChecked(what, whys[min(whys)], file, min(whys))


def left_by_extractors(carried: Carried, hosts: Sequence[Host], foreign: Iterable[str]) -> Iterator[NotChecked]:
    for file, state, why in carried.found.files:
        if state is not Coverage.CHECKED:
            yield NotChecked(("part of " if state is Coverage.PARTLY else "") + os.path.relpath(file), why)
    known = {str(path) for host in hosts for path in host.master.configuration.files}
    known.update(foreign, (each.file for each in carried.found.files))
    for file in dict.fromkeys(each.file for each in documents_of(carried.found) if each.slices and each.text.strip()):
        if file not in known:
            yield NotChecked(os.path.relpath(file), "no host that was checked reads what it writes")
