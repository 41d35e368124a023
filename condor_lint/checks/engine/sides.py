"""Reads each undecided branch of a template as if it were taken, so that its values can be judged.

Only the rules that judge a line by itself see such a reading. Whether the branch is taken on this host, and together
with which others, is not known, so nothing in it is compared with another branch, another line or another host.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from condor_lint.checks.context import Run
from condor_lint.checks.problems import Problem, origin_of
from condor_lint.language.document import Arm, ExtractedFile
from condor_lint.language.records import Origin
from condor_lint.pool import Host

RULE_IDS = frozenset(
    """bad-security-requirement bad-undefined-test boolean-word doubled-operator failing-function
    ignored-expression-text invalid-expression invalid-value literal-macro misgrouped-operator numeric-policy
    out-of-range quoted-policy single-quoted-string stray-punctuation trailing-comment unit-suffix
    unknown-authentication-method unknown-function unknown-template unknown-transform-keyword
    wrong-argument-count""".split()  # noqa: SIM905
)
_MOST_SIDES = 200  # of one file


def sides_of(run: Run) -> Iterator[tuple[Host, list[Host]]]:
    """For each branch, a host that takes it, and the hosts that may."""
    seen: set[tuple[str, tuple[Arm, ...], bytes]] = set()
    for path, hosts in run.file_readers.items():
        texts: dict[tuple[Arm, ...], list[bytes]] = {}
        for piece in path.document.slices if isinstance(path, ExtractedFile) else ():
            if piece.arms:
                texts.setdefault(piece.arms, []).append(piece.text)
        for arms, pieces in islice(texts.items(), _MOST_SIDES):
            if (key := (str(path), arms, b"".join(pieces))) not in seen:
                seen.add(key)
                yield replace(hosts[0], recipe=replace(hosts[0].recipe, taken=frozenset(arms))), hosts


def stands_in_side(origin: Origin, host: Host) -> bool:
    return bool(origin.excerpt and origin.excerpt.arms and host.recipe.taken.issuperset(origin.excerpt.arms))


def is_about_side(result: object, host: Host) -> bool:
    """A macro that seems to be missing may be set in the other branches that go with this one."""
    if not isinstance(result, Problem) or result.missing:
        return False
    return any(stands_in_side(origin_of(place), host) for place in result.places)
