"""Deciding the condition of an `if`. Mirrors Test_config_if_expression in config.cpp."""

from __future__ import annotations

import re
from enum import Flag, auto
from functools import lru_cache

from condor_lint.catalog import Version, catalog_for
from condor_lint.language import host_facts
from condor_lint.language.evaluation.expansion import Expander
from condor_lint.language.evaluation.functions import Undecided
from condor_lint.language.evaluation.macros import HOLE, SPACE

_VERSION_TEST = re.compile(r"\s*(!?)([<=>]?)(=?)\s*[vV]?\s*([0-9]{1,9})\.\s*([0-9]{1,9})(?:\.\s*([0-9]{1,9}))?")
_NUMBER = re.compile(r"-?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WORDS = {"true": True, "yes": True, "t": True, "false": False, "no": False, "f": False}
_COMPLEX = "it may be only a boolean, a number, `defined NAME` or `version >= X.Y`; put anything else in $EVAL()"


class BadCondition(Exception):
    """HTCondor refuses the condition. The message says why."""


class _Has(Flag):
    """HTCondor tells the forms of condition apart by the sorts of character in them."""

    NOTHING = 0
    SPACE = auto()
    DIGIT = auto()
    LETTER = auto()
    NAME_SIGN = auto()
    COMPARISON = auto()
    COLON = auto()
    FRACTION = auto()
    OTHER = auto()


_WITH_DIGITS = (_Has.NOTHING, _Has.DIGIT, _Has.DIGIT | _Has.FRACTION)
_NUMBERS = _WITH_DIGITS[1:]
_NAMES = {_Has.LETTER | sign | digits for sign in (_Has.NOTHING, _Has.NAME_SIGN) for digits in _WITH_DIGITS}
_VERSIONS = {_Has.LETTER | _Has.SPACE | _Has.COMPARISON | digits for digits in _NUMBERS}
_DEFINEDS = {name | _Has.SPACE for name in _NAMES} | {
    _Has.LETTER | _Has.SPACE | _Has.COLON | sign for sign in (_Has.NOTHING, _Has.NAME_SIGN)
}


def decide(condition: str, expander: Expander) -> bool:
    """Raises BadCondition, Undecided, or the Failure of a macro in it."""
    text = condition
    if "$" in condition:
        expansion = expander.text(condition)
        if expansion.unknown:
            raise Undecided(expansion.why)
        text = expander.finish(expansion).rstrip(SPACE)
    text = text.lstrip(SPACE)
    inverted = text.startswith("!")
    text = text.removeprefix("!").lstrip(SPACE)
    if not text and "$" in condition:
        return inverted
    expander.budget.spend(len(text) * 100)
    return _simple(text, expander) != inverted


def _simple(text: str, expander: Expander) -> bool:
    sorts, word = _sorts(text), text.rstrip(SPACE).lower()
    if sorts in _NUMBERS:
        number = _NUMBER.match(text)
        return bool(number and float(number[0]))
    if word in _WORDS:
        return _WORDS[word]
    keyword = "" if word[7:8].isalnum() else word[:7]
    if word == "version" or (keyword == "version" and sorts in _VERSIONS):
        return _compare(text[7:], expander.table.version)
    if word == "defined" or (keyword == "defined" and sorts in _DEFINEDS):
        return _defined(text[7:].lstrip(SPACE), expander)
    if not text:
        raise BadCondition("it is empty")
    if sorts in _NAMES:
        raise BadCondition(f"a bare word is no condition; write $({word.upper()}) or `defined {word.upper()}`")
    raise BadCondition("a comment may not follow it" if "#" in text else _COMPLEX)


@lru_cache(maxsize=1024)
def _sorts(text: str) -> _Has:
    """Mirrors Characterize_config_if_expression."""
    text = text.rstrip(SPACE).removeprefix("-")
    sorts = _Has.NOTHING
    for index, character in enumerate(text):
        following = text[index + 1 : index + 2]
        if character in "0123456789":
            sorts |= _Has.DIGIT
        elif character == ".":
            sorts |= _Has.FRACTION if sorts == _Has.DIGIT or following in "0123456789" else _Has.NAME_SIGN
        elif character in "eE" and sorts in _NUMBERS:
            sorts |= _Has.FRACTION
        elif character in "+-" and sorts == _Has.DIGIT | _Has.FRACTION:
            continue
        elif character.isascii() and character.isalpha():
            sorts |= _Has.LETTER
        elif character in "_/":
            sorts |= _Has.NAME_SIGN
        elif character in "<=>" or character + following == "!=":
            sorts |= _Has.COMPARISON
        else:
            sorts |= _Has.SPACE if character in SPACE else _Has.COLON if character == ":" else _Has.OTHER
    return sorts


def _compare(test: str, version: Version) -> bool:
    found = _VERSION_TEST.match(test)
    if found is None or int(found[4]) < 6:
        raise BadCondition("the version must be written X.Y or X.Y.Z")
    negated, operator, or_equal, major, minor, patch = found.groups()
    other = Version(int(major), int(minor), int(patch) if patch else version.patch)
    relation = "<" if version < other else ">" if version > other else "="
    return (relation == (operator or "=") or (bool(or_equal) and relation == "=")) != bool(negated)


def _defined(argument: str, expander: Expander) -> bool:
    if not argument:
        return False
    sorts, word = _sorts(argument), argument.rstrip(SPACE).lower()
    if sorts in _NUMBERS or word in ("true", "false"):
        return True
    if sorts in _NAMES:
        name = argument.upper()
        entry = expander.find(name)
        if entry is None:
            return word in _WORDS
        if entry.raw and not entry.raw.replace(HOLE, "") and name not in host_facts.ALWAYS_DEFINED:
            raise Undecided(entry.why)
        return bool(entry.raw)
    if not word.startswith("use "):
        raise BadCondition("`defined` takes one name")
    category, _, name = argument[4:].lstrip(SPACE).upper().partition(":")
    if any(space in category + name for space in " \t\r"):
        raise BadCondition("`defined use CATEGORY:Name` may hold no further spaces")
    catalog = catalog_for(expander.table.version)
    templates = catalog.templates.get(category)
    found = templates is not None and (not name or name in templates)
    if not found and catalog.may_have_template(category, name):
        raise Undecided(f"the templates of HTCondor {catalog.version} are not all known")
    return found
