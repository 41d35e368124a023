"""Keeps secrets out of reports, which end up in CI logs and pull requests.

Values are hidden in a command's result before any format lays it out, so no format can forget to, and no line that is
wrapped or shortened can give half of one away.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import is_dataclass, replace
from enum import Enum
from typing import Any, TypeVar

from condor_lint.catalog import DEFAULT_VERSION, catalog_for
from condor_lint.findings import Finding, HostPath, Location
from condor_lint.language.document import Document, Excerpt
from condor_lint.language.records import Assignment, Value
from condor_lint.pool import Daemon, Host, Pool, Workload
from condor_lint.sources.tree.ignored import ignored_by_git

T = TypeVar("T")
HIDDEN = "<hidden>"

_WORD = (
    r"(?:PASS(?:WORD|WD|PHRASE)|(?<![A-Z])(?:PASS|PW)|(?<=_)PWD|SECRET|TOKEN|CREDENTIALS?"
    r"|(?:API|ACCESS|SECRET|PRIVATE|AUTH)[_-]?KEY)"
)
_SECRET_NAME = re.compile(
    rf"{_WORD}_?[0-9]*$|(?:S3|AWS|LICEN[CS]E)_KEY$"
    r"|(?:^|\.)(?!SEC_)(?:\w+_)?(?:PASSWORD|SECRET)_(?!\w*(?:FILE|DIR|DIRECTORY|PATH|NAME|DOMAIN|USER|METHODS?)$)"
)
_EXPRESSION = re.compile(r" (?:[=!<>]=|=[?!]=|&&|\|\||[<>]) |\((?:MY|TARGET)\.\w")
_MACRO = re.compile(r"\$\((\w+)(?::([^()]*))?\)")
_NO_SECRET = re.compile(
    r"(?:~[\w.-]*)?/[^+]*|\$+\w*[({].*|(?-i:\$[A-Z_]+)|true|false|yes|no|on|off|auto|none|always|never|undefined"
    r"|(?:ID|SCI)TOKENS?|[-+0-9.]{0,5}|.{0,3}",
    re.I | re.S,
)
# The secret is the group that matched.
_SHAPES = re.compile(
    r"(-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*)"
    r"|\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"  # a JSON web token, such as an IDTOKEN
    r"|\b((?:AKIA|ASIA)[A-Z0-9]{16}|(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|AIza)[\w-]{16,})"
    r"|://[^\s/:@]*:([^\s/@$]+)@"
    r"|\bhttps?://([\w-]{16,})@|[?&](?i:sig|signature)=([^\s&\"'`]{8,})"
    # curl's `-u user:password`, but not a container's `-u user:group`
    r"""|(?<![\w-])(?:-u *|--(?:proxy-)?user[ =]+)["']?[^\s:"']+:"""
    r"""(?!(?:condor|docker|nobody|nogroup|root|users)(?![^\s"']))([^\s"'`$][^\s"'`]*)"""
    r"|hooks\.slack\.com/services/(\S+)"
    r"|(?:\bBearer|Authorization: *Basic) +([\w.~+/=-]{8,})"
    rf"""|(?i:{_WORD}(?:=|["']? *(?::|==?|=\?=) *(?=["']))|(?<!\w)--?[\w-]{{0,20}}{_WORD} +)"""
    r"""["']?([^\s"'/$=?!&;,`(-][^\s"'&;,`]{3,})"""
    # A long run of digits and letters of both cases. One case alone would be a checksum or a commit.
    r"|(?<![\w/.+-])((?=(?:[A-Za-z+]*[0-9]){3})(?=[0-9A-Z+]*[a-z])(?=[0-9a-z+]*[A-Z])[A-Za-z0-9+]{32,}=*)(?![\w/.])"
)
_MAY_HOLD_A_SHAPE = re.compile(r"pass|pw|secret|token|key|bearer|basic|credential|://|-u|[\w+-]{20}", re.I)
_STAND_IN = "macrovalue"
_PIECE = re.compile(r"\w+(?:[.-]\w+)*")
_NAMES = frozenset({"file", "path", "rule", "name", "spelling", "knob", "knobs", "hosts", "role", "mode", "definition"})
_OPAQUE = (Pool, Host, Daemon, Workload, Document, Excerpt, Enum, HostPath, type)


