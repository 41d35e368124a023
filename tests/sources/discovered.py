"""Short views of a pool, for comparing in tests."""

import os

from condor_lint.sources.request import Request, read_pool

SUBMIT, CENTRAL, EXECUTE = "use ROLE : Submit", "use ROLE : CentralManager", "use ROLE : Execute"
ROOT = "LOCAL_CONFIG_DIR = /etc/condor/config.d"


def pool_of(*paths, **options):
    return read_pool(Request(paths, **options))


def roles(pool):
    return {host.name: " ".join(sorted(role.value for role in host.roles)) for host in pool.seen}


def files(host):
    return [os.path.relpath(path) for path in host.master.configuration.files]


def layout(pool):
    return {host.name: files(host) for host in pool.seen}


def groups(pool):
    return [[host.name for host in group.seen] for group in pool.groups()]
