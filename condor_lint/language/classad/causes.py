"""Names the cause of a syntax error in an administrator's words."""

from __future__ import annotations

import re
import unicodedata

from condor_lint.language.classad.dialect import SUFFIXES_UNTIL, TIGHT_ELVIS_SINCE
from condor_lint.language.classad.errors import ParseError
from condor_lint.language.classad.lexer import BAD, END, LITERAL, NAME, Token

CURLY_QUOTES = "‘’‚“”„«»"
_BRACKETS = {"(": ("parenthesis", ")"), "[": ("bracket", "]"), "{": ("brace", "}")}
_CLOSERS = {closer: (name, opener) for opener, (name, closer) in _BRACKETS.items()}
_LOGICAL_WORDS = {"and": "&&", "or": "||", "not": "!"}
_MISSPELT_OPERATORS = {"=>": ">=", "=<": "<=", "<>": "!=", "===": "=?=", "!==": "=!=", "=!": "!=", "=?": "=?="}
_MISSPELT = re.compile("|".join(map(re.escape, _MISSPELT_OPERATORS)))
_CHARACTERS = {
    "#": "`#` starts a comment only at the beginning of a line; here it is part of the value",
    "$": "stray `$`: a macro is written $(NAME), and this one was not expanded",
    "\\": "stray backslash: it continues a line only as the last character of that line",
    "\xa0": "no-break space (U+00A0) in place of an ordinary space",
}


def excerpt(text: str) -> str:
    """Text to quote in a one-line message."""
    line = " ".join(text.split())
    return f"`{line}`" if len(line) <= 40 else f"`{line[:37]}...`"


def missing_operand(text: str, previous: Token | None, token: Token, opener: Token | None) -> ParseError:
    """`token` stands where a value should. `opener` is the innermost bracket that is open."""
    if error := _bad_token(text, token) or _misspelt_operator(text, previous, token):
        return error
    if previous is None:
        if token.kind == END:
            return ParseError("the expression is empty", 0)
        return _unbalanced(token, opener) or ParseError(f"missing operand before {_show(text, token)}", token.start)
    if previous is opener and (error := _unbalanced(token, opener)):
        return error
    if previous.kind == "?:" and token.kind in ("-", "+", "!", "~"):
        message = f"from {TIGHT_ELVIS_SINCE}, an operand of `?:` that starts with `{token.kind}` needs parentheses"
        return ParseError(message, token.start)
    if token.kind == END:
        return ParseError(f"missing operand after {_show(text, previous)}", previous.start)
    return ParseError(f"missing operand between {_show(text, previous)} and {_show(text, token)}", token.start)


def unexpected(text: str, previous: Token, token: Token, opener: Token | None, wanted: str) -> ParseError:
    """`token` follows a complete value, where an operator or `wanted` should."""
    if error := _bad_token(text, token) or _misspelt_operator(text, previous, token):
        return error
    if token.kind == "=":
        return ParseError("a single `=` does not compare: write `==`", token.start)
    if token.kind in (LITERAL, NAME, "(", "{", "!", "~"):
        return _no_operator(text, previous, token)
    if wanted == ":":
        return ParseError(f"`?` has no matching `:` before {_show(text, token)}", token.start)
    if token.kind == ";":
        return ParseError("stray `;`: a value does not end with a semicolon", token.start)
    if token.kind == "," and opener and opener.kind == "(" and text.count("(") > text.count(")"):
        return ParseError("unbalanced parenthesis: `(` is not closed before the next `,`", opener.start)
    if token.kind == ",":
        return ParseError("stray `,` outside a list or a function's arguments", token.start)
    if token.kind == ":":
        return ParseError("`:` has no `?` before it", token.start)
    return _unbalanced(token, opener) or ParseError(f"unexpected {_show(text, token)}", token.start)


def expected(text: str, token: Token, opener: Token | None, what: str) -> ParseError:
    """Only `what` may stand where `token` does."""
    return (
        _bad_token(text, token)
        or _unbalanced(token, opener)
        or ParseError(f"expected {what}, found {_show(text, token)}", token.start)
    )


def _show(text: str, token: Token) -> str:
    return "the end of the value" if token.kind == END else excerpt(text[token.start : token.end])


def _no_operator(text: str, previous: Token, token: Token) -> ParseError:
    for word in (token, previous):
        if operator := _LOGICAL_WORDS.get(text[word.start : word.end].lower()):
            return ParseError(f"{_show(text, word)} is not an operator: write `{operator}`", word.start)
    if previous.kind == LITERAL and text[previous.start] in "-.0123456789" and previous.end == token.start:
        written, suffix = excerpt(text[previous.start : token.end]), text[token.start : token.end]
        if suffix.upper() in ("B", "K", "M", "G", "T"):
            message = f"unit suffix in {written}: from {SUFFIXES_UNTIL} a number takes none"
            return ParseError(message, previous.start, by_version=True)
        if suffix.isalpha():
            return ParseError(f"unit suffix in {written}: a number takes none", previous.start)
    message = f"no operator between two values, {_show(text, previous)} and {_show(text, token)}"
    return ParseError(message, token.start)


def _misspelt_operator(text: str, previous: Token | None, token: Token) -> ParseError | None:
    starts = (previous.start, token.start) if previous and previous.end == token.start else (token.start,)
    for start in starts:
        match = _MISSPELT.match(text, start)
        if match and match.end() > token.start and not text.startswith(("=?=", "=!="), start):
            return ParseError(f"`{match[0]}` is not an operator: write `{_MISSPELT_OPERATORS[match[0]]}`", start)
    return None


def _unbalanced(token: Token, opener: Token | None) -> ParseError | None:
    if opener is None:
        if token.kind in _CLOSERS:
            name, missing = _CLOSERS[token.kind]
            return ParseError(f"unbalanced {name}: `{token.kind}` has no `{missing}` before it", token.start)
        return None
    name, closer = _BRACKETS[opener.kind]
    if token.kind == END:
        return ParseError(f"unbalanced {name}: `{opener.kind}` is never closed", opener.start)
    if token.kind in _CLOSERS and token.kind != closer:
        return ParseError(f"unbalanced {name}: `{opener.kind}` is closed by `{token.kind}`", token.start)
    return None


def _bad_token(text: str, token: Token) -> ParseError | None:
    return ParseError(_describe_bad(text[token.start : token.end]), token.start) if token.kind == BAD else None


def _describe_bad(written: str) -> str:
    first = written[0]
    if first in _CHARACTERS:
        return _CHARACTERS[first]
    if first in CURLY_QUOTES:
        return f'curly quote {first}: write a straight one, "'
    if first in "\"'":
        return f"unbalanced quote: {excerpt(written)} is never closed"
    if written.startswith("/*"):
        return "the comment that starts with `/*` is never closed"
    if written == "=?":
        return "`=?` is not an operator: write `=?=`"
    if re.fullmatch(r"-?0[xX].*", written):
        return f"hexadecimal number {excerpt(written)}: write it in decimal"
    if re.fullmatch(r"-?0[0-9]+", written):
        return f"leading zero in {excerpt(written)}: an expression allows none"
    if first in "-.0123456789":
        return f"malformed number {excerpt(written)}: a digit must follow `{written[-1]}`"
    if first.isascii() and first.isprintable():
        return f"`{first}` has no meaning outside a quoted string"
    name = unicodedata.name(first, "character").lower()
    return f"{name} (U+{ord(first):04X}) has no meaning outside a quoted string"
