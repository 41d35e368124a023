"""Time limits that let one schedd or submitter hold up matchmaking for the whole pool."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.checks.problems import Problem, at, risk
from condor_lint.checks.registry import check_roles
from condor_lint.durations import spoken
from condor_lint.findings import Severity
from condor_lint.language.records import State
from condor_lint.pool import Host, Role, Setting

_DEFAULT_TIMEOUT = 30
_DEFAULT_CYCLE = 1200
_DEFAULT_MATCH_TIMEOUT = 120
_A_YEAR = 31536000  # the limit where a version has no other


def _limit(central: Host, per: str) -> Setting[int]:
    return central.daemon("NEGOTIATOR").integer(f"NEGOTIATOR_MAX_TIME_PER_{per}", _A_YEAR)


@check_roles("bad-negotiation-time-limit", Role.CENTRAL)
def bad_negotiation_time_limit(central: Host) -> Iterator[Problem]:
    submitter, schedd, spin, cycle = limits = [
        _limit(central, per) for per in ("SUBMITTER", "SCHEDD", "PIESPIN", "CYCLE")
    ]
    spent = [limit for limit in limits if limit.value <= 0]
    if spent:
        yield Problem(
            f"no job is ever matched: {spent[0].name} = {spent[0].value} allows no time, and does not mean no limit",
            *map(at, spent),
            remedy="delete the line, or give it a large number",
        )
    elif min(submitter.value, schedd.value) >= cycle.value:
        at_once = spin.value >= cycle.value
        yield Problem(
            f"one slow submitter can use the whole negotiation cycle of {spoken(cycle.value)}, "
            + ("and those after it get no match" if at_once else "after each of the others has had one turn"),
            *map(at, limits),
            remedy="on central, keep NEGOTIATOR_MAX_TIME_PER_SUBMITTER and NEGOTIATOR_MAX_TIME_PER_SCHEDD "
            "well below NEGOTIATOR_MAX_TIME_PER_CYCLE",
            severity=risk(at_once),
        )
    elif submitter.from_site and submitter.value > schedd.value and not schedd.from_site:
        yield Problem(
            f"a submitter still gets only {spoken(schedd.value)} of negotiation at each schedd, "
            f"not {spoken(submitter.value)}",
            at(submitter),
            at(schedd, "all the submitters of one schedd together"),
            remedy=f"on central, raise {schedd.name} too",
            severity=Severity.NOTE,
        )


@check_roles("hung-schedd-stalls-negotiation", Role.CENTRAL)
def hung_schedd_stalls_negotiation(central: Host) -> Iterator[Problem]:
    negotiator = central.daemon("NEGOTIATOR")
    timeout = negotiator.integer("NEGOTIATOR_TIMEOUT", _DEFAULT_TIMEOUT)
    own = negotiator.value("NEGOTIATOR_TIMEOUT_MULTIPLIER").state is not State.UNDEFINED
    multiplier = negotiator.integer("NEGOTIATOR_TIMEOUT_MULTIPLIER" if own else "TIMEOUT_MULTIPLIER", 0)
    wait = timeout.value * max(multiplier.value, 1)
    if timeout.value == 0:
        yield Problem(
            "one hung schedd stops all matchmaking for as long as it hangs: NEGOTIATOR_TIMEOUT = 0 means no timeout",
            at(timeout),
            remedy=f"on central, NEGOTIATOR_TIMEOUT = {_DEFAULT_TIMEOUT}",
        )
        return
    if wait <= _DEFAULT_TIMEOUT:
        return
    schedd, cycle = _limit(central, "SCHEDD"), _limit(central, "CYCLE")
    most_of_cycle = 2 * wait >= min(cycle.value, _DEFAULT_CYCLE)
    if most_of_cycle or wait > schedd.value:
        scaled = multiplier.value > 1
        yield Problem(
            f"one hung schedd holds up matchmaking for the whole pool by {spoken(wait)} or more in each cycle",
            at(timeout, "for each network operation"),
            *((at(multiplier, f"makes it {timeout.value} x {multiplier.value} s"),) if scaled else ()),
            at(cycle if most_of_cycle else schedd, "is not looked at during the wait"),
            remedy=f"on central, NEGOTIATOR_TIMEOUT = {min(timeout.value, _DEFAULT_TIMEOUT)}"
            + (", NEGOTIATOR_TIMEOUT_MULTIPLIER = 1" if scaled else ""),
            severity=risk(most_of_cycle),
        )


@check_roles("inert-match-timeout", Role.EXECUTE, Role.CENTRAL)
def inert_match_timeout(execute: Host, central: Host) -> Iterator[Problem]:
    timeout = execute.daemon("STARTD").integer("MATCH_TIMEOUT", _DEFAULT_MATCH_TIMEOUT)
    if timeout.value == _DEFAULT_MATCH_TIMEOUT:
        return
    informs = central.daemon("NEGOTIATOR").boolean("NEGOTIATOR_INFORM_STARTD", False)
    if not informs.value:
        yield Problem(
            "MATCH_TIMEOUT neither holds nor frees a matched slot: the negotiator does not tell the startd of matches",
            at(timeout),
            at(informs, "so no slot enters the Matched state"),
            detail="All it still sets is how long the startd waits on the socket of a claim request.",
            remedy="delete the line",
            by_version=not informs.from_site,
        )
