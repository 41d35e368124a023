"""`explain` and `test-rules`: the commands that are about rules, and read no pool."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from condor_lint.checks.rule_book import BUILT_IN, rule_book
from condor_lint.commands.arguments import Texts, texts
from condor_lint.findings import UsageError
from condor_lint.sources.settings.reading import settings_at

if TYPE_CHECKING:
    from condor_lint.checks.engine.site_examples import Trial
    from condor_lint.checks.rule_type import Rule


class ExplainResult(NamedTuple):
    rules: list[Rule]
    in_full: bool  # one rule was asked for, not the list


class RuleTest(NamedTuple):
    rule: Rule
    trials: list[Trial]
    missing: list[str]  # the kinds of example, "bad" or "good", of which it has none


def explain_rules(rule_id: str | None, repository: str, rules: Texts) -> ExplainResult:
    book = BUILT_IN if rule_id in BUILT_IN.ids else rule_book(settings_at(repository).policy, texts(rules))
    return ExplainResult([book.rule(name) for name in ([rule_id] if rule_id else book.ids)], bool(rule_id))


def try_site_rules(repository: str, rules: Texts) -> list[RuleTest]:
    from condor_lint.checks.engine.site_examples import trials

    book = rule_book(settings_at(repository).policy, texts(rules))
    if not book.site_rules:
        raise UsageError("no site rules were found; list them under `rules` in condor-lint.toml, or give --rules PATH")
    return [
        RuleTest(rule, list(trials(rule, book)), [kind for kind in ("bad", "good") if not getattr(rule, kind)])
        for rule in book.site_rules
    ]
