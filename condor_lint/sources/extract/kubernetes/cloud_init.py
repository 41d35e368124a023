"""The files that cloud-init's user data writes, and the commands that it runs."""

from __future__ import annotations

from condor_lint.findings import Coverage
from condor_lint.language.document import Document
from condor_lint.sources.extract.installing import is_read_by_default
from condor_lint.sources.extract.kubernetes.manifest import Manifest
from condor_lint.sources.extract.results import Extraction, FileState
from condor_lint.sources.extract.shell.commands import is_shell_script
from condor_lint.sources.extract.shell.interpreter import run_command, run_script
from condor_lint.sources.extract.shell.machine import Machine
from condor_lint.sources.extract.shell.placement import as_loose
from condor_lint.sources.extract.shell.text import with_line_end
from condor_lint.sources.extract.yaml_nodes import Node, Scalar


def is_user_data(root: Node) -> bool:
    return any(root.elements(key) for key in ("write_files", "runcmd", "bootcmd"))


def read_user_data(manifest: Manifest, root: Node) -> Extraction:
    """It adds to a machine image that is not seen, so its files are checked as a part of a host."""
    machine = Machine(folder="/")
    _run(machine, manifest, root.elements("bootcmd"))
    for entry in sorted(root.elements("write_files"), key=lambda each: _is_true(each, "defer")):
        path, content, origin = (
            machine.path(entry.string("path")),
            manifest.at(entry, "content"),
            manifest.origin(entry),
        )
        if content and entry.string("encoding") in ("", "text/plain"):
            machine.write(path, [content], origin, _is_true(entry, "append"))
        elif is_read_by_default(path) and (entry.get("content") or entry.get("source")):
            why = f"the content of {path}, at line {origin.line}, is encoded or fetched"
            machine.states.append(FileState(manifest.file, Coverage.PARTLY, why))
    _run(machine, manifest, root.elements("runcmd"))
    for path in [each for each in machine.written if each not in machine.followed]:
        for part in machine.content(path):  # a unit or a timer may run it
            if part.document.text.startswith(b"#!") and is_shell_script(path, part.document.text):
                run_script(machine, part.document)
    return as_loose(machine)


def _is_true(entry: Node, key: str) -> bool:
    return entry.string(key).lower() in ("true", "yes", "on")


def _run(machine: Machine, manifest: Manifest, commands: list[Node]) -> None:
    """cloud-init joins the commands into one script, so an `if` may span several."""
    waiting: list[Document] = []
    for command in (*commands, None):
        if isinstance(command, Scalar):
            waiting.append(with_line_end(manifest.document(command)))
            continue
        if waiting:
            run_script(machine, manifest.text.of(piece for each in waiting for piece in each.slices))
            waiting.clear()
        run_command(machine, manifest.words(command.elements()) if command else [])
