"""The knob that an unknown name was meant to be, and how sure that is."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from condor_lint.catalog import Catalog, Kind
from condor_lint.catalog.closed_families import ANY_NUMBER, common_closed_names
from condor_lint.checks.shared.unread import SLOT_PREFIX, is_set, own_daemons
from condor_lint.pool import Host
from condor_lint.pool.readers import knob_of, listed
from condor_lint.spelling import Speller, edit_distance, speller_of, words_of

_NUMBER = re.compile(r"[0-9]+")
_LONGEST_NAME = 120
_CIPHERS = re.compile(r"(?i)(?:(?:AES|BLOWFISH|3DES|TRIPLEDES)[, ]*)+")
_SWITCHES = ("true", "false", "yes", "no", "on", "off")
# Sites add these to a knob's name to keep a value for later, or to switch the line off.
_OWN_WORDS = frozenset("BASE CUSTOM DEFAULT DISABLED EXTRA LOCAL MY NEW NO NOT OLD POOL SITE TEST TMP".split())  # noqa: SIM905


@dataclass(frozen=True)
class Suggestion:
    names: tuple[str, ...]  # more than one if they fit equally well
    sure: bool  # a name of the site's own would hardly come this close by chance


@cache
def knob_speller(catalog: Catalog) -> Speller:
    # A near miss of SCHEDD is the name of a second schedd far more often than a slip.
    return Speller({*catalog.names, *common_closed_names(catalog.version)} - catalog.subsystems)


@lru_cache(maxsize=64)
def _member_speller(host: Host) -> Speller:
    """The knobs of the cron jobs, transforms, daemons and so on that the host lists."""
    lists = {name: listed(host, name) for family in host.catalog.families for name in family.listed_in}
    return speller_of(
        frozenset(
            family.pattern.replace("<>", member)
            for family in host.catalog.families
            for name in family.listed_in
            for member in lists[name]
            if family.pattern != "<>" and member not in host.catalog.subsystems
        )
    )


def suggest(host: Host, name: str, value: str = "") -> Suggestion | None:
    """For an upper-case name with no prefix, which the host does not read. It prefers a knob that fits the value."""
    if len(name) > _LONGEST_NAME:
        return None
    guesses = (each for each in _guesses(host, name, value) if each.names)
    found = next(guesses, None)
    if found and not all(_fits(host, each, value) for each in found.names):
        narrowed = (
            replace(each, names=tuple(n for n in each.names if _fits(host, n, value))) for each in (found, *guesses)
        )
        found = next((each for each in narrowed if each.names), found)
    slot = SLOT_PREFIX.match(name)
    if found is None and slot and (general := suggest(host, name[slot.end() :])):
        names = tuple(slot[0] + each for each in general.names if host.catalog.knob(slot[0] + each))
        return replace(general, names=names) if names else None
    return found


def is_unlisted_member(host: Host, name: str) -> bool:
    """Whether the name belongs to a cron job, transform or the like left out of its list, as if switched off."""
    return any("DAEMON_LIST" not in family.listed_in for family, _ in host.catalog.family_members(name))


def _fits(host: Host, meant: str, value: str) -> bool:
    """False only where a plain value cannot be that knob's."""
    knob = host.catalog.knob(meant)
    if knob is None or not re.fullmatch(r"[\w, ./-]+", value):
        return True
    if meant.endswith("_AUTHENTICATION_METHODS"):
        return not _CIPHERS.fullmatch(value)
    if knob.kind is Kind.BOOLEAN:
        return value.lower() in _SWITCHES or value in ("0", "1")
    return knob.kind not in (Kind.INTEGER, Kind.LONG, Kind.DOUBLE) or value[0] in "-.0123456789"


def _by_another_word(host: Host, name: str, value: str) -> Suggestion:
    """The name in the words that one would expect, where HTCondor uses others."""
    others = [re.sub(r"(?<=[A-Z])S$|_LIST$", ending, name) for ending in ("_NAMES", "LIST")]
    if _CIPHERS.fullmatch(value):
        others.append(re.sub(r"_(ENCRYPTION|INTEGRITY|CIPHER)_METHODS?$", "_CRYPTO_METHODS", name))
    return Suggestion(tuple(each for each in others if each != name and knob_of(host, each)), True)


