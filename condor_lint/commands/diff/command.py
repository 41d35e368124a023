"""`diff`: what do the changes since a git revision do to the pool?"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from condor_lint.checks.engine.run import check_pool
from condor_lint.checks.rule_book import BUILT_IN, rule_book
from condor_lint.commands.arguments import Text, Texts, selection, texts
from condor_lint.commands.diff.changes import NO_POOL, Changes, compare
from condor_lint.commands.diff.unread_changes import unread_changes
from condor_lint.commands.pools import request_for
from condor_lint.findings import UsageError
from condor_lint.pool import Pool
from condor_lint.sources.request import Request, read_pool
from condor_lint.sources.revision import Revision, open_revision, require_files
from condor_lint.sources.tree.disk import DiskTree


@dataclass(frozen=True)
class DiffResult:
    pool: Pool  # as it is now
    revision: Revision
    changes: Changes


def diff(
    git_rev: str, *paths: Text, select: Texts = None, ignore: Texts = None, rules: Texts = None, **source_options: Any
) -> DiffResult:
    """It reads the pool twice, now and at the revision, so it takes the arguments of `read_pool` and not a pool."""
    return diff_site(request_for(*paths, **source_options), git_rev, select=select, ignore=ignore, rules=rules)


def diff_site(request: Request, git_rev: str, *, select: Texts, ignore: Texts, rules: Texts) -> DiffResult:
    require_files(request)
    pool = read_pool(request)
    book = rule_book(pool.policy, texts(rules))
    wanted = selection(select, ignore, book)
    with open_revision(request, git_rev) as revision:
        try:
            earlier_book = rule_book(revision.pool.policy, texts(rules)) if revision.pool else BUILT_IN
        except UsageError as error:
            raise UsageError(f"at {git_rev}: {error}") from None
        changes = compare(
            revision.pool or NO_POOL,
            pool,
            lambda each: check_pool(each, wanted, book if each is pool else earlier_book),
        )
        disk = DiskTree([pool.policy.root])
        unread = tuple(unread_changes(revision.pool or NO_POOL, revision.tree, pool, disk))
    return DiffResult(pool, revision, replace(changes, unread=unread))
