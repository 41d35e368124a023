"""How a daemon resolves its SEC_, ALLOW_ and DENY_ knobs (condor_secman.cpp, condor_ipverify.cpp, condor_perms.cpp)."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum, IntEnum

from condor_lint.catalog import Version
from condor_lint.language.lists import list_items
from condor_lint.language.records import UNKNOWN_PART, State
from condor_lint.pool import Daemon, Extent, Host, Setting, Unknown

CLOSED_BY_DEFAULT = Version(8, 9, 0)
HOSTALLOW_REMOVED = Version(8, 9, 1)
NEGOTIATOR_MATCH_SESSION = Version(8, 9, 3)
WRITE_FALLBACK_REMOVED = Version(8, 9, 0)  # condor_perms.h: DCpermissionHierarchy
_LEGACY_SWITCH_ADDED = Version(8, 9, 12)
GSI_REMOVED = Version(10, 0, 0)
# 23.9.6 demands authentication wherever it demands a key, and 24.0 does not.
KEYS_WITHOUT_AUTHENTICATION = Version(23, 10, 0)


class Level(Enum):
    DEFAULT = "DEFAULT"
    CLIENT = "CLIENT"
    READ = "READ"
    WRITE = "WRITE"
    ADMINISTRATOR = "ADMINISTRATOR"
    CONFIG = "CONFIG"
    DAEMON = "DAEMON"
    NEGOTIATOR = "NEGOTIATOR"
    ADVERTISE_STARTD = "ADVERTISE_STARTD"
    ADVERTISE_SCHEDD = "ADVERTISE_SCHEDD"
    ADVERTISE_MASTER = "ADVERTISE_MASTER"


class Feature(Enum):
    AUTHENTICATION = "AUTHENTICATION"
    ENCRYPTION = "ENCRYPTION"
    INTEGRITY = "INTEGRITY"
    NEGOTIATION = "NEGOTIATION"


class Requirement(IntEnum):
    NEVER = 0
    OPTIONAL = 1
    PREFERRED = 2
    REQUIRED = 3


ADVERTISING = (Level.ADVERTISE_STARTD, Level.ADVERTISE_SCHEDD, Level.ADVERTISE_MASTER)
_IMPLIED_BY = {
    Level.READ: (Level.WRITE, Level.NEGOTIATOR, Level.CONFIG),
    Level.WRITE: (Level.ADMINISTRATOR, Level.DAEMON),
}
_BY_FIRST_LETTER = {
    **dict.fromkeys("RYT", Requirement.REQUIRED),
    **dict.fromkeys("NF", Requirement.NEVER),
    "P": Requirement.PREFERRED,
    "O": Requirement.OPTIONAL,
}
# The pairs of FillInSecurityPolicyAd, in its order: the second feature cannot be had without the first.
_DEPENDENCIES = (
    (Feature.AUTHENTICATION, Feature.ENCRYPTION),
    (Feature.AUTHENTICATION, Feature.INTEGRITY),
    (Feature.NEGOTIATION, Feature.AUTHENTICATION),
    (Feature.NEGOTIATION, Feature.ENCRYPTION),
    (Feature.NEGOTIATION, Feature.INTEGRITY),
)
_OLD_METHODS = ("FS", "FS_REMOTE", "PASSWORD", "SSL", "KERBEROS", "MUNGE", "NTSSPI", "CLAIMTOBE", "ANONYMOUS", "GSI")
METHODS_SINCE = {
    **dict.fromkeys(_OLD_METHODS, Version(0, 0, 0)),
    **dict.fromkeys(("TOKEN", "SCITOKENS"), Version(8, 9, 2)),
    **dict.fromkeys(("IDTOKENS", "IDTOKEN", "TOKENS", "SCITOKEN"), Version(8, 9, 7)),
}
_ALIASES = {"TOKEN": "IDTOKENS", "TOKENS": "IDTOKENS", "IDTOKEN": "IDTOKENS", "SCITOKEN": "SCITOKENS"}
_OWN_ADDRESS = re.compile(r"(?i)\$\((FULL_HOSTNAME|HOSTNAME|IP(V[46])?_ADDRESS)\)|127\.0\.0\.1|::1|localhost")
_NAMED_USER = re.compile(r"(?i)(?!unauthenticated|anonymous)([^*@/]+@[^/]+|\*@(?!\*|unmapped)[^/]+)(/.*)?")


def fallbacks(daemon: Daemon, level: Level) -> tuple[Level, ...]:
    """The levels whose knobs are tried, in order (DCpermissionHierarchy::nextConfig)."""
    if level in ADVERTISING:
        return (level, *fallbacks(daemon, Level.DAEMON))
    if level is Level.DAEMON and (
        daemon.host.version < WRITE_FALLBACK_REMOVED
        or (daemon.host.version >= _LEGACY_SWITCH_ADDED and daemon.boolean("LEGACY_ALLOW_SEMANTICS", False).value)
    ):
        return level, Level.WRITE, Level.DEFAULT
    return (level,) if level is Level.DEFAULT else (level, Level.DEFAULT)


def knobs_tried(daemon: Daemon, pattern: str, level: Level) -> list[str]:
    """As SecMan::getSecSetting. `pattern` is like "ALLOW_{}"; only the lists may end in a subsystem's name."""
    suffixes = ("",) if pattern.startswith("SEC_") else (f"_{daemon.subsystem}", "")
    return [pattern.format(each.value) + suffix for each in fallbacks(daemon, level) for suffix in suffixes]


