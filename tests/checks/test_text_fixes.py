import pytest
from support import pool_of

from condor_lint.checks.edits import repair_encoding
from condor_lint.checks.engine.run import check_pool

HEAD = b"# caf\xe9\nuse ROLE : Execute\n"


def applied(fix, data):
    (edit,) = fix.edits
    assert data[edit.start : edit.end] == edit.old
    return data[: edit.start] + edit.new + data[edit.end :]


def fixes(tmp_path, data, version=None):
    outcome = check_pool(pool_of(tmp_path, {"condor_config": data}, version))
    return [finding.fix for finding in outcome.findings if finding.fix]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("end", [b"\n", b""])
@pytest.mark.parametrize(
    ("before", "after", "safe"),
    [
        (b"UPDATE_INTERVAL = 300 # caf\xe9", b"# caf\xe9\nUPDATE_INTERVAL = 300", True),
        (b'START = Owner != "#1" && \\\n true # why', b'# why\nSTART = Owner != "#1" && \\\n true', True),
        (b"DENY_READ = a.org # old", b"# old\nDENY_READ = a.org", False),
        (b"UPDATE_INTERVAL == 300", b"UPDATE_INTERVAL = 300", True),
        (b"EXECUTE := /x", b"EXECUTE = /x", False),
        (b"DAEMON_LIST += KBDD", b"DAEMON_LIST = $(DAEMON_LIST) KBDD", False),
        (b"export UPDATE_INTERVAL = 300", b"UPDATE_INTERVAL = 300", False),
        ('START = Owner == “a” || Owner == "“"'.encode(), 'START = Owner == "a" || Owner == "“"'.encode(), True),
        (b"USE_PID_NAMESPACES = yes", b"USE_PID_NAMESPACES = True", True),
        (b"UPDATE_INTERVAL = 2h", b"UPDATE_INTERVAL = 7200", True),
        (b"NUM_CPUS = $(CORES : 1)", b"NUM_CPUS = $(CORES:1)", True),
        (b"EXECUTE = $( LOCAL_DIR )/x", b"EXECUTE = $(LOCAL_DIR)/x", False),
        (b"DENY_READ = a \\\n# b\n#\n c\n#", b"DENY_READ = a \\\n# b \\\n# \\\n c\n#", True),
        (b"DENY_READ = a \\\n# b\n#", b"DENY_READ = a\n# b\n#", False),
        (b"if false\nelse if true\nendif", b"if false\nelif true\nendif", False),
    ],
)
def test_fix_changes_nothing_else(tmp_path, before, after, safe, newline, end):
    before, after = ((HEAD + text + end).replace(b"\n", newline) for text in (before, after))
    (fix,) = fixes(tmp_path / "before", before)
    assert (applied(fix, before), fix.safe) == (after, safe)
    assert fixes(tmp_path / "after", after) == []


@pytest.mark.parametrize(("version", "safe"), [(None, False), ("23.0", False), ("24.0", True)])
def test_minutes_are_converted_safely_only_where_they_are_surely_fatal(tmp_path, version, safe):
    data = HEAD + b"UPDATE_INTERVAL = 2m\n"
    (fix,) = fixes(tmp_path, data, version)
    assert (applied(fix, data), fix.safe) == (HEAD + b"UPDATE_INTERVAL = 120\n", safe)


def test_unit_is_not_converted_for_a_knob_that_counts_something_else(tmp_path):
    assert fixes(tmp_path, HEAD + b"MEMORY = 512m\n") == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\ufeffA = 1\r\n", "A = 1\r\n"),
        ("\ufeff# a\u00a0b\n", "# a\u00a0b\n"),
        ("\ufeff\n", "\n"),
        ("  A\u200b\u00a0= x\u00a0y\n", "  A = x\u00a0y\n"),
        ("\u00a0A = 1\n", "A = 1\n"),
        ("use ROLE :\u00a0Submit\n", "use ROLE : Submit\n"),
    ],
)
def test_encoding_is_repaired_outside_values_and_comments(tmp_path, before, after):
    rest = b"use ROLE : Execute\nUPDATE_INTERVAL = 300"
    (host,) = pool_of(tmp_path, {"condor_config": before.encode() + rest}).seen
    fix = repair_encoding(host, host.master.configuration.problems[0].origin)
    assert (applied(fix, before.encode() + rest), fix.safe) == (after.encode() + rest, True)
