"""Words in an expression that HTCondor takes for attributes, though they were meant as something else."""

from __future__ import annotations

import re
from collections.abc import Iterator

from condor_lint.checks.edits import replace_matches, rewrite_value
from condor_lint.checks.lines import Line, by_site, unseen
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import Results, check_line
from condor_lint.checks.shared.ad_attributes import guarded, is_standard, may_be_added
from condor_lint.checks.shared.expression import Expression, Holder
from condor_lint.checks.shared.held_expressions import parsed_expressions_of
from condor_lint.checks.shared.policies import title
from condor_lint.findings import Fix, Severity
from condor_lint.language import classad
from condor_lint.language.classad import Attribute, Binary, Literal, Node
from condor_lint.language.classad.nodes import OPERAND_PRECEDENCE
from condor_lint.language.classad.shapes import EQUALITY, bare
from condor_lint.language.records import UNKNOWN_PART, State, Value

# condor_state.cpp; sysapi/arch.cpp
_STRING_VALUES = {
    "state": "owner unclaimed matched claimed preempting backfill drained",
    "activity": "idle busy retiring vacating suspended benchmarking killing",
    "opsys": "linux windows osx macos freebsd",
    "arch": "x86_64 intel ppc64le aarch64",
    "slottype": "static partitionable dynamic",
}


def _rewrite(expression: Expression, node: Node, pattern: str, new: str) -> Fix | None:
    """Replaces a pattern outside strings in the line that wrote a node."""
    author = expression.author(node.start)
    if author is None or author.operator == "@=" or re.search(r'#|\\"', author.written):
        return None
    outside = rf'(?<![\w.])(?<!\$\(){pattern}(?![\w.(])(?=[^"]*(?:"[^"]*"[^"]*)*\Z)(?!\s*=[^=?!])'
    return replace_matches(expression.daemon.host, author.origin, outside, new, safe=False)


@check_line("macro-without-dollar")
def macro_without_dollar(line: Line) -> Results:
    for expression in parsed_expressions_of(line):
        for node, macro in _macros_named(expression):
            if by_site(macro.assignment) and (doubt := unseen(line.host, f"whether an ad has {node.name}")):
                yield doubt
                continue
            # The ads of jobs and of other hosts cannot be seen, and may have an attribute of the same name.
            certain = node.name.isupper() or expression.daemon.subsystem == "STARTD" or not by_site(macro.assignment)
            written = _reference(expression, node.name, macro)
            yield Problem(
                f"{node.name} is undefined here: without $( ) it names a ClassAd attribute, not the macro",
                *expression.places(node.start),
                *([at(macro.assignment, "a macro, which is in no ad")] if macro.assignment else []),
                detail="A claim whose CLAIM_WORKLIFE is undefined never ends."
                if expression.name == "CLAIM_WORKLIFE"
                else "",
                remedy=f"write {written}" if written else f'write "$({node.name})"',
                severity=None if certain else Severity.NOTE,
                fix=_rewrite(expression, node, re.escape(node.name), written) if written else None,
            )


def _macros_named(expression: Expression) -> Iterator[tuple[Attribute, Value]]:
    # `X ?: $(X)` and the like give an attribute a default on purpose.
    deliberate: frozenset[str] | None = None
    for node in expression.nodes:
        if not isinstance(node, Attribute) or node.scope or is_standard(node.name):
            continue
        has_named_ads = expression.name.startswith(("START_VANILLA_UNIVERSE", "SUBMIT_REQUIREMENT_"))
        if has_named_ads and node.name.upper() in ("JOB", "SLOT", "OWNER", "SCHEDD"):
            continue  # the ads that it is given, as in SCHEDD.TotalRunningJobs
        macro = expression.daemon.value(node.name)
        author = None if macro.state is State.UNDEFINED else expression.author(node.start)
        if author is None or node.name.upper() == author.name:
            continue
        if node.name.upper() == expression.name:
            # `DAEMON.KNOB = KNOB` is meant to take over the general value.
            macro = expression.daemon.host.master.value(node.name)
            if expression.holder is not Holder.KNOB or macro.assignment in (None, author):
                continue
        if not by_site(macro.assignment) and not (node.name.isupper() or (macro.raw or "").startswith("(")):
            continue  # a job may well have an attribute such as Docker or Log
        if expression.holder in (Holder.STEP, Holder.AD) and not node.name.isupper():
            continue  # routes give jobs attributes that are named after the macros which fill them
        deliberate = guarded(expression) if deliberate is None else deliberate
        if node.name.lower() not in deliberate and not may_be_added(expression, node.name):
            yield node, macro