def without_secrets(result: T) -> tuple[T, bool]:
    """The result with HIDDEN for what looks secret or comes from a git-ignored file, and whether there was any."""
    pools = list(_pools(result, depth=2))
    if any(pool.policy.show_secrets for pool in pools):
        return result, False
    hidden = _Censor(pools).hide(result)
    return hidden, hidden is not result


def _pools(value: object, depth: int) -> Iterator[Pool]:
    if isinstance(value, Pool):
        yield value
    elif depth and is_dataclass(value):
        for part in vars(value).values():
            yield from _pools(part, depth - 1)


class _Censor:
    def __init__(self, pools: list[Pool]) -> None:
        lines = {id(each): each for pool in pools for host in pool.hosts for each in _assignments(host)}.values()
        files = {file for line in lines if (file := line.origin.file) and not isinstance(file, HostPath)}
        self._ignored = ignored_by_git(files, pools[0].policy.root) if pools else set()
        # A knob such as UID_DOMAIN is in plain sight anyway, and hiding it would blank out half of a report.
        self._lenders = {name for name in _lenders(lines) if name not in catalog_for(DEFAULT_VERSION).names}
        secrets = {text for line in lines for text in self._secrets_of(line)}
        joined = {line.name for line in lines if self._is_named(line) and _is_joined(line.written.strip("\"' "))}
        whole = (host.master.value(name).text for name in joined for pool in pools for host in pool.hosts)
        secrets.update(text for each in whole if each and not _NO_SECRET.fullmatch(text := each.strip("\"' ")))
        self._secrets = sorted(secrets, key=len, reverse=True)
        self._done: dict[int, tuple[object, object]] = {}  # the original is kept, so that its id is not used again

    def _is_named(self, line: Assignment) -> bool:
        """Whether its name, or the use that is made of it, says that it holds a secret."""
        return bool(_SECRET_NAME.search(line.name) or line.name in self._lenders) and not line.origin.use_template

    def _secrets_of(self, line: Assignment) -> Iterator[str]:
        """What to hide wherever it turns up. A number or a switch is hidden only at its line: it turns up by chance."""
        value = line.written.strip("\"' ")
        if line.origin.use_template:
            return
        named = self._is_named(line) and not _EXPRESSION.search(value)
        parts = _MACRO.sub(r"\n\2\n", value).split("\n") if named and _is_joined(value) else [value]
        for part in parts:
            if (line.origin.file in self._ignored or named) and not _NO_SECRET.fullmatch(part):
                yield part
                if named:  # a syntax error is quoted token by token
                    yield from re.findall(r"\w{4,}", part)
        yield from (found[found.lastindex or 0] for found in _shapes(value))

    def hide(self, value: T) -> T:
        """Returns the very same object if it holds nothing to hide."""
        if value is None or isinstance(value, (int, float, bytes, *_OPAQUE)):
            return value
        if id(value) not in self._done:
            self._done[id(value)] = value, value  # a cycle ends here
            self._done[id(value)] = value, self._hidden(value)
        return self._done[id(value)][1]  # type: ignore[return-value]

    def _hidden(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, dict):
            parts = {key: self.hide(part) for key, part in value.items()}
            return value if all(parts[key] is value[key] for key in value) else parts
        if isinstance(value, (tuple, list)):
            names = getattr(value, "_fields", None) or [""] * len(value)
            items = [part if name in _NAMES else self.hide(part) for name, part in zip(names, value)]
            same = all(new is old for new, old in zip(items, value))
            return value if same else getattr(value, "_make", type(value))(items)
        if not (is_dataclass(value) and hasattr(value, "__dict__")):
            return value
        hidden = self._at_its_line(value)
        changed = {
            name: new for name, old in vars(hidden).items() if name not in _NAMES and (new := self.hide(old)) is not old
        }
        if changed:
            hidden = copy(hidden)
            vars(hidden).update(changed)
        if isinstance(value, Location) and hidden is not value:
            return replace(hidden, fault=None, concealed=value.statement)
        return hidden

    def _at_its_line(self, value: Any) -> Any:
        """Hides the whole of a value that stands in a git-ignored file, or is made from one that does."""
        if isinstance(value, Location) and value.file in self._ignored and value.statement:
            name = re.match(r"[\w.]+ *[@+]?=", value.statement)
            return replace(value, statement=f"{name[0]} {HIDDEN}" if name else HIDDEN)
        if isinstance(value, Finding) and any(place.file in self._ignored for place in value.locations):
            message, detail, remedy = (
                self._unquoted(text, value) for text in (value.message, value.detail, value.remedy)
            )
            return replace(value, message=message, detail=detail, remedy=remedy)
        if isinstance(value, Assignment) and value.origin.file in self._ignored:
            return replace(value, written=HIDDEN, raw=HIDDEN)
        if isinstance(value, Value) and value.raw:
            own = value.origin.file in self._ignored
            if own or any(ref.target and ref.target.origin.file in self._ignored for ref in value.references):
                return replace(value, text=value.text and HIDDEN, sketch=HIDDEN, raw=HIDDEN if own else value.raw)
        return value

    def _unquoted(self, text: str, finding: Finding) -> str:
        """A finding may quote any piece of its lines, or name a word of them, as written or in capitals."""
        lines = "\n".join(place.statement for place in finding.locations if place.file in self._ignored)
        values = " ".join(re.sub(r"(?m)^[\w.]+ *[@+]?=", "", lines).split())
        knobs = {place.knob.upper() for place in finding.locations}
        words = {
            word for word in _PIECE.findall(values) if word.upper() not in knobs and not _NO_SECRET.fullmatch(word)
        }
        words |= {word.upper() for word in words}

        def quotation(found: re.Match[str]) -> str:
            pieces = (piece.strip() for piece in found[0][1:-1].split("..."))
            return HIDDEN if any(len(piece) > 2 and piece in values for piece in pieces) else found[0]

        text = re.sub(r"""`[^`]*`|"[^"]*"|(?<!\w)'[^']*'""", quotation, text)
        return _PIECE.sub(lambda found: HIDDEN if found[0] in words else found[0], text)

    def _text(self, original: str) -> str:
        text = original
        for secret in self._secrets:
            if secret in text:
                text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", HIDDEN, text)
            if "..." in text:
                text = _without_ends(text, secret)
        for found in reversed(list(_shapes(text))):
            start, end = found.span(found.lastindex or 0)
            text = text[:start] + HIDDEN + text[end:]
        return original if text == original else text


