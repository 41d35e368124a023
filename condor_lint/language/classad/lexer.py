"""Tokens, as classad::Lexer makes them in old-ClassAd mode, which is how daemons read a knob."""

from __future__ import annotations

import re
from typing import NamedTuple

from condor_lint.language.classad.dialect import Dialect
from condor_lint.language.classad.results import ERROR, UNDEFINED, Scalar, clamp_to_long, decimal

# An operator or a bracket is its own kind.
LITERAL, NAME, END, BAD = "literal", "name", "end", "bad"

_SPACE = r"[ \t\n\r\f\v]"
_SKIPPED = re.compile(rf"{_SPACE}+|//[^\n]*|/\*.*?\*/", re.DOTALL)
_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_NUMBER = re.compile(r"-?(?:0[xX][0-9a-fA-F]*(?:\.[0-9]*)?|(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]*)?)")
_INTEGER = re.compile(r"-?(?:[1-9][0-9]*|0[0-7]*|0(?=[xX][0-9a-fA-F]))")
_REAL = re.compile(r"-?(?:[0-9]*\.[0-9]+(?:[eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)")
_HEXADECIMAL_REAL = re.compile(r"-?0[xX][0-9a-fA-F]{1,200}\.[0-9]+")
_OPERATOR = re.compile(r"=\?=|=!=|>>>|<<|>>|[<>=!]=|&&|\|\||[-+*/%~^?:;,.()\[\]{}&|<>=!]")
_ELVIS = re.compile(r"\?:")
_SPACED_ELVIS = re.compile(rf"\?{_SPACE}*:")
# tokenizeStringOld: a backslash escapes nothing but the quote, and not even that at the end of a line.
_CLOSING = {quote: re.compile(rf"(?<!\\){quote}|{quote}(?=\n|\Z)") for quote in "\"'"}

_CONSTANTS: dict[str, Scalar] = {"true": True, "false": False, "undefined": UNDEFINED, "error": ERROR}
_WORD_OPERATORS = {"is": "=?=", "isnt": "=!="}
_FACTORS = {letter: 1024.0**power for power, letters in enumerate(("bB", "kK", "mM", "gG", "tT")) for letter in letters}
_BEFORE_SUBTRACTION = frozenset({LITERAL, NAME, ".", ")", "]", "}"})


class Token(NamedTuple):
    kind: str
    start: int
    end: int
    value: Scalar = ""


def tokenize(text: str, dialect: Dialect) -> list[Token]:
    """The last token is END. A BAD one is an error only if the parser gets as far."""
    tokens: list[Token] = []
    position, previous = 0, ""
    while previous != END:
        while skipped := _SKIPPED.match(text, position):
            position = skipped.end()
        token = _token(text, position, previous, dialect)
        if dialect.adjacent_strings and _is_string(token) and tokens and _is_string(tokens[-1]):
            first = tokens.pop()
            token = Token(LITERAL, first.start, token.end, f"{first.value}{token.value}")
        tokens.append(token)
        position, previous = token.end, token.kind
    return tokens


def _is_string(token: Token) -> bool:
    return token.kind == LITERAL and isinstance(token.value, str)


def _token(text: str, start: int, previous: str, dialect: Dialect) -> Token:
    if start == len(text):
        return Token(END, start, start)
    first = text[start]
    if word := _WORD.match(text, start):
        lower = word[0].lower()
        if lower in _CONSTANTS:
            return Token(LITERAL, start, word.end(), _CONSTANTS[lower])
        return Token(_WORD_OPERATORS.get(lower, NAME), start, word.end(), word[0])
    if first in _CLOSING:
        return _quoted(text, start)
    if (first != "-" or previous not in _BEFORE_SUBTRACTION) and (number := _NUMBER.match(text, start)):
        return _number(number, dialect)
    if dialect.tight_elvis and (elvis := (_SPACED_ELVIS if dialect.tight_spaced_elvis else _ELVIS).match(text, start)):
        return Token("?:", start, elvis.end())
    operator = _OPERATOR.match(text, start)
    if operator is None:
        return Token(BAD, start, start + 1)
    if text.startswith("/*", start):
        return Token(BAD, start, len(text))
    if text.startswith("=?", start) and operator[0] != "=?=":
        return Token(BAD, start, start + 2)
    return Token(operator[0], start, operator.end())


def _quoted(text: str, start: int) -> Token:
    quote = text[start]
    closing = _CLOSING[quote].search(text, start + 1)
    if closing is None:
        return Token(BAD, start, len(text))
    value = text[start + 1 : closing.start()].replace("\\" + quote, quote)
    return Token(LITERAL if quote == '"' else NAME, start, closing.end(), value)


def _number(match: re.Match[str], dialect: Dialect) -> Token:
    written, (start, end) = match[0], match.span()
    integer = _INTEGER.match(written)
    value: float
    if _REAL.fullmatch(written):
        value = float(written)
    elif _HEXADECIMAL_REAL.fullmatch(written):
        value = float.fromhex(written)
    elif integer and "." not in written and (integer[0] == written or written[integer.end()] in "xX"):
        # The test for octal and hexadecimal looks at the first character, so a minus sign gets them past it.
        if written[0] == "0" and len(written) > 1 and not dialect.leading_zeros:
            return Token(BAD, start, end)
        exact = decimal(integer[0])
        value = clamp_to_long(exact)
        if value != exact and not dialect.overflow_clamps:
            value = 0
    else:
        return Token(BAD, start, end)
    suffix = match.string[end : end + 1]
    if dialect.size_suffixes and suffix in _FACTORS:
        return Token(LITERAL, start, end + 1, value * _FACTORS[suffix])
    return Token(LITERAL, start, end, value)