def resolve(daemon: Daemon, pattern: str, level: Level) -> Setting[str] | None:
    """The first knob that has a value. Parts of the value may be unknown."""
    for name in knobs_tried(daemon, pattern, level):
        value = daemon.value(name)
        if value.state is not State.UNDEFINED:
            return Setting(value.sketch, value, daemon)
    return None


def _resolve_known(daemon: Daemon, pattern: str, level: Level) -> Setting[str] | None:
    found = resolve(daemon, pattern, level)
    return daemon.text(found.name) if found else None


def requirement_of(text: str) -> Requirement | None:
    """Only the first letter counts (sec_alpha_to_sec_req). None for one at which the daemon exits."""
    return _BY_FIRST_LETTER.get(text[:1].upper())


def stated(daemon: Daemon, level: Level, feature: Feature) -> Setting[Requirement]:
    found = _resolve_known(daemon, f"SEC_{{}}_{feature.value}", level)
    if found is None:
        default = Requirement.PREFERRED if feature is Feature.NEGOTIATION else Requirement.OPTIONAL
        return Setting(default, daemon.value(f"SEC_DEFAULT_{feature.value}"), daemon)
    requirement = requirement_of(found.value)
    if requirement is None:
        raise Unknown(found.name, "its value is no security requirement")
    return Setting(requirement, found.source, daemon)


@dataclass(frozen=True)
class Policy:
    """What one end asks of a connection. Each requirement keeps the knob that decided it, maybe another feature's."""

    requirements: tuple[tuple[Feature, Setting[Requirement]], ...]
    contradiction: tuple[Setting[Requirement], Setting[Requirement]] | None = None  # a NEVER and a REQUIRED

    def of(self, feature: Feature) -> Setting[Requirement]:
        return dict(self.requirements)[feature]


def policy(daemon: Daemon, level: Level) -> Policy:
    """The level is CLIENT for the end that calls. With a contradiction, every such connection fails."""
    asked = {feature: stated(daemon, level, feature) for feature in Feature}
    authentication = asked[Feature.AUTHENTICATION]
    for base, dependent in _DEPENDENCIES:
        if asked[base].value is Requirement.NEVER:
            if asked[dependent].value is Requirement.REQUIRED:
                return Policy(tuple(asked.items()), (asked[base], asked[dependent]))
            asked[dependent] = asked[base]
        elif asked[dependent].value > asked[base].value:
            asked[base] = asked[dependent]
    if daemon.host.version >= KEYS_WITHOUT_AUTHENTICATION:
        asked[Feature.AUTHENTICATION] = authentication
    return Policy(tuple(asked.items()))


