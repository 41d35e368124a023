import pytest
from support import check, found


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("SEC_CLIENT_ENCRYPTION_METHODS = AES, 3DES", "SEC_CLIENT_CRYPTO_METHODS"),
        ("SUBMIT_REQUIREMENTS_LIST = Size", None),
        ("JOB_ROUTER_POST_ROUTE_TRANSFORMS = Tag", "JOB_ROUTER_POST_ROUTE_TRANSFORM_NAMES"),
    ],
)
def test_suggested_name_fits_the_value(tmp_path, line, meant):
    remedies = [each["remedy"] for each in found(check(tmp_path, submit=line), "misspelt-knob")]
    assert [each.split()[3].rstrip(",") for each in remedies] == ([meant] if meant else [])


def switched(first, second):
    root = "use ROLE : Execute\nLOCAL_CONFIG_DIR = config.d\n"
    return {"condor_config": root, "config.d/10-a.conf": first + "\n", "config.d/20-b.conf": second + "\n"}


TEST, SWITCH = "if $(SITE_QUICK:false)\n  UPDATE_INTERVAL = 60\nendif", "SITE_QUICK = true"


def test_switch_in_a_later_file_does_not_reach_its_test(tmp_path):
    [finding] = found(check(tmp_path, switched(TEST, SWITCH)))
    assert (finding["rule"], finding["line"]) == ("tested-before-set", 1) and finding["file"].endswith("10-a.conf")


def test_switch_in_an_earlier_file_is_quiet(tmp_path):
    assert found(check(tmp_path, switched(SWITCH, TEST))) == []


def test_category_that_the_site_uses_as_a_macro_is_quiet(tmp_path):
    assert found(check(tmp_path, execute='SECURITY = Strong\nSiteRole = "$(SECURITY)"\nSTARTD_ATTRS = SiteRole')) == []


OPEN = "SEC_DEFAULT_AUTHENTICATION_METHODS = CLAIMTOBE\nALLOW_ADMINISTRATOR = condor@example.org\nALLOW_WRITE = *\n"


def test_open_pool_says_what_a_stranger_could_do(tmp_path):
    [finding] = found(check(tmp_path, submit=OPEN), "pool-open-to-anyone")
    assert "shut the daemons down and submit and remove jobs as any user" in finding["message"]


def test_claimtobe_from_named_hosts_is_not_open_to_anyone(tmp_path):
    lines = "SEC_DEFAULT_AUTHENTICATION_METHODS = CLAIMTOBE\nALLOW_WRITE = *.example.org, *@example.org/192.0.2.*"
    assert found(check(tmp_path, submit=lines), "pool-open-to-anyone") == []


def test_host_that_only_advertises_loopback_gets_a_note(tmp_path):
    [finding] = found(check(tmp_path, submit=OPEN + "NETWORK_INTERFACE = 127.0.0.1"), "pool-open-to-anyone")
    assert (finding["severity"], finding["remedy"]) == ("note", "BIND_ALL_INTERFACES = false")
