"""Repositories whose reports are read back, each from its own folder as in CI."""

import pytest
from support import write

# Each of these means something to a terminal, a CI runner, SARIF, XML or Markdown.
MARKUP = {
    "MAX_JOBS_RUNNING": "x\x1b[31m\x07\x9b\u202e\uffff##[error]a ::error::b %0A",
    "MAX_JOBS_SUBMITTED": "{0} [c](1) \\[d\\](1)",
    "MAX_JOBS_PER_SUBMISSION": "]]> <img src=e> &amp;",
    "ALIVE_INTERVAL": "\x1b[31m **g** `h` | @i https://example.org é",
    "UPDATE_INTERVAL": "\udcff\rx",
    "MAX_JOBS_PER_OWNER": "::error::x " * 40,
}


@pytest.fixture
def repository(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def clean(repository):
    return write(repository, central="NEGOTIATOR_INTERVAL = 30")


@pytest.fixture
def faulty(repository):
    """An error on line 2, a warning on line 3, and line 4 not checked."""
    submit = """
        JOB_DEFAULT_LEASE_DURATION = 0
        MAX_JOBS_RUNING = 100
        include command : /bin/site-settings
    """
    return write(repository, submit=submit)


@pytest.fixture
def marked_up(repository):
    """Markup in values, in a command, and in the names of files and hosts; and a byte that is not UTF-8."""
    text = "use ROLE : Submit, Execute\n" + "".join(f"{knob} = {value}\n" for knob, value in MARKUP.items())
    text += f"NOTE @=end\n::error::x\n  ::warning::x\n@end\ninclude command : {MARKUP['MAX_JOBS_RUNNING']}\n"
    names = ("::error::a", "b\n::error::b ##[error]\x1b[31m", "c é,%41#?<img src=c>`|\udcff")
    return write(repository, {f"{name}/condor_config": text.encode(errors="surrogateescape") for name in names})
