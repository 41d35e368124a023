"""What a file is, judged by its name and a quick look at its lines. It errs towards HTCondor on broken files."""

from __future__ import annotations

import codecs
import difflib
import os
import re
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from condor_lint.catalog import DEFAULT_VERSION, RELEASES, catalog_for
from condor_lint.language.parsing.unrendered import template_language
from condor_lint.pool import Role
from condor_lint.pool.roles import roles_of_daemons, roles_of_templates
from condor_lint.sources.classify import naming
from condor_lint.sources.dumps.recognition import is_dump
from condor_lint.sources.system.sysctl import looks_like_sysctl


class Kind(Enum):
    CONFIGURATION = "an HTCondor configuration"
    MACROS = "a list of assignments"  # it names no knob, so only its company can tell
    UNTOLD = "a file with no sign of HTCondor"
    TEMPLATE = "an unrendered template"
    DUMP = "saved condor_config_val output"
    SYSTEMD = "a systemd unit"
    SYSCTL = "a file of kernel settings"
    SCRIPT = "a script"
    SUBMIT_FILE = "a submit file"
    BINARY = "a binary file"
    OTHER = "a file of another format"


# What a host would read as a part of its configuration, once any template is rendered.
PIECE_KINDS = (Kind.CONFIGURATION, Kind.MACROS, Kind.TEMPLATE)


@dataclass(frozen=True)
class Content:
    kind: Kind
    language: str = ""  # of a template
    roles: frozenset[Role] = frozenset()  # stated by DAEMON_LIST or `use ROLE`, in any branch
    resets_daemons: bool = False
    local_sources: str = ""  # the values of LOCAL_CONFIG_DIR and LOCAL_CONFIG_FILE, commands left out
    includes: bool = False


_OTHER_NAME = re.compile(
    r"\.(md|markdown|rst|adoc|tex|html?|xml|json|jsonl|ya?ml|toml|ini|csv|tsv|lock|log|out|err|patch|diff|spec|env"
    r"|sh|bash|csh|zsh|bat|ps1|py|pyc|pl|pm|rb|pp|tf|go|rs|c|cc|cpp|h|java|js|ts|css|sql|mk|cmake|ambr"
    r"|sub|submit_file|jdl|dag|run|pem|crt|key|png|jpe?g|gif|svg|pdf|gz|tgz|bz2|xz|zip|tar|rpm|deb|so|o|whl)$"
    r"|^(readme|licen[sc]e|copying|notice|changelog|changes|authors|source|todo)(\.txt)?$"
    r"|(^|\.)env\.(example|sample|list|dist)$"
    r"|^(docker|container|make|vagrant|jenkins)file",
    re.I,
)
_ASSIGNMENT = re.compile(r"([A-Za-z_][\w.]*)\s*(@?=|:)\s*(.*)")
_USE = re.compile(r"use\s+(\w+)\s*:\s*(.*)", re.I)
_INCLUDE = re.compile(r"@?include(\s+\w+)*\s*:\s*\S", re.I)
_KEYWORD = re.compile(r"(if|elif)\s|(else|endif)$|(error|warning)\s*:|<{7}|={7}|>{7}|\{[%#]|<%", re.I)
_SYSTEMD = re.compile(r"^\[(Unit|Service|Install|Socket|Timer)\]\s*$", re.M)
_SHELL = re.compile(r"(export\s+\w+(=|$)|fi$|done$|esac$|echo\s|cat\s.*<<|set -[eux])")
_QUEUE = re.compile(r"queue(\s+[^=:\s].*)?", re.I)
_PLACEHOLDER = re.compile(r"^@[A-Z][A-Z0-9_]*@[ \t\r]*$", re.M)
_OWN_PREFIXES = tuple(
    f"{prefix}_"
    for prefix in (
        *("STARTD", "SCHEDD", "STARTER", "NEGOTIATOR", "DAGMAN", "JOB_ROUTER", "JOB_TRANSFORM", "SUBMIT_REQUIREMENT"),
        *("SLOT_TYPE", "NUM_SLOTS", "GROUP_QUOTA", "SYSTEM_PERIODIC", "SEC_DEFAULT", "SEC_CLIENT", "SEC_DAEMON"),
    )
)
_ENOUGH_KNOBS = 3
_MOST_NAMES_TO_SPELL = 10


def is_other_by_name(name: str) -> bool:
    return "condor_config." not in name[:14] and _OTHER_NAME.search(naming.TEMPLATE_SUFFIX.sub("", name)) is not None


def inspect(path: str, data: bytes, *, allow_misspelling: bool = False) -> Content:
    name = os.path.basename(path)
    text = _decode(data)
    if "\0" in text:
        return Content(Kind.BINARY)
    if text.startswith("#!"):
        return Content(Kind.SCRIPT)
    if is_dump(text):
        return Content(Kind.DUMP)
    if _SYSTEMD.search(text) or os.path.dirname(path).endswith(".service.d"):
        return Content(Kind.SYSTEMD)
    if name == "sysctl.conf" or os.path.dirname(path).endswith("/sysctl.d") or looks_like_sysctl(text):
        return Content(Kind.SYSCTL)
    if is_other_by_name(name):
        return Content(Kind.OTHER)
    lines = _Lines(text)
    kind = _judge(path, lines, allow_misspelling)
    if kind not in (Kind.CONFIGURATION, Kind.MACROS):
        return Content(kind)
    language = template_language(path, data) or ("@NAME@" if _PLACEHOLDER.search(text) else None)
    if language:
        return Content(Kind.TEMPLATE, language) if kind is Kind.CONFIGURATION else Content(Kind.OTHER)
    return Content(kind, "", frozenset(lines.roles), lines.resets_daemons, lines.local_sources, lines.includes > 0)


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    for zeros, encoding in ((data[1:16:2], "utf-16-le"), (data[0:16:2], "utf-16-be")):
        if len(zeros) > 3 and not any(zeros):
            return data.decode(encoding, "replace")
    return data.decode("utf-8-sig", "replace")


