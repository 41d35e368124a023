from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from condor_lint.catalog import Version
from condor_lint.language.records import Assignment, Origin
from condor_lint.model.capacity import ceilings as kinds
from condor_lint.model.capacity import descriptors
from condor_lint.model.capacity.arithmetic import PortRange, jobs_by_ports
from condor_lint.model.capacity.ceilings import ceiling, ceilings, job_limit
from condor_lint.model.capacity.knobs import CAPACITY_KNOBS
from condor_lint.model.capacity.readings import collector_connections, descriptor_limit
from condor_lint.pool import Role, stock_host


def host(text="", version=(25, 0, 13), role=Role.SUBMIT, sysctl=None, **unit):
    service = tuple(Assignment(name.upper(), name, value, value, Origin()) for name, value in unit.items())
    made = stock_host(role, Version(*version)).with_lines(text, "test")
    return replace(made, service=service, sysctl=tuple((sysctl or {}).items()))


@pytest.mark.parametrize(
    ("text", "unit", "subsystem", "limit"),
    [
        ("", {}, "SCHEDD", 20000),
        ("", {}, "STARTD", 32768),
        ("", {"LimitNOFILE": "100000"}, "COLLECTOR", 10240),
        ("", {"LimitNOFILE": "1024:4096"}, "STARTD", 1024),
        ("MAX_FILE_DESCRIPTORS = 65536", {}, "SCHEDD", 20000),
        ("MAX_FILE_DESCRIPTORS = 65536", {}, "STARTD", 65536),
        ("MAX_FILE_DESCRIPTORS = 65536\nSCHEDD_MAX_FILE_DESCRIPTORS = 0", {}, "SCHEDD", 65536),
        ("MAX_FILE_DESCRIPTORS = 3000", {}, "SCHEDD", 20000),
        ("MAX_FILE_DESCRIPTORS = 3000", {"User": "condor"}, "SCHEDD", 3000),
        ("MASTER_MAX_FILE_DESCRIPTORS = 3000", {}, "STARTD", 3000),
        ("SCHEDD_MAX_FILE_DESCRIPTORS = 50000", {}, "SCHEDD", 50000),
        ("SCHEDD_MAX_FILE_DESCRIPTORS = 50000", {"User": "condor"}, "SCHEDD", 32768),
        ("SCHEDD_MAX_FILE_DESCRIPTORS = 50000", {"User": "condor", "LimitNOFILE": "infinity"}, "SCHEDD", 50000),
    ],
)
def test_real_descriptor_limit(text, unit, subsystem, limit):
    assert descriptor_limit(host(text, **unit), subsystem).limit == limit


def test_schedd_default_follows_the_version():
    assert ceiling(host(version=(10, 0, 9)), kinds.SCHEDD_DESCRIPTORS).number == 3277
    assert "SCHEDD_MAX_FILE_DESCRIPTORS" in ceiling(host(version=(8, 0, 4)), kinds.SCHEDD_DESCRIPTORS).unknown.why


@pytest.mark.parametrize(("pending", "sockets"), [(0, 16000), (100, 100), (-1, 20000), (90000, 20000)])
def test_pending_connects_replaces_the_safety_limit(pending, sockets):
    assert ceiling(host(f"NETWORK_MAX_PENDING_CONNECTS = {pending}"), kinds.SCHEDD_DESCRIPTORS).number == sockets


@given(st.integers(1, 10**6))
def test_advised_limit_admits_the_sockets(sockets):
    assert descriptors.usable(descriptors.needed_for(sockets)) >= sockets


def test_default_job_limit_is_a_range_until_the_memory_is_stated():
    default = job_limit(host())
    assert (default.number, default.at_most) == (None, 10000)
    assert job_limit(host("DETECTED_MEMORY = 4096")).number == 4096


def test_tuning_overwrites_a_stated_port_range_only_as_root():
    stated = {"net.ipv4.ip_local_port_range": "40000\t40999"}
    assert ceiling(host(sysctl=stated), kinds.PORTS).number == 64512
    assert ceiling(host(sysctl=stated, User="condor"), kinds.PORTS).number == 1000


@pytest.mark.parametrize(
    ("text", "number", "hard"),
    [
        ("", 100, False),
        ("ALWAYS_REUSEADDR = false", 100, True),
        ("USE_SHARED_PORT = false", 100, True),
        ("USE_SHARED_PORT = false\nALWAYS_REUSEADDR = false", 50, True),
        ("OUT_LOWPORT = 20000\nOUT_HIGHPORT = 29999", 10000, False),
        ("OUT_LOWPORT = 20000", 64512, True),
    ],
)
def test_port_ceiling(text, number, hard):
    found = ceiling(host(f"LOWPORT = 9600\nHIGHPORT = 9699\n{text}"), kinds.PORTS)
    assert (found.number, found.hard) == (number, hard)


def test_overlapping_ranges_share_their_ports():
    assert jobs_by_ports(PortRange(1, 100), PortRange(101, 200)) == 100
    assert jobs_by_ports(PortRange(1, 100), PortRange(51, 150)) == 75


def test_unreadable_values_make_only_their_ceiling_unknown():
    broken = host("MAX_JOBS_RUNNING = 100", sysctl={"kernel.pid_max": "many"}, TasksMax="15%")
    assert {each.unknown.what for each in ceilings(broken) if each.unknown} == {"kernel.pid_max", "TasksMax"}


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("", 2),
        ("UPDATE_COLLECTOR_WITH_TCP = false", 0),
        ("CCB_ADDRESS = $(COLLECTOR_HOST)", 3),
        ("CCB_ADDRESS = cm.example.org:9618\nUSE_SHARED_PORT = false", 4),
        ("CCB_ADDRESS = broker.example.org", 2),
    ],
)
def test_sockets_of_an_execute_host_at_its_collector(text, total):
    assert collector_connections(host(f"CONDOR_HOST = cm.example.org\n{text}", role=Role.EXECUTE)).total == total


def test_every_capacity_knob_is_one_that_its_reader_reads():
    catalog = host().catalog
    for knob in CAPACITY_KNOBS:
        readers = catalog.knob(knob.names[0]).readers
        assert not readers or knob.reader in readers
