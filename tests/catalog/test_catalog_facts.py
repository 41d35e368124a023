import pytest

from condor_lint.catalog import RELEASES, Kind, KnobHistory, Version, catalog_for, parse_version


def at(version):
    return catalog_for(parse_version(version))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("ALIVE_INTERVAL", Kind.INTEGER),
        ("CLASSAD_LIFETIME", Kind.INTEGER),
        ("NUM_SLOTS_TYPE_3", Kind.INTEGER),
        ("MAX_HISTORY_LOG", Kind.LONG),
        ("PRIORITY_HALFLIFE", Kind.DOUBLE),
        ("NEGOTIATOR_CONSIDER_PREEMPTION", Kind.BOOLEAN),
        ("CLAIM_WORKLIFE", Kind.EXPRESSION),
        ("JOB_DEFAULT_LEASE_DURATION", Kind.EXPRESSION),
        ("MaxJobRetirementTime", Kind.EXPRESSION),
        ("SYSTEM_PERIODIC_HOLD_REASON", Kind.EXPRESSION),
        ("SLOT_TYPE_1_START", Kind.EXPRESSION),
        ("MAX_TRANSFER_INPUT_MB", Kind.EXPRESSION),
        ("MAX_SCHEDD_LOG", Kind.STRING),
        ("ENABLE_IPV6", Kind.STRING),
        ("JOB_DEFAULT_REQUESTMEMORY", Kind.STRING),
    ],
)
def test_a_kind_is_how_the_code_reads_the_knob(name, kind):
    assert at("25.0").knob(name).kind is kind


@pytest.mark.parametrize(
    ("names", "readers"),
    [
        ("ALIVE_INTERVAL STARTER_HANDLES_ALIVES REQUEST_CLAIM_TIMEOUT MAX_JOBS_RUNNING", "SCHEDD"),
        ("CLAIM_WORKLIFE MAX_CLAIM_ALIVES_MISSED MaxJobRetirementTime MachineMaxVacateTime MATCH_TIMEOUT", "STARTD"),
        ("START PREEMPT KILL SUSPEND RANK WANT_SUSPEND WANT_VACATE WANT_HOLD KILLING_TIMEOUT", "STARTD"),
        ("STARTER_UPDATE_INTERVAL STARTER_UPLOAD_TIMEOUT", "STARTER"),
        ("RECONNECT_BACKOFF_CEILING RECONNECT_BACKOFF_FACTOR", "SHADOW"),
        ("JOB_DEFAULT_LEASE_DURATION SUBMIT_ATTRS", "SUBMIT SCHEDD DAGMAN"),
        ("NEGOTIATOR_INTERVAL ALLOW_PSLOT_PREEMPTION", "NEGOTIATOR"),
        ("CLASSAD_LIFETIME", "COLLECTOR"),
        ("DEFRAG_INTERVAL", "DEFRAG"),
        ("SHARED_PORT_MAX_WORKERS", "SHARED_PORT"),
        ("MASTER_BACKOFF_CEILING SHUTDOWN_FAST_TIMEOUT ENABLE_KERNEL_TUNING", "MASTER"),
        ("TCP_KEEPALIVE_INTERVAL NOT_RESPONDING_TIMEOUT NETWORK_INTERFACE CONDOR_HOST", ""),
    ],
)
def test_readers(names, readers):
    found = {name: at("25.0").knob(name).readers for name in names.split()}
    assert found == dict.fromkeys(names.split(), frozenset(readers.split()))


def test_a_macro_is_read_by_whoever_reads_the_default_that_names_it():
    assert at("25.0").defaults["MACHINEMAXVACATETIME"] == "$(MaxVacateTime)"
    assert at("25.0").knob("MaxVacateTime").readers == {"STARTD"}


@pytest.mark.parametrize("release", RELEASES, ids=str)
def test_knobs_that_no_call_spells_out_are_known_in_every_release(release):
    names = ["FLOCK_TO", "CONDOR_IDS", "BOINC_EXECUTABLE", "STARTD_CRON_JOBLIST"]
    assert [name for name in names if not catalog_for(release).knob(name)] == []


def test_a_default_outside_the_table_comes_from_the_code():
    knob = at("25.0").knob("classad_lifetime")
    assert (knob.name, knob.default, knob.in_table) == ("CLASSAD_LIFETIME", "900", False)
    assert "CLASSAD_LIFETIME" not in at("25.0").defaults


def test_a_range_has_only_the_ends_that_htcondor_enforces():
    knob = at("25.0").knob("TCP_KEEPALIVE_INTERVAL")
    assert (knob.minimum, knob.maximum) == (-1, None)


