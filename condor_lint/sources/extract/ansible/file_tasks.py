"""The modules that write files: template, copy, lineinfile and blockinfile, and those that undo or obscure them."""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import regex

from condor_lint.findings import CarrierFault, Coverage
from condor_lint.language.document import Document
from condor_lint.language.recipe import OutOfReach
from condor_lint.language.records import UNKNOWN_PART, Gap, Origin
from condor_lint.sources.classify.content import Kind
from condor_lint.sources.extract.ansible.arguments import FREE_FORM, Call
from condor_lint.sources.extract.ansible.host_files import Doubt, HostFiles, Matcher, Position
from condor_lint.sources.extract.ansible.project import scalar_pieces
from condor_lint.sources.extract.ansible.variables import Variables
from condor_lint.sources.extract.jinja.documents import documents_of
from condor_lint.sources.extract.jinja.extractor import is_configuration, is_configuration_path
from condor_lint.sources.extract.jinja.filters import search, to_bool
from condor_lint.sources.extract.jinja.parsing import Options, Template
from condor_lint.sources.extract.jinja.pieces import Piece, encoded, pieces_of, text_of
from condor_lint.sources.extract.jinja.rendering import Loader, render
from condor_lint.sources.extract.jinja.values import NotRendered, Unknown
from condor_lint.sources.extract.results import Extraction, FileState
from condor_lint.sources.extract.shell.editing import IN_PLACE, sought_by_sed
from condor_lint.sources.extract.shell.extractor import read_script
from condor_lint.sources.extract.shell.work import Work
from condor_lint.sources.extract.yaml_nodes import Node, Scalar

_SHELL_CONFIGURES = re.compile(r"get\.htcondor\.org|(>|\b(tee|cp|mv|sed|ln)\s).{0,300}(/config\.d|/condor_config(?!_))")
_MOVES = re.compile(r"get\.htcondor\.org|\b(cp|mv|sed|ln)\s")
_SED = re.compile(r"\bsed\s")
_SHELL_WORD = re.compile(rb"""'([^']*)'|"([^"]*)"|([^\s'"]+)""")
_DELIMITERS = [f"{kind}_{end}_string" for kind in ("block", "variable", "comment") for end in ("start", "end")]
_LINE_COST = 3  # in steps, of looking at one line of a file
_MAX_COPIED = 500
_ENOUGH_TO_TELL = 100_000  # bytes of a copied file


@dataclass
class Outcome:
    """What a run leaves on one host."""

    files: HostFiles = field(default_factory=HostFiles)
    gaps: list[Gap] = field(default_factory=list)
    states: list[FileState] = field(default_factory=list)
    faults: list[CarrierFault] = field(default_factory=list)
    templates: dict[str, Options] = field(default_factory=dict)  # those that were rendered


def known_text(value: Any) -> str:
    """A path or name, with UNKNOWN_PART for what is not known."""
    if isinstance(value, Unknown):
        return UNKNOWN_PART if any(each.doubt for each in value.pieces) else text_of(value.pieces) or UNKNOWN_PART
    return "" if value is None else str(value)


def _may_edit(command: str) -> bool:
    """Whether the sed in a command may change a file: in place, or through output that is kept."""
    unquoted = re.sub(r"""'[^']*'|"[^"]*"|\d?>\s*(/dev/null|&\d)""", "", command)
    in_place = any(IN_PLACE.match(word.strip("'\"")) for word in command.split())
    is_kept = re.search(r">|\b(tee|sponge|dd)\s", command if re.search(r"sh\s+-\w*c\s", unquoted) else unquoted)
    return in_place or is_kept is not None


def _is_hole(document: Document) -> bool:
    return document.text.strip() == UNKNOWN_PART.encode()


