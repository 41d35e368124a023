"""What the name of a file or folder says about it."""

from __future__ import annotations

import os
import re
from functools import lru_cache

from condor_lint.pool import Role


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HOST_WORDS = {
    Role.SUBMIT: _words("submit submitter submission submitnode ap access accesspoint login ui scheduler"),
    Role.CENTRAL: _words("cm central centralmanager manager"),
    Role.EXECUTE: _words("execute execution executor exec executenode ep worker workernode wn compute"),
}
# A file named for a daemon is as often one topic among several as it is a host.
_DAEMON_WORDS = {
    Role.SUBMIT: _words("schedd"),
    Role.CENTRAL: _words("collector negotiator"),
    Role.EXECUTE: _words("startd"),
}
_FILLER = _words(
    "condor htcondor config configs configuration conf cfg d local etc file files node nodes host hosts point "
    "role roles pool env container"
)
_SHARED = _words("common shared base all global general default defaults")
_SAMPLES = _words("example examples sample samples contrib")
_ENVIRONMENTS = _words(
    "production prod preprod preproduction staging stage development dev devel test tests testing testbed itb qa "
    "integration sandbox attic archive old stable unstable incubator experimental"
)
_MOST_WORDS = 2
TEMPLATE_SUFFIX = re.compile(r"\.(j2|jinja2?|erb|epp|tmpl|tpl|tftpl|template|in)$")

# The default of LOCAL_CONFIG_DIR_EXCLUDE_REGEXP, less the script suffixes, which count as look-alikes anyway.
_NEVER_READ = re.compile(r"[.#].*|.*(~|\.rpmsave|\.rpmnew|\.dpkg-old|\.dpkg-dist|\.cfsaved)", re.S)
_BACKUP = re.compile(r"\.(bak|orig|old|save|swp|disabled|rpmorig|dpkg-new|ucf-dist)$")
_COPY = re.compile(
    r"(?:[._ -]\(?(?:bak|backup|bkp?|orig|old|new|saved?|swp|tmp|copy|disabled|example|sample|dist|[0-9])[0-9]*\)?)+$",
    re.I,
)
_CONFIGURATION = re.compile(r"\.(conf|config|cfg|local)(\.|$)|condor[_.-]config|^[0-9]{2,3}(?![0-9])[^.]+$")


@lru_cache(maxsize=4096)
def _telling_words(name: str) -> tuple[str, ...]:
    return tuple(word for word in re.findall(r"[a-z]+", name.lower()) if word not in _FILLER)


def named_role(name: str, *, daemons: bool = True) -> Role | None:
    """The one role that a short name points at: `wn042.conf`, `central-manager`, `condor_config.submit`."""
    words = _telling_words(name)
    if len(words) > _MOST_WORDS:
        return None
    spellings = {*words, *(word.removesuffix("s") for word in words if len(word) > 3)}
    if "access" in words and "point" not in name.lower():
        spellings.discard("access")
    if "manager" in spellings and len(words) > 1:  # a job manager, a network manager
        spellings.discard("manager")
    roles = [role for role in Role if spellings & _HOST_WORDS[role] or (daemons and spellings & _DAEMON_WORDS[role])]
    return roles[0] if len(roles) == 1 else None


def rendered_name(name: str) -> str:
    """`condor_config.local` for `condor_config.local.j2`."""
    return TEMPLATE_SUFFIX.sub("", name)


def is_plain(name: str) -> bool:
    """Whether it tells nothing about a host, as `etc`, `condor` and `config.d` do not."""
    return not _telling_words(name)


def is_shared(name: str) -> bool:
    words = _telling_words(name)
    return bool(words) and _SHARED.issuperset(words)


def holds_machines(name: str) -> bool:
    return name.lower() in ("hosts", "nodes", "machines")


def holds_samples(name: str) -> bool:
    return not _SAMPLES.isdisjoint(_telling_words(name))


def is_environment(name: str) -> bool:
    words = _telling_words(name)
    return len(words) == 1 and (words[0] in _ENVIRONMENTS or words[0] in _SAMPLES)


def is_config_folder(path: str) -> bool:
    return path.endswith(".d")


def is_never_read(name: str) -> bool:
    return _NEVER_READ.fullmatch(name) is not None


def is_backup(name: str) -> bool:
    return _BACKUP.search(name) is not None


def original_name(name: str) -> str:
    """`site.yml` for `site.yml.save.1`, `site.yml_old` and `site.yml.2024-01-31`."""
    return _COPY.sub("", name)


def suggests_configuration(name: str) -> bool:
    return _CONFIGURATION.search(name) is not None


def number_of(path: str) -> str:
    """The digits that put a file in order: "50" for `50-submit.conf`."""
    name = os.path.basename(path)
    return name[: len(name) - len(name.lstrip("0123456789"))]
