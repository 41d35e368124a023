"""Hosts and pools. They are immutable, every value knows its origin, and "unknown" is a value."""

from condor_lint.pool.hosts import Daemon, Extent, Host, Process, Setting, Source, Unknown, stock_host
from condor_lint.pool.observations import Ad, Difference, Drift
from condor_lint.pool.policy import Goals, IgnoredPaths, RuleFiles, RulePolicy
from condor_lint.pool.pools import Pool
from condor_lint.pool.roles import ROLE_OF_DAEMON, Role
from condor_lint.pool.workload import JobKind, Workload

__all__ = [
    "ROLE_OF_DAEMON",
    "Ad",
    "Daemon",
    "Difference",
    "Drift",
    "Extent",
    "Goals",
    "Host",
    "IgnoredPaths",
    "JobKind",
    "Pool",
    "Process",
    "Role",
    "RuleFiles",
    "RulePolicy",
    "Setting",
    "Source",
    "Unknown",
    "Workload",
    "stock_host",
]
