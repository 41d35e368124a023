"""Timers of the outage model set to 0 or less, where that does not mean "off" or "at once"."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from condor_lint.checks.pairings import stock_ends
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_host
from condor_lint.checks.rules.leases.remedies import assign
from condor_lint.model.outage.knobs import knob_for
from condor_lint.model.outage.readings import Side, read_execute, read_submit
from condor_lint.pool import Host, Role

_CLAIM_FACTORS = {Role.SUBMIT: "alive_interval", Role.EXECUTE: "max_claim_alives_missed"}


def _sides(host: Host) -> Iterator[tuple[Role, Side[Any]]]:
    if Role.SUBMIT in host.roles:
        yield Role.SUBMIT, read_submit(host)
    if Role.EXECUTE in host.roles:
        yield Role.EXECUTE, read_execute(host)


def _restored(role: Role, side: Side[Any], field: str) -> str:
    default = stock_ends(side.host.version, side.host.version).value(knob_for(role, field))
    return "delete the line" if default is None else assign(role, side.by_field[field], default)


@check_host("zero-claim-lease")
def zero_claim_lease(host: Host) -> Iterator[Problem]:
    for role, side in _sides(host):
        setting = side.by_field.get(_CLAIM_FACTORS[role])
        if setting and setting.value == 0:
            yield Problem(
                "no job starts: every claim expires in the second that it is made",
                at(setting, "a new claim gets a lease of 0 s"),
                detail="Until a job starts, a claim lasts MAX_CLAIM_ALIVES_MISSED x ALIVE_INTERVAL. Neither is "
                "switched off by 0.",
                remedy=_restored(role, side, _CLAIM_FACTORS[role]),
            )


@check_host("negative-timer")
def negative_timer(host: Host) -> Iterator[Problem]:
    for role, side in _sides(host):
        for misfit in side.misfits:
            if misfit.harm:
                place = at(side.by_field[misfit.field], "a negative value does not switch it off")
                yield Problem(misfit.harm, place, remedy=_restored(role, side, misfit.field))


@check_host("out-of-range")
def below_the_codes_limit(host: Host) -> Iterator[Problem]:
    """The limits that stand in a daemon's code, and not in the table from which the catalog has its ranges."""
    for role, side in _sides(host):
        for misfit in side.misfits:
            if misfit.exits:
                setting = side.by_field[misfit.field]
                yield Problem(
                    f"the {misfit.exits} exits when it reads {setting.name}, which is {setting.value} and must be "
                    f"at least {misfit.least}",
                    at(setting),
                    remedy=_restored(role, side, misfit.field),
                )
