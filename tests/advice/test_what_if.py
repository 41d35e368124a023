import pytest
from support import run, write

from condor_lint.model.capacity.knobs import CAPACITY_KNOBS
from condor_lint.model.eviction.knobs import EVICTION_KNOBS
from condor_lint.model.outage.knobs import OUTAGE_KNOBS

LEASE = "JOB_DEFAULT_LEASE_DURATION"
ALIVES = "MAX_CLAIM_ALIVES_MISSED"


def advise(folder, *arguments, **roles):
    return run("advise", "--pool", write(folder, **roles), "--format", "json", *arguments).json


def lines(changes):
    return [(change["role"], change["knob"], change["value"]) for change in changes]


def safe(entries):
    return [entry["safe_seconds"] for entry in entries]


@pytest.mark.parametrize("question", [ALIVES, f"{ALIVES}=20"])
def test_more_missed_alives_do_nothing_and_the_lease_is_the_lever(tmp_path, question):
    answer = advise(tmp_path, question)
    assert answer["verdict"] == "no-effect"
    assert safe(answer["before"]) == safe(answer["after"])
    assert lines(answer["changes"]) == [("submit", LEASE, "4800")]


def test_the_text_opens_with_no_and_says_what_does_change(tmp_path):
    text = " ".join(run("advise", "--pool", tmp_path, f"{ALIVES}=20").out.split())
    assert text.startswith(f"No. {ALIVES} has no effect on running jobs")
    for part in ("1 h 40 min instead of 30 min", "Above 18", "every submit host", "jobs submitted from then on"):
        assert part in text
    assert "taken at its defaults" in text


@pytest.mark.parametrize(("now", "asked", "verdict"), [(2, 6, "helps"), (6, 20, "harms")])
def test_missed_alives_matter_without_a_lease_where_claims_need_the_schedd(tmp_path, now, asked, verdict):
    submit = f"{LEASE} =\nSTARTER_HANDLES_ALIVES = false"
    assert advise(tmp_path, f"{ALIVES}={asked}", submit=submit, execute=f"{ALIVES} = {now}")["verdict"] == verdict


@pytest.mark.parametrize("version", ["8.2.3", "25.0"])
def test_claim_worklife_never_ends_a_running_job(tmp_path, version):
    answer = advise(tmp_path, "CLAIM_WORKLIFE=1", "--condor-version", version)
    assert answer["verdict"] == "no-effect" and "never ends a running job" in answer["reason"]


def test_a_longer_lease_helps_at_a_price_and_is_pasted_in_seconds(tmp_path):
    answer = advise(tmp_path, f"{LEASE}=2h")
    assert answer["verdict"] == "helps"
    assert lines(answer["changes"]) == [("submit", LEASE, "7200")]
    assert answer["after"][0]["safe_seconds"] > answer["before"][0]["safe_seconds"]
    assert "execute host dies" in answer["side_effects"][0]


@pytest.mark.parametrize(
    ("question", "verdict"),
    [
        (f"{LEASE}=600", "harms"),
        (f"{LEASE}=0", "harms"),
        (f"{LEASE}=", "harms"),
        (f"{LEASE}=2400", "no-effect"),
        (f"{LEASE}=$ENV(LEASE)", "unknown"),
        (f"execute:{LEASE}=7200", "no-effect"),
        ("ALIVE_INTERVAL", "harms"),
        ("TCP_KEEPALIVE_INTERVAL=-1", "harms"),
        ("SCHEDD_NOT_RESPONDING_TIMEOUT=20m", "helps"),
        ("MaxJobRetirementTime", "helps"),
        ("MaxJobRetirementTime=300", "no-effect"),
        ("PREEMPT=true", "harms"),
        ("SUSPEND=true", "unknown"),
        ("SCHEDD_MAX_FILE_DESCRIPTORS", "helps"),
        ("SCHEDD_MAX_FILE_DESCRIPTORS=1024", "harms"),
        ("MAX_JOBS_RUNNING=50000", "trade-off"),
        ("CLASSAD_LIFETIME", "no-effect"),
    ],
)
def test_verdict_on_a_stock_pool(tmp_path, question, verdict):
    assert advise(tmp_path, question)["verdict"] == verdict


def test_more_vacate_time_is_traded_against_retirement(tmp_path):
    assert advise(tmp_path, "MachineMaxVacateTime", execute="MAXJOBRETIREMENTTIME = 7200")["verdict"] == "trade-off"


@pytest.mark.parametrize("name", sorted({knob.name for knob in (*OUTAGE_KNOBS, *EVICTION_KNOBS, *CAPACITY_KNOBS)}))
def test_every_knob_of_the_model_is_answered_by_the_model(tmp_path, name):
    answer = advise(tmp_path, name)
    assert "not modelled" not in answer["reason"] and "no knob named" not in answer["reason"]
    assert answer["verdict"] != "unknown" or f"{name}=VALUE" in answer["reason"] or "SUSPEND" in name


