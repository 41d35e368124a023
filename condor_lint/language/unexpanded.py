"""Transforms, routes and submit templates: HTCondor reads them with param_unexpanded, and expands them job by job.

Their macros are their own first, then the job's attributes under `MY.`, and only then the configuration's.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import replace

from condor_lint.catalog import Version
from condor_lint.language.dialect import dialect_of
from condor_lint.language.evaluation.macros import Macro, mentions, substitute
from condor_lint.language.limits import Budget, Failure
from condor_lint.language.records import UNKNOWN_PART, State, Value

BRACKET_TRANSFORMS_REMOVED = Version(25, 8, 2)

# job_transforms.cpp, JobRouter.cpp, submit_utils.cpp, and ad_transforms.cpp for the collector and the startd.
_SCRIPT = re.compile(
    r"(?:\w+\.)?(JOB_TRANSFORM|JOB_ROUTER_ROUTE|JOB_ROUTER_TRANSFORM|SUBMIT_TEMPLATE|FORWARD_AD_TRANSFORM"
    r"|JOB_EXECUTION_TRANSFORM)_(?!NAMES$)"
)
_OWN_MACRO = re.compile(r"(?im)^[ \t]*(?:EVALMACRO[ \t]+([\w./]+)|([\w./]+)[ \t]*@?=)")


def family_of(name: str) -> str:
    """Such as JOB_TRANSFORM; empty for a name that is no transform, route or submit template."""
    found = _SCRIPT.match(name)
    return found[1] if found else ""


def is_read_unexpanded(name: str, raw: str | None, version: Version) -> bool:
    """A job transform or a route in the ClassAd syntax is the exception: it is expanded like any other knob."""
    family, text = family_of(name), (raw or "").lstrip()
    if family == "JOB_TRANSFORM":
        return not text.startswith("[") or version >= BRACKET_TRANSFORMS_REMOVED
    if family == "JOB_ROUTER_ROUTE":
        return not text.startswith(("[", "/*"))
    return bool(family)


def own_macros(text: str) -> set[str]:
    """The upper-case names to which a script gives a value."""
    return {(evaluated or assigned).upper() for evaluated, assigned in _OWN_MACRO.findall(text)}


def has_known_text(value: Value) -> bool:
    """Whether `raw` is surely what HTCondor has stored, whatever it expands to."""
    if value.assignment is None or value.assignment.doubt or UNKNOWN_PART in value.assignment.raw:
        return False
    return value.fault is not None or value.sketch != UNKNOWN_PART


def depends_on_job(value: Value, own: Collection[str]) -> bool:
    """Whether a macro of the configuration may expand otherwise in a script that has these macros of its own."""
    texts = [value.raw or "", *(reference.target.raw for reference in value.references if reference.target)]
    defined = {each.name for each in value.references if each.target or each.state is not State.UNDEFINED}
    names = {name for text in texts for name in mentions(text)}
    evaluates = any("$EVAL(" in text for text in texts)  # in the job's ad
    return bool(value.fault) or evaluates or any(name in own or name not in defined for name in names)


def as_stored(value: Value, look_up: Callable[[str], Value], version: Version) -> Value:
    """A script with only those macros replaced that are the same for every job. Any other value as it is."""
    raw = value.raw or ""
    if not (is_read_unexpanded(value.name, raw, version) and "$" in raw and has_known_text(value)):
        return value
    # init_submit_default_macros puts the configuration's macros into a template before its own are known.
    own = set() if family_of(value.name) == "SUBMIT_TEMPLATE" else own_macros(raw)

    def settled(macro: Macro) -> str | None:
        name = macro.body.partition(":")[0].upper()
        if macro.function or name in own or name == "DOLLAR":
            return None
        inner = look_up(name)
        return None if depends_on_job(inner, own) else inner.text

    try:
        text = substitute(raw, settled, dialect_of(version), Budget())
    except Failure:
        text = raw
    return replace(value, state=State.SET, text=text, sketch=text, references=(), why="", fault=None, culprits=())
