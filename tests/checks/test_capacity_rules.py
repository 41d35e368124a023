from dataclasses import replace

import pytest
from support import check, found, pool_of, run, write

from condor_lint.checks.engine.run import check_pool
from condor_lint.language.records import Assignment, Origin


def selected(folder, rule, version):
    return run("check", folder, "--select", rule, "--condor-version", version, "--format", "json").json


def severities(document, rule):
    return [each["severity"] for each in found(document, rule)]


def with_unit(pool, file, **directives):
    lines = enumerate(directives.items(), 1)
    service = tuple(Assignment(name.upper(), name, text, text, Origin(file, line)) for line, (name, text) in lines)
    hosts = tuple(replace(host, service=service) for host in pool.seen)
    return check_pool(replace(pool, hosts=(*hosts, *(host for host in pool.hosts if host not in pool.seen)))).findings


def test_stock_pool_leaves_no_capacity_question_open(tmp_path):
    document = check(tmp_path, submit="", central="", execute="")
    assert not [each for each in document["not_checked"] if "-below-jobs" in each["what"]]
    assert severities(document, "descriptors-below-jobs") + severities(document, "interface-may-be-loopback") == []


def test_few_descriptors_are_one_warning_at_their_line(tmp_path):
    document = check(tmp_path, submit="MAX_JOBS_RUNNING = 6000\nSCHEDD_MAX_FILE_DESCRIPTORS = 900")
    assert [(each["rule"], each["line"]) for each in found(document)] == [("descriptors-below-jobs", 3)]
    assert not found(document, "descriptor-limit-lowered")


def test_general_knob_that_misses_a_busy_schedd_is_one_warning(tmp_path):
    document = check(tmp_path, submit="MAX_JOBS_RUNNING = 40000\nMAX_FILE_DESCRIPTORS = 65536")
    assert [each["rule"] for each in found(document)] == ["inert-descriptor-setting"]


@pytest.mark.parametrize(
    ("rule", "role", "text", "version", "expected"),
    [
        ("descriptors-below-jobs", "submit", "", "8.8", ["note"]),
        ("descriptors-below-jobs", "submit", "MAX_JOBS_RUNNING = 6000", "10.0", ["note"]),
        ("descriptors-below-jobs", "submit", "MAX_JOBS_RUNNING = 20000", "25.0", ["note"]),
        ("descriptors-below-jobs", "submit", "MAX_JOBS_RUNNING = 30000", "25.0", ["warning"]),
        ("descriptor-limit-lowered", "submit", "MAX_JOBS_RUNNING=99\nSCHEDD_MAX_FILE_DESCRIPTORS=4096", None, ["note"]),
        ("descriptor-limit-lowered", "central", "COLLECTOR_MAX_FILE_DESCRIPTORS = 10000", None, ["note"]),
        ("inert-descriptor-setting", "execute", "MAX_FILE_DESCRIPTORS = 65536", None, []),
        ("inert-descriptor-setting", "submit", "SCHEDD.MAX_FILE_DESCRIPTORS = 65536", None, ["warning"]),
        ("port-range-too-small", "submit", "LOWPORT = 9600\nHIGHPORT = 9700", "25.0", ["note"]),
        ("port-range-too-small", "submit", "LOWPORT = 9600\nHIGHPORT = 9700", "8.4.12", ["warning"]),
        ("port-range-ignored", "execute", "HIGHPORT = 9700", None, ["warning"]),
        ("port-range-ignored", "execute", "LOWPORT =\nHIGHPORT =", None, []),
        ("listen-backlog-capped", "central", "SOCKET_LISTEN_BACKLOG = 4096", "10.0", ["note"]),
        ("listen-backlog-capped", "central", "SOCKET_LISTEN_BACKLOG = 4096", "23.0", []),
        ("interface-may-be-loopback", "execute", "", "7.6.6", ["note"]),
        ("loopback-in-pool", "execute", "NETWORK_INTERFACE = 127.0.0.1", None, []),
        ("hung-schedd-stalls-negotiation", "central", "TIMEOUT_MULTIPLIER = 5", None, ["note"]),
        ("hung-schedd-stalls-negotiation", "central", "NEGOTIATOR_TIMEOUT = 0", None, ["warning"]),
        ("bad-negotiation-time-limit", "central", "NEGOTIATOR_MAX_TIME_PER_SUBMITTER = 300", None, ["note"]),
    ],
)
def test_severity_says_whether_the_site_made_it_worse(tmp_path, rule, role, text, version, expected):
    document = check(tmp_path, version=version, **{role: text})
    if not text:  # stock defaults are reported only when their rule is asked for
        assert severities(document, rule) == []
        document = selected(tmp_path, rule, version or "25.0")
    assert severities(document, rule) == expected


