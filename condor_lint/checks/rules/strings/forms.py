"""Programs, periods, socket names, cgroups and lists of names that are not of the form which HTCondor reads."""

from __future__ import annotations

import re
from collections.abc import Iterator

from condor_lint.catalog import Kind, Version
from condor_lint.checks.lines import Line, by_site, unseen
from condor_lint.checks.problems import Problem, at, point_at
from condor_lint.checks.registry import check_line
from condor_lint.checks.shared.plain_values import plain_value
from condor_lint.language.lists import list_items
from condor_lint.pool.readers import members
from condor_lint.wording import listed, quoted

_PROGRAM = re.compile(
    r"(?P<job>(STARTD_CRON|SCHEDD_CRON|BENCHMARKS)_\w+)_EXECUTABLE|USER_JOB_WRAPPER|MAIL|SENDMAIL"
    r"|(?!\w+_CRON_)\w+_HOOK_(?!\w*(ARGS|TIMEOUT|KEYWORD)$)\w+"
)
_CRON_PERIOD = re.compile(r"((?:STARTD|SCHEDD)_CRON_\w+)_PERIOD")
_ATTRIBUTE_LIST = re.compile(r"(\w+_)?(STARTD|STARTD_JOB|SCHEDD|MASTER|COLLECTOR|NEGOTIATOR|SUBMIT)_(ATTRS|EXPRS)")
_NO_NAME = re.compile(r"(?i)true|false|-?[0-9.]+|.*[\"'=;<>&|].*")
_ADDRESS = re.compile(r"\w+_HOST|CCB_ADDRESS|FLOCK_TO|FLOCK_\w+_HOSTS")
_SOCKET_IN_ADDRESS = re.compile(r"[?&]sock=([^\s,&>#]*)")
_SOCKET_IN_ARGUMENTS = re.compile(r"(?<!\S)-sock +([^\s'\"]+)")
_LIST_OF_NAMES = re.compile(r"(\w+_)?SETTABLE_ATTRS_\w+|\w+_(ATTRS|EXPRS|JOBLIST|NAMES)|(DC_)?DAEMON_LIST")
_LIST_OF_MACROS = re.compile(
    rf"{_ATTRIBUTE_LIST.pattern}|DAEMON_LIST|\w+_JOBLIST|(JOB_TRANSFORM|SUBMIT_REQUIREMENT|SYSTEM_PERIODIC_\w+)_NAMES"
)
_SWITCHES = frozenset({"true", "yes", "on"})
_SCRIPTS = ("CREDMON_OAUTH", "CREDMON_KRB")  # the daemons of HTCondor's own templates that are Python programs
_ABSOLUTE_CGROUP_FAILS = Version(10, 2, 0), Version(23, 8, 1)


@check_line("arguments-in-program")
def arguments_in_program(line: Line) -> Iterator[Problem]:
    found = _PROGRAM.fullmatch(line.name)
    if found and (parts := re.fullmatch(r"(/\S+|python[0-9.]*|perl|(?:ba)?sh|env|sudo)\s+(.+)", plain_value(line))):
        if "/" in parts[1] and re.fullmatch(r"\w+/\S+", parts[2]):
            return  # the path goes on after a space, as in /Library/Application Support/probe
        own = line.assignment.spelling[: -len("EXECUTABLE")]
        yield Problem(
            f"the program is never found: {line.assignment.spelling} is taken whole as its path, arguments included",
            point_at(at(line.assignment), parts[2]),
            remedy=f"keep only {'' if '/' in parts[1] else 'the full path of '}{parts[1]}, and "
            + (f"add {own}ARGS = {parts[2]}" if found["job"] else "pass the arguments in a script"),
        )


@check_line("bad-cron-period")
def bad_cron_period(line: Line) -> Iterator[Problem]:
    found = _CRON_PERIOD.fullmatch(line.name)
    if not (found and (text := plain_value(line))):
        return
    mode = line.daemon.value(f"{found[1]}_MODE").sketch.lower()
    if mode not in ("", "periodic", "waitforexit"):
        return
    is_periodic = mode == "periodic" or not (mode or unseen(line.host, ""))
    # Only the one character after the number is looked at, so 5min is 5m.
    period = re.match(r"(?i)([-+]?[0-9]+)([smh]|\Z)", text)
    if period is None or (is_periodic and not period[1].strip("+-0")):
        why = "a periodic job needs a period above 0" if period else f"{quoted(text)} is no period"
        yield Problem(
            f"the cron job never runs: {why}",
            at(line.assignment),
            remedy="write a whole number with s, m or h straight after it, such as 90s or 24h"
            + ("; to run it once, set its MODE to OneShot" if period else ""),
        )


