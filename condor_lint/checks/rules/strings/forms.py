"""Programs, socket names, cgroups and lists of names that are not of the form which HTCondor reads."""

from __future__ import annotations

import re
from collections.abc import Iterator

from condor_lint.catalog import Kind, Version
from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem, at, point_at
from condor_lint.checks.registry import check_line
from condor_lint.checks.shared.plain_values import plain_value
from condor_lint.language.lists import list_items
from condor_lint.pool.readers import members
from condor_lint.wording import listed, quoted

_PROGRAM = re.compile(r"(?P<job>(STARTD_CRON|SCHEDD_CRON|BENCHMARKS)_\w+)_EXECUTABLE|USER_JOB_WRAPPER")
_ADDRESS = re.compile(r"\w+_HOST|CCB_ADDRESS|FLOCK_TO|FLOCK_\w+_HOSTS")
_SOCKET_IN_ADDRESS = re.compile(r"[?&]sock=([^\s,&>#]*)")
_SOCKET_IN_ARGUMENTS = re.compile(r"(?<!\S)-sock +([^\s'\"]+)")
_LIST_OF_NAMES = re.compile(r"(\w+_)?SETTABLE_ATTRS_\w+|\w+_(ATTRS|EXPRS|JOBLIST|NAMES)|(DC_)?DAEMON_LIST")
_SWITCHES = frozenset({"true", "yes", "on"})
_SCRIPTS = ("CREDMON_OAUTH", "CREDMON_KRB")  # the daemons of HTCondor's own templates that are Python programs
_ABSOLUTE_CGROUP_FAILS = Version(10, 2, 0), Version(23, 8, 1)


@check_line("arguments-in-program")
def arguments_in_program(line: Line) -> Iterator[Problem]:
    found = _PROGRAM.fullmatch(line.name)
    if found and (parts := re.fullmatch(r"(/\S+)\s+(.+)", plain_value(line))):
        own = line.assignment.spelling[: -len("EXECUTABLE")]
        yield Problem(
            f"the program is never found: {line.assignment.spelling} is taken whole as its path, arguments included",
            point_at(at(line.assignment), parts[2]),
            remedy=f"keep only {parts[1]}, and "
            + (f"add {own}ARGS = {parts[2]}" if found["job"] else "pass the arguments in a script"),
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
