"""Assignments to names that HTCondor keeps for itself: `use`, constants, paths and detected facts."""

from __future__ import annotations

import re
from collections.abc import Iterator

from condor_lint.catalog import Kind
from condor_lint.catalog.closed_families import MAIN_DAEMONS
from condor_lint.checks.edits import replace_matches
from condor_lint.checks.lines import Line, parsed
from condor_lint.checks.problems import Problem, at, at_line
from condor_lint.checks.registry import check_line
from condor_lint.findings import Severity
from condor_lint.language import typed
from condor_lint.language.evaluation.macros import mentions
from condor_lint.language.host_facts import ALWAYS_DEFINED, REINSERTED
from condor_lint.language.lists import list_items
from condor_lint.language.parsing import statements
from condor_lint.language.recipe import Given
from condor_lint.language.records import State
from condor_lint.pool import Role, stock_host
from condor_lint.pool.readers import subsystems_of

# Macros that the table defines only so that expressions can name a number.
_CONSTANTS = frozenset({"MINUTE", "HOUR", "STANDARD", "VANILLA", "MPI", "VM"})
_FOLDERS = frozenset({"BIN", "ETC", "EXECUTE", "LIB", "LIBEXEC", "LOCK", "LOG", "RUN", "SBIN", "SPOOL"})
_INSTEAD = {
    "HOSTNAME": "NETWORK_HOSTNAME",
    "FULL_HOSTNAME": "NETWORK_HOSTNAME",
    "IP_ADDRESS": "NETWORK_INTERFACE",
    "IPV4_ADDRESS": "NETWORK_INTERFACE",
    "IPV6_ADDRESS": "NETWORK_INTERFACE",
    "DETECTED_CPUS": "NUM_CPUS",
}


@check_line("use-as-assignment")
def use_as_assignment(line: Line) -> Iterator[Problem]:
    """`use ROLE = Execute`, `use = ROLE : Execute`, `USE_ROLE = Execute`, `ROLE : Execute`, `SECURITY = STRONG`."""
    assignment, host = line.assignment, line.host
    head = r"\A(\s*)[^=:]*[=:][ \t]*"
    if assignment.name == "USE" and not assignment.dropped:
        category, _, names = assignment.written.partition(":")
        head += r"[^:]*:[ \t]*"
    elif assignment.name == "USE":
        category, names = assignment.dropped, assignment.written
    elif assignment.name.startswith("USE_") or assignment.operator == ":" or _is_unused_category(line):
        category, names = assignment.name.removeprefix("USE_"), assignment.written
    else:
        return
    category = category.strip().upper()
    templates = host.catalog.templates.get(category) if category != "UPGRADE" else None
    if not templates or assignment.origin.use_template:
        return
    wanted = list_items(re.sub(r"\(.*?\)", "", names).upper())
    valid = bool(wanted) and all(name in templates for name in wanted)
    if assignment.name != "USE" and (not valid or assignment.name in host.master.configuration.mentioned):
        return
    yield Problem(
        f"the template is never applied: this line only defines a macro named {assignment.spelling}",
        at_line(host, assignment.origin),
        remedy=f"use {category} : {names.strip()}",
        fix=replace_matches(host, assignment.origin, head, rf"\g<1>use {category} : ", safe=False) if valid else None,
    )


def _is_unused_category(line: Line) -> bool:
    """Sites label their hosts with `ROLE = Execute`, and another category may be an attribute that a list names."""
    if line.assignment.name == "ROLE" or line.assignment.name not in line.host.catalog.templates:
        return False
    lines = line.host.master.configuration.assignments
    return not any(line.assignment.name in list_items(each.written.upper()) for each in lines)


