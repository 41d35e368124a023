"""The commands that copy, change or remove files."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from condor_lint.findings import Coverage
from condor_lint.language.document import Document
from condor_lint.language.records import UNKNOWN_PART, Gap
from condor_lint.sources.extract.installing import is_read_by_default
from condor_lint.sources.extract.results import FileState
from condor_lint.sources.extract.shell.calls import Call, Caller, print_out, unknown_output
from condor_lint.sources.extract.shell.editing import IN_PLACE, after_sed, sought_by_sed
from condor_lint.sources.extract.shell.machine import Machine
from condor_lint.sources.extract.shell.quoting import Unreadable
from condor_lint.sources.extract.shell.text import Text, as_path, unmarked

_MOST_COPIED = 10_000
_SHORTEST_PLACEHOLDER = 4


def _matching(machine: Machine, operand: str) -> list[str]:
    path = machine.path(operand)
    if not re.search(r"[*?\[]", path) or path.count("*") > 4:
        return [path]
    found = (each for each in machine.paths() if each.count("/") == path.count("/") and fnmatchcase(each, path))
    return sorted(found) or [path]


def _input(shell: Caller, call: Call, operands: Sequence[str]) -> list[Document]:
    if not operands:
        return [unknown_output(call)] if call.streams.input is None else list(call.streams.input)
    contents = (shell.machine.documents(path) for each in operands for path in _matching(shell.machine, each))
    return [each for parts in contents for each in parts or [unknown_output(call)]]


def cat(shell: Caller, call: Call) -> None:
    if call.streams.output is not None:
        shell.machine.mentioned.update(map(shell.machine.path, call.operands()))
        sources = [[] if word.text == b"-" else [as_path(word)] for word in call.words[1:]] or [[]]
        print_out(shell, call, [piece for each in sources for piece in _input(shell, call, each)])


def tee(shell: Caller, call: Call) -> None:
    pieces = _input(shell, call, ())
    appends = any(re.fullmatch(r"-[ip]*a[ip]*|--append", each) for each in call.options)
    for path in map(shell.machine.path, call.operands()):
        shell.machine.write(path, pieces, call.origin, appends, shell.branch)
    print_out(shell, call, pieces)


def copy(shell: Caller, call: Call) -> None:
    """cp, mv, ln and install."""
    machine, operands = shell.machine, call.operands(b"-m", b"-o", b"-g")
    if len(operands) < 2 or (call.name == "install" and "-d" in call.options):
        return
    *sources, target = [*operands[1:], operands[0]] if "-t" in call.options else operands
    folder = machine.path(target)
    into = target.endswith(("/", "/.")) or len(sources) > 1 or machine.is_folder(folder)
    for written in sources:
        for source in _matching(machine, written):
            named = into and not written.endswith("/.")
            _copy_one(shell, call, source, posixpath.join(folder, posixpath.basename(source)) if named else folder)


def _copy_one(shell: Caller, call: Call, source: str, target: str) -> None:
    machine = shell.machine
    files = machine.below(source)
    if len(files) > _MOST_COPIED:
        raise Unreadable(f"it copies more than {_MOST_COPIED:,} files at once")
    if source == "/dev/stdin":
        machine.write(target, _input(shell, call, ()), call.origin, False, shell.branch)
    elif not files:
        machine.mentioned.add(source)
        source, target = unmarked(source), unmarked(target)
        if is_read_by_default(target) or re.fullmatch(r"/etc/condor(-ce)?(/config\.d|/\*)?", target):
            machine.missing.append(Gap(target, f"it is copied from {source}, which was not seen", call.origin))
    for path in files if source != target else ():
        pieces = machine.documents(path)
        if call.name == "mv" and not shell.branch.doubt:
            machine.remove(path)
        machine.mentioned.add(path)
        machine.write(target + path[len(source) :], pieces, call.origin, False, shell.branch)


def remove(shell: Caller, call: Call) -> None:
    """A file that may be removed, or that a test writes and then removes, is still checked."""
    machine = shell.machine
    for path in [path for each in call.operands() for top in _matching(machine, each) for path in machine.below(top)]:
        if not shell.branch.doubt and (path in machine.copied or UNKNOWN_PART not in path):
            machine.remove(path)


def sed(shell: Caller, call: Call) -> None:
    machine, operands = shell.machine, call.operands(b"-e", b"--expression")
    scripts = [word.text for before, word in zip(call.words, call.words[1:]) if before.text in (b"-e", b"--expression")]
    if not scripts and operands:
        scripts = [operands.pop(0).encode()]
    why = f"`sed` changes it at {posixpath.basename(call.words[0].file)}:{call.origin.line}"
    cost = 10 + len(sought_by_sed(scripts))

    def edited(document: Document) -> Document:
        machine.work.handle([document], cost)
        return after_sed(document, scripts, why)

    if not any(map(IN_PLACE.match, call.options)):
        machine.mentioned.update(map(machine.path, operands))
        pieces = [edited(each) for each in _input(shell, call, operands)]
        print_out(shell, call, [unknown_output(call)] if "-n" in call.options else pieces)
        return
    paths = [path for each in operands for path in _matching(machine, each)]
    if not operands or "{}" in operands or any(UNKNOWN_PART in each and not machine.content(each) for each in paths):
        paths += _possibly_edited(machine, scripts)
    for path in dict.fromkeys(paths):
        parts = [part._replace(document=edited(part.document)) for part in machine.content(path)]
        if parts:
            machine.put(path, parts)
        if is_read_by_default(path) or re.search(r"condor[_/]config", path):
            machine.missing.append(Gap(f"the changes to {unmarked(path)}", why, call.origin))
            machine.states += [FileState(part.document.file, Coverage.PARTLY, why) for part in parts]
            edits = f"line {call.origin.line} edits {unmarked(path)} with sed, which condor-lint does not follow"
            machine.states.append(FileState(call.words[0].file, Coverage.PARTLY, edits))


def _possibly_edited(machine: Machine, scripts: Sequence[bytes]) -> list[str]:
    """When a variable, `find` or `xargs` names the files: those of HTCondor that hold what is sought."""
    marks = [each for each in sought_by_sed(scripts) if len(each) >= _SHORTEST_PLACEHOLDER]
    paths = (path for path in machine.paths() if path.startswith("/etc/condor"))
    return [path for path in paths if any(mark in each.text for each in machine.documents(path) for mark in marks)]


def sed_in_disguise(call: Call) -> Call | None:
    """The editing command within `xargs sed -i`, `find -exec sed -i` or `perl -pi -e`."""
    texts = [each.text for each in call.words]
    if call.name in ("xargs", "find") and b"sed" in texts:
        return call._replace(words=call.words[texts.index(b"sed") :])
    return call if call.name == "perl" and any(map(IN_PLACE.match, call.options)) else None


def envsubst(shell: Caller, call: Call) -> None:
    pieces = []
    for text in map(Text, _input(shell, call, ())):
        slices, position = [], 0
        for found in re.finditer(rb"\$(?:[A-Za-z_]\w*(?:\([^()\n]*\))?|\{\w+\})", text.data):
            why = f"envsubst fills in {found[0].decode(errors='replace')} when it runs"
            slices += [*text.cut(position, found.start()), text.hole(*found.span(), why)]
            position = found.end()
        pieces.append(text.of(slices + text.cut(position)))
    print_out(shell, call, pieces)