@pytest.mark.parametrize(
    ("question", "submit", "version", "says", "instead"),
    [
        (f"{LEASE}=7200", f"SUBMIT.{LEASE} = 3000", "25.0", "masked", f"SUBMIT.{LEASE}"),
        (
            f"{LEASE}=7200",
            "JobLeaseDuration = 3000\nSUBMIT_ATTRS = JobLeaseDuration",
            "25.0",
            "SUBMIT_ATTRS",
            "JOBLEASEDURATION",
        ),
        (
            f"{LEASE}=7200",
            "JOB_TRANSFORM_Site = SET JobLeaseDuration 3000\nJOB_TRANSFORM_NAMES = Site",
            "25.0",
            "JOB_TRANSFORM_Site",
            "JOB_TRANSFORM_JOBLEASE",
        ),
        (f"{LEASE}=7200", "", "8.4", "does not read", "JOBLEASEDURATION"),
        ("JobLeaseDuration=7200", "", "25.0", "by itself", LEASE),
        ("ALIVE_INTERVAL=60", "SCHEDD.ALIVE_INTERVAL = 200", "25.0", "masked", "SCHEDD.ALIVE_INTERVAL"),
        ("MAX_FILE_DESCRIPTORS=65536", "", "25.0", "masked", "SCHEDD_MAX_FILE_DESCRIPTORS"),
        ("STARTD_SENDS_ALIVES=false", "", "25.7", "does not read", LEASE),
    ],
)
def test_a_line_that_would_not_be_read_says_so_and_names_one_that_works(
    tmp_path, question, submit, version, says, instead
):
    answer = advise(tmp_path, question, "--condor-version", version, submit=submit)
    assert answer["verdict"] == "no-effect" and says in answer["reason"]
    assert answer["changes"][0]["knob"] == instead
    again = [f"{role}:{knob}={value}" for role, knob, value in lines(answer["changes"])]
    assert advise(tmp_path, *again, "--condor-version", version)["verdict"] == "helps"


def test_a_site_macro_is_followed_to_the_knob_that_uses_it(tmp_path):
    answer = advise(tmp_path, "OUR_LEASE=9000", submit=f"OUR_LEASE = 3000\n{LEASE} = $(OUR_LEASE)", execute="")
    assert (answer["verdict"], lines(answer["changes"])) == ("helps", [("submit", "OUR_LEASE", "9000")])


def test_a_knob_outside_the_model_gets_its_reader_and_no_verdict(tmp_path):
    answer = advise(tmp_path, "NEGOTIATOR_INTERVAL=30")
    assert answer["verdict"] == "unknown" and answer["changes"] == []
    assert "the negotiator" in answer["reason"] and "not modelled" in answer["reason"]


def test_a_misspelt_knob_gets_the_near_name(tmp_path):
    answer = advise(tmp_path, "MAX_CLAIM_ALIVE_MISSED=20")
    assert answer["verdict"] == "unknown" and f"Did you mean {ALIVES}?" in answer["reason"]


@pytest.mark.parametrize("execute", ["", f"{ALIVES} = some"])
def test_an_invalid_value_harms(tmp_path, execute):
    answer = advise(tmp_path, f"{ALIVES}=lots", execute=execute)
    assert answer["verdict"] == "harms" and "the startd exits" in answer["reason"] and answer["changes"] == []


@pytest.mark.parametrize("arguments", [[LEASE], ["--survive", "1h"]])
def test_no_advice_for_a_configuration_that_does_not_load(tmp_path, arguments):
    answer = advise(tmp_path, *arguments, submit="use POLICY : NoSuchPolicy")
    assert answer["verdict"] == "unknown" and "does not load" in answer["reason"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([LEASE, "--survive", "1h"], "either"),
        (["--survive", "long"], "not a duration"),
        (["--survive", "1h", "--scenario", "flood"], "submit-restart"),
        ([LEASE, "--scenario", "schedd-hang"], "--survive"),
        (["A=1\nB=2"], "one line"),
        (["two words"], "KNOB=VALUE"),
    ],
)
def test_bad_usage_names_the_cause(tmp_path, arguments, named):
    result = run("advise", "--pool", tmp_path, *arguments)
    assert result.status == 2 and named in result.err


def test_a_kernel_setting_can_be_asked_about(tmp_path):
    lease = "JobLeaseDuration = 7200\nSUBMIT_EXPRS = JobLeaseDuration"
    answer = advise(tmp_path, "submit:net.ipv4.tcp_keepalive_time=600", "--condor-version", "8.0.4", submit=lease)
    assert answer["verdict"] == "helps"
    assert [(each["kind"], each["knob"]) for each in answer["changes"]] == [("sysctl", "net.ipv4.tcp_keepalive_time")]
    assert advise(tmp_path, "net.ipv4.tcp_keepalive_time=600")["verdict"] == "no-effect"


@pytest.mark.parametrize("name", ["net.ipv4.tcp_retries2", "NETWORK_MAX_PENDING_CONNECTS"])
def test_no_value_is_made_up_where_there_is_none_to_raise(tmp_path, name):
    answer = advise(tmp_path, name)
    assert answer["asked"] == [] and f"ask with {name}=VALUE" in answer["reason"]


def test_a_lease_beyond_32_bits_is_not_promised(tmp_path):
    answer = advise(tmp_path, f"{LEASE}=99999999999")
    assert answer["verdict"] == "unknown" and "32-bit" in answer["reason"]


def test_a_knob_that_does_nothing_is_not_named_as_the_limit(tmp_path):
    answer = advise(tmp_path, "SCHEDD_NOT_RESPONDING_TIMEOUT=7200")
    assert "limited by SCHEDD_NOT_RESPONDING_TIMEOUT" not in answer["reason"]


def test_a_longer_lease_is_offered_only_for_an_outage_that_it_lengthens(tmp_path):
    assert advise(tmp_path, "MASTER_BACKOFF_CONSTANT=100")["changes"] == []


@pytest.mark.parametrize(
    ("question", "price"), [("MAXJOBRETIREMENTTIME=3600", "waits longer"), ("MAX_JOBS_RUNNING=20000", "memory")]
)
def test_more_time_or_more_jobs_have_a_price(tmp_path, question, price):
    assert any(price in text for text in advise(tmp_path, question)["side_effects"])


def test_submit_attrs_is_explained_as_a_source_of_the_lease(tmp_path):
    assert "gives jobs a lease if" in advise(tmp_path, "SUBMIT_ATTRS=JobLeaseDuration")["reason"]
