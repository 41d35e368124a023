"""Whoever does as `advise --survive` or a `fix:` line says gets no new warning, from `check` or from `diff`."""

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from support import pool_of

import condor_lint
from condor_lint.checks.engine.follow_ups import pasteable_lines
from condor_lint.commands.advise.answer import Verdict
from condor_lint.commands.diff.changes import compare
from condor_lint.findings import Severity

LEASE = "JOB_DEFAULT_LEASE_DURATION = "
CCB = "CCB_ADDRESS = cm.example.org"


def knobs(**choices):
    values = st.fixed_dictionaries({}, optional={name: st.sampled_from(each) for name, each in choices.items()})
    return values.map(lambda chosen: "\n".join(f"{name} = {value}" for name, value in chosen.items()))


VERSIONS = st.sampled_from(["23.0", "24.0", "25.14.1"])
TEXTS = st.fixed_dictionaries(
    {
        "submit": knobs(
            JOB_DEFAULT_LEASE_DURATION=[240, 600, 900, 1800, 7200, 20000],
            ALIVE_INTERVAL=[60, 1200],
            TCP_KEEPALIVE_INTERVAL=[-1, 60, 3600],
            NOT_RESPONDING_TIMEOUT=[600, 20000],
            RECONNECT_BACKOFF_CEILING=[30, 1200],
            TIMEOUT_MULTIPLIER=[3, 40],
            JOB_START_DELAY=[2, 20],
            MASTER_BACKOFF_CONSTANT=[2000],
        ),
        "execute": knobs(
            STARTER_UPDATE_INTERVAL=[30, 900], STARTER_UPLOAD_TIMEOUT=[30, 3600], CCB_ADDRESS=["cm.example.org"]
        ),
        "central": knobs(CCB_SWEEP_INTERVAL=[300, 7200]),
    }
)
QUICK = settings(max_examples=12, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))


def texts_of(submit="", execute="", central=""):
    return {"submit": submit, "execute": execute, "central": central}


def serious(findings):
    return [finding for finding in findings if finding.severity is not Severity.NOTE]


def new_warnings(folder, version, texts, before, lines):
    """What `check` and `diff` newly say, once the lines are appended to the files."""
    edited = {
        role: "\n".join([text, *(line for to, line in lines if to.value == role)]) for role, text in texts.items()
    }
    changes = compare(before, pool_of(folder, version=version, **edited)).findings
    known = {finding.rule for finding in serious(changes.before.findings)}
    unknown = [finding for finding in serious(changes.after.findings) if finding.rule not in known]
    return [(finding.rule, finding.message) for finding in (*unknown, *serious(changes.new))]


@QUICK
@given(version=VERSIONS, texts=TEXTS)
@example(version="24.0", texts=texts_of(LEASE + "900\nRECONNECT_BACKOFF_CEILING = 1200"))
@example(version="24.0", texts=texts_of(LEASE + "600\nJOB_START_DELAY = 20", CCB))
def test_a_fix_line_brings_no_new_warning(tmp_path_factory, version, texts):
    before = pool_of(tmp_path_factory.mktemp("before"), version=version, **texts)
    for remedy in dict.fromkeys(finding.remedy for finding in condor_lint.check(before).findings):
        if lines := pasteable_lines(remedy):
            assert new_warnings(tmp_path_factory.mktemp("after"), version, texts, before, lines) == [], remedy


@QUICK
@given(
    version=VERSIONS,
    texts=TEXTS,
    goal=st.sampled_from(["5m", "20m", "2h"]),
    scenario=st.sampled_from([None, "submit-restart", "network-partition"]),
)
@example(version="24.0", texts=texts_of(LEASE + "600"), goal="20m", scenario=None)
def test_advice_brings_no_new_warning(tmp_path_factory, version, texts, goal, scenario):
    before = pool_of(tmp_path_factory.mktemp("before"), version=version, **texts)
    advice = condor_lint.advise(before, survive=goal, scenario=scenario).advice
    lines = [(change.role, change.line) for change in advice.changes]
    assert advice.verdict in (Verdict.HELPS, Verdict.ALREADY_MET, Verdict.TRADE_OFF), advice.reason
    assert new_warnings(tmp_path_factory.mktemp("after"), version, texts, before, lines) == [], lines