@check_line("bad-socket-name")
def bad_socket_name(line: Line) -> Iterator[Problem]:
    in_address = "sock=" in line.assignment.written and _ADDRESS.fullmatch(line.name)
    if in_address or ("-sock" in line.assignment.written and line.name.endswith("_ARGS")):
        for name in (_SOCKET_IN_ADDRESS if in_address else _SOCKET_IN_ARGUMENTS).findall(plain_value(line)):
            if not re.fullmatch(r"[\w.-]*", name):
                yield Problem(
                    f"no connection reaches that daemon: the shared port refuses the socket name {quoted(name)}",
                    point_at(at(line.assignment), name),
                    remedy="use only letters, digits, dots, hyphens and underscores, as in sock=collector",
                )


@check_line("switch-in-list")
def switch_in_list(line: Line) -> Iterator[Problem]:
    is_list = _LIST_OF_NAMES.fullmatch(line.name) if line.assignment.written.lower() in _SWITCHES else None
    if is_list and line.knob and line.knob.kind is Kind.STRING and plain_value(line):
        yield Problem(
            f"nothing is switched on: {line.assignment.spelling} is a list of names, "
            f"and {line.assignment.written} is taken for one",
            at(line.assignment),
            remedy="list the names that it should hold",
        )


@check_line("value-in-name-list")
def value_in_name_list(line: Line) -> Iterator[Problem]:
    assignment = line.assignment
    if not (_ATTRIBUTE_LIST.fullmatch(line.name) and by_site(assignment) and line.knob):
        return
    for entry in list_items(assignment.written.partition("#")[0]):
        macro = re.fullmatch(r"\$\((\w+)\)", entry)
        if macro and not _ATTRIBUTE_LIST.fullmatch(macro[1].upper()):
            text = line.daemon.value(macro[1]).text or ""
            if "#" not in text and any(map(_NO_NAME.fullmatch, list_items(text))):
                yield Problem(
                    f"{macro[1]} is put in no ad: {entry} lists its value, where {assignment.spelling} needs its name",
                    point_at(at(assignment), entry),
                    remedy=f"write {macro[1]}, without $( )",
                )


@check_line("value-in-name-list")
def punctuation_in_name_list(line: Line) -> Iterator[Problem]:
    assignment = line.assignment
    if not (_LIST_OF_MACROS.fullmatch(line.name) and by_site(assignment) and line.knob):
        return
    entries = list_items(re.sub(r"\$\w*\([^()]*\)", "$", assignment.written.partition("#")[0]))
    if entry := next((each for each in entries if "$" not in each and re.search(r"[\"'=;]", each)), None):
        yield Problem(
            f"{quoted(entry)} names nothing: {assignment.spelling} takes only bare names",
            point_at(at(assignment), entry),
            remedy="part the names with commas or spaces, and give each its value on a line of its own",
        )


@check_line("value-in-name-list")
def program_in_daemon_list(line: Line) -> Iterator[Problem]:
    if line.name != "DAEMON_LIST" or not by_site(line.assignment):
        return
    for name in re.findall(r"(?<![^\s,])\$\((\w+)\)(?![^\s,])", line.assignment.written.partition("#")[0]):
        if name.upper() in line.host.catalog.subsystems and "/" in line.daemon.value(name).sketch:
            yield Problem(
                f"the {name.lower()} is not started: $({name}) lists its program, where DAEMON_LIST needs its name",
                point_at(at(line.assignment), f"$({name})"),
                remedy=f"write {name}, without $( )",
            )


@check_line("script-in-daemon-core-list")
def script_in_daemon_core_list(line: Line) -> Iterator[Problem]:
    if line.name == "DC_DAEMON_LIST" and (text := plain_value(line)):
        named = {each.lstrip("+") for each in list_items(text.upper())} & members(line.host, "DAEMON_LIST")
        if scripts := [name for name in _SCRIPTS if name in named]:
            yield Problem(
                f"the master starts {listed(scripts)} as one of HTCondor's own daemons, which a credmon is not",
                at(line.assignment),
                detail="The master gives such a daemon a command port, and counts on it to speak HTCondor's protocol.",
                remedy="list only the additional HTCondor daemons, as in DC_DAEMON_LIST = + SCHEDD2",
            )


@check_line("absolute-cgroup")
def absolute_cgroup(line: Line) -> Iterator[Problem]:
    since, until = _ABSOLUTE_CGROUP_FAILS
    if line.name == "BASE_CGROUP" and since <= line.host.version < until and (text := plain_value(line))[:1] == "/":
        yield Problem(
            "with cgroup v2, jobs get no cgroup and so no limits: the leading slash replaces /sys/fs/cgroup",
            at(line.assignment),
            remedy=f"BASE_CGROUP = {text.lstrip('/')}",
            by_version=True,
        )
