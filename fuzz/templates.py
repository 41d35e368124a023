"""A Helm, Puppet, Terraform or placeholder file, through `check`. The first line of an input says which it is."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from random import Random

from fuzz.harness import HOME, Harness, run

# Where each seed goes. The input takes the place of one, and the others of its folder stand beside it.
_PATHS = {
    "helm-template": "chart/templates/map.yaml",
    "helm-values": "chart/values.yaml",
    "puppet-manifest": "htcondor/manifests/init.pp",
    "puppet-erb": "htcondor/templates/a.erb",
    "puppet-epp": "htcondor/templates/b.epp",
    "puppet-hiera": "htcondor/data/common.yaml",
    "terraform-module": "terraform/main.tf",
    "terraform-template": "terraform/condor.tftpl",
    "placeholders": "build/condor_config.in",
}


@cache
def _seed(name: str) -> bytes:
    return (HOME / "seeds/templates" / name).read_bytes()


def exercise(data: bytes, folder: Path) -> None:
    first, _, content = data.partition(b"\n")
    chosen = next((name for name in _PATHS if name.encode() in first), list(_PATHS)[len(data) % len(_PATHS)])
    for name, path in _PATHS.items():
        if path.split("/")[0] == _PATHS[chosen].split("/")[0]:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content if name == chosen else _seed(name).partition(b"\n")[2])
    run("check", folder, "--format", "json", "--select", "misspelt-knob,invalid-value,invalid-expression")


def _line(random: Random) -> str:
    """A line of a seed, with a word of another in it now and then."""
    lines = _seed(random.choice(list(_PATHS))).decode().splitlines()[1:]
    words = random.choice(lines).split(" ")
    words[random.randrange(len(words))] = random.choice(" ".join(lines).split())
    return " ".join(words) if random.random() < 0.7 else random.choice(lines)


HARNESS = Harness("templates", exercise, _line)
