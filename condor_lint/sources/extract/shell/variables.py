"""Assignments to a script's variables, and what is known of them after a branch."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count, takewhile

from tree_sitter import Node

from condor_lint.language.document import Document
from condor_lint.sources.extract.shell.calls import Caller
from condor_lint.sources.extract.shell.machine import is_setting
from condor_lint.sources.extract.shell.text import Text, after, rebuilt, slices_of, spelled
from condor_lint.sources.extract.shell.words import MOST_BYTES, Expander


class Assigner:
    def __init__(self, shell: Caller) -> None:
        self._shell = shell
        self._names: dict[str, Document] = {}  # where each variable was last assigned
        self.exports_all = False  # `set -a`
        self._hidden: list[dict[str, Document | None]] = [{}]  # for each call, what its local variables hide

    @property
    def arguments(self) -> list[Document]:
        """`$1` and those after it. There are none where they are not known."""
        variables = self._shell.machine.variables
        names = takewhile(variables.__contains__, map(str, count(1)))
        return [variables[name] for name in names] if "@" in variables else []

    def set_arguments(self, arguments: Sequence[Document]) -> None:
        variables = self._shell.machine.variables
        for name in [name for name in variables if name.isdigit() or name in ("@", "*")]:
            del variables[name]
        variables.update((str(number), each) for number, each in enumerate(arguments, 1))
        if arguments and len({each.file for each in arguments}) == 1:
            spaced = [piece for each in arguments for piece in (*slices_of(each), after(slices_of(each)[-1], b" "))]
            variables["@"] = variables["*"] = rebuilt(arguments[0], spaced[:-1])

    @contextmanager
    def frame(self, arguments: Sequence[Document]) -> Iterator[None]:
        """The arguments and the local variables of one call."""
        outer, variables = self.arguments, self._shell.machine.variables
        self.set_arguments(arguments)
        self._hidden.append({})
        yield
        for name, value in self._hidden.pop().items():
            variables.pop(name, None)
            variables.update({name: value} if value else {})
        self.set_arguments(outer)

    def assign(self, expander: Expander, node: Node, exports: bool) -> None:
        text = expander.text
        found = re.compile(rb"(\w+)(\+?)=").match(text.data, node.start_byte, node.end_byte)
        if not found:
            return
        name, variables = found[1].decode(), self._shell.machine.variables
        value = expander.word(found.end(), node.end_byte)
        if text.data.startswith(b"(", found.end()):
            value = text.of([text.hole(found.end(), node.end_byte, f"{name} is an array")])
        if found[2]:
            old = variables.get(name)
            known = old and old.file == value.file and len(old.text) < MOST_BYTES
            head = slices_of(old) if old and known else [text.hole(*found.span(1), f"${name} is not known")]
            value = text.of((*head, *value.slices))
        self._shell.machine.work.handle([value])
        variables[name], self._names[name] = value, text.part(*found.span(1))
        if exports or self.exports_all or (is_setting(name) and name[8:] in self._shell.machine.settings):
            self._shell.machine.export(self._names[name], value, self._shell.branch)

    def declare(self, expander: Expander, node: Node) -> None:
        """export, local, readonly and declare."""
        exports = bool(re.match(rb"export\s(?!-n)|\w+\s+-\w*x", expander.text.data[slice(*node.byte_range)]))
        for child in node.named_children:
            pair = expander.word(*child.byte_range)
            name = spelled(pair)
            if expander.text.data.startswith(b"local", node.start_byte):
                own = name.partition("=")[0]
                self._hidden[-1].setdefault(own, self._shell.machine.variables.get(own))
            if re.match(rb"\w+\+?=", expander.text.data[slice(*child.byte_range)]):
                self.assign(expander, child, exports)
            elif exports and name in self._names and name in self._shell.machine.variables:
                self._shell.machine.export(self._names[name], self._shell.machine.variables[name], self._shell.branch)
            elif exports:
                self._shell.machine.export_pair(pair, self._shell.branch)


def agreed(
    before: Mapping[str, Document], outcomes: Sequence[Mapping[str, Document]], doubt: str
) -> Iterator[tuple[str, Document]]:
    """The variables that are known whichever arm was taken."""
    for name, value in outcomes[0].items():
        values = [each[name] for each in outcomes if name in each]
        if len(values) == len(outcomes) and all(each.text == value.text for each in values):
            yield name, value
        elif len(values) == len(outcomes) and name in before and b"\n" in before[name].text:
            yield name, _grown(before[name], values, doubt)


def _grown(before: Document, outcomes: Sequence[Document], doubt: str) -> Document:
    """Lines of text to which a branch may have added more: the first lines stand, and the rest is a hole."""
    if not all(each.file == before.file and each.text.startswith(before.text) for each in outcomes):
        return rebuilt(before, [Text(before).hole(0, len(before.text), doubt)])
    return rebuilt(before, (*slices_of(before), Text(before).hole(len(before.text), len(before.text), doubt)))
