"""Calls of ClassAd functions that always give `error`."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.catalog import is_later
from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import Results, check_line
from condor_lint.checks.shared.expression import Expression
from condor_lint.checks.shared.held_expressions import parsed_expressions_of
from condor_lint.checks.shared.later_releases import may_be_new
from condor_lint.language import classad
from condor_lint.language.classad.functions import argument_counts
from condor_lint.language.records import UNKNOWN_PART
from condor_lint.pool import Unknown
from condor_lint.spelling import nearest

_LIBRARIES = ("CLASSAD_USER_LIBS", "CLASSAD_USER_PYTHON_MODULES")
_FROM_OTHER_LANGUAGES = {
    "if": "ifThenElse",
    "ifelse": "ifThenElse",
    "defined": "!isUndefined",
    "isdefined": "!isUndefined",
    "concat": "strcat",
    "len": "size",
    "length": "size",
    "strlen": "size",
    "now": "time",
    "lower": "toLower",
    "upper": "toUpper",
}


def _calls(line: Line) -> Iterator[tuple[Expression, classad.Call]]:
    for expression in parsed_expressions_of(line):
        for node in expression.nodes:
            if isinstance(node, classad.Call) and UNKNOWN_PART not in node.name and expression.author(node.start):
                yield expression, node


@check_line("unknown-function")
def unknown_function(line: Line) -> Results:
    for expression, call in _calls(line):
        if classad.is_function(call.name, expression.version):
            continue
        places = expression.places(call.start)
        if since := classad.function_since(call.name):
            message = f"{call.name}() gives `error`: the function needs HTCondor {since} or later"
            yield Problem(message, *places, by_version=True)
        elif library := next((name for name in _LIBRARIES if expression.daemon.value(name).sketch), None):
            yield Unknown(f"the function {call.name}", f"{library} may define it")
        else:
            names = classad.function_names(expression.version)
            meant = _FROM_OTHER_LANGUAGES.get(call.name.lower()) or nearest(call.name, names)
            if is_later(expression.version):
                yield may_be_new(f"the function {call.name}", expression.version, meant)
                continue
            hint = f"; did you mean {meant}()?" if meant else ""
            yield Problem(f"{call.name}() gives `error`: HTCondor has no such function{hint}", *places)


@check_line("wrong-argument-count")
def wrong_argument_count(line: Line) -> Iterator[Problem]:
    for expression, call in _calls(line):
        counts, given = argument_counts(call.name), len(call.arguments)
        if counts is None or given in counts or (given < counts[0] and UNKNOWN_PART in expression.source(call)):
            continue
        wanted = " or ".join(map(str, counts)) + (" argument" if counts == (1,) else " arguments")
        of_list = given > 1 and call.name.lower() in ("min", "max", "sum", "avg")
        yield Problem(
            f"{expression.quote(call)} gives `error`: {call.name} takes {wanted}, not {given}",
            *expression.places(call.start),
            remedy=f"pass a list, as in {call.name}({{a, b}})" if of_list else "",
        )
