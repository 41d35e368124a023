"""What HTCondor itself ships gives no error and no warning."""

import pytest
from support import ROLE_TEMPLATES, check, found, run

from condor_lint.catalog import RELEASES, catalog_for

TRIGGER = "TOO_BIG = ImageSize > 1024 * 1024\n"
ARGUMENTS = {
    "PREEMPT_IF": "TOO_BIG",
    "WANT_HOLD_IF": "TOO_BIG, 42, the job is too big",
    "DESKTOP_HOURS": "17, 8",
    "GET_HTCONDOR_CENTRAL_MANAGER": "cm.pool.example",
    "GET_HTCONDOR_SUBMIT": "cm.pool.example",
    "GET_HTCONDOR_EXECUTE": "cm.pool.example",
}
each_release = pytest.mark.parametrize("release", RELEASES, ids=str)


def use(template):
    arguments = ARGUMENTS.get(template.name.upper())
    line = f"use {template.category} : {template.name}" + (f"({arguments})" if arguments else "")
    return (TRIGGER if "TOO_BIG" in line else "") + line


def complaints(document):
    return [(each["file"], each["rule"], each["message"]) for each in found(document)]


@each_release
def test_defaults(tmp_path, release):
    assert complaints(check(tmp_path, version=str(release), submit="", central="", execute="")) == []


@each_release
def test_every_role_template(tmp_path, release):
    for name, template in catalog_for(release).templates["ROLE"].items():
        document = check(tmp_path / name, {"condor_config": use(template) + "\n"}, str(release))
        assert complaints(document) == []


@each_release
@pytest.mark.parametrize("role", ROLE_TEMPLATES)
def test_every_policy_template(tmp_path, release, role):
    hosts = {
        f"{name}/condor_config": f"use ROLE : {ROLE_TEMPLATES[role]}\n{use(template)}\n"
        for name, template in catalog_for(release).templates["POLICY"].items()
    }
    document = check(tmp_path, hosts, str(release))
    assert len(document["hosts"]) == len(hosts)
    assert complaints(document) == []


def test_debians_packaged_files(installation):
    assert (
        complaints(
            run("check", installation.root / "etc/condor", "--condor-version", "23.9.6", "--format", "json").json
        )
        == []
    )