@pytest.mark.parametrize("release", RELEASES, ids=str)
def test_numeric_defaults_in_the_table_lie_within_their_range(release):
    catalog = catalog_for(release)
    ranged = [
        knob
        for knob in map(catalog.knob, catalog.names)
        if knob.minimum is not None and catalog.defaults.get(knob.name, "").lstrip("-").isdigit()
    ]
    assert len(ranged) > 20
    assert [knob for knob in ranged if not knob.minimum <= int(knob.default) <= (knob.maximum or float("inf"))] == []


@pytest.mark.parametrize(
    ("version", "name", "default"),
    [
        ("8.0.4", "CLAIM_WORKLIFE", None),
        ("8.1.6", "CLAIM_WORKLIFE", "3600"),
        ("8.2.0", "CLAIM_WORKLIFE", "1200"),
        ("8.0.4", "SCHEDD_MAX_FILE_DESCRIPTORS", None),
        ("10.9.0", "SCHEDD_MAX_FILE_DESCRIPTORS", "4096"),
        ("23.0.0", "SCHEDD_MAX_FILE_DESCRIPTORS", "20000"),
    ],
)
def test_a_default_follows_the_exact_version(version, name, default):
    assert at(version).knob(name).default == default


def test_history_answers_for_a_knob_that_the_version_lacks():
    assert at("8.0.4").knob("TCP_KEEPALIVE_INTERVAL") is None
    assert at("8.0.4").knob("JOB_DEFAULT_LEASE_DURATION") is None
    assert at("8.0.4").history("TCP_KEEPALIVE_INTERVAL") == KnobHistory(since=Version(8, 1, 4))
    assert at("25.7.2").knob("STARTD_SENDS_ALIVES") is None
    assert at("25.7.2").history("startd_sends_alives") == KnobHistory(until=Version(25, 4, 0))
    assert at("25.0").history("MEMORY") == KnobHistory()
    assert at("25.0").history("CONODR_HOST") is None


def test_a_withdrawn_family_ends_at_its_release():
    assert at("8.8").knob("HOSTDENY_WRITE_SCHEDD")
    assert at("9.0").knob("HOSTDENY_WRITE_SCHEDD") is None
    assert at("9.0").history("HOSTDENY_WRITE_SCHEDD").until == (8, 9, 1)


def test_a_knob_that_only_the_manual_has_is_no_knob():
    assert at("25.0").knob("DEFRAG_SCHEDULE") is None
    assert at("25.0").history("DEFRAG_SCHEDULE").documented_only


def test_a_template_exists_from_its_first_release():
    since = at("8.0.4").template_history("role", "execute").since
    assert at("8.0.4").templates == {}
    assert catalog_for(since).templates["ROLE"]["EXECUTE"].name == "Execute"
    assert "EXECUTE" not in catalog_for(Version(since.major, since.minor, since.patch - 1)).templates["ROLE"]
    assert at("25.0").template_history("ROLE", "Worker") is None


@pytest.mark.parametrize(
    "name",
    [
        "ROOSTER_DEBUG",
        "MAX_SCHEDD_AUDIT_LOG",
        "ALLOW_WRITE_STARTD",
        "SEC_CLIENT_INTEGRITY",
        "SLOT_TYPE_12",
        "SLOT7_USER",
    ],
)
def test_closed_families_are_knobs(name):
    assert at("25.0").knob(name).name == name


@pytest.mark.parametrize("name", ["SHEDD_DEBUG", "ALLOW_WRTIE", "SEC_DEFAULT_ENCRIPTION", "SLOT_TYPE_X", "SLOT1_STRAT"])
def test_a_slip_in_a_closed_family_is_no_knob(name):
    assert at("25.0").knob(name) is None


@pytest.mark.parametrize(
    ("name", "listed_in", "member"),
    [
        ("Startd_Cron_Disk_Free_Executable", "STARTD_CRON_JOBLIST", "DISK_FREE"),
        ("GROUP_QUOTA_physics.cms", "GROUP_NAMES", "PHYSICS.CMS"),
        ("SYSTEM_PERIODIC_HOLD_Memory_REASON", "SYSTEM_PERIODIC_HOLD_NAMES", "MEMORY"),
        ("COLLECTOR2_ARGS", "DAEMON_LIST", "COLLECTOR2"),
    ],
)
def test_an_open_family_names_its_list_and_member(name, listed_in, member):
    assert member in [found for family, found in at("25.0").family_members(name) if listed_in in family.listed_in]


def test_an_open_family_is_absent_before_its_list_knob():
    assert "JOB_TRANSFORM_<>" in [family.pattern for family in at("8.8").families]
    assert "JOB_TRANSFORM_<>" not in [family.pattern for family in at("8.4").families]