@check_line("built-in-redefined")
def constant_redefined(line: Line) -> Iterator[Problem]:
    host, assignment = line.host, line.assignment
    if line.name not in _CONSTANTS or assignment.origin.use_template or line.value.text is None or not line.wins:
        return
    built_in = host.catalog.defaults.get(line.name)
    # An HOUR that is wrong only through MINUTE has the same cause.
    if not built_in or any(ref.name in _CONSTANTS and ref.target for ref in line.value.references):
        return
    usual = typed.read_double(stock_host(Role.EXECUTE, host.version).master.value(line.name).sketch, host.version)
    try:
        if typed.read_double(line.value.text, host.version) == usual:
            return
    except typed.Invalid:
        pass
    except typed.Undecidable:
        return
    changed = _changed_by(line)
    effect = f", which changes {', '.join(changed[:3])}" if changed else ", for every file and template that uses it"
    yield Problem(
        f"{assignment.spelling} replaces the built-in {line.name} = {built_in}{effect}",
        at(assignment, "names are not case-sensitive" if assignment.spelling != assignment.name else ""),
        remedy="give the macro a name of its own, here and where it is used",
        severity=Severity.WARNING if changed else Severity.NOTE,
    )


def _changed_by(line: Line) -> list[str]:
    """The knobs that a daemon of this host evaluates, in which HTCondor's own text refers to the line's macro."""
    host = line.host
    candidates = {name for name, text in host.catalog.defaults.items() if "$" in text}
    changed = []
    for name in sorted(candidates.union(host.master.configuration.history)):
        knob = host.catalog.knob(name)
        if not knob or knob.kind is Kind.STRING:
            continue
        reader = next((each for each in subsystems_of(host) if not knob.readers or each in knob.readers), None)
        references = host.daemon(reader).value(name).references if reader else ()
        if any(
            ref.target == line.assignment and (not ref.within or ref.within.origin.use_template) for ref in references
        ):
            changed.append(name)
    return changed


@check_line("built-in-redefined")
def path_redefined(line: Line) -> Iterator[Problem]:
    """`MASTER = cm.example.org` or `EXECUTE = true`: the site took the name for free."""
    is_program = line.name in MAIN_DAEMONS
    if not (is_program or line.name in _FOLDERS) or line.assignment.origin.use_template or not line.wins:
        return
    text = line.value.text
    if not text or re.search(r"[/\\@%{$]", text) or any(ref.state is State.UNDEFINED for ref in line.value.references):
        return
    if "condor_" in text.lower() if is_program else text.lower() not in ("true", "false", "yes", "no"):
        return
    what = f"the {line.name.lower()} program" if is_program else "one of its own folders"
    yield Problem(
        f"{line.assignment.spelling} is not a free name: HTCondor now takes {text} for the path of {what}",
        at(line.assignment),
        remedy="give the macro a name of its own, here and where it is used",
        severity=Severity.WARNING if not is_program or line.name in subsystems_of(line.host) else Severity.NOTE,
    )


@check_line("detected-macro-assigned")
def detected_macro_assigned(line: Line) -> Iterator[Problem]:
    host, assignment = line.host, line.assignment
    if assignment.name not in REINSERTED or assignment.origin.use_template or not assignment.written:
        return
    # HTCondor's own account of a host lists what it detected.
    if any(isinstance(step, Given) and assignment in step.assignments for step in host.recipe.steps):
        return
    if _steers_the_reading(line):
        return
    instead = _INSTEAD.get(assignment.name)
    certain = assignment.name in ALWAYS_DEFINED
    yield Problem(
        f"{assignment.spelling} has no effect{'' if certain else ' where HTCondor can detect it'}: "
        "the detected value is put back after the files are read",
        at(assignment),
        remedy=f"set {instead} instead" if instead else "give the macro a name of its own",
        severity=Severity.WARNING if certain else Severity.NOTE,
    )


def _steers_the_reading(line: Line) -> bool:
    """Until the last file is read the site's value holds, so it may choose a file or a branch."""
    configuration = line.host.master.configuration
    texts = [
        each.written
        for name in ("LOCAL_CONFIG_FILE", "LOCAL_CONFIG_DIR")
        for each in configuration.assignments_to(name)
    ]
    for path in configuration.files:
        file = parsed(line.host, path)
        kinds = (statements.Kind.IF, statements.Kind.ELIF, statements.Kind.INCLUDE)
        texts += [each.value for each in (file.statements if file else ()) if each.kind in kinds]
    return any(line.name in mentions(text) for text in texts)
