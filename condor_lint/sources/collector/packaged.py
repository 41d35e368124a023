"""The settings that HTCondor's packages install, which a site's repository need not hold."""

from __future__ import annotations

import re

from condor_lint.catalog import Version
from condor_lint.catalog.learnt import cache_until_learning
from condor_lint.language.configuration import load
from condor_lint.language.recipe import Lines, Recipe
from condor_lint.language.records import Assignment
from condor_lint.pool import Host
from condor_lint.sources.dumps.saved import STANDARD_INPUT, is_piped

# condor_config.generic with the RPM and Debian patches (8.8.17 to 25.0.13), and Debian's own build of 23.9.6.
_OF_THE_ROOT_FILE = re.compile(
    r"(RELEASE|LOCAL|LOCAL_CONFIG|CRED_STORE)_DIR|(REQUIRE_)?LOCAL_CONFIG_FILE|RUN|LOG|LOCK|SPOOL|EXECUTE|ETC|S?BIN|LIB"
    r"|INCLUDE|LIBEXEC|SHARE|MAIL|PROCD_ADDRESS|SINGULARITY|GANGLIA_LIB64_PATH|JAVA_CLASSPATH_DEFAULT"
    r"|SSH_TO_JOB_SSHD_CONFIG_TEMPLATE|AUTH_SSL_(CLIENT_CA|SERVER_(CA|CERT|KEY))FILE"
)
_FILE = re.compile(r"/usr/share/condor/.*|/etc/condor/config\.d/(00-htcondor-9\.0\.config|00-security)")
_SECURITY = ("recommended_v9_0", "recommended")  # what 00-htcondor-9.0.config and 00-security use


def is_packaged(host: Host, line: Assignment) -> bool:
    """By its file where that is known; else by its name, or by the value that the packaged security template gives."""
    file = line.origin.file
    if file and _FILE.fullmatch(file):
        return True
    if file and not (host.expanded or file == STANDARD_INPUT or is_piped(file)):
        return str(file) == "/etc/condor/condor_config" and bool(_OF_THE_ROOT_FILE.fullmatch(line.name))
    expand = host.master.configuration.expand
    ours = expand(line.raw).sketch.split()
    return bool(_OF_THE_ROOT_FILE.fullmatch(line.name)) or any(
        name == line.name and expand(raw).sketch.split() == ours for name, raw in security_values(host.version)
    )


@cache_until_learning
def security_values(version: Version) -> tuple[tuple[str, str], ...]:
    readings = (load(Recipe((Lines(f"use SECURITY : {name}", ""),), version)) for name in _SECURITY)
    return tuple((name, lines[-1].raw) for reading in readings for name, lines in reading.history.items())
