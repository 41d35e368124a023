"""What the shell offers for an argument. Nothing is loaded until Tab is pressed."""

from collections.abc import Iterable


def complete_rules(incomplete: str) -> list[str]:
    from condor_lint.checks.rule_book import rule_ids

    return _continued(incomplete, ",", rule_ids())


def complete_scenarios(incomplete: str) -> list[str]:
    from condor_lint.model.bounds import Scenario

    return _continued(incomplete, ",", (scenario.value for scenario in Scenario))


def complete_knobs(incomplete: str) -> list[str]:
    from condor_lint.catalog import DEFAULT_VERSION, catalog_for

    names = catalog_for(DEFAULT_VERSION).names
    return _continued(incomplete, ":", map(str.lower, names) if incomplete.rpartition(":")[2].islower() else names)


def _continued(incomplete: str, separator: str, names: Iterable[str]) -> list[str]:
    """Completes what follows the last separator."""
    last = incomplete.rpartition(separator)[2]
    return sorted(incomplete + name[len(last) :] for name in names if name.startswith(last))
