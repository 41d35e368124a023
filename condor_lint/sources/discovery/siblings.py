"""Whether the files of one folder are one host, several alternatives, or pieces whose host cannot be told."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from condor_lint.pool import Role
from condor_lint.sources.classify import naming


@dataclass(frozen=True)
class Sibling:
    path: str
    stated: frozenset[Role]
    resets_daemons: bool

    @property
    def name(self) -> str:
        return os.path.basename(self.path)

    @property
    def number(self) -> str:
        return naming.number_of(self.path)

    @property
    def named(self) -> frozenset[Role]:
        return _as_set(naming.named_role(self.name))

    @property
    def named_as_host(self) -> frozenset[Role]:
        return _as_set(naming.named_role(self.name, daemons=False))

    @property
    def roles(self) -> frozenset[Role]:
        return self.stated or self.named


@dataclass(frozen=True)
class Alternative:
    own: Sibling
    files: tuple[str, ...]  # its own and the shared ones, in reading order


def _as_set(role: Role | None) -> frozenset[Role]:
    return frozenset({role} if role else ())


def are_alternatives(siblings: Sequence[Sibling], folder_is_host: bool) -> bool:
    """Whether no host would load them all. A folder that is named as one host's needs stronger evidence."""
    siblings = [each for each in siblings if not naming.is_backup(each.name)]
    claims = [each for each in siblings if each.stated or each.named_as_host]
    if any(count > 1 for count in Counter(_series(each) for each in claims if not each.number).values()):
        return True
    roles_by_number: dict[str, set[frozenset[Role]]] = {}
    for each in claims:
        if not folder_is_host or each.named or each.resets_daemons:
            roles_by_number.setdefault(each.number, set()).add(each.roles)
    if any(len(roles) > 1 for roles in roles_by_number.values()):
        return True
    if len({each.stated for each in claims if each.resets_daemons and each.named}) > 1:
        return True
    if folder_is_host:
        return False
    stating = [each for each in claims if each.stated]
    return (
        len({each.named for each in claims if each.named}) > 1
        or len({each.roles for each in siblings if each.roles and not each.number}) > 1
        or sum(each.resets_daemons for each in stating) > 1
        or any(count > 1 for count in Counter(each.number for each in stating).values())
    )


def _series(sibling: Sibling) -> str:
    """`wn001.conf` and `wn002.conf` are of one series."""
    return re.sub(r"[0-9]+", "0", sibling.name)


def split(siblings: Sequence[Sibling], *, share: bool) -> tuple[list[Alternative], list[Sibling]]:
    """The alternatives, each with the siblings that go with it, and the files that go with none."""
    if sum(each.resets_daemons and not each.roles for each in siblings) > 1:
        return [], list(siblings)  # even the shared part has variants
    current = [each for each in siblings if not naming.is_backup(each.name)]
    owners = _owners(current)
    owned = {each.path for each in owners}
    rest = [each for each in siblings if each.path not in owned]
    series = Counter(map(_series, siblings))
    shared = [each for each in rest if share and not each.stated and (each.number or series[_series(each)] == 1)]
    if siblings and naming.holds_machines(os.path.basename(os.path.dirname(siblings[0].path))):
        shared = [each for each in shared if each.number or naming.is_shared(each.name)]
    alternatives = []
    for owner in owners:
        company = [each for each in shared if each.named <= owner.roles]
        members = [*company, owner]
        if all(each.number for each in members):
            members.sort(key=lambda each: os.fsencode(each.name))
        else:
            members.sort(key=lambda each: each is owner if not owner.number else each.number > owner.number)
        alternatives.append(Alternative(owner, tuple(each.path for each in members)))
    used = {path for alternative in alternatives for path in alternative.files}
    return alternatives, [each for each in rest if each.path not in used]


def _owners(siblings: Sequence[Sibling]) -> list[Sibling]:
    """The files that each make a host. One that is only named for a role that another has is a part of that."""
    taken = {role for each in siblings if len(each.stated) == 1 or each.resets_daemons for role in each.stated}
    alone = {role for each in siblings if len(each.stated) == 1 for role in each.stated}
    owners = []
    for each in siblings:
        if each.stated:
            owners.append(each)
        elif (each.named_as_host and not each.named <= alone) or (not each.number and not each.named <= taken):
            owners.append(each)
            if each.number:
                alone |= each.named
    return owners
