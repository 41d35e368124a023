"""The grammar of classad::ClassAdParser, as ParseClassAdRvalExpr and ClassAd::AssignExpr apply it to a knob."""

from __future__ import annotations

from functools import lru_cache

from condor_lint.catalog import Version
from condor_lint.language.classad import causes, nodes
from condor_lint.language.classad.dialect import ELVIS_SINCE, Dialect, dialect_of
from condor_lint.language.classad.errors import ParseError, Undecidable
from condor_lint.language.classad.lexer import END, LITERAL, NAME, Token, tokenize
from condor_lint.language.classad.nodes import BINARY_PRECEDENCE, Node

MAX_LENGTH = 500_000
# Every release accepts this much. The strictest allows 500 steps of its parser, and a bracket takes three.
MAX_NESTING = 150


def parse(text: str, version: Version) -> Node:
    """Raises ParseError where that version refuses the text, and Undecidable beyond the limits on size."""
    if len(text) > MAX_LENGTH:
        raise Undecidable(f"the expression is longer than {MAX_LENGTH:,} characters")
    try:
        return _parse(text, dialect_of(version))
    except RecursionError:  # the caller had little stack left
        raise Undecidable("the expression is nested too deeply") from None


def ignored_tail(text: str, version: Version) -> str:
    """What HTCondor drops without a word: parseExpression does not look for the end after an outermost `a ? b : c`."""
    tail = text[parse(text, version).end :]
    return tail[tokenize(tail, dialect_of(version))[0].start :].rstrip()


@lru_cache(maxsize=4096)
def _parse(text: str, dialect: Dialect) -> Node:
    return _Parser(text.partition("\0")[0], dialect).whole()