class _Lines:
    """A tally of a file's lines."""

    def __init__(self, text: str) -> None:
        self.names: list[str] = []
        self.uses = self.includes = self.keywords = self.colons = self.sections = self.shell = self.strange = 0
        self.semicolons = 0  # at the end of an assignment, as in ClassAds and Ganglia metrics
        self.queues = self.resets_daemons = False
        self.roles: set[Role] = set()
        self.local_sources = ""
        self.mentions_condor = "condor" in text.lower()
        closing = ""
        for line in re.sub(r"\\[ \t\r]*\n", " ", text).split("\n"):
            line = line.strip()
            if closing:
                closing = "" if line.startswith(closing) else closing
            elif line and line[0] != "#":
                closing = self._count(line)

    def _count(self, line: str) -> str:
        """Returns the tag that ends the block which this line opens, if it opens one."""
        if use := _USE.match(line):
            self.uses += 1
            self.roles |= roles_of_templates(use[2]) if use[1].upper() == "ROLE" else set()
        elif _INCLUDE.match(line):
            self.includes += 1
        elif _KEYWORD.match(line):
            self.keywords += 1
        elif assignment := _ASSIGNMENT.match(line):
            name, operator, value = assignment.groups()
            self._assign(name, value)
            self.colons += operator == ":"
            return f"@{value}" if operator == "@=" else ""
        else:
            self.strange += 1
            self.sections += line[0] == "[" and line[-1] == "]" and "=" not in line
            self.shell += _SHELL.match(line) is not None
            self.queues = self.queues or _QUEUE.fullmatch(line) is not None
            first = line.split()[0]
            if first.isupper() and _is_knob(first):  # a knob whose `=` was lost
                self.names.append(first)
        return ""

    def _assign(self, name: str, value: str) -> None:
        self.names.append(name)
        self.semicolons += value.endswith(";")
        if name.upper() == "DAEMON_LIST":
            self.roles |= roles_of_daemons(value)
            self.resets_daemons = self.resets_daemons or "$(DAEMON_LIST" not in value.upper()
        elif name.upper() in ("LOCAL_CONFIG_DIR", "LOCAL_CONFIG_FILE") and value and not value.endswith("|"):
            self.local_sources += f" {value}"


def _judge(path: str, lines: _Lines, allow_misspelling: bool) -> Kind:
    name = os.path.basename(path)
    if lines.queues and not lines.uses and not lines.roles:
        return Kind.SUBMIT_FILE
    if lines.shell and not naming.suggests_configuration(name):
        return Kind.SCRIPT
    if naming.TEMPLATE_SUFFIX.sub("", name) == "condor_config":
        return Kind.CONFIGURATION
    names = set(lines.names)
    if "MyType" in names and not lines.uses and not lines.roles:
        return Kind.OTHER  # an ad, as condor_status -long or condor_q -long prints it
    allow_misspelling = allow_misspelling and len(names) <= _MOST_NAMES_TO_SPELL
    knobs = {each for each in names if _is_knob(each) or (allow_misspelling and _is_near_knob(each))}
    if 2 * len(knobs) <= len(names) or lines.sections or lines.colons:
        knobs = {each for each in knobs if not each.islower()}
    signs = len(knobs) + lines.uses
    statements = len(lines.names) + lines.uses + lines.includes + lines.keywords
    well_named = naming.suggests_configuration(name) or naming.TEMPLATE_SUFFIX.search(name) is not None
    mostly_statements = statements >= lines.strange * (1 if well_named else 3)
    if 2 * lines.colons > len(lines.names) and not well_named:
        return Kind.OTHER
    if signs and (mostly_statements or (well_named and lines.mentions_condor and not lines.shell)):
        if lines.uses or signs >= _ENOUGH_KNOBS or 2 * signs >= len(names) or lines.roles or lines.local_sources:
            return Kind.CONFIGURATION
        if well_named and not lines.sections and (lines.mentions_condor or naming.number_of(path)):
            return Kind.CONFIGURATION
    if lines.sections or lines.shell or 2 * (lines.colons + lines.semicolons) > len(lines.names):
        return Kind.OTHER
    styled = lines.includes or any(not each.islower() for each in names)
    return Kind.MACROS if styled and mostly_statements and well_named else Kind.UNTOLD


@lru_cache(maxsize=65536)
def _is_knob(spelling: str) -> bool:
    """Whether the name is HTCondor's and hardly any other program's, as LOG, PORT and MAIL would be."""
    name = spelling.upper().rpartition(".")[2]
    if "_" not in name and len(name) < 12:
        return spelling in ("START", "PREEMPT", "SUSPEND", "RANK")
    if name.startswith(_OWN_PREFIXES):
        return True
    return any(catalog_for(version).knob(name) for version in (DEFAULT_VERSION, RELEASES[0]))


def _is_near_knob(name: str) -> bool:
    known = catalog_for(DEFAULT_VERSION).names
    return len(name) > 8 and name.isupper() and bool(difflib.get_close_matches(name, known, 1, 0.9))
