"""`upgrade`: what breaks, or changes silently, in a later version of HTCondor?"""

from __future__ import annotations

from dataclasses import replace

from condor_lint.checks.rule_book import rule_book
from condor_lint.commands.arguments import Texts, one_of, selection, texts
from condor_lint.commands.upgrade.audit import Audit, audit
from condor_lint.commands.upgrade.rollout import rollout
from condor_lint.commands.upgrade.span import parse_target, span_of
from condor_lint.pool import Pool, Role


def upgrade(
    pool: Pool, to: str, *, only: str | None = None, select: Texts = None, ignore: Texts = None, rules: Texts = None
) -> Audit:
    """`only` is the one role whose hosts are upgraded. The pool's present version must have been stated."""
    role = None if only is None else Role(one_of("--only", "role", only, [each.value for each in Role]))
    book = rule_book(pool.policy, texts(rules))
    found = audit(span_of(pool, parse_target(to), role), selection(select, ignore, book), book)
    return replace(found, steps=rollout(found))
