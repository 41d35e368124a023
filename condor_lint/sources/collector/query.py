"""What `--collector` and its companions ask for."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from condor_lint.findings import UsageError

DAEMON_SECONDS = 30
TOTAL_SECONDS = 300

_COLLECTOR = re.compile(
    r"(?P<host>\w[\w.-]{0,252}|\[[0-9A-Fa-f:.]+\])(?::(?P<port>[0-9]{1,5}))?(?:\?sock=[\w.-]+)?", re.A
)

Progress = Callable[[int, int], None]  # machines done, and machines in all


@dataclass(frozen=True, eq=False)
class Query:
    collector: str
    all_hosts: bool = False
    daemon_seconds: float = DAEMON_SECONDS
    total_seconds: float = TOTAL_SECONDS
    progress: Progress = lambda done, total: None
    job_lists: tuple[str, ...] = ()  # "queue" and "history": what to read from each schedd as the workload

    def __post_init__(self) -> None:
        found = _COLLECTOR.fullmatch(self.collector)
        if not found or not 0 < int(found["port"] or 1) < 65536:
            raise UsageError(
                f"--collector: {self.collector!r} is not HOST[:PORT]; "
                "write cm.example.org, cm.example.org:9618 or [2001:db8::1]:9618"
            )

    @property
    def host(self) -> str:
        found = _COLLECTOR.fullmatch(self.collector)
        assert found
        return found["host"].strip("[]")
