"""Findings as text, and the closing lines that every text report ends with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from condor_lint.findings import Coverage, Finding, Location, NotChecked, Outcome, Severity
from condor_lint.model.outage.survival import names
from condor_lint.pool import Extent, Host, Pool, Role
from condor_lint.report.terminal import UNWRAPPED, Terminal, counted, printable, shorten, shown_place
from condor_lint.wording import listed

_STYLES = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}
_LISTED = 8  # places or hosts; JSON has them all


def render(outcome: Outcome, pool: Pool, terminal: Terminal, supplement: Iterable[str] = ()) -> Iterator[str]:
    for finding in outcome.findings:
        yield from finding_lines(finding, terminal, name_hosts=len(pool.seen) > 1)
        yield ""
    yield from supplement
    for hint in _fixable(outcome.findings):
        yield from terminal.wrap(hint, hanging="    ")
    yield from caveats(pool, outcome.not_checked, terminal)
    yield terminal.paint(summary(outcome, pool), "bold")


def _fixable(findings: Sequence[Finding]) -> Iterator[str]:
    safety = [finding.fix.safe for finding in findings if finding.fix]
    for safe, options in ((True, "--fix"), (False, "--fix --unsafe-fixes")):
        if safe in safety:
            yield f"{counted(safety.count(safe), 'finding')} can be repaired with {options}"


def finding_lines(finding: Finding, terminal: Terminal, name_hosts: bool = True) -> Iterator[str]:
    tag = f"{finding.severity.value}[{finding.rule}]"
    first, *rest = terminal.wrap(f"{tag}: {finding.message}", hanging="    ")
    yield terminal.paint(tag, _STYLES[finding.severity]) + first[len(tag) :]
    yield from rest
    yield from location_lines(finding.locations, terminal)
    yield from terminal.wrap(finding.detail, "  ")
    if name_hosts and finding.hosts:
        yield from terminal.wrap(f"hosts: {some(finding.hosts)}", "  ", "    ")
    if finding.remedy:
        yield from (terminal.paint(line, "green") for line in terminal.wrap(f"fix: {finding.remedy}", "  ", "    "))


def description(finding: Finding) -> str:
    """The whole of a finding, for a format that gives its rule and severity apart."""
    _, *rest = finding_lines(finding, UNWRAPPED)
    return "\n".join([printable(finding.message), *(line.removeprefix("  ") for line in rest)])


def place_of(finding: Finding) -> str:
    source = finding.locations[0].source if finding.locations else ""
    return shown_place(finding.file, finding.line, source or "pool")


def location_lines(locations: Sequence[Location], terminal: Terminal) -> Iterator[str]:
    rows = [
        (
            printable(shown_place(place.file, place.line, place.source)),
            *_window(place, min(64, terminal.width - 6) if place.fault else 64),
            printable(f"{place.role}: {place.label}" if place.role and place.label else place.label),
        )
        for place in locations[:_LISTED]
    ]
    where_width = max((len(where) for where, *_ in rows), default=0)
    what_width = max((len(what) for _, what, *_ in rows), default=0)
    fits = all(6 + where_width + what_width + len(label) <= terminal.width for *_, label in rows)
    for where, what, carets, label in rows:
        if fits:
            indent = 4 + where_width
            yield f"  {where.ljust(where_width)}  {what.ljust(what_width)}  {terminal.paint(label, 'dim')}".rstrip()
        elif (indent := 4 + len(where)) + len(what) <= terminal.width:
            yield f"  {where}  {what}".rstrip()
        else:
            indent = 6
            yield f"  {where}"
            yield from terminal.wrap(what, "      ")
        if carets and terminal is not UNWRAPPED:  # other readers may use a proportional font, and are given columns
            yield " " * indent + terminal.paint(carets, "red")
        if not fits:
            yield from (terminal.paint(line, "dim") for line in terminal.wrap(label, "      "))
    if len(locations) > _LISTED:
        yield f"  and {counted(len(locations) - _LISTED, 'more line')}"


def _window(place: Location, width: int) -> tuple[str, str]:
    """As much of a statement as fits, with its fault in view, and the carets to put under it."""
    text = printable(place.statement)
    start, end = (len(printable(place.statement[:index])) for index in place.fault or (0, 0))
    if len(text) > width and end > width - 3 and (cut := min(start - width // 3, len(text) - width + 3)) > 3:
        text, start, end = "..." + text[cut:], start - cut + 3, end - cut + 3
    text = shorten(text, width)
    return text, (" " * start + "^" * (min(end, len(text)) - start)).rstrip()


def some(names: Sequence[str]) -> str:
    return listed(names, "", most=_LISTED)


def caveats(pool: Pool, not_checked: Sequence[NotChecked], terminal: Terminal) -> Iterator[str]:
    """What was not checked and what was assumed."""
    for gap in not_checked:
        yield from terminal.wrap(gap_line(gap), hanging="    ")
    for assumption in pool.assumptions:
        yield from (terminal.paint(line, "dim") for line in terminal.wrap(f"assumed: {assumption}", hanging="    "))


def hosts_of_role(hosts: Sequence[Host], role: Role) -> str:
    if any(host.unread for host in hosts):
        return f"an unread {role.value} host"
    return some(names(hosts)) or f"a default {role.value} host"


def gap_line(gap: NotChecked) -> str:
    where = f" ({shown_place(gap.file, gap.line)})" if gap.file and gap.line else ""
    return printable(f"not checked: {gap.what}{where}: {gap.why}")


def summary(outcome: Outcome, pool: Pool) -> str:
    counts = [
        counted(sum(finding.severity is severity for finding in outcome.findings), severity.value)
        for severity in reversed(Severity)
    ]
    counts += [f"{outcome.silenced} silenced"] if outcome.silenced else []
    return "; ".join(filter(None, (", ".join(counts), _coverage(pool), scope(pool, len(outcome.not_checked)))))


def _coverage(pool: Pool) -> str:
    states = [each.state for each in pool.layout.files]
    counts = (f"{states.count(state)} {state.value.replace('-', ' ')}" for state in Coverage)
    return f"{counted(len(states), 'file')} ({', '.join(counts)})" if states else ""


def scope(pool: Pool, not_checked: int) -> str:
    """The hosts, the version and the count of things not checked, so that a run never looks green by accident."""
    fragments = sum(host.extent is Extent.FRAGMENT for host in pool.seen)
    hosts = counted(len(pool.seen) - fragments, "host") + (
        f" and {counted(fragments, 'fragment')}" if fragments else ""
    )
    if submit_files := {kind.origin.file for kind in pool.jobs if kind.origin.file}:
        hosts = (f"{hosts} and " if pool.seen else "") + counted(len(submit_files), "submit file")
    assumed = " (assumed)" if any(host.version_assumed for host in pool.seen or pool.hosts) else ""
    return f"{hosts} checked as HTCondor {', '.join(map(str, pool.versions))}{assumed}; {not_checked} not checked"
