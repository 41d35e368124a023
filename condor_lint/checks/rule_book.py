"""The rule files: one TOML file per rule feeds `explain`, the reference page, the reports and the tests."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from condor_lint.checks.registry import Check
from condor_lint.checks.rule_type import Rule, rule_from_table
from condor_lint.decoding import parse_toml
from condor_lint.findings import UsageError
from condor_lint.pool import RulePolicy
from condor_lint.spelling import best_guess


@dataclass(frozen=True)
class RuleBook:
    """The rules of one run: the built-in ones, and the site's own with their checks."""

    site_rules: tuple[Rule, ...] = ()
    site_checks: tuple[Check, ...] = ()

    @property
    def ids(self) -> tuple[str, ...]:
        return (*rule_ids(), *(each.id for each in self.site_rules))

    def rule(self, rule_id: str) -> Rule:
        """Raises UsageError, with a suggestion."""
        for each in self.site_rules:
            if each.id == rule_id:
                return each
        if rule_id not in rule_ids():
            require_known(rule_id, self.ids)
        return rule(rule_id)


BUILT_IN = RuleBook()


def rule_book(policy: RulePolicy, paths: Sequence[str] = ()) -> RuleBook:
    """With the rules that condor-lint.toml names, and those under the paths. Raises UsageError."""
    files = policy.rule_files
    if not files and not paths:
        return BUILT_IN
    from condor_lint.checks.site.loading import load_rules
    from condor_lint.sources.settings.rule_files import named_rule_files

    rules = load_rules((*files, *(file for path in paths for file in named_rule_files(path))), rule_ids())
    return RuleBook(tuple(each.rule for each in rules), tuple(each.check for each in rules))


@cache
def _folder() -> str:
    """An installed package holds the files; a checkout keeps them in `rules/` beside the package."""
    package = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    installed = os.path.join(package, "rule_files")
    return installed if os.path.isdir(installed) else os.path.join(os.path.dirname(package), "rules")


@cache
def rule_ids() -> tuple[str, ...]:
    return tuple(sorted(name.removesuffix(".toml") for name in os.listdir(_folder()) if name.endswith(".toml")))


@cache
def rule(rule_id: str) -> Rule:
    """Read on demand: a quiet run needs none."""
    require_known(rule_id, rule_ids())
    with open(os.path.join(_folder(), f"{rule_id}.toml"), "rb") as file:
        return rule_from_table(rule_id, parse_toml(file.read().decode()))


def require_known(rule_id: str, known: tuple[str, ...]) -> None:
    if rule_id not in known:
        near = best_guess(rule_id, known)
        hint = f"did you mean {near}?" if near else "`condor-lint explain` lists them"
        raise UsageError(f"there is no rule {rule_id!r}; {hint}")
