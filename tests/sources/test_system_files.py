import pytest
from support import check, found, pool_of, run, write

from condor_lint.model.service import directive
from condor_lint.sources.request import Request, read_pool
from condor_lint.sources.system.sysctl import parse_sysctl, parse_sysctl_files
from condor_lint.sources.system.units import parse_service, parse_unit

LIMIT = "[Service]\nLimitNOFILE=5000\n"
RETRIES = "net.ipv4.tcp_retries2 = 8\n"


def limited(pool):
    return sorted(host.name for host in pool.hosts if directive(host, "LimitNOFILE").value == "5000")


def test_a_unit_is_read_with_comments_and_continuations():
    text = b"[Unit]\n; no\nAfter=a \\\n# no\n  b\n[Service]\r\n LimitNOFILE = 1:2 \r\nNice=1\n"
    lines = [(line.name, line.raw.split(), line.origin.line) for line in parse_unit("/u", text)]
    assert lines == [("AFTER", ["a", "b"], 3), ("LIMITNOFILE", ["1:2"], 7)]


def test_drop_ins_follow_the_unit_by_name_and_hide_their_namesakes():
    files = {"/lib/b.conf": 1, "/etc/b.conf": 2, "/etc/a.conf": 3, "/lib/condor.service": 4, "/etc/condor.service": 5}
    lines = parse_service((path, b"[Service]\nTasksMax=%d" % number) for path, number in files.items())
    assert [line.raw for line in lines] == ["5", "3", "2"]


def test_an_empty_value_resets_only_what_systemd_resets(tmp_path):
    files = {
        "condor.service.d/a.conf": "[Service]\nUser=condor\nLimitNOFILE=5000\n",
        "condor.service.d/b.conf": "[Service]\nUser=\nLimitNOFILE=\n",
    }
    (host,) = pool_of(tmp_path, files, submit="").seen
    assert [directive(host, name).value for name in ("User", "LimitNOFILE")] == ["", "5000"]


def test_a_whole_unit_replaces_the_shipped_one(tmp_path):
    (host,) = pool_of(tmp_path, {"condor.service": "[Service]\nExecStart=/m\n"}, execute="").seen
    assert [directive(host, name).value for name in ("KillSignal", "LimitNOFILE")] == ["SIGTERM", ""]


def test_sysctl_names_take_slashes_a_dash_and_patterns():
    text = b"# a\n; b\n-net/core/somaxconn = 9 # c\nvm.swappiness=1\nnet.*.tcp_retries2=3\n"
    lines = [(line.name, line.raw, line.origin.line) for line in parse_sysctl("/s", text)]
    assert lines == [("net.core.somaxconn", "9", 3), ("net.ipv4.tcp_retries2", "3", 5)]


def test_sysctl_files_apply_by_name_with_the_main_file_as_99_sysctl():
    files = {"/etc/sysctl.conf": 1, "/lib/z.conf": 2, "/etc/z.conf": 3, "/etc/10.conf": 4}
    lines = parse_sysctl_files((path, b"kernel.pid_max=%d" % number) for path, number in files.items())
    assert [line.raw for line in lines] == ["4", "1", "3"]


@pytest.mark.parametrize(
    ("path", "roles"),
    [
        ("execute/condor.service.d/a.conf", ["execute"]),
        ("execute/systemd/condor-limits.conf", ["execute"]),
        ("systemd/worker/condor.service.d/a.conf", ["execute"]),
        ("systemd/condor-submit.conf", ["submit"]),
        ("etc/systemd/system/condor.service.d/a.conf", ["execute", "submit"]),
        ("common/condor.service", ["execute", "submit"]),
        ("execute/httpd.service.d/condor.conf", []),
        ("execute/condor-ce.service", []),
        ("execute/condor.service.d/a.txt", []),
        ("webserver/condor.service", []),
    ],
)
def test_a_unit_goes_to_the_hosts_that_its_place_shows(tmp_path, path, roles):
    pool = pool_of(tmp_path, {path: LIMIT}, submit="", execute="")
    assert limited(pool) == [f"{role}/condor_config" for role in roles]
    assert any("every host" in each for each in pool.assumptions) == (len(roles) == 2)