def _lenders(lines: Iterable[Assignment]) -> set[str]:
    """The macros that make up a secret: B, in `A_PASSWORD = x$(B)` or `--token $(B)`, and then C, in `B = $(C)`."""
    written = {(line.name, line.written.strip("\"' ")) for line in lines if "$(" in line.written}
    loans = {
        (name, found[1].upper()) for name, value in written if _is_joined(value) for found in _MACRO.finditer(value)
    }
    lenders = {lender for name, lender in loans if _SECRET_NAME.search(name)}
    lenders.update(name for _, value in written for name in _in_secret_places(value))
    while more := {lender for name, lender in loans if name in lenders} - lenders:
        lenders |= more
    return lenders


def _is_joined(value: str) -> bool:
    """Whether it is one word made with macros, and no path."""
    return bool(_MACRO.search(value)) and not re.search(r"[\s/]", _MACRO.sub("", value))


def _in_secret_places(value: str) -> Iterator[str]:
    """The macros that stand where a secret would, once each is replaced by a word."""
    filled = _MACRO.sub(_STAND_IN, value)
    places = {place for found in _shapes(filled) for place in range(*found.span(found.lastindex or 0))}
    shift = 0
    for macro in _MACRO.finditer(value):
        if macro.start() + shift in places:
            yield macro[1].upper()
        shift += len(_STAND_IN) - len(macro[0])


def _assignments(host: Host) -> tuple[Assignment, ...]:
    return host.master.configuration.assignments


def _shapes(text: str) -> Iterator[re.Match[str]]:
    found = _SHAPES.finditer(text) if _MAY_HOLD_A_SHAPE.search(text) else ()
    return (each for each in found if not _NO_SECRET.fullmatch(each[each.lastindex or 0]))


def _without_ends(text: str, secret: str) -> str:
    """A message shortens a long text to `start...end`, and the cut may fall inside a secret."""
    for length in range(min(len(secret), 80), 3, -1):
        text = text.replace(f"{secret[:length]}...", f"{HIDDEN}...").replace(f"...{secret[-length:]}", f"...{HIDDEN}")
    return text
