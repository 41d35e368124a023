import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support import check, found, run, write

LEASE = "JOB_DEFAULT_LEASE_DURATION"
SCENARIOS = ["submit-restart", "submit-power-loss", "network-partition", "schedd-hang", "central-outage"]


def ask(command, folder, *arguments):
    return run(command, "--pool", folder, "--format", "json", *arguments).json


def survive(folder, duration, *arguments, **roles):
    return ask("advise", write(folder, **roles), "--survive", duration, *arguments)


def knobs(answer):
    return [change["knob"] for change in answer["changes"]]


def meets(entries, seconds, scenario=None):
    asked = [entry for entry in entries if scenario in (None, entry["scenario"])]
    return all(entry["status"] != "unknown" and safe(entry) >= seconds for entry in asked)


def safe(entry):
    seconds = (entry["attended"] or entry)["safe_seconds"]
    return float("inf") if seconds is None else seconds


def as_options(changes):
    for change in changes:
        line = f"{change['knob']}={change['value']}"
        yield from ("--fact", line) if change["kind"] == "sysctl" else ("--set", f"{change['role']}:{line}")


def test_the_lease_is_raised_no_further_than_the_goal_needs(tmp_path):
    answer = survive(tmp_path, "2h", "--scenario", "submit-restart")
    assert (answer["verdict"], knobs(answer)) == ("helps", [LEASE])
    assert meets(answer["after"], 7200, "submit-restart")
    less = int(answer["changes"][0]["value"]) - 60
    assert not meets(ask("outages", tmp_path, "--set", f"submit:{LEASE}={less}")["outages"], 7200, "submit-restart")


def test_the_block_of_the_text_can_be_pasted(tmp_path):
    text = run("advise", "--pool", write(tmp_path, submit=""), "--survive", "2h").out
    assert text.startswith("Yes.")
    block = [line for line in text.partition("Change this\n")[2].split("\n\n")[0].splitlines() if line[:4] == "    "]
    assert meets(ask("outages", write(tmp_path, submit="\n".join(block)))["outages"], 7200)


@pytest.mark.parametrize(
    ("arguments", "submit", "verdict"),
    [
        (["10m"], "", "already-met"),
        (["30d", "--scenario", "central-outage"], "", "already-met"),
        (["2h", "--universe", "parallel"], "", "impossible"),
        (["2h", "--job-lease", "600"], "", "impossible"),
        (["10m"], f"{LEASE} = $ENV(LEASE)", "unknown"),
    ],
)
def test_verdicts_without_a_change(tmp_path, arguments, submit, verdict):
    answer = survive(tmp_path, *arguments, submit=submit)
    assert (answer["verdict"], answer["changes"]) == (verdict, [])


def test_a_value_that_check_would_warn_of_is_not_advised(tmp_path):
    answer = survive(tmp_path, "1m", "--scenario", "submit-restart", submit=f"{LEASE} = 100")
    assert found(ask("check", tmp_path, *as_options(answer["changes"]))) == []


def test_a_fault_that_a_first_lease_uncovers_is_mended_with_it(tmp_path):
    answer = survive(tmp_path, "1m", "--scenario", "submit-restart", submit=f"{LEASE} =\nTCP_KEEPALIVE_INTERVAL = 0")
    assert answer["verdict"] == "helps"
    assert found(ask("check", tmp_path, *as_options(answer["changes"]))) == []


def test_the_kernel_is_the_lever_where_no_knob_times_keepalive(tmp_path):
    job = ("--job-lease", "7200", "--condor-version", "8.0.4")
    [change] = survive(tmp_path, "30m", "--scenario", "network-partition", *job)["changes"]
    assert (change["kind"], change["knob"]) == ("sysctl", "net.ipv4.tcp_keepalive_time")
    assert meets(ask("outages", tmp_path, *job, *as_options([change]))["outages"], 1800, "network-partition")


def test_a_host_that_already_has_a_longer_lease_is_left_alone(tmp_path):
    write(tmp_path, {"ap1/condor_config": "use ROLE : Submit\n"})
    write(tmp_path, {"ap2/condor_config": f"use ROLE : Submit\n{LEASE} = 86400\n"})
    [change] = survive(tmp_path, "2h", "--scenario", "submit-restart")["changes"]
    assert change["hosts"] == ["ap1/condor_config"]


def test_a_missed_goal_is_one_error_at_the_limiting_line_whose_command_meets_it(tmp_path):
    goals = {"condor-lint.toml": '[goals]\nsurvive = { submit-restart = "2h", network-partition = "2h" }\n'}
    [finding] = found(check(tmp_path, goals, submit=f"{LEASE} = 3600"))
    assert (finding["rule"], finding["severity"], finding["line"]) == ("outage-goal-missed", "error", 2)
    answer = ask("advise", tmp_path, *finding["remedy"].split("`")[1].split()[2:])
    findings = ask("check", tmp_path, *as_options(answer["changes"]))["findings"]
    assert any(each["rule"] == "outage-goal-needs-action" for each in findings)
    assert found(ask("check", tmp_path, *as_options(answer["changes"]))) == []


def test_a_goal_that_cannot_be_evaluated_is_not_met(tmp_path):
    document = check(tmp_path, {"condor-lint.toml": '[goals]\nsurvive = "1m"\n'}, submit=f"{LEASE} = $ENV(LEASE)")
    [finding] = found(document, "outage-goal-missed")
    assert "cannot be evaluated" in finding["message"]


def lines_from(*choices):
    return st.tuples(*(st.one_of(st.just(""), choice) for choice in choices)).map("\n".join)


def knob(template, *values):
    return st.sampled_from(values).map(template.format)


