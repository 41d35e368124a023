"""Which attributes an ad may have: HTCondor's own, and those that the configuration adds."""

from __future__ import annotations

from functools import cache

from condor_lint.catalog import store
from condor_lint.checks.shared.expression import Expression
from condor_lint.checks.shared.policies import IN_SLOT_AD
from condor_lint.language import classad
from condor_lint.language.records import UNKNOWN_PART
from condor_lint.model.job.transforms import Verb, schedd_transforms
from condor_lint.pool import Host
from condor_lint.pool.readers import listed

ONLY_ON_REQUEST = frozenset(
    """accountinggroup acctgroup acctgroupuser concurrencylimits containerimage dagmanjobid dockerimage gridresource
    interactivejob jobbatchname requestgpus wantcontainer wantdocker x509userproxysubject x509userproxyvoname""".split()  # noqa: SIM905
)
"""Standard attributes that a job has only if its submit file asks; a test compares them with condor_submit."""

_LISTS = ("{}_ATTRS", "{}_EXPRS", "SYSTEM_{}_ATTRS")


@cache
def standard_attributes() -> frozenset[str]:
    return frozenset(row[0] for row in store.rows("attributes"))


def is_standard(name: str) -> bool:
    """Whether some release of HTCondor puts the attribute in some ad."""
    return name.lower() in standard_attributes() or name.upper() in IN_SLOT_AD


def may_be_added(expression: Expression, name: str) -> bool:
    """Whether the host's configuration gives the attribute to an ad that the expression could see."""
    host, daemon, upper = expression.daemon.host, expression.daemon, name.upper()
    lists = [form.format(owner) for owner in dict.fromkeys(("STARTD", "SUBMIT", daemon.subsystem)) for form in _LISTS]
    lists += ["STARTD_JOB_ATTRS", "STARTD_JOB_EXPRS", "SLOT1_STARTD_ATTRS"]
    lists += [f"SLOT_TYPE_{number}_STARTD_ATTRS" for number in range(1, 11)]
    members = {member.lstrip("+").removeprefix("MY.") for each in lists for member in listed(host, each)}
    if expression.listing:
        members.update(listed(host, expression.listing.name))
    return (
        upper in members
        or UNKNOWN_PART.upper() in members
        or any(daemon.value(f"MACHINE_RESOURCE_{kind}{upper}").sketch for kind in ("", "INVENTORY_"))
        or _set_by_transform(host, name)
    )


def _set_by_transform(host: Host, name: str) -> bool:
    return any(
        step.argument.lower() == name.lower() if step.verb in (Verb.COPY, Verb.RENAME) else step.names(name)
        for transform in schedd_transforms(host)
        for step in transform.steps
    )


def guarded(expression: Expression) -> frozenset[str]:
    """In lower case, the attributes for whose absence the expression provides, or which it defines itself."""
    names: set[str] = set()
    for node in expression.nodes:
        tested: tuple[classad.Node, ...] = ()
        if isinstance(node, classad.Record):
            names.update(name.lower() for name, _ in node.fields)
        elif isinstance(node, classad.Elvis):
            tested = (node.left,)
        elif isinstance(node, classad.Call) and node.name.lower().startswith("is"):
            tested = node.arguments
        elif isinstance(node, classad.Binary) and any(map(means_undefined, node.children)):
            tested = node.children
        names.update(each.name.lower() for side in tested for each in classad.attributes(side))
    return frozenset(names)


def means_undefined(node: classad.Node) -> bool:
    """`null` is no keyword, but as an attribute that no ad has it serves for one."""
    if isinstance(node, classad.Attribute):
        return node.name.lower() in ("null", "defined")
    return isinstance(node, classad.Literal) and node.value is classad.UNDEFINED
