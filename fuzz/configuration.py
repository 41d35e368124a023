"""A repository, through `check` with every rule, its fixes, `outages`, `advise` and `show`.

An input holds several files, each below a line `#= PATH`. A first line `# VERSION` fixes the version.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from random import Random

from condor_lint.checks.rule_book import rule, rule_ids
from fuzz.harness import Harness, run
from fuzz.statements import VERSIONS, extreme, statement

_PATH = re.compile(rb"^#= ((?:\w[\w.-]{0,40}/){0,4}\w[\w.-]{0,40})\n", re.M)
_QUESTIONS = (
    ("outages",),
    ("outages", "--format", "json"),
    ("outages", "--job-lease", "20"),
    ("advise", "JOB_DEFAULT_LEASE_DURATION"),
    ("advise", "ALIVE_INTERVAL=60", "--format", "json"),
    ("advise", "--survive", "2h", "--scenario", "submit-restart"),
    ("show",),
    ("check", "--diff", "--unsafe-fixes"),
)


def unpack(data: bytes, folder: Path) -> None:
    parts = _PATH.split(data)[1:]
    for name, content in zip(parts[::2], parts[1::2]) if parts else [(b"condor_config", data)]:
        path = folder / name.decode()
        with suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def exercise(data: bytes, folder: Path) -> None:
    unpack(data, folder)
    choice = sum(data)  # so that a mutation also varies the question
    stated = next((version for version in VERSIONS if data.startswith(f"# {version}\n".encode())), None)
    version = ("--condor-version", stated or VERSIONS[choice % len(VERSIONS)]) if stated or choice % 3 else ()
    submit_files = [each for path in sorted(folder.glob("*.sub")) for each in ("--pool", path)]
    pool = ("--pool", folder, *submit_files, *version)
    run("check", *pool, "--format", "json" if choice % 7 < 2 else "text")
    run(*_QUESTIONS[choice // 30 % len(_QUESTIONS)], *pool)


def extreme_pool(random: Random) -> bytes:
    """Three roles with goals, and many knobs at their limits."""
    roles = {"submit": "Submit", "central": "CentralManager", "execute": "Execute"}
    lines = ["#= condor-lint.toml", "[goals]", 'survive = "1h"', "running_jobs = 20000", "execute_hosts = 500"]
    for role, template in roles.items():
        lines += [f"#= {role}/condor_config", f"use ROLE : {template}"]
        lines += (extreme(random) for _ in range(random.choice((5, 20, 40))))
    return "\n".join([*lines, ""]).encode()


def _pools() -> Iterator[bytes]:
    yield from (extreme_pool(Random(seed)) for seed in range(100))
    for example in (example for rule_id in rule_ids() for example in rule(rule_id).bad):
        files = "".join(f"#= {path}\n{content.rstrip()}\n" for path, content in example.files)
        yield f"# {example.version}\n{files}".encode(errors="surrogateescape")


HARNESS = Harness("configuration", exercise, statement, _pools)
