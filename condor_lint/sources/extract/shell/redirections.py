"""Where a command's input comes from, and which file its output goes into."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from condor_lint.language.document import Document
from condor_lint.sources.extract.shell.calls import Caller, Streams
from condor_lint.sources.extract.shell.machine import Branch
from condor_lint.sources.extract.shell.script import Script
from condor_lint.sources.extract.shell.text import after, as_path, rebuilt
from condor_lint.sources.extract.shell.words import Expander


@contextmanager
def redirected(
    shell: Caller, script: Script, expander: Expander, redirects: Sequence[Node], streams: Streams
) -> Iterator[Streams]:
    text = script.text
    targets: list[tuple[str, list[Document], int, bool]] = []
    for redirect in redirects:
        destinations = redirect.children_by_field_name("destination")
        start = redirect.start_byte
        operator = re.match(rb"(\d*)(<<<|<<|&?>>|>&|&?>|<)", text.data[start : start + 8])
        if not (operator and destinations) or operator[1] not in (b"", b"0", b"1"):
            continue
        if operator[2] == b"<<":
            body = script.heredocs.get(start + len(operator[1]))
            streams = streams._replace(input=[expander.heredoc(body)] if body else [])
            continue
        word = expander.word(*destinations[0].byte_range)
        path = shell.machine.path(as_path(word))
        if operator[2] == b"<<<":
            streams = streams._replace(input=[rebuilt(word, (*word.slices, after(word.slices[-1], b"\n")))])
        elif operator[2] == b"<":
            streams = streams._replace(input=shell.machine.documents(path) or None)
        elif operator[2] == b">&" or path.startswith("/dev/"):
            streams = streams._replace(output=None)
        else:
            targets.append((path, [], start, operator[2].endswith(b">>")))
            streams = Streams(streams.input, targets[-1][1], len(shell.branch.arms))
    yield streams
    for path, output, start, appends in targets:
        place = text.instead(start, start, b"")  # it may stand in an undecided branch of a template
        branch = Branch(shell.branch.arms + place.arms, shell.branch.doubt or place.doubt)
        shell.machine.write(path, output, text.origin(start), appends, branch)