def test_master_without_root_caps_every_daemon_in_one_warning(tmp_path):
    pool = pool_of(tmp_path, submit="MAX_FILE_DESCRIPTORS = 3000")
    findings = with_unit(pool, "/units/user.conf", User="condor")
    assert [(each.rule, each.severity.value) for each in findings if "descriptor" in each.rule] == [
        ("descriptor-limit-capped", "warning")
    ]


@pytest.mark.parametrize(
    ("file", "directives", "rule", "expected"),
    [
        ("limits.conf", {"LimitNOFILE": "100000"}, "inert-descriptor-setting", ["note"]),
        ("limits.conf", {"LimitNOFILE": "32768"}, "inert-descriptor-setting", []),
        ("limits.conf", {"TasksMax": "512"}, "processes-below-jobs", ["warning"]),
        ("condor.service", {"After": "network.target"}, "interface-may-be-loopback", ["note"]),
        ("order.conf", {"After": "nfs.target"}, "interface-may-be-loopback", []),
    ],
)
def test_unit_directives(tmp_path, file, directives, rule, expected):
    findings = with_unit(pool_of(tmp_path, submit=""), f"/units/{file}", **directives)
    assert [each.severity.value for each in findings if each.rule == rule] == expected


def test_personal_pool_beside_a_real_one_may_use_loopback(tmp_path):
    files = {"laptop/condor_config": "use ROLE : Personal\nNETWORK_INTERFACE = 127.0.0.1\n"}
    line = "CONDOR_HOST = cm.example.org"
    assert not found(check(tmp_path, files, central=line, execute=line), "loopback-in-pool")


def test_central_manager_may_find_its_own_collector_on_loopback(tmp_path):
    document = check(tmp_path, central="CONDOR_HOST = localhost", execute="CONDOR_HOST = cm.example.org")
    assert not found(document, "loopback-in-pool")


def test_goal_that_needs_the_memory_asks_for_it(tmp_path):
    goal = "[goals]\nrunning_jobs = 5000\n"
    (finding,) = found(check(tmp_path, {"condor-lint.toml": goal}, submit=""), "running-jobs-goal-missed")
    assert finding["severity"] == "error" and "DETECTED_MEMORY" in finding["message"]
    stated = f"facts.detected = {{ DETECTED_MEMORY = 65536 }}\n{goal}"
    assert not found(check(tmp_path, {"condor-lint.toml": stated}, submit=""), "running-jobs-goal-missed")


def test_broker_registrations_count_against_the_goal(tmp_path):
    goal = {"condor-lint.toml": "[goals]\nexecute_hosts = 3000\n"}
    line = "CONDOR_HOST = cm.example.org"
    assert not found(check(tmp_path, goal, central=line, execute=line), "execute-hosts-goal-missed")
    document = check(tmp_path, goal, central=line, execute=f"{line}\nCCB_ADDRESS = $(COLLECTOR_HOST)")
    assert "9000 sockets" in found(document, "execute-hosts-goal-missed")[0]["message"]


def test_missed_goal_replaces_the_warning_about_the_same_ceiling(tmp_path):
    settings = "facts.detected = { DETECTED_MEMORY = 4096 }\n[goals]\nrunning_jobs = 6000\n"
    document = check(tmp_path, {"condor-lint.toml": settings}, submit="MAX_JOBS_RUNNING = 6000")
    assert [each["rule"] for each in found(document)] == ["running-jobs-goal-missed"]


def test_the_default_interface_is_one_note_for_all_roles(tmp_path):
    document = selected(write(tmp_path, submit="", central="", execute=""), "interface-may-be-loopback", "7.6.6")
    assert [len(each["hosts"]) for each in found(document, "interface-may-be-loopback")] == [3]


def test_a_job_limit_that_depends_on_memory_is_spoken_as_an_upper_end(tmp_path):
    document = check(tmp_path, {"condor-lint.toml": "[goals]\nrunning_jobs = 12000\n"}, submit="")
    [finding] = found(document, "running-jobs-goal-missed")
    assert "stops the host at 10000 or fewer" in finding["message"]


def test_one_large_job_limit_gives_one_warning(tmp_path):
    document = check(tmp_path, submit="MAX_JOBS_RUNNING = 100000")
    assert [each["rule"] for each in found(document)] == ["descriptors-below-jobs"]
