"""The steps of an upgrade: what to change, in which order the hosts go, how to verify, and how to go back."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from condor_lint.catalog import Version
from condor_lint.catalog.versions import TAGGED_RELEASES, major_versions_apart
from condor_lint.commands import shell
from condor_lint.commands.steps import Line, Phase, Step
from condor_lint.commands.upgrade.access import decide_access
from condor_lint.commands.upgrade.audit import Audit
from condor_lint.commands.upgrade.defaults import default_of, same_text
from condor_lint.commands.upgrade.span import Span
from condor_lint.durations import spoken
from condor_lint.findings import Finding, Severity
from condor_lint.model.bounds import NEVER, Scenario
from condor_lint.model.outage.matching import never_match
from condor_lint.model.outage.survival import outages, weakest
from condor_lint.pool import Host, Pool, Role
from condor_lint.wording import first_few, listed

# A new slot's ad may use what an older negotiator or schedd misreads, so the execute hosts go last.
_ORDER = (Role.CENTRAL, Role.SUBMIT, Role.EXECUTE)
_WITH_THE_HOST = frozenset({"raise-below-default"})
_AFTERWARDS = frozenset({"shorter-outage-tolerance"})
_OLD_DEFAULT = re.compile(r"[^=]*: (\w+) = (.+)")
_SAVED = "/root/condor-before-upgrade"


def rollout(audit: Audit) -> tuple[Step, ...]:
    span = audit.span
    if span.start >= span.target:
        return ()
    steps, pool = list(_before(audit)), span.before
    releases = stops(span.start, span.target)
    for release in releases:
        steps += _round(audit, pool, release, is_first=release == releases[0])
        pool = span.at(release)
    return (*steps, *_after(audit), _going_back(span))


def stops(start: Version, target: Version) -> list[Version]:
    """The last long-term release of each major version on the way, and then the target.

    HTCondor promises that two hosts work together only if their major versions are adjacent.
    """
    long_term = {each.major: each for each in sorted(TAGGED_RELEASES) if each.minor == 0}
    found = [each for major, each in long_term.items() if start.major < major < target.major]
    return [*found, target]


def _serious(audit: Audit) -> list[Finding]:
    return [each for each in audit.findings if each.severity is not Severity.NOTE]


def _named(findings: Sequence[Finding]) -> str:
    """By rule and knob: the findings themselves give the lines and the remedies."""
    knobs: dict[str, list[str]] = {}
    for each in findings:
        knobs.setdefault(each.rule, []).extend(each.knobs[:1])
    return "; ".join(f"{rule} ({first_few(names)})" if names else rule for rule, names in knobs.items())


def _before(audit: Audit) -> Iterator[Step]:
    span = audit.span
    yield from _mixed_versions(span)
    what = "On every host that is upgraded, keep the version and the configuration, to compare with and to go back to."
    commands = (
        f"mkdir -p -m 700 {_SAVED} && condor_version > {_SAVED}/version && condor_config_val -dump > {_SAVED}/dump",
        f'cp -a "$(dirname "$(condor_config_val -config | head -n 1 | xargs)")" {_SAVED}/configuration',
    )
    yield Step(Phase.BEFORE, span.only, "Keep a way back", what, commands)
    first = [each for each in _serious(audit) if each.rule not in _WITH_THE_HOST | _AFTERWARDS]
    access = [each for each in first if decide_access(each.knobs)]
    items = [item.text for item in audit.checklist if item.severity is not Severity.NOTE]
    if access or items:
        mend = [f"Apply the remedies of {_named(access)}."] if access else []
        what = " ".join(("Without this, hosts or users can be locked out.", *mend, *items))
        yield Step(Phase.BEFORE, span.only, "Keep authentication and authorisation working", what)
    pinned = [each for each in first if any(any(_old_defaults(span.before, [each], role)) for role in _ORDER)]
    if others := [each for each in first if each not in access and each not in pinned]:
        what = f"Apply the remedies of {_named(others)}. Put a line that only the new version accepts in `if version`."
        yield Step(Phase.BEFORE, span.only, "Mend the configuration", what)
    for role in _ORDER:
        if lines := tuple(dict.fromkeys(_old_defaults(span.before, first, role))):
            what = "These defaults change. Unless you want the new behaviour, state the present ones."
            yield Step(Phase.BEFORE, role, "Keep the old defaults", what, shell.add_lines(lines, "upgrade"), lines)
    if any(item.severity is Severity.NOTE for item in audit.checklist):
        yield Step(Phase.BEFORE, span.only, "Go through the checklist", "See to what the files cannot show.")


def _mixed_versions(span: Span) -> Iterator[Step]:
    """With `--only`, the other roles stay behind."""
    after = span.at(span.target)
    behind = [host for host in after.hosts if host.roles and not span.moves(host)]
    apart = [host for host in behind if major_versions_apart(host.version, span.target) > 1]
    versions = {role: {host.version for host in after.of(role)} for role in Role}
    pairs = ((old, new) for old in versions[Role.SUBMIT] | versions[Role.CENTRAL] for new in versions[Role.EXECUTE])
    unmatched = next(filter(None, (never_match(*pair) for pair in sorted(pairs))), None)
    if apart or unmatched:
        roles = listed(role.value for role in _ORDER if any(role in host.roles for host in apart or behind))
        why = unmatched or "HTCondor promises that hosts work together only between adjacent major versions"
        what = f"Do not take this role to {span.target} while the {roles} hosts stay behind: {why}."
        yield Step(Phase.BEFORE, None, "Upgrade the other roles first", f"{what} Plan it without --only.")


def _old_defaults(pool: Pool, findings: Sequence[Finding], role: Role) -> Iterator[Line]:
    """The remedies that only state a knob's present default, and so change nothing before the upgrade."""
    for each in findings:
        found = _OLD_DEFAULT.fullmatch(each.remedy)
        versions = [host.version for host in pool.of(role) if host.name in each.hosts]
        if found and any(same_text(default_of(found[1], version), found[2]) for version in versions):
            yield Line(role, found[1], found[2])


