"""Entries of an ALLOW_ or DENY_ list that can match no one (condor_ipverify.cpp: split_entry, lookup_user)."""

from __future__ import annotations

import re
from collections.abc import Iterator

from condor_lint.checks.lines import Line, by_site
from condor_lint.checks.problems import Problem, at, point_at
from condor_lint.checks.registry import check_line
from condor_lint.language.lists import list_items
from condor_lint.language.records import UNKNOWN_PART

_LIST = re.compile(
    r"(HOST)?(ALLOW|DENY)_(READ|WRITE|ADMINISTRATOR|CONFIG|DAEMON|NEGOTIATOR|OWNER|CLIENT|ADVERTISE_)\w*"
)
_IPV4 = re.compile(r"([0-9]+(?:\.[0-9]+){3})(?:/([0-9]+))?")


@check_line("bad-authorization-entry")
def bad_authorization_entry(line: Line) -> Iterator[Problem]:
    if not (_LIST.fullmatch(line.name) and by_site(line.assignment) and line.knob):
        return
    written = re.split(r"(?:^|\s)#", line.assignment.written)[0]
    for entry in list_items(re.sub(r"\$\w*\((?:[^()]|\([^()]*\))*\)", "$", written)):
        if "$" not in entry and UNKNOWN_PART not in entry and (fault := _fault(entry)):
            verb = "refuses" if "DENY" in line.name else "admits"
            yield Problem(
                f"{entry} in {line.assignment.spelling} {verb} no one: {fault[0]}",
                point_at(at(line.assignment), entry),
                remedy=fault[1],
            )


def _fault(entry: str) -> tuple[str, str] | None:
    """Why it matches nothing, and what to write."""
    user, slash, host = entry.partition("/")
    if scheme := re.match(r"(?i)https?://", entry):
        return "a host is no URL", f"write {entry[scheme.end() :].rstrip('/')}"
    if host and re.fullmatch(r"[A-Za-z_][\w-]*", user) and "=" not in host:
        return f"every user's name has a domain, so none is just {user}", f"write {user}@DOMAIN/{host}"
    if "@" not in user and user != "*":
        user, host = "*", entry
    if entry.lower() in ("true", "yes", "all", "any", "everyone"):
        return "it is taken for the name of a host", "write * for everyone, or better, name the users and hosts"
    if user.startswith("@"):
        return "it names no user before the @", f"write *{entry}"
    if slash and not host:
        return "it names no host after the slash", f"write {entry}* for any host"
    if re.fullmatch(r"[\w*.-]+;", host):
        return "a semicolon does not part entries", "write a comma"
    if re.fullmatch(r"[\w-]+(\.[\w-]+)+:[0-9]+", host):
        return "a host is written without a port", f"write {entry.rpartition(':')[0]}"
    if re.match(r"\.[a-zA-Z]", host):
        return "a domain needs a * in front", f"write {entry.removesuffix(host)}*{host}"
    if re.fullmatch(r"[0-9]+(\.[0-9]+){3}-[0-9.]+", host):
        return "there are no ranges of addresses", "write a network, such as 192.0.2.0/24"
    if re.fullmatch(r"[0-9]+\.[0-9.]*\*\.[0-9.*]+", host):  # internet.cpp: is_ipv4_addr_implementation
        return "an address takes one *, at its end", "write a network, such as 192.0.2.* or 192.0.2.0/24"
    if re.fullmatch(r"[\w.-]*\*[\w.-]*\*[\w.*-]+", host):  # stl_string_utils.cpp: matches_withwildcard_impl
        return "a second * is a wildcard only at the end of a name", "write one entry for each part, with one * in each"
    if re.fullmatch(r"[\w.*-]+\[[0-9]+-[0-9]+\][\w.*-]*", host):
        return "there are no ranges of names", "list the hosts, or write a * in place of the range"
    found = _IPV4.fullmatch(host)
    if found and (max(map(int, found[1].split("."))) > 255 or int(found[2] or 0) > 32):
        return "it is no IPv4 address or network", "write each part from 0 to 255, and a mask of at most 32 bits"
    return None
