"""What follows from a host being an image."""

import pytest
from contained import values
from support import check


@pytest.mark.parametrize(("package", "host"), [("condor", "node"), ("condor-ce", "node (HTCondor-CE)")])
def test_the_folder_of_the_packages_is_read_before_that_of_the_site(tmp_path, package, host):
    files = {
        "node/Dockerfile": f"FROM debian\nCOPY 99-base.conf /usr/share/{package}/config.d/\n"
        f"COPY 10-site.conf /etc/{package}/config.d/\n",
        "node/99-base.conf": "UID_DOMAIN = base\nCONDOR_HOST = cm\n",
        "node/10-site.conf": "UID_DOMAIN = site\n",
    }
    assert values(tmp_path, files, "UID_DOMAIN", "CONDOR_HOST") == {host: ["site", "cm"]}


@pytest.mark.parametrize(
    ("image", "severity"),
    [({}, "warning"), ({"Dockerfile": "FROM debian\nCOPY condor_config.local /etc/condor/\n"}, "note")],
)
def test_a_collector_in_a_container_may_have_to_make_do_with_few_descriptors(tmp_path, image, severity):
    files = {"condor_config.local": "use ROLE : CentralManager\nCOLLECTOR_MAX_FILE_DESCRIPTORS = 2000\n", **image}
    findings = check(tmp_path, files)["findings"]
    assert [each["severity"] for each in findings if each["rule"] == "descriptor-limit-lowered"] == [severity]
