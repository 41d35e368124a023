"""The lab's folder: a Debian 13 file system with HTCondor's daemons, scratch space and kept logs."""

from __future__ import annotations

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from lab import LabError
from lab.commands import output_of

FOLDER_VARIABLE = "CONDOR_LINT_LAB"
DEFAULT_FOLDER = Path("/var/tmp/condor-lint-lab")
SUITE = "trixie"
PUBLIC_MIRROR = "http://deb.debian.org/debian"
HOST_PROGRAMS = ("unshare", "nsenter", "chroot", "ip", "ss", "nft", "sysctl", "pgrep")
DOWNLOAD_SECONDS = 1800


@dataclass(frozen=True)
class Installation:
    folder: Path

    @classmethod
    def locate(cls, folder: Path | None = None) -> Installation:
        """The folder asked for, else the one in CONDOR_LINT_LAB, else the default."""
        return cls(Path(folder or os.environ.get(FOLDER_VARIABLE) or DEFAULT_FOLDER).resolve())

    @property
    def root(self) -> Path:
        return self.folder / "root"

    @property
    def scratch(self) -> Path:
        return self.folder / "scratch"

    @property
    def logs(self) -> Path:
        return self.folder / "logs"

    @property
    def installed(self) -> bool:
        return (self.root / "usr/sbin/condor_master").exists()

    def condor_version(self) -> str:
        banner = output_of(["chroot", str(self.root), "env", "CONDOR_CONFIG=ONLY_ENV", "condor_version"])
        return banner.split()[1]

    def obstacle(self) -> str | None:
        """Why pools cannot be booted from this installation, or None if they can."""
        return host_obstacle() or (
            None if self.installed else f"no daemons in {self.folder}: run `python -m lab install`"
        )

    def install(self, mirror: str | None = None) -> None:
        """Download Debian and HTCondor. The file system appears under its final name only when it is whole."""
        obstacle = host_obstacle(("debootstrap",))
        if obstacle:
            raise LabError(obstacle)
        partial = self.folder / "root.partial"
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        # Private mount and PID namespaces: no mount or process of the installers outlives them.
        private = ["unshare", "--mount", "--pid", "--fork", "--kill-child"]
        bootstrap = ["debootstrap", "--variant=minbase", SUITE, str(partial), mirror or host_mirror()]
        output_of([*private, "--mount-proc", *bootstrap], timeout=DOWNLOAD_SECONDS)
        start_no_services = partial / "usr/sbin/policy-rc.d"
        start_no_services.write_text("#!/bin/sh\nexit 101\n")
        start_no_services.chmod(0o755)
        inside = [*private, f"--mount-proc={partial}/proc", "chroot", str(partial)]
        apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "--yes", "--no-install-recommends"]
        output_of([*inside, *apt, "condor", "procps"], timeout=DOWNLOAD_SECONDS)
        try:
            partial.rename(self.root)
        except OSError as error:
            raise LabError(f"{self.root} is in the way and holds no HTCondor: remove it") from error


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
