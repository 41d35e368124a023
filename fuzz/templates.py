"""A Helm, Puppet, Terraform or placeholder file, through the extractors. An input's first line says which it is."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from random import Random

from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.extract.running import documents_of, run_extractors
from condor_lint.sources.settings.options import TemplateInputs
from condor_lint.sources.tree.disk import DiskTree
from condor_lint.sources.tree.globs import Exclusions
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
    survey = Survey(DiskTree([str(folder)]), Exclusions())
    for document in documents_of(run_extractors(survey, list(survey.walk(str(folder))), TemplateInputs()).found):
        assert document.source == Path(document.file).read_bytes()
        assert all(0 <= piece.start <= piece.end <= len(document.source) for piece in document.slices)
    if len(data) % 16 == 0:  # the rules take far longer than the extractors
        run("check", folder, "--format", "json")


def _line(random: Random) -> str:
    """A line of a seed, with a word of another in it now and then."""
    lines = _seed(random.choice(list(_PATHS))).decode().splitlines()[1:]
    words = random.choice(lines).split(" ")
    words[random.randrange(len(words))] = random.choice(" ".join(lines).split())
    return " ".join(words) if random.random() < 0.7 else random.choice(lines)


HARNESS = Harness("templates", exercise, _line)
