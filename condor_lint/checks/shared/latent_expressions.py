"""ClassAd syntax errors in an assignment that is not read, judged without knowing what its macros would hold."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, product

from condor_lint.catalog import Kind
from condor_lint.checks.shared.expression import Expression, Holder
from condor_lint.checks.shared.macro_texts import MacroTexts
from condor_lint.checks.shared.policies import refusal
from condor_lint.checks.shared.slips import STRING_LITERAL
from condor_lint.language import classad
from condor_lint.language.dialect import dialect_of
from condor_lint.language.evaluation.macros import HOLE, mentions, substitute
from condor_lint.language.limits import Budget, Failure
from condor_lint.language.records import UNKNOWN_PART, State, Value
from condor_lint.language.unexpanded import family_of, is_read_unexpanded
from condor_lint.model.job.transforms import native_statements, subject_and_argument
from condor_lint.pool import Daemon

# What a macro may stand for: a value, nothing, an operator, or a clause with its operator.
_VALUE = "_macro_"
_FILLINGS = (_VALUE, "1", "", " && ", " && x", "x && ", " ? x", " : x", "x ? x", "x ? ")
_MOST_HOLES = 3  # with more, only brackets and quotes are judged
_MOST_WORK = 200_000  # characters parsed for one text
_MOST_USERS = 10
_ADVERTISERS = ("STARTD", "SCHEDD", "MASTER", "COLLECTOR", "NEGOTIATOR", "SUBMIT")
_QUOTED = re.compile(rf"{STRING_LITERAL}|'[^'\n]*'|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)


def latent_error(name: str, text: str, extensions: Sequence[str], daemon: Daemon, texts: MacroTexts) -> str | None:
    """What would follow from `name = text`, and why. `extensions` are the later values that may build on it."""
    if family_of(name):
        errors = (_error(step, texts) for step in _steps(name, text, daemon, texts))
        return next(filter(None, errors), None)
    if len(extensions) > _MOST_USERS:
        return None
    whole = text
    for extension in extensions:
        whole = _put(name, whole, extension)[:_MOST_WORK]
    variants = dict.fromkeys((text, whole, *(_put(name, text, extension) for extension in extensions)))
    for holder in _holders(name, daemon, texts):
        found = [_error(replace(holder, text=_put(name, each, holder.text)), texts, name) for each in variants]
        if all(found) and not _error(holder, texts, name):
            return found[0]
    return None


def _put(name: str, value: str, text: str) -> str:
    return re.sub(rf"(?i)(?<!\$)\$\({re.escape(name)}(?::[^()]*)?\)", lambda _: value, text, count=_MOST_USERS)


def _expression(name: str, holder: Holder, daemon: Daemon, text: str, step: str = "") -> Expression:
    value = Value(name, State.UNKNOWN, None, text)
    new_syntax = name.startswith("SUBMIT_REQUIREMENT_") or step.startswith("EVAL")
    return Expression(name, holder, daemon, value, text, (), step=step, new_syntax=new_syntax)


def _holders(name: str, daemon: Daemon, texts: MacroTexts) -> Iterator[Expression]:
    """The expression that the name is, or those that are in force and refer to it. `$(name)` marks its place."""
    if own := _holder(name, f"$({name})", daemon, texts):
        yield own
        return
    for user in texts.users.get(name, ())[:_MOST_USERS]:
        raw = daemon.value(user).raw or ""
        # Of several values, the branch may come with another than the one in force.
        alone = sum(user not in mentions(text) for text in texts.by_name[user]) <= 1
        if alone and name in mentions(raw) and (holder := _holder(user, raw, daemon, texts)):
            yield holder


def _holder(name: str, text: str, daemon: Daemon, texts: MacroTexts) -> Expression | None:
    catalog = daemon.host.catalog
    listed = (
        family
        for family, member in catalog.family_members(name)
        if any(texts.lists(each, member) for each in family.listed_in)
    )
    if facts := catalog.knob(name) or next(listed, None):
        return _expression(name, Holder.KNOB, daemon, text) if facts.kind is Kind.EXPRESSION else None
    for owner, suffix in product(_ADVERTISERS, ("ATTRS", "EXPRS")):
        if texts.lists(f"{owner}_{suffix}", name):
            return _expression(name, Holder.ATTRIBUTE, daemon.host.daemon(owner), text)
    return None


def _steps(name: str, text: str, daemon: Daemon, texts: MacroTexts) -> Iterator[Expression]:
    host = daemon.host
    lists = ((each, member) for family, member in host.catalog.family_members(name) for each in family.listed_in)
    if family_of(name) == "SUBMIT_TEMPLATE" or not is_read_unexpanded(name, text, host.version):
        return
    if any(texts.lists(*each) for each in lists):
        for statement in native_statements(text, daemon):
            subject, argument = subject_and_argument(statement.written)
            if statement.keyword == "REQUIREMENTS":
                yield _expression(name, Holder.STEP, daemon, statement.argument, statement.keyword)
            elif statement.keyword in ("SET", "DEFAULT", "EVALSET", "EVALMACRO") and "$" not in argument:
                yield _expression(name, Holder.STEP, daemon, argument, f"{statement.keyword} {subject}")


def is_paired(text: str) -> bool:
    bare = _QUOTED.sub("", text)
    return '"' not in bare and all(bare.count(left) == bare.count(right) for left, right in ("()", "[]", "{}"))


def _error(expression: Expression, texts: MacroTexts, own: str = "") -> str | None:
    """Macros are taken to pair their brackets and quotes, unless a line of the host's shows one that does not."""
    macros = texts.reached_from([expression.text])
    if any(not is_paired(text) for name in macros - {own} for text in texts.by_name.get(name, ())):
        return None
    if own in macros and sum(not is_paired(text) for text in texts.by_name.get(own, ())) > 1:
        return None
    try:
        text = substitute(expression.text, lambda _: HOLE, dialect_of(expression.version), Budget())
        text = text.replace(UNKNOWN_PART, HOLE)
    except Failure:
        return None
    text = _QUOTED.sub(lambda quoted: quoted[0].replace(HOLE, "x"), text)
    first, *pieces = text.split(HOLE)
    if "$" in _QUOTED.sub("", text) or not text.strip():
        return None  # it may be a macro of a later step, or a placeholder
    if len(pieces) <= _MOST_HOLES and len(text) * len(_FILLINGS) ** len(pieces) <= _MOST_WORK:
        choices = product(_FILLINGS, repeat=len(pieces))
    elif is_paired(text):
        return None
    else:
        choices = product([_VALUE], repeat=len(pieces))
    causes = []
    for fillings in choices:
        filled = replace(expression, text="".join((first, *chain.from_iterable(zip(fillings, pieces)))))
        cause = _cause(filled)
        if cause is None:
            return None
        causes.append(cause)
    return f"{refusal(expression)}, because it is not a ClassAd expression: {causes[0].replace(_VALUE, '$(...)')}"


def _cause(expression: Expression) -> str | None:
    try:
        if not expression.tree:
            classad.parse(expression.readable, expression.version)
    except classad.ParseError as error:
        return str(error)
    except classad.Undecidable:
        pass
    return None