def _guesses(host: Host, name: str, value: str) -> Iterator[Suggestion]:
    """The likeliest kind of mistake first."""
    spellers = (knob_speller(host.catalog), _member_speller(host))
    forms = dict.fromkeys((name, _NUMBER.sub(ANY_NUMBER, name)))
    searches = [(speller, form) for speller in spellers for form in forms]

    def fitting(candidates: Sequence[str]) -> tuple[str, ...]:
        numbered = (_numbered(each, name) for each in candidates)
        return tuple(dict.fromkeys(each for each in numbered if each and _may_be_meant(host, name, each)))

    slips = [slip for speller, form in searches for slip in speller.slips(form)]
    for distance in (0, 1):
        near = fitting([each for steps, each in slips if steps == distance])
        yield Suggestion(near, any(_is_distinctive(host, each) for each in near))
    yield _by_another_word(host, name, value)
    yield _dotted(host, name)
    yield Suggestion(fitting([each for speller, form in searches for each in speller.reordered(form)]), True)
    # ENABLE_WEBSERVER is ENABLE_WEB_SERVER, which was removed, and no slip for ENABLE_CCB_SERVER.
    if any(steps < 2 for steps, _ in speller_of(host.catalog.names_of_other_releases).slips(name)):
        return
    near = fitting([each for steps, each in slips if steps == 2 and not _is_own_name(name, each)])
    yield Suggestion(near, not spellers[0].vocabulary.issuperset(words_of(name)))

    if is_unlisted_member(host, name) or name.startswith(tuple(f"{daemon}_" for daemon in own_daemons(host))):
        return
    words = words_of(name)
    if len(words) > 1:
        respelt = fitting([each for speller, form in searches for each in speller.with_a_word_respelt(form)])
        yield _by_words(host, respelt, sure=True)
        longer = fitting([each for speller, form in searches for each in speller.with_a_word_more(form)])
        yield _by_words(host, longer, sure=len(words) > 2)
    if len(words) > 2:
        extras = [extra for speller, form in searches for extra in speller.with_a_word_less(form)]
        shorter = [each for word, each in extras if word in spellers[0].vocabulary and word not in _OWN_WORDS]
        yield _by_words(host, fitting(shorter), sure=len(words) > 3)


def _numbered(candidate: str, written: str) -> str | None:
    """With the numbers that were written. Another number makes another thing, as in SCHEDD2_LOG."""
    numbers = _NUMBER.findall(written)
    if ANY_NUMBER in candidate and candidate.count(ANY_NUMBER) == len(numbers):
        return candidate.replace(ANY_NUMBER, "{}").format(*numbers)
    own = _NUMBER.findall(candidate)
    return candidate if ANY_NUMBER not in candidate and (own == numbers or not numbers) else None


def _may_be_meant(host: Host, written: str, meant: str) -> bool:
    """False where the two differ only in a name that the site chose: another job, daemon or resource, not a slip."""
    if not knob_of(host, meant) or written.replace("GPU", "CPU") == meant:
        return False
    others = {family for family, _ in host.catalog.family_members(meant)}
    longest = max((len(family.pattern) for family in others if family.listed_in), default=0)
    for family, member in host.catalog.family_members(written):
        if family.pattern == "<>":
            continue
        if "DAEMON_LIST" in family.listed_in:
            if is_set(host, member) and family in others:
                return False
        elif family in others and len(family.pattern) >= longest and not host.catalog.knob(meant):
            return False
    return True


def _is_distinctive(host: Host, meant: str) -> bool:
    """A plain word such as MEMORY or BigJob has too many neighbours, unless HTCondor evaluates it."""
    knob = host.catalog.knob(meant)
    return "_" in meant or len(meant) >= 12 or (knob is not None and knob.kind is not Kind.STRING)


def _is_own_name(written: str, meant: str) -> bool:
    """Two letters before a knob's name mark the site's own variant of it, as in LCFullHostname."""
    return written.replace("_", "")[2:] == meant.replace("_", "") or _is_another_word(written, meant)


def _is_another_word(written: str, meant: str) -> bool:
    """Two letters of a short word make a different word: PRUNE and PREEN, MIN and MAX."""
    ours, theirs = words_of(written), words_of(meant)
    return len(ours) == len(theirs) and any(
        max(len(first), len(second)) < 7 and edit_distance(first, second, 1) > 1 and sorted(first) != sorted(second)
        for first, second in zip(ours, theirs)
    )


def _dotted(host: Host, name: str) -> Suggestion:
    """STARTD_X, where only STARTD.X gives the startd a value of its own."""
    for subsystem in sorted(host.catalog.subsystems):
        knob = host.catalog.knob(name[len(subsystem) + 1 :]) if name.startswith(f"{subsystem}_") else None
        if knob and (not knob.readers or subsystem in knob.readers) and knob.name not in host.catalog.subsystems:
            return Suggestion((f"{subsystem}.{knob.name}",), _is_distinctive(host, knob.name))
    return Suggestion((), False)


def _by_words(host: Host, names: tuple[str, ...], *, sure: bool) -> Suggestion:
    """Sites build their own names from HTCondor's words, so this is sure only of a lone knob that is not set."""
    return Suggestion(names if len(names) <= 3 else (), sure and len(names) == 1 and not is_set(host, names[0]))