def _round(audit: Audit, pool: Pool, release: Version, is_first: bool) -> Iterator[Step]:
    """Every host that moves, from where `pool` has it to the release."""
    span = audit.span
    waiting = [host for host in pool.hosts if span.moves(host) and host.version < release]
    for role in _ORDER:
        if hosts := [host for host in waiting if role in host.roles]:
            waiting = [host for host in waiting if host not in hosts]
            yield from _upgrade_role(audit, pool, role, hosts, release, is_first)
    what = f"Every upgraded daemon should show {release}, and a test job should run and return its output."
    if release != span.target:
        what += (
            " Do not go on until every host is here: HTCondor promises that hosts work together only between "
            "adjacent major versions."
        )
    commands = (
        "condor_status -master -af:h Name CondorVersion",
        "condor_status -total",
        shell.condor_q(release, "-totals"),
    )
    phase = Phase.AFTER if release == span.target else Phase.DURING
    yield Step(phase, span.only or Role.SUBMIT, f"Verify {release}", what, commands[: 2 if span.only else 3])


def _upgrade_role(
    audit: Audit, pool: Pool, role: Role, hosts: Sequence[Host], release: Version, is_first: bool
) -> Iterator[Step]:
    roles = {each for host in hosts for each in host.roles}
    if Role.EXECUTE in roles:
        what = (
            "Restarting a startd kills its jobs. A few hosts at a time, let the jobs end: the startd takes no new one, "
            "and exits after the last. Wait until condor_who lists none."
        )
        yield Step(Phase.DURING, role, "Drain", what, (shell.RETIRE_STARTD, "condor_who"))
    said = [f"Install HTCondor {release} from its own repository, while the service is stopped."]
    commands = ["systemctl stop condor"]
    if Role.SUBMIT in roles:
        said += ("The copy of the job queue is your way back.", _time_allowed(pool, Scenario.SUBMIT_RESTART))
        commands.append(f'cp -a "$(condor_config_val JOB_QUEUE_LOG)" {_SAVED}/job_queue.log.before-{release}')
    elif role is Role.CENTRAL:
        said.append(_time_allowed(pool, Scenario.CENTRAL_OUTAGE))
    names = {host.name for host in hosts}
    own = [each for each in audit.findings if each.rule in _WITH_THE_HOST and names.intersection(each.hosts)]
    if own and release == audit.span.target:
        said.append(f"Apply the remedies of {_named(own)} now.")
    if role is Role.EXECUTE and is_first:
        said.append("These go last, since an older negotiator or schedd may misread a newer slot and match no job.")
    yield Step(Phase.DURING, role, f"Stop, and install {release}", " ".join(said), tuple(commands))
    what = "Start the service, and see that the new version has started its daemons."
    yield Step(Phase.DURING, role, f"Start {release}", what, ("systemctl start condor", "condor_version"))


def _time_allowed(pool: Pool, scenario: Scenario) -> str:
    outage = weakest(outages(pool, scenarios=[scenario]), scenario)
    longer = f"`condor-lint plan --scenario {scenario.value} --outage DURATION`"
    if outage.safe == NEVER:
        return "Running jobs are not affected."
    if outage.safe <= 0:
        return f"Running jobs may not survive even a short stop: see {longer}."
    seconds = int(outage.safe // 60 * 60 or outage.safe)
    return f"Jobs with the host's usual lease are safe for {spoken(seconds)}; for longer, use {longer}."


def _after(audit: Audit) -> Iterator[Step]:
    later = [each for each in audit.findings if each.rule in _AFTERWARDS]
    what = f"State {audit.span.target} as the version in condor-lint.toml, and check the configuration again."
    if later:
        what += f" Apply the remedies of {_named(later)}."
    role = f"{audit.span.only.value}=" if audit.span.only else ""
    yield Step(Phase.AFTER, None, "Finish", what, (f"condor-lint check --condor-version {role}{audit.span.target}",))


def _going_back(span: Span) -> Step:
    moving = [host for host in span.before.hosts if span.moves(host)]
    order = ", then ".join(role.value for role in reversed(_ORDER) if any(role in host.roles for host in moving))
    what = (
        f"Only if the upgrade fails. Go back one release at a time, role by role: {order}. Drain an execute host "
        "first. Stop the service, install the release that ran before, restore the configuration from "
        f"{_SAVED}/configuration, and start the service."
    )
    if any(Role.SUBMIT in host.roles for host in moving):
        what += (
            " If the older schedd refuses the job queue, put the saved job_queue.log in its place. That forgets the "
            "jobs that were submitted since, and runs again those that have ended since."
        )
    return Step(Phase.BACK, span.only, "Go back", what, (f"cat {_SAVED}/version",))
