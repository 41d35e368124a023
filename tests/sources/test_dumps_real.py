"""Every form of output, as the released tools print it."""

import pytest
from reported import NO_LEASE, SITE, bounds, configuration, shown
from support import found, run

from condor_lint.sources.request import Request, read_pool

FORMS = ("-dump", "-dump -verbose", "-dump -expand", "-dump -verbose -expand", "-summary")
ROLES = "use ROLE : Submit, Execute, CentralManager\n"


@pytest.fixture(params=FORMS)
def form(request):
    return request.param


@pytest.fixture
def save(real_tool, tmp_path):
    def save(text, form):
        result = real_tool.run(form.split(), configuration(tmp_path, text))
        assert result.returncode == 0, result.stderr
        path = tmp_path / "saved" / "host.out"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(result.stdout)
        return path

    return save


def test_a_stock_host_sets_nothing_and_is_quiet(real_tool, save, form):
    path = save("", form)
    (host,) = read_pool(Request(paths=(str(path),))).seen
    assert (str(host.version), host.version_assumed) == (real_tool.version, False)
    names = {each.name for each in host.master.configuration.assignments}
    assert names == {"NO_DNS", "DEFAULT_DOMAIN_NAME", "USER_CONFIG_FILE", "NETWORK_INTERFACE"}
    assert found(run("check", path, "--format", "json").json) == []


def test_output_agrees_with_the_files(real_tool, save, form, tmp_path):
    for text in (NO_LEASE, SITE):
        saved = ("--pool", save(text, form))
        files = ("--pool", tmp_path / "condor_config", "--condor-version", real_tool.version)
        assert bounds(*saved) == bounds(*files)
    assert "unknown" not in {status for _, status, _, _ in bounds(*saved)}
    for knob in ("JOB_DEFAULT_LEASE_DURATION", "ALIVE_INTERVAL", "Site_Text", "Site_Note", "UPDATE_INTERVAL"):
        ours, theirs = shown(knob, *saved), shown(knob, *files)
        assert (ours["state"], ours["value"].split()) == (theirs["state"], theirs["value"].split())


def test_a_value_keeps_the_place_that_the_output_gives(save, form, tmp_path, monkeypatch):
    path = save(SITE, form)
    monkeypatch.chdir(path.parent)
    value = shown("JOB_DEFAULT_LEASE_DURATION", "--pool", path)
    if "-verbose" in form or form == "-summary":
        assert (value["file"], value["line"]) == (str(tmp_path / "condor_config"), 5 if "-verbose" in form else None)
    else:
        assert value["file"] == "host.out"
        assert path.read_text().split("\n")[value["line"] - 1].startswith("JOB_DEFAULT_LEASE_DURATION = ")


def test_detected_values_are_facts(save):
    path = save(ROLES, "-dump")
    assert f"\nDETECTED_MEMORY = {shown('DETECTED_MEMORY', '--pool', path)['value']}\n" in path.read_text()
    assert shown("MAX_JOBS_RUNNING", "--pool", path)["state"] == "default"
    assert "{7," in shown("MAX_JOBS_RUNNING", "--pool", path, "--fact", "DETECTED_MEMORY=7")["value"]


def test_a_what_if_reaches_an_expanded_default(save):
    source = ("--pool", save(ROLES, "-dump -expand"), "--set", "submit:LOCAL_DIR=/big")
    assert shown("SPOOL", *source)["value"] == "/big/spool"


@pytest.mark.parametrize("form", ["-dump", "-dump -verbose", "-dump -expand"])
def test_a_value_hidden_by_the_tools_own_is_unknown(save, form):
    path = save(f"{ROLES}UPDATE_INTERVAL = 60\nTOOL.UPDATE_INTERVAL = 5\n", form)
    assert shown("UPDATE_INTERVAL", "--pool", path)["state"] == "unknown"


@pytest.mark.parametrize("form", ["-dump", "-dump -verbose"])
def test_knobs_beyond_a_cut_are_unknown(save, form):
    path = save(SITE, form)
    data = path.read_bytes()
    path.write_bytes(data[: data.index(b"\nTCP_KEEPALIVE_INTERVAL = 1") + len("\nTCP_KEEPALIVE_INTERVAL = 1")])
    states = [
        shown(knob, "--pool", path)["state"] for knob in ("Site_Note", "TCP_KEEPALIVE_INTERVAL", "UPDATE_INTERVAL")
    ]
    assert states == ["set", "unknown", "unknown"]
    assert "cut short" in run("check", path).out


def test_expanded_macros_and_transforms_raise_no_alarm(save):
    text = f"""{ROLES}UPDATE_INTERVALS = 60
UPDATE_INTERVAL = $(UPDATE_INTERVALS)
JOB_TRANSFORM_NAMES = Site
JOB_TRANSFORM_Site @=end
  extra = (Memory > 1)
  SET Requirements $(extra) && ($(MY.Requirements))
@end
"""
    expanded, raw = (found(run("check", save(text, form), "--format", "json").json) for form in FORMS[2::-2])
    assert [each["rule"] for each in expanded] == [each["rule"] for each in raw]