def _reference(expression: Expression, name: str, macro: Value) -> str:
    """How to refer to the macro; empty if its value is no expression."""
    try:
        tree = classad.parse(macro.sketch, expression.version)
    except (classad.ParseError, classad.Undecidable):
        return ""
    if isinstance(tree, (Attribute, classad.Select)):
        return ""
    return f"$({name})" if classad.precedence(tree) == OPERAND_PRECEDENCE else f"($({name}))"


def _comparisons(line: Line) -> Iterator[tuple[Expression, Binary, Node, Node]]:
    """Each test for equality that the site wrote, with its operands either way round."""
    for expression in parsed_expressions_of(line):
        for node in expression.nodes:
            if isinstance(node, Binary) and node.operator in EQUALITY:
                for subject, word in ((node.left, node.right), (node.right, node.left)):
                    yield expression, node, bare(subject), bare(word)


@check_line("bad-undefined-test")
def bad_undefined_test(line: Line) -> Iterator[Problem]:
    for expression, node, subject, word in _comparisons(line):
        equal = node.operator in ("==", "=?=")
        if isinstance(word, Attribute) and word.name.lower() == "defined" and not word.scope:
            effect = "is always undefined" if node.operator in ("==", "!=") else "means the opposite"
            why, meant = f"{effect}: `defined` is no keyword, but an attribute that no ad has", not equal
        elif isinstance(word, Literal) and word.value is classad.UNDEFINED and node.operator in ("==", "!="):
            if expression.part_at(word.start) != expression.part_at(node.left.end):
                continue  # a macro that the site has left undefined on purpose
            why, meant = f"is never true or false: `{node.operator}` gives undefined when either side is", equal
        else:
            continue
        if expression.author(node.left.end):
            yield Problem(
                f"{expression.quote(node)} {why}",
                *expression.places(node.left.end),
                remedy=f"write {expression.source(subject)} {'=?=' if meant else '=!='} undefined",
            )


@check_line("unquoted-string")
def unquoted_string(line: Line) -> Iterator[Problem]:
    for expression, node, subject, word in _comparisons(line):
        if not (isinstance(subject, Attribute) and isinstance(word, Attribute) and not word.scope):
            continue
        known = word.name.lower() in _STRING_VALUES.get(subject.name.lower(), "").split()
        if known and expression.author(word.start) and not may_be_added(expression, word.name):
            yield Problem(
                f"{expression.quote(node)} compares {subject.name} with an attribute named {word.name}, not a string",
                *expression.places(word.start),
                remedy=f'write "{word.name}"',
            )
    for expression in parsed_expressions_of(line):
        assignment = expression.value.assignment
        if expression.holder is Holder.ATTRIBUTE and assignment and by_site(assignment) and _is_word(expression):
            string = f'"{assignment.written.strip()}"'
            host_name = expression.text.count(".") > 1
            yield Problem(
                f"{title(expression)} is advertised as a reference to an attribute, not as the string "
                f'"{expression.text}", and is undefined unless an ad has that attribute',
                at(assignment),
                remedy=f"quote it: {assignment.spelling} = {string}",
                severity=None if host_name else Severity.NOTE,
                fix=rewrite_value(line.host, assignment, string, safe=False) if host_name else None,
            )


def _is_word(expression: Expression) -> bool:
    """Whether it is a word or a host name, made of names that nothing is known to define."""
    if UNKNOWN_PART in expression.text or not re.fullmatch(r"[A-Za-z][\w.-]*", expression.text):
        return False
    names = [node for node in expression.nodes if isinstance(node, Attribute)]
    return bool(names) and not any(
        each.scope
        or is_standard(each.name)
        or expression.daemon.value(each.name).assignment
        or may_be_added(expression, each.name)
        for each in names
    )
