"""Policy knobs for which an empty value does harm. Each function raises Unknown if an unseen file may fill it in."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.catalog import Version
from condor_lint.checks.lines import require_everything_seen
from condor_lint.language.records import State
from condor_lint.model.eviction.grace import VACATE_TIME_SINCE
from condor_lint.model.eviction.policy import considers_preemption
from condor_lint.pool import Host, Setting

_REQUIRED_POLICY = ("START", "SUSPEND", "CONTINUE", "PREEMPT", "KILL", "WANT_SUSPEND", "WANT_VACATE")
_POLICY_OPTIONAL_SINCE = Version(24, 7, 3)


def empty_in_negotiator(central: Host) -> Iterator[Setting[str]]:
    """PREEMPTION_REQUIREMENTS, if a line empties it and the negotiator considers preemption."""
    requirements = central.daemon("NEGOTIATOR").text("PREEMPTION_REQUIREMENTS")
    if not requirements.value and requirements.source.assignment and considers_preemption(central).value:
        yield _surely_empty(requirements)


def empty_in_startd(execute: Host) -> Iterator[Setting[str]]:
    """The knobs that the site empties, and without which the startd exits."""
    startd = execute.daemon("STARTD")
    required = _REQUIRED_POLICY if execute.version < _POLICY_OPTIONAL_SINCE else ()
    for name in (*required, *(("MACHINEMAXVACATETIME",) if execute.version >= VACATE_TIME_SINCE else ())):
        if startd.value(name).state is State.UNDEFINED and (empty := startd.text(name)).from_site:
            yield _surely_empty(empty)


def _surely_empty(setting: Setting[str]) -> Setting[str]:
    if any(reference.target is None for reference in setting.source.references):
        require_everything_seen(setting.daemon.host, f"that {setting.source.name} expands to nothing")
    return setting
