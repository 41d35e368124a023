"""A script with its syntax tree."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from condor_lint.language.document import Document
from condor_lint.sources.extract.shell.quoting import Heredoc, Unreadable, outline
from condor_lint.sources.extract.shell.text import Text
from condor_lint.sources.extract.shell.words import MOST_BYTES


class Script(NamedTuple):
    text: Text
    root: Node
    heredocs: dict[int, Heredoc]


@lru_cache(maxsize=256)
def parse(document: Document) -> Script:
    if len(document.text) > MOST_BYTES:
        raise Unreadable(f"it is larger than {MOST_BYTES:,} bytes")
    marked = document.text.startswith(b"\xef\xbb\xbf")
    text = Text(Text(document).part(3) if marked else document)
    plain = outline(text.data)
    return Script(text, Parser(Language(tree_sitter_bash.language())).parse(plain.text).root_node, plain.heredocs)