def test_each_image_keeps_its_own_files(tmp_path):
    files = {f"{name}/etc/condor/condor_config": "use ROLE : Execute" for name in ("red", "blue")}
    files["red/etc/systemd/system/condor.service.d/a.conf"] = LIMIT
    files["red/usr/lib/systemd/system/condor.service.d/a.conf"] = "[Service]\nLimitNOFILE=1\n"
    assert limited(pool_of(tmp_path, files)) == ["red/etc/condor/condor_config"]


def test_what_cannot_be_placed_or_read_is_listed(tmp_path):
    files = {"webserver/sysctl.conf": RETRIES, "condor.service.d/a.conf": "[Service]\nUser={{ user }}\n"}
    pool = pool_of(tmp_path, files, submit="", execute="")
    assert len(pool.not_checked) == 2
    assert not any(host.service or host.sysctl for host in pool.hosts)


def test_the_settings_file_places_files(tmp_path):
    settings = '[roles.execute]\nservice = ["odd/a.conf"]\nsysctl = ["odd/kernel"]'
    files = {"condor-lint.toml": settings, "odd/a.conf": LIMIT, "odd/kernel": RETRIES}
    pool = pool_of(tmp_path, files, submit="", execute="")
    assert limited(pool) == [host.name for host in pool.hosts if host.sysctl] == ["execute/condor_config"]
    assert not pool.not_checked


@pytest.mark.parametrize("layers", ["execute,a.conf", "a.conf", "execute,condor.service.d"])
def test_a_unit_can_be_layered_on_the_command_line(tmp_path, monkeypatch, layers):
    monkeypatch.chdir(write(tmp_path, {"a.conf": LIMIT, "condor.service.d/b.conf": LIMIT}, execute=""))
    assert limited(read_pool(Request(execute=(layers,)))) == [layers]


def test_a_fact_outranks_a_file(tmp_path):
    write(tmp_path, {"sysctl.conf": RETRIES}, execute="")
    (host,) = read_pool(Request(paths=(str(tmp_path),), facts=("net.ipv4.tcp_retries2=5",))).seen
    assert (host.sysctl, host.sysctl_lines) == ((("net.ipv4.tcp_retries2", "5"),), ())


def test_a_unit_alone_is_checked_on_a_stock_host(tmp_path):
    document = check(tmp_path, {"condor.service.d/a.conf": "[Service]\nLimitNOFILE=64K\n"})
    assert [(each["rule"], each["line"]) for each in found(document)] == [("ignored-unit-line", 2)]
    assert any("at HTCondor's defaults" in each for each in document["assumptions"])


@pytest.mark.parametrize(
    ("line", "ignored"),
    [
        *((line, True) for line in ("LimitNOFILE=9:5", "TasksMax=0", "TasksMax=101%", "KillSignal=sigterm")),
        *((line, True) for line in ("TimeoutStopSec=5mins", "TimeoutSec=5 # x", "limitnofile=9", "After=a")),
        *((line, False) for line in ("LimitNOFILE=5:infinity", "TasksMax=10.5%", "KillSignal=TERM", "TasksMax=")),
        *((line, False) for line in ("TimeoutStopSec=.5h", "TimeoutStopSec=1h 5min", "LimitNOFILE=0x10")),
    ],
)
def test_a_line_that_systemd_ignores_is_reported(tmp_path, line, ignored):
    document = check(tmp_path, {"condor.service.d/a.conf": f"[Service]\n{line}\n"}, execute="")
    assert bool(found(document, "ignored-unit-line")) == ignored


def test_findings_and_outages_point_at_the_sysctl_line(tmp_path):
    files = {"submit/sysctl.d/9.conf": "# slow\nnet.ipv4.tcp_keepalive_intvl = 600\n"}
    (finding,) = found(check(tmp_path, files, submit=""), "lease-below-detection")
    assert (finding["file"][-6:], finding["line"]) == ("9.conf", 2)
    assert "9.conf:2" in run("outages", "--pool", tmp_path).out
    write(tmp_path, {"submit/sysctl.d/9.conf": "net.ipv4.tcp_keepalive_time = 9000\n"})
    assert "9.conf:1" in run("outages", "--pool", tmp_path, "--condor-version", "8.0").out
