"""Parses ERB and EPP templates, whose tags are alike and hold Ruby or Puppet."""

from __future__ import annotations

import re
from collections.abc import Callable

from condor_lint.sources.extract.puppet.ruby import RubyParser
from condor_lint.sources.extract.puppet.syntax import PuppetParser
from condor_lint.sources.extract.rendering.expressions import BadSyntax, Node, Parser
from condor_lint.sources.extract.rendering.nesting import Nesting
from condor_lint.sources.extract.rendering.values import Place, Unrenderable

_TAG = re.compile(r"<%(?:(?P<escape>%)|(?P<kind>[-=#]?)(?P<code>.*?)(?:(?P<trim>-%>(?:\r?\n)?)|%>|(?P<open>\Z)))", re.S)
_MOST_TAGS = 10_000
_END = r"(?=[\n;]|\Z)"
_RUBY_STRING = r""""(?:\\.|[^"\\])*(?:"|\\?\Z)|'(?:\\.|[^'\\])*(?:'|\\?\Z)"""
_RUBY_STATEMENT = rf"(?:{_RUBY_STRING}|[^\n;#])+"
_RUBY_OPENS = re.compile(r"(?:^|=\s*)(?:if|unless|case|begin|def|(?:while|until|for)\b(?!.*\bdo\b))\b|\bdo\b|\{")
_RUBY_CLOSES = re.compile(r"(?<![.\w])end\b|\}")


def parse_erb(file: str, text: str) -> Node:
    """As Puppet reads it, with the trim mode `-`."""
    return _parse(file, text, RubyParser, _ruby_statement)


def parse_epp(file: str, text: str) -> Node:
    return _parse(file, text, PuppetParser, _puppet_statement)


def _parse(file: str, text: str, language: type[Parser], statement: Callable[..., None]) -> Node:
    nesting, done = Nesting(Place(file, 0, len(text))), 0

    if text.count("<%") > _MOST_TAGS:
        raise Unrenderable(f"it has more than {_MOST_TAGS:,} tags")

    def literal(start: int, end: int) -> None:
        if start < end:
            nesting.add(Node("print", Place(file, start, end), None, (language(file, text).literal(start, end),)))

    for tag in _TAG.finditer(text):
        before = text[done : tag.start()]
        kept = before.rstrip(" \t")
        starts_line = kept.endswith("\n") or not kept
        trimmed = tag["kind"] == "-" and (starts_line or language is PuppetParser)
        literal(done, done + len(kept if trimmed else before))
        done = tag.end()
        if tag["escape"]:
            literal(tag.start(), tag.end() - 1)
            continue
        parser = language(file, text, *tag.span("code"))
        if tag["open"] is not None:
            raise parser.failure()
        if tag["kind"] == "=":
            place = Place(file, tag.start(), tag.end("code") + (3 if tag["trim"] else 2))
            nesting.add(Node("print", place, None, (_expression(parser, r"\s*\Z"),)))
        elif tag["kind"] != "#":
            while parser.take(r"[\n;]") or not parser.sees(r"\Z"):
                if not parser.sees(r"[\n;]|\Z"):
                    parser.match(parser.BLANK)
                    statement(parser, nesting)
    literal(done, len(text))
    return nesting.tree()


def _expression(parser: Parser, closing: str, skip: str = ".*") -> Node:
    """The expression up to `closing`. One that is not understood is unknown, and `skip` passes over it."""
    parser.match(r"\s*")
    start = parser.at
    try:
        node = parser.expression()
        parser.need(closing)
    except BadSyntax:
        parser.at = start
        parser.match(skip)
        return parser.node("opaque", start)
    return node


def _conditional(parser: Parser, nesting: Nesting, keyword: str, test: Node) -> None:
    if keyword == "elsif":
        nesting.otherwise()
    if keyword == "unless":
        test = Node("call", test.place, "!", (test,))
    nesting.begin(parser.node("if", test.place.start, None, test), chained=keyword == "elsif")


