"""Job transforms and job routes, in the native syntax and in the older ClassAd one (xform_utils.cpp)."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum

from condor_lint.catalog import Version
from condor_lint.language import classad
from condor_lint.language.records import UNKNOWN_PART, State
from condor_lint.language.unexpanded import BRACKET_TRANSFORMS_REMOVED, depends_on_job, has_known_text
from condor_lint.pool import Daemon, Host, Setting, Unknown
from condor_lint.pool.readers import subsystems_of

TRANSFORMS_SINCE = Version(8, 5, 7)
ROUTER_ENTRIES_REMOVED = Version(24, 10, 2)
OLD_ROUTES = ("JOB_ROUTER_ENTRIES", "JOB_ROUTER_ENTRIES_FILE", "JOB_ROUTER_ENTRIES_CMD")

_MACRO = re.compile(r"(?<!\$)\$(\w*)\(([^()]*)\)")
_MACRO_WITH_BRACKETS = re.compile(r"(?<!\$)\$\w*\(")
_MOST_EXPANSIONS = 200
_DEEPEST_IF = 63
_LONGEST_ARGUMENT = 100_000
_STATEMENT = re.compile(r"(/(?:\\.|[^/\\])*/\w*|[^\s,=]+)[\s,=]*(.*)", re.DOTALL)
_AD_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"?|/\*.*?(?:\*/|\Z)|//[^\n]*|[][]', re.DOTALL)


class Verb(Enum):
    SET = "SET"
    DEFAULT = "DEFAULT"
    EVALSET = "EVALSET"
    COPY = "COPY"
    RENAME = "RENAME"
    DELETE = "DELETE"


# ActionKeywordItems, which is the same in every release.
KEYWORDS = frozenset({*Verb.__members__, "EVALMACRO", "NAME", "REQUIREMENTS", "TRANSFORM", "UNIVERSE"})

# ConvertClassadJobRouterRouteToXForm applies the kinds in this order, whatever the order of the text.
_CLASSAD_VERBS = (("copy_", Verb.COPY), ("delete_", Verb.DELETE), ("set_", Verb.SET), ("eval_set_", Verb.EVALSET))


@dataclass(frozen=True)
class Step:
    verb: Verb
    attribute: str  # a name, or /a pattern/
    argument: str = ""  # macros expanded; UNKNOWN_PART stands for what only the job can tell
    conditional: bool = False  # it stands in an `if`

    def names(self, attribute: str) -> bool:
        """Whether the step's first word is, or matches, that attribute."""
        if not self.attribute.startswith("/"):
            return self.attribute.lower() == attribute.lower()
        pattern = self.attribute[1 : self.attribute.rindex("/")]
        if _may_backtrack_badly(pattern):
            raise Unknown(f"{self.verb.value} {self.attribute}", "the pattern is too intricate to try")
        try:
            return re.search(pattern, attribute, re.IGNORECASE) is not None
        except (re.error, RecursionError):
            raise Unknown(f"{self.verb.value} {self.attribute}", "the pattern could not be read") from None


@dataclass(frozen=True)
class Statement:
    """A line of the native syntax that is neither a conditional nor a plain assignment."""

    keyword: str  # its first word, in upper case
    subject: str  # the attribute, pattern or macro that it acts on
    argument: str
    written: str  # the whole line, continuations joined
    conditions: tuple[str, ...] = ()  # of the branches that it stands in; empty text for an `else`


@dataclass(frozen=True)
class Transform:
    """A transform or a route. `universe` is the one that a route gives its copies."""

    name: str
    setting: Setting[str]  # the knob that holds it
    steps: tuple[Step, ...] = ()
    requirements: str | None = None
    universe: str | None = None


def schedd_transforms(host: Host) -> tuple[Transform, ...]:
    """What the schedd applies to each new job, in order (job_transforms.cpp: initAndReconfig)."""
    if host.version < TRANSFORMS_SINCE:
        return ()
    schedd = host.daemon("SCHEDD")
    names = _names(schedd, "JOB_TRANSFORM_NAMES")
    heeded = (name for name in names if not is_ignored_transform(schedd, f"JOB_TRANSFORM_{name.upper()}"))
    return _read_each(schedd, "JOB_TRANSFORM_", heeded)