def method_of(word: str, version: Version) -> str | None:
    """A method's usual name, or None for a word that this version ignores (sec_char_to_auth_method)."""
    word = word.upper()
    if word not in METHODS_SINCE or version < METHODS_SINCE[word] or (word == "GSI" and version >= GSI_REMOVED):
        return None
    return _ALIASES.get(word, word)


def methods(daemon: Daemon, level: Level) -> Setting[tuple[str, ...]]:
    """The list as it is written or built in (getAuthenticationMethods); `method_of` reads its words."""
    found = _resolve_known(daemon, "SEC_{}_AUTHENTICATION_METHODS", level)
    if found:
        return Setting(tuple(list_items(found.value)), found.source, daemon)
    built_in = ["FS", "TOKEN", "KERBEROS", "GSI", "SCITOKENS", "SSL"]
    if daemon.host.version < CLOSED_BY_DEFAULT:
        built_in.remove("SSL")
    if level in (Level.READ, Level.CLIENT) and daemon.host.version.major < 23:
        built_in.append("CLAIMTOBE")
    known = tuple(word for word in built_in if method_of(word, daemon.host.version))
    return Setting(known, daemon.value("SEC_DEFAULT_AUTHENTICATION_METHODS"), daemon)


@dataclass(frozen=True)
class Authorization:
    """The lists that decide one level of one daemon (IpVerify::Init)."""

    allow: tuple[Setting[str], ...]
    deny: tuple[Setting[str], ...]
    open_by_default: bool

    @property
    def denial_of_all(self) -> Setting[str] | None:
        return next((each for each in self.deny if each.value in ("*", "*/*")), None)

    @property
    def admits_no_other_host(self) -> bool:
        if self.denial_of_all:
            return True
        return all(map(names_own_host, self.allow)) if self.allow else not self.open_by_default

    @property
    def needs_identity(self) -> bool:
        """Whether every entry names a user, so that an unauthenticated caller matches none."""
        entries = [entry for each in self.allow for entry in list_items(each.value)]
        return bool(entries) and all(_NAMED_USER.fullmatch(entry) for entry in entries)


def names_own_host(allow: Setting[str]) -> bool:
    line = allow.source.assignment
    return line is not None and not line.doubt and all(_OWN_ADDRESS.fullmatch(entry) for entry in list_items(line.raw))


def authorization(daemon: Daemon, level: Level) -> Authorization:
    """`allow` also holds the lists of the levels that imply this one, as DAEMON does WRITE."""
    version = daemon.host.version
    prefixes = ("", "HOST") if version < HOSTALLOW_REMOVED else ("",)

    def lists(verb: str) -> tuple[Setting[str], ...]:
        found = (resolve(daemon, f"{prefix}{verb}_{{}}", level) for prefix in prefixes)
        return tuple(each for each in found if each)

    open_by_default = version < CLOSED_BY_DEFAULT and level is not Level.CONFIG
    allow = lists("ALLOW")
    if allow or not open_by_default:
        allow += tuple(each for higher in _IMPLIED_BY.get(level, ()) for each in authorization(daemon, higher).allow)
    return Authorization(allow, lists("DENY"), open_by_default)


def use_match_session(caller: Daemon, server: Daemon) -> bool:
    """Whether the two share a key that came through the collector, and so neither authenticate nor consult a list."""
    ends = (caller, server)
    if caller.subsystem == "NEGOTIATOR" and any(end.host.version < NEGOTIATOR_MATCH_SESSION for end in ends):
        return False
    return server.subsystem != "COLLECTOR" and all(
        end.boolean("SEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION", False).value for end in ends
    )


def may_have_packaged_security(host: Host) -> bool:
    """Whether the packages' drop-in, which requires authentication and sets the ALLOW_ lists, may be read unseen."""
    if host.extent is not Extent.WHOLE:
        return True
    folders = host.master.value("LOCAL_CONFIG_DIR").sketch
    packaged = any(folder in folders for folder in ("/etc/condor/config.d", "/usr/share/condor", UNKNOWN_PART))
    return packaged and host.recipe.files is not None and host.master.value("SECURITY_MODEL").assignment is None
