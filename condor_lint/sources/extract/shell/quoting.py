"""Finds where the quotes, expansions and heredocs of a script end, and hides them from the grammar.

tree-sitter-bash reads the structure of a script well, but not the text that matters here: it loses the rest of a script
at `${HOST:-\\$(FULL_HOSTNAME)}`, or at a heredoc that starts with a backslash, and misses expansions on indented lines.
So it is given an outline of the same length, in which every word is plain and a heredoc is a `<` redirection.
"""

from __future__ import annotations

import re
from typing import NamedTuple

MOST_NESTING = 40

_TOKEN = re.compile(
    rb"""(?P<comment>(?<![^\s;&|()])\#[^\n]*)
    |(?P<test>(?<![^\s;&|(])\[\[\s[^\n]{0,400}?\s\]\])
    |(?P<continued>\\\r?\n)
    |(?P<string><<<)
    |(?P<heredoc><<(?P<dash>-?)[ \t]*(?P<word>(?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|()<>'"\\])+))
    |(?P<nested>[<>=@?*+]\(|\(\()
    |(?P<quoted>\\.|\$?["']|`|\$[({])
    |(?P<structure>[()\n])""",
    re.X | re.S,
)
_IN_DOUBLE_QUOTES = re.compile(rb'\\.|["`]|\$[({$]', re.S)
_IN_BRACES = re.compile(rb"""\\.|["'`}]|\$[({]""", re.S)
_SIMPLE = re.compile(rb"""\\.|'[^']*'|\$'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|\$\$""", re.S)
_NOT_PLAIN = re.compile(rb"[^\w\s;&|()<>=+{}!]|(?<![^\s;&|()])[{}!](?=[^\s;&|()<>])|(?<=[^\s;&|()])[{}!]")


class Unreadable(ValueError):
    """Says why a script cannot be followed."""


class Heredoc(NamedTuple):
    start: int
    end: int
    expands: bool  # its delimiter is not quoted
    strips_tabs: bool


class Outline(NamedTuple):
    text: bytes
    heredocs: dict[int, Heredoc]  # by the offset of the `<<`


def outline(script: bytes) -> Outline:
    """Raises Unreadable."""
    masked, heredocs = bytearray(script), dict[int, Heredoc]()
    _commands(script, 0, 0, masked, heredocs)
    plain = re.sub(rb"(?<!\S)==(?!\S)", b"xx", re.sub(rb"[\r\f\v]", b" ", masked))  # the grammar expects a pattern next
    return Outline(_NOT_PLAIN.sub(b"x", plain), heredocs)


def end_of(script: bytes, start: int, depth: int = 0, quoted: bool = False) -> int:
    """The offset after the escape, quotation or expansion that begins at `start`. Raises Unreadable."""
    if depth > MOST_NESTING:
        raise Unreadable(f"its quotes and expansions are nested more than {MOST_NESTING} deep")
    if simple := _SIMPLE.match(script, start):
        return simple.end()
    opening = script[start : start + 2]
    if opening == b"$(":
        return _commands(script, start + 2, depth + 1, None, {})
    if opening == b"${" or b'"' in (opening[:1], opening.removeprefix(b"$")):
        closing, inner = (b"}", _IN_BRACES) if opening == b"${" else (b'"', _IN_DOUBLE_QUOTES)
        quoted, position = quoted or closing == b'"', start + (2 if opening[:1] == b"$" else 1)
        while found := inner.search(script, position):
            if found[0] == closing:
                return found.end()
            position = found.end() if quoted and found[0] == b"'" else end_of(script, found.start(), depth + 1, quoted)
    raise Unreadable("a quote or an expansion in it is never closed")


def _commands(script: bytes, position: int, depth: int, masked: bytearray | None, heredocs: dict[int, Heredoc]) -> int:
    """Passes over commands, up to the end of the script or, below the top, to the parenthesis that closes them."""
    if depth > MOST_NESTING:
        raise Unreadable(f"its parentheses are nested more than {MOST_NESTING} deep")

    def hide(start: int, end: int, filler: bytes) -> None:
        if masked is not None:
            masked[start:end] = filler * (end - start)

    waiting: list[re.Match[bytes]] = []
    opened = 0
    while token := _TOKEN.search(script, position):
        start, position = token.span()
        if token["comment"]:
            hide(start, position, b" ")
        elif token["continued"]:
            in_word = script[start - 1 : start].strip() and script[position : position + 1].strip()
            hide(start, position, b"x" if in_word and script[start - 1] not in b";&|" else b" ")
        elif token["test"]:
            hide(start, position, b"x")
        elif token["string"]:
            hide(start + 1, position, b" ")
        elif token["heredoc"]:
            waiting += [token] if b"$((" not in script[script.rfind(b"\n", 0, start) + 1 : start] or not depth else []
            hide(start + 1, position, b"x")
        elif token["nested"]:
            position = _commands(script, start + (1 if token[0] == b"((" else 2), depth + 1, None, {})
            hide(start + token[0].startswith(b"="), position, b"x")
        elif token["quoted"]:
            position = end_of(script, start, depth)
            hide(start, position, b"x")
        elif token[0] == b"\n":
            for opening in waiting:
                heredocs[opening.start()], end = heredoc_at(script, position, opening["word"], bool(opening["dash"]))
                hide(position, end, b" ")
                position = end
            waiting.clear()
        else:
            opened += 1 if token[0] == b"(" else -1
            if depth and opened < 0:
                return position
    if depth:
        raise Unreadable("a parenthesis in it is never closed")
    return len(script)


def heredoc_at(script: bytes, start: int, word: bytes, strips_tabs: bool) -> tuple[Heredoc, int]:
    """The heredoc whose body starts at an offset, and the offset after its closing line, which may be missing."""
    delimiter = re.sub(rb"""["'\\]""", b"", word)
    closing = re.compile(rb"^" + rb"\t*" * strips_tabs + re.escape(delimiter) + rb"\r?(\n|\Z)", re.M)
    found = closing.search(script, start)
    end, rest = found.span() if found else (len(script), len(script))
    return Heredoc(start, end, delimiter == word, strips_tabs), rest