def is_ignored_transform(schedd: Daemon, knob: str) -> bool:
    """The schedd looks for the bracket before it expands anything."""
    value = schedd.value(knob)
    certain = value.assignment and not value.assignment.doubt
    return schedd.host.version >= BRACKET_TRANSFORMS_REMOVED and bool(certain) and _in_brackets(value.raw)


def _in_brackets(raw: str | None) -> bool:
    return (raw or "").lstrip().startswith("[")


def routes(host: Host) -> tuple[Transform, ...]:
    """The routes that stand in the configuration, if the host runs a job router."""
    if "JOB_ROUTER" not in subsystems_of(host):
        return ()
    router = host.daemon("JOB_ROUTER")
    named = listed_transforms(router, "JOB_ROUTER_ROUTE_NAMES", "JOB_ROUTER_ROUTE_")
    if host.version >= ROUTER_ENTRIES_REMOVED:
        return named
    entries = router.text("JOB_ROUTER_ENTRIES")
    if not entries.value or not router.boolean("JOB_ROUTER_USE_DEPRECATED_ROUTER_ENTRIES", True).value:
        return named
    defaults = "".join(_ads(router.text("JOB_ROUTER_DEFAULTS").value))
    old = (_from_classad("", entries, defaults + ad) for ad in _ads(entries.value))
    return (*named, *filter(None, old))


def router_transforms(host: Host, stage: str) -> tuple[Transform, ...]:
    """What the job router applies before ("PRE") or after ("POST") a route."""
    names = f"JOB_ROUTER_{stage}_ROUTE_TRANSFORM_NAMES"
    return listed_transforms(host.daemon("JOB_ROUTER"), names, "JOB_ROUTER_TRANSFORM_")


def listed_transforms(daemon: Daemon, names_knob: str, prefix: str) -> tuple[Transform, ...]:
    """HTCondor passes over a name with no definition, and so does this."""
    return _read_each(daemon, prefix, _names(daemon, names_knob))


def _names(daemon: Daemon, names_knob: str) -> list[str]:
    return [name for name in daemon.items(names_knob).value if name.upper() != "NAMES"]


def _read_each(daemon: Daemon, prefix: str, names: Iterable[str]) -> tuple[Transform, ...]:
    return tuple(filter(None, (read_transform(daemon, prefix + name.upper(), name) for name in names)))


def read_transform(daemon: Daemon, knob: str, name: str = "") -> Transform | None:
    """None if the knob is undefined, or is a ClassAd that does not parse."""
    value = daemon.value(knob)
    if value.state is State.UNKNOWN and (value.assignment is None or value.assignment.doubt):
        raise Unknown(knob, value.why)
    raw = (value.raw or "").strip()
    if _in_brackets(raw):
        setting = daemon.text(knob)
        return _from_classad(name, setting, setting.value)
    return _from_native(name, Setting(raw, value, daemon)) if raw else None


def native_statements(text: str, daemon: Daemon, undefined: str = "") -> Iterator[Statement]:
    """The text is stored unexpanded; its macros are its own first, then the configuration's, then `undefined`."""
    macros: dict[str, str] = {}
    conditions: list[str] = []
    closing_tag = ""
    for line in map(str.strip, re.findall(r"[^\r\n]+", re.sub(r"\\[ \t]*\n", " ", text))):
        word, rest = (*line.split(None, 1), "", "")[:2]
        keyword = word.upper()
        if closing_tag:
            closing_tag = "" if word == closing_tag else closing_tag
        elif block := re.fullmatch(r"([^\s=@]+)\s*@=\s*(.*)", line):
            macros[block[1].upper()], closing_tag = UNKNOWN_PART, f"@{block[2]}"
        elif assigned := re.fullmatch(r"([\w.]+)\s*=(.*)", line):
            macros[assigned[1].upper()] = UNKNOWN_PART if conditions else assigned[2].strip()
        elif keyword == "IF":
            conditions.append(rest)
        elif keyword in ("ELIF", "ELSE", "ENDIF"):
            conditions[-1:] = [] if keyword == "ENDIF" or not conditions else [rest]
        elif keyword in ("REQUIREMENTS", "UNIVERSE"):
            yield Statement(keyword, "", rest, line)  # MacroStreamXFormSource::open takes these as they stand
        elif keyword == "TRANSFORM":
            break
        elif (keyword == "EVALMACRO" or keyword in Verb.__members__) and (parts := _STATEMENT.match(rest)):
            argument = _expand(parts[2], macros, daemon, undefined)
            yield Statement(keyword, parts[1], argument, line, tuple(conditions[:_DEEPEST_IF]))
            if keyword == "EVALMACRO":
                macros[parts[1].upper()] = UNKNOWN_PART
        elif word and keyword not in KEYWORDS:
            yield Statement(keyword, "", rest, line, tuple(conditions[:_DEEPEST_IF]))


