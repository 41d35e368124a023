"""A host for each Compose service, and for each image that no service runs."""

from __future__ import annotations

import os
from collections.abc import Iterator

from condor_lint.findings import Coverage
from condor_lint.sources.classify.content import inspect_extracted
from condor_lint.sources.extract.docker.builds import Build, Builder, is_dockerfile, variant_of
from condor_lint.sources.extract.docker.compose import build_of, machine_of
from condor_lint.sources.extract.docker.image import Image
from condor_lint.sources.extract.docker.services import ComposeFiles, Service
from condor_lint.sources.extract.kubernetes.manifest import unreadable
from condor_lint.sources.extract.results import Extraction, FileState, StatedHost
from condor_lint.sources.extract.scene import Scene
from condor_lint.sources.extract.shell.placement import as_host
from condor_lint.sources.extract.shell.quoting import Unreadable


def extract(scene: Scene) -> Extraction:
    builder, files = Builder(scene), ComposeFiles(scene)
    services = files.services([path for path in scene.candidates if path.endswith((".yml", ".yaml"))])
    found = sum(map(unreadable, files.manifests.values()), Extraction())
    for service in services:
        if (build := build_of(service)) and service.string("image"):
            builder.named[service.string("image")] = build
    run: set[tuple[str, str]] = set()
    for service in services:
        file = service.files[0].file
        try:
            found += as_host(machine_of(service, _image(builder, service, run), scene), service.name, file)
        except Unreadable as error:
            found += Extraction(files=(FileState(file, Coverage.PARTLY, str(error)),))
    dockerfiles = [path for path in scene.candidates if is_dockerfile(path)]
    built = [(path, builder.stages(Build(path))) for path in dockerfiles]
    for path, stages in built:
        found += sum(_images(builder, path, stages, run), Extraction())
    return found + Extraction(files=tuple(builder.states), reasons=tuple(dict.fromkeys(builder.reasons)))


def _image(builder: Builder, service: Service, run: set[tuple[str, str]]) -> Image:
    name, (manifest, definition) = service.string("image"), service.definitions[-1]
    build = build_of(service) or (builder.find(name, service.files[0].file) if name else None)
    if build and (built := builder.image(build)):
        run.add((build.dockerfile, built[0]))
        return built[1]
    return Image.unseen(name, manifest.origin(definition), builder.scene.read)


def _images(builder: Builder, path: str, stages: dict[str, Image], run: set[tuple[str, str]]) -> Iterator[Extraction]:
    """An image that others build on is a host only if it has a role."""
    for stage, image in stages.items():
        if (path, stage) in run:
            continue
        image = image.fork()
        image.forget_defaults()
        found = as_host(image.started(), _name(builder.scene, path, stage if len(stages) > 1 else ""), path)
        if (path, stage) not in builder.bases or any(map(_has_role, found.hosts)):
            yield found
        else:
            yield Extraction(faults=found.faults)


def _has_role(host: StatedHost) -> bool:
    documents = (*host.environment, *(each.document for each in host.placed))
    return any(inspect_extracted(each.text).roles for each in documents)


def _name(scene: Scene, dockerfile: str, stage: str) -> str:
    """The name of the repository's own folder is left out, since it differs from one checkout to the next."""
    folder = os.path.dirname(dockerfile)
    own = os.path.basename(folder) if scene.tree.holds(os.path.dirname(folder)) else ""
    parts = own, variant_of(dockerfile), "" if stage.isdigit() else stage
    return "/".join(filter(None, parts)) or os.path.basename(dockerfile)
