"""The roles that a configuration states."""

from __future__ import annotations

import os
import re

from condor_lint.language.configuration import Configuration
from condor_lint.pool import Role

_ROLE_OF_DAEMON = {
    "SCHEDD": Role.SUBMIT,
    "COLLECTOR": Role.CENTRAL,
    "NEGOTIATOR": Role.CENTRAL,
    "STARTD": Role.EXECUTE,
}
_ROLES_OF_TEMPLATE = {
    "SUBMIT": {Role.SUBMIT},
    "CENTRALMANAGER": {Role.CENTRAL},
    "EXECUTE": {Role.EXECUTE},
    "PERSONAL": set(Role),
    "MINICONDOR": set(Role),
}


def _items(text: str) -> list[str]:
    return re.findall(r"[^,\s]+", text.upper())


def roles_of_daemons(daemon_list: str) -> set[Role]:
    return {_ROLE_OF_DAEMON[daemon] for daemon in _items(daemon_list) if daemon in _ROLE_OF_DAEMON}


def roles_of_templates(names: str) -> set[Role]:
    """The roles that `use ROLE : names` asks for."""
    bare = (name.removeprefix("GET_HTCONDOR_").replace("_", "") for name in _items(names))
    return {role for name in bare for role in _ROLES_OF_TEMPLATE.get(name, ())}


def running_roles(configuration: Configuration) -> frozenset[Role]:
    """The roles of the daemons that the site's DAEMON_LIST starts, under their own names or others."""
    daemon_list = configuration.lookup("DAEMON_LIST")
    if daemon_list.assignment is None:
        return frozenset()
    text = daemon_list.text or daemon_list.sketch
    roles = roles_of_daemons(text)
    for daemon in _items(text):
        if daemon not in _ROLE_OF_DAEMON and daemon not in ("MASTER", "SHARED_PORT") and daemon.isidentifier():
            program = configuration.lookup(daemon)
            roles |= roles_of_daemons(os.path.basename(program.text or program.sketch).removeprefix("condor_"))
    return frozenset(roles)
