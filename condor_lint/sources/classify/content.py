"""What a file is, judged by its name and a quick look at its lines. It errs towards HTCondor on broken files."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from enum import Enum

from condor_lint.compression import compression_of
from condor_lint.decoding import decode
from condor_lint.language.parsing.unrendered import template_language
from condor_lint.pool import Role
from condor_lint.sources.classify import naming
from condor_lint.sources.classify.dump_headers import is_dump, is_packed_dump
from condor_lint.sources.classify.tally import Tally, is_knob, is_near_knob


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
    r"\.(md|markdown|rst|adoc|tex|html?|xml|json|jsonl|ya?ml|toml|ini|csv|tsv|lock|log|out|err|patch|diff|rej|spec|env"
    r"|sh|bash|csh|zsh|bat|ps1|py|pyc|pl|pm|rb|pp|tf|go|rs|c|cc|cpp|h|java|js|ts|css|sql|mk|cmake|ambr"
    r"|sub|submit_file|jdl|dag|run|pem|crt|key|png|jpe?g|gif|svg|pdf|gz|tgz|bz2|xz|zip|tar|rpm|deb|so|o|whl)$"
    r"|^(readme|licen[sc]e|copying|notice|changelog|changes|authors|source|todo)(\.txt)?$"
    r"|(^|[._ -])(notes|howto)(\.txt)?$"
    r"|(^|\.)env\.(example|sample|list|dist)$"
    r"|^(docker|container|make|vagrant|jenkins)file",
    re.I,
)
_KERNEL_SETTING = re.compile(r"-?/?(net|kernel|fs|vm|user|dev|abi|sunrpc)[./][\w./*?:-]+\s*(=|$)")
_SYSTEMD = re.compile(r"^\[(Unit|Service|Install|Socket|Timer)\]\s*$", re.M)
_PLACEHOLDER = re.compile(r"^@[A-Z][A-Z0-9_]*@[ \t\r]*$", re.M)
_ENOUGH_KNOBS = 3
_MOST_NAMES_TO_SPELL = 10


def is_other_by_name(name: str) -> bool:
    """Whether the name, or that of the file which it is a copy or a template of, is of another format."""
    rendered = naming.rendered_name(name)
    names = {rendered, naming.rendered_name(naming.original_name(rendered))}
    return "condor_config." not in name[:14] and any(map(_OTHER_NAME.search, names))


def inspect(path: str, data: bytes, *, allow_misspelling: bool = False) -> Content:
    name = os.path.basename(path)
    if compression_of(data):
        return Content(Kind.DUMP if is_packed_dump(data) else Kind.BINARY)
    text = _decode(data)
    if "\0" in text:
        return Content(Kind.BINARY)
    if text.startswith("#!"):
        return Content(Kind.SCRIPT)
    if is_dump(text):
        return Content(Kind.DUMP)
    if ("[" in text and _SYSTEMD.search(text)) or os.path.dirname(path).endswith(".service.d"):
        return Content(Kind.SYSTEMD)
    if name == "sysctl.conf" or os.path.dirname(path).endswith("/sysctl.d") or _is_sysctl(text):
        return Content(Kind.SYSCTL)
    if is_other_by_name(name):
        return Content(Kind.OTHER)
    lines = Tally(text, well_named=_is_well_named(name))
    kind = _judge(path, lines, allow_misspelling)
    if kind not in (Kind.CONFIGURATION, Kind.MACROS):
        return Content(kind)
    language = template_language(path, data) or ("@NAME@" if _PLACEHOLDER.search(text) else None)
    if language:
        return Content(Kind.TEMPLATE, language) if kind is Kind.CONFIGURATION else Content(Kind.OTHER)
    return Content(kind, "", frozenset(lines.roles), lines.resets_daemons, lines.local_sources, lines.includes > 0)


def inspect_extracted(text: bytes) -> Content:
    """As `inspect`, for text that a carrier has rendered. Its file's name and markup no longer say anything."""
    lines = Tally(decode(text), well_named=True)
    is_configuration = lines.uses or lines.roles or any(map(is_knob, lines.names))
    kind = Kind.CONFIGURATION if is_configuration and not lines.queues else Kind.MACROS
    return Content(kind, "", frozenset(lines.roles), lines.resets_daemons, lines.local_sources, lines.includes > 0)


def _is_sysctl(text: str) -> bool:
    """Whether it has statements, and each is a kernel setting."""
    lines = (line for line in map(str.strip, text.split("\n")) if line and line[0] not in "#;")
    return "=" in text and _KERNEL_SETTING.match(next(lines, "")) is not None and all(map(_KERNEL_SETTING.match, lines))


def _decode(data: bytes) -> str:
    """UTF-16 without a byte-order mark must not pass for binary: HTCondor reads nothing from it, which is a finding."""
    for zeros, encoding in ((data[1:16:2], "utf-16-le"), (data[0:16:2], "utf-16-be")):
        if len(zeros) > 3 and not any(zeros):
            return data.decode(encoding, "replace")
    return decode(data)


def _is_well_named(name: str) -> bool:
    return naming.suggests_configuration(name) or naming.TEMPLATE_SUFFIX.search(name) is not None


def _judge(path: str, lines: Tally, allow_misspelling: bool) -> Kind:
    name = os.path.basename(path)
    if lines.queues and not lines.uses and not lines.roles:
        return Kind.SUBMIT_FILE
    if lines.shell and not naming.suggests_configuration(name):
        return Kind.SCRIPT
    if naming.TEMPLATE_SUFFIX.sub("", name) == "condor_config":
        return Kind.CONFIGURATION
    named = naming.suggests_configuration(name) or naming.is_config_folder(os.path.dirname(path))
    if not named and (lines.foreign or (lines.strange and naming.original_name(name).endswith(".txt"))):
        return Kind.OTHER  # it quotes settings, as notes and manifests do, or has variables of the same names
    names = set(lines.names)
    if "MyType" in names and not lines.uses and not lines.roles:
        return Kind.OTHER  # an ad, as condor_status -long or condor_q -long prints it
    allow_misspelling = allow_misspelling and len(names) <= _MOST_NAMES_TO_SPELL
    knobs = {each for each in names if is_knob(each) or (allow_misspelling and is_near_knob(each))}
    if 2 * len(knobs) <= len(names) or lines.sections or lines.colons:
        knobs = {each for each in knobs if not each.islower()}
    signs = len(knobs) + lines.uses
    stated = len(lines.names) + lines.uses + lines.includes + lines.keywords
    well_named = _is_well_named(name)
    mostly_statements = stated >= lines.strange * (1 if well_named else 3)
    if 2 * lines.colons > len(lines.names) and not naming.suggests_configuration(name):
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
