"""What single commands do to a machine. Of any other command, only the paths that it names are remembered."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from condor_lint.findings import Coverage
from condor_lint.language.document import Arm, Document
from condor_lint.language.records import UNKNOWN_PART
from condor_lint.sources.classify.mentions import settings_in
from condor_lint.sources.extract.results import FileState
from condor_lint.sources.extract.shell.calls import Call, Caller, print_out, unknown_output
from condor_lint.sources.extract.shell.file_commands import cat, copy, envsubst, remove, sed, sed_in_disguise, tee
from condor_lint.sources.extract.shell.machine import Branch, is_setting
from condor_lint.sources.extract.shell.printing import echo, printf
from condor_lint.sources.extract.shell.text import Text, as_path, spelled

_SHELLS = frozenset({"sh", "bash", "dash", "ash", "ksh", "zsh"})
_WRAPPERS = frozenset({"sudo", "exec", "env", "command", "nohup", "time", "tini", "dumb-init", "gosu", "su-exec"})
# They print nothing, and move no file.
_QUIET = re.compile(
    r"mkdir|chmod|chown|chgrp|touch|true|false|:|\[.*|test|set|exit|return|break|continue|sleep|umask|wait|trap|\(\(.*",
    re.S,
)
_FILTERS = frozenset({"grep", "egrep", "awk", "cut", "head", "tail", "wc", "less", "more", "logger"})
_READ_ALL = ([b"-r", b"-d", b""], [b"-rd", b""], [b"-d", b"", b"-r"], [b"-d", b""])
_ASSIGNMENT = re.compile(rb"[\w.]+=")


def carry_out(shell: Caller, call: Call) -> None:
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


def _pass_setting(shell: Caller, word: Document, starts_daemons: bool) -> None:
    """`_CONDOR_X=1 condor_q` and `docker run -e _CONDOR_X=1` set a knob, but for one command only."""
    found = re.match(rb"(?:--env=|-e)?([\w.]+)=", word.text)
    if found and is_setting(found[1].decode()):
        pair, origin = Text(word).part(found.start(1)), Text(word).origin(0)
        alone = Branch((*shell.branch.arms, Arm(f"{origin.file}:{origin.line}", 0, 2)), "it is set for one command")
        shell.machine.export_pair(pair, shell.branch if starts_daemons else alone)


def _change_folder(shell: Caller, call: Call) -> None:
    operands = call.operands()
    shell.machine.folder = shell.machine.path(operands[0]) if operands else UNKNOWN_PART


def _read(shell: Caller, call: Call) -> None:
    """`read -r -d '' NAME <<EOF` takes the whole heredoc. Whatever else is read is unknown."""
    variables, given = shell.machine.variables, call.streams.input
    for name in call.operands():
        variables.pop(name, None)
    if given and len(given) == 1 and [each.text for each in call.words[1:-1]] in _READ_ALL:
        text = Text(given[0])
        variables[spelled(call.words[-1])] = text.part(
            len(text.data) - len(text.data.lstrip()), len(text.data.rstrip())
        )


def _shift(shell: Caller, call: Call) -> None:
    count = call.words[1].text if len(call.words) > 1 else b"1"
    shell.shift(int(count) if re.fullmatch(rb"\d{1,3}", count) else None)


def _source(shell: Caller, call: Call) -> None:
    if len(call.words) > 1 and not _run_file(shell, call._replace(words=call.words[1:])):
        variables = shell.machine.variables  # it may have set any of them
        for name in [name for name, value in variables.items() if not value.text.startswith(b"/")]:
            del variables[name]


def _run_file(shell: Caller, call: Call) -> bool:
    """Follows a shell script that the machine holds."""
    machine, name = shell.machine, as_path(call.words[0])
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


def _other(shell: Caller, call: Call) -> None:
    """A shell, a script, or a program that may be given one, as `su`, `ssh` and `docker exec` are."""
    if editing := sed_in_disguise(call):
        return sed(shell, editing)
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
    if _is_given_settings(call):
        why = f"line {call.origin.line} gives HTCondor settings to a program, which condor-lint does not follow"
        shell.machine.states.append(FileState(words[0].file, Coverage.PARTLY, why))
    return print_out(shell, call, [unknown_output(call)]) if call.streams.output is not None else None


def _is_given_settings(call: Call) -> bool:
    """As in `condor_config_val -set`, or in a heredoc for `python -` or `kubectl apply -f -`."""
    if call.name == "condor_config_val":
        return not {"-set", "-rset"}.isdisjoint(call.options)
    own = [each.text for each in call.streams.input or () if each.file == call.words[0].file]
    return call.name not in _FILTERS and bool(settings_in(b"".join(own)))


_COMMANDS: dict[str, Callable[[Caller, Call], None]] = {
    "echo": lambda shell, call: print_out(shell, call, [echo(call.words[0], call.words[1:])]),
    "printf": lambda shell, call: print_out(shell, call, [printf(call.words[0], call.words[1:])]),
    "cat": cat,
    "tee": tee,
    "sed": sed,
    "envsubst": envsubst,
    "rm": remove,
    **dict.fromkeys(("cp", "mv", "ln", "install"), copy),
    **dict.fromkeys(("cd", "pushd", "popd"), _change_folder),
    **dict.fromkeys(("read", "getopts"), _read),
    "shift": _shift,
    **dict.fromkeys(("source", "."), _source),
}
