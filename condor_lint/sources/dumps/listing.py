"""What HTCondor reports of a configuration that it has read: names, values and, at best, where each was set."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum

from condor_lint.catalog import Version, VersionError, parse_version
from condor_lint.findings import HostPath
from condor_lint.language import host_facts
from condor_lint.language.records import BUILT_IN, Gap, LoadProblem, Origin

_PLACE = re.compile(r"(.*?)(?:, (line|item) (-?[0-9]{1,9}))?(?:, use (\S+?)\+[0-9]+)?", re.S)


class Setter(Enum):
    SITE = "site"
    DEFAULT = "default"
    DETECTED = "detected"
    UNTOLD = "untold"  # only a comparison with the defaults can tell


class Form(Enum):
    RAW = "raw"
    EXPANDED = "expanded"  # references are replaced
    EVALUATED = "evaluated"  # and typed knobs are reduced to a number or a boolean, as the bindings give them


@dataclass(frozen=True)
class Item:
    spelling: str
    value: str  # in the listing's form while the setter is UNTOLD; else raw
    origin: Origin
    setter: Setter = Setter.UNTOLD
    as_stock: bool = False  # the same program gives this value with no configuration

    @property
    def name(self) -> str:
        return self.spelling.upper()


@dataclass(frozen=True)
class Listing:
    items: tuple[Item, ...]
    form: Form = Form.RAW
    version: Version | None = None  # of the program that read the configuration
    subsystem: str = "TOOL"  # whose view it is
    machine: str = ""
    excerpt: bool = False  # only the names that match a pattern
    has_defaults: bool = True  # false for a summary
    unknown: tuple[tuple[str, str], ...] = ()  # names whose value is missing, and why
    gaps: tuple[Gap, ...] = ()
    problems: tuple[LoadProblem, ...] = ()

    @property
    def undetected(self) -> dict[str, str]:
        """The macros, such as IPV6_ADDRESS, that are empty unless they are listed."""
        complete = self.has_defaults and not (self.excerpt or self.gaps)
        return dict.fromkeys(sorted(host_facts.DETECTED - host_facts.ALWAYS_DEFINED) if complete else (), "")


def item_at(spelling: str, value: str, place: str) -> Item:
    """From a place as param_get_location words it: `FILE, line 4, use ROLE:Execute+0`, or `<Default>`."""
    found = _PLACE.fullmatch(place.strip())
    assert found
    source, unit, number, template = found.groups()
    if source in ("<Default>", "<Internal>"):
        return Item(spelling, value, BUILT_IN, Setter.DEFAULT)
    if source == "<Detected>":
        return Item(spelling, value, BUILT_IN, Setter.DETECTED)
    if source.startswith(("<", "AUTO_USE_")):
        label = {"<Environment>": "environment", "<Over>": "set at run time"}.get(source, source)
        return Item(spelling, value, Origin(use_template=template, label=label), Setter.SITE)
    line = int(number) if unit == "line" and int(number) > 0 else None
    return Item(spelling, value, Origin(HostPath(source), line, line, template), Setter.SITE)


def version_in(text: str) -> Version | None:
    """From `23.9.6`, or from a text that holds `$CondorVersion: 23.9.6 2024-08-08 $`."""
    found = re.search(r"(?:^|\$CondorVersion: )([0-9]+\.[0-9]+\.[0-9]+)", text)
    try:
        return parse_version(found[1]) if found else None
    except VersionError:
        return None
