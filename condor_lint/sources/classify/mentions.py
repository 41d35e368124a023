"""Signs of HTCondor settings in a file that is no configuration, such as strings in a program."""

from __future__ import annotations

import re

from condor_lint.sources.classify.tally import is_knob, is_near_knob

_NEVER_HOLDS_SETTINGS = re.compile(
    r"\.(md|markdown|rst|adoc|tex|html?|csv|tsv|lock|log|out|err|patch|diff|pyc|css|ambr|sub|submit_file|jdl|dag"
    r"|pem|crt|key|png|jpe?g|gif|svg|ico|pdf|gz|tgz|bz2|xz|zip|tar|rpm|deb|so|o|whl|jar|woff2?|ttf)$"
    r"|/(readme|licen[sc]e|copying|notice|changelog|changes|authors|todo)[^/]*$|(?-i:/NOTES\.txt)$",
    re.I,
)
_SETTING = re.compile(
    rb"""(?<![\w${])(?i:_CONDOR_)(?P<variable>[A-Z]\w+)(?=["']?(?:\]|[ \t]*[=:,]|[ \t\r]*$)|[ \t]+["'\w])"""
    rb"""|(?:(?<![\w$.{-])|(?<=\\n))(?P<name>[A-Z][A-Z0-9_]{3,60})["']?[ \t]*(?:=(?!=)|: )"""
    rb"""|\(["'](?P<argument>[A-Z][A-Z0-9_]{3,60})["'],"""
    rb"|(?i:\buse[ \t]+(?:ROLE|FEATURE|POLICY|SECURITY)[ \t]*:[ \t]*\w)",
    re.M,
)
_CONFIGURATION_PATH = re.compile(rb"condor_config(?!_val)|condor(-ce)?/config\.d|\.condor\b(?s:.){0,200}user_config")
# condor-lint's own reports and baselines quote settings.
_OWN_OUTPUT = re.compile(rb'checked as HTCondor |"(condor_version|check_name|fingerprint)":|"name": "condor-lint"')
# Scripts use these for their own ends, and no site sets them as knobs.
_NO_SETTINGS = frozenset({"CONDOR_VERSION", "CONDOR_PLATFORM", "CONDOR_CONFIG"})
_MOST_NAMES_TO_SPELL = 20
_COMMENT = re.compile(rb"^[ \t]*(#|//).*", re.M)
_SOUGHT = re.compile(rb"""\b[ef]?grep(?:[ \t]+-\w+){0,5}[ \t]+(?:'[^'\n]{0,200}'|"[^"\n]{0,200}")""")
_JOB_ENVIRONMENT = re.compile(rb"^[ \t]*env(?:ironment)?[ \t]*=(?:.*\\\r?\n)*.*", re.I | re.M)


def may_hold_settings(path: str) -> bool:
    return _NEVER_HOLDS_SETTINGS.search(path, max(path.rfind("/"), 0)) is None


def settings_in(data: bytes) -> list[str]:
    """The knobs that a file seems to set. One alone may be a variable of the program's own, and needs more support."""
    if _OWN_OUTPUT.search(data):
        return []
    text = _SOUGHT.sub(b"", _COMMENT.sub(b"", data))
    names: dict[str, None] = {}
    certain = names_a_path = _CONFIGURATION_PATH.search(text) is not None
    for number, found in enumerate(_SETTING.finditer(text)):
        name = (found["variable"] or found["name"] or found["argument"] or b"").decode()
        is_own = name.startswith(("CONDOR_", "HTCONDOR_"))  # as scripts name their variables: CONDOR_GID
        may_be_misspelt = ((names_a_path and not is_own) or found["variable"]) and number < _MOST_NAMES_TO_SPELL
        if name not in _NO_SETTINGS and (not name or is_knob(name) or (may_be_misspelt and is_near_knob(name))):
            names[name or "a `use` line"] = None
            certain = certain or not (found["name"] or found["argument"])
    return list(names) if certain or len(names) > 1 else []


def settings_for_jobs(submit_file: bytes) -> list[str]:
    """The knobs that a submit file sets in its job's environment, as that of a glidein does."""
    environment = b"\n".join(_JOB_ENVIRONMENT.findall(submit_file))
    names = (each.decode() for each in re.findall(rb"\b(?i:_CONDOR_)(\w+)=", environment))
    return [name for name in dict.fromkeys(names) if is_knob(name)]
