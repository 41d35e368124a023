"""Renders the charts that speak of HTCondor, and reads what they give as Kubernetes manifests."""

from __future__ import annotations

import os
from functools import partial

from condor_lint.findings import Coverage, Reason
from condor_lint.sources.extract.helm.chart import Chart
from condor_lint.sources.extract.rendering.reading import guarded, printed_lines, read_as_yaml, unseen_settings, untaken
from condor_lint.sources.extract.rendering.sources import Sources
from condor_lint.sources.extract.rendering.values import Text
from condor_lint.sources.extract.results import Extraction, FileState
from condor_lint.sources.extract.scene import Scene
from condor_lint.sources.tree.disk import Entry


def extract(scene: Scene) -> Extraction:
    sources, found = Sources(scene), Extraction()
    folders = dict.fromkeys(filter(None, (_chart_folder(path, scene) for path in scene.candidates)))
    for folder in folders:
        first = next(path for path in scene.candidates if path.startswith(f"{folder}/"))
        found += guarded(first, partial(_read_chart, folder, sources))
    return found


def _chart_folder(path: str, scene: Scene) -> str | None:
    """Without Chart.yaml, only what a template itself says tells it from Jinja or plain YAML."""
    folder = path.rpartition("/templates/")[0] or os.path.dirname(path)
    if scene.tree.entry(f"{folder}/Chart.yaml") is Entry.FILE:
        return folder
    data = scene.read(path) or b""
    return folder if "/templates/" in path and b"{{" in data and (b".Values" in data or b".Release" in data) else None


def _read_chart(folder: str, sources: Sources) -> Extraction:
    chart = Chart(folder, sources)
    manifests = [path for path in chart.templates if not os.path.basename(path).startswith("_")]
    texts: dict[str, Text] = {}

    def render(path: str) -> Extraction:
        texts[path] = chart.render(path)
        return Extraction()

    def with_all_branches(path: str) -> Extraction:
        return untaken(read_as_yaml({path: chart.render(path, decides=False)}, sources), path)

    failed = [state for path in manifests for state in guarded(path, partial(render, path)).files]
    found = read_as_yaml(texts, sources)
    describing = [FileState(file) for file in dict.fromkeys(host.file for host in found.hosts)]
    for path in texts:
        seen = printed_lines(found)
        if unseen := [each for each in (path, *chart.values_files) if unseen_settings(each, sources, seen)]:
            more = guarded(path, partial(with_all_branches, path))
            if any(printed_lines(more).get(each, set()) - seen.get(each, set()) for each in unseen):
                found += more
    states = [state for state in failed if state.file in sources.scene.candidates]
    if not (found.hosts or found.loose):
        return found + Extraction(files=tuple(states))
    states += (_values_state(path, chart, sources, found) for path in chart.values_files)
    values = ", ".join(map(os.path.basename, chart.values_files)) or "no values"
    reason = Reason(folder, f"is rendered with {values}", "it is a Helm chart")
    return found + Extraction(files=(*states, *describing), reasons=(reason,))


def _values_state(path: str, chart: Chart, sources: Sources, found: Extraction) -> FileState:
    if path in chart.failures:
        return FileState(path, Coverage.NOT_CHECKED, chart.failures[path])
    if unseen_settings(path, sources, printed_lines(found)):
        return FileState(path, Coverage.PARTLY, "no template prints some of its settings")
    return FileState(path)
