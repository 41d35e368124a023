"""Statements made of real knob names and odd values. Mutated bytes alone seldom get as far as a rule."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from random import Random

from condor_lint.catalog import DEFAULT_VERSION, Kind, catalog_for
from fuzz.harness import HOME

VERSIONS = ("8.0.4", "8.4", "8.8", "9.0", "10.0", "23.0", "23.9.6", "24.0", "25.0", "25.13")


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


NUMBERS = (
    *_words("0 0 0 1 1 -1 -1 2 3 10 59 60 300 1200 86400 -300 0.5 -0.0 1e9 1e-320 1e308 1e999 -1e999 007 0x10 20M"),
    *_words('nan inf 1/0 1%0 1.0/0 real("nan") real("inf") real("-inf") true false ² ٣'),
    *map(str, (2**31 - 1, 2**31, -(2**31), 2**63 - 1, 2**63, -(2**63), 10**400)),
    "9" * 4400,
)
_WORDS = (
    *_words('* undefined error "" "a" {} [] [a=1] ( ) \\ , 127.0.0.1 [::1]:9618 10.0.0.0/99 cm:99999 <:> *@*/* 2h'),
    *_words("MASTER SCHEDD STARTD COLLECTOR NEGOTIATOR REQUIRED NEVER FS,IDTOKENS 50% auto /a/../b a| $ $( $$(A)"),
    "",
    "",
)
_ATTRIBUTES = _words(
    "JobLeaseDuration MY.JobLeaseDuration TARGET.Owner JobUniverse CurrentTime time() EnteredCurrentActivity JobStart "
    "TotalJobRunTime MaxJobRetirementTime RemoteUserPrio SubmitterUserPrio Activity State JobStatus Memory"
)
_OPERATORS = _words("+ - * * / / % < <= > >= == != =?= =!= && && || || ?: << >> & , is")
_CALLS = _words("ifThenElse min max int real pow quantize substr regexp strcat isUndefined floor round eval split size")
_FUNCTIONS = _words("INT REAL STRING EVAL CHOICE SUBSTR RANDOM_INTEGER RANDOM_CHOICE ENV Fpq BASENAME DIRNAME")
_PREFIXES = _words("SCHEDD. STARTD. SHADOW. STARTER. MASTER. COLLECTOR. TOOL. SCHEDD_ SLOT1_ X.SCHEDD. . + MY.")
_TRANSFORMS = _words("SET EVALSET DEFAULT DELETE COPY RENAME REQUIREMENTS EVALMACRO")


@cache
def _names() -> tuple[list[str], list[str], list[str]]:
    """Every knob, those that the model spells out, and those that the checks do."""
    known = catalog_for(DEFAULT_VERSION).names

    def spelt_in(part: str) -> list[str]:
        sources = (path.read_text(encoding="utf-8") for path in (HOME.parent / "condor_lint" / part).rglob("*.py"))
        return sorted(known & {word for source in sources for word in re.findall(r"[A-Z][A-Z0-9_]+", source)})

    return sorted(known), spelt_in("model"), spelt_in("checks")


def name(random: Random) -> str:
    every, of_model, of_checks = _names()
    chosen = random.choice(random.choice((every, of_model, of_model, of_model, of_checks, of_checks, ["A", "B"])))
    return random.choice(_PREFIXES) + chosen if random.random() < 0.1 else chosen


def value(random: Random, depth: int = 0) -> str:
    def inner() -> str:
        return value(random, depth + 1)

    forms: tuple[Callable[[], str], ...] = (
        lambda: random.choice(NUMBERS),
        lambda: random.choice(NUMBERS),
        lambda: random.choice(NUMBERS),
        lambda: random.choice(_ATTRIBUTES if depth else _WORDS),
        lambda: random.choice((f"$({name(random)})", f"$({name(random)}:{random.choice(NUMBERS)})", "$(A)")),
        lambda: f"{inner()} {random.choice(_OPERATORS)} {inner()}",
        lambda: f"({inner()}) {random.choice(_OPERATORS)} {inner()}",
        lambda: random.choice((f"{inner()} ? {inner()} : {inner()}", f"!{inner()}", random.choice(_WORDS))),
        lambda: f"{random.choice(_CALLS)}({', '.join(inner() for _ in range(random.randint(0, 3)))})",
        lambda: f"${random.choice(_FUNCTIONS)}({','.join(inner() for _ in range(random.randint(1, 3)))})",
    )
    return random.choice(forms[:5] if depth > 1 else forms)()


def assignment(random: Random) -> str:
    return f"{name(random)} = {value(random)}"


def extreme(random: Random) -> str:
    """A value at the edge of what HTCondor accepts: the model gives up at the first one that it refuses."""
    knob = catalog_for(DEFAULT_VERSION).knob(random.choice(_names()[random.choice((1, 1, 2))]))
    assert knob
    if knob.kind is Kind.BOOLEAN:
        return f"{knob.name} = {random.choice(('true', 'false'))}"
    if knob.kind in (Kind.STRING, Kind.EXPRESSION):
        age = f"{random.choice(_ATTRIBUTES)} {random.choice('><*')} {random.choice(NUMBERS[:-2])}"
        return f"{knob.name} = {random.choice((random.choice(NUMBERS[:-2]), age, 'true', ''))}"
    lowest = -(2**31) if knob.minimum is None else int(knob.minimum)
    highest = 2**31 - 1 if knob.maximum is None else int(min(knob.maximum, 2**63 - 1))
    return f"{knob.name} = {min(max(random.choice((lowest, -1, 0, 0, 1, 2, 60, highest)), lowest), highest)}"


def statement(random: Random) -> str:
    """Mostly assignments, since one line that fails to load silences many rules."""
    if random.random() < 0.4:
        return "\n".join(extreme(random) for _ in range(random.choice((1, 3, 12))))
    if random.random() < 0.7:
        return assignment(random)
    templates = catalog_for(DEFAULT_VERSION).templates
    category = random.choice(sorted(templates))
    use = f"use {category} : {random.choice(sorted(templates[category]))}"
    condition = random.choice((value(random), f"defined {name(random)}", f"version >= {value(random)}"))
    transform = f"{random.choice(_TRANSFORMS)} JobLeaseDuration {value(random)}"
    return random.choice(
        (
            use,
            f"{use}({value(random)}, {value(random)})",
            f"if {condition}\n{assignment(random)}\nelse\n{assignment(random)}\nendif",
            f"{name(random)} @=end\n{value(random)}\n@end",
            f"{name(random)} {random.choice(('+=', '+,=', ':', '=='))} {value(random)}",
            f"{assignment(random)} {random.choice(('# why', chr(92), ';'))}",
            f"include {random.choice(('', 'ifexist', 'command'))} : {value(random)}",
            f"JOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T @=end\n{transform}\n@end",
            f"SUBMIT_ATTRS = JobLeaseDuration\nJobLeaseDuration = {value(random)}",
        )
    )
