"""What single commands do to a machine. Of any other command, only the paths that it names are remembered."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from condor_lint.findings import Coverage
from condor_lint.language.document import Arm, Document
from condor_lint.language.records import UNKNOWN_PART, Gap, Origin
from condor_lint.sources.extract.results import FileState
from condor_lint.sources.extract.shell.editing import after_sed
from condor_lint.sources.extract.shell.machine import Branch, Machine, is_setting
from condor_lint.sources.extract.shell.placement import is_read_by_default
from condor_lint.sources.extract.shell.printing import echo, printf
from condor_lint.sources.extract.shell.text import Text, after, spelled

if TYPE_CHECKING:
    from condor_lint.sources.extract.shell.interpreter import Shell

_SHELLS = frozenset({"sh", "bash", "dash", "ash", "ksh", "zsh"})
_WRAPPERS = frozenset({"sudo", "exec", "env", "command", "nohup", "time", "tini", "dumb-init", "gosu", "su-exec"})
# They print nothing, and move no file.
_QUIET = re.compile(
    r"mkdir|chmod|chown|chgrp|touch|true|false|:|\[.*|test|set|exit|return|break|continue|sleep|umask|wait|trap|\(\(.*",
    re.S,
)
_ASSIGNMENT = re.compile(rb"[\w.]+=")


class Streams(NamedTuple):
    input: Sequence[Document] | None = None  # None where it is not known
    output: list[Document] | None = None  # None where nothing keeps it
    depth: int = 0  # the number of undecided branches around the place where the output was opened


class Call(NamedTuple):
    words: list[Document]
    streams: Streams

    @property
    def name(self) -> str:
        return posixpath.basename(spelled(self.words[0]))

    @property
    def origin(self) -> Origin:
        return Text(self.words[0]).origin(0)

    @property
    def options(self) -> list[str]:
        return [spelled(each) for each in self.words[1:] if each.text.startswith(b"-")]

    def operands(self, *with_value: bytes) -> list[str]:
        """The arguments that are no options, nor values of the options given."""
        pairs = zip(self.words, self.words[1:])
        return [spelled(word) for before, word in pairs if word.text[:1] != b"-" and before.text not in with_value]


def carry_out(shell: Shell, call: Call) -> None:
    words = _unwrapped(call.words)
    starts_daemons = bool(words) and re.search(rb"condor_master|supervisord|\.sh$", words[0].text) is not None
    prints = bool(words) and words[0].text in (b"echo", b"printf")
    for word in call.words[: len(call.words) - len(words)] if prints else call.words:
        _pass_setting(shell, word, starts_daemons)
    if not words:
        return
    call = call._replace(words=words)
    if call.name in shell.functions:
        shell.call(call.name, words[1:], call.streams)
    elif not _QUIET.fullmatch(spelled(words[0])):
        _COMMANDS.get(call.name, _other)(shell, call)


def _unwrapped(words: list[Document]) -> list[Document]:
    """The command itself, without `NAME=value`, `sudo -u condor` and the like before it."""
    position = 0
    while position < len(words):
        name = posixpath.basename(spelled(words[position]))
        if _ASSIGNMENT.match(words[position].text) or (position and name.startswith("-")):
            position += 2 if name in ("-u", "--user") else 1
        elif name in _WRAPPERS or (name in ("", UNKNOWN_PART) and _is_known(words, position)):
            position += 2 if name in ("gosu", "su-exec") else 1
        else:
            break
    return words[position:]


def _is_known(words: list[Document], position: int) -> bool:
    """Whether a known command follows, as after `$SUDO`."""
    return position + 1 < len(words) and spelled(words[position + 1]) in _COMMANDS


def _pass_setting(shell: Shell, word: Document, starts_daemons: bool) -> None:
    """`_CONDOR_X=1 condor_q` and `docker run -e _CONDOR_X=1` set a knob, but for one command only."""
    found = re.match(rb"(?:--env=|-e)?([\w.]+)=", word.text)
    if found and is_setting(found[1].decode()):
        pair, origin = Text(word).part(found.start(1)), Text(word).origin(0)
        alone = Branch((*shell.branch.arms, Arm(f"{origin.file}:{origin.line}", 0, 2)), "it is set for one command")
        shell.machine.export_pair(pair, shell.branch if starts_daemons else alone)


def _print(shell: Shell, call: Call, pieces: Sequence[Document]) -> None:
    if call.streams.output is not None:
        arms = shell.branch.arms[call.streams.depth :]
        call.streams.output.extend(Branch(arms, shell.branch.doubt if arms else "").around(each) for each in pieces)


def _unknown_output(call: Call) -> Document:
    text = Text(call.words[0])
    hole = text.hole(0, len(text.data), f"what {text.shown(0, len(text.data))} prints is known only when it runs")
    return text.of((hole, after(hole, b"\n")))


def _matching(machine: Machine, operand: str) -> list[str]:
    path = machine.path(operand)
    if not re.search(r"[*?\[]", path) or path.count("*") > 4:
        return [path]
    found = (each for each in machine.paths() if each.count("/") == path.count("/") and fnmatchcase(each, path))
    return sorted(found) or [path]


def _input(shell: Shell, call: Call, operands: Sequence[str]) -> list[Document]:
    if not operands:
        return [_unknown_output(call)] if call.streams.input is None else list(call.streams.input)
    contents = (shell.machine.documents(path) for each in operands for path in _matching(shell.machine, each))
    return [each for parts in contents for each in parts or [_unknown_output(call)]]


def _cat(shell: Shell, call: Call) -> None:
    if call.streams.output is not None:
        shell.machine.mentioned.update(map(shell.machine.path, call.operands()))
        _print(shell, call, _input(shell, call, call.operands()))


def _tee(shell: Shell, call: Call) -> None:
    pieces = _input(shell, call, ())
    appends = any(re.fullmatch(r"-[ip]*a[ip]*|--append", each) for each in call.options)
    for path in map(shell.machine.path, call.operands()):
        shell.machine.write(path, pieces, call.origin, appends, shell.branch)
    _print(shell, call, pieces)


def _copy(shell: Shell, call: Call) -> None:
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


def _copy_one(shell: Shell, call: Call, source: str, target: str) -> None:
    machine = shell.machine
    files = machine.below(source)
    if source == "/dev/stdin":
        machine.write(target, _input(shell, call, ()), call.origin, False, shell.branch)
    elif not files:
        machine.mentioned.add(source)
        if is_read_by_default(target) or re.fullmatch(r"/etc/condor(-ce)?(/config\.d|/\*)?", target):
            machine.missing.append(Gap(target, f"it is copied from {source}, which was not seen", call.origin))
    for path in files if source != target else ():
        pieces = machine.documents(path)
        if call.name == "mv" and not shell.branch.doubt:
            machine.remove(path)
        machine.mentioned.add(path)
        machine.write(target + path[len(source) :], pieces, call.origin, False, shell.branch)


def _remove(shell: Shell, call: Call) -> None:
    """A file that may be removed, or that a test writes and then removes, is still checked."""
    machine = shell.machine
    for path in [path for each in call.operands() for top in _matching(machine, each) for path in machine.below(top)]:
        if not shell.branch.doubt and (path in machine.copied or UNKNOWN_PART not in path):
            machine.remove(path)


def _sed(shell: Shell, call: Call) -> None:
    machine, operands = shell.machine, call.operands(b"-e", b"--expression")
    scripts = [word.text for before, word in zip(call.words, call.words[1:]) if before.text in (b"-e", b"--expression")]
    if not scripts and operands:
        scripts = [operands.pop(0).encode()]
    why = f"`sed` changes it at {posixpath.basename(call.words[0].file)}:{call.origin.line}"
    if not any(re.match(r"-[Ern]*i|--in-place", each) for each in call.options):
        machine.mentioned.update(map(machine.path, operands))
        pieces = [after_sed(each, scripts, why) for each in _input(shell, call, operands)]
        _print(shell, call, [_unknown_output(call)] if "-n" in call.options else pieces)
        return
    for path in (path for each in operands for path in _matching(machine, each)):
        parts = [part._replace(document=after_sed(part.document, scripts, why)) for part in machine.content(path)]
        if parts:
            machine.put(path, parts)
        if is_read_by_default(path) or re.search(r"condor[_/]config", path):
            machine.missing.append(Gap(f"the changes to {path}", why, call.origin))
            machine.states += [FileState(part.document.file, Coverage.PARTLY, why) for part in parts]
            edits = f"line {call.origin.line} edits {path} with sed, which condor-lint does not follow"
            machine.states.append(FileState(call.words[0].file, Coverage.PARTLY, edits))


def _envsubst(shell: Shell, call: Call) -> None:
    pieces = []
    for text in map(Text, _input(shell, call, ())):
        slices, position = [], 0
        for found in re.finditer(rb"\$(?:[A-Za-z_]\w*(?:\([^()\n]*\))?|\{\w+\})", text.data):
            why = f"envsubst fills in {found[0].decode(errors='replace')} when it runs"
            slices += [*text.cut(position, found.start()), text.hole(*found.span(), why)]
            position = found.end()
        pieces.append(text.of(slices + text.cut(position)))
    _print(shell, call, pieces)


def _change_folder(shell: Shell, call: Call) -> None:
    operands = call.operands()
    shell.machine.folder = shell.machine.path(operands[0]) if operands else UNKNOWN_PART


def _forget(shell: Shell, call: Call) -> None:
    """read, getopts and shift."""
    for name in call.operands():
        shell.machine.variables.pop(name, None)
    if call.name == "shift":
        shell.forget_arguments()


def _source(shell: Shell, call: Call) -> None:
    if len(call.words) > 1 and not _run_file(shell, call._replace(words=call.words[1:])):
        variables = shell.machine.variables  # it may have set any of them
        for name in [name for name, value in variables.items() if not value.text.startswith(b"/")]:
            del variables[name]


def _run_file(shell: Shell, call: Call) -> bool:
    """Follows a shell script that the machine holds."""
    machine, name = shell.machine, spelled(call.words[0])
    folders = () if "/" in name else ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/bin")
    for path in (machine.path(name), *(f"{folder}/{name}" for folder in folders)):
        if parts := machine.content(path):
            script = parts[0].document
            if is_shell_script(path, script.text):
                machine.followed.add(path)
                shell.source(script, call.words[1:], call.streams)
            else:
                machine.mentioned.update(re.findall(r"/etc/condor[\w./-]*", spelled(script)))
            return True
    return False


def is_shell_script(path: str, data: bytes) -> bool:
    if data.startswith(b"#!"):
        return re.match(rb"#!.*\b(ba|da|a|k|z)?sh\b", data[:200]) is not None
    return path.endswith((".sh", ".bash", ".env"))


def _other(shell: Shell, call: Call) -> None:
    """A shell, a script, or a program that may be given one, as `su`, `ssh` and `docker exec` are."""
    words, names = call.words, [posixpath.basename(spelled(each)) for each in call.words]
    runs = next((index for index, name in enumerate(names) if name in _SHELLS or name in ("su", "runuser")), None)
    flag = next((index for index, name in enumerate(names[:-1]) if re.fullmatch(r"-[a-z]*c[a-z]*", name)), None)
    with shell.subshell():
        if runs is not None and flag is not None and runs < flag:
            return shell.source(words[flag + 1], words[flag + 3 :], call.streams)
        if call.name in ("eval", "ssh") and len(words) > 1 and b" " in words[-1].text:
            return shell.source(words[-1], (), call.streams)
        if call.streams.input and ((runs is not None and not call.operands()[runs:]) or call.name == "ssh"):
            return shell.source(call.streams.input[0], (), call.streams._replace(input=None))
        given = [each for each in words[1:] if not each.text.startswith(b"-")] if call.name in _SHELLS else words
        if given and _run_file(shell, call._replace(words=given)):
            return None
    shell.machine.mentioned.update(map(shell.machine.path, call.operands()))
    return _print(shell, call, [_unknown_output(call)]) if call.streams.output is not None else None


_COMMANDS: dict[str, Callable[[Shell, Call], None]] = {
    "echo": lambda shell, call: _print(shell, call, [echo(call.words[0], call.words[1:])]),
    "printf": lambda shell, call: _print(shell, call, [printf(call.words[0], call.words[1:])]),
    "cat": _cat,
    "tee": _tee,
    "sed": _sed,
    "envsubst": _envsubst,
    "rm": _remove,
    **dict.fromkeys(("cp", "mv", "ln", "install"), _copy),
    **dict.fromkeys(("cd", "pushd", "popd"), _change_folder),
    **dict.fromkeys(("read", "getopts", "shift"), _forget),
    **dict.fromkeys(("source", "."), _source),
}
