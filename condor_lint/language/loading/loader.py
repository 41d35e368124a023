"""The order in which a host's sources are read. Mirrors real_config in condor_config.cpp."""

from __future__ import annotations

import os.path
import re

from condor_lint.catalog import Version, catalog_for
from condor_lint.catalog.learnt import cache_until_learning
from condor_lint.language import host_facts, limits
from condor_lint.language.document import ExtractedFile
from condor_lint.language.evaluation import conditions
from condor_lint.language.evaluation.expansion import Expander
from condor_lint.language.evaluation.functions import Undecided
from condor_lint.language.evaluation.macros import SPACE, mentions, sketch_of
from condor_lint.language.evaluation.table import EVERY_DAEMON, Entry, Identity, Table
from condor_lint.language.limits import Budget, Failure
from condor_lint.language.loading import exclusion
from condor_lint.language.loading.interpreter import Exhausted, Interpreter
from condor_lint.language.loading.script import text_script
from condor_lint.language.loading.state import LoadState
from condor_lint.language.recipe import (
    Absent,
    Environment,
    File,
    Folder,
    Given,
    Lines,
    OutOfReach,
    PackagedRoot,
    Recipe,
    RootFile,
)
from condor_lint.language.records import BUILT_IN, Assignment, Fault, LoadFailure, Origin

_EXCLUDE = "LOCAL_CONFIG_DIR_EXCLUDE_REGEXP"
_AUTO_USE = re.compile(r"AUTO_USE_([A-Z]+)_(.+)")
_ITEM = re.compile(r"[^,\s]+", re.ASCII)  # unlike list_items: HTCondor looks for a path with its no-break spaces


def read(recipe: Recipe, identity: Identity) -> LoadState:
    """A host that is beyond the limits is refused before its long files are parsed."""
    return _read(recipe, identity, skim=True)


def _read(recipe: Recipe, identity: Identity, *, skim: bool) -> LoadState:
    reading = LoadState(Table(recipe.version, recipe.facts), identity)
    loader = _Loader(recipe, reading, skim=skim)
    try:
        loader.read_files()
    except Exhausted as error:
        for what in (*dict.fromkeys(loader.skimmed), "the rest of the configuration"):
            loader.gap(what, f"{error}, condor-lint's limit", None)
    else:
        if loader.skimmed:
            return _read(recipe, identity, skim=False)
    loader.read_environment()
    loader.read_lines()
    return reading


def with_auto_use(recipe: Recipe, reading: LoadState, identity: Identity) -> LoadState:
    """Mirrors do_smart_auto_use. It is apart from `read` because a built-in trigger depends on the daemon."""
    if not reading.table.dialect.auto_use:
        return reading
    site = [name for name in reading.table.entries if name.startswith("AUTO_USE_")]
    original = reading
    for name in sorted({*site, *_built_in_triggers(recipe.version)}):
        found, entry = _AUTO_USE.fullmatch(name), reading.table.find(name, identity)
        if not (found and entry and entry.raw and found[2] in catalog_for(recipe.version).templates.get(found[1], ())):
            continue
        doubt = ""
        try:
            expander = Expander(reading.table, identity, Budget())
            if not conditions.decide(f"$({name})", expander):
                continue
            applied = Expander(reading.table, Identity(reading.read_as), Budget()) if reading.read_as else None
            what_if = entry.assignment and any(
                isinstance(step, Lines) and step.label == entry.assignment.origin.label for step in recipe.steps
            )
            if applied and not what_if and conditions.decide(f"$({name})", applied):
                continue
        except conditions.BadCondition:
            continue  # HTCondor prints a message and goes on
        except (Undecided, Failure) as error:
            doubt = f"{name} cannot be decided ({error})"
        if reading is original:
            reading = reading.fork(identity)
        if entry.assignment:
            reading.differing.add(EVERY_DAEMON)
        origin = entry.assignment.origin if entry.assignment else BUILT_IN
        differing = set(reading.differing)
        Interpreter(recipe, reading).use(found[1], found[2], "", origin, 0, doubt)
        reading.differing = differing
    return reading