def _ruby_statement(parser: Parser, nesting: Nesting) -> None:
    start = parser.at
    if found := parser.match(r"(if|elsif|unless)\b(?![^\n;]*\bend\b)"):
        _conditional(parser, nesting, found[0], _expression(parser, rf"then\b|{_END}", _RUBY_STATEMENT))
    elif parser.match(r"case\b"):
        # An `if` that is never true, of which each `when` is an `elsif`.
        subject = _expression(parser, _END, _RUBY_STATEMENT)
        nesting.begin(parser.node("if", start, subject, parser.node("constant", start, False)))
    elif parser.match(r"when\b"):
        try:
            options = parser.until(rf"then\b|{_END}", parser.expression)
        except BadSyntax:
            parser.match(_RUBY_STATEMENT)
            options = [parser.node("opaque", start)]
        subject = nesting.head.value
        if not isinstance(subject, Node):
            raise parser.failure()
        nesting.otherwise()
        nesting.begin(
            parser.node("if", start, subject, parser.node("case", start, None, subject, *options)), chained=True
        )
    elif parser.match(r"else\b"):
        nesting.otherwise()
    elif parser.match(r"end\b[^\n;]*|\}[^\n;]*"):
        nesting.end()
    else:
        _ruby_action(parser, nesting, start)


def _ruby_action(parser: Parser, nesting: Nesting, start: int) -> None:
    try:
        if found := parser.match(r"(@?\w+)\s*=(?![=~])"):
            node = parser.node("assign", start, found[1], parser.expression())
            parser.need(_END)
            nesting.add(node)
            return
        items = parser.expression()
        loop = parser.need(r"\.each(_pair|_with_index|)(?:\(\))?\s*(?:do|\{)\s*\|([\w\s,]+)\|")
        if loop[1] == "_with_index":
            items = Node("call", items.place, "pairs_with_index", (items,))
        nesting.begin(parser.node("each", start, re.findall(r"\w+", loop[2]), items))
    except BadSyntax:
        parser.at = start
        code = re.sub(_RUBY_STRING, "", parser.need(_RUBY_STATEMENT)[0])
        if re.search(r"(?<![.\w])(next|break|return)\b", code):
            nesting.add(parser.node("leave", start))
        nesting.add(parser.node("forget", start))
        for _ in range(len(_RUBY_OPENS.findall(code)) - len(_RUBY_CLOSES.findall(code))):
            is_choice = re.search(r"\b(if|unless|case)\b", code)
            nesting.begin(parser.node("if" if is_choice else "each", start, [], parser.node("opaque", start)))


def _puppet_statement(parser: PuppetParser, nesting: Nesting) -> None:
    start = parser.at
    if parser.match(r"\|"):
        nesting.add(parser.node("parameters", start, parser.parameters(r"\|")))
    elif found := parser.match(r"(if|unless)\b|\}\s*(elsif)\b"):
        _conditional(parser, nesting, found[1] or found[2], _expression(parser, r"\{", r"[^{]*\{"))
    elif parser.match(r"\}\s*else\s*\{"):
        nesting.otherwise()
    elif parser.match(r"\}"):
        nesting.end()
    elif found := parser.match(r"([^\n|]*?)\.each\s*(?:\(\)\s*)?\|"):
        items = _expression(PuppetParser(parser.file, parser.text, *found.span(1)), r"\Z")
        nesting.begin(parser.node("each", start, list(parser.parameters(r"\|")), items))
        parser.need(r"\{")
    elif parser.match(r"[^\n{}]*\{(?=\s*\Z)|case\b[^\n{}]*\{"):
        # A `case`, one of its options, or another block: whether and how often it prints is not known.
        nesting.begin(parser.node("each", start, [], parser.node("opaque", start)))
    else:
        nesting.add(parser.statement())
