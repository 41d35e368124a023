"""The age below which a policy such as `time() - JobStart > 86400` cannot be true of a job."""

from __future__ import annotations

import re

from condor_lint.language import classad
from condor_lint.model.bounds import NEVER
from condor_lint.model.job.expressions import JobExpression

# Clocks that never read more than the running job's age. EnteredCurrentState is none: it counts the claim's.
_SINCE_START = r"(?:time|currenttime)-(?:my\.|target\.)?(?:jobstart|jobcurrentstartdate|enteredcurrentactivity)"
_JOB_CLOCK = re.compile(
    rf"{_SINCE_START}|(?:my\.)?totaljobruntime|ifthenelsejobstart(?:=!=|isnt)undefined,{_SINCE_START},0"
)


def earliest_age(policy: JobExpression) -> float:
    """0 where nothing more can be told."""
    try:
        return _earliest(policy, classad.parse(policy.text, policy.version))
    except RecursionError:
        return 0


def _earliest(policy: JobExpression, node: classad.Node) -> float:
    def part(of: classad.Node) -> JobExpression:
        return JobExpression(policy.text[of.start : of.end], policy.version, policy.known)

    if isinstance(node, classad.Parenthesised):
        return _earliest(policy, node.inner)
    if isinstance(node, classad.Binary) and node.operator in ("&&", "||"):
        pick = max if node.operator == "&&" else min
        return pick(_earliest(policy, node.left), _earliest(policy, node.right))
    if isinstance(node, classad.Binary) and node.operator in (">", ">=", "<", "<="):
        clock, limit = (node.left, node.right) if ">" in node.operator else (node.right, node.left)
        if _JOB_CLOCK.fullmatch(re.sub(r"[\s()]", "", part(clock).text.lower())):
            return max(0, min(span.low if span else 0 for span in part(limit).numbers()))
    return NEVER if part(node).holds() is False else 0