def subject_and_argument(written: str) -> tuple[str, str]:
    """What follows the keyword of a step, unexpanded."""
    parts = _STATEMENT.match("".join(written.split(None, 1)[1:]))
    return (parts[1], parts[2]) if parts else ("", "")


def _from_native(name: str, setting: Setting[str]) -> Transform:
    statements = list(native_statements(setting.value, setting.daemon))
    steps = tuple(
        Step(Verb[each.keyword], each.subject, each.argument, bool(each.conditions))
        for each in statements
        if each.keyword in Verb.__members__
    )
    last = {each.keyword: each.argument for each in statements}
    return Transform(name, setting, steps, last.get("REQUIREMENTS"), last.get("UNIVERSE"))


def _expand(text: str, macros: dict[str, str], daemon: Daemon, undefined: str) -> str:
    for _ in range(_MOST_EXPANSIONS):
        macro = _MACRO.search(text)
        if not macro:
            return UNKNOWN_PART if _MACRO_WITH_BRACKETS.search(text) else text
        if len(text) > _LONGEST_ARGUMENT:
            break
        name, _colon, fallback = macro[2].partition(":")
        name = name.upper()
        if macro[1] or name.startswith("MY."):
            result = UNKNOWN_PART
        else:
            result = (macros[name] if name in macros else _configured(name, macros, daemon)) or fallback or undefined
        text = text[: macro.start()] + result + text[macro.end() :]
    return UNKNOWN_PART


def _configured(name: str, macros: dict[str, str], daemon: Daemon) -> str:
    """A macro of the configuration is expanded inside the transform, so it sees the transform's own."""
    value = daemon.value(name)
    return value.raw or "" if has_known_text(value) and depends_on_job(value, macros) else value.sketch


def _from_classad(name: str, setting: Setting[str], text: str) -> Transform | None:
    """A field of a later ad replaces that of an earlier one, as a route's does with JOB_ROUTER_DEFAULTS."""
    fields: dict[str, tuple[str, str]] = {}
    for ad in _ads(text):
        try:
            record = classad.parse(ad, setting.daemon.host.version)
        except classad.ParseError:
            return None
        except classad.Undecidable as undecidable:
            raise Unknown(setting.name, str(undecidable)) from None
        if isinstance(record, classad.Record):
            fields.update({key.lower(): (key, ad[node.start : node.end]) for key, node in record.fields})
    steps = tuple(
        Step(verb, key[len(prefix) :], source.strip('"') if verb is Verb.COPY else source)
        for prefix, verb in _CLASSAD_VERBS
        for lowered, (key, source) in sorted(fields.items())
        if lowered.startswith(prefix)
    )
    texts = {key: source for key, (_, source) in fields.items()}
    name = name or texts.get("name", "").strip('"')
    return Transform(name, setting, steps, texts.get("requirements"), texts.get("targetuniverse"))


def ad_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the outermost `[ ... ]` groups of a text lie. One that is never closed runs to the end."""
    depth = start = 0
    for token in _AD_TOKEN.finditer(text):
        if token[0] == "[":
            start = start if depth else token.start()
            depth += 1
        elif token[0] == "]" and depth:
            depth -= 1
            if not depth:
                yield start, token.end()
    if depth:
        yield start, len(text)


def _ads(text: str) -> Iterator[str]:
    return (text[start:end] for start, end in ad_spans(text))


def _may_backtrack_badly(pattern: str) -> bool:
    """The pattern comes from the files being checked, and Python's matcher has no time limit."""
    choices = (pattern.count("|") + 1) ** min(pattern.count("("), 10)
    return bool(re.search(r"\)[*+{]", pattern)) or len(re.findall(r"[*+?{]", pattern)) > 5 or choices > 200
