"""Where GitHub and GitLab show a finding. They know only the repository's files, by their paths from its top."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from condor_lint.checks.lines import file_readers
from condor_lint.findings import Finding, HostPath, Location
from condor_lint.pool import Pool

_LAST_RESORT = "condor-lint.toml"


class Anchor(NamedTuple):
    path: str
    line: int
    stand_in: bool = False  # the finding is about no line of this file
    span: tuple[int, int, int] | None = None  # column, end line and end column


class Checkout:
    """The git checkout that holds the working directory, or else that directory."""

    def __init__(self, pool: Pool) -> None:
        here = Path.cwd()
        self.top = next((folder for folder in (here, *here.parents) if os.path.exists(folder / ".git")), here)
        self._first_files: dict[str, Anchor] = {}
        for file, hosts in file_readers(pool).items():
            if anchor := self.place(file, 1):
                for host in hosts:
                    self._first_files.setdefault(host.name, anchor._replace(stand_in=True))

    def place(self, file: str | None, line: int | None) -> Anchor | None:
        """None for what is not in the repository: a default, a what-if, a file of another host or another folder."""
        if file is None or isinstance(file, HostPath):
            return None
        for path in (Path(os.path.abspath(file)), Path(os.path.realpath(file))):
            if path.is_relative_to(self.top):
                return Anchor(str(path.relative_to(self.top)), line or 1)
        return None

    def located(self, location: Location) -> Anchor | None:
        anchor = self.place(location.file, location.line)
        if anchor and location.column and location.end_line and location.end_column:
            return anchor._replace(span=(location.column, location.end_line, location.end_column))
        return anchor

    def anchor(self, finding: Finding) -> Anchor:
        """The first of its lines that is in the repository, or else a stand-in."""
        return next(filter(None, map(self.located, finding.locations)), None) or self.stand_in(finding.hosts)

    def stand_in(self, hosts: tuple[str, ...] = ()) -> Anchor:
        """The top of the first file that one of these hosts reads, or that any host does."""
        own = (self._first_files[host] for host in hosts if host in self._first_files)
        return next(own, None) or next(iter(self._first_files.values()), Anchor(_LAST_RESORT, 1, stand_in=True))
