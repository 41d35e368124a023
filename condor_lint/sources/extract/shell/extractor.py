"""Shell scripts that no image or manifest runs."""

from __future__ import annotations

from condor_lint.language.document import Document
from condor_lint.sources.extract.results import Extraction
from condor_lint.sources.extract.scene import Scene
from condor_lint.sources.extract.shell.interpreter import run_script
from condor_lint.sources.extract.shell.machine import Machine
from condor_lint.sources.extract.shell.placement import as_loose, may_configure
from condor_lint.sources.extract.shell.work import Work


def extract(scene: Scene) -> Extraction:
    found = Extraction()
    for path in scene.candidates:
        if not path.endswith((".j2", ".jinja", ".jinja2")) and (data := scene.read(path)):
            found += read_script(Document.plain(path, data))
    return found


def read_script(script: Document, work: Work | None = None) -> Extraction:
    """What a script writes. It may itself be the text of a template, with holes and undecided branches."""
    machine = Machine(work=work or Work())
    run_script(machine, script)
    found = as_loose(machine)
    return found if found.loose or may_configure(script.text) else Extraction()
