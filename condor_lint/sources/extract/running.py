"""Chooses the extractors that a set of files calls for, and runs them in turn."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib import import_module

from condor_lint.language.document import Document
from condor_lint.sources.classify.mentions import settings_in
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.extract.carriers import CARRIERS, Carrier
from condor_lint.sources.extract.results import Extraction
from condor_lint.sources.extract.scene import Scene
from condor_lint.sources.settings.options import TemplateInputs


@dataclass
class Carried:
    """What the extractors found, and which of them took each file."""

    found: Extraction = field(default_factory=Extraction)
    carrier_of: dict[str, str] = field(default_factory=dict)


def run_extractors(survey: Survey, files: Sequence[str], inputs: TemplateInputs) -> Carried:
    carried = Carried()
    speaking = _with_scripts_nearby(survey, files, survey.speaking_of_condor(files))
    for carrier in CARRIERS:
        candidates = [path for path in speaking if path not in carried.carrier_of and _fits(carrier, survey, path)]
        if not candidates:
            continue
        extractor = import_module(f"{__package__}.{carrier.module}")
        found = extractor.extract(Scene(survey, files, candidates, inputs, carried.found))
        carried.found += found
        for document in documents_of(found):
            carried.carrier_of.setdefault(document.file, carrier.name if document.slices else "plain")
        for file in (*(each.file for each in found.files), *(each.file for each in found.spare)):
            carried.carrier_of.setdefault(file, carrier.name)
    return carried


def _with_scripts_nearby(survey: Survey, files: Sequence[str], speaking: Sequence[str]) -> list[str]:
    """A script that echoes settings into "$CONFIG_FILE" need not name HTCondor, if a file beside it does."""
    chosen, folders = set(speaking), {path.rpartition("/")[0] for path in speaking}
    scripts = (path for path in files if path.endswith((".sh", ".bash")) and path.rpartition("/")[0] in folders)
    chosen.update([path for path in scripts if path not in chosen and settings_in(survey.read(path))])
    return [path for path in files if path in chosen]


def _fits(carrier: Carrier, survey: Survey, path: str) -> bool:
    if carrier.paths and re.search(carrier.paths, path):
        return True
    return bool(carrier.content and re.search(carrier.content, survey.read(path)))


def documents_of(found: Extraction) -> Iterator[Document]:
    yield from (each.document for each in found.loose)
    for host in found.hosts:
        yield from (each.document for each in host.placed)
        yield from host.environment