@cache_until_learning
def _built_in_triggers(version: Version) -> tuple[str, ...]:
    return tuple(name for name in catalog_for(version).defaults if name.startswith("AUTO_USE_"))


class _Loader(Interpreter):
    def read_files(self) -> None:
        for gap in self.recipe.missing:
            self.gap(gap.what, gap.why, gap.origin)
        for step in self.recipe.steps:
            if isinstance(step, Given):
                self._take(step)
            elif isinstance(step, PackagedRoot):
                self._read_packaged_root(step)
            elif isinstance(step, Environment):
                for document in step.documents:
                    self.read_document(ExtractedFile.of(document), document.file, 1)
            elif not isinstance(step, Lines):
                try:
                    self._read_step(step)
                except Absent:
                    self.gap(step.path, "it does not exist", None)
                except OutOfReach as error:
                    self.gap(step.path, str(error), None)

    def _take(self, given: Given) -> None:
        views = dict(given.views)
        self.reading.differing.update(views)
        given = views.get(self.reading.identity.subsystem, given)
        self.reading.read_as = given.read_as
        self.reading.table.detected.update((name, Entry(raw)) for name, raw in given.built_in)
        for name, why in given.unknown:
            self.reading.spoil(name, why)
        self.reading.problems += given.problems
        for assignment in given.assignments:
            self.reading.store(assignment.name, entry := Entry(assignment.raw, assignment))
            if assignment.name in host_facts.REINSERTED - {"SUBSYSTEM", "LOCALNAME"}:
                self.reading.table.detected[assignment.name] = entry
            if assignment.doubt:
                self.reading.spoil(assignment.name, assignment.doubt)
        raws = (assignment.raw for assignment in given.assignments if "$" in assignment.raw)
        self.reading.mentioned.append(frozenset(name for raw in raws for name in mentions(raw)))
        self.reading.gaps += given.gaps

    def _read_step(self, step: RootFile | File | Folder) -> None:
        if isinstance(step, Folder):
            self._read_folder(step.path)
        elif isinstance(step, File):
            self.read_file(step.path, 1)
        else:
            table = self.reading.table
            if table.dialect.config_root:
                table.detected.setdefault("CONFIG_ROOT", Entry(os.path.dirname(step.path)))
            self.read_file(step.path, 0)
            for name in ("HOSTNAME", "FULL_HOSTNAME", "TILDE"):
                table.entries.pop(name, None)
            self._read_what_the_root_names()

    def _read_packaged_root(self, packaged: PackagedRoot) -> None:
        table, home, shared = self.reading.table, packaged.home, packaged.shared_folder
        adds_to_shared = any(path.startswith(f"{shared}/") for path, _ in self.recipe.documents)
        table.put("LOCAL_CONFIG_DIR", Entry(f"{shared},{home}/config.d" if adds_to_shared else f"{home}/config.d"))
        table.put("LOCAL_CONFIG_FILE", Entry(f"{home}/condor_config.local"))
        table.put("REQUIRE_LOCAL_CONFIG_FILE", Entry("false"))
        if self.recipe.is_carried(root := f"{home}/condor_config"):  # lines that were added to it
            self.read_file(root, 0)
        self._read_what_the_root_names()

    def _read_what_the_root_names(self) -> None:
        folders = self._setting("LOCAL_CONFIG_DIR")
        self._read_folders(folders)
        self._read_local_files()
        if (changed := self._setting("LOCAL_CONFIG_DIR")).raw != folders.raw:
            self._read_folders(changed)

    def _setting(self, name: str) -> Entry:
        """A knob that steers the loading, with `raw` expanded."""
        expander = self.reading.expander()
        entry = expander.find(name)
        if entry is None:
            return Entry("")
        try:
            expansion = expander.knob(name, entry)
        except Failure as failure:
            if failure.fault is not Fault.LIMIT:
                self.refuse(LoadFailure.INCLUDE, f"{name} cannot be expanded: {failure.why}", _origin(entry), name)
            self.gap(name, failure.why, _origin(entry))
            return Entry("")
        return Entry(expander.finish(expansion), entry.assignment, expansion.why)

    def _known(self, item: str, setting: Entry) -> bool:
        if "\0" in item:
            shown = sketch_of(item)
            if setting.assignment and not item.strip("\0").removeprefix("unknown"):
                shown = f"{setting.assignment.name} = {setting.assignment.written}"
            self.gap(shown, setting.why, _origin(setting))
        return "\0" not in item

    def _read_folders(self, setting: Entry) -> None:
        for written in _ITEM.findall(setting.raw):
            try:
                if self._known(written, setting):
                    self._read_folder(self.files.locate(written))
            except Absent:
                continue
            except OutOfReach as error:
                self.gap(written, str(error), _origin(setting))

    def _read_folder(self, folder: str) -> None:
        names = sorted(self.files.names(folder), key=os.fsencode)
        excluded = self._excluded(names)
        for name in names:
            path = os.path.join(folder, name)
            try:
                if name not in excluded:
                    self.read_file(path, 1)
                elif not self.recipe.is_carried(path):
                    self.reading.excluded.append(path)
            except Absent:
                self.gap(path, "it is listed in its folder, but cannot be opened", None)
            except OutOfReach as error:
                self.gap(path, str(error), None)

    def _excluded(self, names: list[str]) -> set[str]:
        """If the site's pattern cannot be applied, the built-in one stands in."""
        setting = self._setting(_EXCLUDE)
        built_in = self.reading.table.built_in.get(_EXCLUDE, Entry("")).raw
        try:
            if setting.raw != built_in and self._known(setting.raw, setting):
                return set(exclusion.excluded(setting.raw, tuple(names))) if setting.raw else set()
        except exclusion.InvalidPattern as error:
            message = f"{_EXCLUDE} is not a valid regular expression: {error}"
            self.refuse(LoadFailure.SYNTAX, message, _origin(setting), _EXCLUDE)
        except exclusion.UnsupportedPattern as error:
            self.gap(_EXCLUDE, f"{error}; the default pattern was used instead", _origin(setting))
        return set(filter(re.compile(built_in).search, names)) if built_in else set()

    def _read_local_files(self) -> None:
        """Mirrors process_locals: when a file changes the list, the new list is read, less what has been."""
        required = self._setting("REQUIRE_LOCAL_CONFIG_FILE").raw[:1] not in ("f", "F", "0", "\0")
        setting = self._setting("LOCAL_CONFIG_FILE")
        waiting = _sources(setting.raw)[::-1]
        done: set[str] = set()
        while waiting:
            source = waiting.pop()
            done.add(source)
            if len(done) > limits.FILES_PER_HOST:
                raise Exhausted(f"LOCAL_CONFIG_FILE names more than {limits.FILES_PER_HOST:,} files")
            if self._known(source, setting):
                self.read_source(source, _origin(setting), required, 1)
            if (changed := self._setting("LOCAL_CONFIG_FILE")).raw not in ("", setting.raw):
                setting = changed
                waiting = [source for source in reversed(_sources(setting.raw)) if source not in done]

    def read_environment(self) -> None:
        origin = Origin(label="environment")
        for variable, value in self.recipe.facts.environment:
            if variable.upper().startswith("_CONDOR_") and (name := variable[len("_CONDOR_") :]):
                value = value.lstrip(SPACE)
                self.reading.mentioned.append(frozenset(mentions(value)))
                self.reading.assign(Assignment(name.upper(), name, value, value, origin))

    def read_lines(self) -> None:
        table = self.reading.table
        for step in self.recipe.steps:
            if isinstance(step, Lines):
                try:
                    script = text_script(step.text, Origin(label=step.label), table.dialect)
                    Interpreter(self.recipe, self.reading).run(script, 1)
                except Exhausted as error:
                    self.gap(step.label, f"{error}, condor-lint's limit", None)
        for name in host_facts.REINSERTED.intersection(table.entries):
            del table.entries[name]
        for name in ("UID_DOMAIN", "FILESYSTEM_DOMAIN"):  # check_domain_attributes
            if name in table.entries and not table.entries[name].raw:
                table.put(name, Entry("$(FULL_HOSTNAME)"))


def _origin(entry: Entry) -> Origin:
    return entry.assignment.origin if entry.assignment else BUILT_IN


def _sources(value: str) -> list[str]:
    return [value] if "|" in value else _ITEM.findall(value)
