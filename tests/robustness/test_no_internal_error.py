"""No input ends in an exception other than a refusal. The examples are the same on every run."""

import json
import tempfile
from pathlib import Path
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import run, write

from fuzz import configuration, dump, log

SEEDS = st.integers(0, 2**32).map(Random)
TOML_VALUES = st.sampled_from(
    [
        *("0", "-1", "1", "1.5", "nan", "inf", "true", "[]", "{}", "[[1]]", "1979-05-27", str(2**63), str(10**400)),
        *map(json.dumps, ("", ".", "..", "*", "[", "\0", "24.0", "0s", "9" * 5000, "{each}", "ap.conf", "submit")),
        *(json.dumps([text]) for text in ("", ".", "**", "[", "\0", "{each}", "ap.conf", "submit")),
    ]
)
TOML_KEYS = st.sampled_from(
    [
        *[
            "format",
            "version",
            "exclude",
            "service",
            "sysctl",
            "goals.survive",
            "goals.running_jobs",
            "goals.execute_hosts",
        ],
        *[
            "goals.job_run_time",
            "goals.survive.schedd-hang",
            "hosts.a.paths",
            "hosts.a.each",
            "hosts.a.roles",
            "hosts.a.group",
        ],
        *("facts.detected.DETECTED_CPUS", "facts.environment._CONDOR_ALIVE_INTERVAL", 'mappings."/opt"'),
        *(f'facts.sysctl."net.ipv4.{name}"' for name in ("tcp_retries2", "tcp_keepalive_intvl", "ip_local_port_range")),
    ]
)


def examples(count):
    return settings(
        max_examples=count, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


def exercise(harness, data):
    with tempfile.TemporaryDirectory() as folder:
        harness.exercise(data, Path(folder))


@pytest.mark.parametrize(("module", "count"), [(configuration, 40), (dump, 25), (log, 60)])
def test_mutated_input(module, count):
    harness = module.HARNESS
    seeds = harness.seeds()

    @examples(count)
    @given(SEEDS, st.binary(max_size=6))
    def holds(random, noise):
        data = harness.with_new_lines(random.choice(seeds), random)
        at = random.randint(0, len(data))
        exercise(harness, data[:at] + noise + data[at:])

    holds()


@pytest.mark.parametrize(
    "command", [("check",), ("outages",), ("advise", "ALIVE_INTERVAL"), ("advise", "--survive=2h")]
)
def test_pools_at_the_limits_get_an_answer(command):
    @examples(6)
    @given(SEEDS)
    def holds(random):
        with tempfile.TemporaryDirectory() as folder:
            configuration.unpack(configuration.extreme_pool(random), Path(folder))
            assert run(*command, "--pool", folder, "--format", "json").json["command"] == command[0]

    holds()


@examples(100)
@given(st.dictionaries(TOML_KEYS, TOML_VALUES, min_size=1, max_size=2))
def test_odd_settings_are_used_or_refused_with_a_message(table):
    text = "".join(f"{key} = {value}\n" for key, value in table.items())
    with tempfile.TemporaryDirectory() as folder:
        result = run("check", write(folder, {"condor-lint.toml": text, "ap.conf": "use ROLE : Submit\n"}))
    assert result.err.startswith("condor-lint: ") if result.status == 2 else "checked" in result.out