LEASES = (0, -1, 60, 600, 2400, 5000, 20000)
SUBMIT = lines_from(
    st.one_of(
        knob(LEASE + " = {}", "", "ifThenElse(RequestCpus > 1, 9000, 900)", *LEASES),
        knob("SUBMIT." + LEASE + " = {}", *LEASES),
        knob("JobLeaseDuration = {}\nSUBMIT_EXPRS = JobLeaseDuration", *LEASES),
        knob("JOB_TRANSFORM_Site = SET JobLeaseDuration {}\nJOB_TRANSFORM_NAMES = Site", *LEASES),
    ),
    knob("TCP_KEEPALIVE_INTERVAL = {}", -1, 0, 60, 3000),
    knob("{} = false", "STARTD_SENDS_ALIVES", "STARTER_HANDLES_ALIVES"),
    knob("ALIVE_INTERVAL = {}", 60, 1200),
    knob("JOB_START_DELAY = {}", 2, 30),
    knob(
        "{}", "NOT_RESPONDING_TIMEOUT = 600", "SCHEDD.SCHEDD_NOT_RESPONDING_TIMEOUT = 20000", "TIMEOUT_MULTIPLIER = 5"
    ),
)
EXECUTE = lines_from(
    knob("STARTER_UPDATE_INTERVAL = {}", 30, 900, 4000),
    knob("STARTER_UPLOAD_TIMEOUT = {}", 30, 1200),
    knob("MAX_CLAIM_ALIVES_MISSED = {}", 2, 20),
    knob("CCB_ADDRESS = {}", "cm.example.org"),
)
VERSIONS = st.sampled_from(["7.6.6", "8.0.4", "8.4", "8.6", "8.8", "9.0", "23.9.6", "25.0", "25.11"])
POOLS = st.fixed_dictionaries(
    {
        "submit": st.lists(st.tuples(SUBMIT, VERSIONS), min_size=1, max_size=2),
        "execute": st.lists(st.tuples(EXECUTE, VERSIONS), min_size=1, max_size=2),
    }
)
SEEDED = settings(max_examples=30, derandomize=True, deadline=None, database=None, phases=[Phase.generate])


def write_pool(folder, pool):
    hosts = []
    for role, daemon in (("submit", "SCHEDD"), ("execute", "STARTD")):
        for number, (text, version) in enumerate(pool[role]):
            name = f"{role}{number}"
            write(folder, {f"{name}.conf": f"DAEMON_LIST = MASTER, {daemon}\n{text}\n"})
            hosts.append(f'[hosts.{name}]\npaths = ["{name}.conf"]\nversion = "{version}"\n')
    return write(folder, {"condor-lint.toml": "".join(hosts)})


def paste(folder, changes):
    """Writes the knobs into the hosts' files, and returns options for the kernel and the central manager."""
    for change in changes:
        for path in Path(folder).glob(f"{change['role']}*.conf"):
            if change["kind"] == "knob" and (not change["hosts"] or path.stem in change["hosts"]):
                path.write_text(f"{path.read_text()}{change['knob']} = {change['value']}\n")
    return list(as_options(change for change in changes if change["kind"] == "sysctl" or change["role"] == "central"))


def complaints(document):
    return {(finding["rule"], finding["severity"]) for finding in found(document)}


@SEEDED
@given(POOLS, st.sampled_from([60, 1800, 7200, 86400]), st.sampled_from([None, *SCENARIOS[:4]]))
def test_pasted_advice_meets_the_goal_and_brings_no_new_complaint(pool, seconds, scenario):
    with tempfile.TemporaryDirectory() as folder:
        before = complaints(ask("check", write_pool(folder, pool)))
        answer = ask("advise", folder, "--survive", seconds, *(("--scenario", scenario) if scenario else ()))
        assert answer["verdict"] == ("already-met" if meets(answer["before"], seconds, scenario) else "helps")
        facts = paste(folder, answer["changes"])
        assert meets(ask("outages", folder, *facts)["outages"], seconds, scenario)
        assert complaints(ask("check", folder, *facts)) <= before


@SEEDED
@given(SUBMIT, EXECUTE, VERSIONS, st.integers(60, 40000))
def test_advice_given_with_set_meets_the_goal(submit, execute, version, seconds):
    with tempfile.TemporaryDirectory() as folder:
        write_pool(folder, {"submit": [(submit, version)], "execute": [(execute, version)]})
        changes = ask("advise", folder, "--survive", seconds)["changes"]
        assert meets(ask("outages", folder, *as_options(changes))["outages"], seconds)


@SEEDED
@given(POOLS, st.integers(20, 12000), st.integers(1, 6000))
def test_a_longer_lease_never_lowers_the_safe_time(pool, lease, more):
    with tempfile.TemporaryDirectory() as folder:
        write_pool(folder, {role: hosts[:1] for role, hosts in pool.items()})
        shorter, longer = (ask("outages", folder, "--job-lease", each)["outages"] for each in (lease, lease + more))
        for old, new in zip(shorter, longer):
            assert safe(new) >= safe(old)


def test_a_hang_is_cured_by_an_earlier_kill_of_the_schedd_rather_than_a_later_one_of_its_shadows(tmp_path):
    answer = survive(tmp_path, "2h")
    assert [change["knob"] for change in answer["changes"]] == [LEASE, "SCHEDD_NOT_RESPONDING_TIMEOUT"]
    assert not any("shadow" in text for text in answer["side_effects"])


def test_an_outage_of_no_length_is_no_goal(tmp_path):
    assert run("advise", "--pool", tmp_path, "--survive", "0").status == 2
