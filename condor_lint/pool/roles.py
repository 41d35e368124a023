"""The three roles, and which of them a configuration states."""

from __future__ import annotations

import os
from enum import Enum

from condor_lint.language.configuration import Configuration
from condor_lint.language.lists import list_items


class Role(Enum):
    SUBMIT = "submit"
    CENTRAL = "central"
    EXECUTE = "execute"


ROLE_OF_DAEMON = {
    "SCHEDD": Role.SUBMIT,
    "SHADOW": Role.SUBMIT,
    "SUBMIT": Role.SUBMIT,
    "DAGMAN": Role.SUBMIT,
    "GRIDMANAGER": Role.SUBMIT,
    "COLLECTOR": Role.CENTRAL,
    "NEGOTIATOR": Role.CENTRAL,
    "STARTD": Role.EXECUTE,
    "STARTER": Role.EXECUTE,
}
ROLE_DAEMONS = ("SCHEDD", "STARTD", "COLLECTOR", "NEGOTIATOR")  # those that give a host its roles
_ROLES_OF_TEMPLATE = {
    "SUBMIT": {Role.SUBMIT},
    "CENTRALMANAGER": {Role.CENTRAL},
    "EXECUTE": {Role.EXECUTE},
    "PERSONAL": set(Role),
    "MINICONDOR": set(Role),
}


def roles_of_daemons(daemon_list: str) -> set[Role]:
    return {ROLE_OF_DAEMON[daemon] for daemon in list_items(daemon_list.upper()) if daemon in ROLE_DAEMONS}


def roles_of_templates(names: str) -> set[Role]:
    """The roles that `use ROLE : names` asks for."""
    bare = (name.removeprefix("GET_HTCONDOR_").replace("_", "") for name in list_items(names.upper()))
    return {role for name in bare for role in _ROLES_OF_TEMPLATE.get(name, ())}


def running_roles(configuration: Configuration) -> frozenset[Role]:
    """The roles of the daemons that the site's DAEMON_LIST starts, under their own names or others."""
    daemon_list = configuration.lookup("DAEMON_LIST")
    if daemon_list.assignment is None:
        return frozenset()
    text = daemon_list.text or daemon_list.sketch
    roles = roles_of_daemons(text)
    for daemon in list_items(text.upper()):
        if daemon not in ROLE_DAEMONS and daemon not in ("MASTER", "SHARED_PORT") and daemon.isidentifier():
            program = configuration.lookup(daemon)
            roles |= roles_of_daemons(os.path.basename(program.text or program.sketch).removeprefix("condor_"))
    return frozenset(roles)
