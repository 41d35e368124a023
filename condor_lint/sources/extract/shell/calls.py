"""One command as the shell hands it over: its words, its input and output, and the shell itself."""

from __future__ import annotations

import posixpath
from collections.abc import Container, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from condor_lint.language.document import Document
from condor_lint.language.records import Origin
from condor_lint.sources.extract.shell.machine import Branch, Machine
from condor_lint.sources.extract.shell.text import Text, after, as_path, spelled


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
        return [as_path(word) for before, word in pairs if word.text[:1] != b"-" and before.text not in with_value]


class Caller(Protocol):
    """What a command may ask of the shell that runs it."""

    machine: Machine
    branch: Branch

    @property
    def functions(self) -> Container[str]: ...
    def call(self, name: str, arguments: Sequence[Document], streams: Streams) -> None: ...
    def source(self, script: Document, arguments: Sequence[Document], streams: Streams) -> None: ...
    def subshell(self) -> AbstractContextManager[None]: ...
    def shift(self, count: int | None) -> None: ...


def print_out(shell: Caller, call: Call, pieces: Sequence[Document]) -> None:
    if call.streams.output is not None:
        shell.machine.work.handle(pieces)
        arms = shell.branch.arms[call.streams.depth :]
        call.streams.output.extend(Branch(arms, shell.branch.doubt if arms else "").around(each) for each in pieces)


def unknown_output(call: Call) -> Document:
    text = Text(call.words[0])
    hole = text.hole(0, len(text.data), f"what {text.shown(0, len(text.data))} prints is known only when it runs")
    return text.of((hole, after(hole, b"\n")))
