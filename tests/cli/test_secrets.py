import json
import subprocess

import pytest
from support import run, write

from condor_lint.report.formats.table import formats_of

SECRETS = {
    "SITE_FETCH = curl -u me:quince9 https://example.org": "quince9",
    "SITE_FETCH2 = curl --user=me:damson9": "damson9",
    "STARTD.SITE_PASSWORD_TEST = medlar": "medlar",
    "SITE_OLD_PWD = ~greengage": "greengage",
    "SITE_PASSWORD3 = $(SITE_B)\nSITE_B = $(SITE_C)\nSITE_C = bullace": "bullace",
    "SITE_PASSWORD_PROD = marmalade": "marmalade",
    "SITE_DB_PWD = $marmalade1": "marmalade",
    "SITE_PASSWORD = $(SITE_PART)\nSITE_PART = marmalade": "marmalade",
    "SITE_PASSWORD4 = $(SITE_D)$(SITE_E)\nSITE_D = rowan\nSITE_E = hawthorn": "hawthorn",
    "SITE_PASSWORD5 = $(SITE_F)elderberry": "elderberry",
    "SITE_URL2 = https://me:$(SITE_G)@example.org\nSITE_G = loganberry": "loganberry",
    "SITE_ARGS2 = -v --token $(SITE_H)\nSITE_H = cloudberry": "cloudberry",
    "SITE_PASSWORD2 = $(SITE_UNSET:marmalade)": "marmalade",
    'SITE_JSON = {"password": "marmalade"}': "marmalade",
    'SITE_TEST = TARGET.Password =?= "marmalade"': "marmalade",
    "SITE_HEADER = Authorization: Basic bWFybWFsYWRl": "bWFybWFs",
    "SITE_DB_PASSWORD = correct-horse": "correct-horse",
    "SITE_PASSPHRASE = hunter2 staple": "hunter2",
    'MONITOR_TOKEN = "w&rd<s>99"': "rd<s",
    "SITE_URL = https://reporter:tr0ub4dor@stats.example.org/in": "tr0ub4dor",
    "SITE_ARGS = -v --api-key 5ecretValue": "5ecretValue",
    "SITE_ENV = HOME=/tmp DB_PASSWORD=swordfish": "swordfish",
    "SITE_X = eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJleGFtcGxlIn0.c2lnbmF0dXJl": "eyJzdWIi",
    "SITE_Y = q8Zr2LmN4vXc7TbW1yKd9PsH3fGj6AeU": "q8Zr2Lm",
}
HARMLESS = [
    "NO_TOKEN = isUndefined(TARGET.AuthTokenSubject)",
    "DOCKER_EXTRA_ARGUMENTS = -u condor:condor --user 1000:1000",
    "SITE_TOKEN = ~condor/tokens",
    "HAS_TOKEN = TARGET.AuthTokenSubject =!= undefined",
    "SITE_AUTH_TOKEN = IDTOKENS",
    "SITE_PASSWORD_FILE = pool_password",
    "SEC_PASSWORD_FILE = /etc/condor/passwords.d/POOL",
    "SEC_DEFAULT_AUTHENTICATION_METHODS = PASSWORD, IDTOKENS",
    "SEC_TOKEN_ISSUER_KEY = site_key",
    "SITE_USES_TOKEN = true",
    "SITE_IMAGE = busybox@sha256:" + "0123456789abcdef" * 4,
    "START = HasToken =?= true && BYPASS == 1234567",
]


def git(*arguments):
    subprocess.run(["git", "-c", "user.name=T", "-c", "user.email=t@example.org", *arguments], check=True)


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {".gitignore": "*.private\n"}, execute="include ifexist : site.private")
    git("init", "--quiet")
    git("add", "--all")
    git("commit", "--quiet", "--message", "first")


def add(line):
    with open("execute/condor_config", "a") as file:
        file.write(line + "\n")


def every_report(*options):
    commands = (("check",), ("show",), ("diff", "HEAD"), ("outages",))
    return [run(*command, "--format", name, *options) for command in commands for name in formats_of(command[0])]


@pytest.mark.parametrize("line", SECRETS)
def test_secret_reaches_no_report_even_through_a_macro(line):
    add(line)
    add(f"START = ( $({line.split()[0]}) && SomethingLongEnoughToBeShortenedInAMessage == AnotherLongAttributeName")
    for report in every_report():
        assert report.status != 2 and SECRETS[line] not in report.out + report.err
    shown = run("diff", "HEAD", "--show-secrets")
    assert SECRETS[line] in shown.out and "hidden" not in shown.err
    assert "--show-secrets" in run("diff", "HEAD").err


@pytest.mark.parametrize("line", HARMLESS)
def test_ordinary_value_is_shown(line):
    add(line)
    report = run("diff", "HEAD")
    assert line in report.out and report.err == ""


@pytest.mark.parametrize("use", ["SITE_TOKEN = $(SITE_ROOM)/tokens", "SITE_URL = https://me:pw1234@$(SITE_ROOM)/in"])
def test_macro_beside_a_secret_is_shown(use):
    add(f"SITE_ROOM = cellar\n{use}")
    assert "SITE_ROOM = cellar" in run("diff", "HEAD").out


def test_secret_is_found_after_thousands_of_macros():
    add(f"SITE_A = 1\nSITE_B = marmalade\nSITE_ARGS = {'$(SITE_A) ' * 8000}--token $(SITE_B)")
    assert "SITE_B = <hidden>" in run("diff", "HEAD").out


def test_knob_that_is_a_part_of_a_secret_is_shown():
    add("UID_DOMAIN = cellar.example.org\nSITE_TOKEN = marmalade@$(UID_DOMAIN)")
    report = run("diff", "HEAD").out
    assert "UID_DOMAIN = cellar.example.org" in report and "marmalade" not in report


def test_values_of_a_git_ignored_file_are_hidden_but_still_checked(tmp_path):
    write(
        tmp_path, {"execute/site.private": 'SITE_ROOM = cellar\nCLAIM_WORKLIFE = 4711\nSTART = Team == "otters" &&\n'}
    )
    add("SITE_PLACE = $(SITE_ROOM)/$(CLAIM_WORKLIFE)")
    for report in every_report():
        assert not any(word in report.out for word in ("cellar", "4711", "otters"))
    assert run("check").status == 1
    assert "4711" in run("show", "CLAIM_WORKLIFE", "--show-secrets").out


def test_finding_names_no_word_of_a_git_ignored_line(tmp_path):
    lines = "ALLOW_WRITE = a.example.org, .otters.example.org\nDAEMON_LIST = $(DAEMON_LIST) Badger\nRANK = stoat(1)\n"
    write(tmp_path, {"execute/site.private": lines})
    assert all(word in run("check", "--show-secrets").out.lower() for word in ("otters", "badger", "stoat"))
    for report in every_report():
        assert not any(word in report.out.lower() for word in ("otters", "badger", "stoat"))


def test_committed_file_is_not_ignored_whatever_the_patterns_say(tmp_path):
    write(tmp_path, {"execute/site.private": "SITE_ROOM = cellar\n"})
    git("add", "--force", "execute/site.private")
    assert "cellar" in run("show", "SITE_ROOM").out


def test_hiding_a_value_does_not_change_its_fingerprint():
    add("START = ( https://reporter:tr0ub4dor@stats.example.org")
    hidden, shown = (json.loads(run("check", "--format", "gitlab", *more).out) for more in ((), ("--show-secrets",)))
    assert [each["fingerprint"] for each in hidden] == [each["fingerprint"] for each in shown] != []
