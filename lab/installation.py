"""The lab's folder: a Debian file system for each version of HTCondor, scratch space and kept logs."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lab import LabError
from lab.commands import output_of

FOLDER_VARIABLE = "CONDOR_LINT_LAB"
DEFAULT_FOLDER = Path("/var/tmp/condor-lint-lab")
PUBLIC_MIRROR = "http://deb.debian.org/debian"
HOST_PROGRAMS = ("unshare", "nsenter", "chroot", "ip", "ss", "nft", "sysctl", "pgrep")
DOWNLOAD_SECONDS = 1800


@dataclass(frozen=True)
class Suite:
    """A Debian suite, which ships one version of HTCondor with all its daemons."""

    name: str
    version: str
    """What it shipped when the stored trials ran. Testing moves on, and a later version then stands in for this."""
    folder: str


STABLE = Suite("trixie", "23.9.6", "root")
TESTING = Suite("forky", "25.14.1", "root-forky")
SUITES = (STABLE, TESTING)
VERSIONS = tuple(suite.version for suite in SUITES)


@dataclass(frozen=True)
class Installation:
    folder: Path

    @classmethod
    def locate(cls, folder: Path | None = None) -> Installation:
        """The folder asked for, else the one in CONDOR_LINT_LAB, else the default."""
        return cls(Path(folder or os.environ.get(FOLDER_VARIABLE) or DEFAULT_FOLDER).resolve())

    @property
    def root(self) -> Path:
        return self.root_of(STABLE.version)

    def root_of(self, version: str) -> Path:
        return self.folder / self._suite(version).folder

    @property
    def scratch(self) -> Path:
        return self.folder / "scratch"

    @property
    def logs(self) -> Path:
        return self.folder / "logs"

    def holds(self, version: str) -> bool:
        return _has_daemons(self.root_of(version))

    def condor_version(self, version: str = STABLE.version) -> str:
        """The version that is really installed in the place of this one."""
        return _version_in(self.root_of(version))

    def obstacle(self, versions: Iterable[str] = VERSIONS) -> str | None:
        """Why pools of these versions cannot be booted from this installation, or None if they can."""
        missing = " or ".join(version for version in versions if not self.holds(version))
        return host_obstacle() or (
            f"no daemons of {missing} in {self.folder}: run `python -m lab install`" if missing else None
        )

    def install(self, version: str, mirror: str | None = None) -> None:
        """Download Debian and HTCondor. The file system appears under its final name only when it is whole."""
        obstacle = host_obstacle(("debootstrap",))
        if obstacle:
            raise LabError(obstacle)
        suite, root = self._suite(version), self.root_of(version)
        partial = root.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        # Private mount and PID namespaces: no mount or process of the installers outlives them.
        private = ["unshare", "--mount", "--pid", "--fork", "--kill-child"]
        # An older debootstrap has no script named after a newer suite. All of them are links to sid's.
        bootstrap = ["debootstrap", "--variant=minbase", suite.name, str(partial), mirror or host_mirror(), "sid"]
        output_of([*private, "--mount-proc", *bootstrap], timeout=DOWNLOAD_SECONDS)
        start_no_services = partial / "usr/sbin/policy-rc.d"
        start_no_services.write_text("#!/bin/sh\nexit 101\n")
        start_no_services.chmod(0o755)
        inside = [*private, f"--mount-proc={partial}/proc", "chroot", str(partial)]
        # The index of testing is valid for a week, so a snapshot's is past its date. Its signature is still checked.
        apt = [*inside, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "Acquire::Check-Valid-Until=false"]
        output_of([*apt, "update"], timeout=DOWNLOAD_SECONDS)
        output_of([*apt, "install", "--yes", "--no-install-recommends", "condor", "procps"], timeout=DOWNLOAD_SECONDS)
        try:
            partial.rename(root)
        except OSError as error:
            raise LabError(f"{root} is in the way and holds no HTCondor: remove it") from error

    def _suite(self, version: str) -> Suite:
        for suite in SUITES:
            if version == suite.version:
                return suite
        for suite in SUITES:
            root = self.folder / suite.folder
            if _has_daemons(root) and _version_in(root) == version:
                return suite
        raise LabError(f"the lab has no HTCondor {version}: it runs {' and '.join(VERSIONS)}")


def _has_daemons(root: Path) -> bool:
    return (root / "usr/sbin/condor_master").exists()


@cache
def _version_in(root: Path) -> str:
    return output_of(["chroot", str(root), "env", "CONDOR_CONFIG=ONLY_ENV", "condor_version"]).split()[1]


def host_obstacle(programs: tuple[str, ...] = HOST_PROGRAMS) -> str | None:
    """Why this machine cannot run the lab, or None if it can."""
    if os.geteuid() != 0:
        return "the lab needs root"
    missing = [program for program in programs if not shutil.which(program)]
    if missing:
        return f"the lab needs these programs on PATH: {', '.join(missing)}"
    try:
        output_of(["unshare", "--net", "--mount", "--pid", "--fork", "true"])
    except LabError as error:
        return f"the lab needs network, mount and PID namespaces: {error}"
    return None


def host_mirror() -> str:
    """The Debian mirror that this machine's apt uses, or Debian's public one."""
    if not shutil.which("apt-get"):
        return PUBLIC_MIRROR
    listing = output_of(["apt-get", "indextargets", "--format", "$(REPO_URI) $(LABEL)"])
    found = re.search(r"^(https?://\S+) Debian$", listing, re.MULTILINE)
    return found[1] if found else PUBLIC_MIRROR
