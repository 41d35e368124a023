"""A template's syntax tree, with the place of each tag and each run of literal text.

jinja2 records only line numbers. Its parser is therefore given tokens whose "line" is an index into a table of places.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.lexer import TokenStream
from jinja2.parser import Parser

from condor_lint.sources.extract.jinja.pieces import Piece, text_of
from condor_lint.sources.extract.jinja.values import MAX_SIZE, NotRendered

_MAX_TOKENS = 100_000
_HEADER = re.compile(r"#jinja2:(.*)\n")
_OPTION = re.compile(r"""(\w+)\s*:\s*(?:'([^']*)'|"([^"]*)"|(\w+))""")
_SWITCHES = ("trim_blocks", "lstrip_blocks")
_DELIMITER = re.compile(r"(block|variable|comment)_(start|end)_string")
Options = tuple[tuple[str, Any], ...]


@lru_cache(maxsize=16)
def _environment(options: Options) -> Environment:
    chosen: dict[str, Any] = {"trim_blocks": True, **dict(options)}
    return Environment(keep_trailing_newline=True, extensions=["jinja2.ext.do"], **chosen)


def _header_options(header: str) -> Options:
    options: dict[str, Any] = {}
    for name, *spellings in _OPTION.findall(header):
        value = "".join(spellings)
        if name in _SWITCHES:
            options[name] = value.lower() == "true"
        elif _DELIMITER.fullmatch(name) and value:
            options[name] = value
    return tuple(options.items())


class Template:
    """Raises NotRendered. In a YAML value, unlike a file, Ansible takes the backslashes of `{{ '\\1' }}` literally."""

    def __init__(self, pieces: Sequence[Piece], options: Options = (), *, in_yaml: bool = False) -> None:
        self.pieces, self.text, self._in_yaml = pieces, text_of(pieces), in_yaml
        self._starts = list(accumulate((len(piece.text) for piece in pieces), initial=0))
        self._places: list[tuple[int, int]] = []
        if len(self.text) > MAX_SIZE:
            raise NotRendered(f"it is longer than {MAX_SIZE:,} characters")
        header = _HEADER.match(self.text)
        self._reached = header.end() if header else 0
        try:
            environment = _environment(options + (_header_options(header[1]) if header else ()))
            parser = Parser(environment, "")
            parser.stream = TokenStream(environment.lexer.wrap(self._tokens(environment)), None, None)
            self.body = parser.parse().body
        except (TemplateSyntaxError, AssertionError, ValueError, SyntaxError) as error:
            piece = self._piece_at(self._reached)
            line = piece.source.content.count(b"\n", 0, piece.start) + 1
            raise NotRendered(f"it is not valid Jinja at line {line}: {str(error).split('. ')[0]}") from None
        except RecursionError:
            raise NotRendered("it is nested too deeply") from None

    def _tokens(self, environment: Environment) -> Iterator[tuple[int, str, str]]:
        inside = ""
        for count, (_, kind, text) in enumerate(environment.lex(self.text[self._reached :])):
            if count > _MAX_TOKENS:
                raise NotRendered(f"it has more than {_MAX_TOKENS:,} words of Jinja")
            start = max(self.text.find(text, self._reached), self._reached)  # `{%-` drops the space before it
            self._reached = start + len(text)
            if kind in ("data", "variable_begin", "block_begin"):
                inside = kind
                self._places.append((start, self._reached))
            elif kind in ("variable_end", "block_end"):
                self._places[-1] = (self._places[-1][0], start + len(text.rstrip()))
            elif kind == "string" and self._in_yaml and inside == "variable_begin":
                text = text.replace("\\", "\\\\")
            yield len(self._places) - 1, kind, text

    def _index(self, offset: int) -> int:
        return min(bisect_right(self._starts, offset), len(self.pieces)) - 1

    def _piece_at(self, offset: int) -> Piece:
        index = self._index(offset)
        return self.pieces[index].cut(offset - self._starts[index], offset - self._starts[index] + 1)

    def literal(self, node: nodes.TemplateData) -> list[Piece]:
        first, last = self._places[node.lineno]
        indexes = range(self._index(first), self._index(last - 1) + 1) if last > first else ()
        return [
            self.pieces[each].cut(max(0, first - self._starts[each]), last - self._starts[each]) for each in indexes
        ]

    def tag(self, node: nodes.Node) -> Piece:
        """The whole tag that a node stands in. Its text is shortened for use in a message."""
        first, last = self._places[node.lineno]
        head, tail = self._piece_at(first), self._piece_at(last - 1)
        text = " ".join(self.text[first : min(last, first + 400)].split())
        text = text if len(text) <= 80 else f"{text[:72]} ... {text[-2:]}"
        return Piece(text, head.source, head.start, max(head.start, tail.end), doubt=head.doubt, arms=head.arms)
