"""Lines of condor.service and of sysctl files that do nothing, or that cost running jobs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from condor_lint.checks.problems import Problem, at, risk
from condor_lint.checks.registry import check_host, check_roles
from condor_lint.language.records import Assignment
from condor_lint.model.eviction.service import time_span
from condor_lint.model.service import directive, has_own_unit
from condor_lint.pool import Host, Role

_NUMBER = r"\+?(?:0[xX][0-9a-fA-F]{1,16}|[0-9]{1,20})"
_LIMIT = rf"(?:{_NUMBER}|infinity)"
_SIGNALS = (
    "HUP|INT|QUIT|ILL|TRAP|ABRT|BUS|FPE|KILL|USR1|SEGV|USR2|PIPE|ALRM|TERM|STKFLT|CHLD|CONT|STOP|TSTP|TTIN|TTOU|URG"
    r"|XCPU|XFSZ|VTALRM|PROF|WINCH|IO|PWR|SYS|RTMIN(\+[0-9]+)?|RTMAX(-[0-9]+)?"
)
_FORMS = {
    "LIMITNOFILE": (rf"{_LIMIT}(:{_LIMIT})?", "a whole number, SOFT:HARD or infinity"),
    "TASKSMAX": (rf"(?!0+$){_LIMIT}|(100(\.0+)?|[0-9]{{1,2}}(\.[0-9]+)?)[%‰‱]", "a number, a percentage or infinity"),
    "KILLSIGNAL": (rf"(SIG)?({_SIGNALS})|[0-9]{{1,2}}", "a signal in capitals, such as SIGQUIT"),
    "KILLMODE": ("control-group|mixed|process|none", "mixed, control-group, process or none"),
}


def _wanted(line: Assignment) -> str:
    """What systemd takes there, if it does not take this value."""
    if line.name in ("TIMEOUTSEC", "TIMEOUTSTOPSEC"):
        return "a time span such as 90s, 30min or 2h, or infinity" if time_span(line.raw) is None else ""
    if line.name not in _FORMS or not line.raw:
        return ""
    pattern, form = _FORMS[line.name]
    if not re.fullmatch(pattern, line.raw):
        return form
    soft, _, hard = line.raw.partition(":")
    inverted = hard.isdecimal() and (soft == "infinity" or (soft.isdecimal() and int(soft) > int(hard)))
    return "SOFT:HARD with the soft limit no higher than the hard one" if inverted else ""


@check_host("ignored-unit-line")
def ignored_unit_line(host: Host) -> Iterator[Problem]:
    for line in host.service:
        if line.dropped:
            message = f"systemd ignores this {line.spelling}: {line.dropped}"
            yield Problem(message, at(line), severity=risk(bool(line.raw)))
        elif wanted := _wanted(line):
            comment = ", and put the comment on a line of its own" if re.search(r"[#;]", line.raw) else ""
            yield Problem(
                f"systemd ignores this {line.spelling} and keeps the earlier value: it cannot parse {line.raw!r}",
                at(line),
                remedy=f"write {wanted}{comment}",
            )


@check_host("invalid-sysctl")
def invalid_sysctl(host: Host) -> Iterator[Problem]:
    for line in host.sysctl_lines:
        is_range = line.name.endswith("_range")
        words = line.raw.split()[: 1 + is_range]  # the kernel reads no more than it needs
        if not words or not all(re.fullmatch(r"-?(0[xX][0-9a-fA-F]+|[0-9]+)", word) for word in words):
            yield Problem(
                f"the kernel refuses {line.raw!r} for {line.name}, and keeps the earlier value",
                at(line),
                remedy=f"write {'two whole numbers' if is_range else 'a whole number'}, with no quotes and no unit",
            )


@check_roles("service-stop-signals-shadows", Role.SUBMIT)
def service_stop_signals_shadows(submit: Host) -> Iterator[Problem]:
    mode, signal = directive(submit, "KillMode"), directive(submit, "KillSignal")
    caught = signal.value.removeprefix("SIG") in ("TERM", "15", "QUIT", "3")
    if mode.value != "control-group" or not caught or directive(submit, "ExecStop").value:
        return
    if mode.from_site or not has_own_unit(submit):
        cause = at(mode, "signals every process, not the master alone")
    else:
        start = next((line for line in submit.service if line.name == "EXECSTART"), submit.service[0])
        cause = at(start, "this unit has no KillMode, so systemd signals every process")
    yield Problem(
        "systemctl stop, systemctl restart or a reboot evicts running jobs, whatever their lease",
        cause,
        at(signal, "makes a shadow end its job"),
        detail="Left to itself, the schedd kills its shadows without a word to the starters, and reconnects later.",
        remedy="in condor.service, KillMode=mixed",
    )
