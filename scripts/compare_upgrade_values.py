"""Checks that `upgrade` reports whatever two real condor_config_val load or expand differently.

    python -m scripts.compare_upgrade_values FOLDER OLD_INSTALLATION NEW_INSTALLATION

Each folder in FOLDER is one site. An installation is a folder named after its version, with bin/condor_config_val.
A site or host whose files name a command is refused. The tools get copies of a host's files in reading order, with
the lines that name further files left out, and run without a network and with a time limit.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from condor_lint.catalog import parse_version
from condor_lint.findings import UsageError
from condor_lint.pool import Host
from condor_lint.sources.request import Request, read_pool

_SECONDS = 20
_SEPARATOR = "COMPARISON_SEPARATOR"
_LOADS = "(loading)"
_COMMAND = re.compile(
    rb"(?im)^[ \t]*(@?include\b[^:\n]*\b(command|output)\b|(@?include\b|[\w.]*LOCAL_CONFIG_).*\|[ \t\r]*$)"
)
_ENDS_IN_PIPE = re.compile(rb"(?m)^[ \t]*[^#\s].*(?<!\|)\|[ \t\r]*$")
_INCLUDE = re.compile(rb"(?im)^[ \t]*@?include\b[^=:\n]*:.*$")
_ASSIGNED = re.compile(r"(?m)^[ \t]*([A-Za-z_][\w.]*)[ \t]*@?=")


def names_a_command(site: Path) -> bool:
    return any(_COMMAND.search(path.read_bytes().replace(b"\\\n", b"")) for path in site.rglob("*") if path.is_file())


def may_run_a_command(hosts: Sequence[Host], contents: Sequence[bytes]) -> bool:
    gaps = (gap for host in hosts for gap in host.master.configuration.gaps)
    return any("command" in gap.why for gap in gaps) or any(map(_ENDS_IN_PIPE.search, contents))


def root_file(folder: Path, contents: Sequence[bytes]) -> Path:
    lines = []
    for number, content in enumerate(contents):
        (folder / str(number)).write_bytes(_INCLUDE.sub(b"", content))
        lines.append(f"include : {folder / str(number)}")
    lines += ["LOCAL_CONFIG_FILE =", "LOCAL_CONFIG_DIR =", "USER_CONFIG_FILE =", f"{_SEPARATOR} = {_SEPARATOR}"]
    (folder / "root").write_text("\n".join(lines) + "\n")
    return folder / "root"


def real_values(installation: Path, root: Path, knobs: Sequence[str]) -> dict[str, str]:
    tool = str(installation / "bin" / "condor_config_val")
    asked = [word for knob in knobs for word in (_SEPARATOR, knob)]
    environment = {"CONDOR_CONFIG": str(root), "_CONDOR_NETWORK_INTERFACE": "127.0.0.1", "PATH": "/usr/bin:/bin"}
    command = ["unshare", "-n", tool, *asked]
    result = subprocess.run(command, env=environment, cwd=root.parent, capture_output=True, timeout=_SECONDS)
    if result.stderr.startswith(b"unshare:"):
        raise SystemExit(result.stderr.decode())
    answers = result.stdout.decode(errors="replace").replace(str(installation), "INSTALLATION").split(_SEPARATOR)[1:]
    if len(answers) != len(knobs):
        return {_LOADS: "no"}
    return {_LOADS: "yes", **{knob: answer.strip() for knob, answer in zip(knobs, answers)}}


def differences(installations: Sequence[Path], contents: Sequence[bytes], knobs: Sequence[str]) -> list[str] | None:
    """None if neither version loads the files. Values that differ between two runs of one tool are left out."""
    with tempfile.TemporaryDirectory() as folder:
        root = root_file(Path(folder), contents)
        old, new = (real_values(installation, root, knobs) for installation in installations)
        if old[_LOADS] != new[_LOADS]:
            return [_LOADS]
        if old[_LOADS] == "no":
            return None
        differing = [knob for knob in old if old[knob] != new[knob]]
        again = real_values(installations[0], root, knobs) if differing else old
    return [knob for knob in differing if again[knob] == old[knob]]


def reported(site: Path, old: str, new: str) -> set[tuple[str, str]]:
    """Each host with the knobs that findings name on it."""
    command = [sys.executable, "-m", "condor_lint", "upgrade", str(site), "--condor-version", old, "--to", new]
    result = subprocess.run([*command, "--format", "json"], capture_output=True, text=True)
    if result.returncode not in (0, 1):
        raise SystemExit(result.stderr)
    named: set[tuple[str, str]] = set()
    for finding in json.loads(result.stdout)["findings"]:
        loading = finding["rule"] in ("load-failure-ends", "unknown-template", "syntax-error", "error-statement")
        knobs = [*finding["knobs"], *([_LOADS] if loading else [])]
        named.update((host, knob) for host in finding["hosts"] for knob in knobs)
    return named


def compare(site: Path, installations: Sequence[Path]) -> int:
    """Prints a row for the site, and returns how many differences were missed."""
    if names_a_command(site):
        print(f"{site.name}: refused, it names a command")
        return 0
    old, new = (installation.name for installation in installations)
    try:
        hosts = read_pool(Request(paths=(str(site),), versions=(old,))).seen
    except UsageError:
        print(f"{site.name}: no configuration")
        return 0
    compared = values = 0
    differing: list[tuple[str, str]] = []
    for host in hosts:
        sides = (host, host.at_version(parse_version(new)))
        paths = dict.fromkeys(path for side in sides for path in side.master.configuration.files)
        contents = [Path(path).read_bytes() for path in paths] if host.recipe.files else []
        knobs = {name.upper() for content in contents for name in _ASSIGNED.findall(content.decode(errors="replace"))}
        knobs.update(name for side in sides for name in side.master.configuration.history)
        if not (contents and knobs):
            continue
        if may_run_a_command(sides, contents):
            print(f"  {host.name}: refused, it may name a command")
        elif (found := differences(installations, contents, sorted(knobs))) is None:
            print(f"  {host.name}: neither version loads it")
        else:
            compared, values = compared + 1, values + len(knobs)
            differing += ((host.name, knob) for knob in found)
    named = reported(site, old, new)
    missed = [(host, knob) for host, knob in differing if (host, knob.rpartition(".")[2]) not in named]
    print(f"{site.name}: {compared} hosts, {values} values, {len(differing)} differ, {len(missed)} missed")
    for host_name, knob in missed:
        print(f"  missed: {knob} on {host_name}")
    return len(missed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("installations", type=Path, nargs=2)
    arguments = parser.parse_args()
    installations = [path.absolute() for path in arguments.installations]
    sites = sorted(path for path in arguments.folder.iterdir() if path.is_dir())
    sys.exit(1 if sum(compare(site, installations) for site in sites) else 0)


if __name__ == "__main__":
    main()
