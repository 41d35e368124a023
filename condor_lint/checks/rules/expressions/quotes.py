"""Strings in single quotes, which HTCondor takes for the names of attributes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto

from condor_lint.checks.edits import rewrite
from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import check_line
from condor_lint.checks.shared.ad_attributes import guarded, is_standard, may_be_added
from condor_lint.checks.shared.expression import Expression, Holder
from condor_lint.checks.shared.held_expressions import parsed_expressions_of
from condor_lint.findings import Fix, Severity
from condor_lint.language.classad import Attribute, Call, Elvis, List, Literal, Node, Ternary
from condor_lint.language.classad.shapes import EQUALITY, bare, is_literal, operator_of
from condor_lint.language.records import UNKNOWN_PART

_STRING_ATTRIBUTES = frozenset(
    """accountinggroup acctgroup acctgroupuser activity arch clientmachine cmd concurrencylimits containerimage
    dockerimage filesystemdomain gridresource iwd jobbatchname machine mytype name opsys opsysandver opsysname
    opsysshortname owner projectname remotegroup remotehost remoteowner remoteuser slottype state submittergroup
    uiddomain user x509userproxysubject x509userproxyvoname""".split()  # noqa: SIM905
)
_TAKES_STRINGS = re.compile(r"regexp|replace|stringlist|str(?:cat|i?cmp)|substr|split|to(?:lower|upper)|usermap")
_NEEDS_NO_QUOTES = re.compile(r"(?i)(?!(?:true|false|undefined|error|is|isnt|parent)\Z)[a-z_]\w*", re.ASCII)


class _Use(Enum):
    """How strongly its place says that an operand is a string."""

    SURE = auto()  # beside an attribute that is one, or as a pattern
    LIKELY = auto()  # an attribute would do as well


def _is_single_quoted(expression: Expression, node: Node) -> bool:
    return isinstance(node, Attribute) and expression.text[node.start] == "'"


def _results(node: Node) -> Iterator[Node]:
    """The nodes whose value may become this one's."""
    pending = [node]
    while pending:
        node = bare(pending.pop())
        if isinstance(node, Ternary) or (isinstance(node, Call) and node.name.lower() == "ifthenelse"):
            pending += node.children[1:]
        elif isinstance(node, Elvis):
            pending.append(node.right)
        else:
            yield node


def _places_for_strings(expression: Expression) -> Iterator[tuple[Node, _Use]]:
    assert expression.tree
    if expression.name.endswith("_REASON") or (
        expression.holder is Holder.ATTRIBUTE and _is_single_quoted(expression, expression.tree)
    ):
        yield expression.tree, _Use.SURE
    elif expression.holder is Holder.ATTRIBUTE or expression.step.startswith(("SET", "DEFAULT", "EVAL")):
        yield expression.tree, _Use.LIKELY
    for node in expression.nodes:
        if operator_of(node) in EQUALITY:
            for other, operand in (node.children, node.children[::-1]):
                other = bare(other)
                if isinstance(other, Attribute) and other.name.lower() in _STRING_ATTRIBUTES:
                    yield operand, _Use.SURE
                elif isinstance(other, Attribute):
                    if not (is_standard(other.name) or _is_single_quoted(expression, other)):
                        yield operand, _Use.LIKELY
                elif not isinstance(other, Literal):
                    yield operand, _Use.LIKELY
        elif isinstance(node, Call) and _TAKES_STRINGS.match(node.name.lower()):
            for index, argument in enumerate(node.arguments):
                yield argument, _Use.SURE if index == 0 and node.name.lower().startswith("regexp") else _Use.LIKELY
        elif isinstance(node, Call) and node.name.lower().endswith("member") and len(node.arguments) == 2:
            choices = bare(node.arguments[1])
            yield from ((item, _Use.LIKELY) for item in choices.children if isinstance(choices, List))


def _requote(expression: Expression, node: Attribute) -> Fix | None:
    author, written = expression.author(node.start), expression.text[node.start : node.end]
    if author is None or author.written.count(written) != 1 or re.search(r'["\\]', written):
        return None
    host = expression.daemon.host
    return rewrite(host, author.origin, lambda text: text.replace(written, f'"{node.name}"'), safe=False)


def _suspects(expression: Expression) -> Iterator[tuple[Attribute, Severity | None]]:
    provided_for = guarded(expression)
    knows_strings = any(is_literal(node, str) for node in expression.nodes)
    for place, use in _places_for_strings(expression):
        for node in _results(place):
            if not (isinstance(node, Attribute) and _is_single_quoted(expression, node)):
                continue
            if node.name.lower() in provided_for or not expression.author(node.start) or is_standard(node.name):
                continue
            if not may_be_added(expression, node.name):
                if use is _Use.SURE:
                    yield node, None
                elif not knows_strings:
                    yield node, None if _NEEDS_NO_QUOTES.fullmatch(node.name) else Severity.NOTE


@check_line("single-quoted-string")
def single_quoted_string(line: Line) -> Iterator[Problem]:
    for expression in parsed_expressions_of(line):
        for node, severity in _suspects(expression) if "'" in expression.text else ():
            known = UNKNOWN_PART not in node.name
            yield Problem(
                f"{expression.quote(node) if known else 'the text in single quotes'} is undefined unless an ad has "
                "an attribute of that name: single quotes make no string",
                *expression.places(node.start),
                remedy=f'write "{node.name}"' if known and '"' not in node.name else "use double quotes",
                severity=severity,
                fix=_requote(expression, node),
            )