@dataclass(frozen=True)
class FileTask:
    call: Call
    variables: Variables
    folders: tuple[str, ...]  # where a relative `src` is looked for
    origin: Origin
    doubt: Doubt
    outcome: Outcome

    def run(self) -> None:
        if self.call.module in ("shell", "command", "raw"):
            self._command(self.call.first(FREE_FORM, "cmd"))
            return
        path = re.sub("//+", "/", self._text("dest", "path", "name", "destfile"))
        try:
            if path and ("condor" in path.lower() or UNKNOWN_PART in path or "/config.d" in path):
                getattr(self, f"_{self.call.module}", self._obscure)(path)
                self.variables.budget.pass_on(_LINE_COST * self.outcome.files.size(path))
        except (NotRendered, OutOfReach) as error:
            self._unread(path, self.origin.file or "", str(error))
        except (regex.error, TimeoutError, ValueError):
            self._obscure(path)

    def _command(self, command: Node | None) -> None:
        if command is None:
            return
        written_out = command.string()
        if _SED.search(written_out):
            if _may_edit(rendered := known_text(self.variables.guess(command))):
                self._sed(rendered)
            else:
                written_out = _SED.sub("", written_out)
        if not _SHELL_CONFIGURES.search(written_out):
            return
        try:
            scripts = documents_of(self._pieces(command)) if self.call.module != "command" else []
        except NotRendered:
            scripts = []
        work = Work()
        found = sum((read_script(each, work) for each in scripts), Extraction())
        self.variables.budget.pass_on(work.done // 5)
        self.outcome.states += [each for each in found.files if each.why]
        self.outcome.faults += found.faults
        written = [each for each in found.loose if each.destination]
        for each in written:
            if _SED.search(written_out) and each.destination in self.outcome.files and _is_hole(each.document):
                continue  # sed's output is put back, and the lines that it may change are holes already
            doubt = Doubt(each.doubt or self.doubt.why, self.doubt.arms + each.arms)
            write = self.outcome.files.append if each.appends else self.outcome.files.write
            write(each.destination, pieces_of(each.document), self.origin, doubt)
        if not written or _MOVES.search(written_out):
            self._gap("what a command configures", "commands are not run")

    def _sed(self, command: str) -> None:
        """It is taken to edit each file whose name it has, or every file if it has a wildcard in HTCondor's folder."""
        words = [b"".join(each) for each in _SHELL_WORD.findall(encoded(command))]
        words += [b"".join(each) for word in words if b"sed " in word for each in _SHELL_WORD.findall(word)]  # sh -c
        marks = [each.decode(errors="replace") for each in sought_by_sed(words)]
        for path in self.outcome.files:
            if posixpath.basename(path) in command or re.search(r"condor\S*/\S*\*", command):
                self.outcome.files.blur(path, lambda line: any(each in line for each in marks), "`sed` changes it")
                self.variables.budget.pass_on(_LINE_COST * self.outcome.files.size(path))

    def _text(self, *names: str) -> str:
        return known_text(self.variables.guess(self.call.first(*names)))

    def _gap(self, what: str, why: str) -> None:
        self.outcome.gaps.append(Gap(what, why, self.origin))

    def _unread(self, path: str, file: str, why: str) -> None:
        if is_configuration_path(path) or self.variables.project.scene.survey.content(file).kind is Kind.TEMPLATE:
            self._gap(path, why)
            whole = file != self.origin.file
            self.outcome.states.append(FileState(file, Coverage.NOT_CHECKED if whole else Coverage.PARTLY, why))

    def _obscure(self, path: str) -> None:
        if is_configuration_path(path) or path in self.outcome.files:
            why = f"what the {self.call.module} task does to it is not followed"
            self.outcome.files.distrust(path, why)
            self._gap(path, why)
            if option := self._text("option"):
                self.outcome.files.blur(path, lambda line: line.partition("=")[0].strip() == option, why)
            elif matcher := self._matcher("regexp", "regex"):
                with suppress(regex.error, TimeoutError, ValueError):
                    self.outcome.files.blur(path, matcher, why)

    def _find(self, name: str, subfolder: str, *, folder: bool = False) -> str | None:
        project = self.variables.project
        paths = [posixpath.join(each, below, name) for each in self.folders for below in (subfolder, "")]
        return (
            next((posixpath.normpath(each) for each in paths if project.is_folder(each)), None)
            if folder
            else project.first(paths)
        )

    def _pieces(self, node: Node | None) -> list[Piece]:
        if not isinstance(node, Scalar):
            return list(getattr(self.variables.guess(node), "pieces", ()))
        if node.value is None or "{" not in node.text:
            return scalar_pieces(node)
        return self._rendered(self.variables.project.scalar_template(node))

    def _rendered(self, template: Template, load: Loader = lambda _: None) -> list[Piece]:
        work = partial(render, template, budget=self.variables.budget, load=load)
        return list(self.variables.project.memory.recall((template, self.folders), self.variables.lookup, work))

    def _is_wanted(self, path: str, pieces: list[Piece]) -> bool:
        return is_configuration_path(path) or path in self.outcome.files or is_configuration(path, pieces)

    def _write(self, path: str, content: list[Piece] | Document) -> None:
        path = posixpath.normpath(path)
        if "force" in self.call.arguments and not to_bool(self._text("force")) and path in self.outcome.files:
            return
        if UNKNOWN_PART in posixpath.basename(path):  # two such paths need not be the same file
            while path in self.outcome.files:
                path += UNKNOWN_PART
        self.outcome.files.write(path, content, self.origin, self.doubt)

    def _source(self, path: str, subfolder: str) -> tuple[str | None, str]:
        """The file that is sent, and its path on the host."""
        name = self._text("src")
        if path.endswith(("/", "/config.d", "/etc/condor", "/etc/condor-ce")):
            path = posixpath.join(path, posixpath.basename(name))
        source = None if to_bool(self._text("remote_src")) else self._find(name, subfolder)
        if source is None and is_configuration_path(path):
            self._gap(path, f"its source {name.replace(UNKNOWN_PART, '...')} is not known to be in the repository")
        return source, path

    def _template(self, path: str) -> None:
        source, path = self._source(path, "templates")
        if source is None:
            return
        project, given = self.variables.project, self.call.arguments
        options: Options = tuple((name, given[name].string()) for name in _DELIMITERS if name in given)
        options += tuple(
            (name, to_bool(self._text(name))) for name in ("trim_blocks", "lstrip_blocks") if name in given
        )

        def load(name: str) -> Template | None:
            found = project.first([posixpath.join(posixpath.dirname(source), name)]) or self._find(name, "templates")
            return project.file_template(found, options) if found else None

        try:
            pieces = self._rendered(project.file_template(source, options), load)
        except NotRendered as error:
            self._unread(path, source, str(error))
            return
        if self._is_wanted(path, pieces):
            self.outcome.templates[source] = options
            self._write(path, pieces)

    def _copy(self, path: str) -> None:
        project, name = self.variables.project, self._text("src")
        if "content" in self.call.arguments:
            if self._is_wanted(path, pieces := self._pieces(self.call.arguments["content"])):
                self._write(path, pieces)
        elif name and (folder := self._find(name, "files", folder=True)):
            base = folder if name.endswith("/") else posixpath.dirname(folder)
            for source in list(project.scene.survey.walk(folder))[:_MAX_COPIED]:
                self._copy_file(source, posixpath.join(path, posixpath.relpath(source, base)))
        else:
            self._copy_file(*self._source(path, "files"))

    def _copy_file(self, source: str | None, path: str) -> None:
        if source and (data := self.variables.project.scene.read(source)) is not None:
            if data.startswith(b"$ANSIBLE_VAULT"):
                self._unread(path, source, "it is encrypted")
            elif self._is_wanted(path, pieces_of(Document.plain(source, data[:_ENOUGH_TO_TELL]))):
                self._write(path, Document.plain(source, data))

    def _file(self, path: str) -> None:
        state = self._text("state")
        if state == "absent" and UNKNOWN_PART not in posixpath.basename(path):
            self.outcome.files.remove(posixpath.normpath(path), self.doubt)
        elif state in ("link", "hard"):
            self._obscure(path)

    def _matcher(self, *names: str) -> Matcher | None:
        pattern = self._text(*names)
        if UNKNOWN_PART in pattern:
            pattern = pattern.replace(UNKNOWN_PART, "(?!)")
        matching = self.variables.budget.matching
        return (lambda line: matching(search, pattern, line) is not None) if pattern not in ("", "EOF", "BOF") else None

    def _position(self) -> Position:
        names = ("insertbefore", "insertafter")
        return Position(self._matcher(*names), "insertbefore" in self.call.arguments, self._text(*names) == "BOF")

    def _lineinfile(self, path: str) -> None:
        line, needle = self._pieces(self.call.first("line", "value")), self._text("search_string")
        matcher = (lambda text: needle in text) if needle else self._matcher("regexp", "regex")
        if self._text("state") == "absent":
            self.outcome.files.remove_lines(path, matcher or (lambda text: text == text_of(line)), self.doubt)
        elif to_bool(self._text("backrefs")):
            self._obscure(path)
        elif line and self._is_wanted(path, line):
            self.outcome.files.set_line(path, line, matcher, self._position(), self.origin, self._doubt_of_state())

    def _blockinfile(self, path: str) -> None:
        block = [] if self._text("state") == "absent" else self._pieces(self.call.first("block", "content"))
        if self._is_wanted(path, block):
            marker = self._text("marker") + self._text("marker_begin")
            marker += str(self.origin.line) if UNKNOWN_PART in marker else ""
            self.outcome.files.set_block(path, marker, block, self._position(), self.origin, self._doubt_of_state())

    def _doubt_of_state(self) -> Doubt:
        if UNKNOWN_PART in self._text("state"):
            return self.doubt._replace(why="the task's state is not known")
        return self.doubt
