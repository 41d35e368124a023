"""The `submit.`, `central.` and `execute.` names of a site rule."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from condor_lint.catalog import DEFAULT_VERSION, Kind, Knob, Version, catalog_for
from condor_lint.catalog.learnt import LEARNT
from condor_lint.checks.lines import require_everything_seen
from condor_lint.checks.problems import at
from condor_lint.checks.shared.damage import READERS
from condor_lint.checks.shared.suggestions import suggest
from condor_lint.checks.site.operands import BadRule, Hosts, Operand, OperandValue
from condor_lint.language import classad, typed
from condor_lint.pool import Host, Role, Setting, Unknown, stock_host
from condor_lint.pool.readers import reader_of
from condor_lint.spelling import best_guess

Macros = Mapping[str, Kind]  # by upper-case name


def role_operand(role: Role, path: Sequence[str], macros: Macros) -> Operand:
    """`path` is what follows the role: `version`, or [SUBSYSTEM.]KNOB[.text]."""
    parts = [part.upper() for part in path]
    if parts == ["VERSION"] and "VERSION" not in macros:
        return Operand(f"{role.value}.version", (role,), partial(_version, role), is_version=True)
    as_text = len(parts) > 1 and parts[-1] == "TEXT"
    written = ".".join(parts[:-1] if as_text else parts)
    prefix, _, rest = written.partition(".")
    subsystem, name = (prefix, rest) if rest and prefix in catalog_for(DEFAULT_VERSION).subsystems else (None, written)
    if name not in macros:
        _require_knob(role, name, macros)
    read = partial(_knob, role, subsystem, name, Kind.STRING if as_text else macros.get(name))
    return Operand(f"{role.value}.{written}" + (".text" if as_text else ""), (role,), read)


def _require_knob(role: Role, name: str, macros: Macros) -> None:
    """Any release's knob will do: one rule may serve hosts of several versions."""
    catalog = catalog_for(DEFAULT_VERSION)
    history = catalog.history(name)
    if history and history.documented_only:
        raise BadRule(f"{name} is in HTCondor's manual, but no release reads it")
    if history or catalog.knob(name) or any(name in learnt.defaults for learnt in LEARNT.values()):
        return
    suggestion = suggest(stock_host(role), name)
    near = best_guess(name, macros, 0.8) or " or ".join(suggestion.names if suggestion else ())
    near = near or best_guess(name, catalog.names, 0.85) or ""
    hint = f" (did you mean {near}?)" if near else ""
    key = f'"{name}"' if "." in name else name
    raise BadRule(f'{name} is no knob{hint}; declare a name of your own under [macros], as in {key} = "string"')


def _version(role: Role, hosts: Hosts) -> OperandValue:
    return OperandValue(str(hosts[role].version))


def _knob(role: Role, subsystem: str | None, name: str, kind: Kind | None, hosts: Hosts) -> OperandValue:
    host = hosts[role]
    setting = (host.daemon(subsystem) if subsystem else reader_of(host, name)).text(name)
    knob = host.catalog.knob(name)
    kind = kind or (knob.kind if knob else None)
    if kind is None:
        return OperandValue(None, remark=f"not read by HTCondor {host.version}")
    text = setting.value or _code_default(knob)
    if text is None:
        if not setting.from_site:
            require_everything_seen(host, f"whether {name} is set")
        return OperandValue(None, (at(setting, "not set"),), "not set, and has no default")
    reading = _typed(replace(setting, value=text), kind, host)
    line = setting.source.assignment
    label = f"gives {reading.shown}" if line and line.written.lower() != reading.shown.lower() else ""
    return replace(reading, places=(replace(at(replace(setting, value=text), label), role=role.value),))


def _code_default(knob: Knob | None) -> str | None:
    return knob.default if knob and knob.default and "$" not in knob.default else None


def _typed(setting: Setting[str], kind: Kind, host: Host) -> OperandValue:
    if kind is Kind.STRING:
        return OperandValue(setting.value, remark="a string")
    try:
        if kind is Kind.EXPRESSION:
            return _expression(setting.value, host.version)
        value = READERS[kind].read(setting.value, host.version)
    except (typed.Invalid, typed.Undecidable, classad.ParseError) as error:
        raise Unknown(setting.name, str(error)) from None
    knob = host.catalog.knob(setting.name)
    if knob and typed.out_of_range(value, knob.minimum, knob.maximum):
        raise Unknown(setting.name, f"{value} is out of range")
    return OperandValue(value)


def _expression(text: str, version: Version) -> OperandValue:
    """A constant gives its value. Anything else stays text, which is no number and equals no boolean."""
    try:
        if not classad.attributes(classad.parse(text, version)):
            result = classad.evaluate(text, version)
            if isinstance(result, (bool, int, float, str)):
                return OperandValue(result)
    except classad.Undecidable:
        pass
    return OperandValue(text, remark="an expression with no constant value")
