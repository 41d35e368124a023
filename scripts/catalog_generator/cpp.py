"""Just enough of C++ to find calls, their arguments and constants."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Mapping

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]*)'"
_COMMENT_OR_LITERAL = re.compile(rf"{_STRING}|{_CHARACTER}|//[^\n]*|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/")
_PUNCTUATION = re.compile(rf"{_STRING}|{_CHARACTER}|[(),;]")
_DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+(\S.*)$", re.MULTILINE)
_CONSTANT = re.compile(r"\bconst(?:expr)?\b[\w\s*:]*?\b(\w+)\s*(?:\[\s*\])?\s*=\s*([^;{\n]+);")


def without_comments(text: str) -> str:
    return _COMMENT_OR_LITERAL.sub(lambda match: " " if match[0][0] == "/" else match[0], text)


def constants(code: str) -> dict[str, str]:
    """Macros and constants that have one definition in this code."""
    found: dict[str, set[str]] = {}
    for name, value in (*_DEFINE.findall(code), *_CONSTANT.findall(code)):
        found.setdefault(name, set()).add(value.strip())
    return {name: values.pop() for name, values in found.items() if len(values) == 1}


def calls(code: str, functions: re.Pattern[str]) -> Iterator[tuple[str, list[str]]]:
    """Each call, with its arguments. The pattern captures the function's name and ends at the parenthesis."""
    for call in functions.finditer(code):
        arguments, start, depth = [], call.end(), 0
        for mark in _PUNCTUATION.finditer(code, call.end()):
            if mark[0] == ";":
                break
            if depth == 0 and mark[0] in (",", ")"):
                arguments.append(code[start : mark.start()].strip())
                start = mark.end()
                if mark[0] == ")":
                    yield call[1], arguments
                    break
            depth += {"(": 1, ")": -1}.get(mark[0], 0)


def string_value(argument: str, known: Mapping[str, str]) -> str | None:
    """The text of a string literal, or of a constant that is one."""
    argument = known.get(argument, argument)
    if not re.fullmatch(rf"(?:{_STRING}\s*)+", argument):
        return None
    return "".join(re.sub(r"\\(.)", r"\1", piece[1:-1]) for piece in re.findall(_STRING, argument))


def number_value(argument: str, known: Mapping[str, str]) -> float | None:
    """The value of arithmetic on literals and constants."""
    text = re.sub(r"\b[A-Z_][A-Z0-9_]+\b", lambda name: f"({known.get(name[0], name[0])})", argument)
    try:
        return _evaluate(ast.parse(re.sub(r"(?<=[\d.])[LUlf]+\b|(?<=\d)'", "", text).strip(), mode="eval").body)
    except (SyntaxError, ValueError):
        return None


def _evaluate(node: ast.expr) -> float:
    if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
        return node.value
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return -_evaluate(node.operand)
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.Sub, ast.Mult)):
        left, right = _evaluate(node.left), _evaluate(node.right)
        return {ast.Add: left + right, ast.Sub: left - right, ast.Mult: left * right}[type(node.op)]
    raise ValueError("not constant arithmetic")
