"""The text of a first condor-lint.toml."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from textwrap import wrap

from condor_lint.pool import Role
from condor_lint.sources.describing.host_tables import HostTable
from condor_lint.sources.settings.options import Stated

_MOST_COMMENTED_TABLES = 10
_GOALS = """\
# What the pool must achieve; a goal that is missed is an error. The figures are examples.
# [goals]
# survive = "30m"
# running_jobs = 5000"""


def settings_text(versions: Sequence[str], facts: Stated, hosts: Iterable[str], baseline: str, in_use: bool) -> str:
    """`versions` are as the user wrote them, since X.Y must go on meaning its newest patch."""
    numbers = {role.strip().lower(): number.strip() for role, _, number in (text.rpartition("=") for text in versions)}
    sections = [
        ["# Settings for condor-lint. Paths are relative to this file.", "format = 1"],
        _version(numbers.get("")),
        [
            "# Findings that are accepted for now, so that only new ones fail. This writes the file:",
            f"#   condor-lint check --write-baseline {baseline}",
            f"{'' if in_use else '# '}baseline = {_quoted(baseline)}",
        ],
        ["# Files and folders that are not deployed.", '# exclude = ["retired/"]'],
        *([f"[roles.{role}]", f"version = {_quoted(number)}"] for role, number in numbers.items() if role),
        *_facts(facts),
        [_GOALS],
        hosts,
    ]
    return "\n\n".join("\n".join(lines) for lines in sections) + "\n"


def declared(tables: Sequence[HostTable]) -> Iterator[str]:
    yield from _comment(
        "The hosts. Stating any turns discovery off: a configuration file that none of them reads is listed as not "
        "checked until you add it here. Delete them all to turn discovery on again."
    )
    for table in tables:
        yield from ("", *_host(table))


def commented(tables: Sequence[HostTable], why: str) -> Iterator[str]:
    yield from _comment(
        f"The hosts are discovered afresh on every run, because {why}. Below is roughly what was found. "
        "Stating any host turns discovery off."
    )
    for table in tables[:_MOST_COMMENTED_TABLES]:
        yield from ("#", *(f"# {line}" for line in _host(table)))
    if rest := sum(len(table.members) for table in tables[_MOST_COMMENTED_TABLES:]):
        yield from ("#", f"# ... and {rest} more.")


def _version(number: str | None) -> list[str]:
    if number:
        return ["# The version of HTCondor. X.Y is its newest known patch.", f"version = {_quoted(number)}"]
    return ["# The version of HTCondor, as condor_version prints it. Fill it in.", '# version = "X.Y.Z"']


def _facts(facts: Stated) -> Iterator[list[str]]:
    for name, pairs in (("detected", facts.detected), ("environment", facts.environment), ("sysctl", facts.sysctl)):
        if pairs:
            yield [f"[facts.{name}]", *(f"{_key(key)} = {_quoted(value)}" for key, value in pairs)]


def _host(table: HostTable) -> Iterator[str]:
    stated = {role for _, host in table.members if not host.roles_assumed for role in host.roles}
    yield f"[hosts.{_key(table.name)}]"
    if table.roles:
        yield f"roles = {_array(role.value for role in Role if role in table.roles)}"
    elif found := [role.value for role in Role if role in stated]:
        yield f"# Roles follow DAEMON_LIST: {', '.join(found)}."
    else:
        yield '# No role is stated. Name any of "submit", "central" and "execute" in roles = [...].'
    if table.group:
        yield f"group = {_quoted(table.group)}"
    if table.paths:
        yield f"paths = {_array(table.paths)}"
    if table.each:
        yield f"each = {_quoted(table.each)}"


def _comment(text: str) -> list[str]:
    return wrap(text, 100, initial_indent="# ", subsequent_indent="# ")


def _array(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(_quoted, texts))}]"


def _key(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z0-9_-]+", text) else _quoted(text)


def _quoted(text: str) -> str:
    """Safe in a comment too. A byte that is not UTF-8 has no spelling in TOML, so its escape does not read back."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(each if each.isprintable() else _escape(ord(each)) for each in escaped) + '"'


def _escape(code: int) -> str:
    return f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}"
