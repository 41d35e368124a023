"""The files that no host reads, and that must be named as not checked. What a host cannot read is among its gaps."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from condor_lint.decoding import decode
from condor_lint.findings import NotChecked
from condor_lint.sources.classify import naming
from condor_lint.sources.classify.content import Kind, is_other_by_name
from condor_lint.sources.classify.dump_headers import failure_in
from condor_lint.sources.classify.mentions import may_hold_settings, settings_for_jobs, settings_in
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.settings.reading import FILE_NAMES
from condor_lint.sources.settings.schema import FILE_NAME
from condor_lint.sources.tree.disk import Entry, lineage
from condor_lint.sources.tree.submodules import NOT_CHECKED_OUT, missing_submodules
from condor_lint.wording import first_few

MOST_FILES_TO_SPELL = 100
_MANY = 4
_SUBMIT_SUFFIXES = (".sub", ".submit_file", ".jdl")
_EMBEDDING_KINDS = (Kind.OTHER, Kind.SCRIPT, Kind.UNTOLD, Kind.SYSTEMD)


def _is_telling(name: str) -> bool:
    is_of_a_host = naming.is_shared(name) or naming.named_role(name) or naming.is_config_folder(name)
    return bool(is_of_a_host) or "condor" in name.lower()


@dataclass(frozen=True)
class Leftovers:
    survey: Survey
    given: Sequence[str]
    files: Sequence[str]
    possible: Sequence[str]  # the files that are not plainly of another format
    visited: set[str]  # those that a host or an extractor has read
    taken: set[str]  # those that an extractor has
    declared: Sequence[str]  # the folders that were listed for a host

    def _unread(self, kind: Kind) -> list[str]:
        return [path for path in self.possible if path not in self.visited and self.survey.content(path).kind is kind]

    def _is_given(self, path: str) -> bool:
        return not set(self.given).isdisjoint(lineage(path))

    def recognised(self, *, hosts_are_listed: bool) -> Iterator[NotChecked]:
        """Files that are plainly HTCondor's."""
        yield from self._beside_dumps()
        for path in self._unread(Kind.TEMPLATE):
            language = self.survey.content(path).language
            yield NotChecked(os.path.relpath(path), f"it is an unrendered {language} template; check its output")
        for path in self._unread(Kind.DUMP):
            yield NotChecked(os.path.relpath(path), f"it is {Kind.DUMP.value}, and no host in {FILE_NAME} names it")
        if hosts_are_listed:
            for path in self._unread(Kind.CONFIGURATION):
                yield NotChecked(
                    os.path.relpath(path), f"no host in {FILE_NAME} reads it; add it to one, or exclude it"
                )

    def suspected(self) -> Iterator[NotChecked]:
        """Files whose name, place or wording suggests that they are."""
        yield from self._missing_submodules()
        yield from self._skipped_among_pieces()
        for path in self._passed_over():
            yield NotChecked(
                os.path.relpath(path), "it names no known knob; if HTCondor reads it, check it by its own path"
            )
        yield from self._refused()
        yield from self._embedded()
        yield from self._in_submit_files()

    def _refused(self) -> Iterator[NotChecked]:
        """Where there are many, those whose name says nothing of configuration share one line."""
        others: dict[str, list[str]] = {}
        near = {above for folder in set(map(os.path.dirname, self.visited)) for above in lineage(folder)}
        for path, why in self.survey.refused.items():
            name = os.path.basename(path)
            if path in self.visited:
                continue
            if _is_telling(name) or naming.suggests_configuration(name):
                yield NotChecked(os.path.relpath(path), why)
            elif not near or not self._is_stray_link(path, near):
                others.setdefault(why, []).append(os.path.relpath(path))
        for why, names in others.items():
            yield from (NotChecked(each, why) for each in ([first_few(names)] if len(names) > _MANY else names))

    def _is_stray_link(self, path: str, near: set[str]) -> bool:
        """Whether no configuration lies beside or below it, and the folders between it and some say nothing either."""
        folders = list(takewhile(lambda each: each not in near, lineage(os.path.dirname(path))))
        is_link = self.survey.tree.entry(path) is Entry.REFUSED
        return is_link and bool(folders) and not any(_is_telling(os.path.basename(each)) for each in folders)

    def _beside_dumps(self) -> Iterator[NotChecked]:
        """Among the saved outputs of other hosts, a file that is empty or holds an error is a host that was missed."""
        dumps = [path for path in self.files if path in self.visited and self.survey.content(path).kind is Kind.DUMP]
        endings = {(os.path.dirname(path), os.path.splitext(path)[1]) for path in dumps}
        for path in self.files if dumps else ():
            if path not in self.visited and (os.path.dirname(path), os.path.splitext(path)[1]) in endings:
                text = decode(self.survey.read(path))
                if (said := failure_in(text)) or not text.strip():
                    why = f"holds {said[:100]!r}" if said else "is empty"
                    yield NotChecked(os.path.relpath(path), f"it lies among saved outputs, and {why}", path)

    def _embedded(self) -> Iterator[NotChecked]:
        """A program that writes settings need not name HTCondor, if files beside or below it do."""
        nearest = {os.path.dirname(path) for path in self.survey.speaking_of_condor(self.files)}
        folders = {above for folder in nearest for above in lineage(folder)}
        for path in (path for path in self.files if path.rpartition("/")[0] in folders and may_hold_settings(path)):
            unread = path not in self.visited and self.survey.content(path).kind in _EMBEDDING_KINDS
            if unread and os.path.basename(path) not in FILE_NAMES and (names := settings_in(self.survey.read(path))):
                why = f"it seems to hold HTCondor settings ({first_few(names)}) in a form that is not read"
                yield NotChecked(os.path.relpath(path), why)

    def _in_submit_files(self) -> Iterator[NotChecked]:
        """DAGMan writes the files that end in .condor.sub, so their settings are not the site's."""
        named = (path for path in self.files if path.endswith(_SUBMIT_SUFFIXES) and not path.endswith(".condor.sub"))
        for path in (*named, *self._unread(Kind.SUBMIT_FILE)):
            if names := settings_for_jobs(self.survey.read(path)):
                why = f"it sets knobs ({first_few(names)}) in a job's environment, which is not read"
                yield NotChecked(os.path.relpath(path), why)

    def _missing_submodules(self) -> Iterator[NotChecked]:
        """Those whose name speaks for them. One that a host reads is among that host's gaps."""
        for folder in {each: None for path in self.given for each in missing_submodules(self.survey.tree, path)}:
            if self._is_given(folder) and folder not in self.visited and _is_telling(os.path.basename(folder)):
                yield NotChecked(os.path.relpath(folder), NOT_CHECKED_OUT)

    def _skipped_among_pieces(self) -> Iterator[NotChecked]:
        """Files that lie, and are named, as a host's configuration is, and look like something else."""
        survey = self.survey
        declared = set(self.declared)
        for folder in sorted(declared | {os.path.dirname(path) for path in self.visited - self.taken}):
            files = survey.children(folder)[0] if folder in declared or self._is_given(folder) else ()
            for path in (path for path in files if path not in self.visited):
                name = os.path.basename(path)
                named = naming.suggests_configuration(name) and not (is_other_by_name(name) or naming.is_backup(name))
                if named and (folder in declared or naming.number_of(path)):
                    kind = survey.content(path).kind
                    if kind in (Kind.SCRIPT, Kind.BINARY, Kind.OTHER):
                        why = f"it lies among a host's files, but looks like {kind.value}; mend it, or exclude it"
                        yield NotChecked(os.path.relpath(path), why)

    def _passed_over(self) -> Iterator[str]:
        """Files in which nothing was recognised, though their name and place, or a misspelt knob, speak for them."""
        survey = self.survey
        files = {*self.possible, *(path for folder in self.declared for path in survey.children(folder)[0])}
        read_folders = set(map(os.path.dirname, self.visited - self.taken))  # a carrier says which files it places
        spelt = 0
        for path in sorted(files - self.visited, key=os.fsencode):
            kind, name = survey.content(path).kind, os.path.basename(path)
            if kind not in (Kind.UNTOLD, Kind.MACROS) or naming.is_backup(name):
                continue
            in_company = os.path.dirname(path) in read_folders
            if in_company and naming.suggests_configuration(name):
                if survey.has_statements(path):
                    yield path
            elif (in_company or kind is Kind.MACROS) and spelt < MOST_FILES_TO_SPELL:
                spelt += 1
                if survey.has_misspelt_knobs(path):
                    yield path