class _Parser:
    def __init__(self, text: str, dialect: Dialect) -> None:
        self.text, self.dialect = text, dialect
        self.tokens = tokenize(text, dialect)
        self.position = 0
        self.depth = 0
        self.openers: list[Token] = []

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    @property
    def previous(self) -> Token:
        return self.tokens[self.position - 1]

    @property
    def opener(self) -> Token | None:
        return self.openers[-1] if self.openers else None

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, *kinds: str) -> bool:
        found = self.tokens[self.position].kind in kinds
        self.position += found
        return found

    def unexpected(self, wanted: str) -> ParseError:
        return causes.unexpected(self.text, self.previous, self.next, self.opener, wanted)

    def skipping(self, error: ParseError) -> ParseError:
        """Where HTCondor consumes a token before it finds fault with it; `conditional` goes on from there."""
        self.position += self.next.kind != END
        return error

    def open(self) -> None:
        self.openers.append(self.take())

    def close(self, kind: str) -> int:
        if not self.accept(kind):
            raise self.skipping(self.unexpected(kind))
        self.openers.pop()
        return self.previous.end

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Undecidable(f"the expression is nested more than {MAX_NESTING} deep")

    def whole(self) -> Node:
        node = self.expression()
        if self.next.kind != END and nodes.precedence(node) != nodes.CONDITIONAL_PRECEDENCE:
            raise self.unexpected(END)
        return node

    def expression(self) -> Node:
        self.descend()
        # Binary operators wait on a stack of their own, so that a long chain needs no recursion.
        operands = [self.unary()]
        operators: list[str] = []
        while True:
            level = BINARY_PRECEDENCE.get(self.next.kind, 0)
            while operators and BINARY_PRECEDENCE[operators[-1]] >= level:
                right, left = operands.pop(), operands.pop()
                operands.append(nodes.Binary(left.start, right.end, operators.pop(), left, right))
            if not level:
                break
            operators.append(self.take().kind)
            operands.append(self.unary())
        node = self.conditional(operands[0]) if self.accept("?") else operands[0]
        self.depth -= 1
        return node

    def conditional(self, condition: Node) -> Node:
        question = self.previous
        if not self.dialect.tight_spaced_elvis and self.accept(":"):
            if not self.dialect.elvis:
                raise ParseError(f"the operator `?:` needs HTCondor {ELVIS_SINCE} or later", question.start)
            fallback = self.expression()
            return nodes.Elvis(condition.start, fallback.end, condition, fallback, tight=False)
        depth, openers = self.depth, len(self.openers)
        try:
            if_true = self.expression()
        except ParseError as error:
            # parseExpression ignores a failure here, and goes on if it happens to have stopped at the colon.
            if not (self.dialect.lenient_middle and self.accept(":")):
                self.pass_missing_colon()
                raise
            self.depth, self.openers = depth, self.openers[:openers]
            fallback = self.expression()
            return nodes.Elvis(condition.start, fallback.end, condition, fallback, tight=False, discarded=error)
        if not self.accept(":"):
            missing = self.unexpected(":")
            self.pass_missing_colon()
            raise missing
        if_false = self.expression()
        return nodes.Ternary(condition.start, if_false.end, condition, if_true, if_false)

    def pass_missing_colon(self) -> None:
        self.position += self.dialect.consumes_missing_colon and self.next.kind != END

    def unary(self) -> Node:
        if not self.accept("-", "+", "!", "~"):
            return self.postfix(self.primary())
        operator = self.previous
        self.descend()
        operand = self.unary()
        self.depth -= 1
        return nodes.Unary(operator.start, operand.end, operator.kind, operand)

    def postfix(self, node: Node) -> Node:
        while True:
            if self.next.kind == "[":
                self.open()
                index = self.expression()
                node = nodes.Subscript(node.start, self.close("]"), node, index)
            elif self.accept("."):
                node = self.selection(node)
            elif self.accept("?:"):
                self.descend()
                fallback = self.postfix(self.primary())
                self.depth -= 1
                node = nodes.Elvis(node.start, fallback.end, node, fallback, tight=True)
            else:
                return node

    def selection(self, base: Node) -> Node:
        name = self.name("an attribute name after `.`")
        if isinstance(base, nodes.Attribute) and base.scope is None and base.name.upper() in ("MY", "TARGET"):
            return nodes.Attribute(base.start, self.previous.end, name, base.name.upper())
        return nodes.Select(base.start, self.previous.end, base, name)

    def name(self, what: str) -> str:
        if not self.accept(NAME):
            raise self.skipping(causes.expected(self.text, self.next, self.opener, what))
        return str(self.previous.value)

    def primary(self) -> Node:
        token = self.next
        if self.accept(LITERAL):
            return nodes.Literal(token.start, token.end, token.value)
        if self.accept(NAME):
            if self.next.kind != "(":
                return nodes.Attribute(token.start, token.end, str(token.value))
            arguments = self.items((",", ";"), ")")  # old ClassAds part arguments with semicolons too
            return nodes.Call(token.start, self.previous.end, str(token.value), arguments)
        if self.accept("."):
            name = self.name("an attribute name after `.`")
            return nodes.Attribute(token.start, self.previous.end, name, ".")
        if token.kind == "(":
            self.open()
            inner = self.expression()
            return nodes.Parenthesised(token.start, self.close(")"), inner)
        if token.kind == "{":
            items = self.items((",",), "}")
            return nodes.List(token.start, self.previous.end, items)
        if token.kind == "[":
            return self.record()
        raise causes.missing_operand(self.text, self.previous if self.position else None, token, self.opener)

    def items(self, separators: tuple[str, ...], closer: str) -> tuple[Node, ...]:
        self.open()
        items = []
        if self.next.kind != closer:
            items.append(self.expression())
            while self.accept(*separators):
                items.append(self.expression())
        if self.next.kind != closer:
            raise self.unexpected(closer)
        self.close(closer)
        return tuple(items)

    def record(self) -> Node:
        start = self.next.start
        self.open()
        fields: list[tuple[str, Node]] = []
        # parseClassAd skips semicolons before the first field, but then insists on a field.
        while self.next.kind != "]":
            while self.accept(";"):
                pass
            name = self.name("an attribute name")
            if not name:
                raise ParseError("an attribute's name cannot be empty", self.previous.start)
            if not self.accept("="):
                what = f"`=` after {causes.excerpt(name)}"
                raise self.skipping(causes.expected(self.text, self.next, self.opener, what))
            fields.append((name, self.expression()))
            if self.next.kind != ";":
                break
            while self.accept(";"):
                pass
        if self.next.kind != "]":
            raise self.unexpected("]")
        return nodes.Record(start, self.close("]"), tuple(fields))
