"""Knobs that take one of a few words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from condor_lint.catalog import Version
from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem, at, point_at
from condor_lint.checks.registry import check_line
from condor_lint.checks.shared.later_releases import may_be_new
from condor_lint.checks.shared.plain_values import plain_value
from condor_lint.findings import Severity
from condor_lint.language import typed
from condor_lint.language.lists import list_items
from condor_lint.spelling import best_guess, nearest
from condor_lint.wording import listed, quoted


class _Choice(NamedTuple):
    knobs: str  # a pattern
    words: str
    otherwise: str  # what another word does
    severity: Severity = Severity.WARNING
    since: Version = Version(0, 0, 0)
    exact_case: bool = False
    boolean: bool = False  # any boolean will do as well
    several: bool = False
    synonyms: str = ""  # in lower case; they work too, in any case, but are not suggested


_NO_LIMIT = "jobs get no memory limit"
# For one knob, the newest row comes first. Each row cites the code that compares the words.
_CHOICES = (
    # vanilla_proc.cpp: StartJob
    _Choice(
        "CGROUP_MEMORY_LIMIT_POLICY",
        "hard none custom",
        _NO_LIMIT,
        since=Version(10, 5, 0),
        exact_case=True,
        synonyms="none",
    ),
    _Choice("CGROUP_MEMORY_LIMIT_POLICY", "hard soft none custom", _NO_LIMIT, exact_case=True),
    # my_hostname.cpp: validate_network_interfaces
    _Choice("ENABLE_IPV[46]", "true false auto", "every daemon exits", Severity.ERROR, Version(8, 6, 0), boolean=True),
    # cron_job_mode.cpp, and CronJobParams::Initialize
    _Choice(r"(STARTD_CRON|SCHEDD_CRON|BENCHMARKS)_\w+_MODE", "Periodic WaitForExit OneShot OnDemand", "it never runs"),
    # defrag.cpp: config
    _Choice("DEFRAG_DRAINING_SCHEDULE", "graceful quick fast", "the defrag daemon exits"),
    # submit_utils.cpp: SetNotification, SetTransferFiles, SetUniverse; enum_utils.cpp: ShouldTransferFilesTranslation
    _Choice("JOB_DEFAULT_NOTIFICATION", "never always complete error start", "jobs that do not choose are refused"),
    _Choice(
        "SUBMIT_DEFAULT_SHOULD_TRANSFER_FILES",
        "YES NO IF_NEEDED",
        "the setting is ignored",
        synonyms="true always false never auto",
    ),
    _Choice(
        "DEFAULT_UNIVERSE",
        "vanilla container docker scheduler local grid java parallel vm standard mpi pvm globus",
        "jobs that name no universe are refused",
    ),
    # condor_secman.cpp: getCryptProtocolNameToEnum
    _Choice(r"SEC_\w+_CRYPTO_METHODS", "AES BLOWFISH 3DES TRIPLEDES", "that method is ignored", several=True),
)
_ANY = re.compile("|".join(choice.knobs for choice in _CHOICES))

# dprintf_common.cpp: _condor_parse_merge_debug_flags. Others have come and gone, so only a slip in these is reported.
_DEBUG_FLAGS = """D_ACCOUNTANT D_ALWAYS D_AUDIT D_CATEGORY D_COMMAND D_DAEMONCORE D_FULLDEBUG D_HOSTNAME
    D_MACHINE D_MATCH D_NETWORK D_PROCFAMILY D_PROTOCOL D_SECURITY D_STATUS D_SUB_SECOND D_SYSCALLS D_TIMESTAMP"""


@check_line("unknown-word")
def misspelt_debug_flag(line: Line) -> Iterator[Problem]:
    if not line.name.endswith("_DEBUG") or line.host.catalog.is_later:
        return
    for word in re.findall(r"\w+", plain_value(line)):
        # D_STATS is a flag of its own.
        meant = None if word.upper() == "D_STATS" else nearest(word.upper(), _DEBUG_FLAGS.split())
        if meant and meant != word.upper():
            yield Problem(
                f"that flag is ignored: {line.assignment.spelling} does not take {quoted(word)}",
                point_at(at(line.assignment), word),
                remedy=f"write {meant}",
                severity=Severity.WARNING,
            )


@check_line("unknown-word")
def unknown_word(line: Line) -> Iterator[Problem]:
    if not _ANY.fullmatch(line.name) or not (text := plain_value(line)):
        return
    host = line.host
    rows = [each for each in _CHOICES if re.fullmatch(each.knobs, line.name) and host.version >= each.since]
    if not rows:
        return
    choice, *older = rows
    for word in list_items(text) if choice.several else [text]:
        if _is_accepted(word, choice, host.version):
            continue
        words = choice.words.split()
        if host.catalog.is_later:
            raise may_be_new(f"the value {word} of {line.name}", host.version)
        lapsed = any(word in each.words.split() for each in older)
        meant = best_guess(word.lower(), [each.lower() for each in words], 0.7)
        yield Problem(
            f"{choice.otherwise}: {line.assignment.spelling} "
            + (f"has not taken {word} since {choice.since}" if lapsed else f"does not take {quoted(word)}"),
            point_at(at(line.assignment), word),
            remedy="write " + listed([each for each in words if each.lower() == meant] or words, "or"),
            severity=Severity.NOTE if lapsed and host.version_assumed else choice.severity,
            by_version=lapsed,
        )


def _is_accepted(word: str, choice: _Choice, version: Version) -> bool:
    if word in choice.words.split() or (not choice.exact_case and word.lower() in choice.words.lower().split()):
        return True
    if word.lower() in choice.synonyms.split():
        return True
    if choice.boolean:
        with suppress(typed.Invalid):
            with suppress(typed.Undecidable):
                typed.read_boolean(word, version)
            return True
    return choice.knobs == "DEFAULT_UNIVERSE" and word.isdecimal()
