"""Runs the examples of site rules, each as a small repository that goes through discovery and the engine."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from condor_lint.checks.engine.run import check_pool
from condor_lint.checks.rule_book import RuleBook
from condor_lint.checks.rule_type import Example, Rule
from condor_lint.findings import UsageError
from condor_lint.pool import Pool
from condor_lint.pool.readers import gaps_of
from condor_lint.sources.request import Request, read_pool


@dataclass(frozen=True)
class Trial:
    name: str  # such as "bad example 2"
    failure: str | None


def trials(rule: Rule, book: RuleBook) -> Iterator[Trial]:
    for kind, examples in (("bad", rule.bad), ("good", rule.good)):
        for number, example in enumerate(examples, 1):
            yield Trial(f"{kind} example {number}", _failure(rule, book, example, must_fire=kind == "bad"))


def _failure(rule: Rule, book: RuleBook, example: Example, *, must_fire: bool) -> str | None:
    with TemporaryDirectory(prefix="condor-lint-") as temporary:
        folder = Path(temporary).resolve()
        try:
            pool = _pool(example, folder)
        except OSError as error:
            return f"its files cannot be written: {error.strerror}"
        except UsageError as error:
            return f"it cannot be read: {error}"
        outcome = check_pool(pool, lambda rule_id: rule_id == rule.id, book)
        gaps = gaps_of(pool)
    if outcome.findings:
        return None if must_fire else f"the rule fires: {outcome.findings[0].message}"
    doubt = next((each for each in outcome.not_checked if each not in gaps), None)
    if doubt:
        return f"could not check {doubt.what.removesuffix(f', needed by {rule.id}')}: {doubt.why}"
    if must_fire and not any(map(rule.applies_to, pool.versions)):
        return f"the rule does not apply to HTCondor {pool.versions[0]}; give the example a `version`"
    return "the rule does not fire" if must_fire else None


def _pool(example: Example, folder: Path) -> Pool:
    # This ends the tree here, should the temporary folder lie inside a git work tree.
    (folder / ".git").mkdir()
    for name, content in example.files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return read_pool(Request(paths=(str(folder),), versions=(example.version,) if example.version else ()))
